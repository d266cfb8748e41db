/* Template: totals of a line's blocks, and of whole segments.
 *
 * Two packs become one when each pair of neighbours is combined. Repeated, that leaves one pack with the same tree as
 * all that went into it. A ragged end is padded with the neutral item. */

/* Splits two packs into the left and the right items of their pairs. Stages take the cheapest shuffles, and so leave
 * the results out of order. */
TIER_SIMD_INLINE void TIER_PART(split)(int stage, TIER_PACK a, TIER_PACK b, TIER_PACK *left, TIER_PACK *right) {
  const TIER_INDICES lane = TIER_PART(lane)();
  if (!stage) TIER_EACH_WORD(a.words[w] = TIER_MOVE(held)(a.words[w]), b.words[w] = TIER_MOVE(held)(b.words[w]));
#if TIER_BYTES == 64 && defined(TIER_COMMUTES)
  /* A pair may come in either order, so one of the two is only a blend. */
  const int bit = 1 << stage;
  TIER_EACH_WORD(left->words[w] = TIER_MOVE(blend)(bit * TIER_WORD_SIZE / 4, b.words[w], a.words[w]));
  *right = TIER_PART(shuffle)(a, b, (lane ^ bit) + (((lane & bit) != 0) & TIER_LANES));
#elif TIER_BYTES == 32
  /* AVX2 keeps to the halves of a vector, until only those are left to pair. */
  const int half = TIER_LANES / 2;
  const bool pairs_halves = stage % TIER_LANE_BITS == TIER_LANE_BITS - 1;
  TIER_INDICES from = lane + (lane & half);
  if (!pairs_halves) from = (lane & half) + (2 * lane & (half - 1)) + (((lane & half / 2) != 0) & TIER_LANES);
  *left = TIER_PART(shuffle)(a, b, from);
  *right = TIER_PART(shuffle)(a, b, from + (pairs_halves ? half : 1));
  if (pairs_halves && TIER_OWN(commutes)) {
    TIER_EACH_WORD(left->words[w] = TIER_MOVE(blend)(4, b.words[w], a.words[w]));
    *right = TIER_PART(shuffle)(a, b, lane + half);
  }
#else
  *left = TIER_PART(shuffle)(a, b, 2 * lane);
  *right = TIER_PART(shuffle)(a, b, 2 * lane + 1);
#endif
}

TIER_SIMD_INLINE TIER_PACK TIER_PART(put_in_order)(int stages, TIER_PACK pack) {
  stages %= TIER_LANE_BITS;
  if (!stages) return pack;
  const int rest = TIER_LANE_BITS - stages; /* bits that count within what one of the packs has become */
  const TIER_INDICES which = TIER_PART(lane)() >> rest, within = TIER_PART(lane)() & ((1 << rest) - 1);
#if TIER_BYTES == 64 && defined(TIER_COMMUTES)
  return TIER_PART(permute)(pack, within << stages | which);
#elif TIER_BYTES == 32
  const TIER_INDICES half = within >> (rest - 1);
  return TIER_PART(permute)(pack, half << (TIER_LANE_BITS - 1) | which << (rest - 1) | (within ^ half << (rest - 1)));
#else
  return TIER_PART(permute)(pack, which << rest | within);
#endif
}

TIER_SIMD_INLINE void TIER_PART(halve)(int stage, int n, bool in_order, bool are_plain, TIER_PACK *packs) {
  TIER_PACK left[TIER_PACKS / 2], right[TIER_PACKS / 2];
  TIER_UNROLLED
  for (int v = 0; v < n / 2; v++) {
    left[v] = packs[v + v];
    right[v] = packs[v + v + 1];
    if (in_order) TIER_PART(split)(stage, left[v], right[v], &left[v], &right[v]);
  }
  TIER_PART(combine)(n / 2, are_plain, left, right);
  TIER_UNROLLED
  for (int v = 0; v < n / 2; v++) packs[v] = right[v];
}

