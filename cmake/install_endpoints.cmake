# Installs libtierfold_endpoints, with a pkg-config file and a CMake package of its name. They carry the flags of the
# first MPI found, for the programs that include <tierfold/endpoints_mpi.h>.
set(mpi_compile "")
set(mpi_link "")
if(TIERFOLD_MPIS)
  list(GET TIERFOLD_MPIS 0 mpi)
  set(mpi_compile ${TIERFOLD_MPI_COMPILE_${mpi}})
  set(mpi_link ${TIERFOLD_MPI_LINK_${mpi}})
endif()
foreach(flag ${mpi_compile})
  target_compile_options(tierfold_endpoints INTERFACE $<INSTALL_INTERFACE:${flag}>)
endforeach()
foreach(flag ${mpi_link})
  target_link_libraries(tierfold_endpoints INTERFACE $<INSTALL_INTERFACE:${flag}>)
endforeach()

set_target_properties(tierfold_endpoints PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS tierfold_endpoints EXPORT tierfold)

set(endpoints_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tierfold_endpoints)
install(FILES cmake/tierfold_endpoints-config.cmake DESTINATION ${endpoints_dir})
install(FILES ${PROJECT_BINARY_DIR}/tierfold-config-version.cmake DESTINATION ${endpoints_dir}
        RENAME tierfold_endpoints-config-version.cmake)

list(JOIN mpi_compile " " pc_mpi_compile)
list(JOIN mpi_link " " pc_mpi_link)
configure_file(cmake/tierfold_endpoints.pc.in tierfold_endpoints.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tierfold_endpoints.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
