# tierfold-mpicc and tierfold-mpicxx. Each finds the headers and libraries relative to itself.

# write_wrappers(FOLDER BIN INCLUDE LIB) writes into FOLDER the wrappers that will run from BIN.
function(write_wrappers folder bin include lib)
  file(RELATIVE_PATH bin_to_include ${bin} ${include})
  file(RELATIVE_PATH bin_to_lib ${bin} ${lib})
  set(languages CC CXX)
  set(compilers cc c++)
  foreach(language compiler IN ZIP_LISTS languages compilers)
    string(TOLOWER tierfold-mpi${language} name)
    configure_file(mpicc.sh ${folder}/${name} @ONLY)
  endforeach()
endfunction()

write_wrappers(${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${PROJECT_SOURCE_DIR}/include
               ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
if(TIERFOLD_INSTALL)
  write_wrappers(${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR}
                 ${CMAKE_INSTALL_FULL_LIBDIR})
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/tierfold-mpicc ${CMAKE_CURRENT_BINARY_DIR}/tierfold-mpicxx TYPE BIN)
endif()
