/* Template: columns. Each lane has a line of its own, so nothing is shuffled. Rows go a group at a time where they are
 * an aligned block, and else one by one, or in a reduce two by two. */

TIER_SIMD_INLINE TIER_PACK TIER_PART(read_slot)(const char *slot, int64_t pitch, int64_t column) {
  const int64_t plane = (int64_t)((uint64_t)pitch / TIER_WORDS);
  TIER_PACK pack;
  TIER_EACH_WORD(pack.words[w] = *(const TIER_VECTOR *)(slot + w * plane + column * TIER_WORD_SIZE));
  return pack;
}

TIER_SIMD_INLINE void TIER_PART(write_slot)(char *slot, int64_t pitch, int64_t column, TIER_PACK pack) {
  const int64_t plane = (int64_t)((uint64_t)pitch / TIER_WORDS);
  TIER_EACH_WORD(*(TIER_VECTOR *)(slot + w * plane + column * TIER_WORD_SIZE) = pack.words[w]);
}

TIER_SIMD_INLINE TIER_PACK TIER_PART(block)(const tier_cpu_carries *carries, int level, int64_t column) {
  return TIER_PART(read_slot)(carries->slots + level * carries->pitch, carries->pitch, column);
}

/* Appends the totals of 2^level rows. */
TIER_SIMD_INLINE void TIER_PART(push_pack)(const tier_cpu_carries *carries, int64_t column, int level,
                                           TIER_PACK total) {
  char *closed = carries->slots + (level + tier_low_bit(~carries->count >> level)) * carries->pitch;
  for (const char *slot = carries->slots + level * carries->pitch; slot != closed; slot += carries->pitch) {
    const TIER_PACK left = TIER_PART(read_slot)(slot, carries->pitch, column);
    TIER_PART(combine)(1, false, &left, &total);
  }
  TIER_PART(write_slot)(closed, carries->pitch, column, total);
}

#ifndef TIER_ONLY_REDUCES
/* Joins the lowest block of `lefts` to n rows. Returns whether they are still plain together with `first`. */
TIER_SIMD_INLINE bool TIER_PART(extend_rows)(int n, const tier_cpu_span *span, const tier_cpu_carries *carries,
                                             int64_t column, uint64_t lefts, bool are_plain, TIER_PACK first,
                                             TIER_PACK *packs) {
  const TIER_PACK left = lefts != TIER_INIT_BIT ? TIER_PART(block)(carries, tier_low_bit((int64_t)lefts), column)
                         : span->init           ? TIER_PART(repeat)(*(const TIER_CPU_ITEM *)span->init)
                                                : TIER_PART(read_slot)(carries->inits, carries->pitch, column);
  are_plain = are_plain && TIER_PART(are_plain)(1, &left, first);
  TIER_PART(prepend)(n, are_plain, left, packs);
  return are_plain;
}

/* Turns n rows of a pack of columns into their prefixes, and appends them. */
TIER_SIMD_INLINE void TIER_PART(scan_rows)(int n, const tier_cpu_span *span, const tier_cpu_carries *carries,
                                           int64_t column, TIER_PACK *packs) {
  const TIER_PACK first = packs[0];
  bool are_plain = TIER_PART(are_plain)(n, packs, first);
  TIER_PART(scan_group)(n, true, are_plain, packs);
  const TIER_PACK total = packs[n - 1];
  uint64_t lefts = (uint64_t)carries->count | (span->init || carries->inits ? TIER_INIT_BIT : 0);
  /* The last block goes apart, so that words which no output needs are not computed. In a recurrence those are the
   * longest products of factors, which are often subnormal and then very slow. */
  for (; TIER_WORDS > 1 ? lefts & (lefts - 1) : lefts; lefts &= lefts - 1)
    are_plain = TIER_PART(extend_rows)(n, span, carries, column, lefts, are_plain, first, packs);
  if (TIER_WORDS > 1 && lefts) TIER_PART(extend_rows)(n, span, carries, column, lefts, are_plain, first, packs);
  TIER_PART(push_pack)(carries, column, n > 1 ? TIER_PACK_BITS : 0, total);
}
#endif