/* Makes one pack of 2^stages. Unless `in_order`, each lane is combined with the same lane of the others. */
TIER_SIMD_INLINE TIER_PACK TIER_PART(merge)(int stages, bool in_order, const TIER_PACK *given) {
  TIER_PACK packs[TIER_PACKS];
  TIER_UNROLLED
  for (int v = 0; v < 1 << stages; v++) TIER_PART(copy)(packs + v, given + v);
  const TIER_PACK first = in_order ? TIER_PART(repeat)(TIER_PART(item_in)(packs[0], 0)) : packs[0];
  const bool are_plain = TIER_PART(are_plain)(1 << stages, packs, first);
  if (stages > 0) TIER_PART(halve)(0, 1 << stages, in_order, are_plain, packs);
  if (stages > 1) TIER_PART(halve)(1, 1 << stages >> 1, in_order, are_plain, packs);
  if (stages > 2) TIER_PART(halve)(2, 1 << stages >> 2, in_order, are_plain, packs);
  return in_order ? TIER_PART(put_in_order)(stages, packs[0]) : packs[0];
}

TIER_SIMD_INLINE TIER_PACK TIER_PART(neutral_beyond)(int skipped, int count, TIER_PACK pack) {
#ifdef TIER_NEUTRAL
  const TIER_PACK neutral = TIER_PART(repeat)(TIER_NEUTRAL);
  TIER_EACH_WORD(pack.words[w] = TIER_MOVE(keep_first)(skipped * (TIER_WORD_SIZE / 4), count * (TIER_WORD_SIZE / 4),
                                                       pack.words[w], neutral.words[w]));
#endif
  (void)skipped, (void)count;
  return pack;
}

/* Sets the packs [begin, end). Only an operator with a neutral item has any such. */
TIER_SIMD_INLINE void TIER_PART(pad)(TIER_PACK *packs, int begin, int end) {
#ifdef TIER_NEUTRAL
  TIER_ROLLED
  for (; begin < end; begin++) packs[begin] = TIER_PART(repeat)(TIER_NEUTRAL);
#endif
  (void)packs, (void)begin, (void)end;
}

/* Makes one pack of every 2^stages, in order and in place. There must be room for whole groups. */
TIER_SIMD_OUTLINE void TIER_PART(merge_all)(TIER_PACK *packs, int count, int stages) {
  for (; stages > 0; stages -= TIER_PACK_BITS, count >>= TIER_PACK_BITS) {
    const int each = stages < TIER_PACK_BITS ? 1 << stages : TIER_PACKS;
    TIER_PART(pad)(packs, count, (count + each - 1) & -each);
    count = (count + each - 1) & -each;
    TIER_PACK *next = packs;
    for (int v = 0; each == TIER_PACKS && v < count; v += each)
      *next++ = TIER_PART(merge)(TIER_PACK_BITS, true, packs + v);
    for (int v = 0; TIER_PACKS > 4 && each == 4 && v < count; v += each) *next++ = TIER_PART(merge)(2, true, packs + v);
    for (int v = 0; each == 2 && v < count; v += each) *next++ = TIER_PART(merge)(1, true, packs + v);
  }
}

/* At most a pack of items. */
TIER_SIMD_INLINE TIER_PACK TIER_PART(load_padded)(const tier_cpu_span *span, tier_cpu_items items) {
  TIER_PACK pack;
  TIER_PART(load)(1, false, span, items, TIER_PADS, &pack);
  return TIER_PART(neutral_beyond)(0, (int)items.count, pack);
}

/* One pack of a group. `list` has the offsets of its pieces, or NULL. */
TIER_SIMD_INLINE TIER_PACK TIER_PART(shrink_group)(const tier_cpu_span *span, tier_cpu_items group, const int64_t *list,
                                                   bool is_partial) {
  const TIER_PART(offsets) offsets = {list, NULL};
  TIER_PACK packs[TIER_PACKS];
  TIER_PART(load_any)(TIER_PACKS, false, false, span, group, offsets, is_partial, packs);
  if (__builtin_expect(is_partial, false)) {
    const int count = (int)tier_conceal(group.count);
    TIER_UNROLLED
    for (int v = 0; v < TIER_PACKS; v++) packs[v] = TIER_PART(neutral_beyond)(v * TIER_LANES, count, packs[v]);
  }
  if (TIER_IN_ANY_ORDER || is_partial || !TIER_PART(splits_pairs)(span))
    return TIER_PART(merge)(TIER_PACK_BITS, !TIER_IN_ANY_ORDER, packs);
  TIER_PART(halve)(0, TIER_PACKS, false, false, packs);
  return TIER_PART(merge)(TIER_PACK_BITS - 1, true, packs);
}

/* The same for the whole groups of items that lie in a row as they are. A cheap operator's loop is so short that tests
 * for anything else would show, so `is_far` is a constant. Returns how many items it took. */
