# tierfold-cudacc: a Python program, and the headers that it puts in place of CUDA's and HIP's.
set(generated ${PROJECT_BINARY_DIR}/cudacc)

# forward(TO HEADER...) writes headers that only include another.
function(forward to)
  foreach(header ${ARGN})
    file(CONFIGURE OUTPUT ${generated}/include/${header} CONTENT "#include <${to}>\n")
  endforeach()
endfunction()

forward(cuda_runtime.h cuda.h device_launch_parameters.h device_functions.h device_atomic_functions.h builtin_types.h
        math_functions.h cuda_profiler_api.h)
forward(vector_types.h vector_functions.h)
forward(nvToolsExt.h nvToolsExtCudaRt.h nvtx3/nvToolsExt.h nvtx3/nvToolsExtCudaRt.h)
forward(cublas_v2.h cublasLt.h)
forward(cooperative_groups/reduce.h cooperative_groups/scan.h hip/hip_cooperative_groups.h)
forward(tier_cuda/functional.hpp cuda/functional cuda/std/functional cuda/std/limits)
forward(hip/hip_runtime.h hip/hip_runtime_api.h hip/device_functions.h hip/math_functions.h hip/hip_vector_types.h)
forward(cuda_fp16.h hip/hip_fp16.h)
forward(hip/hip_bf16.h hip/hip_bfloat16.h)
foreach(part warp/warp_reduce warp/warp_scan block/block_reduce block/block_scan block/block_load block/block_store
             thread/thread_operators util_type)
  forward(cub/cub.cuh cub/${part}.cuh)
  forward(hipcub/hipcub.hpp hipcub/${part}.hpp)
endforeach()

# HIP's name for each of CUDA's that the headers have.
set(text "")
foreach(header driver_types.h cuda_runtime_api.h tier_cuda/runtime_calls.h tier_cuda/typed_calls.hpp tier_cuda/launch.hpp)
  file(READ include/${header} part)
  string(APPEND text "${part}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/${header})
endforeach()
string(REGEX REPLACE "X\\((Success|Error[A-Za-z]+)," "cuda\\1 " text "${text}")
string(REGEX REPLACE "X\\(([A-Za-z0-9]+), [0-9]" "cudaDevAttr\\1 " text "${text}")
string(REGEX MATCHALL "cuda[A-Z][A-Za-z0-9_]+" names "${text}")
list(REMOVE_DUPLICATES names)
list(TRANSFORM names REPLACE "^cuda(.+)$" "#define hip\\1 cuda\\1\n")
list(TRANSFORM names REPLACE "hipDevAttr" "hipDeviceAttribute")
list(JOIN names "" names)
file(CONFIGURE OUTPUT ${generated}/include/tier_cuda/hip_names.h CONTENT "${names}")

# write_program(FOLDER BIN OWN GENERATED INCLUDE LIB) writes into FOLDER the program that will run from BIN.
function(write_program folder bin own generated include lib)
  foreach(part own generated include lib)
    file(RELATIVE_PATH bin_to_${part} ${bin} ${${part}})
  endforeach()
  configure_file(tierfold-cudacc.in ${folder}/tierfold-cudacc @ONLY)
endfunction()

write_program(${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${CMAKE_CURRENT_SOURCE_DIR} ${generated}
              ${PROJECT_SOURCE_DIR}/include ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
if(TIERFOLD_INSTALL)
  set(own ${CMAKE_INSTALL_FULL_DATADIR}/tierfold/cudacc)
  write_program(${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_INSTALL_FULL_BINDIR} ${own} ${own} ${CMAKE_INSTALL_FULL_INCLUDEDIR}
                ${CMAKE_INSTALL_FULL_LIBDIR})
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/tierfold-cudacc TYPE BIN)
  install(DIRECTORY include ${generated}/include tierfold_cudacc DESTINATION ${CMAKE_INSTALL_DATADIR}/tierfold/cudacc
          PATTERN __pycache__ EXCLUDE)
endif()
