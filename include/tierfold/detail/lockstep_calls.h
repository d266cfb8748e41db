/* The calls that a running kernel makes into the lockstep executor. Kernels reach them through simt.h.
 * `site` is "file:line". `count` is a number that all members must agree on, or -1. */
#ifndef TIERFOLD_DETAIL_LOCKSTEP_CALLS_H
#define TIERFOLD_DETAIL_LOCKSTEP_CALLS_H

#include "../tierfold.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The executor owns this, and may add members at the end. */
typedef struct tier_lockstep_thread {
  int32_t thread_index[3], block_size[3], block_index[3], grid_size[3];
  int32_t lane, wave_size;
  bool recorded;
} tier_lockstep_thread;

/* Constant for as long as a thread runs its kernel. */
TIER_API __attribute__((const)) const tier_lockstep_thread *tier_lockstep_self(void);

/* The site for a line. It lasts as long as the program, and is the same pointer every time. */
TIER_API __attribute__((const)) const char *tier_lockstep_site(const char *file, int line);

/* The block's memory for a declaration. `key` names it, and is at an address of its own. */
TIER_API __attribute__((returns_nonnull)) void *tier_lockstep_shared(const char *key, size_t size, size_t alignment);

TIER_API void tier_lockstep_block_barrier(const char *site, int count);
TIER_API void tier_lockstep_wave_barrier(const char *site, uint64_t members);
TIER_API uint64_t tier_lockstep_ballot(const char *site, int count, uint64_t members, bool vote);

/* Copies the `in` of `lane` to `out`, if that is not NULL. `type` only tells a recording how to show it. */
TIER_API void tier_lockstep_shuffle(const char *site, int count, uint64_t members, int lane, const void *in, void *out,
                                    size_t size, tier_type type);

TIER_API void tier_lockstep_pause(const char *site);

/* Memory is sequentially consistent here, so only a watcher has a use for fences. */
TIER_API void tier_lockstep_fence(bool device_wide);

/* Follows every atomic access. One that changed memory is progress; a long run of others is a wait. */
TIER_API void tier_lockstep_access(bool changed);

/* Adds a value to the recording. With a NULL `value` the thread shows as idle. An arrow comes from the
 * thread `source`, if the block has it. */
TIER_API void tier_lockstep_note(const char *site, const char *label, const void *value, size_t size, tier_type type,
                                 int source);

/* Ends the launch with an error. */
TIER_API __attribute__((noreturn)) void tier_lockstep_fail(const char *site, const char *message);

#ifdef __cplusplus
}
#endif

#endif
