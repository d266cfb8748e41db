/* Template: the reduce of segments of any lengths. A warp takes those of a window, 32 at a time, straight from global
 * memory. It sorts them by the lanes that they can keep busy, and a crew of so many lanes takes each.
 *
 * A long segment is cut into pieces of a window's length. Each starts in another window, whose warp leaves its total,
 * and a later kernel joins those. */

enum {
  /* A lane's inputs in one step. They are a few short runs, since neighbouring lanes must reach few lines of the cache.
   * But a large item is dear to shuffle, and has one. */
  TIER_OWN(step_level) = TIER_OWN(team) > 2 ? 4 : 1 + TIER_OWN(team),
  TIER_OWN(step) = 1 << TIER_OWN(step_level),
  TIER_OWN(step_runs) = TIER_OWN(size) > 8 ? 1 : TIER_OWN(step) / 4,
  TIER_OWN(step_run) = TIER_OWN(step) / TIER_OWN(step_runs)
};

/* Gives the first lane of each crew the total of the `live` items from `first`, or of as many as it has room for in a
 * constant `count` of runs for each lane. `place` is that of the first. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_step)(const tier_gpu_args *args, int64_t first, int live, int64_t place, int level,
                                           TIER_OWN(input) constant, int count) {
  enum { RUN = TIER_OWN(step_run), ALL = TIER_OWN(step) };
  const tier_job *job = &args->job;
  const int row = RUN << level, own = tier_low_bits(tier_lane_in_warp(), level) * RUN;
  const bool has_mask = TIER_OWN(masks) && job->mask.data;
  const tier_runs runs = {first, own, row, live};
  TIER_OWN(input) x[ALL], second[ALL];
  uint32_t mask[ALL / 4] = {0};
  TIER_GPU_UNROLL
  for (int k = 0; k < ALL; k++) second[k] = constant;
  TIER_OWN(read_runs)(&job->in, runs, count, RUN, x);
  if (TIER_OWN(takes_second) && args->inputs[1].unit) TIER_OWN(read_runs)(&job->second, runs, count, RUN, second);
  if (has_mask) {
    const char *bytes[ALL];
    tier_locate_runs(&job->mask, runs, count, RUN, bytes);
    TIER_GPU_UNROLL
    for (int k = 0; k < count * RUN; k++) tier_pack_bits(mask, k, 1, (uint8_t)*bytes[k]);
  }

  TIER_ITEM totals[TIER_OWN(step_runs)];
  int ahead[TIER_OWN(step_runs)]; /* the items from each run to the end of its row */
  TIER_GPU_UNROLL
  for (ptrdiff_t r = 0; r < count; r++) {
    ahead[r] = tier_fewer(live - (int)r * row, row) - own;
    totals[r] = TIER_OWN(total_inputs)(args, x + r * RUN, second + r * RUN, has_mask, mask + r * RUN / 4, RUN, ahead[r],
                                       place + tier_fewer((int)r * row + own, live - 1));
  }
  TIER_NO_UNROLL
  for (int span = 1; span < 1 << level; span *= 2) {
    TIER_GPU_UNROLL
    for (int r = 0; r < count; r++) {
      const TIER_ITEM right = tier_from_lane(totals[r], tier_lane_in_warp() + span);
      if (ahead[r] > span * RUN) totals[r] = TIER_OWN(join)(totals[r], right);
    }
  }
  return own ? totals[0] : TIER_OWN(total_levels)(totals, count, (int)((unsigned)(live - 1) / RUN >> level) + 1, false);
}

