tierfold_bench(lanes_executor executor.c)
if(TIERFOLD_HAVE_CUDA)
  tierfold_bench(lanes_gpu gpu.cu)
endif()
