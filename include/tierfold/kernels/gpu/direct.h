/* Template: the reduce of dense rows and of even columns, straight from global memory. It has the tiles of tiles.h, but
 * nothing is staged. So a part may be long, and a multiprocessor has room for more warps. */

enum {
  /* Each width of inputs has the code of a total, so only a cheap operator takes the narrowest. */
  TIER_OWN(is_cheap) = TIER_OWN(regroups) && !TIER_OWN(takes_places) && !TIER_OWN(takes_second),
  TIER_OWN(is_fed) = TIER_CHUNK % sizeof(TIER_OWN(input)) == 0 && TIER_OWN(size) <= 32,
  TIER_OWN(narrowest_fed) = !TIER_OWN(is_fed)    ? 0
                            : !TIER_OWN(masks)   ? sizeof(TIER_OWN(input))
                            : TIER_OWN(is_cheap) ? 1
                                                 : sizeof(TIER_OWN(input)) / 2,
  /* The totals of so many rows of runs meet in shared memory, where each lane then joins as many neighbours. */
  TIER_OWN(met_rows) = TIER_OWN(size) <= 16 ? 8 : 4,
  TIER_OWN(meets) = TIER_OWN(is_fed) && !(TIER_OWN(regroups) && TIER_OWN(commutes)),
  TIER_OWN(column_run_level) = TIER_SMALLER(TIER_OWN(run_level), TIER_OWN(staged_size) <= 4 ? 4 : 3)
};

typedef struct {
  tier_chunk edges[2][2];
  TIER_ITEM totals[TIER_OWN(meets) ? TIER_WARP * (TIER_OWN(met_rows) + 1) : 1]; /* with a gap after each lane's */
} TIER_OWN(direct_room);

