# tierfold-mpirun. It only checks a program and starts it: the ranks are made by libtierfold_mpi.
add_executable(tierfold_mpirun main.c)
target_include_directories(tierfold_mpirun PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(tierfold_mpirun PRIVATE _GNU_SOURCE TIER_VERSION="${PROJECT_VERSION}")
set_target_properties(tierfold_mpirun PROPERTIES OUTPUT_NAME tierfold-mpirun)
