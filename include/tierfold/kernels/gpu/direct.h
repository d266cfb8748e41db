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

/* The total of a lane's run, from its chunks of both inputs. `size` is that of an input. It and `count` are constants.
 */
TIER_DEVICE TIER_ITEM TIER_OWN(total_fed)(const tier_gpu_args *args, const tier_chunk *chunks, const tier_chunk *others,
                                          TIER_OWN(input) constant, int live, int64_t place, int size, int count) {
  TIER_OWN(input) x[TIER_LONGEST_RUN] TIER_UNSET, second[TIER_LONGEST_RUN] TIER_UNSET;
  if (!TIER_OWN(open_feed)(args->job.in.type, chunks, size, count, x)) return TIER_OWN(blank)();
  if (TIER_OWN(takes_second) && args->inputs[1].unit) {
    TIER_OWN(open_feed)(args->job.in.type, others, size, count, second);
  } else {
    TIER_GPU_UNROLL
    for (int i = 0; i < count; i++) second[i] = constant;
  }
  return TIER_OWN(total_inputs)(args, x, second, false, NULL, count, live, place);
}

/* Gives every lane the total of the first `count` lanes' items. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_lanes)(TIER_ITEM own, int count) {
  const int lane = tier_unhoisted(tier_lane_in_warp());
  TIER_GPU_UNROLL
  for (int span = 1; span < TIER_WARP; span *= 2) {
    const TIER_ITEM right = tier_from_lane(own, lane + span);
    if (lane + span < count) own = TIER_OWN(join)(own, right);
  }
  return tier_from_lane(own, 0);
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

/* Keeps the total of this lane's run in a row: in the room, or where grouping is free, with those of its earlier rows.
 */
TIER_DEVICE void TIER_OWN(keep_run)(TIER_ITEM total, int row, TIER_ITEM *met, TIER_ITEM *kept) {
  if (TIER_OWN(meets)) {
    const unsigned lane = (unsigned)tier_lane_in_warp(), apart = TIER_WARP + TIER_WARP / TIER_OWN(met_rows);
    met[(unsigned)row % TIER_OWN(met_rows) * apart + lane + lane / TIER_OWN(met_rows)] = total;
  } else {
    *kept = row ? TIER_OWN(join)(*kept, total) : total;
  }
}

/* Gives every lane the total of the `live` items of both feeds, which fill at most 32 rooms. `size` is that of an
 * input, and a constant. A run is half of a lane's bytes, or neighbouring lanes would reach too far apart. But for
 * large items it pays to have fewer runs. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_feeds)(const tier_gpu_args *args, const tier_feed *feed, const tier_feed *other,
                                            int live, int64_t place, TIER_ITEM *met, int size) {
  if (!TIER_OWN(is_fed) || size < TIER_OWN(narrowest_fed) || size > (int)sizeof(TIER_OWN(input)))
    return TIER_OWN(blank)();
  const int rows = TIER_OWN(size) > 8 && size >= 4 ? 1 : 2, each = TIER_FEED_CHUNKS / rows,
            run = each * TIER_CHUNK / size;
  const int lane = tier_lane_in_warp(), runs = (int)((unsigned)(live - 1) / (unsigned)run) + 1,
            met_runs = TIER_OWN(met_rows) * TIER_WARP;
  const int first_inner = feed->begin | other->begin;
  const int inner_end = tier_fewer((int)((unsigned)live / (unsigned)(run * TIER_WARP)),
                                   tier_fewer(tier_inner_rows(feed, each), tier_inner_rows(other, each)));
  const bool has_second = TIER_OWN(takes_second) && args->inputs[1].unit;
  const TIER_OWN(input) constant = TIER_OWN(constant)(args);
  TIER_ITEM kept = TIER_OWN(blank)();
  int row = 0;
  TIER_NO_UNROLL
  do {
    tier_chunk chunks[TIER_FEED_ROOM] TIER_UNSET, others[TIER_FEED_ROOM] TIER_UNSET;
    const int done = (row * TIER_WARP + lane) * run;
    if (TIER_MOSTLY(row >= first_inner && row + rows <= inner_end && !(row & (rows - 1)))) {
      tier_read_rows(feed, row, rows, each, chunks);
      if (has_second) tier_read_rows(other, row, rows, each, others);
      tier_straighten_rows(feed, rows, each, chunks);
      if (has_second) tier_straighten_rows(other, rows, each, others);
      TIER_GPU_UNROLL
      for (ptrdiff_t r = 0; r < rows; r++) TIER_OWN(keep_run)
      (TIER_OWN(total_fed)(args, chunks + r * (each + 1), others + r * (each + 1), constant, run,
                           place + done + r * TIER_WARP * run, size, run),
       row++, met, &kept);
    } else {
      tier_read_edge_row(feed, row, each, chunks);
      if (has_second) tier_read_edge_row(other, row, each, others);
      tier_straighten_rows(feed, 1, each, chunks);
      if (has_second) tier_straighten_rows(other, 1, each, others);
      if (done < live) TIER_OWN(keep_run)
      (TIER_OWN(total_fed)(args, chunks, others, constant, live - done, place + done, size, run), row, met, &kept);
      row++;
    }
    if (TIER_OWN(meets) && (!(row & (TIER_OWN(met_rows) - 1)) || row * TIER_WARP >= runs)) {
      const int rooms = (int)((unsigned)(row - 1) / TIER_OWN(met_rows));
      const TIER_ITEM total = TIER_OWN(total_met)(met, tier_fewer(runs - rooms * met_runs, met_runs));
      if (lane == rooms || !rooms) kept = total;
    }
  } while (row * TIER_WARP < runs);
  if (TIER_OWN(meets) && runs <= met_runs) return kept;
  return TIER_OWN(total_lanes)(kept, TIER_OWN(meets) ? (int)((unsigned)(runs - 1) / (unsigned)met_runs) + 1
                                                     : tier_fewer(runs, TIER_WARP));
}

/* Where the items have several dimensions, a part is all that is known to be dense. */
TIER_DEVICE tier_feed TIER_OWN(feed_of)(const tier_gpu_args *args, const tier_view *view, tier_part part,
                                        tier_chunk *edges) {
  const bool is_whole = !view->items.count;
  return tier_open_feed(
      tier_global_address(args, view, part.line, part.item), !is_whole || !part.item, part.live * view->size,
      is_whole ? (int)tier_least(args->job.items - part.item - part.live, TIER_CHUNK) * view->size : 0, edges);
}

