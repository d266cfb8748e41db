# libtierfold_fortran and the module `tierfold`. It links no MPI.
add_library(tierfold_fortran SHARED tierfold.F90 calls.c global.c)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set_target_properties(tierfold_fortran PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 INSTALL_RPATH "$ORIGIN"
                      Fortran_MODULE_DIRECTORY ${modules})
target_include_directories(tierfold_fortran PUBLIC $<BUILD_INTERFACE:${modules}>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tierfold/fortran>)
target_link_libraries(tierfold_fortran PRIVATE tierfold_endpoints $<BUILD_INTERFACE:tierfold_flags> ${CMAKE_DL_LIBS})
add_library(tierfold::tierfold_fortran ALIAS tierfold_fortran)
foreach(mpi ${TIERFOLD_MPIS})
  add_dependencies(tierfold_fortran tierfold_mpi_${mpi})
endforeach()

# The descriptors' layout is the Fortran compiler's, whichever compiles the C.
execute_process(COMMAND ${CMAKE_Fortran_COMPILER} -print-file-name=include/ISO_Fortran_binding.h
                OUTPUT_VARIABLE header OUTPUT_STRIP_TRAILING_WHITESPACE)
configure_file(${header} binding/ISO_Fortran_binding.h COPYONLY)
target_include_directories(tierfold_fortran SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/binding)