TIER_SIMD_INLINE int64_t TIER_PART(shrink_plainly)(bool is_far, tier_cpu_span span, tier_cpu_items items,
                                                   ptrdiff_t gaps, TIER_PACK *merged) {
  enum { group_items = TIER_PACKS * TIER_LANES, bytes = group_items * sizeof(TIER_OWN(input)) };
  span.has_halves = false;
  const int64_t whole = items.count & -group_items;
  TIER_ROLLED
  for (int64_t at = 0; at < whole; at += group_items) {
    const tier_cpu_items group = TIER_OWN(part_of)(&span, items, at, group_items);
    if (is_far)
      TIER_OWN(read_ahead)(&span, group, gaps, bytes);
    else if (TIER_BYTES == 32 && !TIER_OWN(takes_second))
      tier_prefetch_near(group.in, TIER_NEAR_AHEAD, bytes);
    *merged++ = TIER_PART(shrink_group)(&span, group, NULL, false);
  }
  return whole;
}

/* Makes a pack of each group of the items; or, where their order changes nothing, one pack of all. Returns how many.
 * Prefetches skip so many bytes of `gaps`. */
TIER_SIMD_INLINE int TIER_PART(shrink_row)(const tier_cpu_span *span, tier_cpu_items items, ptrdiff_t gaps,
                                           TIER_PACK *packs) {
  enum { group_items = TIER_PACKS * TIER_LANES, bytes = group_items * sizeof(TIER_OWN(input)) };
  const int64_t *list = TIER_OWN(cpu_lists) ? span->offsets : NULL;
  TIER_PACK *merged = packs;
  int64_t at = 0;
  if (TIER_WORDS == 1 && !TIER_IN_ANY_ORDER && !list && !TIER_PART(has_halves)(span)) {
    at = span->distance ? TIER_PART(shrink_plainly)(true, *span, items, gaps, merged)
                        : TIER_PART(shrink_plainly)(false, *span, items, 0, merged);
    merged += (uint64_t)at / group_items;
  }
  if (list) list += (items.in - span->items.in) / TIER_CPU_PIECE;
  TIER_PACK all = {{{0}}};
  TIER_ROLLED
  for (; at < items.count; at += group_items) {
    tier_cpu_items group = TIER_OWN(part_of)(span, items, at, items.count - at);
    if (list) group.in = span->items.in;
    if (span->distance)
      TIER_OWN(read_ahead)(span, group, list ? list[TIER_CPU_LISTED_AHEAD] - TIER_FAR_AHEAD : gaps, bytes);
    TIER_PACK one = TIER_PART(shrink_group)(span, group, list, TIER_PADS && group.count < group_items);
    if (list) list += group_items * TIER_OWN(cpu_in_size)(span) / TIER_CPU_PIECE;
    if (TIER_IN_ANY_ORDER && at) TIER_PART(combine)(1, false, &all, &one);
    all = one;
    if (!TIER_IN_ANY_ORDER) *merged++ = one;
  }
  if (TIER_IN_ANY_ORDER) *merged++ = all;
  return (int)(merged - packs);
}

/* The same for the items of several rows. All but the last are padded to `each` packs. */
TIER_SIMD_OUTLINE void TIER_PART(shrink_groups)(const tier_cpu_span *given_span, const tier_cpu_items *given, int rows,
                                                int each, TIER_PACK *merged) {
  const tier_form form = *given_span->form;
  tier_cpu_span span = *given_span;
  span.form = &form;
  tier_cpu_items items = TIER_OWN(part_of)(&span, *given, 0, given->count);
  const int64_t bytes = items.count * TIER_OWN(cpu_in_size)(&span);
  const ptrdiff_t gaps =
      rows > 1 && span.distance ? (span.in_pitch - bytes) * (TIER_FAR_AHEAD >> tier_high_bit(bytes)) : 0;
  for (;; merged += each, items.in += span.in_pitch, items.second += TIER_OWN(takes_second) ? span.second_pitch : 0) {
    const int made = TIER_PART(shrink_row)(&span, items, gaps, merged);
    if (!--rows) return;
    TIER_PART(pad)(merged, made, each);
  }
}

