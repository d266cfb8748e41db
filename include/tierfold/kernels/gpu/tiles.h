/* Template: the tile kernels, for vectors, rows, columns and long segments. A block takes a piece of one segment or
 * panel, or several short ones whole. Its warps total their parts, it looks back, and in a scan they go through their
 * parts again with the blocks on their left.
 *
 * A long scan's tile spends most of its life waiting for those, so its speed depends on how many bytes a multiprocessor
 * can hold meanwhile. A warp may therefore take a second part, and park that in registers. */

typedef struct {
  alignas(TIER_CHUNK) char rooms[TIER_OWN(warps)][TIER_PART_BYTES];
  alignas(64) char warps[TIER_OWN(warps) * sizeof(TIER_ITEM) << TIER_OWN(column_level)];
  alignas(64) char lefts[TIER_OWN(most_lefts) * sizeof(TIER_ITEM)];
  tier_turn turn;
} TIER_OWN(tile_shared);

/* The total of a line's `count` warps. The second one's entry becomes the block that it closes. */
TIER_DEVICE TIER_ITEM TIER_OWN(join_warps)(TIER_ITEM *warps, int column_level, int count) {
  TIER_ITEM total = warps[0];
  if (count > 1) warps[1 << column_level] = total = TIER_OWN(join)(total, warps[1 << column_level]);
  if (TIER_OWN(warps) == 2 || count <= 2) return total;
  TIER_ITEM rest = warps[2 << column_level];
  if (count > 3) rest = TIER_OWN(join)(rest, warps[3 << column_level]);
  return TIER_OWN(join)(total, rest);
}

/* In a stream's scan, the first warp lists the blocks before this one of the chunk: the carry's, or what the chunk's
 * earlier blocks have made of them. The last tile of a block has its total, and publishes the largest that it closes. */
TIER_DEVICE void TIER_OWN(look_back_in_stream)(const tier_gpu_args *args, const tier_tile *tile,
                                               TIER_ITEM total, TIER_ITEM *lefts) {
  const int64_t position = args->job.position, start = tier_stream_position_of(&args->job, &tile->piece);
  const int level = tier_low_bit(tile->piece.length), closed = tier_low_bit(start + tile->piece.length);
  const bool publishes = tile->is_last && !tier_thread();
  TIER_NO_UNROLL
  for (int round = 0; round < 2; round++) { /* first those that it merges with */
    TIER_NO_UNROLL
    for (int k = tier_thread(); k < 2 * TIER_WARP; k += TIER_WARP) {
      const int64_t end = start >> k << k;
      const bool wanted = (start >> k & 1) && (k < closed) == !round;
      TIER_ITEM block = TIER_OWN(await)(&args->ledger, tier_slot_of_block(args, end, k), tile->tag, wanted && end > position);
      if (wanted) lefts[tier_count_bits((uint64_t)(start - end))] = end > position ? block : ((const TIER_ITEM *)args->blocks)[k];
    }
    tier_meet_warp();
    if (publishes && !round)
      TIER_OWN(publish)(&args->ledger, tier_slot_of_block(args, start + tile->piece.length, closed), tile->tag,
                        TIER_OWN(fold)(lefts, 0, closed - level, total));
  }
}

/* Joins the warps' totals, and those of the tiles before. A reduce writes what results it has. A scan gets the list of
 * blocks on the left of the tile, and the count of those. All threads call it. */
