// How long a program built by tierfold-cudacc takes, with all checks on, for 2^20 threads of a block reduce.
#include <algorithm>
#include <cstdio>

#include <cub/cub.cuh>

constexpr int THREADS = 256, BLOCKS = 4096;

__global__ void by_halving(const float *in, float *sums) {
  __shared__ float partial[THREADS];
  partial[threadIdx.x] = in[blockIdx.x * THREADS + threadIdx.x];
  for (int half = THREADS / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

__device__ float warp_sum(float x) {
  for (int half = 16; half > 0; half /= 2) x += __shfl_down_sync(~0U, x, half);
  return x;
}

__global__ void by_shuffles(const float *in, float *sums) {
  __shared__ float partial[THREADS / 32];
  float sum = warp_sum(in[blockIdx.x * THREADS + threadIdx.x]);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32) sum = warp_sum(threadIdx.x < THREADS / 32 ? partial[threadIdx.x] : 0);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

__global__ void by_class(const float *in, float *sums) {
  float sum = cub::BlockReduce<float, THREADS>().Sum(in[blockIdx.x * THREADS + threadIdx.x]);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

int main(int argc, char **argv) {
  if (argc > 1 && !strstr("lockstep executor with checks", argv[1])) return 0;
  float *in, *sums;
  cudaMallocManaged(&in, BLOCKS * THREADS * sizeof *in);
  cudaMallocManaged(&sums, BLOCKS * sizeof *sums);
  std::fill_n(in, BLOCKS * THREADS, 1);
  for (auto [name, kernel] : {std::pair{"halving", by_halving}, {"shuffles", by_shuffles}, {"BlockReduce", by_class}}) {
    std::fill_n(sums, BLOCKS, 0);
    clock_t start = clock();
    kernel<<<BLOCKS, THREADS>>>(in, sums);
    double seconds = double(clock() - start) / CLOCKS_PER_SEC;
    if (std::count(sums, sums + BLOCKS, THREADS) != BLOCKS) return puts("a sum is wrong"), 1;
    printf("lockstep executor with checks: 2^20 threads reduce by %s in %.2f s (target 3 s)\n", name, seconds);
  }
}
