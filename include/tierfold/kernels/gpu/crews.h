/* Template: the reduce of segments of any lengths, straight from global memory. A warp takes those of a window, a few
 * hundred at a time. It sorts them by their count of runs, rounded up to a power of two, and a crew of so many lanes
 * takes each. So neighbouring lanes read neighbouring runs, whatever the lengths.
 *
 * A long segment is cut into pieces of a window's length. Each starts in another window, whose warp leaves its total
 * for totals.h. */

enum {
  /* In a step, a lane has a run in each of a few rows. But a large item is dear to shuffle, and has one longer run. */
  TIER_OWN(step_level) = TIER_OWN(team) > 2 ? 4 : 1 + TIER_OWN(team),
  TIER_OWN(crew_run_level) = TIER_OWN(size) > 8 ? (int)TIER_OWN(step_level) : 2,
  TIER_OWN(crew_run) = 1 << TIER_OWN(crew_run_level),
  TIER_OWN(crew_rows) = 1 << (TIER_OWN(step_level) - TIER_OWN(crew_run_level)),
  /* The largest crew has all the rows of all the lanes, and as many steps as it needs. */
  TIER_OWN(crew_level) = TIER_WARP_LEVEL + TIER_OWN(step_level) - TIER_OWN(crew_run_level),
  TIER_OWN(sorted_at_once) = TIER_OWN(size) <= 8    ? 256
                             : TIER_OWN(size) <= 16 ? 128
                                                    : TIER_WARP
};

/* The segments that a warp has sorted. */
typedef struct {
  TIER_ITEM totals[TIER_OWN(sorted_at_once)];
  uint16_t edges[TIER_OWN(sorted_at_once) + 2];                         /* from the origin */
  uint8_t by_level[TIER_OWN(crew_level) + 1][TIER_OWN(sorted_at_once)]; /* of their crews */
} TIER_OWN(roster);

/* Sorts so many segments, and gives lane k the count of those of level k. Empty ones have none. */
TIER_DEVICE int TIER_OWN(sort_segments)(TIER_OWN(roster) * roster, int count) {
  const int lane = tier_lane_in_warp();
  int listed = 0;
  TIER_NO_UNROLL
  for (int first = 0; first < count; first += TIER_WARP) {
    const int nth = first + lane, length = nth < count ? roster->edges[nth + 1] - roster->edges[nth] : 0;
    const int wanted = tier_highest_lane((tier_mask)(length - 1) >> (TIER_OWN(crew_run_level) - 1) | 1);
    const int own = length ? tier_fewer(wanted, TIER_OWN(crew_level)) : -1;
    TIER_NO_UNROLL
    for (uint32_t left = tier_vote(length), members; left; left &= ~members) {
      const int level = tier_from_lane(own, tier_highest_lane(left)), before = tier_from_lane(listed, level);
      members = tier_vote(own == level);
      if (own == level) roster->by_level[level][before + tier_count_lanes(members & ((1U << lane) - 1))] = (uint8_t)nth;
      if (lane == level) listed += tier_count_lanes(members);
    }
  }
  return listed;
}

/* Gives each lane the totals of its runs, of a constant count of `rows`. It has `ahead` items from each run on. */
TIER_DEVICE void TIER_OWN(total_crew_runs)(const tier_gpu_args *args, int64_t origin, const tier_window_run *runs,
                                           const int *ahead, const int64_t *places, int rows, bool are_whole,
                                           TIER_ITEM *totals) {
  enum { RUN = TIER_OWN(crew_run), ALL = TIER_OWN(crew_rows) * RUN };
  const tier_job *job = &args->job;
  const bool has_mask = TIER_OWN(masks) && job->mask.data;
  const char *addresses[ALL];
  TIER_OWN(input) x[ALL], second[ALL];
  uint32_t mask[ALL / 4] = {0};
  TIER_OWN(read_window_runs)(&job->in, origin, runs, rows, RUN, are_whole, x);
  if (TIER_OWN(takes_second) && args->inputs[1].unit) {
    TIER_OWN(read_window_runs)(&job->second, origin, runs, rows, RUN, are_whole, second);
  } else {
    const TIER_OWN(input) constant = TIER_OWN(constant)(args);
    TIER_GPU_UNROLL
    for (int k = 0; k < ALL; k++) second[k] = constant;
  }
  if (has_mask) {
    tier_locate_runs(&job->mask, origin, runs, rows, RUN, are_whole, addresses);
    TIER_GPU_UNROLL
    for (int k = 0; k < rows * RUN; k++) tier_pack_bits(mask, k, 1, (uint8_t)*addresses[k]);
  }
  TIER_GPU_UNROLL
  for (ptrdiff_t r = 0; r < rows; r++)
    totals[r] = TIER_OWN(total_inputs)(args, x + r * RUN, second + r * RUN, has_mask, mask + r * RUN / 4, RUN, ahead[r],
                                       places[r]);
}