/* For each of some rows, a pack with the tree of more than a group of items. */
TIER_SIMD_OUTLINE void TIER_PART(shrink_many)(const tier_cpu_span *span, const tier_cpu_items *items, int rows,
                                              TIER_PACK *shrunk) {
  enum { part_bits = 2 * TIER_PACK_BITS, group_level = TIER_PACK_BITS + TIER_LANE_BITS };
  const int stages = tier_high_bit(items->count - 1) + 1 - group_level, lower = (stages - 1) / part_bits * part_bits;
  const int64_t each = (int64_t)1 << (group_level + lower);
  const int count = (int)((items->count - 1) >> (group_level + lower)) + 1;
  TIER_PACK parts[1 << part_bits];
  for (int row = 0, together; row < rows; row += together) {
    tier_cpu_items own = TIER_OWN(part_of)(span, *items, 0, items->count); /* a whole copy would stall */
    if (row) own.in += row * span->in_pitch, own.second += TIER_OWN(takes_second) ? row * span->second_pitch : 0;
    together = (int)tier_within(lower ? 1 : 1 << part_bits >> stages, 1, rows - row);
    if (!lower) TIER_PART(shrink_groups)(span, &own, together, 1 << stages, parts);
    for (int64_t at = 0, i = 0; lower && i < count; i++, at += each) {
      const tier_cpu_items part = TIER_OWN(part_of)(span, own, at, own.count - at < each ? own.count - at : each);
      if (part.count > 1 << group_level)
        TIER_PART(shrink_many)(span, &part, 1, parts + i);
      else
        TIER_PART(shrink_groups)(span, &part, 1, 1, parts + i);
    }
    TIER_PART(merge_all)(parts, ((together - 1) << (stages - lower)) + count, stages - lower);
    TIER_ROLLED
    for (int i = 0; i < together; i++) TIER_PART(copy)(shrunk + row + i, parts + i);
  }
}

/* The same for any items. */
TIER_SIMD_INLINE void TIER_PART(shrink)(const tier_cpu_span *span, const tier_cpu_items *items, int rows,
                                        TIER_PACK *shrunk) {
  if (!TIER_IN_ANY_ORDER && items->count > (int64_t)TIER_PACKS * TIER_LANES)
    TIER_PART(shrink_many)(span, items, rows, shrunk);
  else
    TIER_PART(shrink_groups)(span, items, rows, 1, shrunk);
}

/* Each step leaves every pair's total in both its lanes. */
TIER_SIMD_INLINE TIER_PACK TIER_PART(join_lanes)(int bit, TIER_PACK pack) {
  const TIER_INDICES lane = TIER_PART(lane)();
  const TIER_PACK left = TIER_PART(permute)(pack, TIER_OWN(commutes) ? lane ^ bit : lane & ~bit);
  if (!TIER_OWN(commutes)) pack = TIER_PART(permute)(pack, lane | bit);
  TIER_PART(combine)(1, false, &left, &pack);
  return pack;
}

TIER_SIMD_INLINE TIER_CPU_ITEM TIER_PART(total_of)(const tier_cpu_span *span, tier_cpu_items items) {
  TIER_PACK pack;
  if (TIER_PADS && items.count <= TIER_LANES) {
    pack = TIER_PART(load_padded)(span, items);
  } else {
    const tier_cpu_items many = items;
    TIER_PACK shrunk;
    TIER_PART(shrink)(span, &many, 1, &shrunk);
    TIER_PART(copy)(&pack, &shrunk);
  }
  pack = TIER_PART(join_lanes)(1, pack);
  if (TIER_LANES > 2) pack = TIER_PART(join_lanes)(2, pack);
  if (TIER_LANES > 4) pack = TIER_PART(join_lanes)(4, pack);
  if (TIER_LANES > 8) pack = TIER_PART(join_lanes)(8, pack);
  return TIER_PART(item_in)(pack, 0);
}

TIER_SIMD_OUTLINE void TIER_PART(reduce)(const tier_cpu_span *span, tier_carry *carry) {
  for (int64_t at = 0, count = span->items.count; at < span->items.count; at += count) {
    const int level =
        carry ? tier_next_block(carry->count, span->items.count - at, TIER_PADS && span->closes, &count) : 0;
    TIER_CPU_ITEM total = TIER_PART(total_of)(span, TIER_OWN(part_of)(span, span->items, at, count));
    if (carry) {
      TIER_OWN(cpu_push)(carry, level, total);
      continue;
    }
    if (span->init) total = TIER_OWN(combine)(*(const TIER_CPU_ITEM *)span->init, total);
    TIER_OWN(finish_at)(span->form, total, count, false, span->items.out, 0);
    return;
  }
}

