// The warp and block calls beside CUB's, in kernels that do nothing else. Usage: bench_lanes_gpu [SUBSTRING]
#include <algorithm>
#include <cmath>
#include <vector>

#include <tierfold/block.h>

#include "race.cuh"
#include "support/random.h"

constexpr int THREADS = 256, WAVES = THREADS / 32, BLOCKS = 4096, ROUNDS = 1000;

// One call of each contender: `x` in, the next round's `x` out.
enum Call {
  REDUCE,
  MAXIMUM,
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

TIER_DEVICE float maximum(tier_group group, float x) { return tier_warp_reduce_max_f32(group, x); }
TIER_DEVICE int maximum(tier_group group, int x) { return tier_warp_reduce_max_i32(group, x); }

// The C calls, on a block whose size is `known` to the compiler, or not.
template <Call call, bool known> struct Ours {
  template <class T> static __device__ T step(T x, bool flag) {
    tier_block block = known ? tier_block_of(THREADS) : tier_this_block();
    if constexpr (call == MAXIMUM) return maximum(tier_warp_group(32), x);
    if constexpr (call == REDUCE) return reduce(tier_warp_group(32), x);
    if constexpr (call == EXCLUSIVE) return scan(tier_warp_group(32), x).exclusive;
    if constexpr (call == INCLUSIVE) return scan(tier_warp_group(32), x).inclusive;
    if constexpr (call == SEGMENTED) return reduce(tier_group_split_at_heads(tier_warp_group(32), flag), x);
    if constexpr (call == WIDTH_7) return reduce(tier_warp_group(7), x);
    if constexpr (call == BLOCK_REDUCE || call == BLOCK_ALL_REDUCE) return reduce(block, x);
    if constexpr (call == BLOCK_EXCLUSIVE) return scan(block, x).exclusive;
    if constexpr (call == BLOCK_INCLUSIVE) return scan(block, x).inclusive;
  }
};

// CUB's classes or ours. `algorithm` picks among CUB's three for each block call.
template <class Library, Call call, int algorithm = 0> struct Classes {
  template <class T> static __device__ T step(T x, bool flag) {
    int wave = threadIdx.x / 32;
    if constexpr (call == REDUCE || call == MAXIMUM || call == SEGMENTED) {
      using Warp = typename Library::template WarpReduce<T, 32>;
      __shared__ typename Warp::TempStorage storage[WAVES];
      Warp warp(storage[wave]);
      x = call == REDUCE    ? warp.Sum(x)
          : call == MAXIMUM ? warp.Reduce(x, cuda::maximum<>())
                            : warp.HeadSegmentedSum(x, flag);
    } else if constexpr (call == WIDTH_7) {
      using Warp = typename Library::template WarpReduce<T, 7>;
      __shared__ typename Warp::TempStorage storage[WAVES];
      if (threadIdx.x % 32 < 7) x = Warp(storage[wave]).Sum(x);
    } else if constexpr (call == EXCLUSIVE || call == INCLUSIVE) {
      using Warp = typename Library::template WarpScan<T, 32>;
      __shared__ typename Warp::TempStorage storage[WAVES];
      call == EXCLUSIVE ? Warp(storage[wave]).ExclusiveSum(x, x) : Warp(storage[wave]).InclusiveSum(x, x);
    } else if constexpr (call == BLOCK_REDUCE || call == BLOCK_ALL_REDUCE) {
      using Block = typename Library::template BlockReduce<T, THREADS, algorithm>;
      __shared__ typename Block::TempStorage storage;
      x = Block(storage).Sum(x);
      // CUB's result is in thread 0 alone, where ours is always in every thread.
      __shared__ T result;
      if (Library::is_cub && call == BLOCK_ALL_REDUCE && threadIdx.x == 0) result = x;
      if (Library::is_cub) __syncthreads();
      if (Library::is_cub && call == BLOCK_ALL_REDUCE) x = result;
    } else {
      using Block = typename Library::template BlockScan<T, THREADS, algorithm>;
      __shared__ typename Block::TempStorage storage;
      call == BLOCK_EXCLUSIVE ? Block(storage).ExclusiveSum(x, x) : Block(storage).InclusiveSum(x, x);
      if (Library::is_cub) __syncthreads();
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
    must(tier_scan(nullptr, call == MAXIMUM ? TIER_MAX : TIER_SUM, tier_vector(x, THREADS), tier_vector(x, THREADS),
                   &options));
    for (int i = THREADS - 1; i >= 0; i--)
      if (!is_scan(call) && !heads[i + 1]) x[i] = x[i + 1];
    for (int i = 0; i < THREADS; i++) {
      if (round == 0) results[i].first = x[i];
      results[i].last = x[i] = stir(x[i], T(own_operand(host_random[i])));
    }
  }
  return results;
}

template <class T> struct Run : Time {
  std::vector<Results<T>> results; // of block 0
};

template <class Contender, class T> static Run<T> run() {
  Time time = time_of([] { repeat<Contender, T><<<BLOCKS, THREADS>>>(device_random, (Results<T> *)device_out); });
  return {time, download((Results<T> *)device_out, THREADS)};
}

// Our classes are held to the lanes that CUB defines, and the C calls to all, after the last round.
template <class Contender, Call call, class T>
static void row(const char *name, const char *spelling, const Run<T> &peer, double most_time) {
  if (!report_wants("GPU lanes: %s%s, %s", name, spelling, std::is_same_v<T, float> ? "f32" : "i32")) return;
  Run<T> ours = run<Contender, T>();
  bool is_class = std::is_same_v<Contender, Classes<Tierfold, call>>, ours_right = true, peer_right = true;
  if (call == WIDTH_7) ours.median /= 4; // CUB reduces one such group in a warp, and we reduce four
  std::vector<Results<T>> expected = expected_results<T>(call);
  for (int i = 0; i < THREADS; i++) {
    ours_right &= is_class ? !cub_defines(call, i) || ours.results[i].first == expected[i].first
                           : ours.results[i].last == expected[i].last;
    peer_right &= !cub_defines(call, i) || peer.results[i].first == expected[i].first;
  }
  report_race(ours, peer, most_time, ours_right, peer_right);
}

template <Call call, class T> static void rows_of(const char *name, double most_time) {
  Run<T> peer = run<Classes<Cub, call, 0>, T>();
  if constexpr (call >= BLOCK_REDUCE)
    peer = std::min({peer, run<Classes<Cub, call, 1>, T>(), run<Classes<Cub, call, 2>, T>()});
  row<Ours<call, true>, call>(name, "", peer, most_time);
  if constexpr (call >= BLOCK_REDUCE) row<Ours<call, false>, call>(name, " of any size", peer, 1.05);
  if constexpr (call != WIDTH_7) row<Classes<Tierfold, call>, call>(name, " in C++", peer, 1.05);
}

template <Call call> static void rows(const char *name, double most_time) {
  rows_of<call, float>(name, most_time);
  rows_of<call, int>(name, most_time);
}

int main(int argc, char **argv) {
  launch_start(argc, argv);
  rng r = {1};
  for (unsigned &bits : host_random) bits = random_bits(&r) & random_bits(&r) & random_bits(&r); // one flag in eight
  require_gpu(cudaMalloc(&device_random, host_random.size() * sizeof(unsigned)));
  require_gpu(cudaMalloc(&device_out, host_random.size() * sizeof(Results<float>)));
  require_gpu(
      cudaMemcpy(device_random, host_random.data(), host_random.size() * sizeof(unsigned), cudaMemcpyHostToDevice));

  start_race(argc, argv);
  rows<REDUCE>("warp reduce", 1.05);
  rows<MAXIMUM>("warp max", 1.05);
  rows<EXCLUSIVE>("warp exclusive scan", 1.02);
  rows<INCLUSIVE>("warp inclusive scan", 1.02);
  rows<SEGMENTED>("warp segmented reduce", 1.35);
  rows<WIDTH_7>("warp width 7, per group", 1.0);
  rows<BLOCK_REDUCE>("block reduce", 1.05);
  rows<BLOCK_ALL_REDUCE>("block reduce to all", 1.05);
  rows<BLOCK_EXCLUSIVE>("block exclusive scan", 1.05);
  rows<BLOCK_INCLUSIVE>("block inclusive scan", 1.05);
  return report_finish();
}
