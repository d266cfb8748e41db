/* Template: scans of a line, and of whole segments.
 *
 * Each item takes the blocks on its left, nearest first: those in its pack, those in its group, and then the carry's.
 * Nothing comes down a tree, and no item waits for its neighbour. */

/* The lanes that have `bit` take the last lane of the block before theirs. */
TIER_SIMD_INLINE void TIER_PART(scan_lanes)(int n, int bit, bool are_plain, TIER_PACK *packs) {
  TIER_PACK left[TIER_PACKS], both[TIER_PACKS];
  TIER_UNROLLED
  for (int v = 0; v < n; v++) {
    if (bit == 1 && n > 1) TIER_EACH_WORD(packs[v].words[w] = TIER_MOVE(held)(packs[v].words[w]));
    left[v] = TIER_PART(left_halves)(packs[v], bit);
    both[v] = packs[v];
  }
  /* Without masked arithmetic, a blend by a constant is the cheapest. */
  const bool blends = TIER_BYTES < 64 && TIER_PADS;
  const TIER_INDICES takes = (TIER_INDICES)TIER_MOVE(held)((TIER_VECTOR)(TIER_PART(lane)() & bit));
  TIER_PART(combine_lanes)(n, are_plain, !blends, takes, left, both);
  TIER_UNROLLED
  for (int v = 0; v < n; v++)
    TIER_EACH_WORD(packs[v].words[w] =
                       blends ? TIER_MOVE(blend)(bit * TIER_WORD_SIZE / 4, both[v].words[w], packs[v].words[w])
                              : both[v].words[w]);
}

/* The packs whose index has `bit` take the last pack of the block before theirs; in a row, its last lane. */
TIER_SIMD_INLINE void TIER_PART(scan_packs)(int n, int bit, bool of_columns, bool are_plain, TIER_PACK *packs) {
  TIER_PACK left[TIER_PACKS / 2], right[TIER_PACKS / 2];
  TIER_UNROLLED
  for (int i = 0; i < n / 2; i++) {
    const int start = (i & -bit) * 2 + bit;
    left[i] = of_columns ? packs[start - 1] : TIER_PART(left_halves)(packs[start - 1], TIER_LANES);
    right[i] = packs[start + i % bit];
  }
  TIER_PART(combine)(n / 2, are_plain, left, right);
  TIER_UNROLLED
  for (int i = 0; i < n / 2; i++) packs[(i & -bit) * 2 + bit + i % bit] = right[i];
}

TIER_SIMD_INLINE void TIER_PART(scan_group)(int n, bool of_columns, bool are_plain, TIER_PACK *packs) {
  if (!of_columns) TIER_PART(scan_lanes)(n, 1, are_plain, packs);
  if (!of_columns && TIER_LANES > 2) TIER_PART(scan_lanes)(n, 2, are_plain, packs);
  if (!of_columns && TIER_LANES > 4) TIER_PART(scan_lanes)(n, 4, are_plain, packs);
  if (!of_columns && TIER_LANES > 8) TIER_PART(scan_lanes)(n, 8, are_plain, packs);
  if (n > 1) TIER_PART(scan_packs)(n, 1, of_columns, are_plain, packs);
  if (n > 2) TIER_PART(scan_packs)(n, 2, of_columns, are_plain, packs);
  if (n > 4) TIER_PART(scan_packs)(n, 4, of_columns, are_plain, packs);
}

/* Scans a group of items, or a smaller block, or the line's end. Where grouping changes nothing, `prefix` stands for
 * the carry and the initial value. */
