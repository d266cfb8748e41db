# The Python package, with NumPy and a plain model of the order as its peers. A test that needs PyTorch, CuPy or a GPU
# says so where it is skipped.
if(NOT TARGET tierfold_python)
  tierfold_test_run(python COMMAND sh -c "echo 'skipped: the Python package was not built' && exit 77")
  return()
endif()

set(parts numpy order options conversions inputs refusals streams maps groups accuracy)
if(TIERFOLD_SANITIZE)
  # Python is not built with the sanitizer, and frees little at its exit. test_process.py looks for leaks.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so OUTPUT_VARIABLE runtime
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(environment LD_PRELOAD=${runtime} ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 PYTHONMALLOC=malloc)
else()
  list(APPEND parts process eager gradients tracing gpu)
endif()
list(TRANSFORM parts REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/test_\\0.py")
tierfold_test_run(python ENVIRONMENT PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 ${environment}
                  COMMAND ${PROJECT_SOURCE_DIR}/scripts/python.sh ${PROJECT_BINARY_DIR}
                          -m pytest -q -rs -p no:cacheprovider -W error ${parts})
