/* Reading ahead of the cache, and writing past it. */
#ifndef TIERFOLD_CPU_CACHE_H
#define TIERFOLD_CPU_CACHE_H

#include "cpu/vector.h"

enum {
  TIER_CACHE_LINE = 64,
  TIER_FAR_AHEAD = 8192,  /* bytes that hide the latency of RAM, across pages, which the hardware does not */
  TIER_NEAR_AHEAD = 1024, /* bytes that hide the latency of L2 */
  TIER_ROW_AHEAD = 192    /* the same, where eight rows share the time */
};

/* Fetches as far as L2, since on Intel's cores a fetch from RAM to L1 holds one of the few buffers that loads
 * need. The address may be past the end of the array, so it is worked out as an integer. */
TIER_INLINE void tier_prefetch(const void *base, ptrdiff_t ahead, int bytes) {
  uintptr_t address = (uintptr_t)base + (uintptr_t)ahead;
  TIER_UNROLL
  for (int i = 0; i < bytes; i += TIER_CACHE_LINE)
    __builtin_prefetch((const void *)(address + (uintptr_t)i), 0, 2); // NOLINT(performance-no-int-to-ptr)
}

/* Fetches the rest of the way. Stores gain from it most, since they wait for their lines in order. */
TIER_INLINE void tier_prefetch_near(const void *base, ptrdiff_t ahead, int bytes) {
  uintptr_t address = (uintptr_t)base + (uintptr_t)ahead;
  TIER_UNROLL
  for (int i = 0; i < bytes; i += TIER_CACHE_LINE)
    __builtin_prefetch((const void *)(address + (uintptr_t)i), 0, 3); // NOLINT(performance-no-int-to-ptr)
}

/* For a loop that only reads, and reads these bytes now. */
TIER_INLINE void tier_read_ahead(const void *base, int bytes) {
  tier_prefetch(base, TIER_FAR_AHEAD, bytes);
  tier_prefetch_near(base, TIER_NEAR_AHEAD, bytes);
}

/* Whether a loop that only reads so many bytes from RAM should leave them to the hardware. AMD's cores with AVX-512
 * follow one plain stream at full speed, and lose a quarter of that to prefetches or to a second stream. */
TIER_INLINE bool tier_reads_plainly(int64_t bytes) {
#ifdef __x86_64__
  return bytes >= TIER_FAR_AHEAD && __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512f");
#else
  (void)bytes;
  return false;
#endif
}

/* A line from each of eight rows, unless `ahead` is 0. Where a line holds several vectors, the first one asks. */
TIER_INLINE void tier_prefetch_rows(const void *base, ptrdiff_t ahead, ptrdiff_t stride) {
  if (!ahead || (uintptr_t)base % TIER_CACHE_LINE >= TIER_VECTOR_BYTES) return;
  TIER_UNROLL
  for (int row = 0; row < 8; row++) tier_prefetch(base, ahead + row * stride, 1);
}

/* The same as far as L1, for rows that are being written. It costs more than it gains where vectors are shorter. */
TIER_INLINE void tier_prefetch_rows_near(const void *base, ptrdiff_t stride) {
  if (TIER_VECTOR_BYTES < TIER_CACHE_LINE) return;
  TIER_UNROLL
  for (int row = 0; row < 8; row++) tier_prefetch_near(base, TIER_ROW_AHEAD + row * stride, 1);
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

TIER_INLINE void tier_fence_stores(void) {
#ifdef __x86_64__
  __builtin_ia32_sfence();
#endif
}

/* Copies bytes past the cache as they become ready, in whole lines however their destination is aligned. */
typedef struct tier_sender {
  char *to;
  const char *from;
  const char *next; /* the first byte that has not been sent, apart from the ragged head */
} tier_sender;

TIER_INLINE size_t tier_bytes_to_line(const void *address) { return -(uintptr_t)address % TIER_CACHE_LINE; }

TIER_INLINE tier_sender tier_start_sending(void *to, const void *from) {
  return (tier_sender){to, from, (const char *)from + tier_bytes_to_line(to)};
}

/* Sends the lines that end by `ready`. */
TIER_INLINE void tier_send(tier_sender *sender, const void *ready) {
  const char *next = sender->next;
  for (char *line = sender->to + (next - sender->from); (const char *)ready - next >= TIER_CACHE_LINE;
       next += TIER_CACHE_LINE, line += TIER_CACHE_LINE)
    tier_store_past_cache(line, next);
  sender->next = next;
}

/* The two ragged ends go through the cache, so the line where a like stretch after this one ends is fetched now. */
TIER_OUTLINE void tier_finish_sending(tier_sender *sender, const void *end) {
  tier_send(sender, end);
  size_t head = tier_bytes_to_line(sender->to), tail = (size_t)((const char *)end - sender->next);
  if (!head && !tail) return;
  tier_prefetch(sender->to, 2 * ((const char *)end - sender->from), 1);
  memcpy(sender->to, sender->from, head);
  memcpy(sender->to + (sender->next - sender->from), sender->next, tail);
}

#endif
