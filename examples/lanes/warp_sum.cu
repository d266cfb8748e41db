// Plain CUDA, for nvcc or for tierfold-cudacc: eight lanes add up their numbers by shuffles.
#include <cstdio>

__global__ void warp_sum(int *numbers) {
  int sum = numbers[threadIdx.x];
  for (int half = 4; half > 0; half /= 2) sum += __shfl_down_sync(0xff, sum, half, 8);
  if (threadIdx.x == 0) numbers[0] = sum;
}

int main() {
  int numbers[] = {5, 13, 8, 2, 7, 42, 23, 10}, *on_device;
  cudaMalloc(&on_device, sizeof numbers);
  cudaMemcpy(on_device, numbers, sizeof numbers, cudaMemcpyHostToDevice);
  warp_sum<<<1, 8>>>(on_device);
  cudaMemcpy(numbers, on_device, sizeof numbers, cudaMemcpyDeviceToHost);
  printf("%d\n", numbers[0]);
  return cudaFree(on_device);
}
