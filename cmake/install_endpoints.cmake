# Installs libtierfold_endpoints, with a pkg-config file and a CMake package of its name. They name no MPI, since its
# flags would win over those of the wrapper that a program is built with.
set_target_properties(tierfold_endpoints PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS tierfold_endpoints EXPORT tierfold)

set(endpoints_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tierfold_endpoints)
install(FILES cmake/tierfold_endpoints-config.cmake DESTINATION ${endpoints_dir})
install(FILES ${PROJECT_BINARY_DIR}/tierfold-config-version.cmake DESTINATION ${endpoints_dir}
        RENAME tierfold_endpoints-config-version.cmake)

configure_file(cmake/tierfold_endpoints.pc.in tierfold_endpoints.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tierfold_endpoints.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