TIER_SIMD_INLINE void TIER_PART(scan_block)(const tier_cpu_span *span, tier_cpu_items items, int level,
                                            tier_carry *carry, TIER_CPU_ITEM *prefix) {
  enum { bytes = sizeof(TIER_OWN(input)) * TIER_PACKS * TIER_LANES };
  const bool is_partial = TIER_PADS && items.count < (int64_t)TIER_PACKS * TIER_LANES;
  tier_read_ahead(span->distance, items.in, bytes);
  TIER_PACK packs[TIER_PACKS];
  TIER_PART(load)(TIER_PACKS, true, span, items, is_partial, packs);
  const TIER_CPU_ITEM first = TIER_PART(item_in)(packs[0], 0);
  bool are_plain = TIER_PART(are_plain)(TIER_PACKS, packs, TIER_PART(repeat)(first));
  TIER_PART(scan_group)(TIER_PACKS, false, are_plain, packs);

  TIER_CPU_ITEM total = TIER_PART(item_in)(packs[TIER_PACKS - 1], TIER_LANES - 1);
  if (__builtin_expect(is_partial, false)) {
    TIER_PART(arrays) prefixes;
    TIER_PART(to_arrays)(TIER_PACKS, packs, &prefixes);
    total = TIER_PART(item_at)(&prefixes, (int)items.count - 1);
  }
#ifdef TIER_REGROUPS
  if (span->init || carry->count) TIER_PART(prepend)(TIER_PACKS, false, TIER_PART(repeat)(*prefix), packs);
  *prefix = span->init || carry->count ? TIER_OWN(combine)(*prefix, total) : total;
#else
  for (int64_t lefts = carry->count; lefts; lefts &= lefts - 1) {
    const TIER_CPU_ITEM left = ((const TIER_CPU_ITEM *)carry->slots)[tier_low_bit(lefts)];
#ifdef TIER_ARE_PLAIN
    are_plain &= TIER_ARE_PLAIN(left, first);
#endif
    TIER_PART(prepend)(TIER_PACKS, are_plain, TIER_PART(repeat)(left), packs);
  }
  if (span->init) TIER_PART(prepend)(TIER_PACKS, false, TIER_PART(repeat)(*(const TIER_CPU_ITEM *)span->init), packs);
  (void)prefix;
#endif
  TIER_OWN(cpu_push)(carry, level, total);
  TIER_PART(finish)(TIER_PACKS, false, span, packs, NULL, items, is_partial);
}

TIER_SIMD_OUTLINE void TIER_PART(scan_groups)(const tier_cpu_span *given, const tier_cpu_items *given_items,
                                              tier_carry *given_carry) {
  enum { group_items = TIER_PACKS * TIER_LANES, out_bytes = (group_items * sizeof(TIER_OWN(output)) + 63) / 64 * 64 };
  tier_cpu_lines waiting = {NULL, NULL, 0};
  if (given->waiting) waiting = *given->waiting;
  const tier_cpu_items items = TIER_OWN(part_of)(given, *given_items, 0, given_items->count);
  const tier_form form = *given->form;
  tier_cpu_span span = *given;
  span.form = &form;
  span.has_halves = false;
  TIER_CPU_ITEM slots[TIER_LEVELS], prefix;
  tier_carry carry = {given_carry ? given_carry->slots : slots, 0, given_carry ? given_carry->count : 0};
  __builtin_memset((void *)&prefix, 0, sizeof prefix);
#ifdef TIER_REGROUPS
  if (span.init) prefix = *(const TIER_CPU_ITEM *)span.init;
  for (int64_t rest = carry.count; rest; rest ^= (int64_t)1 << tier_high_bit(rest)) {
    const TIER_CPU_ITEM block = ((const TIER_CPU_ITEM *)carry.slots)[tier_high_bit(rest)];
    prefix = span.init || rest != carry.count ? TIER_OWN(combine)(prefix, block) : block;
  }
#endif
  for (int64_t at = 0, count; at < items.count; at += count) {
    int level = TIER_LANE_BITS + TIER_PACK_BITS;
    count = group_items;
    if (__builtin_expect(items.count - at < group_items || carry.count & (group_items - 1), false))
      level = tier_next_block(carry.count, items.count - at, !given_carry || given->closes, &count);
    TIER_PART(scan_block)(&span, TIER_OWN(part_of)(&span, items, at, count), level, &carry, &prefix);
    if (waiting.bytes < out_bytes) continue;
    TIER_UNROLLED
    for (int i = 0; i < out_bytes; i += TIER_BYTES) TIER_MOVE(copy_past_cache)(waiting.to + i, waiting.from + i);
    waiting.to += out_bytes, waiting.from += out_bytes, waiting.bytes -= out_bytes;
  }
  if (given->waiting) *given->waiting = waiting;
  if (given_carry) given_carry->count = carry.count;
}

