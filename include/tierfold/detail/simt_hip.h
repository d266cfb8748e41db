/* simt.h on HIP. An AMD wave has one program counter, so the members of a call are already together.
 * It uses the compiler's builtins rather than ROCm's device libraries, so that plain clang can link a kernel. */
#ifndef TIERFOLD_DETAIL_SIMT_HIP_H
#define TIERFOLD_DETAIL_SIMT_HIP_H

#define TIER_PLATFORM_HIP 1
#define TIER_WAVE_LEVELS 6
typedef uint64_t tier_mask;

#include "simt_gpu.h"

/* HIP's second launch bound counts waves per execution unit, not blocks, so it is left out. */
#define TIER_KERNEL(name, type, args, max_threads) TIER_GPU_KERNEL(name, type, args, __launch_bounds__(max_threads), )
#define TIER_KERNEL_RESIDENT(name, type, args, max_threads, blocks) TIER_KERNEL(name, type, args, max_threads)

#define TIER_XYZ(name) dim3(__builtin_amdgcn_##name##_x(), __builtin_amdgcn_##name##_y(), __builtin_amdgcn_##name##_z())
TIER_DEVICE int tier_thread_index(tier_axis axis) { return tier_along(axis, TIER_XYZ(workitem_id)); }
TIER_DEVICE int tier_block_size(tier_axis axis) { return tier_along(axis, TIER_XYZ(workgroup_size)); }
TIER_DEVICE int tier_block_index(tier_axis axis) { return tier_along(axis, TIER_XYZ(workgroup_id)); }

/* The hardware counts a grid in threads. */
TIER_DEVICE int tier_grid_size(tier_axis axis) {
  return (int)((unsigned)tier_along(axis, TIER_XYZ(grid_size)) / (unsigned)tier_block_size(axis));
}
#undef TIER_XYZ

TIER_DEVICE int tier_wave_size(void) { return warpSize; }
TIER_DEVICE int tier_lane(void) { return (int)__lane_id(); }

/* Only CUDA gains from knowing. */
TIER_DEVICE bool tier_wave_is_together(void) { return false; }

TIER_DEVICE int tier_count_lanes(tier_mask lanes) { return __builtin_popcountll(lanes); }
TIER_DEVICE int tier_highest_lane(tier_mask lanes) { return 63 - __builtin_clzll(lanes); }
TIER_DEVICE int tier_lowest_lane(tier_mask lanes) { return __builtin_ctzll(lanes); }

TIER_DEVICE void tier_device_fence(void) { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }

TIER_DEVICE void tier_block_barrier_at(tier_site, int) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

TIER_DEVICE void tier_wave_barrier_at(tier_site, tier_mask) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

/* The instruction addresses lanes in bytes. */
TIER_DEVICE uint32_t tier_shuffle_word(tier_mask, uint32_t word, int lane, int) {
  return (uint32_t)__builtin_amdgcn_ds_bpermute(lane * 4, (int)word);
}

TIER_DEVICE uint32_t tier_swap_word(tier_mask members, uint32_t word, int span) {
  return tier_shuffle_word(members, word, tier_lane() ^ span, 0);
}

TIER_DEVICE uint32_t tier_word_from_right(tier_mask members, uint32_t word, int span, int last, bool *inside) {
  *inside = tier_lane() + span <= last;
  return tier_shuffle_word(members, word, tier_lane() + span, 0);
}

TIER_DEVICE tier_mask tier_ballot_at(tier_site, int, tier_mask members, bool vote) { return __ballot(vote) & members; }

TIER_DEVICE uint64_t tier_load_relaxed(const uint64_t *address) {
  return __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

TIER_DEVICE void tier_store_relaxed(uint64_t *address, uint64_t value) {
  __hip_atomic_store(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

TIER_DEVICE void tier_pause(void) { __builtin_amdgcn_s_sleep(1); }

template <class T> TIER_DEVICE T tier_fetch_min(T *address, T value) {
  return __hip_atomic_fetch_min(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

template <class T> TIER_DEVICE T tier_fetch_max(T *address, T value) {
  return __hip_atomic_fetch_max(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

#endif
