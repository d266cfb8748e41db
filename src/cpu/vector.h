/* What differs between instruction sets: the width of a vector, the shuffles that suit it, and
 * stores that bypass the cache.
 *
 * A tree is built from two vectors at a time. LEFTS and RIGHTS take the left and the right child of
 * each pair; FIRSTS and SECONDS put them back. */
#ifndef TIERFOLD_CPU_VECTOR_H
#define TIERFOLD_CPU_VECTOR_H

#include <tierfold/detail/compiler.h>

#if defined(__AVX512F__)
#define TIER_VECTOR_BYTES 64
#define TIER_LANES32 16
#define TIER_LANES64 8
#elif defined(__AVX2__)
#define TIER_VECTOR_BYTES 32
#define TIER_LANES32 8
#define TIER_LANES64 4
#else
#define TIER_VECTOR_BYTES 16
#define TIER_LANES32 4
#define TIER_LANES64 2
#endif

// clang-format off
#define TIER_LEFTS_2    0, 2
#define TIER_RIGHTS_2   1, 3
#define TIER_FIRSTS_2   0, 2
#define TIER_SECONDS_2  1, 3
#define TIER_LEFTS_4    0, 2, 4, 6
#define TIER_RIGHTS_4   1, 3, 5, 7
#define TIER_FIRSTS_4   0, 4, 1, 5
#define TIER_SECONDS_4  2, 6, 3, 7
#define TIER_LEFTS_8    0, 2, 4, 6, 8, 10, 12, 14
#define TIER_RIGHTS_8   1, 3, 5, 7, 9, 11, 13, 15
#define TIER_FIRSTS_8   0, 8, 1, 9, 2, 10, 3, 11
#define TIER_SECONDS_8  4, 12, 5, 13, 6, 14, 7, 15
#define TIER_LEFTS_16   0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
#define TIER_RIGHTS_16  1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31
#define TIER_FIRSTS_16  0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define TIER_SECONDS_16 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31

/* AVX2 shuffles cheaply only inside each half of a vector. So the halves work on neighbouring
 * blocks, and meet in the last stage of a group, which leaves the lanes in order again. */
#define TIER_HALF_LEFTS_4   0, 4, 2, 6
#define TIER_HALF_RIGHTS_4  1, 5, 3, 7
#define TIER_HALF_FIRSTS_4  0, 4, 2, 6
#define TIER_HALF_SECONDS_4 1, 5, 3, 7
#define TIER_LOW_HALVES_4   0, 1, 4, 5
#define TIER_HIGH_HALVES_4  2, 3, 6, 7
#define TIER_HALF_LEFTS_8   0, 2, 8, 10, 4, 6, 12, 14
#define TIER_HALF_RIGHTS_8  1, 3, 9, 11, 5, 7, 13, 15
#define TIER_HALF_FIRSTS_8  0, 8, 1, 9, 4, 12, 5, 13
#define TIER_HALF_SECONDS_8 2, 10, 3, 11, 6, 14, 7, 15
#define TIER_LOW_HALVES_8   0, 1, 2, 3, 8, 9, 10, 11
#define TIER_HIGH_HALVES_8  4, 5, 6, 7, 12, 13, 14, 15
// clang-format on

/* A group is the 2^STAGES vectors that are folded into one in registers. */
#if TIER_VECTOR_BYTES == 32
enum { TIER_STAGES32 = 3, TIER_STAGES64 = 2 };
#else
enum { TIER_STAGES32 = 3, TIER_STAGES64 = 3 };
#endif

enum { TIER_IN_ORDER = -1 }; /* in place of a stage: a shuffle outside any group */

enum { TIER_CACHE_LINE = 64 };

/* Fetches as far as L2, since on Intel's cores a fetch to L1 holds one of the few buffers that loads
 * need. The address may be past the end of the array, so it is worked out as an integer. */
TIER_INLINE void tier_prefetch(const void *base, ptrdiff_t ahead, int bytes) {
  uintptr_t address = (uintptr_t)base + (uintptr_t)ahead;
  TIER_UNROLL
  for (int i = 0; i < bytes; i += TIER_CACHE_LINE)
    __builtin_prefetch((const void *)(address + (uintptr_t)i), 0, 2); // NOLINT(performance-no-int-to-ptr)
}

/* Stores a whole, aligned line past the cache. Others may read it only after tier_fence_stores(). */
TIER_INLINE void tier_store_past_cache(char *line, const char *from) {
#ifdef __x86_64__
  typedef float floats __attribute__((vector_size(TIER_VECTOR_BYTES), may_alias));
  TIER_UNROLL
  for (int i = 0; i < TIER_CACHE_LINE; i += TIER_VECTOR_BYTES) {
    floats part;
    memcpy(&part, from + i, sizeof part);
#if defined(__clang__)
    __builtin_nontemporal_store(part, (floats *)(line + i));
#elif TIER_VECTOR_BYTES == 64
    __builtin_ia32_movntps512((float *)(line + i), part);
#elif TIER_VECTOR_BYTES == 32
    __builtin_ia32_movntps256((float *)(line + i), part);
#else
    __builtin_ia32_movntps((float *)(line + i), part);
#endif
  }
#else
  memcpy(line, from, TIER_CACHE_LINE); /* Arm cores notice a stream of stores by themselves. */
#endif
}

/* Chooses between two addresses. The compiler cannot see what follows, and so has no reason to branch. */
TIER_INLINE const void *tier_pick(bool first, const void *a, const void *b) {
  const void *chosen = first ? a : b;
  __asm__("" : "+r"(chosen));
  return chosen;
}

TIER_INLINE void tier_fence_stores(void) {
#ifdef __x86_64__
  __builtin_ia32_sfence();
#endif
}

#define TIER_WIDTH 32
#define TIER_NUMBER float
#include "cpu/vector_shuffles.h"

#define TIER_WIDTH 64
#define TIER_NUMBER double
#include "cpu/vector_shuffles.h"

#endif
