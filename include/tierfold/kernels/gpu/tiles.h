/* Template: the tile kernels, for vectors, rows, columns and long segments. A block takes a piece of one segment or
 * panel, or several short ones whole. Its warps total their parts. In a reduce those totals are then joined. In a scan
 * it looks back, and they go through their parts again with the blocks on their left. */

/* A block's shared memory, besides its warps' rooms. */
typedef struct {
  tier_turn *turn;
  TIER_ITEM *warps; /* their totals */
  TIER_ITEM *lefts;
} TIER_OWN(board);

/* In a stream's scan, the first warp lists the blocks before this one of the chunk: the carry's, or what the chunk's
 * earlier blocks have made of them. The last tile of a block has its total, and publishes the largest that it closes.
 */
TIER_DEVICE void TIER_OWN(look_back_in_stream)(const tier_gpu_args *args, const tier_tile *tile, TIER_ITEM total,
                                               TIER_ITEM *lefts) {
  const int64_t position = args->job.position, start = tier_stream_position_of(&args->job, &tile->piece);
  const int level = tier_low_bit(tile->piece.length), closed = tier_low_bit(start + tile->piece.length);
  const bool publishes = tile->is_last && !tier_thread();
  TIER_NO_UNROLL
  for (int round = 0; round < 2; round++) { /* first those that it merges with */
    TIER_NO_UNROLL
    for (int k = tier_thread(); k < 2 * TIER_WARP; k += TIER_WARP) {
      const int64_t end = start >> k << k;
      const bool wanted = (start >> k & 1) && (k < closed) == !round;
      TIER_ITEM block;
      TIER_OWN(await)
      (&args->ledger, tier_slot_of_block(args, end, k), 0, tile->tag, wanted && end > position, 1, &block, 1);
      if (wanted)
        lefts[tier_count_bits((uint64_t)(start - end))] = end > position ? block : ((const TIER_ITEM *)args->blocks)[k];
    }
    tier_meet_warp();
    if (publishes && !round) TIER_OWN(publish)
    (&args->ledger, tier_slot_of_block(args, start + tile->piece.length, closed), tile->tag,
     TIER_OWN(fold)(lefts, 0, closed - level, total));
  }
}

/* Totals the strips and the part, and gives each lane the blocks of the lanes before it. A line that ends here is a
 * result of a reduce, and a longer one leaves the warp's total at `of_warp`. */
TIER_DEVICE void TIER_OWN(total_part)(const TIER_OWN(args) * own, const TIER_OWN(stage) * stage,
                                      const tier_piece *piece, tier_part part, const tier_strip *strip, TIER_ITEM *near,
                                      TIER_ITEM *of_warp, bool scans) {
  const tier_gpu_args *args = &own->common;
  const int64_t line = part.line + strip->line;
  TIER_ITEM total;
  if (scans)
    total = TIER_OWN(total_strip)(own, stage, piece, line, strip, TIER_OWN(long_run_level), true);
  else if ((int)TIER_OWN(read_level) > TIER_OWN(run_level) && stage->lie != TIER_COLUMNS &&
           tier_fewer(stage->line_level, args->strip_level) >= TIER_OWN(read_level))
    total = TIER_OWN(total_strip)(own, stage, piece, line, strip, TIER_OWN(read_level), false);
  else
    total = TIER_OWN(total_strip)(own, stage, piece, line, strip, TIER_OWN(run_level), false);
  if (tier_is_within(stage->line_level, args->strip_level)) return;
  total = TIER_OWN(climb)(total, stage->column_level, TIER_WARP_LEVEL - stage->column_level, strip->number, near);
  if (strip->end <= 0 || strip->live > 1 << args->strip_level) return;
  if (!tier_is_within(stage->line_level, args->part_level))
    of_warp[strip->column] = total;
  else if (!scans)
    TIER_OWN(end_segment)(own, piece, line, total, false);
}