TIER_DEVICE int TIER_OWN(meet)(const TIER_OWN(args) * own, const TIER_OWN(stage) * stage, TIER_OWN(tile_shared) * shared, int warp, bool scans) {
  const tier_gpu_args *args = &own->common;
  const tier_tile *tile = &shared->turn.tile;
  const int column_level = stage->column_level, line = tier_thread(), column = tier_low_bits(line, column_level);
  const bool is_chunk = stage->lie == TIER_ROWS && args->source == TIER_FROM_CHUNK;
  const bool spans_warps = args->line_level > args->share_level;
  TIER_ITEM *lefts = (TIER_ITEM *)shared->lefts, total = TIER_OWN(blank)();
  int count = tier_count_lanes(tile->piece.index);
  if (args->job.has_init && scans && !is_chunk && line == column) lefts[(count << column_level) + column] = TIER_OWN(init)(own);
  if (spans_warps || (scans && args->job.has_init)) tier_block_barrier();
  if (!spans_warps) return args->job.has_init;

  const int first = line >> column_level << (args->line_level - args->share_level);
  if (line < tile->lines)
    total = TIER_OWN(join_warps)((TIER_ITEM *)shared->warps + (first << column_level) + column, column_level, ((tile->live - 1) >> args->share_level) + 1);
  if (tile->piece.index || !tile->is_last)
    TIER_OWN(look_back)(&args->ledger, tile, column_level, warp, TIER_OWN(warps), scans || tile->is_last, total, lefts);
  else if (scans)
    tier_block_barrier();
  if ((!scans || is_chunk) && line < tile->lines && tile->is_last) {
    total = TIER_OWN(fold)(lefts + column, column_level, count, total);
    TIER_OWN(end_segment)(own, &tile->piece, tile->line + line, total, stage->lie == TIER_ROWS);
  }
  if (scans && is_chunk) {
    if (!warp) TIER_OWN(look_back_in_stream)(args, tile, total, lefts + count);
    count += tier_count_bits((uint64_t)tier_stream_position_of(&args->job, &tile->piece));
    if (args->job.has_init && !line) lefts[count] = TIER_OWN(init)(own);
    tier_block_barrier();
  }
  return count + args->job.has_init;
}

/* The levels of the tree that lie across a warp's lanes. */
TIER_DEVICE int TIER_OWN(lane_levels)(const tier_gpu_args *args) {
  return tier_fewer(args->line_level, args->part_level) - args->strip_level;
}

/* Loads a part, and returns this lane's total. The part's own total is a result, or becomes the warp's. A warp's second
 * part comes first, and `is_followed` says that there was one. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_part)(const TIER_OWN(args) * own, const TIER_OWN(stage) * stage,
                                           TIER_OWN(tile_shared) * shared, int warp, int start, bool is_followed, bool scans) {
  const tier_gpu_args *args = &own->common;
  const tier_tile *tile = &shared->turn.tile;
  const tier_part part = tier_part_of(args, tile, stage->column_level, start);
  if (part.live <= 0) return TIER_OWN(blank)();
  tier_load_part(args, part, stage->shared, stage->lie == TIER_COLUMNS, TIER_OWN(takes_second));
  const tier_strip strip = tier_strip_of(args, tile, part);
  tier_await_part();
  if (scans && args->line_level <= args->strip_level) return TIER_OWN(blank)();
  const TIER_ITEM total = TIER_OWN(total_strip)(own, stage, &tile->piece, part.line + strip.line, &strip, scans);
  const bool spans_warps = args->line_level > args->share_level;
  if (!spans_warps && (scans || args->line_level <= args->strip_level)) return total;

  TIER_ITEM unused[TIER_WARP_LEVEL];
  const TIER_ITEM so_far = TIER_OWN(climb)(total, stage->column_level, TIER_OWN(lane_levels)(args), strip.number, unused);
  if (strip.end <= 0 || strip.live > 1 << args->strip_level) return total;
  TIER_ITEM *of_warp = (TIER_ITEM *)shared->warps + (warp << stage->column_level) + strip.column;
  if (spans_warps)
    *of_warp = is_followed ? TIER_OWN(join)(so_far, *of_warp) : so_far;
  else
    TIER_OWN(end_segment)(own, &tile->piece, part.line + strip.line, so_far, false);
  return total;
}

/* *first is the total of the warp's first part: this sets it, or takes it if the part `is_second`. */
TIER_DEVICE void TIER_OWN(scan_part)(const TIER_OWN(args) * own, const TIER_OWN(stage) * stage,
                                     const TIER_OWN(tile_shared) * shared, int warp, bool is_second, TIER_ITEM total,
                                     TIER_ITEM *first, int listed) {
  const tier_gpu_args *args = &own->common;
  const int start = (warp << args->share_level) + (is_second << args->part_level);
  const tier_part part = tier_part_of(args, &shared->turn.tile, stage->column_level, start);
  if (part.live <= 0) return;
  const tier_strip strip = tier_strip_of(args, &shared->turn.tile, part);
  TIER_OWN(lefts) lefts;
  total = TIER_OWN(climb)(total, stage->column_level, TIER_OWN(lane_levels)(args), strip.number, lefts.near);
  lefts.near[TIER_WARP_LEVEL] = *first;
  lefts.near_bits = strip.number | is_second << TIER_WARP_LEVEL;
  if (TIER_OWN(parks) && stage->lie == TIER_ROWS) *first = tier_from_lane(total, TIER_WARP - 1);
  lefts.warp = tier_low_bits(start, args->line_level) >> args->share_level;
  lefts.warps = (const TIER_ITEM *)shared->warps + ((warp - lefts.warp) << stage->column_level) + strip.column;
  lefts.listed = (const TIER_ITEM *)shared->lefts + strip.column;
  lefts.count = listed;
  TIER_OWN(scan_strip)(own, stage, &strip, &lefts);
  tier_store_part(args, tier_part_of(args, &shared->turn.tile, stage->column_level, start), stage->shared, stage->lie == TIER_COLUMNS);
}