/* Gives every lane the total of a part of a dense row. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_row)(const tier_gpu_args *args, tier_part part, TIER_OWN(direct_room) * room) {
  const tier_job *job = &args->job;
  const tier_feed feed = TIER_OWN(feed_of)(args, &job->in, part, room->edges[0]);
  const tier_feed other = TIER_OWN(takes_second) && args->inputs[1].unit
                              ? TIER_OWN(feed_of)(args, &job->second, part, room->edges[1])
                              : feed;
  TIER_WITH_UNIT(job->in.size,
                 return TIER_OWN(total_feeds)(args, &feed, &other, part.live, part.item, room->totals, unit))
}

/* Reads a run of a line that starts at `line`, from an item on. One that is not live repeats the last that is. */
TIER_DEVICE void TIER_OWN(read_column)(const tier_gpu_args *args, const tier_view *view, const tier_staging *staging,
                                       const char *line, int64_t item, int live, TIER_OWN(input) * x) {
  enum { RUN = 1 << TIER_OWN(column_run_level) };
  const char *addresses[RUN];
  if (TIER_MOSTLY(staging->is_even)) {
    tier_locate_run(line + item * staging->stride, staging->stride, live, RUN, addresses);
  } else {
    uint32_t indices[RUN], offsets[RUN];
    TIER_GPU_UNROLL
    for (int i = 0; i < RUN; i++) indices[i] = (uint32_t)item + (uint32_t)tier_fewer(i, live - 1);
    tier_narrow_offsets(&staging->steps, indices, RUN, offsets);
    TIER_GPU_UNROLL
    for (int i = 0; i < RUN; i++) addresses[i] = line + (int64_t)(int32_t)offsets[i] * view->size;
  }
  TIER_OWN(read_at)(args->job.in.type, addresses, RUN, x);
}

/* Where a line would start, if all of it stepped as the strip from an item on does. */
TIER_DEVICE const char *TIER_OWN(column_of)(const tier_gpu_args *args, const tier_view *view,
                                            const tier_staging *staging, int64_t line, int64_t item) {
  const int64_t to_strip =
      staging->is_even && view->items.count ? tier_offset_at(args, &view->items, item) - item * staging->stride : 0;
  return view->data + (tier_offset_at(args, &view->outer, line) + to_strip);
}