/* Gives the first lane of each crew of a level the total of its runs. */
TIER_DEVICE void TIER_OWN(join_crews)(TIER_ITEM *totals, const int *ahead, int rows, int level) {
  enum { RUN = TIER_OWN(crew_run) };
  const int lane = tier_unhoisted(tier_lane_in_warp());
#if defined(TIER_BUILT_IN) && defined(TIER_NEUTRAL)
  const bool pads = true; /* which spares each join its test */
  TIER_GPU_UNROLL
  for (int r = 0; r < rows; r++)
    if (ahead[r] <= 0) totals[r] = TIER_NEUTRAL;
#else
  const bool pads = false;
#endif
  TIER_GPU_UNROLL
  for (int below = 0; below < TIER_WARP_LEVEL; below++) {
    if (below >= level) return;
    TIER_GPU_UNROLL
    for (int r = 0; r < rows; r++) {
      const TIER_ITEM right = tier_from_lane(totals[r], lane + (1 << below));
      if (pads || (ahead[r] > RUN << below && lane + (1 << below) < TIER_WARP))
        totals[r] = TIER_OWN(join)(totals[r], right);
    }
  }
  TIER_GPU_UNROLL
  for (int span = 1; span < rows; span *= 2) {
    TIER_GPU_UNROLL
    for (int r = 0; r < rows; r += 2 * span)
      if (!lane && ahead[r] > span * TIER_WARP * RUN) totals[r] = TIER_OWN(join)(totals[r], totals[r + span]);
  }
}

/* Totals as many of the `count` segments of a level as a constant count of `rows` has crews for, from the `first` on.
 * All start at one `place` in their segments. What comes before `skipped` is left out. */
TIER_DEVICE void TIER_OWN(total_step)(const tier_gpu_args *args, TIER_OWN(roster) * roster, int64_t origin,
                                      int64_t place, int level, int first, int count, int skipped, int rows) {
  enum { RUN = TIER_OWN(crew_run), ROWS = TIER_OWN(crew_rows) };
  const int lane = tier_unhoisted(tier_lane_in_warp());
  tier_window_run runs[ROWS] TIER_UNSET;
  int segments[ROWS], ahead[ROWS] TIER_UNSET;
  int64_t places[ROWS] TIER_UNSET;
  TIER_ITEM totals[ROWS];
  TIER_GPU_UNROLL
  for (int r = 0; r < rows; r++) {
    const int slot = r * TIER_WARP + lane, own = skipped + tier_low_bits(slot, level) * RUN;
    segments[r] = roster->by_level[level][tier_fewer(first + (slot >> level), count - 1)];
    runs[r].first = roster->edges[segments[r]] + own, runs[r].last = roster->edges[segments[r] + 1] - 1;
    places[r] = place + own;
    ahead[r] = runs[r].last + 1 - runs[r].first;
  }
  TIER_OWN(total_crew_runs)(args, origin, runs, ahead, places, rows, false, totals);
  TIER_OWN(join_crews)(totals, ahead, rows, level);
  TIER_GPU_UNROLL
  for (int r = 0; r < rows; r++) {
    const int slot = r * TIER_WARP + lane;
    if (!tier_low_bits(slot, level) && first + (slot >> level) < count) roster->totals[segments[r]] = totals[r];
  }
}

