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
