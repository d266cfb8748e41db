# Install rules, the CMake package and the pkg-config file. The installed tree can be moved.
include(CMakePackageConfigHelpers)

install(DIRECTORY include/tierfold TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(TARGETS tierfold tierfold_static EXPORT tierfold)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
if(TARGET tierfold_command)
  set_target_properties(tierfold_command PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  install(TARGETS tierfold_command)
endif()

# libtierfold loads these from its own folder when their device is asked for.
foreach(module tierfold_cuda tierfold_hip)
  if(TARGET ${module})
    set_target_properties(${module} PROPERTIES INSTALL_RPATH "$ORIGIN")
    install(TARGETS ${module} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  endif()
endforeach()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tierfold)
install(EXPORT tierfold NAMESPACE tierfold:: FILE tierfold-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(tierfold-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tierfold-config.cmake ${PROJECT_BINARY_DIR}/tierfold-config-version.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(REGEX REPLACE "/$" "" pc_prefix ${pc_prefix})
configure_file(cmake/tierfold.pc.in tierfold.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tierfold.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
