// Cooperative groups: the block, the grid, tiles, and the active lanes.
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

#include "cuda_runtime.h"

namespace cooperative_groups {

// Any group of a block's threads. Up to a wave, it is a set of `lanes`. Beyond, it is the block or a tile of it.
class thread_group {
public:
  unsigned size() const { return count; }
  unsigned num_threads() const { return count; }
  unsigned thread_rank() const { return rank; }

  void sync(TIER_CUDA_CALLER) const {
    if (lanes)
      tier_lockstep_wave_barrier(site, lanes);
    else if (is_block)
      __syncthreads(site);
    else
      tier_cuda_sync_tile((int)count, site);
  }

  // What follows is ours, and public only for the functions below.
  uint64_t lanes;
  unsigned count, rank, tiles = 1, tile = 0;
  bool is_block = false;

  int lane_of(unsigned member) const {
    if ((lanes >> __builtin_ctzll(lanes) & ((lanes >> __builtin_ctzll(lanes)) + 1)) == 0)
      return __builtin_ctzll(lanes) + (int)member;
    uint64_t rest = lanes;
    for (; member; member--) rest &= rest - 1;
    return __builtin_ctzll(rest);
  }
};

namespace details {

inline thread_group of_lanes(uint64_t lanes) {
  unsigned before = (unsigned)__popcll(lanes & (((uint64_t)1 << tier_cuda::lane()) - 1));
  return {lanes, (unsigned)__popcll(lanes), before};
}

inline thread_group tile_of(const thread_group &parent, unsigned size, const char *site) {
  if (size == 0 || (size & (size - 1))) tier_lockstep_fail(site, "a tile's size must be a power of two");
  thread_group tile = {0, size, parent.rank % size, (parent.count + size - 1) / size, parent.rank / size};
  unsigned first = parent.rank - tile.rank;
  if (parent.lanes) {
    for (unsigned i = first; i < first + size && i < parent.count; i++) tile.lanes |= (uint64_t)1 << parent.lane_of(i);
  } else if (size <= (unsigned)warpSize) {
    tile.lanes = ~(uint64_t)0 >> (64 - size) << (tier_cuda::lane() - tile.rank);
  }
  return tile;
}

// The calls that tiles and groups of active lanes share. Masks and sources count members, not lanes.
class warp_group : public thread_group {
public:
  explicit warp_group(const thread_group &group) : thread_group(group) {}

  unsigned meta_group_rank() const { return tile; }
  unsigned meta_group_size() const { return tiles; }

  template <class T> T shfl(T value, unsigned source, TIER_CUDA_CALLER) const {
    if (lanes) return tier_cuda::shuffle(lanes, value, lane_of(source % count), site);
    if (sizeof value > TIER_CUDA_TILE_BYTES)
      tier_lockstep_fail(site, "a tile of several waves shuffles 32 bytes at most");
    tier_cuda_shuffle_tile((int)count, &value, sizeof value, (int)source, site);
    return value;
  }
  template <class T> T shfl_up(T value, unsigned step, TIER_CUDA_CALLER) const {
    return shfl(value, step <= rank ? rank - step : rank, site);
  }
  template <class T> T shfl_down(T value, unsigned step, TIER_CUDA_CALLER) const {
    return shfl(value, step < count - rank ? rank + step : rank, site);
  }
  template <class T> T shfl_xor(T value, unsigned mask, TIER_CUDA_CALLER) const {
    return shfl(value, (rank ^ mask) < count ? rank ^ mask : rank, site);
  }

  int any(int vote, TIER_CUDA_CALLER) const {
    if (lanes) return tier_cuda::ballot(lanes, vote, site) != 0;
    for (unsigned span = 1; span < count; span *= 2) vote |= shfl_xor(vote, span, site);
    return vote != 0;
  }
  int all(int vote, TIER_CUDA_CALLER) const { return !any(!vote, site); }
  tier_cuda_mask ballot(int vote, TIER_CUDA_CALLER) const { return by_rank(tier_cuda::ballot(lanes, vote, site)); }

  template <class T> tier_cuda_mask match_any(T value, TIER_CUDA_CALLER) const {
    return by_rank(tier_cuda::match(lanes, value, site).equal);
  }
  template <class T> tier_cuda_mask match_all(T value, int &all_equal, TIER_CUDA_CALLER) const {
    return by_rank(__match_all_sync(lanes, value, &all_equal, site));
  }

private:
  tier_cuda_mask by_rank(uint64_t chosen) const {
    tier_cuda_mask members = 0, bit = 1;
    for (uint64_t rest = lanes; rest; rest &= rest - 1, bit <<= 1)
      if (chosen & rest & -rest) members |= bit;
    return members;
  }
};

} // namespace details

class thread_block : public thread_group {
public:
  TIER_CUDA_INLINE thread_block() : thread_group{0, size(), thread_rank(), 1, 0, true} {}

  static void sync(TIER_CUDA_CALLER) { __syncthreads(site); }
  static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
};

class grid_group {
public:
  static bool is_valid() { return true; }
  static void sync(TIER_CUDA_CALLER) { tier_cuda_sync_grid(site); }
  static unsigned long long num_blocks() { return (unsigned long long)gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long block_rank() {
    return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static unsigned long long size() { return num_blocks() * thread_block::size(); }
  static unsigned long long num_threads() { return size(); }
  static unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
  static dim3 group_dim() { return gridDim; }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 block_index() { return blockIdx; }
};

template <unsigned SIZE, class Parent = void> class thread_block_tile : public details::warp_group {
public:
  using warp_group::warp_group;
  template <class Other> thread_block_tile(const thread_block_tile<SIZE, Other> &other) : warp_group(other) {}

  static constexpr unsigned size() { return SIZE; }
  static constexpr unsigned num_threads() { return SIZE; }
};

class coalesced_group : public details::warp_group {
  using warp_group::warp_group;
};

// Tiles of several waves need no memory of the kernel here.
template <unsigned MOST_THREADS = 1024> struct block_tile_memory {};

TIER_CUDA_INLINE thread_block this_thread_block() { return {}; }
template <unsigned MOST> TIER_CUDA_INLINE thread_block this_thread_block(block_tile_memory<MOST> &) { return {}; }
inline grid_group this_grid() { return {}; }

inline coalesced_group coalesced_threads(TIER_CUDA_CALLER) {
  return coalesced_group(details::of_lanes(tier_lockstep_active_lanes(site)));
}

template <unsigned SIZE, class Parent>
thread_block_tile<SIZE, Parent> tiled_partition(const Parent &parent, TIER_CUDA_CALLER) {
  return thread_block_tile<SIZE, Parent>(details::tile_of(parent, SIZE, site));
}
inline coalesced_group tiled_partition(const thread_group &parent, unsigned size, TIER_CUDA_CALLER) {
  return coalesced_group(details::tile_of(parent, size, site));
}
inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

template <class Label> coalesced_group labeled_partition(const thread_group &parent, Label label, TIER_CUDA_CALLER) {
  return coalesced_group(details::of_lanes(tier_cuda::match(parent.lanes, label, site).equal));
}
inline coalesced_group binary_partition(const thread_group &parent, bool vote, TIER_CUDA_CALLER) {
  return labeled_partition(parent, vote, site);
}

template <class Group> void sync(const Group &group, TIER_CUDA_CALLER) { group.sync(site); }
template <class Group> auto thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> auto group_size(const Group &group) { return group.size(); }

} // namespace cooperative_groups

#endif
