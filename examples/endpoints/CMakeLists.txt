find_package(OpenMP REQUIRED COMPONENTS C)
tierfold_example(threads_as_ranks threads_as_ranks.c)
target_link_libraries(example_threads_as_ranks PRIVATE tierfold_endpoints OpenMP::OpenMP_C)

# mpi_example(NAME PROCESSES) builds bin/example_NAME_MPI for each MPI.
function(mpi_example name processes)
  foreach(mpi ${TIERFOLD_MPIS})
    set(program example_${name}_${mpi})
    add_executable(${program} ${name}.c)
    target_link_libraries(${program} PRIVATE tierfold_endpoints tierfold_with_${mpi} OpenMP::OpenMP_C m)
    tierfold_mpiexec(mpiexec ${mpi} ${processes})
    add_test(NAME ${program} COMMAND ${mpiexec} $<TARGET_FILE:${program}>)
    set_tests_properties(${program} PROPERTIES LABELS mpi TIMEOUT 120)
  endforeach()
endfunction()

mpi_example(intercommunicator 4)
mpi_example(ocean_heat 3)
