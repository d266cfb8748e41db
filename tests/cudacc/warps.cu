// Shuffles, votes, matches and atomics, and cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "show.cuh"

namespace cg = cooperative_groups;

constexpr unsigned ALL = 0xffffffff;

__global__ void shuffles() {
  unsigned x = mix(threadIdx.x), lane = threadIdx.x % 32;
  NOTE(__shfl_sync(ALL, x, x % 100));
  NOTE(__shfl_sync(ALL, (double)x, -3, 8));
  NOTE(__shfl_up_sync(ALL, (float)x, 3, 16));
  NOTE(__shfl_down_sync(ALL, (long long)x << 20, 5, 8));
  NOTE(__shfl_xor_sync(ALL, (short)x, 5));
  NOTE(__shfl_xor_sync(ALL, x, 9, 8));
  if (lane % 2)
    NOTE(__shfl_xor_sync(0xaaaaaaaa, x, 2));
  else
    NOTE(__shfl_down_sync(0x55555555, x, 2));
  NOTE(__ballot_sync(ALL, x & 4));
  NOTE(!!__any_sync(ALL, threadIdx.x == 40) + 2 * !!__all_sync(ALL, threadIdx.x < 40));
  NOTE(__match_any_sync(ALL, x % 5));
  int same;
  NOTE(__match_all_sync(ALL, threadIdx.x / 40.0F < 1, &same));
  NOTE(!!same);
  NOTE(__reduce_add_sync(ALL, x) ^ __reduce_xor_sync(ALL, x));
  NOTE(__reduce_min_sync(ALL, (int)x) + __reduce_max_sync(ALL, x));
}

// No call waits for a thread that has returned, or that was never launched.
__global__ void returned() {
  if (threadIdx.x % 32 >= 20) return;
  __syncwarp();
  NOTE(__ballot_sync(ALL, 1));
  NOTE(__shfl_up_sync(ALL, threadIdx.x, 1));
  if (threadIdx.x % 2)
    __syncwarp();
  else
    __syncwarp(ALL);
}

struct Totals {
  int sum, least, most;
  unsigned bits, up, down, swapped;
  unsigned long long wide;
  float real;
  double precise;
};
__device__ Totals totals = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0};

__global__ void update() {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&totals.sum, i);
  atomicSub(&totals.sum, 1);
  atomicMin(&totals.least, (int)mix(i));
  atomicMax(&totals.most, (int)mix(i));
  atomicXor(&totals.bits, mix(i));
  atomicInc(&totals.up, 50);
  atomicDec(&totals.down, 50);
  atomicOr(&totals.wide, 1ULL << i % 60);
  atomicAdd(&totals.real, i * 0.25F);
  atomicAdd(&totals.precise, i);
  for (unsigned old = totals.swapped, seen; (seen = atomicCAS(&totals.swapped, old, old * 3 + 1)) != old;) old = seen;
}

__global__ void updated() {
  NOTE(((int *)&totals)[threadIdx.x]);
  NOTE(totals.precise + totals.real);
}

__device__ int sum_by_halves(cg::thread_group group, int *slots, int x) {
  for (int half = group.size() / 2; half > 0; half /= 2) {
    slots[group.thread_rank()] = x;
    group.sync();
    if (group.thread_rank() < half) x += slots[group.thread_rank() + half];
    group.sync();
  }
  return x;
}

__global__ void groups() {
  __shared__ int slots[128];
  __shared__ cg::block_tile_memory<128> memory;
  cg::thread_block block = cg::this_thread_block(memory);
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  auto eight = cg::tiled_partition<8>(warp);
  unsigned rank = block.thread_rank(), x = mix(rank + block.group_index().x);
  float real = x * 0x1p-30F;
  NOTE(rank + 1000 * eight.thread_rank() + 10000 * eight.meta_group_rank() + 100000 * warp.meta_group_size());
  NOTE(sum_by_halves(block, slots, rank));
  NOTE(sum_by_halves(cg::tiled_partition(block, 16), slots + rank / 16 * 16, rank));
  NOTE(eight.shfl(x, 3) + eight.shfl_up(x, 2) + eight.shfl_down(x, 1) + eight.shfl_xor(x, 4));
  NOTE(eight.ballot(x & 16) + 256 * eight.match_any(x % 3) +
       65536 * (!!eight.any(x % 9 == 0) + 2 * !!eight.all(x % 9)));
  NOTE(cg::reduce(warp, real, cg::plus<float>()));
  NOTE(cg::reduce(eight, x, cg::greater<unsigned>()));
  NOTE(cg::reduce(warp, make_int2(x, rank), [](int2 a, int2 b) { return a.x < b.x ? a : b; }));
  NOTE(cg::inclusive_scan(warp, real));
  NOTE(cg::exclusive_scan(eight, x));
  auto alike = cg::labeled_partition(warp, x % 3);
  NOTE(alike.size() * 100 + alike.thread_rank());
  NOTE(cg::reduce(alike, x, cg::bit_xor<unsigned>()) + cg::exclusive_scan(alike, x));
  auto wide = cg::tiled_partition<64>(block);
  NOTE(cg::reduce(wide, x, cg::plus<unsigned>()) + wide.shfl(x, 40));
  if (x & 8) {
    cg::coalesced_group active = cg::coalesced_threads();
    NOTE(active.shfl(rank, 0) + 1000 * active.size());
    NOTE(__activemask());
  }
}

__global__ void grid_wide(int *slots) {
  cg::grid_group grid = cg::this_grid();
  slots[grid.thread_rank()] = mix(grid.thread_rank());
  grid.sync();
  NOTE(slots[grid.size() - 1 - grid.thread_rank()]);
}

int main() {
  RUN(shuffles, 1, 64);
  RUN(returned, 1, 45);
  update<<<3, 100>>>();
  RUN(updated, 1, 7);
  RUN(groups, 2, dim3(32, 4));
  int *slots;
  MUST(cudaMalloc(&slots, 6 * 64 * sizeof(int)));
  void *arguments[] = {&slots};
  MUST(cudaLaunchCooperativeKernel((void *)grid_wide, 6, 64, arguments));
  show("grid_wide");
}