/* Writes the results of a pack of lines from `first`, whose totals lack only the initial value. */
TIER_SIMD_INLINE void TIER_PART(finish_results)(const tier_cpu_span *span, const TIER_PACK *given,
                                                const int64_t *counts, int64_t first) {
  TIER_PACK totals;
  TIER_PART(copy)(&totals, given);
  if (span->init) TIER_PART(prepend)(1, false, TIER_PART(repeat)(*(const TIER_CPU_ITEM *)span->init), &totals);
  const tier_cpu_items results = TIER_OWN(part_of)(span, span->items, first, span->lines - first);
  TIER_PART(finish)(1, false, span, &totals, counts, results, results.count < TIER_LANES);
}

#ifdef TIER_NEUTRAL
/* Makes packs of `wanted` rows from `first`, each of which takes 2^level lanes. */
TIER_SIMD_INLINE void TIER_PART(spread_rows)(const tier_cpu_span *span, int64_t first, int wanted, int level,
                                             TIER_PACK *packs) {
  const int length = (int)span->items.count, lanes = 1 << level;
  const int lines = span->lines - first < wanted ? (int)(span->lines - first) : wanted;
  const int rows = level < TIER_LANE_BITS ? TIER_LANES >> level : 1, each = rows * lanes / TIER_LANES;
  const int ahead = span->distance ? 2 * wanted : 0;
  const TIER_INDICES within = TIER_PART(lane)() & (lanes - 1), from = (TIER_PART(lane)() >> level) * length + within;
  for (int v = 0; v < each; v++) {
    const int count = rows * length - v * TIER_LANES;
    const TIER_INDICES is_real = within < length - v * TIER_LANES;
    TIER_PACK *pack = packs + v;
    int row = 0;
    tier_cpu_span part = *span;
    part.items = TIER_OWN(part_of)(span, TIER_OWN(row_of)(span, first), (int64_t)v * TIER_LANES, count);
    for (; count >= TIER_LANES && row < lines; row += rows, pack += each) {
      TIER_OWN(prefetch_row)(&part, row, ahead);
      TIER_PART(load)(1, false, span, TIER_OWN(row_of)(&part, row), false, pack);
    }
    for (; count > 0 && row < lines; row += rows, pack += each) {
      TIER_PACK some;
      TIER_OWN(prefetch_row)(&part, row, ahead);
      TIER_PART(load)(1, false, span, TIER_OWN(row_of)(&part, row), true, &some);
      *pack = TIER_PART(choose)(is_real, TIER_PART(permute)(some, from), TIER_PART(repeat)(TIER_NEUTRAL));
    }
    TIER_ROLLED
    for (; row < wanted; row += rows, pack += each) *pack = TIER_PART(repeat)(TIER_NEUTRAL);
  }
}

/* Makes a pack of each of TIER_LANES segments from `first`, and says if one has no items. */
TIER_SIMD_OUTLINE bool TIER_PART(shrink_each)(const tier_cpu_span *given, int64_t first, int64_t *counts,
                                              TIER_PACK *packs) {
  const tier_cpu_span span = *given;
  const int lines = span.lines - first < TIER_LANES ? (int)(span.lines - first) : TIER_LANES;
  int64_t any_is_empty = 0;
  unsigned are_long = 0;
  if (!span.bounds) {
    const tier_cpu_items row = TIER_OWN(row_of)(given, first);
    TIER_PART(shrink)(given, &row, lines, packs);
  }
  for (int i = 0; span.bounds && i < lines; i++) { /* with no branch that lengths could mislead */
    tier_cpu_items one = TIER_OWN(segment_of)(&span, first + i);
    counts[i] = one.count;
    any_is_empty |= one.count - 1;
    are_long |= (unsigned)(one.count > TIER_LANES) << i;
    one.count = one.count > TIER_LANES ? 0 : one.count;
    tier_prefetch(one.in, TIER_FAR_AHEAD, 1);
    packs[i] = TIER_PART(load_padded)(&span, one);
  }
  for (; are_long; are_long &= are_long - 1) {
    const int i = __builtin_ctz(are_long);
    const tier_cpu_items one = TIER_OWN(segment_of)(given, first + i);
    TIER_PART(shrink)(given, &one, 1, packs + i);
  }
  TIER_ROLLED
  for (int i = lines; i < TIER_LANES; i++) TIER_PART(copy)(packs + i, packs);
  return any_is_empty < 0;
}

