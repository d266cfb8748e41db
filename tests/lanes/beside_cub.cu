// Every method of CUB's WarpReduce and WarpScan gives the same integers as our call for it, wherever CUB defines one.
// docs/kernels.md has the same pairs as a table.
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include "harness.h"

#include <tierfold/warp.h>

enum { BLOCKS = 400 };

struct report {
  unsigned compared; // lanes, over all methods
  int wrong_line;
};

struct Max {
  __device__ int operator()(int a, int b) const { return a > b ? a : b; }
};

#define SAME(defined, theirs, ours) compare(__LINE__, defined, theirs, ours, out)

__device__ static void compare(int line, bool defined, int theirs, int ours, report *out) {
  if (defined) out->compared++;
  if (defined && theirs != ours) out->wrong_line = line;
}

template <int WIDTH> __device__ void reductions(tier_group group, int x, int valid, int flag, report *out) {
  __shared__ typename cub::WarpReduce<int, WIDTH>::TempStorage storage[32];
  auto cub = [&] {
    __syncwarp(group.members);
    return cub::WarpReduce<int, WIDTH>(storage[group.first]);
  };
  bool first = group.rank == 0;
  tier_group some = tier_group_first(group, valid);
  SAME(first, cub().Sum(x), tier_warp_reduce_sum_i32(group, x));
  SAME(first, cub().Sum(x, valid), tier_warp_reduce_sum_i32(some, x));
  SAME(first, cub().Reduce(x, Max()), tier_warp_reduce_max_i32(group, x));
  SAME(first, cub().Reduce(x, Max(), valid), tier_warp_reduce_max_i32(some, x));
  tier_group heads = tier_group_split_at_heads(group, flag), tails = tier_group_split_at_tails(group, flag);
  SAME(heads.rank == 0, cub().HeadSegmentedSum(x, flag), tier_warp_reduce_sum_i32(heads, x));
  SAME(tails.rank == 0, cub().TailSegmentedSum(x, flag), tier_warp_reduce_sum_i32(tails, x));
  SAME(heads.rank == 0, cub().HeadSegmentedReduce(x, flag, Max()), tier_warp_reduce_max_i32(heads, x));
  SAME(tails.rank == 0, cub().TailSegmentedReduce(x, flag, Max()), tier_warp_reduce_max_i32(tails, x));
}

template <int WIDTH> __device__ void scans(tier_group group, int x, int init, int lane, report *out) {
  __shared__ typename cub::WarpScan<int, WIDTH>::TempStorage storage[32];
  auto cub = [&] {
    __syncwarp(group.members);
    return cub::WarpScan<int, WIDTH>(storage[group.first]);
  };
  tier_scan_i32 sum = tier_warp_scan_sum_i32(group, x), max = tier_warp_scan_max_i32(group, x);
  tier_scan_i32 from = tier_warp_scan_from_max_i32(group, x, init);
  bool later = group.rank > 0;
  int in, ex, all;
  // clang-format off
  cub().InclusiveSum(x, in);                    SAME(true, in, sum.inclusive);
  cub().InclusiveSum(x, in, all);               SAME(true, in, sum.inclusive);    SAME(true, all, sum.aggregate);
  cub().ExclusiveSum(x, ex);                    SAME(true, ex, sum.exclusive);
  cub().ExclusiveSum(x, ex, all);               SAME(true, ex, sum.exclusive);    SAME(true, all, sum.aggregate);
  cub().InclusiveScan(x, in, Max());            SAME(true, in, max.inclusive);
  cub().InclusiveScan(x, in, Max(), all);       SAME(true, in, max.inclusive);    SAME(true, all, max.aggregate);
  cub().ExclusiveScan(x, ex, Max());            SAME(later, ex, max.exclusive);
  cub().ExclusiveScan(x, ex, Max(), all);       SAME(later, ex, max.exclusive);   SAME(true, all, max.aggregate);
  cub().ExclusiveScan(x, ex, init, Max());      SAME(true, ex, from.exclusive);
  cub().ExclusiveScan(x, ex, init, Max(), all); SAME(true, ex, from.exclusive);   SAME(true, all, from.aggregate);
  cub().Scan(x, in, ex, Max());                 SAME(true, in, max.inclusive);    SAME(later, ex, max.exclusive);
  cub().Scan(x, in, ex, init, Max());           SAME(true, in, from.inclusive);   SAME(true, ex, from.exclusive);
#if CUB_VERSION >= 200600
  cub().InclusiveScan(x, in, init, Max());      SAME(true, in, from.inclusive);
  cub().InclusiveScan(x, in, init, Max(), all); SAME(true, in, from.inclusive);   SAME(true, all, from.aggregate);
#endif
  // clang-format on
  SAME(true, cub().Broadcast(x, lane), tier_warp_broadcast(group, x, lane));
}

// CUB has one logical warp in a wave unless the width is a power of two.
template <int WIDTH> __global__ void compare_all(report *reports) {
  tier_group group = tier_warp_group(WIDTH);
  if (!tier_is_power_of_two(WIDTH) && group.first > 0) return;
  int at = blockIdx.x * 32 + threadIdx.x;
  uint64_t own = scramble(SEED + at), common = scramble(~(uint64_t)(SEED + at - group.rank));
  int x = (int)own >> 8, valid = 1 + (int)(blockIdx.x % WIDTH), flag = (own >> 40) % (1 + blockIdx.x % 9) == 0;
  reductions<WIDTH>(group, x, valid, flag, &reports[at]);
  scans<WIDTH>(group, x, (int)common >> 8, valid - 1, &reports[at]);
}

template <int WIDTH> static void check(void **) {
  report *reports = ALLOCATE(report, BLOCKS * 32);
  launch((const void *)compare_all<WIDTH>, BLOCKS, 32, &reports);
  for (int at = 0; at < BLOCKS * 32; at++)
    if (reports[at].wrong_line) fail_msg("line %d differs in thread %d (seed %d)", reports[at].wrong_line, at, SEED);
  assert_true(reports[WIDTH - 1].compared >= 15);
  launch_free(reports);
}

int main(int argc, char **argv) {
  launch_start(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(check<1>),  cmocka_unit_test(check<2>),
                                     cmocka_unit_test(check<7>),  cmocka_unit_test(check<16>),
                                     cmocka_unit_test(check<31>), cmocka_unit_test(check<32>)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
