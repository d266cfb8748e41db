# The warp and block calls, and the lockstep executor.
include(${PROJECT_SOURCE_DIR}/examples/lanes/kernel_program.cmake)

# One source each for the executor at both wave sizes, for CUDA and for HIP.
foreach(name order builtins cases ranges)
  tierfold_test_program(lanes_${name} SOURCES ${name}.c LIBRARIES tierfold_definition)
  tierfold_gpu_programs(lanes_${name} ${name}.c tierfold_definition ${CMOCKA_LIBRARIES})
endforeach()
tierfold_test_program(lanes_faults SOURCES faults.c)
foreach(name order builtins cases ranges faults)
  tierfold_test_run(lanes_${name}_32 COMMAND lanes_${name} 32 1)
  tierfold_test_run(lanes_${name}_64 COMMAND lanes_${name} 64 2)
endforeach()
# These hold many instances of the templates, and spend their time in the executor.
tierfold_test(lanes_promises SOURCES promises.c LIBRARIES tierfold_test_support)
foreach(name order builtins ranges promises)
  target_compile_options(lanes_${name} PRIVATE -O1)
endforeach()

find_package(Threads REQUIRED)
tierfold_test(lanes_executor SOURCES executor.c LIBRARIES Threads::Threads)
tierfold_test(lanes_recording SOURCES recording.c)

tierfold_cuda_program(lanes_beside_cub beside_cub.cu tierfold_definition ${CMOCKA_LIBRARIES})
if(TARGET CUDA::nvrtc)
  tierfold_test(lanes_nvrtc SOURCES nvrtc.c LIBRARIES CUDA::nvrtc)
  target_compile_definitions(lanes_nvrtc PRIVATE INCLUDE_FOLDER="${PROJECT_SOURCE_DIR}/include")
endif()

# tests/command has found the interpreter, or has said why its tests are skipped.
if(TARGET tierfold_command AND TIERFOLD_TEST_PYTHON)
  tierfold_test_run(lanes_trace
                    COMMAND ${TIERFOLD_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider
                            ${CMAKE_CURRENT_SOURCE_DIR}/test_trace.py
                    ENVIRONMENT TIERFOLD=$<TARGET_FILE:tierfold_command>)
endif()
if(TIERFOLD_TEST_PYTHON AND NOT TIERFOLD_SANITIZE)
  tierfold_test_run(kernel_warnings
                    COMMAND ${TIERFOLD_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
                            ${CMAKE_CURRENT_SOURCE_DIR}/test_warnings.py)
endif()
