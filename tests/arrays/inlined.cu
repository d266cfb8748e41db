/* The test operators, inlined into CUDA kernels. */
#include "inlined.c"

int gpu_strangers(void) {
  int count = 0;
  return cudaMemcpyFromSymbol(&count, device_strangers, sizeof count) == cudaSuccess ? count : -1;
}
