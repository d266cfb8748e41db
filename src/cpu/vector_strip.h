/* Strips of rows, as a part of vector_numbers.h. Each lane goes down a column of its own, so nothing is shuffled.
 * Eight rows at a time are read from end to end, which the hardware prefetches, and go straight into the carry. */

/* Takes the rows that follow `position` others. A row that is shorter than a vector spoils only later outputs, and the
 * last vector of a longer one overlaps the one before it. */
TIER_INLINE void TIER_OWN(run_eight)(const tier_strip *given, bool scan, int64_t position, const char *in, char *out) {
  enum { ROWS = 1 << TIER_STRIP_LEVEL };
  const tier_strip strip = *given; /* which no store can then change */
  const int64_t older = position & (position + ROWS);
  const char *before = strip.slots + tier_prefix_slot(position) * strip.slot_stride;
  const char *before_top = strip.slots + tier_prefix_slot(older) * strip.slot_stride;
  const char *lowest = strip.slots + tier_block_slot(TIER_STRIP_LEVEL) * strip.slot_stride;
  char *top = strip.slots + tier_block_slot(tier_low_bit(position + ROWS)) * strip.slot_stride;
  const int64_t bytes = strip.width * (int64_t)sizeof(TIER_TYPE);
  const int64_t last = bytes > TIER_VECTOR_BYTES ? bytes - TIER_VECTOR_BYTES : 0;
  const VECTOR neutral = TIER_OWN(splat)(TIER_NEUTRAL);
  const bool has_before = position || strip.has_init, has_older = older || strip.has_init;
  for (int64_t next = 0; next < bytes; next += TIER_VECTOR_BYTES) {
    const int64_t at = next < last ? next : last;
    VECTOR blocks[1 + ROWS], prefixes[1 + ROWS]; /* that end after i rows */
    if (__builtin_expect(strip.in_ahead | strip.out_ahead, 0)) {
      tier_prefetch_rows(in + at, strip.in_ahead, strip.in_stride);
      if (scan) tier_prefetch_rows(out + at, strip.out_ahead, strip.out_stride);
    }
    if (scan) tier_prefetch_rows_near(out + at, strip.out_stride);
    const char *row = in + at;
    TIER_UNROLL
    for (int i = 1; i <= ROWS; i++, row += strip.in_stride) {
      blocks[i] = TIER_OWN(load)(row, 0);
      TIER_UNROLL
      for (int level = 0; level < TIER_STRIP_LEVEL; level++)
        if (level < tier_low_bit(i)) blocks[i] = TIER_OWN(lanewise)(blocks[i - (1 << level)], blocks[i]);
    }
    for (const char *slot = lowest; slot < top; slot += 2 * strip.slot_stride)
      blocks[ROWS] = TIER_OWN(lanewise)(TIER_OWN(load)(slot + at, 0), blocks[ROWS]);
    TIER_OWN(store)(top + at, 0, blocks[ROWS]);
    if (!scan) continue;

    prefixes[0] = has_before ? TIER_OWN(load)(before + at, 0) : neutral;
    TIER_UNROLL
    for (int i = 1; i < ROWS; i++) prefixes[i] = TIER_OWN(lanewise)(prefixes[i & (i - 1)], blocks[i]);
    prefixes[ROWS] = TIER_OWN(lanewise)(has_older ? TIER_OWN(load)(before_top + at, 0) : neutral, blocks[ROWS]);
    TIER_OWN(store)(top + strip.slot_stride + at, 0, prefixes[ROWS]);
    char *results = out + at;
    if (strip.exclusive) {
      TIER_OWN(store)(results, 0, TIER_OWN(load)(before + at, 0));
      results += strip.out_stride;
    }
    TIER_UNROLL
    for (int i = 1; i < ROWS; i++, results += strip.out_stride) TIER_OWN(store)(results, 0, prefixes[i]);
    if (!strip.exclusive) TIER_OWN(store)(results, 0, prefixes[ROWS]);
  }
}

/* Gives the NaNs among a strip's outputs their one pattern, unless its last prefixes show that there are none. */
TIER_INLINE void TIER_OWN(settle_nans)(const tier_strip *strip) {
  const TIER_TYPE *last =
      (const TIER_TYPE *)(strip->slots + tier_prefix_slot(strip->position + strip->rows) * strip->slot_stride);
  const int64_t width = strip->width;
  __typeof__((MASKS){0}[0]) doubts = 0;
#pragma omp simd reduction(| : doubts)
  for (int64_t i = 0; i < width; i++) doubts |= !TIER_OWN(is_ordinary)(last[i]);
  for (int64_t row = 0; doubts && row < strip->rows; row++) {
    TIER_TYPE *y = (TIER_TYPE *)(strip->out + row * strip->out_stride);
#pragma omp simd
    for (int64_t i = 0; i < width; i++) y[i] = TIER_OWN(output)(y[i]);
  }
}

static void TIER_OWN(run_strip)(const tier_strip *strip) {
  for (int64_t row = 0; row < strip->rows; row += 1 << TIER_STRIP_LEVEL) {
    const char *in = strip->in + row * strip->in_stride;
    if (strip->out)
      TIER_OWN(run_eight)(strip, true, strip->position + row, in, strip->out + row * strip->out_stride);
    else
      TIER_OWN(run_eight)(strip, false, strip->position + row, in, NULL);
  }
  if (strip->out) TIER_OWN(settle_nans)(strip);
}