/* Gives the first threads the totals of the tile's lines, which span warps. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_tile)(const TIER_OWN(stage) * stage, const tier_tile *tile,
                                           const TIER_ITEM *warps) {
  const int part_level = stage->args->part_level;
  return TIER_OWN(join_lines)(warps, stage->column_level,
                              stage->lie == TIER_VECTOR ? 0 : stage->line_level - part_level, tile->lines,
                              ((tile->live - 1) >> part_level) + 1);
}

/* All threads of a reduce call it, and the first bring the tile's totals. The last tile of a segment gets its results.
 */
TIER_DEVICE void TIER_OWN(end_tile)(const TIER_OWN(args) * own, const tier_tile *tile, TIER_OWN(board) board,
                                    int column_level, TIER_ITEM total, bool may_be_chunk) {
  if (TIER_OWN(join_tiles)(&own->common.ledger, tile, column_level, &total, board.lefts, board.warps) &&
      tier_thread() < tile->lines)
    TIER_OWN(end_segment)(own, &tile->piece, tile->line + tier_thread(), total, may_be_chunk);
}

TIER_DEVICE void TIER_OWN(meet_in_reduce)(const TIER_OWN(args) * own, const TIER_OWN(stage) * stage,
                                          const tier_tile *tile, TIER_OWN(board) board) {
  const tier_gpu_args *args = &own->common;
  if (tier_is_within(stage->line_level, args->part_level)) return;
  tier_block_barrier();
  TIER_OWN(end_tile)
  (own, tile, board, stage->column_level, TIER_OWN(total_tile)(stage, tile, board.warps), stage->lie == TIER_ROWS);
}

/* Lists the blocks on the left of the tile, and returns the count of those. In a stream, the last tile of a block also
 * leaves its total. All threads call it. */
TIER_DEVICE int TIER_OWN(meet_in_scan)(const TIER_OWN(args) * own, const TIER_OWN(stage) * stage, const tier_tile *tile,
                                       TIER_OWN(board) board, int warp) {
  const tier_gpu_args *args = &own->common;
  const int column_level = stage->column_level, line = tier_thread(), column = tier_low_bits(line, column_level);
  const bool is_chunk = stage->lie == TIER_ROWS && args->source == TIER_FROM_CHUNK, has_init = args->job.has_init;
  const bool spans_warps = !tier_is_within(stage->line_level, args->part_level),
             looks_back = args->ledger.control != NULL;
  const int earlier = looks_back ? tier_count_lanes(tile->piece.index) : 0;
  const int count =
      earlier + (is_chunk ? tier_count_bits((uint64_t)tier_stream_position_of(&args->job, &tile->piece)) : 0);
  if (has_init && line == column)
    board.lefts[(count << column_level) + column] =
        TIER_OWN(init)(own, tile->line + tier_fewer(column, tile->lines - 1), 0);
  if (spans_warps || has_init) tier_block_barrier();
  if (!spans_warps || !looks_back) return has_init;

  TIER_ITEM total = TIER_OWN(total_tile)(stage, tile, board.warps);
  TIER_OWN(look_back)(&args->ledger, tile, column_level, warp, TIER_OWN(warps), total, board.lefts);
  if (!is_chunk) return count + has_init;
  if (!line && tile->is_last) {
    total = TIER_OWN(fold)(board.lefts, 0, earlier, total);
    TIER_OWN(end_segment)(own, &tile->piece, 0, total, true);
  }
  if (!warp) TIER_OWN(look_back_in_stream)(args, tile, total, board.lefts + earlier);
  tier_block_barrier();
  return count + has_init;
}

