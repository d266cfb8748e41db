/* The CPU kernels of one operator. Follows item_template.h, and defines the
 * table TIER_OWN(cpu). The library's own operators may also define:
 *
 *   TIER_NEUTRAL     a value that changes no bit of its other operand
 *   TIER_VECTORS     a header that gives the functions named TIER_OWN(vector_...),
 *                    for operators that have TIER_NEUTRAL */

TIER_INLINE TIER_TYPE TIER_OWN(total2)(const TIER_TYPE *x) { return TIER_COMBINE(x[0], x[1]); }

TIER_INLINE TIER_TYPE TIER_OWN(total4)(const TIER_TYPE *x) {
  return TIER_COMBINE(TIER_OWN(total2)(x), TIER_OWN(total2)(x + 2));
}

TIER_INLINE TIER_TYPE TIER_OWN(total8)(const TIER_TYPE *x) {
  return TIER_COMBINE(TIER_OWN(total4)(x), TIER_OWN(total4)(x + 4));
}

TIER_INLINE TIER_TYPE TIER_OWN(total16)(const TIER_TYPE *x) {
  return TIER_COMBINE(TIER_OWN(total8)(x), TIER_OWN(total8)(x + 8));
}

/* These three give the exclusive prefixes of a block's items, and return its total. */
TIER_INLINE TIER_TYPE TIER_OWN(scan2)(TIER_TYPE prefix, const TIER_TYPE *x, TIER_TYPE *prefixes) {
  prefixes[0] = prefix;
  prefixes[1] = TIER_COMBINE(prefix, x[0]);
  return TIER_OWN(total2)(x);
}

TIER_INLINE TIER_TYPE TIER_OWN(scan4)(TIER_TYPE prefix, const TIER_TYPE *x, TIER_TYPE *prefixes) {
  TIER_TYPE left = TIER_OWN(scan2)(prefix, x, prefixes);
  return TIER_COMBINE(left, TIER_OWN(scan2)(TIER_COMBINE(prefix, left), x + 2, prefixes + 2));
}

TIER_INLINE TIER_TYPE TIER_OWN(scan8)(TIER_TYPE prefix, const TIER_TYPE *x, TIER_TYPE *prefixes) {
  TIER_TYPE left = TIER_OWN(scan4)(prefix, x, prefixes);
  return TIER_COMBINE(left, TIER_OWN(scan4)(TIER_COMBINE(prefix, left), x + 4, prefixes + 4));
}

/* Outputs need no check for NaN where the totals that contain their blocks are ordinary: finite, with no zero factor
 * hidden in them. A prefix is a chain of those blocks, which may overflow, but then never gives a NaN. */
TIER_INLINE bool TIER_OWN(is_ordinary)(TIER_TYPE total) {
#ifdef TIER_CANONICAL
  return __builtin_isfinite(total) && (total != 0 || TIER_NEUTRAL == 0);
#else
  (void)total;
  return true;
#endif
}

/* Scans a block of 1, 2, 4 or 8 items, and returns its total. An inclusive scan's last output is left
 * to the caller, since it may end a larger block. */
TIER_INLINE TIER_TYPE TIER_OWN(scan_inside)(TIER_TYPE prefix, int level, const TIER_TYPE *x, TIER_TYPE *y,
                                            bool exclusive) {
  TIER_TYPE prefixes[8];
  TIER_TYPE total = level == 3   ? TIER_OWN(scan8)(prefix, x, prefixes)
                    : level == 2 ? TIER_OWN(scan4)(prefix, x, prefixes)
                    : level == 1 ? TIER_OWN(scan2)(prefix, x, prefixes)
                                 : x[0];
  *y = level < 2 ? TIER_OWN(output)(prefix) : prefix;
  TIER_TYPE *inner = y + exclusive;
  const int count = 1 << level;
  TIER_UNROLL
  for (int i = 1; i < count; i++) inner[i - 1] = level < 2 ? TIER_OWN(output)(prefixes[i]) : prefixes[i];
  if (level >= 2 && __builtin_expect(!TIER_OWN(is_ordinary)(prefix) || !TIER_OWN(is_ordinary)(total), 0))
    for (int i = 0; i < count; i++) y[i] = TIER_OWN(output)(y[i]);
  return total;
}

/* Scans the last items of a segment, fewer than 16. Their blocks shrink, so they never merge and need no carry. */
TIER_INLINE void TIER_OWN(scan_short)(TIER_TYPE prefix, const TIER_TYPE *x, TIER_TYPE *y, int64_t count,
                                      bool exclusive) {
  TIER_UNROLL
  for (int level = 3; level >= 0; level--) {
    if (!(count >> level & 1)) continue;
    int64_t done = count & -(2 << level);
    prefix = TIER_COMBINE(prefix, TIER_OWN(scan_inside)(prefix, level, x + done, y + done, exclusive));
    if (!exclusive) y[done + (1 << level) - 1] = TIER_OWN(output)(prefix);
  }
}

