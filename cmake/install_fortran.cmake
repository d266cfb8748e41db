# Installs libtierfold_fortran and its module, with a pkg-config file. Its CMake target is in the package `tierfold`.
if(NOT TARGET tierfold_fortran)
  return()
endif()
install(TARGETS tierfold_fortran EXPORT tierfold)
install(FILES $<TARGET_PROPERTY:tierfold_fortran,Fortran_MODULE_DIRECTORY>/tierfold.mod
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tierfold/fortran)
configure_file(cmake/tierfold_fortran.pc.in tierfold_fortran.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tierfold_fortran.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
