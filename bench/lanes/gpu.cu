// The warp and block calls beside CUB's, in kernels that do nothing else. Usage: bench_lanes_gpu [SUBSTRING]
#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include <tierfold/block.h>

#include "../../examples/lanes/launch.h"

constexpr int THREADS = 256, WAVES = THREADS / 32, BLOCKS = 4096, ROUNDS = 1000, REPEATS = 7;

// One call of each contender: `x` in, the next round's `x` out.
enum Call {
  REDUCE,
  EXCLUSIVE,
  INCLUSIVE,
  SEGMENTED,
  WIDTH_7,
  BLOCK_REDUCE,
  BLOCK_ALL_REDUCE,
  BLOCK_EXCLUSIVE,
  BLOCK_INCLUSIVE
};

TIER_DEVICE float reduce(tier_group group, float x) { return tier_warp_reduce_sum_f32(group, x); }
TIER_DEVICE int reduce(tier_group group, int x) { return tier_warp_reduce_sum_i32(group, x); }
TIER_DEVICE float reduce(tier_block block, float x) { return tier_block_reduce_sum_f32(block, x); }
TIER_DEVICE int reduce(tier_block block, int x) { return tier_block_reduce_sum_i32(block, x); }
TIER_DEVICE auto scan(tier_group group, float x) { return tier_warp_scan_sum_f32(group, x); }
TIER_DEVICE auto scan(tier_group group, int x) { return tier_warp_scan_sum_i32(group, x); }
TIER_DEVICE auto scan(tier_block block, float x) { return tier_block_scan_sum_f32(block, x); }
TIER_DEVICE auto scan(tier_block block, int x) { return tier_block_scan_sum_i32(block, x); }

template <Call call> struct Ours {
  template <class T> static __device__ T step(T x, bool flag) {
    if constexpr (call == REDUCE) return reduce(tier_warp_group(32), x);
    if constexpr (call == EXCLUSIVE) return scan(tier_warp_group(32), x).exclusive;
    if constexpr (call == INCLUSIVE) return scan(tier_warp_group(32), x).inclusive;
    if constexpr (call == SEGMENTED) return reduce(tier_group_split_at_heads(tier_warp_group(32), flag), x);
    if constexpr (call == WIDTH_7) return reduce(tier_warp_group(7), x);
    if constexpr (call == BLOCK_REDUCE || call == BLOCK_ALL_REDUCE) return reduce(tier_block_of(THREADS), x);
    if constexpr (call == BLOCK_EXCLUSIVE) return scan(tier_block_of(THREADS), x).exclusive;
    if constexpr (call == BLOCK_INCLUSIVE) return scan(tier_block_of(THREADS), x).inclusive;
  }
};

// `algorithm` picks among CUB's three for each block call.
template <Call call, int algorithm> struct Cub {
  template <class T> static __device__ T step(T x, bool flag) {
    int wave = threadIdx.x / 32;
    if constexpr (call == REDUCE || call == SEGMENTED) {
      __shared__ typename cub::WarpReduce<T>::TempStorage storage[WAVES];
      cub::WarpReduce<T> warp(storage[wave]);
      x = call == REDUCE ? warp.Sum(x) : warp.HeadSegmentedSum(x, flag);
    } else if constexpr (call == WIDTH_7) {
      __shared__ typename cub::WarpReduce<T, 7>::TempStorage storage[WAVES];
      if (threadIdx.x % 32 < 7) x = cub::WarpReduce<T, 7>(storage[wave]).Sum(x);
    } else if constexpr (call == EXCLUSIVE || call == INCLUSIVE) {
      __shared__ typename cub::WarpScan<T>::TempStorage storage[WAVES];
      cub::WarpScan<T> warp(storage[wave]);
      call == EXCLUSIVE ? warp.ExclusiveSum(x, x) : warp.InclusiveSum(x, x);
    } else if constexpr (call == BLOCK_REDUCE || call == BLOCK_ALL_REDUCE) {
      using Block = cub::BlockReduce<T, THREADS, cub::BlockReduceAlgorithm(algorithm)>;
      __shared__ typename Block::TempStorage storage;
      x = Block(storage).Sum(x);
      // CUB's result is in thread 0 alone, where ours is always in every thread.
      __shared__ T result;
      if (call == BLOCK_ALL_REDUCE && threadIdx.x == 0) result = x;
      __syncthreads();
      if (call == BLOCK_ALL_REDUCE) x = result;
    } else {
      using Block = cub::BlockScan<T, THREADS, cub::BlockScanAlgorithm(algorithm)>;
      __shared__ typename Block::TempStorage storage;
      call == BLOCK_EXCLUSIVE ? Block(storage).ExclusiveSum(x, x) : Block(storage).InclusiveSum(x, x);
      __syncthreads();
    }
    return x;
  }
};