/* The total of a lane's strip, which starts at that item of that line. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_column)(const tier_gpu_args *args, int64_t line, int64_t item, int live) {
  enum { RUN = 1 << TIER_OWN(column_run_level) };
  const tier_job *job = &args->job;
  const bool has_second = TIER_OWN(takes_second) && args->inputs[1].unit;
  const TIER_OWN(input) constant = TIER_OWN(constant)(args);
  const char *start = TIER_OWN(column_of)(args, &job->in, &args->inputs[0], line, item);
  // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): only operators with a second input read it
  const char *other = has_second ? TIER_OWN(column_of)(args, &job->second, &args->inputs[1], line, item) : start;
  TIER_ITEM total = TIER_OWN(blank)(), counter[TIER_COUNTER_LEVELS];
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_COUNTER_LEVELS; k++) counter[k] = total;
  TIER_NO_UNROLL
  for (int nth = 0; live > 0; nth++, item += RUN, live -= RUN) {
    TIER_OWN(input) x[RUN], second[RUN];
    TIER_OWN(read_column)(args, &job->in, &args->inputs[0], start, item, live, x);
    if (has_second) {
      TIER_OWN(read_column)(args, &job->second, &args->inputs[1], other, item, live, second);
    } else {
      TIER_GPU_UNROLL
      for (int i = 0; i < RUN; i++) second[i] = constant;
    }
    total = TIER_OWN(add_run)(total, TIER_OWN(total_inputs)(args, x, second, false, NULL, RUN, live, item), counter,
                              TIER_COUNTER_LEVELS, nth);
  }
  return total;
}

/* Gives the first lanes the totals of a part of a panel. A fold's strips leave theirs instead. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_panel)(const tier_gpu_args *args, tier_part part) {
  const int lane = tier_lane_in_warp(), column = tier_low_bits(lane, part.column_level),
            nth = lane >> part.column_level;
  int64_t line = part.line + column, item = part.item + (nth << args->strip_level);
  const int live = column < part.lines ? tier_fewer(part.live - (nth << args->strip_level), 1 << args->strip_level) : 0;
  if (args->folding.folds) {
    const tier_folded_strip strip = tier_strip_in_fold(args, line, item);
    line = strip.line, item = strip.item;
  }
  TIER_ITEM total = TIER_OWN(blank)(), unused[TIER_WARP_LEVEL];
  if (live > 0) total = TIER_OWN(total_column)(args, line, item, live);
  if (args->folding.folds && live > 0) ((TIER_ITEM *)args->totals)[tier_slot_of_strip(args, line, item)] = total;
  if (args->folding.folds || part.column_level == TIER_WARP_LEVEL) return total;
  total = TIER_OWN(climb)(total, part.column_level, TIER_WARP_LEVEL - part.column_level, live > 0 ? nth : 0, unused);
  return tier_from_lane(total, ((part.live - 1) >> args->strip_level << part.column_level) + column);
}

#ifndef TIER_MIRRORED
/* Its job has no cuts, and runs forwards. A part has one line or panel, which spares it most of parts/shares.h. */
TIER_KERNEL_RESIDENT(TIER_OWN(reduce_direct), TIER_OWN(args), own, TIER_OWN(threads), TIER_OWN(resident_directs)) {
  TIER_SHARED(TIER_OWN(direct_room), rooms, TIER_OWN(warps));
  TIER_SHARED(tier_ticket, shared_ticket, 1);
  TIER_SHARED(TIER_ITEM, warps, (TIER_OWN(warps) + 1) << TIER_OWN(column_level));
  const tier_gpu_args *args = &own->common;
  const tier_job *job = &args->job;
  const int warp = tier_warp_in_block(), lane = tier_lane_in_warp(), column_level = args->column_level;
  const tier_ticket ticket = tier_share_ticket(args, shared_ticket);
  const uint32_t index = tier_index_of_tile(args, ticket.number), turn = ticket.number - index * args->across;
  const int warps_level = args->line_level - args->part_level; /* of a line */
  const int64_t first_line = (int64_t)turn << (TIER_OWN(warps_level) - warps_level + column_level),
                first_item = (int64_t)index << args->tile_level;
  const int lines = (int)tier_least(job->outer - first_line, 1 << (TIER_OWN(warps_level) - warps_level + column_level));
  const int live = (int)tier_least(job->items - first_item, 1 << args->tile_level);
  const int line = warp >> warps_level << column_level, start = tier_low_bits(warp, warps_level) << args->part_level;
  const tier_part part = {first_line + line,
                          first_item + start,
                          0,
                          tier_fewer(live - start, 1 << args->part_level),
                          tier_fewer(lines - line, 1 << column_level),
                          column_level};
  TIER_ITEM total = TIER_OWN(blank)();
  if (part.live > 0 && part.lines > 0)
    total = TIER_OWN(column_level) > 0 && column_level ? TIER_OWN(total_panel)(args, part)
                                                       : TIER_OWN(total_row)(args, part, &rooms[warp]);
  if (column_level && args->folding.folds) return;

  const uint32_t each = args->tiles_of_line;
  const tier_tile tile = {
      {0, 0, job->items, index, turn * each}, first_line, 0, 0, lines, live, ticket.tag, index + 1 == each};
  int result = line + lane; /* the tile's line whose total this thread has */
  bool has_result = lane < part.lines;
  if (warps_level) {
    if (lane < part.lines) warps[(warp << column_level) + lane] = total;
    tier_block_barrier();
    if (warp << TIER_WARP_LEVEL >= lines && !TIER_OWN(joins_fan)(&tile, column_level)) return;
    const TIER_OWN(stage) stage = {args, NULL, TIER_COLUMNS, column_level, args->line_level, TIER_OWN(constant)(args)};
    total = TIER_OWN(total_tile)(&stage, &tile, warps);
    result = tier_thread();
    has_result = TIER_OWN(join_tiles)(&args->ledger, &tile, column_level, &total,
                                      warps + (TIER_OWN(warps) << TIER_OWN(column_level)), warps) &&
                 result < lines;
  }
  if (has_result) TIER_OWN(put_result)(own, first_line + result, 0, 0, total, job->items);
}
#endif