/* The same for up to 32 steps. Only a crew that is the whole warp has more than one. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_span)(const tier_gpu_args *args, int64_t first, int length, int64_t place,
                                           int level, TIER_OWN(input) constant) {
  const int lane = tier_lane_in_warp(), step = TIER_OWN(step) << level;
  if (TIER_OWN(step_runs) > 1 && !level && !tier_vote(length > TIER_OWN(step_run)))
    return TIER_OWN(total_step)(args, first, length, place, 0, constant, 1);
  TIER_ITEM kept = TIER_OWN(blank)(), unused[TIER_WARP_LEVEL];
  int steps = 0;
  TIER_NO_UNROLL
  for (int done = 0; tier_vote(done < length); done += step, steps++) {
    const TIER_ITEM total =
        TIER_OWN(total_step)(args, first + done, length - done, place + done, level, constant, TIER_OWN(step_runs));
    if (level < TIER_WARP_LEVEL) return total;
    const TIER_ITEM shared = tier_from_lane(total, 0);
    if (lane == steps) kept = shared;
  }
  if (steps == 1) return kept;
  return tier_from_lane(TIER_OWN(climb)(kept, 0, TIER_WARP_LEVEL, lane < steps ? lane : 0, unused), steps - 1);
}

/* Each lane brings a span, and gets its total unless it is empty. All start at one `place` in their segments. `sorted`
 * is the warp's shared memory. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_spans)(const tier_gpu_args *args, int64_t origin, tier_span own, int64_t place,
                                            tier_span *sorted, TIER_OWN(input) constant) {
  const int lane = tier_lane_in_warp();
  const int wanted = own.length
                         ? tier_fewer(tier_highest_lane((tier_mask)(own.length - 1) >> (TIER_OWN(step_level) - 1) | 1),
                                      TIER_WARP_LEVEL)
                         : -1;
  TIER_ITEM result = TIER_OWN(blank)();
  TIER_NO_UNROLL
  for (uint32_t left = tier_vote(own.length), members; left; left &= ~members) {
    const int level = tier_from_lane(wanted, tier_lowest_lane(left));
    members = tier_vote(wanted == level);
    const int rank = tier_count_lanes(members & ((1U << lane) - 1)), count = tier_count_lanes(members);
    if (wanted == level) sorted[rank] = own;
    tier_meet_warp();
    TIER_NO_UNROLL
    for (int first = 0; first < count; first += TIER_WARP >> level) {
      const tier_span span = sorted[tier_fewer(first + (lane >> level), count - 1)];
      TIER_ITEM total = TIER_OWN(total_span)(args, origin + span.start, span.length, place, level, constant);
      total = tier_from_lane(total, (rank - first) * (1 << level));
      if (wanted == level && rank >= first) result = total;
    }
    tier_meet_warp();
  }
  return result;
}

#ifndef TIER_MIRRORED
TIER_KERNEL_RESIDENT(TIER_OWN(reduce_windows), TIER_OWN(args), own, TIER_OWN(threads), TIER_OWN(resident_crews)) {
  TIER_SHARED(tier_span, sorted, TIER_OWN(threads));
  const tier_gpu_args *args = &own->common;
  const tier_job *job = &args->job;
  const int warp = tier_warp_in_block(), lane = tier_lane_in_warp();
  const int64_t window = ((int64_t)tier_block_index(TIER_X) << TIER_OWN(warps_level)) + warp;
  tier_segments segments = tier_open_window(args, window);
  if (!segments.is_open) return;
  const TIER_OWN(input) constant = TIER_OWN(constant)(args);
  tier_bounds bounds = {0, 0, false};
  tier_edges edges = {0, 0};
  if (segments.count) bounds = tier_bound_window(args, &segments);
  if (segments.count) edges = tier_first_edges(job, &segments);
  /* A turn takes 32 segments. The last two take the pieces, if there are any. */
  const int end = ((segments.count + TIER_WARP - 1) & -TIER_WARP) + TIER_WARP;
  TIER_NO_UNROLL
  for (int first = 0; first <= end; first += TIER_WARP) {
    tier_window_piece piece = {bounds.low, 0, 0, 0};
    tier_span span;
    if (first < segments.count) {
      span = tier_next_spans(job, &segments, bounds.low, first, &edges);
      /* Short segments would leave few bytes on their way, so the items after them are asked for too. */
      const int64_t ahead = bounds.low + (edges.last_end + lane * TIER_OWN(step));
      if (ahead < bounds.high) tier_prefetch_line(job->in.data + ahead * job->in.items.stride);
    } else {
      piece = first < end ? tier_first_piece(args, &segments, bounds) : tier_later_piece(args, segments.first, window);
      if (!tier_vote(piece.length)) continue;
      span.start = 0, span.length = lane ? 0 : piece.length;
    }
    const TIER_ITEM total =
        TIER_OWN(total_spans)(args, piece.begin, span, piece.place, sorted + (ptrdiff_t)warp * TIER_WARP, constant);
    if (piece.length && !lane) ((TIER_ITEM *)args->totals)[piece.slot] = total;
    if (first + lane < segments.count)
      TIER_OWN(put_result)(own, 0, segments.first + first + lane, piece.begin + span.start, total, span.length);
  }
}
#endif
