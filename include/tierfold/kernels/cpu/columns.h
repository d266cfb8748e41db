/* Template: columns. Each lane has a line of its own, so nothing is shuffled, and a slot of the carries is an array of
 * packs. Rows go a group at a time where they are an aligned block, and else one by one. */

TIER_SIMD_INLINE TIER_PACK *TIER_PART(slot)(const tier_cpu_carries *carries, int level, int64_t column) {
  return (TIER_PACK *)(carries->slots + level * carries->pitch) + (uint64_t)column / TIER_LANES;
}

TIER_SIMD_INLINE void TIER_PART(push_pack)(const tier_cpu_carries *carries, int64_t column, int level,
                                           TIER_PACK total) {
  for (; carries->count >> level & 1; level++) {
    const TIER_PACK left = *TIER_PART(slot)(carries, level, column);
    TIER_PART(combine)(1, false, &left, &total);
  }
  *TIER_PART(slot)(carries, level, column) = total;
}

/* Takes n rows from `row`, across all columns. */
TIER_SIMD_INLINE void TIER_PART(take_rows)(int n, bool scans, const tier_cpu_span *span, int64_t row,
                                           const tier_cpu_carries *carries) {
  enum { size = sizeof(TIER_OWN(input)) };
  const int level = n > 1 ? TIER_PACK_BITS : 0;
  tier_cpu_items rows = TIER_OWN(row_of)(span, row);
  rows.place += row * span->place_step;
  const int64_t ahead = n * span->in_pitch * (span->lines * size * n < TIER_FAR_AHEAD / 2 ? 8 : 1);
  for (int64_t column = 0; column < span->lines; column += TIER_LANES) {
    tier_cpu_items items = TIER_OWN(part_of)(span, rows, column, span->lines - column);
    items.place = rows.place;
    const bool is_partial = items.count < TIER_LANES;
    if (span->is_far && column * size % TIER_CACHE_LINE == 0) {
      TIER_UNROLLED
      for (int v = 0; v < n; v++) tier_prefetch(items.in, ahead + v * span->in_pitch, 1);
    }
    TIER_PACK packs[TIER_PACKS];
    TIER_PART(load)(n, true, span, items, is_partial, packs);
    if (!scans) {
      TIER_PART(push_pack)(carries, column, level, TIER_PART(merge)(level, false, packs));
      continue;
    }

    const TIER_PACK first = packs[0];
    bool are_plain = TIER_PART(are_plain)(n, packs, first);
    TIER_PART(scan_group)(n, true, are_plain, packs);
    const TIER_PACK total = packs[n - 1];
    for (uint64_t lefts = (uint64_t)carries->count | (span->init ? TIER_INIT_BIT : 0); lefts; lefts &= lefts - 1) {
      const TIER_PACK left = lefts == TIER_INIT_BIT ? TIER_PART(repeat)(*(const TIER_CPU_ITEM *)span->init)
                                                    : *TIER_PART(slot)(carries, tier_low_bit((int64_t)lefts), column);
      are_plain = are_plain && TIER_PART(are_plain)(1, &left, first);
      TIER_PART(prepend)(n, are_plain, left, packs);
    }
    TIER_PART(push_pack)(carries, column, level, total);
    TIER_PART(finish)(n, true, span, packs, NULL, items, is_partial);
  }
}

TIER_SIMD_INLINE void TIER_PART(take_all_rows)(bool scans, tier_cpu_span span, tier_cpu_carries carries) {
  const tier_form form = *span.form;
  span.form = &form;
  for (int64_t row = 0, rows; row < span.items.count; row += rows, carries.count += rows) {
    rows = span.items.count - row < TIER_PACKS || carries.count % TIER_PACKS ? 1 : TIER_PACKS;
    if (rows == 1)
      TIER_PART(take_rows)(1, scans, &span, row, &carries);
    else
      TIER_PART(take_rows)(TIER_PACKS, scans, &span, row, &carries);
  }
}

TIER_SIMD_OUTLINE void TIER_PART(reduce_columns)(const tier_cpu_span *span, const tier_cpu_carries *carries) {
  TIER_PART(take_all_rows)(false, *span, *carries);
}

TIER_SIMD_OUTLINE void TIER_PART(scan_columns)(const tier_cpu_span *span, const tier_cpu_carries *carries) {
  TIER_PART(take_all_rows)(true, *span, *carries);
}

TIER_SIMD_OUTLINE void TIER_PART(finish_columns)(const tier_cpu_span *span, const tier_cpu_carries *carries) {
  int64_t counts[TIER_LANES];
  for (int i = 0; i < TIER_LANES; i++) counts[i] = span->items.count;
  for (int64_t column = 0; column < span->lines; column += TIER_LANES) {
    TIER_PACK total = *TIER_PART(slot)(carries, tier_low_bit(carries->count), column);
    for (int64_t lefts = carries->count; lefts &= lefts - 1;)
      TIER_PART(prepend)(1, false, *TIER_PART(slot)(carries, tier_low_bit(lefts), column), &total);
    TIER_PART(finish_results)(span, &total, counts, column);
  }
}

TIER_SIMD_OUTLINE void TIER_PART(push_columns)(const tier_cpu_carries *carries, int64_t lines, int level,
                                               const void *totals) {
  for (int64_t column = 0; column < lines; column += TIER_LANES)
    TIER_PART(push_pack)(carries, column, level, ((const TIER_PACK *)totals)[column / TIER_LANES]);
}
