# tierfold-cudacc. tests/command has found the interpreter, or has said why its tests are skipped.
if(TARGET tierfold_cudacc AND TIERFOLD_TEST_PYTHON)
  tierfold_test_run(cudacc COMMAND ${TIERFOLD_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
                                   ${CMAKE_CURRENT_SOURCE_DIR}/test_cudacc.py
                    ENVIRONMENT TIERFOLD_CUDACC=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tierfold-cudacc)
endif()

# On a GPU, nvcc builds the same programs, and they must print the same.
if(TIERFOLD_HAVE_CUDA)
  tierfold_test_run(cudacc_beside_nvcc COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/beside_nvcc.sh ${CMAKE_CUDA_COMPILER} LABELS gpu)
endif()

# The array kernels under the checks: a second libtierfold, whose kernels are instrumented, is loaded in its place.
if(TARGET tierfold_cudacc AND CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 11)
  get_directory_property(objects DIRECTORY ${PROJECT_SOURCE_DIR}/src DEFINITION TIERFOLD_OBJECTS)
  list(FILTER objects EXCLUDE REGEX tierfold_lockstep_kernels)
  get_target_property(kernels tierfold_lockstep_kernels SOURCES)
  list(TRANSFORM kernels REPLACE "^([^/].*)" "${PROJECT_SOURCE_DIR}/src/gpu/\\1")
  add_library(tierfold_checked MODULE ${objects} ${kernels})
  target_link_libraries(tierfold_checked PRIVATE tierfold_flags)
  target_compile_options(tierfold_checked PRIVATE -Og -g1 -fsanitize=thread -Wno-tsan -Wno-maybe-uninitialized
                         --param=tsan-instrument-func-entry-exit=0)
  # They load padding, and never use it.
  foreach(part cases.c gpu_shapes.c streams.c exact.c axes)
    tierfold_test_run(cudacc_arrays_${part} COMMAND test_arrays ${part}
                      ENVIRONMENT TIERFOLD_TEST_DEVICE=lockstep TIERFOLD_TEST_EFFORT=5 TIERFOLD_LOCKSTEP_UNSET=0
                                  LD_PRELOAD=$<TARGET_FILE:tierfold_checked>:$<TARGET_FILE:tierfold_cudacc>)
  endforeach()
endif()