/* The last two arguments are constants. */
TIER_DEVICE void TIER_OWN(take_tiles)(const TIER_OWN(args) * own, TIER_OWN(tile_shared) * shared, tier_lie lie, bool scans) {
  enum { PARKED = TIER_STRIP_BYTES / TIER_CHUNK };
  const tier_gpu_args *args = &own->common;
  if (lie == TIER_COLUMNS && !TIER_OWN(column_level)) return; /* such items' columns go as rows */
#ifdef TF_TOUCH
  { int any = 0;
  TIER_GPU_UNROLL
  for (int i = 0; i < 9; i++) any += ((const int *)own)[16 * i + (tier_thread() >> 10)];
  if (any == 0x12345677) shared->turn.listed = 1; }
#endif
  const int warp = tier_warp_in_block();
  const TIER_OWN(stage) stage = {args, shared->rooms[warp], lie, lie == TIER_COLUMNS ? args->column_level : 0, TIER_OWN(constant)(args)};
  const bool parks = scans && lie == TIER_ROWS && TIER_OWN(parks) && args->share_level > args->part_level;
  tier_chunk *strip = (tier_chunk *)(stage.shared + (ptrdiff_t)tier_lane_in_warp() * (TIER_STRIP_BYTES + TIER_CHUNK));
  if (scans && lie == TIER_ROWS) tier_prefetch_ahead(args);
  TIER_NO_UNROLL
  for (bool is_first = true; tier_next_tile(args, &shared->turn, is_first, lie == TIER_COLUMNS); is_first = false) {
    if (!shared->turn.tile.live) continue; /* the last segment may be shorter */
    TIER_ITEM total, parked_total = TIER_OWN(blank)(), first = parked_total;
    tier_chunk parked[PARKED] TIER_UNSET;
    TIER_NO_UNROLL
    for (int half = parks;; half--) {
      const int start = (warp << args->share_level) + (half << args->part_level);
      const bool is_followed = parks && !half && start + (1 << args->part_level) < shared->turn.tile.live;
      total = TIER_OWN(total_part)(own, &stage, shared, warp, start, is_followed, scans);
      if (!half) break;
      parked_total = total;
      TIER_GPU_UNROLL
      for (int i = 0; i < PARKED; i++) parked[i] = strip[i];
      tier_meet_warp();
    }
    const int listed = TIER_OWN(meet)(own, &stage, shared, warp, scans);
    TIER_NO_UNROLL
    for (int half = 0; scans; half++) {
      TIER_OWN(scan_part)(own, &stage, shared, warp, half, total, &first, listed);
      if (half || !parks) break;
      total = parked_total;
      TIER_GPU_UNROLL
      for (int i = 0; i < PARKED; i++) strip[i] = parked[i];
    }
  }
}

#define TIER_TILE_KERNEL(name, lie, scans, resident) \
  TIER_KERNEL_RESIDENT(TIER_OWN(name), TIER_OWN(args), own, TIER_OWN(threads), TIER_OWN(resident)) { \
    TIER_SHARED(TIER_OWN(tile_shared), shared, 1); \
    TIER_OWN(take_tiles)(own, shared, lie, scans); \
  }

TIER_TILE_KERNEL(reduce_rows, TIER_ROWS, false, resident_reduces)
#ifndef TIER_MIRRORED
TIER_TILE_KERNEL(reduce_columns, TIER_COLUMNS, false, resident_reduces)
#endif
TIER_TILE_KERNEL(scan_rows, TIER_ROWS, true, resident_scans)
TIER_TILE_KERNEL(scan_columns, TIER_COLUMNS, true, resident_column_scans)
#undef TIER_TILE_KERNEL
