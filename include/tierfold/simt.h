/* The words for writing a kernel once, for nvcc, for hipcc, and for a C compiler with the lockstep executor.
 * docs/kernels.md is the manual. Each platform's header defines these:
 *
 *   TIER_KERNEL(name, type, args, max_threads) { ... }   a static kernel; `args` is a `const type *`
 *   TIER_KERNEL_RESIDENT(name, type, args, max_threads, blocks) { ... }
 *                                        the same; on CUDA, few enough registers for `blocks` per multiprocessor
 *   TIER_DEVICE                          before a function that kernels call
 *   TIER_SHARED(type, name, count);      `count` items of block-shared memory, not initialised
 *
 *   tier_thread_index(axis), tier_block_size(axis), tier_block_index(axis), tier_grid_size(axis)
 *   tier_lane(), tier_wave_size()        the size is 32 or 64, and at most TIER_MAX_WAVE
 *
 *   tier_block_barrier()                 every thread of the block must come: none may have returned
 *   tier_wave_barrier(members)           `members` is a tier_mask, and every lane in it must come
 *   tier_shuffle(members, value, lane)   that lane's `value`, of any type
 *   tier_ballot(members, vote)           the members whose vote is not zero
 *
 *   tier_atomic_{add,or,min,max}_T(address, value), tier_atomic_cas_T(address, expected, value)
 *                                        T is i32, u32, i64 or u64; relaxed; they return the old value
 *   tier_load_relaxed(address), tier_store_relaxed(address, value)    a uint64_t that other blocks see
 *   tier_device_fence()                  orders this thread's accesses, as the whole device sees them
 *   tier_pause()                         belongs in every loop that waits for another thread
 *
 *   tier_note(label, value)              shows a value in the executor's recording; on a GPU it is not evaluated
 *   tier_note_if(active, label, value)   the same, but shows the thread as idle unless `active`
 *   tier_note_from(rank, label, value)   the same, with an arrow from the thread whose value went into it */
#ifndef TIERFOLD_SIMT_H
#define TIERFOLD_SIMT_H

#include "detail/compiler.h"
#include "detail/unfused.h"

typedef enum tier_axis { TIER_X, TIER_Y, TIER_Z } tier_axis;

#if defined(__HIP__)
#include "detail/simt_hip.h"
#elif defined(TIER_NVCC)
#include "detail/simt_cuda.h"
#else
#include "detail/simt_lockstep.h"
#endif

#define TIER_MAX_WAVE (1 << TIER_WAVE_LEVELS)

/* A kernel as cudaLaunchKernel(), hipLaunchKernel() and tier_lockstep_launch() take it. */
#define TIER_KERNEL_ADDRESS(name) ((const void *)(name))

#define tier_block_barrier() tier_block_barrier_at(TIER_HERE, TIER_NO_COUNT)
#define tier_wave_barrier(members) tier_wave_barrier_at(TIER_HERE, members)
#define tier_shuffle(members, value, lane)                                                                             \
  tier_shuffle_at(TIER_HERE, TIER_NO_COUNT, members, value, lane, true, TIER_MAX_WAVE)
#define tier_ballot(members, vote) tier_ballot_at(TIER_HERE, TIER_NO_COUNT, members, (vote) != 0)
#define tier_note(label, value) tier_note_at(TIER_HERE, label, value, true)
#define tier_note_if(active, label, value) tier_note_at(TIER_HERE, label, value, active)
#define tier_note_from(rank, label, value) tier_note_from_at(TIER_HERE, rank, label, value, true)

/* The forms ending in _at also tell the executor the caller's line, and a count that all must agree on. */
enum { TIER_NO_COUNT = -1 };

TIER_DEVICE int tier_block_threads(void) {
  return tier_block_size(TIER_X) * tier_block_size(TIER_Y) * tier_block_size(TIER_Z);
}

/* The thread's place in its block, with x running fastest. Waves are cut from this order. */
TIER_DEVICE int tier_thread_rank(void) {
  int row = tier_thread_index(TIER_Z) * tier_block_size(TIER_Y) + tier_thread_index(TIER_Y);
  return row * tier_block_size(TIER_X) + tier_thread_index(TIER_X);
}

/* `count` lanes from `first`; count is at least 1. */
TIER_DEVICE tier_mask tier_lanes(int first, int count) { return ~(tier_mask)0 >> (TIER_MAX_WAVE - count) << first; }

TIER_DEVICE tier_mask tier_all_lanes(void) { return tier_lanes(0, tier_wave_size()); }

TIER_DEVICE int tier_clamp(int value, int low, int high) { return value < low ? low : value > high ? high : value; }

#define TIER_ATOMIC_NAME i32
#define TIER_ATOMIC_TYPE int32_t
#include "detail/atomic.h"

#define TIER_ATOMIC_NAME u32
#define TIER_ATOMIC_TYPE uint32_t
#include "detail/atomic.h"

#define TIER_ATOMIC_NAME i64
#define TIER_ATOMIC_TYPE int64_t
#include "detail/atomic.h"

#define TIER_ATOMIC_NAME u64
#define TIER_ATOMIC_TYPE uint64_t
#include "detail/atomic.h"

#endif
