// The warp and block calls beside CUB's, in kernels that do nothing else. Usage: bench_lanes_gpu [SUBSTRING]
#include <algorithm>
#include <cmath>
#include <vector>

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include <tierfold/block.h>

#include "../../examples/lanes/launch.h"
#include "report.h"
#include "support/random.h"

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
TIER_INLINE float stir(float x, float own) { return fmaf(x, 0.001F, own); }
TIER_INLINE int stir(int x, int own) { return x ^ own; }

TIER_INLINE unsigned own_operand(unsigned flags) { return flags % 1000; }
TIER_INLINE bool flag_in(unsigned flags, int round) { return flags >> (round & 31) & 1; }

// CUB leaves some lanes' results undefined, and they feed the next round. So only its `first` can be checked.
template <class T> struct Results { T first, last; };

template <class Contender, class T>
__global__ void __launch_bounds__(THREADS) repeat(const unsigned *random, Results<T> *out) {
  int at = blockIdx.x * THREADS + threadIdx.x;
  unsigned flags = random[at];
  T own = T(own_operand(flags)), x = own;
  out[at].first = Contender::step(x, flag_in(flags, 0));
#pragma unroll 4
  for (int round = 0; round < ROUNDS; round++) x = stir(Contender::step(x, flag_in(flags, round)), own);
  out[at].last = x;
}

static std::vector<unsigned> host_random(size_t{BLOCKS} * THREADS);
static unsigned *device_random;
static void *device_out;

static bool starts_group(Call call, int thread, int round) {
  if (call >= BLOCK_REDUCE) return thread == 0;
  if (call == WIDTH_7) return thread % 32 % 7 == 0;
  return thread % 32 == 0 || (call == SEGMENTED && flag_in(host_random[thread], round));
}

static bool is_exclusive(Call call) { return call == EXCLUSIVE || call == BLOCK_EXCLUSIVE; }
static bool is_scan(Call call) { return is_exclusive(call) || call == INCLUSIVE || call == BLOCK_INCLUSIVE; }

static bool cub_defines(Call call, int thread) {
  return is_scan(call) || call == BLOCK_ALL_REDUCE ||
         (call == WIDTH_7 ? thread % 32 == 0 : starts_group(call, thread, 0));
}

// The results of block 0, by the CPU's array calls.
template <class T> static std::vector<Results<T>> expected_results(Call call) {
  std::vector<Results<T>> results(THREADS);
  T x[THREADS];
  bool heads[THREADS + 1];
  tier_options options = {};
  options.exclusive = is_exclusive(call);
  options.heads = tier_vector(heads, THREADS);
  for (int i = 0; i < THREADS; i++) x[i] = T(own_operand(host_random[i]));
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 0; i <= THREADS; i++) heads[i] = i == THREADS || starts_group(call, i, round);
    must(tier_scan(nullptr, TIER_SUM, tier_vector(x, THREADS), tier_vector(x, THREADS), &options));
    for (int i = THREADS - 1; i >= 0; i--)
      if (!is_scan(call) && !heads[i + 1]) x[i] = x[i + 1];
    for (int i = 0; i < THREADS; i++) {
      if (round == 0) results[i].first = x[i];
      results[i].last = x[i] = stir(x[i], T(own_operand(host_random[i])));
    }
  }
  return results;
}

template <class T> struct Run {
  double median, spread;
  std::vector<Results<T>> results; // of block 0
  bool operator<(const Run &other) const { return median < other.median; }
};

template <class Contender, class T> static Run<T> run() {
  cudaEvent_t start, stop;
  require_gpu(cudaEventCreate(&start));
  require_gpu(cudaEventCreate(&stop));
  double times[REPEATS];
  for (double &time : times) {
    require_gpu(cudaEventRecord(start));
    repeat<Contender, T><<<BLOCKS, THREADS>>>(device_random, (Results<T> *)device_out);
    require_gpu(cudaGetLastError());
    require_gpu(cudaEventRecord(stop));
    require_gpu(cudaEventSynchronize(stop));
    float milliseconds;
    require_gpu(cudaEventElapsedTime(&milliseconds, start, stop));
    time = 1000 * milliseconds;
  }
  require_gpu(cudaEventDestroy(start));
  require_gpu(cudaEventDestroy(stop));
  std::vector<Results<T>> results(THREADS);
  require_gpu(cudaMemcpy(results.data(), device_out, THREADS * sizeof results[0], cudaMemcpyDeviceToHost));
  return {median(times, REPEATS), spread(times, REPEATS), results};
}

template <Call call, class T> static void row(const char *name, const char *type, double most_time) {
  if (!report_wants("GPU lanes: %s, %s", name, type)) return;
  Run<T> peer = run<Cub<call, 0>, T>(), ours = run<Ours<call>, T>();
  if constexpr (call >= BLOCK_REDUCE) peer = std::min({peer, run<Cub<call, 1>, T>(), run<Cub<call, 2>, T>()});
  if (call == WIDTH_7) ours.median /= 4; // CUB reduces one such group in a warp, and we reduce four

  std::vector<Results<T>> expected = expected_results<T>(call);
  bool ours_right = true, peer_right = true;
  for (int i = 0; i < THREADS; i++) {
    ours_right &= ours.results[i].last == expected[i].last;
    peer_right &= !cub_defines(call, i) || peer.results[i].first == expected[i].first;
  }
  char cub[32];
  snprintf(cub, sizeof cub, "CUB %d.%d.%d", CUB_MAJOR_VERSION, CUB_MINOR_VERSION, CUB_SUBMINOR_VERSION);
  report_row(cub, {ours.median, peer.median, 0, ours.spread, peer.spread}, {0, most_time}, ours_right, peer_right);
  cudaFuncAttributes kernel;
  require_gpu(cudaFuncGetAttributes(&kernel, repeat<Ours<call>, T>));
  printf("    %d registers, %zu bytes of shared memory, %zu spilled\n", kernel.numRegs, kernel.sharedSizeBytes,
         kernel.localSizeBytes);
}

template <Call call> static void rows(const char *name, double most_f32_time) {
  row<call, float>(name, "f32", most_f32_time);
  row<call, int>(name, "i32", 1.05);
}

int main(int argc, char **argv) {
  launch_start(argc, argv);
  rng r = {1};
  for (unsigned &bits : host_random) bits = random_bits(&r) & random_bits(&r) & random_bits(&r); // one flag in eight
  require_gpu(cudaMalloc(&device_random, host_random.size() * sizeof(unsigned)));
  require_gpu(cudaMalloc(&device_out, host_random.size() * sizeof(Results<float>)));
  require_gpu(
      cudaMemcpy(device_random, host_random.data(), host_random.size() * sizeof(unsigned), cudaMemcpyHostToDevice));

  tier_device *device;
  must(tier_device_open("cuda", &device));
  report_start(argc, argv, device);
  tier_device_close(device);
  rows<REDUCE>("warp reduce", 1.05);
  rows<EXCLUSIVE>("warp exclusive scan", 0.9);
  rows<INCLUSIVE>("warp inclusive scan", 1.2);
  rows<SEGMENTED>("warp segmented reduce", 1.8);
  rows<WIDTH_7>("warp width 7, per group", 1.0);
  rows<BLOCK_REDUCE>("block reduce", 1.1);
  rows<BLOCK_ALL_REDUCE>("block reduce to all threads", 1.1);
  rows<BLOCK_EXCLUSIVE>("block exclusive scan", 1.1);
  rows<BLOCK_INCLUSIVE>("block inclusive scan", 1.1);
  return report_finish();
}
