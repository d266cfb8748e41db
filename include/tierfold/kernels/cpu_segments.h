/* Whole segments, alone or in batches, as a part of cpu_template.h. Their carry does not outlive them. */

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
__attribute__((noinline)) static void TIER_OWN(scan_segment)(const TIER_TYPE *init, const TIER_TYPE *x, TIER_TYPE *y,
                                                             int64_t count, tier_scan_mode mode) {
#if defined(TIER_VECTORS) && defined(TIER_NEUTRAL)
  const int64_t lanes = TIER_VECTOR_BYTES / sizeof *x, whole = count & -lanes;
  if (count < lanes << TIER_SHORT_LEVEL) {
    TIER_TYPE prefix = init ? *init : TIER_NEUTRAL, unused;
    if (whole) prefix = TIER_OWN(scan_vectors)(prefix, x, y, whole / lanes, mode.exclusive, &unused);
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
#ifdef TIER_NEUTRAL
    if (count < 4)
      TIER_OWN(scan_short)(init ? *init : TIER_NEUTRAL, x, y, count & 3, exclusive);
    else
#endif
      TIER_OWN(scan_segment)(init, x, y, count, mode);
    if (exclusive && count && !init) *y = TIER_OWN(output)(*(const TIER_TYPE *)batch->absent);
    x += count;
    y += count;
  }
}

#if defined(TIER_VECTORS) && defined(TIER_NEUTRAL)

TIER_OUTLINE void TIER_OWN(reduce_long)(const TIER_TYPE *x, TIER_TYPE *y, int64_t count) {
  TIER_TYPE prefix = TIER_NEUTRAL;
  for (int level; count; count -= (int64_t)1 << level, x += (int64_t)1 << level) {
    level = tier_high_bit(count);
    prefix = TIER_COMBINE(prefix, TIER_OWN(total)(x, level, false));
  }
  *y = TIER_OWN(output)(prefix);
}

/* A short segment takes no further call, and so no stack frame. */
static void TIER_OWN(reduce_whole)(const void *in, void *out, int64_t count) {
  const TIER_TYPE *x = (const TIER_TYPE *)in;
  if (count >= 32) {
    TIER_OWN(reduce_long)(x, (TIER_TYPE *)out, count);
    return;
  }
  TIER_TYPE prefix = count & 16 ? TIER_OWN(total16)(x) : TIER_NEUTRAL;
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

#endif
