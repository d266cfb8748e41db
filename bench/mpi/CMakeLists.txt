# bench_mpi starts mpi_ranks under tierfold-mpirun, and reports what it measures.
add_executable(mpi_ranks ranks.c)
target_link_libraries(mpi_ranks PRIVATE tierfold_mpi)
target_link_options(mpi_ranks PRIVATE -pie)

tierfold_bench(mpi main.c)
target_compile_definitions(bench_mpi PRIVATE _GNU_SOURCE)
target_link_libraries(bench_mpi PRIVATE tierfold_bench_report)
add_dependencies(bench_mpi mpi_ranks tierfold_mpirun)
