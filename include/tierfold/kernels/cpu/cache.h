/* Reading ahead of the CPU's caches. */
#ifndef TIERFOLD_KERNELS_CPU_CACHE_H
#define TIERFOLD_KERNELS_CPU_CACHE_H

#include "../../detail/compiler.h"

enum {
  TIER_CACHE_LINE = 64,
  TIER_FAR_AHEAD = 8192, /* bytes that hide the latency of RAM, across pages, which the hardware does not */
  TIER_NEAR_AHEAD = 1024 /* bytes that hide the latency of L2 */
};

/* Where an input is likely to be, by its size. */
typedef enum tier_distance { TIER_IN_OWN_CACHE, TIER_IN_SHARED_CACHE, TIER_IN_RAM } tier_distance;

/* Before a loop whose length is constant once its function is inlined. clang's plain hint would not wait for that. */
#ifdef __clang__
#define TIER_UNROLLED _Pragma("clang loop unroll(full)")
#else
#define TIER_UNROLLED _Pragma("GCC unroll 16")
#endif

#define TIER_HOST static inline __attribute__((always_inline, unused))

/* Fetches as far as L2, since on Intel's cores a fetch from RAM to L1 holds one of the few buffers that loads
 * need. The address may be past the end of the array, so it is worked out as an integer. */
TIER_HOST void tier_prefetch(const void *base, ptrdiff_t ahead, int bytes) {
  const uintptr_t address = (uintptr_t)base + (uintptr_t)ahead;
  TIER_UNROLLED
  for (int i = 0; i < bytes; i += TIER_CACHE_LINE)
    __builtin_prefetch((const void *)(address + (uintptr_t)i), 0, 2); // NOLINT(performance-no-int-to-ptr)
}

/* Fetches the rest of the way. Stores gain from it most, since they wait for their lines in order. */
TIER_HOST void tier_prefetch_near(const void *base, ptrdiff_t ahead, int bytes) {
  const uintptr_t address = (uintptr_t)base + (uintptr_t)ahead;
  TIER_UNROLLED
  for (int i = 0; i < bytes; i += TIER_CACHE_LINE)
    __builtin_prefetch((const void *)(address + (uintptr_t)i), 0, 3); // NOLINT(performance-no-int-to-ptr)
}

/* For a loop that reads these bytes now. Without it, the operations that wait for their loads leave a core too little
 * room to keep more on their way; and AMD's cores do not follow masked loads. */
TIER_HOST void tier_read_ahead(int distance, const void *base, int bytes) {
  if (__builtin_expect(distance == TIER_IN_OWN_CACHE, true)) return;
  if (distance == TIER_IN_RAM) tier_prefetch(base, TIER_FAR_AHEAD, bytes);
  tier_prefetch_near(base, distance == TIER_IN_RAM ? TIER_NEAR_AHEAD : TIER_FAR_AHEAD, bytes);
}

#endif