/* The offsets of a group of rows that lie evenly apart. Read from memory, they leave the registers to the loop. */
typedef struct {
  int64_t in[TIER_PACKS], second[TIER_PACKS];
} TIER_PART(pitches);

TIER_SIMD_INLINE void TIER_PART(list_pitches)(const tier_cpu_span *span, TIER_PART(pitches) * even) {
  TIER_ROLLED
  for (int v = 0; v < TIER_PACKS; v++) {
    even->in[v] = v * span->in_pitch;
    if (TIER_OWN(takes_second)) even->second[v] = v * span->second_pitch;
  }
  __asm__("" : : "r"(even) : "memory");
}

/* Some rows of a span. */
typedef struct {
  tier_cpu_items first; /* whose inputs are where the offsets count from */
  TIER_PART(offsets) offsets;
} TIER_PART(rows);

TIER_SIMD_INLINE TIER_PART(rows)
    TIER_PART(rows_from)(const tier_cpu_span *span, const TIER_PART(pitches) * even, int64_t row) {
  TIER_PART(rows) rows = {TIER_OWN(row_of)(span, row), {even->in, even->second}};
  rows.first.place += row * span->place_step;
  if (span->offsets) rows.first.in = span->items.in, rows.offsets.in = span->offsets + row;
  return rows;
}

/* Fetches a pack of columns of later rows. From a cache the hardware does that, but AMD's not for masked loads. */
TIER_SIMD_INLINE void TIER_PART(prefetch_rows)(int n, const tier_cpu_span *span, const TIER_PART(rows) * rows,
                                               int64_t column, tier_cpu_items items) {
  const int64_t size = TIER_OWN(cpu_in_size)(span);
  if (span->distance == TIER_IN_RAM ? column * size % TIER_CACHE_LINE : span->in_pitch > TIER_NEAR_AHEAD / 4) return;
  const int64_t ahead = span->distance != TIER_IN_RAM
                            ? TIER_FAR_AHEAD / 2
                            : n * span->in_pitch * (span->lines * size * n < TIER_FAR_AHEAD / 2 ? 8 : 1);
  TIER_UNROLLED
  for (int v = 0; v < n; v++) {
    tier_prefetch(items.in + rows->offsets.in[v], ahead, 1);
    if (TIER_OWN(takes_second)) tier_prefetch(items.second + rows->offsets.second[v], ahead, 1);
  }
}

/* Loads a pack of columns of n rows, and returns their items in the first. */
TIER_SIMD_INLINE tier_cpu_items TIER_PART(load_rows)(int n, bool scans, const tier_cpu_span *span,
                                                     const TIER_PART(rows) * rows, int64_t column, TIER_PACK *packs) {
  tier_cpu_items items = TIER_OWN(part_of)(span, rows->first, column, span->lines - column);
  items.place = rows->first.place;
  const bool is_partial = items.count < TIER_LANES;
  if (__builtin_expect(span->distance > !is_partial, false)) TIER_PART(prefetch_rows)(n, span, rows, column, items);
  TIER_PART(load_any)(n, scans, true, span, items, rows->offsets, is_partial, packs);
  return items;
}

#ifndef TIER_ONLY_REDUCES
TIER_SIMD_INLINE void TIER_PART(scan_across)(int n, const tier_cpu_span *span, TIER_PART(rows) rows,
                                             const tier_cpu_carries *carries) {
  for (int64_t column = 0; column < span->lines; column += TIER_LANES) {
    TIER_PACK packs[TIER_PACKS];
    const tier_cpu_items items = TIER_PART(load_rows)(n, true, span, &rows, column, packs);
    TIER_PART(scan_rows)(n, span, carries, column, packs);
    TIER_PART(finish)(n, true, span, packs, NULL, items, items.count < TIER_LANES);
  }
}

TIER_SIMD_OUTLINE void TIER_PART(scan_columns)(const tier_cpu_span *given, const tier_cpu_carries *given_carries) {
  const tier_form form = *given->form;
  tier_cpu_span span = *given;
  span.form = &form;
  span.has_halves = false;
  tier_cpu_carries carries = *given_carries;
  TIER_PART(pitches) even;
  TIER_PART(list_pitches)(&span, &even);
  for (int64_t row = 0, rows; row < span.items.count; row += rows, carries.count += rows) {
    rows = span.items.count - row < TIER_PACKS || carries.count & (TIER_PACKS - 1) ? 1 : TIER_PACKS;
    if (rows == 1)
      TIER_PART(scan_across)(1, &span, TIER_PART(rows_from)(&span, &even, row), &carries);
    else
      TIER_PART(scan_across)(TIER_PACKS, &span, TIER_PART(rows_from)(&span, &even, row), &carries);
  }
}
#endif