/* Scans without vectors, from a carry that has a prefix. Each item is the total of 2^unit. */
TIER_OUTLINE void TIER_OWN(scalar_scan)(tier_carry *carry, int unit, const TIER_TYPE *x, TIER_TYPE *y, int64_t count,
                                        bool exclusive) {
  tier_carry local = {carry->slots, 0, carry->count, carry->has_init};
  const TIER_TYPE *slots = (const TIER_TYPE *)carry->slots;
  for (int64_t i = 0; i < count;) {
    int level = tier_block_level(local.count >> unit | 8, count - i);
    TIER_TYPE prefix = slots[tier_prefix_slot(local.count)];
    TIER_TYPE total = level == 3   ? TIER_OWN(scan_inside)(prefix, 3, x + i, y + i, exclusive)
                      : level == 2 ? TIER_OWN(scan_inside)(prefix, 2, x + i, y + i, exclusive)
                      : level == 1 ? TIER_OWN(scan_inside)(prefix, 1, x + i, y + i, exclusive)
                                   : TIER_OWN(scan_inside)(prefix, 0, x + i, y + i, exclusive);
    TIER_OWN(push)(&local, unit + level, total);
    i += 1 << level;
    if (!exclusive) y[i - 1] = TIER_OWN(output)(slots[tier_prefix_slot(local.count)]);
  }
  carry->count = local.count;
}

#if defined(TIER_VECTORS) && defined(TIER_NEUTRAL)
#include TIER_VECTORS
#endif

/* The total of a block of 2^level items. */
TIER_OUTLINE TIER_TYPE TIER_OWN(total)(const TIER_TYPE *x, int level, bool prefetch) {
#if defined(TIER_VECTORS) && defined(TIER_NEUTRAL)
  if (level >= TIER_VECTOR_LEVEL) return TIER_OWN(vector_total)(x, level, prefetch);
#endif
  switch (level) {
  case 0: return x[0];
  case 1: return TIER_OWN(total2)(x);
  case 2: return TIER_OWN(total4)(x);
  case 3: return TIER_OWN(total8)(x);
  case 4: return TIER_OWN(total16)(x);
  default: break;
  }
  TIER_TYPE left = TIER_OWN(total)(x, level - 1, prefetch);
  return TIER_COMBINE(left, TIER_OWN(total)(x + ((int64_t)1 << (level - 1)), level - 1, prefetch));
}

static void TIER_OWN(combine)(const tier_cpu_kernel *kernel, const void *left, const void *right, void *out,
                              int64_t count) {
  (void)kernel;
  int64_t i = 0;
#if defined(TIER_VECTORS) && defined(TIER_NEUTRAL)
  i = TIER_OWN(vector_combine)(left, right, out, count);
#endif
  for (; i < count; i++)
    ((TIER_TYPE *)out)[i] = TIER_COMBINE(((const TIER_TYPE *)left)[i], ((const TIER_TYPE *)right)[i]);
}

static void TIER_OWN(reduce)(const tier_cpu_kernel *kernel, tier_carry *carry, const void *in, int64_t count,
                             bool prefetch) {
  (void)kernel;
  for (int64_t i = 0; i < count;) {
    int level = tier_block_level(carry->count, count - i);
    TIER_OWN(push)(carry, level, TIER_OWN(total)((const TIER_TYPE *)in + i, level, prefetch));
    i += (int64_t)1 << level;
  }
}

TIER_OUTLINE void TIER_OWN(scan)(const tier_cpu_kernel *kernel, tier_carry *carry, const void *in, void *out,
                                 int64_t count, tier_scan_mode mode) {
  (void)kernel;
  const TIER_TYPE *x = (const TIER_TYPE *)in;
  TIER_TYPE *y = (TIER_TYPE *)out;
  if (count && !carry->count && !carry->has_init) {
#ifdef TIER_NEUTRAL
    *(TIER_TYPE *)carry->slots = TIER_NEUTRAL;
#else
    TIER_OWN(push)(carry, 0, *x);
    *y++ = TIER_OWN(output)(*x++);
    count--;
#endif
  }
#if defined(TIER_VECTORS) && defined(TIER_NEUTRAL)
  TIER_OWN(vector_scan)(carry, 0, x, y, count, mode);
#else
  TIER_OWN(scalar_scan)(carry, 0, x, y, count, mode.exclusive);
#endif
}

#include "cpu_segments.h"

#if defined(TIER_VECTORS) && defined(TIER_NEUTRAL)
#define TIER_IF_VECTORS(name) TIER_OWN(name)
#else
#define TIER_IF_VECTORS(name) NULL
#endif

static const tier_cpu_kernel TIER_OWN(cpu) = {TIER_OWN(combine),
                                              TIER_OWN(reduce),
                                              TIER_OWN(scan),
                                              TIER_OWN(reduce_batch),
                                              TIER_OWN(scan_batch),
                                              TIER_IF_VECTORS(run_strip),
                                              TIER_IF_VECTORS(reduce_whole),
                                              TIER_IF_VECTORS(scan_whole)};

#undef TIER_IF_VECTORS