/* Adds the blocks of the earlier warps of a strip's line to those of its lanes. */
TIER_DEVICE void TIER_OWN(add_warps)(const TIER_OWN(stage) * stage, const TIER_ITEM *warps, int warp,
                                     const tier_strip *strip, TIER_OWN(lefts) * lefts) {
  const tier_gpu_args *args = stage->args;
  const int column_level = stage->column_level;
  const int before =
      strip->end > 0 ? tier_low_bits(warp << args->part_level, stage->line_level) >> args->part_level : 0;
  warps += ((warp - before) << column_level) + strip->column;
  if (before & 1) lefts->near[TIER_WARP_LEVEL] = warps[(before - 1) << column_level];
  if (before & 2) lefts->near[TIER_WARP_LEVEL + 1] = TIER_OWN(join)(warps[0], warps[1 << column_level]);
  lefts->near_bits = strip->number | before << TIER_WARP_LEVEL;
}

/* The last two arguments are constants. */
TIER_DEVICE void TIER_OWN(take_tiles)(const TIER_OWN(args) * own, char *rooms, TIER_OWN(board) board, tier_lie lie,
                                      bool scans) {
  const tier_gpu_args *args = &own->common;
  const tier_tile *tile = &board.turn->tile;
  const int warp = tier_warp_in_block(), column_level = lie == TIER_COLUMNS ? args->column_level : 0;
  const TIER_OWN(stage) stage = {
      args, rooms + (ptrdiff_t)warp * TIER_PART_BYTES, lie, column_level, args->line_level, TIER_OWN(constant)(args)};
  const bool takes_turns = scans && lie == TIER_ROWS && tier_takes_turns(args),
             is_adjoint = TIER_OWN(is_adjoint)(args, scans);
  if (takes_turns) tier_await_launch();
  uint64_t drawn = tier_draw_first(args, board.turn, takes_turns);
  TIER_NO_UNROLL
  while (tier_open_tile(args, board.turn, drawn, takes_turns, lie == TIER_COLUMNS)) {
    const tier_part part = tier_part_of(args, tile, column_level, warp << args->part_level);
    if (scans && lie == TIER_ROWS) tier_prefetch_ahead(args, tile->piece.index);
    if (scans && args->job.inits.data && tier_thread() < tile->lines)
      tier_prefetch_line(tier_global_address(args, &args->job.inits, tile->line + tier_thread(), 0));
    if (part.live > 0) {
      const tier_part of_first = is_adjoint ? TIER_OWN(next_items)(&args->job, part) : part;
      if (is_adjoint) TIER_OWN(prefetch_states)(args, of_first);
      tier_load_parts(args, of_first, part, stage.shared, lie, scans, TIER_OWN(takes_second), TIER_OWN(masks));
    }
    const tier_strip strip = tier_strip_of(args, tile, part);
    TIER_OWN(lefts) lefts TIER_UNSET;
    tier_await_part();
    if (part.live > 0 && (!scans || args->line_level > args->strip_level)) TIER_OWN(total_part)
    (own, &stage, &tile->piece, part, &strip, lefts.near, board.warps + (warp << column_level), scans);
    if (!tile->live) return; /* the last segment of one length may be shorter */
    if (scans)
      lefts.count = TIER_OWN(meet_in_scan)(own, &stage, tile, board, warp);
    else
      TIER_OWN(meet_in_reduce)(own, &stage, tile, board);
    if (scans && part.live > 0) {
      lefts.listed = board.lefts + strip.column;
      TIER_OWN(add_warps)(&stage, board.warps, warp, &strip, &lefts);
      TIER_OWN(scan_strip)(own, &stage, &strip, &lefts);
    }
    /* Later tiles will wait for the next one, so that is drawn only as late as hides the trip. */
    if (takes_turns) drawn = tier_draw_ticket(&args->ledger);
    if (is_adjoint && part.live > 0)
      TIER_OWN(store_adjoint)(&stage, part, &strip);
    else if (scans && part.live > 0)
      tier_store_part(args, args->job.out.data, part, stage.shared, lie);
    if (!takes_turns) return;
    tier_block_barrier();
  }
}

