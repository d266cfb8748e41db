# tierfold-mpirun. It only checks a program and starts it: the ranks are made by libtierfold_mpi.
add_executable(tierfold_mpirun main.c)
target_include_directories(tierfold_mpirun PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
set(words "")
if(TIERFOLD_MPIS)
  list(GET TIERFOLD_MPIS 0 mpi)
  tierfold_mpiexec(words ${mpi} 1)
  list(REMOVE_AT words -2 -1) # the number of processes
  list(TRANSFORM words REPLACE "^(.+)$" "\"\\1\",")
  list(JOIN words "" words)
endif()
target_compile_definitions(tierfold_mpirun PRIVATE _GNU_SOURCE TIER_VERSION="${PROJECT_VERSION}" "MPIEXEC_WORDS=${words}")
set_target_properties(tierfold_mpirun PROPERTIES OUTPUT_NAME tierfold-mpirun)
