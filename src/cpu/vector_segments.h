/* Whole segments, alone or in batches, as a part of vector_numbers.h. Their carry does not outlive them. */

/* Adds the blocks of `count` items to `prefix`, largest first, down to those of `least` items. */
TIER_INLINE TIER_TYPE TIER_OWN(fold_blocks)(TIER_TYPE prefix, const TIER_TYPE *x, int64_t count, int least,
                                            bool prefetch) {
  while (count >= least) {
    int level = tier_high_bit(count);
    prefix = TIER_COMBINE(prefix, TIER_OWN(total)(x, level, prefetch));
    x += (int64_t)1 << level;
    count -= (int64_t)1 << level;
  }
  return prefix;
}

TIER_INLINE TIER_TYPE TIER_OWN(fold)(TIER_TYPE prefix, const TIER_TYPE *x, int64_t count, bool prefetch) {
  prefix = TIER_OWN(fold_blocks)(prefix, x, count, 8, prefetch);
#ifdef TIER_INFIX
  /* Lengths are hard to predict, so a block that is missing is taken from neutral items, with no branch. */
  static const TIER_TYPE neutral[4] = {TIER_NEUTRAL, TIER_NEUTRAL, TIER_NEUTRAL, TIER_NEUTRAL};
  prefix = TIER_COMBINE(prefix, TIER_OWN(total4)(tier_pick(count & 4, x + (count & -8), neutral)));
  prefix = TIER_COMBINE(prefix, TIER_OWN(total2)(tier_pick(count & 2, x + (count & -4), neutral)));
  return TIER_COMBINE(prefix, *(const TIER_TYPE *)tier_pick(count & 1, x + (count & -2), neutral));
#else
  return TIER_OWN(fold_short)(prefix, x, count, 2);
#endif
}

static void TIER_OWN(reduce_batch)(const tier_batch *batch, const void *in, void *out) {
  const TIER_TYPE init = batch->init ? *(const TIER_TYPE *)batch->init : TIER_NEUTRAL;
  const TIER_TYPE of_nothing = batch->init ? init : *(const TIER_TYPE *)batch->absent;
  const int64_t *bounds = batch->bounds, segments = batch->count;
  const bool prefetch = batch->prefetch;
  TIER_TYPE *y = out;
  const TIER_TYPE *x = in;
  for (int64_t s = 0; s < segments; s++) {
    int64_t count = bounds[s + 1] - bounds[s];
    y[s] = TIER_OWN(output)(count ? TIER_OWN(fold)(init, x, count, prefetch) : of_nothing);
    x += count;
  }
}

TIER_OUTLINE void TIER_OWN(reduce_long)(const TIER_TYPE *x, TIER_TYPE *y, int64_t count) {
  *y = TIER_OWN(output)(TIER_OWN(fold_blocks)(TIER_NEUTRAL, x, count, 1, false));
}

/* A short segment takes no further call, and so no stack frame. */
static void TIER_OWN(reduce_whole)(const void *in, void *out, int64_t count) {
  if (count >= 32) {
    TIER_OWN(reduce_long)(in, out, count);
    return;
  }
#ifdef TIER_CANONICAL
  const TIER_TYPE prefix = count & 16 ? TIER_OWN(total_by_vectors)(in, 4, false) : TIER_NEUTRAL;
#else
  const TIER_TYPE prefix = count & 16 ? TIER_OWN(total16)(in) : TIER_NEUTRAL;
#endif
  *(TIER_TYPE *)out = TIER_OWN(output)(count & 15 ? TIER_OWN(fold_short)(prefix, in, count, 3) : prefix);
}

/* Scans the last items of a segment, fewer than a group. Their blocks shrink, so they never merge. */
TIER_OUTLINE void TIER_OWN(scan_short)(TIER_TYPE prefix, const TIER_TYPE *x, TIER_TYPE *y, int64_t count,
                                       bool exclusive) {
  for (int64_t part; count >= 8; count -= part, x += part, y += part) {
    const int level = tier_high_bit(count);
    part = (int64_t)1 << level;
    prefix = TIER_COMBINE(prefix, TIER_OWN(scan_block)(prefix, level, x, y, exclusive));
  }
  TIER_UNROLL
  for (int level = 2; level >= 0; level--) {
    const int64_t done = count & -(2 << level);
    if (count >> level & 1)
      prefix = TIER_COMBINE(prefix, TIER_OWN(scan_few)(prefix, level, x + done, y + done, exclusive));
  }
}

TIER_OUTLINE void TIER_OWN(scan_long)(TIER_TYPE init, const TIER_TYPE *x, TIER_TYPE *y, int64_t count,
                                      tier_scan_mode mode) {
  const int64_t grouped = count & -GROUP;
  TIER_TYPE slots[TIER_CARRY_SLOTS];
  slots[0] = init;
  TIER_OWN(scan_groups)(slots, 0, (const char *)x, y, grouped, mode, NULL);
  if (count > grouped)
    TIER_OWN(scan_short)(slots[tier_prefix_slot(grouped)], x + grouped, y + grouped, count - grouped, mode.exclusive);
}

static void TIER_OWN(scan_whole)(const void *in, void *out, int64_t count, bool exclusive) {
  if (count >= GROUP)
    TIER_OWN(scan_long)(TIER_NEUTRAL, in, out, count, (tier_scan_mode){.exclusive = exclusive});
  else
    TIER_OWN(scan_short)(TIER_NEUTRAL, in, out, count, exclusive);
}

/* No output depends on later items, so a segment's last items are rounded up to one block. That runs on into the next
 * segments, which then overwrite what it left there. */
static void TIER_OWN(scan_batch)(const tier_batch *batch, const void *in, void *out, bool exclusive) {
  const TIER_TYPE init = batch->init ? *(const TIER_TYPE *)batch->init : TIER_NEUTRAL;
  const TIER_TYPE first = TIER_OWN(output)(batch->init ? init : *(const TIER_TYPE *)batch->absent);
  const tier_scan_mode mode = {.exclusive = exclusive, .prefetch = batch->prefetch};
  const int64_t *bound = batch->bounds, *end = bound + batch->count;
  const TIER_TYPE *x = in;
  TIER_TYPE *y = out;
  for (int64_t count; bound < end; bound++, x += count, y += count) {
    count = bound[1] - bound[0];
    if (!count) continue;
    const int64_t rest = count & (GROUP - 1), room = *end - *bound;
    const int level = tier_high_bit((rest - !!rest) | (LANES - 1)) + 1;
    const int64_t rounded = rest ? count - rest + ((int64_t)1 << level) : count;
    if (count < 4)
      TIER_OWN(scan_short)(init, x, y, count, exclusive);
    else if (rounded < GROUP && rounded <= room)
      TIER_OWN(scan_block)(init, level, x, y, exclusive);
    else
      TIER_OWN(scan_long)(init, x, y, rounded <= room ? rounded : count, mode);
    if (exclusive) *y = first;
  }
}