/* The total of a lane's bytes of a row. `size` is that of an input, and a constant. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_fed_as)(const tier_gpu_args *args, const tier_chunk *chunks,
                                             const tier_chunk *others, TIER_OWN(input) constant, int live,
                                             int64_t place, int size) {
  TIER_OWN(input) x[TIER_FEED_BYTES] TIER_UNSET, second[TIER_FEED_BYTES] TIER_UNSET;
  if (!TIER_OWN(is_fed) || size < TIER_OWN(narrowest_fed) || size > (int)sizeof constant ||
      !TIER_OWN(open_feed)(args->job.in.type, chunks, size, x))
    return TIER_OWN(blank)();
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_FEED_BYTES / size; i++) second[i] = constant;
  if (TIER_OWN(takes_second) && args->inputs[1].unit) TIER_OWN(open_feed)(args->job.in.type, others, size, second);
  return TIER_OWN(total_inputs)(args, x, second, false, NULL, TIER_FEED_BYTES / size, live, place);
}

TIER_DEVICE TIER_ITEM TIER_OWN(total_fed)(const tier_gpu_args *args, const tier_chunk *chunks, const tier_chunk *others,
                                          TIER_OWN(input) constant, int live, int64_t place){
    TIER_WITH_UNIT(args->job.in.size, return TIER_OWN(total_fed_as)(args, chunks, others, constant, live, place, unit))}

/* Gives every lane the total of the first `count` lanes' items. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_lanes)(TIER_ITEM own, int count) {
  const int lane = tier_lane_in_warp();
  TIER_ITEM unused[TIER_WARP_LEVEL];
  return tier_from_lane(TIER_OWN(climb)(own, 0, TIER_WARP_LEVEL, lane < count ? lane : 0, unused), count - 1);
}

/* The total of the `count` runs that have met in a room. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_met)(const TIER_ITEM *met, int count) {
  enum { EACH = TIER_OWN(met_rows) };
  const int lane = tier_lane_in_warp();
  TIER_ITEM totals[EACH];
  tier_meet_warp();
  TIER_GPU_UNROLL
  for (int i = 0; i < EACH; i++) totals[i] = met[lane * (EACH + 1) + i];
  tier_meet_warp();
  return TIER_OWN(total_lanes)(TIER_OWN(total_run)(totals, EACH, count - lane * EACH),
                               (int)((unsigned)(count - 1) / EACH) + 1);
}

/* Gives every lane the total of a part of a dense row. It has `more` items after that, and at most 32 rooms of runs. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_row)(const tier_gpu_args *args, tier_part part, int64_t place, int64_t more,
                                          TIER_OWN(direct_room) * room) {
  enum { MET = TIER_OWN(met_rows) };
  const tier_job *job = &args->job;
  const int lane = tier_lane_in_warp(), size = job->in.size, run_level = 5 - tier_lowest_lane((tier_mask)size);
  const int runs = ((part.live - 1) >> run_level) + 1;
  const bool has_second = TIER_OWN(takes_second) && args->inputs[1].unit;
  const TIER_OWN(input) constant = TIER_OWN(constant)(args);
  const tier_feed feed = tier_open_feed(tier_global_address(args, &job->in, part.line, part.item), !place,
                                        part.live * size, more * size, room->edges[0]);
  const tier_feed other_feed = has_second
                                   ? tier_open_feed(tier_global_address(args, &job->second, part.line, part.item),
                                                    !place, part.live * size, more * size, room->edges[1])
                                   : feed;
  tier_chunk rows[TIER_FEED_ROWS][TIER_FEED_CHUNKS + 1] TIER_UNSET,
      others[TIER_FEED_ROWS][TIER_FEED_CHUNKS + 1] TIER_UNSET;
  TIER_ITEM kept = TIER_OWN(blank)();
  TIER_NO_UNROLL
  for (int row = 0; row * TIER_WARP < runs; row++) {
    if (row % TIER_FEED_ROWS == 0) tier_read_feed(&feed, row, rows);
    if (row % TIER_FEED_ROWS == 0 && has_second) tier_read_feed(&other_feed, row, others);
    const int nth = row * TIER_WARP + lane, done = nth << run_level;
    TIER_ITEM total = kept;
    if (nth < runs) total = TIER_OWN(total_fed)(args, rows[0], others[0], constant, part.live - done, place + done);
    TIER_GPU_UNROLL
    for (int k = 0; k < TIER_FEED_CHUNKS; k++) rows[0][k] = rows[1][k], others[0][k] = others[1][k];
    if (!TIER_OWN(meets)) {
      if (nth < runs) kept = row ? TIER_OWN(join)(kept, total) : total;
      continue;
    }
    const unsigned slot = (unsigned)nth % (MET * TIER_WARP);
    room->totals[slot + slot / MET] = total;
    if ((row + 1) % MET && (row + 1) * TIER_WARP < runs) continue;
    total = TIER_OWN(total_met)(room->totals, tier_fewer(runs - (row & -MET) * TIER_WARP, MET * TIER_WARP));
    if (lane == row / MET || row < MET) kept = total;
  }
  if (TIER_OWN(meets) && runs <= MET * TIER_WARP) return kept;
  return TIER_OWN(total_lanes)(kept,
                               TIER_OWN(meets) ? (runs - 1) / (MET * TIER_WARP) + 1 : tier_fewer(runs, TIER_WARP));
}

/* The total of a lane's strip, which starts at that item of that line. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_column)(const tier_gpu_args *args, const tier_strip *strip, int64_t line,
                                             int64_t item) {
  enum { RUN = 1 << TIER_OWN(column_run_level) };
  const tier_job *job = &args->job;
  const bool has_second = TIER_OWN(takes_second) && args->inputs[1].unit;
  const TIER_OWN(input) constant = TIER_OWN(constant)(args);
  const char *next = tier_global_address(args, &job->in, line, item),
             *other = has_second ? tier_global_address(args, &job->second, line, item) : next;
  TIER_ITEM total = TIER_OWN(blank)(), counter[TIER_COUNTER_LEVELS];
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_COUNTER_LEVELS; k++) counter[k] = total;
  TIER_NO_UNROLL
  for (int nth = 0, done = 0; done < strip->end; nth++, done += RUN) {
    TIER_OWN(input) x[RUN], second[RUN];
    const char *addresses[RUN];
    tier_locate_run(next, args->inputs[0].stride, strip->end - done, RUN, addresses);
    next = addresses[RUN - 1] + args->inputs[0].stride;
    TIER_OWN(read_at)(job->in.type, addresses, RUN, x);
    TIER_GPU_UNROLL
    for (int i = 0; i < RUN; i++) second[i] = constant;
    if (has_second) {
      tier_locate_run(other, args->inputs[1].stride, strip->end - done, RUN, addresses);
      other = addresses[RUN - 1] + args->inputs[1].stride;
      TIER_OWN(read_at)(job->in.type, addresses, RUN, second);
    }
    const TIER_ITEM more =
        TIER_OWN(total_inputs)(args, x, second, false, NULL, RUN, strip->end - done, strip->place + done);
    total = TIER_OWN(add_run)(total, more, counter, TIER_COUNTER_LEVELS, nth);
  }
  return total;
}

#ifndef TIER_MIRRORED
TIER_KERNEL_RESIDENT(TIER_OWN(reduce_direct), TIER_OWN(args), own, TIER_OWN(threads), TIER_OWN(resident_directs)) {
  TIER_SHARED(TIER_OWN(direct_room), rooms, TIER_OWN(warps));
  TIER_SHARED(tier_ticket, ticket, 1);
  TIER_SHARED(TIER_ITEM, warps, (TIER_OWN(warps) + 1) << TIER_OWN(column_level));
  const tier_gpu_args *args = &own->common;
  const int warp = tier_warp_in_block(), column_level = args->column_level;
  const tier_tile tile = tier_find_tile(args, tier_share_ticket(args, ticket), true);
  const tier_part part = tier_part_of(args, &tile, column_level, warp << args->part_level);
  const TIER_OWN(board) board = {NULL, warps, warps + (TIER_OWN(warps) << TIER_OWN(column_level))};
  const TIER_OWN(stage) stage = {args, NULL, TIER_COLUMNS, column_level, args->line_level, TIER_OWN(constant)(args)};
  if (!tile.live) return;
  TIER_ITEM total = TIER_OWN(blank)(), unused[TIER_WARP_LEVEL];
  bool has_total = !tier_lane_in_warp();
  int column = 0;
  if (part.live > 0 && !column_level) {
    const int64_t place = tile.place + (part.item - tile.item);
    total = TIER_OWN(total_row)(args, part, place, tile.piece.length - place - part.live, &rooms[warp]);
  } else if (part.live > 0 && TIER_OWN(column_level) > 0) {
    tier_strip strip = tier_strip_of(args, &tile, part);
    int64_t line = part.line + strip.line;
    if (args->folding.folds) line = tier_shift_to_fold(args, part, &strip);
    if (strip.end > 0) total = TIER_OWN(total_column)(args, &strip, line, strip.place);
    if (args->folding.folds && strip.end > 0) ((TIER_ITEM *)args->totals)[strip.folded] = total;
    if (args->folding.folds) return;
    total = TIER_OWN(climb)(total, column_level, TIER_WARP_LEVEL - column_level, strip.number, unused);
    has_total = strip.end > 0 && strip.live <= 1 << args->strip_level;
    column = strip.column;
  }
  if (part.live > 0 && has_total && args->line_level > args->part_level)
    warps[(warp << column_level) + column] = total;
  else if (part.live > 0 && has_total)
    TIER_OWN(end_segment)(own, &tile.piece, part.line + column, total, false);
  TIER_OWN(meet_in_reduce)(own, &stage, &tile, board);
}
#endif
