/* CUDA's runtime on the lockstep executor. There is one device, and every call is done when it returns.
 *
 *   device.c      its properties, errors, streams and events
 *   memory.c      allocations and copies; heap.c has those of kernels
 *   launch.c      launches, and a card's limits on them
 *   shared.c      shared memory
 *   converge.c    which lanes are active together
 *   wide_tiles.c  cooperative groups that are wider than a wave */
#ifndef TIERFOLD_CUDACC_RUNTIME_H
#define TIERFOLD_CUDACC_RUNTIME_H

#include "cudacc/checks/checks.h"

enum {
  MULTIPROCESSORS = 4,
  BLOCKS_PER_MULTIPROCESSOR = TIER_LOCKSTEP_MAX_RESIDENT / MULTIPROCESSORS,
  THREADS_PER_MULTIPROCESSOR = 2048,
  MAX_BLOCK_Z = 64,
  MAX_GRID_YZ = 65535,
  DEFAULT_SHARED = 48 << 10, /* a kernel may ask for up to TIER_LOCKSTEP_MAX_SHARED */
  HIP_SHARED = 64 << 10
};

#define DEVICE_BYTES ((size_t)16 << 30)

/* Device memory is cut from a range of addresses of its own, so that the host's accesses are quick to check. */
#define ARENA_BYTES ((uintptr_t)1 << 38)
extern uintptr_t tier_arena, tier_arena_size;
static inline bool tier_is_device_address(uintptr_t address) { return address - tier_arena < tier_arena_size; }

/* device.c */
uint64_t tier_setting(const char *variable, uint64_t otherwise);

/* shared.c */
void tier_start_shared(size_t dynamic_bytes, size_t limit, size_t static_limit);
void tier_bring_in_shared(region *where, const block_state *block);
void *tier_allocate_shared(const char *name, size_t size, size_t alignment);
void tier_free_shared(void *memory);

/* converge.c */
uint64_t tier_choose_converged(int slot, int first_rank, uint64_t waiting, const char *const *sites);

#endif
