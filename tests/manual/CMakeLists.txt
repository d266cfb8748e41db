# The manual's examples. test_manual.py says how a page marks them.
if(TIERFOLD_SANITIZE OR NOT TARGET tierfold_python OR NOT TARGET tierfold_command)
  tierfold_test_run(manual COMMAND sh -c "echo 'skipped: it needs the whole product, without sanitizers' && exit 77")
  return()
endif()

if(TIERFOLD_MPIS)
  list(GET TIERFOLD_MPIS 0 mpi)
  tierfold_mpiexec(mpiexec ${mpi} 2)
  string(JOIN " " mpiexec ${mpiexec})
  string(JOIN " " mpi_flags ${TIERFOLD_MPI_COMPILE_${mpi}} ${TIERFOLD_MPI_LINK_${mpi}})
endif()
tierfold_test_run(manual
                  COMMAND ${PROJECT_SOURCE_DIR}/scripts/python.sh ${PROJECT_BINARY_DIR}
                          -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}
                  ENVIRONMENT TIERFOLD_BUILD=${PROJECT_BINARY_DIR} TIERFOLD_CC=${CMAKE_C_COMPILER}
                              "TIERFOLD_MPIEXEC=${mpiexec}" "TIERFOLD_MPI_FLAGS=${mpi_flags}")
