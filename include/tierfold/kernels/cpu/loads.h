/* Template: from inputs in memory to packs. */

/* Only reductions take halves, and for the library's size, not with SSE2. */
#if TIER_BYTES == 16 && defined(__x86_64__)
enum { TIER_PART(half_type) = TIER_NO_TYPE };
#else
enum { TIER_PART(half_type) = TIER_OWN(cpu_half_type) };
#endif

TIER_SIMD_INLINE bool TIER_PART(has_halves)(const tier_cpu_span *span) {
  return TIER_PART(half_type) != 0 && span->has_halves;
}

/* A pair of bf16 lies in one lane, and comes apart with no shuffle. So a whole group of a line is loaded with its even
 * items in the even packs, and its odd ones in the odd packs. */
TIER_SIMD_INLINE bool TIER_PART(splits_pairs)(const tier_cpu_span *span) {
  return TIER_WORD_SIZE == 4 && TIER_PART(has_halves)(span);
}

TIER_SIMD_INLINE void TIER_PART(read_whole)(int n, tier_cpu_way way, bool has_halves, const char *from,
                                            const int64_t *offsets, char *loaded) {
  enum { size = sizeof(TIER_OWN(input)), bytes = TIER_LANES * size };
  TIER_VECTOR *vectors = (TIER_VECTOR *)loaded;
  if (!has_halves) {
    TIER_MOVE(read)(loaded, way, from, offsets, n, bytes, false, 0);
    return;
  }
  TIER_UNROLLED
  for (int v = 0; v < n; v++) {
    if (size == 4 && n > 1 && way != TIER_CPU_BY_ROWS) {
      const TIER_INDICES pairs =
          (TIER_INDICES) * (const TIER_MOVE(unaligned) *)tier_cpu_piece(way, from, offsets, v / 2, bytes);
      vectors[v] = (TIER_VECTOR)(v & 1 ? pairs & -0x10000 : pairs << 16);
    } else {
      vectors[v] = TIER_MOVE(load_halves)(size, tier_cpu_piece(way, from, offsets, v, bytes / 2), false, 0, 0);
    }
  }
}

TIER_SIMD_INLINE void TIER_PART(read_partial)(int n, tier_cpu_way way, bool has_halves, const char *from,
                                              const int64_t *offsets, int count, char *some) {
  enum { size = sizeof(TIER_OWN(input)), bytes = TIER_LANES * size };
  if (n > 1 && way == TIER_CPU_IN_LINE) count = (int)tier_conceal(count);
  if (has_halves) {
    TIER_EACH_HALF_PIECE
    for (int v = 0; v < n; v++)
      ((TIER_VECTOR *)some)[v] = TIER_MOVE(load_halves)(size, tier_cpu_piece(way, from, offsets, v, bytes / 2), true,
                                                        way == TIER_CPU_BY_ROWS ? 0 : v * TIER_LANES, count);
  } else {
    TIER_MOVE(read)(some, way, from, offsets, n, bytes, true, count * (size / 4));
  }
  for (int64_t i = 0; !TIER_PADS && i < (int64_t)n * TIER_LANES; i++)
    if (i % TIER_LANES >= count) __builtin_memcpy(some + i * size, some + (i & -TIER_LANES) * size, size);
}

/* The inputs of n packs, from one array. A line that has `offsets` goes by that list. */
TIER_SIMD_INLINE void TIER_PART(read)(int n, bool of_columns, bool has_halves, const char *from, const int64_t *offsets,
                                      bool is_partial, int count, char *inputs) {
  enum { bytes = TIER_LANES * sizeof(TIER_OWN(input)) };
  const tier_cpu_way way = of_columns ? TIER_CPU_BY_ROWS : TIER_CPU_IN_LINE;
  const int moves = 2 * bytes == TIER_BYTES && n > 1 ? n / 2 : n, moved = n * bytes / moves; /* whole vectors */
  alignas(64) char some[TIER_PACKS * bytes + TIER_BYTES];
  alignas(64) char loaded[TIER_PACKS * bytes]; /* which no loop indexes, so the ways meet in registers */
  if (__builtin_expect(is_partial, false)) {
    TIER_PART(read_partial)(n, way, has_halves, from, offsets, count, some);
    TIER_MOVE(copy)(loaded, moved, some, moved, moves, moved);
  } else if (!of_columns && __builtin_expect(offsets != NULL, false)) {
    TIER_PART(read_whole)(n, TIER_CPU_BY_LIST, has_halves, from, offsets, loaded);
  } else {
    TIER_PART(read_whole)(n, way, has_halves, from, offsets, loaded);
  }
  TIER_MOVE(copy)(inputs, moved, loaded, moved, moves, moved);
}

/* Those of the pieces of a load, in each input. */
typedef struct {
  const int64_t *in, *second;
} TIER_PART(offsets);

/* Pack v has `count` - v * TIER_LANES items of a line; or, of columns, `count` items of row v. Other lanes hold what
 * zeros give or an item again, which is the first where the operator must not see zeros. */
TIER_SIMD_INLINE void TIER_PART(load_any)(int n, bool scans, bool of_columns, const tier_cpu_span *span,
                                          tier_cpu_items items, TIER_PART(offsets) offsets, bool is_partial,
                                          TIER_PACK *packs) {
  enum { size = sizeof(TIER_OWN(input)) };
  alignas(64) char inputs[2][size * TIER_PACKS * TIER_LANES];
  const bool has_halves = !scans && TIER_PART(has_halves)(span);
  const int count = (int)items.count;
  /* The compiler gives the loop vectors that its inputs fill, and items from half vectors would pass through memory. */
  const bool fills_up = n == 1 && 2 * size == TIER_WORD_SIZE && TIER_PADS && !TIER_OWN(takes_second) && TIER_BYTES > 16;
  if (fills_up)
    *(TIER_VECTOR *)inputs[0] =
        TIER_MOVE(load_some)(items.in + (of_columns ? offsets.in[0] : 0), 0, is_partial ? count : TIER_LANES);
  if (!fills_up) TIER_PART(read)(n, of_columns, has_halves, items.in, offsets.in, is_partial, count, inputs[0]);
  if (TIER_OWN(takes_second))
    TIER_PART(read)(n, of_columns, has_halves, items.second, offsets.second, is_partial, count, inputs[1]);
#if defined(__clang__) && (defined(TIER_LOAD) || defined(TIER_LOAD_WITH))
  /* If clang knew the first input, it would carry each into the next round, and not vectorise. */
  __asm__("" : "+m"(inputs));
#endif
  const tier_form form = *span->form;
  const int64_t sign = span->place_step >> 1;
  TIER_PART(arrays) made;
  TIER_EACH_LANE
  for (int64_t i = 0; i < (int64_t)(n + fills_up) * TIER_LANES; i++) {
    const int64_t place = items.place - sign + ((of_columns ? i >> TIER_LANE_BITS : i) ^ sign);
    TIER_PART(set_item)(&made, (int)i, TIER_OWN(load_at)(&form, inputs[0], inputs[1], i, place));
  }
  TIER_PART(to_packs)(n, &made, packs);
}

/* Neighbours in a line. */
TIER_SIMD_INLINE void TIER_PART(load)(int n, bool scans, const tier_cpu_span *span, tier_cpu_items items,
                                      bool is_partial, TIER_PACK *packs) {
  const TIER_PART(offsets) none = {NULL, NULL};
  TIER_PART(load_any)(n, scans, false, span, items, none, is_partial, packs);
}
