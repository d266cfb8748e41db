/* What the executor offers to the runtime of tierfold-cudacc: launches under CUDA's rules, and a watcher that follows
 * every launch of the process. Both belong to this release alone. */
#ifndef TIERFOLD_DETAIL_LOCKSTEP_WATCH_H
#define TIERFOLD_DETAIL_LOCKSTEP_WATCH_H

#include "../lockstep.h"
#include "lockstep_calls.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TIER_LOCKSTEP_MAX_RESIDENT = 16, TIER_LOCKSTEP_MAX_THREADS = 1024, TIER_LOCKSTEP_MAX_SHARED = 227 << 10 };

/* What each word of shared memory holds at first: a NaN as f32 and as f64, and far out of range as an index. */
enum { TIER_LOCKSTEP_POISON = 0x7ffda5a5 };

/* A `slot` is the place of a resident block, and a `rank` that of a thread in its block. */
typedef struct tier_lockstep_watcher {
  void (*start_launch)(const tier_lockstep_config *config);
  void (*end_launch)(void);
  void (*start_block)(int slot, int64_t index);
  void (*end_block)(int slot);
  /* Before a thread runs on, with the bounds of its stack. */
  void (*resume)(int slot, int rank, const tier_lockstep_thread *ids, const void *stack, size_t stack_size);
  void (*open_barrier)(int slot);
  /* Lanes have met in a shuffle, a vote or a wave barrier. They are `everyone` if all others have returned. */
  void (*meet)(int slot, int first_rank, uint64_t members, bool everyone);
  void (*fence)(bool device_wide);
  /* Which of the lanes that wait in tier_lockstep_active_lanes() go on together, given their sites. */
  uint64_t (*converge)(int slot, int first_rank, uint64_t waiting, const char *const *sites);
  void *(*allocate_shared)(const char *name, size_t size, size_t alignment);
  void (*free_shared)(void *memory);
} tier_lockstep_watcher;

/* Call it before any launch. */
TIER_API void tier_lockstep_watch(const tier_lockstep_watcher *watcher);

/* tier_lockstep_launch(), with what CUDA allows and simt.h does not. No call waits for a thread that has returned,
 * lanes may meet from different lines, and a shuffle from a lane that is not there gives zero. Without a seed, a
 * block runs until it ends or waits. */
TIER_API tier_status tier_lockstep_launch_as_cuda(const void *kernel, const void *args,
                                                  const tier_lockstep_config *config);

/* A block barrier that counts the threads that vote. */
TIER_API int tier_lockstep_block_vote(const char *site, bool vote);

/* Copies each member's `in` to out[lane], and returns the members that came. */
TIER_API uint64_t tier_lockstep_gather(const char *site, uint64_t members, uint64_t in, uint64_t out[64]);

/* The lanes that a wave with one program counter would have here. It needs a watcher. */
TIER_API uint64_t tier_lockstep_active_lanes(const char *site);

#ifdef __cplusplus
}
#endif

#endif
