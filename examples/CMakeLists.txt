# Short programs to read and copy. Each checks its own result, and ctest runs them all.

# tierfold_example(NAME SOURCE) builds bin/example_NAME, which exits with 77 where it cannot run.
function(tierfold_example name source)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE tierfold m)
  add_test(NAME example_${name} COMMAND example_${name})
  set_tests_properties(example_${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

add_subdirectory(arrays)
add_subdirectory(lanes)
add_subdirectory(endpoints)
add_subdirectory(mpi)
add_subdirectory(fortran)
