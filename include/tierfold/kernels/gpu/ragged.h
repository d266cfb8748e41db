/* Template: the scan of short segments of any lengths, by windows. A segment is cut into runs from its own start, and a
 * warp takes a run to a lane, in rounds, whichever segments they belong to. Each run knows its number in its segment,
 * and so which lane has the block on its left at each level. The blocks of a segment's earlier rounds wait in a
 * counter.
 *
 * A reverse scan takes the segments from the last one too, so that its items are staged in one direction. */

enum { TIER_OWN(ragged_levels) = 8 };

typedef struct {
  alignas(
      TIER_CHUNK) char rooms[TIER_OWN(warps)][TIER_PART_BYTES + TIER_STRIP_BYTES]; /* a last run reads past its part */
  alignas(64) char counters[TIER_OWN(warps)][TIER_OWN(ragged_levels) * sizeof(TIER_ITEM)];
} TIER_OWN(window_shared);

/* Takes a round's runs through the levels of their segments. `y` is a run's scan. */
TIER_DEVICE void TIER_OWN(climb_runs)(TIER_ITEM *counter, tier_ragged_run run, TIER_ITEM *y, bool plain) {
  const int lane = tier_lane_in_warp(), count = TIER_OWN(run), live = run.live, round = run.number >> TIER_WARP_LEVEL;
  TIER_GPU_UNROLL
  for (int level = 0; level < TIER_WARP_LEVEL; level++) {
    if (!tier_vote(tier_low_bits(run.number, TIER_WARP_LEVEL) >> level)) break;
    const TIER_ITEM left = tier_from_lane(y[count - 1], lane - tier_low_bits(run.number, level) - 1);
    if (run.number >> level & 1) TIER_OWN(extend)(left, y, count, live, &plain);
  }
  if (!tier_vote(run.number >= TIER_WARP - 1)) return;
  const bool goes_on = lane == TIER_WARP - 1 && run.live > TIER_OWN(run);
  const int closed = tier_lowest_lane(~(tier_mask)round);
  TIER_NO_UNROLL
  for (int level = 0; round >> level || level <= closed; level++) {
    if (round >> level & 1) TIER_OWN(extend)(counter[level], y, count, live, &plain);
    if (goes_on && level == closed) counter[level] = y[count - 1];
  }
  tier_meet_warp();
}

/* `carried` is the last output of the round before. */
TIER_DEVICE void TIER_OWN(scan_runs)(const TIER_OWN(args) * own, const TIER_OWN(stage) * stage, TIER_ITEM *counter,
                                     tier_ragged_run run, tier_spot spot, TIER_OWN(output) * carried) {
  enum { RUN = TIER_OWN(run) };
  const tier_job *job = &own->common.job;
  TIER_ITEM y[RUN];
  TIER_GPU_UNROLL
  for (int i = 0; i < RUN; i++) y[i] = TIER_OWN(blank)();
  bool plain = false;
  if (run.live) {
    TIER_OWN(load_run)(stage, spot, tier_nth_item(job, 0, run.length, (int64_t)run.number * RUN), y);
    plain = TIER_OWN(scan_run)(y, RUN, run.live, RUN);
  }
  TIER_OWN(climb_runs)(counter, run, y, plain);
  if (run.live && job->has_init) TIER_OWN(join_each)(TIER_OWN(common_init)(own), y, RUN, run.live, false);
  TIER_OWN(output) before = TIER_OWN(empty)(own), last = before;
  if (job->exclusive) {
    if (run.live) last = TIER_OWN(output_of)(&job->form, y[RUN - 1], 0);
    const TIER_OWN(output) neighbours = tier_from_lane(last, tier_lane_in_warp() - 1);
    if (run.number) before = tier_lane_in_warp() ? neighbours : *carried;
    *carried = tier_from_lane(last, TIER_WARP - 1);
  }
  tier_meet_warp(); /* outputs may cover what other lanes read */
  if (run.live) TIER_OWN(store_run)(stage, spot, y, &before);
}

/* What a warp keeps as it goes through its window. */
typedef struct {
  TIER_OWN(stage) stage;
  tier_cursor cursor;
  TIER_ITEM *counter;
  TIER_OWN(output) carried;
} TIER_OWN(sweep);

/* Each lane brings a segment. */
TIER_DEVICE void TIER_OWN(scan_segments)(const TIER_OWN(args) * own, TIER_OWN(sweep) * sweep, int start, int length) {
  const tier_gpu_args *args = &own->common;
  const bool are_short = !tier_vote(length > TIER_OWN(run)); /* then each lane keeps its own */
  int so_far = tier_lane_in_warp() + 1, all = tier_vote(length) != 0;
  if (!are_short) {
    so_far = tier_counts_so_far((length + TIER_OWN(run) - 1) >> TIER_OWN(run_level));
    all = tier_from_lane(so_far, TIER_WARP - 1);
  }
  TIER_NO_UNROLL
  for (int done = 0; done < all;) {
    tier_ragged_run run = {start, length, 0, length};
    if (!are_short) run = tier_find_run(so_far, length, start, done, all, TIER_OWN(run_level));
    const int last = tier_highest_lane(tier_vote(run.live));
    tier_reach(args, &sweep->cursor, sweep->stage.shared,
               tier_from_lane(run.start + tier_fewer(run.live, TIER_OWN(run)), last), TIER_OWN(takes_second));
    const int element = run.start - sweep->cursor.staged;
    const tier_spot spot = {(element >> args->strip_level) * args->pitch, tier_low_bits(element, args->strip_level),
                            run.live, TIER_OWN(run)};
    TIER_OWN(scan_runs)(own, &sweep->stage, sweep->counter, run, spot, &sweep->carried);
    done += last + 1;
  }
}

#ifndef TIER_ONLY_REDUCES
TIER_KERNEL_RESIDENT(TIER_OWN(scan_windows), TIER_OWN(args), own, TIER_OWN(threads), TIER_OWN(resident_windows)) {
  TIER_SHARED(TIER_OWN(window_shared), shared, 1);
  const tier_gpu_args *args = &own->common;
  const int warp = tier_warp_in_block(), lane = tier_lane_in_warp();
  tier_await_launch();
  tier_allow_launch();
  tier_segments segments = tier_open_window(args, ((int64_t)tier_block_index(TIER_X) << TIER_OWN(warps_level)) + warp);
  if (!segments.count) return;
  TIER_OWN(sweep)
  sweep = {{args, shared->rooms[warp], TIER_RAGGED, 0, TIER_ENDLESS_LEVEL, TIER_OWN(constant)(args)},
           tier_open_cursor(args, &segments),
           (TIER_ITEM *)shared->counters[warp],
           TIER_OWN(empty)(own)};
  const tier_job *job = &args->job;
  const uint32_t origin = (uint32_t)sweep.cursor.origin;
  uint32_t next_edge = tier_edge_of(job, &segments, lane + 1, job->reverse);
  int last_end = 0;
  TIER_NO_UNROLL
  for (int first = 0; first < segments.count; first += TIER_WARP) {
    const int end = (int)(job->reverse ? origin - next_edge : next_edge - origin);
    const int left_end = tier_from_lane(end, lane - 1), start = lane ? left_end : last_end;
    last_end = tier_from_lane(end, TIER_WARP - 1);
    if (first + TIER_WARP < segments.count)
      next_edge = tier_edge_of(job, &segments, first + TIER_WARP + lane + 1, job->reverse);
    TIER_OWN(scan_segments)(own, &sweep, start, end - start);
  }
  tier_flush(args, &sweep.cursor, sweep.stage.shared);
}
#endif
