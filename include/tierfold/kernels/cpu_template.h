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

/* The same for an aligned block of a carry, whose items are each the total of 2^unit. */
TIER_INLINE void TIER_OWN(scan_block)(tier_carry *carry, int unit, int level, const TIER_TYPE *x, TIER_TYPE *y,
                                      bool exclusive) {
  const TIER_TYPE *slots = (const TIER_TYPE *)carry->slots;
  TIER_TYPE total = TIER_OWN(scan_inside)(slots[tier_prefix_slot(carry->count)], level, x, y, exclusive);
  TIER_OWN(push)(carry, unit + level, total);
  if (!exclusive) y[(1 << level) - 1] = TIER_OWN(output)(slots[tier_prefix_slot(carry->count)]);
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

/* Scans without vectors, from a carry that has a prefix. */
static void TIER_OWN(scalar_scan)(tier_carry *carry, int unit, const TIER_TYPE *x, TIER_TYPE *y, int64_t count,
                                  bool exclusive) {
  tier_carry local = {carry->slots, 0, carry->count, carry->has_init};
  for (int64_t i = 0; i < count;) {
    int level = tier_block_level(local.count >> unit | 8, count - i);
    switch (level) {
    case 0: TIER_OWN(scan_block)(&local, unit, 0, x + i, y + i, exclusive); break;
    case 1: TIER_OWN(scan_block)(&local, unit, 1, x + i, y + i, exclusive); break;
    case 2: TIER_OWN(scan_block)(&local, unit, 2, x + i, y + i, exclusive); break;
    default: TIER_OWN(scan_block)(&local, unit, 3, x + i, y + i, exclusive);
    }
    i += 1 << level;
  }
  carry->count = local.count;
}

#if defined(TIER_VECTORS) && defined(TIER_NEUTRAL)
#include TIER_VECTORS
#endif

/* The total of a block of 2^level items. */
static TIER_TYPE TIER_OWN(total)(const TIER_TYPE *x, int level, bool prefetch) {
#if defined(TIER_VECTORS) && defined(TIER_NEUTRAL)
  if (level >= TIER_VECTOR_LEVEL) return TIER_OWN(vector_total)(x, level, prefetch);
#endif
  switch (level) {
  case 0: return x[0];
  case 1: return TIER_OWN(total2)(x);
  case 2: return TIER_OWN(total4)(x);
  case 3: return TIER_OWN(total8)(x);
  case 4: return TIER_COMBINE(TIER_OWN(total8)(x), TIER_OWN(total8)(x + 8));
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

static void TIER_OWN(scan)(const tier_cpu_kernel *kernel, tier_carry *carry, const void *in, void *out, int64_t count,
                           tier_scan_mode mode) {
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

/* Adds the blocks of `count` items to `prefix`, largest first. */
static inline TIER_TYPE TIER_OWN(fold)(TIER_TYPE prefix, const TIER_TYPE *x, int64_t count, bool prefetch) {
  while (count >= 8) {
    int level = tier_high_bit(count);
    prefix = TIER_COMBINE(prefix, TIER_OWN(total)(x, level, prefetch));
    x += (int64_t)1 << level;
    count -= (int64_t)1 << level;
  }
#if defined(TIER_VECTORS) && defined(TIER_INFIX)
  /* Lengths are hard to predict, so a block that is missing is taken from neutral items, with no branch. */
  static const TIER_TYPE neutral[4] = {TIER_NEUTRAL, TIER_NEUTRAL, TIER_NEUTRAL, TIER_NEUTRAL};
  prefix = TIER_COMBINE(prefix, TIER_OWN(total4)((const TIER_TYPE *)tier_pick(count & 4, x, neutral)));
  prefix = TIER_COMBINE(prefix, TIER_OWN(total2)((const TIER_TYPE *)tier_pick(count & 2, x + (count & 4), neutral)));
  prefix = TIER_COMBINE(prefix, *(const TIER_TYPE *)tier_pick(count & 1, x + (count & 6), neutral));
#else
  if (count & 4) prefix = TIER_COMBINE(prefix, TIER_OWN(total4)(x));
  if (count & 2) prefix = TIER_COMBINE(prefix, TIER_OWN(total2)(x + (count & 4)));
  if (count & 1) prefix = TIER_COMBINE(prefix, x[count & 6]);
#endif
  return prefix;
}

static void TIER_OWN(reduce_batch)(const tier_batch *batch, const void *in, void *out) {
  const TIER_TYPE *x = (const TIER_TYPE *)in;
  TIER_TYPE *y = (TIER_TYPE *)out;
  const TIER_TYPE *init = (const TIER_TYPE *)batch->init;
  const int64_t *bounds = batch->bounds;
  int64_t s = 0;
#if defined(TIER_VECTORS) && defined(TIER_NEUTRAL)
  s = TIER_OWN(vector_batch)(batch, x, y);
  x += bounds[s] - bounds[0];
#endif
  for (int64_t segments = batch->count; s < segments; s++) {
    int64_t count = bounds[s + 1] - bounds[s];
    if (!count) {
      y[s] = TIER_OWN(output)(init ? *init : *(const TIER_TYPE *)batch->absent);
      continue;
    }
#ifdef TIER_NEUTRAL
    int64_t done = 0;
    TIER_TYPE prefix = init ? *init : TIER_NEUTRAL;
#else
    int64_t done = init ? 0 : (int64_t)1 << tier_high_bit(count);
    TIER_TYPE prefix = init ? *init : TIER_OWN(total)(x, tier_high_bit(count), batch->prefetch);
#endif
    y[s] = TIER_OWN(output)(TIER_OWN(fold)(prefix, x + done, count - done, batch->prefetch));
    x += count;
  }
}

/* Scans a whole segment. Without `init`, an exclusive scan leaves its first output to the caller. */
TIER_INLINE void TIER_OWN(scan_segment)(const TIER_TYPE *init, const TIER_TYPE *x, TIER_TYPE *y, int64_t count,
                                        tier_scan_mode mode) {
#if defined(TIER_VECTORS) && defined(TIER_NEUTRAL)
  const int64_t lanes = TIER_VECTOR_BYTES / sizeof *x, whole = count & -lanes;
  if (count < lanes << TIER_SHORT_LEVEL) {
    TIER_TYPE prefix = init ? *init : TIER_NEUTRAL;
    if (whole) prefix = TIER_OWN(scan_vectors)(prefix, x, y, whole / lanes, mode.exclusive);
    if (count > whole) TIER_OWN(scan_short)(prefix, x + whole, y + whole, count & (lanes - 1), mode.exclusive);
    return;
  }
#endif
  TIER_TYPE slots[TIER_CARRY_SLOTS];
  if (init) slots[0] = *init;
  tier_carry carry = {slots, 0, 0, init != NULL};
  TIER_OWN(scan)(NULL, &carry, x, y, count, mode);
}

static void TIER_OWN(scan_batch)(const tier_batch *batch, const void *in, void *out, bool exclusive) {
  const tier_scan_mode mode = {exclusive, false, batch->prefetch};
  const TIER_TYPE *x = (const TIER_TYPE *)in, *init = (const TIER_TYPE *)batch->init;
  TIER_TYPE *y = (TIER_TYPE *)out;
  for (const int64_t *bound = batch->bounds, *end = bound + batch->count; bound < end; bound++) {
    int64_t count = bound[1] - bound[0];
    TIER_OWN(scan_segment)(init, x, y, count, mode);
    if (exclusive && count && !init) *y = TIER_OWN(output)(*(const TIER_TYPE *)batch->absent);
    x += count;
    y += count;
  }
}

#if defined(TIER_VECTORS) && defined(TIER_NEUTRAL)

static void TIER_OWN(reduce_whole)(const void *in, void *out, int64_t count) {
  const TIER_TYPE *x = (const TIER_TYPE *)in;
  TIER_TYPE prefix = TIER_NEUTRAL;
  for (int64_t size; count >= 32; count -= size, x += size) {
    size = (int64_t)1 << tier_high_bit(count);
    prefix = TIER_COMBINE(prefix, TIER_OWN(vector_total)(x, tier_high_bit(count), false));
  }
  if (count & 16) prefix = TIER_COMBINE(prefix, TIER_COMBINE(TIER_OWN(total8)(x), TIER_OWN(total8)(x + 8)));
  if (count & 8) prefix = TIER_COMBINE(prefix, TIER_OWN(total8)(x + (count & 16)));
  if (count & 4) prefix = TIER_COMBINE(prefix, TIER_OWN(total4)(x + (count & 24)));
  if (count & 2) prefix = TIER_COMBINE(prefix, TIER_OWN(total2)(x + (count & 28)));
  if (count & 1) prefix = TIER_COMBINE(prefix, x[count & 30]);
  *(TIER_TYPE *)out = TIER_OWN(output)(prefix);
}

static void TIER_OWN(scan_whole)(const void *in, void *out, int64_t count, bool exclusive) {
  TIER_OWN(scan_segment)
  (NULL, (const TIER_TYPE *)in, (TIER_TYPE *)out, count, (tier_scan_mode){exclusive, false, false});
}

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
