# The CUDA back end beside CUB.
set(TIERFOLD_BENCH_CUDA_ARCHITECTURE 90 CACHE STRING "The one GPU that the benchmark's peers are compiled for")
set(TIERFOLD_NEWEST_CUB ${PROJECT_BINARY_DIR}/newest-cub/cuda/cccl/headers/include CACHE PATH
    "The headers of a second CUB, where fetch_cub.sh leaves them")
set(CMAKE_CUDA_ARCHITECTURES ${TIERFOLD_BENCH_CUDA_ARCHITECTURE})

tierfold_bench(cuda data.cu race.cu sweep.cu)
target_link_libraries(bench_cuda PRIVATE tierfold_bench_report)

function(cub_peer name)
  add_library(bench_${name} OBJECT cub.cu)
  target_include_directories(bench_${name} PRIVATE ${ARGN} ${PROJECT_SOURCE_DIR}/bench ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(bench_${name} PRIVATE CUB_PEER=${name})
  target_link_libraries(bench_cuda PRIVATE bench_${name})
endfunction()

cub_peer(toolkit_cub)
if(EXISTS ${TIERFOLD_NEWEST_CUB})
  cub_peer(newest_cub ${TIERFOLD_NEWEST_CUB})
  target_compile_definitions(bench_cuda PRIVATE HAS_NEWEST_CUB)
endif()