/* Gives lane k the total of whole step k of so many from `start`. With all its items live, a step has a third of the
 * instructions. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_whole_steps)(const tier_gpu_args *args, int64_t start, int64_t place, int steps) {
  enum { RUN = TIER_OWN(crew_run), ROWS = TIER_OWN(crew_rows), STEP = TIER_WARP * ROWS * RUN };
  const int lane = tier_lane_in_warp();
  TIER_ITEM kept = TIER_OWN(blank)();
  TIER_NO_UNROLL
  for (int step = 0; step < steps; step++, start += STEP, place += STEP) {
    tier_window_run runs[ROWS];
    int ahead[ROWS];
    int64_t places[ROWS];
    TIER_ITEM totals[ROWS];
    TIER_GPU_UNROLL
    for (int r = 0; r < ROWS; r++) {
      runs[r].first = (r * TIER_WARP + lane) * RUN, runs[r].last = STEP - 1;
      places[r] = place + runs[r].first, ahead[r] = STEP;
    }
    TIER_OWN(total_crew_runs)(args, start, runs, ahead, places, ROWS, true, totals);
    TIER_OWN(join_crews)(totals, ahead, ROWS, TIER_WARP_LEVEL);
    const TIER_ITEM total = tier_from_lane(totals[0], 0);
    if (lane == step) kept = total;
  }
  return kept;
}

/* Totals the `count` segments of a level. One of the last level has at most 32 steps. */
TIER_DEVICE void TIER_OWN(total_level)(const tier_gpu_args *args, TIER_OWN(roster) * roster, int64_t origin,
                                       int64_t place, int level, int count) {
  enum { ROWS = TIER_OWN(crew_rows), STEP = TIER_WARP << TIER_OWN(step_level) };
  TIER_NO_UNROLL
  for (int first = 0; first < count;) {
    if (ROWS > 1 && level <= TIER_WARP_LEVEL && (count - first) << level <= 2 * TIER_WARP) {
      TIER_OWN(total_step)(args, roster, origin, place, level, first, count, 0, 1);
      first += TIER_WARP >> level;
      continue;
    }
    int segment = 0, length = 1, steps = 0;
    TIER_ITEM kept = TIER_OWN(blank)();
    if (level == TIER_OWN(crew_level)) {
      segment = roster->by_level[level][first];
      length = tier_from_lane(roster->edges[segment + 1] - roster->edges[segment], 0);
      steps = (int)((unsigned)length / STEP);
      kept = TIER_OWN(total_whole_steps)(args, origin + roster->edges[segment], place, steps);
    }
    const bool has_rest = length > steps * STEP;
    if (has_rest) TIER_OWN(total_step)(args, roster, origin, place, level, first, count, steps * STEP, ROWS);
    if (steps) {
      tier_meet_warp();
      if (has_rest && tier_lane_in_warp() == steps) kept = roster->totals[segment];
      kept = TIER_OWN(total_lanes)(kept, steps + has_rest);
      if (!tier_lane_in_warp()) roster->totals[segment] = kept;
    }
    first += TIER_WARP * ROWS >> level;
  }
}

/* Leaves the totals of so many segments in the roster, which has their edges. */
TIER_DEVICE void TIER_OWN(total_segments)(const tier_gpu_args *args, TIER_OWN(roster) * roster, int64_t origin,
                                          int64_t place, int count) {
  tier_meet_warp();
  const int listed = TIER_OWN(sort_segments)(roster, count);
  tier_meet_warp();
  TIER_NO_UNROLL
  for (uint32_t levels = tier_vote(listed); levels; levels &= levels - 1) TIER_OWN(total_level)
  (args, roster, origin, place, tier_lowest_lane(levels), tier_from_lane(listed, tier_lowest_lane(levels)));
  tier_meet_warp();
}

#ifndef TIER_MIRRORED
TIER_KERNEL_RESIDENT(TIER_OWN(reduce_windows), TIER_OWN(args), own, TIER_OWN(threads), TIER_OWN(resident_crews)) {
  enum { AT_ONCE = TIER_OWN(sorted_at_once) };
  TIER_SHARED(TIER_OWN(roster), rosters, TIER_OWN(warps));
  const tier_gpu_args *args = &own->common;
  const int warp = tier_warp_in_block(), lane = tier_lane_in_warp();
  const int64_t window = ((int64_t)tier_block_index(TIER_X) << TIER_OWN(warps_level)) + warp;
  TIER_OWN(roster) *roster = &rosters[warp];
  tier_segments segments = tier_open_window(args, window);
  tier_bounds bounds = {0, 0, 0};
  if (segments.count) bounds = tier_bound_window(args, &segments);
  if (args->dropped && window < args->window_count && !lane) tier_record_dropped(args, &segments, bounds, window);
  if (!segments.is_open) return;
  /* The last two turns take the pieces, if there are any. */
  const int end = ((segments.count + AT_ONCE - 1) & -AT_ONCE) + AT_ONCE;
  TIER_NO_UNROLL
  for (int first = 0; first <= end; first += AT_ONCE) {
    tier_window_piece piece = {bounds.low, 0, 0, 0};
    const int count = first < segments.count ? tier_fewer(segments.count - first, AT_ONCE) : 1;
    tier_meet_warp();
    if (first < segments.count) {
      tier_list_edges(&args->job, &segments, bounds.low, first, count, roster->edges);
    } else {
      piece = first < end ? tier_first_piece(args, window, bounds) : tier_later_piece(args, segments.first, window);
      if (!tier_vote(piece.length)) continue;
      if (lane < 2) roster->edges[lane] = (uint16_t)(lane * piece.length);
    }
    TIER_OWN(total_segments)(args, roster, piece.begin, piece.place, count);
    if (piece.length && !lane) ((TIER_ITEM *)args->totals)[piece.slot] = roster->totals[0];
    TIER_NO_UNROLL
    for (int nth = lane; nth < count && !piece.length; nth += TIER_WARP) TIER_OWN(put_result)
    (own, 0, segments.first + (first + nth), piece.begin + roster->edges[nth], roster->totals[nth],
     roster->edges[nth + 1] - roster->edges[nth]);
  }
}
#endif