enum { TIER_PART(room_bits) = TIER_PACK_BITS + 4 };

/* Each TIER_LANES segments from `first` become 2^stages packs, and those one pack of their totals. Returns how many of
 * those it made, which is at most `most`. */
TIER_SIMD_OUTLINE int64_t TIER_PART(total_segments)(const tier_cpu_span *given, int64_t first, int64_t most,
                                                    int64_t *counts, bool *any_is_empty, TIER_PACK *packs) {
  const tier_cpu_span span = *given;
  const int64_t length = span.items.count, whole = tier_within((span.lines - first) / TIER_LANES, 0, most);
  const int level = span.bounds ? (int)TIER_LEVELS : tier_high_bit(2 * length - 1), room = 1 << TIER_PART(room_bits);
  /* Rows that are aligned blocks of a longer line go through its first stages together, if those keep their order. */
  const bool are_blocks = level >= TIER_PACK_BITS && level <= TIER_PART(room_bits) + TIER_PACK_BITS &&
                          length == 1 << level && TIER_OWN(rows_adjoin)(&span) && !TIER_IN_ANY_ORDER;
  int stages = TIER_LANE_BITS;
  int64_t results = 1;
  if (are_blocks && whole) {
    stages = level - TIER_PACK_BITS;
    results = tier_within(room / 2 >> stages, 1, whole);
    const tier_cpu_items blocks = TIER_OWN(part_of)(&span, span.items, first * length, length * results * TIER_LANES);
    TIER_PART(shrink_groups)(given, &blocks, 1, 1, packs);
  } else if (level <= TIER_LANE_BITS + (TIER_IN_ANY_ORDER ? 2 : TIER_PACK_BITS)) {
    if (level > stages || (whole && TIER_OWN(rows_adjoin)(&span))) stages = level;
    if (whole) results = tier_within(room / 2 >> stages, 1, whole);
    TIER_PART(spread_rows)(&span, first, (int)results * TIER_LANES, stages, packs);
  } else {
    *any_is_empty = TIER_PART(shrink_each)(given, first, counts, packs);
  }
  TIER_PART(merge_all)(packs, (int)results << stages, stages);
  return results;
}

/* The items of each row that are better taken apart from those before them, which are one block, than padded. */
TIER_SIMD_INLINE int64_t TIER_PART(tail_of)(const tier_cpu_span *span) {
  if (span->bounds || TIER_IN_ANY_ORDER || span->items.count <= (int64_t)4 * TIER_LANES) return 0;
  const int64_t head = (int64_t)1 << tier_high_bit(span->items.count), tail = span->items.count - head;
  return 2 * tail <= head && 2 * tail <= (int64_t)TIER_PACKS * TIER_LANES ? tail : 0;
}

TIER_SIMD_OUTLINE void TIER_PART(reduce_segments)(const tier_cpu_span *given) {
  const tier_cpu_span span = *given;
  const int64_t length = span.items.count, tail = TIER_PART(tail_of)(&span);
  tier_cpu_span parts[2] = {span, span};
  parts[0].items.count -= tail;
  parts[1].items = TIER_OWN(part_of)(&span, span.items, length - tail, tail);
  int64_t counts[TIER_LANES];
  for (int i = 0; i < TIER_LANES; i++) counts[i] = length;
  for (int64_t first = 0, results; first < span.lines; first += results * TIER_LANES) {
    TIER_PACK packs[(1 << TIER_PART(room_bits)) + 1];
    bool any_is_empty = false;
    results = TIER_PART(total_segments)(parts, first, tail ? 1 : span.lines, counts, &any_is_empty, packs);
    if (tail) {
      TIER_PART(total_segments)(parts + 1, first, 1, counts, &any_is_empty, packs + 1);
      TIER_PART(combine)(1, false, packs, packs + 1);
    }
    for (int64_t i = 0; i < results; i++)
      TIER_PART(finish_results)(&span, packs + (tail ? 1 : i), counts, first + i * TIER_LANES);
    for (int64_t s = first; any_is_empty && s < first + TIER_LANES && s < span.lines; s++)
      if (!counts[s - first]) ((TIER_OWN(output) *)span.items.out)[s] = *(const TIER_OWN(output) *)span.empty;
  }
}
#endif
