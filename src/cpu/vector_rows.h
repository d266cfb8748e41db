/* Short segments of one length, several at a time, as a part of vector_numbers.h. Each function returns how many it
 * did. `first` is the first output of an exclusive scan. */

/* A vector of rows at a time. */
TIER_INLINE int64_t TIER_OWN(reduce_rows)(TIER_TYPE init, const TIER_TYPE *x, TIER_TYPE *y, int64_t rows,
                                          int64_t length, bool prefetch) {
  const bool is_one_block = !(length & (length - 1)) && length <= 1 << 2 * STAGES;
  for (int64_t done = 0; done + LANES <= rows; done += LANES, x += LANES * length, y += LANES) {
    if (is_one_block) {
      VECTOR totals = TIER_OWN(totals)(x, tier_low_bit(length), prefetch);
      TIER_OWN(store)(y, 0, TIER_OWN(outputs)(TIER_OWN(lanewise)(TIER_OWN(splat)(init), totals)));
      continue;
    }
    /* Each long block shrinks to a vector, and those of all the rows then go up together. */
    VECTOR prefixes = TIER_OWN(splat)(init);
    for (int64_t at = 0, level; length - at >= LANES; at += (int64_t)1 << level) {
      level = tier_high_bit(length - at);
      VECTOR shrunk[LANES];
      for (int row = 0; row < LANES; row++)
        shrunk[row] = TIER_OWN(shrink_any)(x + row * length + at, (int)level - DEPTH, prefetch);
      prefixes = TIER_OWN(lanewise)(prefixes, TIER_OWN(totals)((const TIER_TYPE *)shrunk, DEPTH, false));
    }
    TIER_OWN(store)(y, 0, prefixes);
    TIER_UNROLL
    for (int level = DEPTH - 1; level >= 0; level--) {
      if (!(length >> level & 1)) continue;
      const TIER_TYPE *block = x + (length & -(2 << level));
#pragma GCC unroll 2
      for (int row = 0; row < LANES; row++, block += length)
        y[row] = TIER_COMBINE(y[row], TIER_OWN(short_total)(block, level));
    }
  }
  /* Much later, since a vector that is read right after its lanes were written must wait for them. */
  for (int64_t i = 1; !is_one_block && i <= rows / LANES; i++)
    TIER_OWN(store)(y, -i, TIER_OWN(outputs)(TIER_OWN(load)(y, -i)));
  return rows & -LANES;
}

/* As many rows at a time as fit in a vector, two at least. Each lane totals the largest block that ends in it, and then
 * adds the prefix before that block. */
TIER_INLINE int64_t TIER_OWN(scan_rows_in_lanes)(TIER_TYPE init, TIER_TYPE first, const TIER_TYPE *x, TIER_TYPE *y,
                                                 int64_t rows, int length, bool exclusive) {
  MASKS counts; /* of the items of a row up to each lane */
  for (int lane = 0, count = 1; lane < LANES; lane++, count = count < length ? count + 1 : 1) counts[lane] = count;
  const MASKS blocks = counts & -counts;
  VECTOR neutral = TIER_OWN(splat)(TIER_NEUTRAL);
  const VECTOR starts = TIER_OWN(select)((MASKS)(blocks == counts), TIER_OWN(splat)(init), neutral);
  MASKS merges[DEPTH], follows[DEPTH];
  TIER_UNROLL
  for (int stage = 0; stage < DEPTH; stage++) {
    merges[stage] = (MASKS)(blocks > 1 << stage);
    follows[stage] = (MASKS)((blocks == 1 << stage) & (blocks != counts));
  }
  TIER_HOLD(neutral);
  const int step = LANES / length * length;
  int64_t at = 0;
  for (; at + LANES <= rows * length; at += step) {
    VECTOR v = TIER_OWN(load)(x + at, 0);
    TIER_UNROLL
    for (int stage = 0; stage < DEPTH - 1; stage++)
      if (!stage || length >= 2 << stage)
        v = TIER_OWN(lanewise)(v, TIER_OWN(select)(merges[stage], PERMUTE(rotate, 1 << stage, v), neutral));
    v = TIER_OWN(lanewise)(v, starts);
    TIER_UNROLL
    for (int stage = DEPTH - 3; stage >= 0; stage--)
      if (!stage || length >= 3 << stage)
        v = TIER_OWN(lanewise)(v, TIER_OWN(select)(follows[stage], PERMUTE(rotate, 1 << stage, v), neutral));
    if (exclusive) v = TIER_OWN(select)((MASKS)(counts == 1), TIER_OWN(splat)(first), PERMUTE(rotate, 1, v));
    TIER_OWN(store)(y + at, 0, TIER_OWN(outputs)(v));
  }
  return at / length;
}