/* Appends 2^stages rows; or unless they `are_whole`, only the first. */
TIER_SIMD_INLINE void TIER_PART(reduce_across)(int stages, bool are_whole, const tier_cpu_span *span,
                                               TIER_PART(rows) rows, const tier_cpu_carries *carries) {
  for (int64_t column = 0; column < span->lines; column += TIER_LANES) {
    TIER_PACK packs[TIER_PACKS];
    TIER_PART(load_rows)(1 << stages, false, span, &rows, column, packs);
    TIER_PART(push_pack)
    (carries, column, are_whole ? stages : 0, are_whole ? TIER_PART(merge)(stages, false, packs) : packs[0]);
  }
}

/* A single row takes the code for two, and is read twice. */
TIER_SIMD_OUTLINE void TIER_PART(reduce_columns)(const tier_cpu_span *given, const tier_cpu_carries *given_carries) {
  const tier_form form = *given->form;
  tier_cpu_span span = *given;
  span.form = &form;
  tier_cpu_carries carries = *given_carries;
  TIER_PART(pitches) even;
  TIER_PART(list_pitches)(&span, &even);
  for (int64_t row = 0, count; row < span.items.count; row += count, carries.count += count) {
    const int64_t rest = span.items.count - row;
    TIER_PART(rows) rows = TIER_PART(rows_from)(&span, &even, row);
    if (rest >= TIER_PACKS && !(carries.count & (TIER_PACKS - 1))) {
      count = TIER_PACKS;
      TIER_PART(reduce_across)(TIER_PACK_BITS, true, &span, rows, &carries);
      continue;
    }
    static const int64_t twice[2] = {0, 0};
    count = rest > 1 && !(carries.count & 1) ? 2 : 1;
    if (count == 1) rows.first.in += rows.offsets.in[0], rows.offsets.in = rows.offsets.second = twice;
    TIER_PART(reduce_across)(1, count == 2, &span, rows, &carries);
  }
}

/* The carries have a block, or initial values. */
TIER_SIMD_OUTLINE void TIER_PART(finish_columns)(const tier_cpu_span *given, const tier_cpu_carries *given_carries) {
  const tier_form form = *given->form;
  tier_cpu_span span = *given;
  span.form = &form;
  const tier_cpu_carries carries = *given_carries;
  int64_t counts[TIER_LANES];
  for (int i = 0; i < TIER_LANES; i++) counts[i] = span.items.count;
  const uint64_t all = (uint64_t)carries.count | (carries.inits ? TIER_INIT_BIT : 0);
  const char *lowest = carries.count ? carries.slots + tier_low_bit(carries.count) * carries.pitch : carries.inits;
  for (int64_t column = 0; column < span.lines; column += TIER_LANES) {
    TIER_PACK total = TIER_PART(read_slot)(lowest, carries.pitch, column);
    for (uint64_t lefts = all & (all - 1); lefts; lefts &= lefts - 1) {
      const TIER_PACK left = lefts == TIER_INIT_BIT ? TIER_PART(read_slot)(carries.inits, carries.pitch, column)
                                                    : TIER_PART(block)(&carries, tier_low_bit((int64_t)lefts), column);
      TIER_PART(prepend)(1, false, left, &total);
    }
    TIER_PART(finish_results)(&span, &total, counts, column);
  }
}

TIER_SIMD_OUTLINE void TIER_PART(join_columns)(const char *left, const char *right, char *result, int64_t pitch,
                                               int64_t lines) {
  for (int64_t column = 0; column < lines; column += TIER_LANES) {
    TIER_PACK both = TIER_PART(read_slot)(right, pitch, column);
    TIER_PART(prepend)(1, false, TIER_PART(read_slot)(left, pitch, column), &both);
    TIER_PART(write_slot)(result, pitch, column, both);
  }
}
