/* Template: the first kernel of a reduce of a transposed array, whose neighbours in memory are many items apart.
 *
 * A line is folded into lengths that lie side by side, and neighbouring lanes take neighbouring folds. Strips still
 * count from the start of the whole line, so each fold has them at a phase of its own, and its last may reach into the
 * next.
 *
 *   row      0 1 2 3 4 5 6 7 8 9
 *   fold 0  |0 0 0 0 1 1 1 1 2 2|     with strips of 4, and folds of 10
 *   fold 1  |2 2 3 3 3 3 4 4 4 4|
 *
 * Lanes that each read their strip in order would be in different rows, and the cache serves one row at a time. So each
 * starts where it is in step with the others, and goes round: strip 3 is read as rows 4, 5, 2, 3. The kernel leaves the
 * strips' totals, and totals.h joins those. */

typedef struct {
  alignas(64) char values[2][TIER_OWN(value_size)];
  tier_fold_args common;
} TIER_OWN(fold_args);

#ifndef TIER_MIRRORED
TIER_KERNEL_RESIDENT(TIER_OWN(reduce_folds), TIER_OWN(fold_args), own, TIER_OWN(threads), TIER_OWN(resident_gathers)) {
  TIER_SHARED(TIER_OWN(direct_room), rooms, TIER_OWN(warps));
  TIER_SHARED(TIER_ITEM, totals, TIER_OWN(is_fed) ? TIER_OWN(threads) : 1);
  TIER_SHARED(int, slots, TIER_OWN(threads));
  if (!TIER_OWN(is_fed)) return;
  tier_allow_launch();
  const tier_fold_args *args = &own->common;
  const int level = args->direct.part_level,
            panel_level = args->column_level + args->direct.crew_level; /* of its lanes */
  const tier_crew crew = tier_crew_of(args->direct.crew_level, true);
  const int in_panel = tier_low_bits(tier_thread(), args->column_level);
  const uint32_t turn = (uint32_t)(tier_block_index(TIER_X) * TIER_OWN(threads) + tier_thread()) >> panel_level;
  const uint32_t band = tier_narrow_quotient(turn, args->by_band),
                 earlier = tier_narrow_quotient(band, args->by_panels);
  const uint32_t column = ((band - earlier * args->panels) << args->column_level) + (uint32_t)in_panel;
  const uint32_t fold = (uint32_t)tier_narrow_offset(&args->order, column < args->columns ? column : args->columns - 1);
  const uint32_t line = tier_narrow_quotient(fold, args->by_folds), start = (fold - line * args->folds) * args->length;
  const int items = (int)args->direct.items, strips = ((items - 1) >> level) + 1;
  const int strip = (int)(((start + (1U << level) - 1) >> level) + turn - (band - earlier) * args->band);
  const bool is_live = column < args->columns && strip <= (int)((start + args->length - 1) >> level);
  const int item = tier_fewer(strip, strips - 1) << level;
  const TIER_OWN(share) share = {&args->direct, args, line, item, tier_fewer(items - item, 1 << level)};
  TIER_ITEM total = TIER_OWN(blank)();
  if (tier_vote(is_live)) total = TIER_OWN(total_gathered)(&share, crew, &rooms[tier_warp_in_block()]);

  /* A fold's totals are written by neighbouring lanes, since each store to a sector takes as long as a few loads. */
  const int entry = in_panel * (TIER_OWN(threads) >> panel_level) + (tier_thread() >> panel_level);
  if (!crew.member) totals[entry] = total, slots[entry] = is_live ? (int)line * strips + strip : -1;
  tier_block_barrier();
  if (tier_thread() < TIER_OWN(threads) >> crew.level && slots[tier_thread()] >= 0)
    ((TIER_ITEM *)args->totals)[slots[tier_thread()]] = totals[tier_thread()];
}
#endif