// Keeps floats finite, and keeps each lane's next operand its own.
TIER_DEVICE float stir(float x, float own) { return fmaf(x, 0.001F, own); }
TIER_DEVICE int stir(int x, int own) { return x ^ own; }

template <class Contender, class T> __global__ void __launch_bounds__(THREADS) repeat(const unsigned *random, T *out) {
  int at = blockIdx.x * THREADS + threadIdx.x;
  unsigned flags = random[at];
  T own = T(flags % 1000), x = own;
#pragma unroll 4
  for (int round = 0; round < ROUNDS; round++) x = stir(Contender::step(x, flags >> (round & 31) & 1), own);
  out[at] = x;
}

static unsigned *device_random;
static void *device_out;
static const char *selected = "";

template <class Contender, class T> static float median_ms() {
  cudaEvent_t start, stop;
  require_gpu(cudaEventCreate(&start));
  require_gpu(cudaEventCreate(&stop));
  std::vector<float> times(REPEATS);
  for (float &time : times) {
    require_gpu(cudaEventRecord(start));
    repeat<Contender, T><<<BLOCKS, THREADS>>>(device_random, (T *)device_out);
    require_gpu(cudaGetLastError());
    require_gpu(cudaEventRecord(stop));
    require_gpu(cudaEventSynchronize(stop));
    require_gpu(cudaEventElapsedTime(&time, start, stop));
  }
  require_gpu(cudaEventDestroy(start));
  require_gpu(cudaEventDestroy(stop));
  std::sort(times.begin(), times.end());
  return times[REPEATS / 2];
}

template <Call call, class T> static void row(const std::string &name, double target) {
  if (name.find(selected) == std::string::npos) return;
  float peer = median_ms<Cub<call, 0>, T>(), ours = median_ms<Ours<call>, T>();
  if constexpr (call >= BLOCK_REDUCE)
    peer = std::min({peer, median_ms<Cub<call, 1>, T>(), median_ms<Cub<call, 2>, T>()});
  if (call == WIDTH_7) ours /= 4; // CUB reduces one such group in a warp, and we reduce four
  cudaFuncAttributes kernel;
  require_gpu(cudaFuncGetAttributes(&kernel, repeat<Ours<call>, T>));
  printf("%-32s %8.2f %8.2f %6.2f %7.2f %10d %7zu %6zu\n", name.c_str(), ours, peer, ours / peer, target,
         kernel.numRegs, kernel.sharedSizeBytes, kernel.localSizeBytes);
}

template <Call call> static void rows(const std::string &name, double f32_target) {
  row<call, float>(name + " f32", f32_target);
  row<call, int>(name + " i32", 1.05);
}

int main(int argc, char **argv) {
  launch_start(argc, argv);
  if (argc > 1) selected = argv[1];
  std::mt19937 generator(1);
  std::vector<unsigned> random(BLOCKS * THREADS);
  for (unsigned &bits : random) bits = generator() & generator() & generator(); // one flag in eight
  require_gpu(cudaMalloc(&device_random, random.size() * 4));
  require_gpu(cudaMalloc(&device_out, random.size() * 4));
  require_gpu(cudaMemcpy(device_random, random.data(), random.size() * 4, cudaMemcpyHostToDevice));

  cudaDeviceProp device;
  require_gpu(cudaGetDeviceProperties(&device, 0));
  printf("Sums in a kernel, on %s, beside CUB %d.%d.%d\n", device.name, CUB_MAJOR_VERSION, CUB_MINOR_VERSION,
         CUB_SUBMINOR_VERSION);
  printf("%-32s %8s %8s %6s %7s %10s %7s %6s\n", "", "ms", "CUB ms", "ratio", "target", "registers", "shared", "local");
  rows<REDUCE>("warp reduce", 1.05);
  rows<EXCLUSIVE>("warp exclusive scan", 0.9);
  rows<INCLUSIVE>("warp inclusive scan", 1.2);
  rows<SEGMENTED>("warp segmented reduce", 1.8);
  rows<WIDTH_7>("warp width 7, per group", 1.0);
  rows<BLOCK_REDUCE>("block reduce", 1.1);
  rows<BLOCK_ALL_REDUCE>("block reduce to all threads", 1.1);
  rows<BLOCK_EXCLUSIVE>("block exclusive scan", 1.1);
  rows<BLOCK_INCLUSIVE>("block inclusive scan", 1.1);
}
