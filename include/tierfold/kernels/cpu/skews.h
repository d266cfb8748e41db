/* Template: the blocks of a line whose stretches lie side by side as columns, as those of a transposed array do.
 *
 * A column that starts at an odd position pairs each even row with the one before it, and not with the one after:
 *
 *   row           -1  0  1  2  3
 *   even start        [  ]  [  ]
 *   odd start     [   ]  [  ]
 *
 * The next bit of its position says the same for those pairs, and so on up. So every lane has its own tree, for one
 * blend more than a plain column takes, and nothing is transposed. */

/* Makes n / 2 blocks of the next level from n of this one. */
TIER_SIMD_INLINE void TIER_PART(pair_up)(int n, int level, const tier_cpu_skews *all, int64_t column,
                                         TIER_PACK *packs) {
  const TIER_INDICES skews = (TIER_INDICES) * (const TIER_VECTOR *)(all->skews + column * TIER_WORD_SIZE);
  const TIER_INDICES is_odd = skews << (31 - level) >> 31;
  char *held = all->held + level * all->carries.pitch;
  TIER_PACK before = TIER_PART(read_slot)(held, all->carries.pitch, column), left[TIER_PACKS / 2],
            right[TIER_PACKS / 2];
  TIER_UNROLLED
  for (int v = 0; v < n / 2; v++) {
    const TIER_PACK even = packs[v + v], after = packs[v + v + 1];
    left[v] = TIER_PART(choose)(is_odd, before, TIER_OWN(commutes) ? after : even);
    right[v] = TIER_OWN(commutes) ? even : TIER_PART(choose)(is_odd, even, after);
    before = after;
  }
  TIER_PART(write_slot)(held, all->carries.pitch, column, before);
  const bool are_plain = TIER_PART(are_plain)(n / 2, left, right[0]) && TIER_PART(are_plain)(n / 2, right, right[0]);
  TIER_PART(combine)(n / 2, are_plain, left, right);
  TIER_UNROLLED
  for (int v = 0; v < n / 2; v++) packs[v] = right[v];
}

TIER_SIMD_OUTLINE void TIER_PART(total_blocks)(const tier_cpu_span *given, const tier_cpu_skews *given_skews) {
  const tier_form form = *given->form;
  tier_cpu_span span = *given;
  span.form = &form;
  const tier_cpu_skews all = *given_skews;
  const int64_t pitch = all.carries.pitch;
  TIER_PART(pitches) even;
  TIER_PART(list_pitches)(&span, &even);
  for (int level = 0; !all.carries.count && level < all.level; level++) {
    TIER_ROLLED
    for (int64_t column = 0; column < span.lines; column += TIER_LANES)
      TIER_PART(write_slot)(all.held + level * pitch, pitch, column, TIER_PART(repeat)(TIER_NEUTRAL));
  }
  for (int64_t row = 0; row < span.items.count; row += TIER_PACKS) {
    const int64_t count = all.carries.count + row;
    const int top = tier_low_bit((count + TIER_PACKS) | (int64_t)1 << all.level);
    char *closed = top < all.level ? all.carries.slots + top * pitch : all.totals + (count >> top) * pitch;
    const TIER_PART(rows) rows = TIER_PART(rows_from)(&span, &even, row);
    for (int64_t column = 0; column < span.lines; column += TIER_LANES) {
      TIER_PACK packs[TIER_PACKS];
      TIER_PART(load_rows)(TIER_PACKS, false, &span, &rows, column, packs);
      TIER_PART(pair_up)(TIER_PACKS, 0, &all, column, packs);
      TIER_PART(pair_up)(TIER_PACKS / 2, 1, &all, column, packs);
      if (TIER_PACKS > 4) TIER_PART(pair_up)(TIER_PACKS / 4, 2, &all, column, packs);
      for (int level = TIER_PACK_BITS; level < top; level++) {
        packs[1] = packs[0];
        packs[0] = TIER_PART(block)(&all.carries, level, column);
        TIER_PART(pair_up)(2, level, &all, column, packs);
      }
      TIER_PART(write_slot)(closed, pitch, column, packs[0]);
    }
  }
}
