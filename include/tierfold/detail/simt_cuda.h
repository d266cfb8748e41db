/* simt.h on CUDA. */
#ifndef TIERFOLD_DETAIL_SIMT_CUDA_H
#define TIERFOLD_DETAIL_SIMT_CUDA_H

#define TIER_PLATFORM_CUDA 1
#define TIER_WAVE_LEVELS 5
typedef uint32_t tier_mask;

#include "simt_gpu.h"

/* __grid_constant__ lets a kernel index its argument without copying it to local memory. */
#define TIER_KERNEL(name, type, args, max_threads)                                                                     \
  TIER_GPU_KERNEL(name, type, args, __launch_bounds__(max_threads), __grid_constant__)
#define TIER_KERNEL_RESIDENT(name, type, args, max_threads, blocks)                                                    \
  TIER_GPU_KERNEL(name, type, args, __launch_bounds__(max_threads, blocks), __grid_constant__)

TIER_DEVICE int tier_thread_index(tier_axis axis) { return tier_along(axis, threadIdx); }
TIER_DEVICE int tier_block_size(tier_axis axis) { return tier_along(axis, blockDim); }
TIER_DEVICE int tier_block_index(tier_axis axis) { return tier_along(axis, blockIdx); }
TIER_DEVICE int tier_grid_size(tier_axis axis) { return tier_along(axis, gridDim); }
TIER_DEVICE int tier_wave_size(void) { return 32; }

TIER_DEVICE int tier_lane(void) {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  __builtin_assume(lane < 32);
  return (int)lane;
}

TIER_DEVICE int tier_count_lanes(tier_mask lanes) { return __popc(lanes); }
TIER_DEVICE int tier_highest_lane(tier_mask lanes) { return 31 - __clz((int)lanes); }
TIER_DEVICE int tier_lowest_lane(tier_mask lanes) { return __ffs((int)lanes) - 1; }

TIER_DEVICE void tier_device_fence(void) { __threadfence(); }
TIER_DEVICE void tier_block_barrier_at(tier_site, int) { __syncthreads(); }
TIER_DEVICE void tier_wave_barrier_at(tier_site, tier_mask members) { __syncwarp(members); }

TIER_DEVICE uint32_t tier_shuffle_word(tier_mask members, uint32_t word, int lane, int window) {
  return __shfl_sync(members, word, window < 32 ? lane & (window - 1) : lane, window);
}

TIER_DEVICE uint32_t tier_swap_word(tier_mask members, uint32_t word, int span) {
  return __shfl_xor_sync(members, word, span);
}

/* The shuffle itself says whether its source lies within the bound. */
TIER_DEVICE uint32_t tier_word_from_right(tier_mask members, uint32_t word, int span, int last, bool *inside) {
  uint32_t found;
  asm volatile("{ .reg .pred inside; shfl.sync.down.b32 %0|inside, %0, %2, %3, %4; selp.u32 %1, 1, 0, inside; }"
               : "+r"(word), "=r"(found)
               : "r"(span), "r"(last), "r"(members));
  *inside = found;
  return word;
}

TIER_DEVICE tier_mask tier_lanes_to_here(void) {
  tier_mask lanes;
  asm("mov.u32 %0, %%lanemask_le;" : "=r"(lanes));
  return lanes;
}

TIER_DEVICE tier_mask tier_lanes_from_here(void) {
  tier_mask lanes;
  asm("mov.u32 %0, %%lanemask_ge;" : "=r"(lanes));
  return lanes;
}

/* Whether all lanes of the wave are at this instruction. A mask that differs among them is slow to check. */
TIER_DEVICE bool tier_wave_is_together(void) { return __activemask() == ~0U; }

TIER_DEVICE tier_mask tier_ballot_at(tier_site, int, tier_mask members, bool vote) {
  return __ballot_sync(members, vote) & members;
}

TIER_DEVICE uint64_t tier_load_relaxed(const uint64_t *address) {
  uint64_t value;
  asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(value) : "l"(address) : "memory");
  return value;
}

TIER_DEVICE void tier_store_relaxed(uint64_t *address, uint64_t value) {
  asm volatile("st.relaxed.gpu.u64 [%0], %1;" : : "l"(address), "l"(value) : "memory");
}

/* Since Volta every thread makes progress by itself, and sleeping would only add latency. */
TIER_DEVICE void tier_pause(void) { asm volatile("" : : : "memory"); }

TIER_DEVICE long long *tier_atomic_word(int64_t *address) { return (long long *)address; }
TIER_DEVICE int *tier_atomic_word(int32_t *address) { return address; }
template <class T> TIER_DEVICE auto tier_atomic_word(T *address) { return tier_unsigned_word(address); }

template <class T> TIER_DEVICE T tier_fetch_min(T *address, T value) {
  return atomicMin(tier_atomic_word(address), value);
}

template <class T> TIER_DEVICE T tier_fetch_max(T *address, T value) {
  return atomicMax(tier_atomic_word(address), value);
}

#endif