/* The same steps for a scan that is one dense line, running forwards. Its shares follow from the ticket alone,
 * which halves the instructions before a block has its items, and those are most of a short call's time. */
TIER_DEVICE void TIER_OWN(take_vector)(const TIER_OWN(args) * own, char *rooms, TIER_OWN(board) board) {
  const tier_gpu_args *args = &own->common;
  const int warp = tier_thread() >> TIER_WARP_LEVEL;
  const TIER_OWN(stage) stage = {
      args, rooms + (ptrdiff_t)warp * TIER_PART_BYTES, TIER_VECTOR, 0, TIER_ENDLESS_LEVEL, TIER_OWN(constant)(args)};
  const tier_ticket ticket = tier_share_ticket(&args->ledger, args->tiles, &board.turn->ticket);
  const tier_tile tile = tier_tile_of_vector(args, ticket);
  const tier_part part = {0, tile.item + (warp << args->part_level),
                          0, tier_fewer(tile.live - (warp << args->part_level), 1 << args->part_level),
                          1, 0};
  tier_load_part(args, part, stage.shared, TIER_VECTOR, TIER_OWN(takes_second));
  tier_prefetch_ahead(args, ticket.number);
  const tier_strip strip = tier_strip_of_vector(args, part);
  TIER_OWN(lefts) lefts TIER_UNSET;
  tier_await_part();
  TIER_OWN(total_part)(own, &stage, &tile.piece, part, &strip, lefts.near, board.warps + warp, true);
  lefts.count = TIER_OWN(meet_in_scan)(own, &stage, &tile, board, warp);
  lefts.listed = board.lefts;
  TIER_OWN(add_warps)(&stage, board.warps, warp, &strip, &lefts);
  TIER_OWN(scan_strip)(own, &stage, &strip, &lefts);
  tier_store_part(args, args->job.out.data, part, stage.shared, TIER_VECTOR);
}

#define TIER_TILE_KERNEL(name, lie, scans, resident)                                                                   \
  TIER_KERNEL_RESIDENT(TIER_OWN(name), TIER_OWN(args), own, TIER_OWN(threads), TIER_OWN(resident)) {                   \
    TIER_SHARED(tier_chunk, rooms, TIER_OWN(warps) * TIER_PART_BYTES / TIER_CHUNK);                                    \
    TIER_SHARED(tier_turn, turn, 1);                                                                                   \
    TIER_SHARED(TIER_ITEM, warps, TIER_OWN(warps) << ((lie) != TIER_COLUMNS ? 0 : TIER_OWN(column_level)));            \
    TIER_SHARED(TIER_ITEM, lefts, (lie) != TIER_COLUMNS ? TIER_LEVELS + 1 : TIER_OWN(most_lefts));                     \
    const TIER_OWN(board) board = {turn, warps, lefts};                                                                \
    if ((lie) == TIER_VECTOR)                                                                                          \
      TIER_OWN(take_vector)(own, (char *)rooms, board);                                                                \
    else if ((lie) == TIER_ROWS || TIER_OWN(column_level) > 0)                                                         \
      TIER_OWN(take_tiles)(own, (char *)rooms, board, lie, scans);                                                     \
  }

TIER_TILE_KERNEL(reduce_rows, TIER_ROWS, false, resident_reduces)
#ifndef TIER_MIRRORED
TIER_TILE_KERNEL(reduce_columns, TIER_COLUMNS, false, resident_reduces)
#endif
#ifndef TIER_ONLY_REDUCES
#ifndef TIER_MIRRORED
TIER_TILE_KERNEL(scan_vector, TIER_VECTOR, true, resident_scans)
#endif
TIER_TILE_KERNEL(scan_rows, TIER_ROWS, true, resident_scans)
TIER_TILE_KERNEL(scan_columns, TIER_COLUMNS, true, resident_scans)
#endif
#undef TIER_TILE_KERNEL
