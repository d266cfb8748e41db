/* Template: the second kernel of folds.h and of crews.h. It joins the totals that the first left, each of which
 * stands for a strip of items. Its tiles are fans of those. */

/* A constant count of totals. One that is not live repeats the last that is. */
TIER_DEVICE void TIER_OWN(read_totals)(const tier_gpu_args *args, int64_t first, int skipped, int live,
                                       TIER_ITEM *totals) {
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_OWN(awaited); i++)
    totals[i] = ((const TIER_ITEM *)args->totals)[first + tier_fewer(skipped + i, live - 1)];
}

/* A thread takes each segment that has too few pieces to be listed. */
TIER_DEVICE void TIER_OWN(join_dropped)(const TIER_OWN(args) * own) {
  const tier_gpu_args *args = &own->common;
  TIER_NO_UNROLL
  for (int64_t window = (int64_t)tier_block_index(TIER_X) * TIER_OWN(threads) + tier_thread();
       window < args->window_count; window += (int64_t)tier_grid_size(TIER_X) * TIER_OWN(threads)) {
    const tier_piece piece = args->dropped[window];
    if (!piece.length) continue;
    const int count = (int)tier_ceil_shift(piece.length, args->strip_level);
    TIER_ITEM totals[TIER_OWN(awaited)];
    TIER_OWN(read_totals)(args, 2 * window, 0, count, totals);
    TIER_OWN(end_segment)(own, &piece, 0, TIER_OWN(total_levels)(totals, TIER_OWN(awaited), count, false), false);
  }
}

#ifndef TIER_MIRRORED
TIER_KERNEL(TIER_OWN(join_strips), TIER_OWN(args), own, TIER_OWN(threads)) {
  TIER_SHARED(tier_turn, turn, 1);
  TIER_SHARED(TIER_ITEM, warps, TIER_OWN(warps) + 1);
  const tier_gpu_args *args = &own->common;
  const tier_tile *tile = &turn->tile;
  const TIER_OWN(board) board = {turn, warps, warps + TIER_OWN(warps)};
  const bool takes_turns = tier_takes_turns(args);
  tier_await_launch();
  uint64_t drawn = tier_draw_first(args, turn, takes_turns);
  if (takes_turns) TIER_OWN(join_dropped)(own);
  TIER_NO_UNROLL
  while (tier_open_tile(args, turn, drawn, takes_turns, false)) {
    const int count = ((tile->live - 1) >> args->strip_level) + 1;
    const int64_t first = takes_turns ? tier_first_slot(args, tile->piece.segment, tile->piece.begin)
                                      : tile->line * tier_ceil_shift(args->job.items, args->strip_level);
    TIER_ITEM totals[TIER_OWN(awaited)];
    TIER_OWN(read_totals)
    (args, first + ((int64_t)tile->piece.index << TIER_OWN(fan_level)), TIER_OWN(first_in_fan)(0), count, totals);
    if (takes_turns) drawn = tier_draw_ticket(&args->ledger);
    TIER_OWN(end_tile)(own, tile, board, 0, TIER_OWN(total_fan)(totals, count, 0, 1, warps), false);
    if (!takes_turns) return;
    tier_block_barrier();
  }
}
#endif