/* A whole segment that fits n packs. */
TIER_SIMD_INLINE void TIER_PART(scan_short)(int n, const tier_cpu_span *span, tier_cpu_items items) {
  TIER_PACK packs[TIER_PACKS];
  TIER_PART(load)(n, true, span, items, true, packs);
  const bool are_plain = TIER_PART(are_plain)(n, packs, TIER_PART(repeat)(TIER_PART(item_in)(packs[0], 0)));
  TIER_PART(scan_group)(n, false, are_plain, packs);
  if (span->init) TIER_PART(prepend)(n, false, TIER_PART(repeat)(*(const TIER_CPU_ITEM *)span->init), packs);
  TIER_PART(finish)(n, false, span, packs, NULL, items, true);
}

/* Of operators with larger items, only the shortest segments are worth code of their own. */
TIER_SIMD_OUTLINE void TIER_PART(scan_whole)(const tier_cpu_span *span, const tier_cpu_items *items) {
  const bool is_small = TIER_PADS && TIER_WORDS == 1 && TIER_BYTES > 16;
  if (TIER_PADS && items->count <= TIER_LANES)
    TIER_PART(scan_short)(1, span, *items);
  else if (is_small && items->count <= (int64_t)2 * TIER_LANES)
    TIER_PART(scan_short)(2, span, *items);
  else if (is_small && items->count <= (int64_t)4 * TIER_LANES)
    TIER_PART(scan_short)(4, span, *items);
  else
    TIER_PART(scan_groups)(span, items, NULL);
}

TIER_SIMD_OUTLINE void TIER_PART(scan)(const tier_cpu_span *span, tier_carry *carry) {
  if (carry)
    TIER_PART(scan_groups)(span, &span->items, carry);
  else
    TIER_PART(scan_whole)(span, &span->items);
}

#ifdef TIER_NEUTRAL
/* Rows of at most a pack, which as many share as fit. A lane's left block is found by its place in its row. */
TIER_SIMD_INLINE void TIER_PART(scan_shared)(const tier_cpu_span *span) {
  const int length = (int)span->items.count, levels = tier_high_bit(2 * length - 1);
  const bool shares = TIER_OWN(rows_adjoin)(span) && span->out_pitch == length * (int64_t)sizeof(TIER_OWN(output));
  const int rows = shares ? TIER_LANES / length : 1;
  TIER_INDICES within = TIER_PART(lane)();
  TIER_ROLLED
  for (int row = 1; row < rows; row++) within -= (within >= length) & length;
  TIER_INDICES from[TIER_LANE_BITS];
  TIER_UNROLLED
  for (int level = 0; level < TIER_LANE_BITS; level++)
    from[level] = TIER_PART(lane)() - (within & ((2 << level) - 1)) + (1 << level) - 1;
  for (int64_t row = 0; row < span->lines; row += rows) {
    tier_cpu_items items = TIER_OWN(row_of)(span, row);
    items.count *= span->lines - row < rows ? span->lines - row : rows;
    tier_read_ahead(span->distance, items.in, 1);
    tier_prefetch_near(items.out, TIER_NEAR_AHEAD, 1);
    TIER_PACK pack;
    TIER_PART(load)(1, true, span, items, items.count < TIER_LANES, &pack);
    const bool are_plain = TIER_PART(are_plain)(1, &pack, TIER_PART(repeat)(TIER_PART(item_in)(pack, 0)));
    TIER_UNROLLED
    for (int level = 0; level < TIER_LANE_BITS; level++) {
      const TIER_PACK left = TIER_PART(permute)(pack, from[level]);
      if (level < levels) TIER_PART(combine_lanes)(1, are_plain, true, within & 1 << level, &left, &pack);
    }
    if (span->init) TIER_PART(prepend)(1, false, TIER_PART(repeat)(*(const TIER_CPU_ITEM *)span->init), &pack);
    TIER_PART(finish)(1, false, span, &pack, NULL, items, items.count < TIER_LANES);
  }
}

TIER_SIMD_OUTLINE void TIER_PART(scan_segments)(const tier_cpu_span *given) {
  const tier_cpu_span span = *given;
  if (!span.bounds && span.items.count <= TIER_LANES) {
    TIER_PART(scan_shared)(&span);
    return;
  }
  for (int64_t s = 0; s < span.lines; s++) {
    const tier_cpu_items one = span.bounds ? TIER_OWN(segment_of)(&span, s) : TIER_OWN(row_of)(&span, s);
    tier_read_ahead(span.distance, one.in, 4 * TIER_CACHE_LINE);
    tier_prefetch_near(one.out, TIER_NEAR_AHEAD, 4 * TIER_CACHE_LINE);
    TIER_PART(scan_whole)(given, &one);
  }
}
#endif