#ifdef TIER_ADDS /* other scans of such rows are too rare to repay the time that this takes to compile */

/* As many as fit in a group, once each is rounded up to a block. No output depends on later items, so a block may run
 * on into the next rows, which then overwrite what it left there. */
TIER_INLINE int64_t TIER_OWN(scan_rows_in_groups)(TIER_TYPE init, TIER_TYPE first, const TIER_TYPE *x, TIER_TYPE *y,
                                                  int64_t rows, int64_t length, bool exclusive) {
  const int level = tier_high_bit((length - 1) | (LANES - 1) | (RADIX - 1)) + 1, depth = level - STAGES;
  const int64_t together = GROUP >> level, reach = (together - 1) * length + ((int64_t)1 << level);
  const MASKS ends_row = (MASKS)(((TIER_OWN(lane_numbers)() + 1) & ((1 << depth) - 1)) == 0);
  ptrdiff_t places[RADIX];
  for (ptrdiff_t i = 0; i < RADIX; i++) places[i] = (i * LANES >> level) * length + (i * LANES & ((1 << level) - 1));
  int64_t done = 0;
  for (; reach <= (rows - done) * length; done += together, x += together * length, y += together * length) {
    VECTOR nodes[RADIX], lefts[RADIX], siblings[DEPTH] = {0};
    TIER_UNROLL
    for (int i = 0; i < RADIX; i++) {
      nodes[i] = TIER_OWN(load)(x + places[i], 0);
      TIER_HOLD(nodes[i]);
    }
    tier_prefetch_near(y, TIER_NEAR_AHEAD, GROUP_BYTES);
    VECTOR totals = TIER_OWN(lanes_up)(depth, TIER_OWN(up)(STAGES, nodes, true, lefts), siblings);
    VECTOR before = TIER_OWN(lanes_down)(depth, init, siblings);
    VECTOR after = TIER_OWN(select)(ends_row, TIER_OWN(lanewise)(TIER_OWN(splat)(init), totals), SHIFT(before, before));
    if (exclusive)
      TIER_OWN(down_as)(true, STAGES, before, after, lefts, nodes);
    else
      TIER_OWN(down_as)(false, STAGES, before, after, lefts, nodes);
    TIER_UNROLL
    for (int i = 0; i < RADIX; i++) TIER_OWN(store)(y + places[i], 0, TIER_OWN(outputs)(nodes[i]));
    for (int64_t row = 0; exclusive && row < together; row++) y[row * length] = first;
  }
  return done;
}

#endif

static int64_t TIER_OWN(run_short_rows)(const tier_short_rows *rows) {
  const TIER_TYPE init = rows->init ? *(const TIER_TYPE *)rows->init : TIER_NEUTRAL;
  const int64_t count = rows->count, length = rows->length;
  if (!rows->scan) return TIER_OWN(reduce_rows)(init, rows->in, rows->out, count, length, rows->prefetch);
  const TIER_TYPE first = TIER_OWN(output)(rows->init ? init : *(const TIER_TYPE *)rows->absent);
  if (length <= LANES / 2)
    return TIER_OWN(scan_rows_in_lanes)(init, first, rows->in, rows->out, count, (int)length, rows->exclusive);
#ifdef TIER_ADDS
  if (length <= GROUP)
    return TIER_OWN(scan_rows_in_groups)(init, first, rows->in, rows->out, count, length, rows->exclusive);
#endif
  return 0;
}
