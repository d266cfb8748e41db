/* Template: the reduce of segments of any lengths, straight from global memory. A warp takes those of a window, 32 at a
 * time, and cuts them into runs from their own starts. A segment of one run is its own lane's. Those of up to 32 share
 * rounds, in which each has a crew of as many lanes as it has runs. A longer one has the whole warp, step by step.
 *
 * One that is too long for a window is cut into pieces, whose totals are left for totals.h. */

enum {
  /* A lane has 64 bytes of a crew's segment. One that it takes alone has half that, or short ones would be mostly
   * padding; and so has a run that is read item by item, or neighbouring lanes would reach too far apart. */
  TIER_OWN(crew_run_level) = TIER_LARGER(2, TIER_SMALLER(4, TIER_LEVEL_FOR(4 * sizeof(TIER_OWN(input))))),
  TIER_OWN(lone_run_level) = TIER_LARGER(2, TIER_OWN(crew_run_level) - (TIER_OWN(size) <= 8))
};

/* Some segments of a window, whose items count from where the first starts. */
typedef struct {
  const tier_job *job;
  TIER_OWN(source) source;
  const char *mask;
  int64_t place; /* of the first item of each */
  int end;
} TIER_OWN(origin);

/* The total of a run that is read item by item. One that is not live repeats the last that is. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_strided)(const TIER_OWN(origin) * origin, TIER_OWN(lane_run) run, int64_t place) {
  enum { RUN = 1 << TIER_OWN(lone_run_level) };
  const tier_job *job = origin->job;
  const TIER_OWN(source) *source = &origin->source;
  int32_t indices[RUN];
  uint32_t mask[(RUN + 3) / 4] = {0};
  TIER_OWN(input) x[RUN], second[RUN];
  TIER_GPU_UNROLL
  for (int i = 0; i < RUN; i++) indices[i] = run.first + tier_fewer(i, run.live - 1);
  TIER_OWN(read_strided)(source->type, source->in.start, (int)job->in.items.stride, indices, RUN, x);
  if (source->has_second)
    TIER_OWN(read_strided)(source->type, source->second.start, (int)job->second.items.stride, indices, RUN, second);
  else
    TIER_OWN(repeat)(source->constant, RUN, second);
  TIER_GPU_UNROLL
  for (int i = 0; source->has_mask && i < RUN; i++)
    tier_pack_bits(mask, i, 1, (uint8_t)*tier_scaled_address(origin->mask, indices[i], (int)job->mask.items.stride));
  return TIER_OWN(total_inputs)(source->how, x, second, source->has_mask, mask, RUN, run.live, place + run.first);
}

/* In the rest, `size` is a constant: that of an input if they are read as chunks, and else 0. */

TIER_DEVICE int TIER_OWN(crew_level_for)(int size) {
  return size ? (int)TIER_OWN(crew_run_level) : (int)TIER_OWN(lone_run_level);
}

/* The total of a run of 2^level items, if it has any. `level` is a constant, and `place` is that of the origin. The
 * whole warp calls it. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_of_run)(const TIER_OWN(origin) * origin, int size, int level, int first, int live,
                                             int64_t place) {
  const tier_run_sizes sizes = {1, 1 << level, size};
  const TIER_OWN(lane_run) run = {first, live};
  TIER_ITEM total = TIER_OWN(blank)();
  if (size)
    TIER_OWN(total_fed_runs)(&origin->source, &run, sizes, false, place, &total);
  else if (live > 0)
    total = TIER_OWN(total_strided)(origin, run, place);
  return total;
}

/* Gives every lane the total of a segment of at most 32 steps. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_in_steps)(const TIER_OWN(origin) * origin, int size, int start, int length) {
  const int lane = tier_lane_in_warp(), level = TIER_OWN(crew_level_for)(size), runs = ((length - 1) >> level) + 1;
  TIER_ITEM kept = TIER_OWN(blank)();
  int step = 0;
  TIER_NO_UNROLL
  for (int done = 0; done < runs; done += TIER_WARP, step++) {
    const int first = (done + lane) << level;
    TIER_ITEM total = TIER_OWN(total_of_run)(origin, size, level, start + first, length - first, origin->place - start);
    total = tier_from_lane(TIER_OWN(total_crew)(total, lane, tier_fewer(runs - done, TIER_WARP) - lane, 0), 0);
    if (lane == step) kept = total;
  }
  return tier_from_lane(TIER_OWN(total_crew)(kept, lane, step - lane, 0), 0);
}

/* Each lane brings a segment, and gets its total if it has items. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_in_crews)(const TIER_OWN(origin) * origin, int size, int start, int length) {
  const int level = TIER_OWN(crew_level_for)(size), longest = TIER_WARP << level;
  const int lanes = length <= longest ? (length + (1 << level) - 1) >> level : 0;
  TIER_ITEM own = TIER_OWN(blank)();
  const int so_far = tier_counts_so_far(lanes), all = tier_from_lane(so_far, TIER_WARP - 1);
  TIER_NO_UNROLL
  for (int done = 0; done < all;) {
    const tier_ragged_run run = tier_find_run(so_far, length, start, done, all, level);
    const int first = so_far - lanes - done;
    TIER_ITEM total = TIER_OWN(total_of_run)(origin, size, level, run.start, run.live,
                                             origin->place + ((run.number << level) - run.start));
    total = tier_from_lane(TIER_OWN(total_crew)(total, run.number, (run.live + (1 << level) - 1) >> level, 0), first);
    if (lanes && first >= 0) own = total;
    done += tier_count_lanes(tier_vote(run.live));
  }
  TIER_NO_UNROLL
  for (uint32_t owners = tier_vote(length > longest); owners; owners &= owners - 1) {
    const int owner = tier_lowest_lane(owners);
    const TIER_ITEM total =
        TIER_OWN(total_in_steps)(origin, size, tier_from_lane(start, owner), tier_from_lane(length, owner));
    if (tier_lane_in_warp() == owner) own = total;
  }
  return own;
}

/* Gives each lane one of the segments that are left, or none, and its total. */
TIER_DEVICE tier_entry TIER_OWN(total_next)(const TIER_OWN(origin) * origin, int size, tier_agenda *agenda, int *asked,
                                            TIER_ITEM *total) {
  enum { LONE = 1 << TIER_OWN(lone_run_level) };
  const bool are_new = agenda->taken < agenda->count && agenda->waiting < TIER_WARP;
  tier_entry own = are_new ? tier_take_new(origin->job, agenda) : tier_take_waiting(agenda);
  if (are_new && size)
    *asked = tier_prefetch_next(origin->source.in.start, agenda->last_end * size, *asked, origin->end * size);
  if (!are_new || !tier_vote(own.number >= 0 && own.length <= LONE)) {
    *total = TIER_OWN(total_in_crews)(origin, size, own.start, own.length);
    return own;
  }
  const uint32_t are_long = tier_vote(own.length > LONE);
  if (are_long) {
    tier_put_off(agenda, are_long, own);
    if (own.length > LONE) own.length = 0, own.number = -1;
  }
  *total =
      TIER_OWN(total_of_run)(origin, size, TIER_OWN(lone_run_level), own.start, own.length, origin->place - own.start);
  return own;
}

/* Takes a window's segments, or else a `piece`. */
TIER_DEVICE void TIER_OWN(take_segments)(const TIER_OWN(args) * own, const TIER_OWN(origin) * origin, int size,
                                         tier_agenda agenda, tier_window_piece piece) {
  if (size && !TIER_OWN(may_feed)(size)) return;
  const tier_gpu_args *args = &own->common;
  const tier_job *job = &args->job;
  const int64_t first = agenda.segments->first, stride = job->out.items.stride;
  const bool is_plain =
      !piece.length && !job->cuts.out_keys && !job->out.items.count && !job->has_init && stride == (int32_t)stride;
  const char *results = job->out.data + first * stride;
  TIER_NO_UNROLL
  for (int asked = 0; agenda.taken < agenda.count || agenda.waiting;) {
    TIER_ITEM total;
    const tier_entry entry = TIER_OWN(total_next)(origin, size, &agenda, &asked, &total);
    if (entry.number < 0) continue;
    char *result = (char *)tier_scaled_address(results, entry.number, (int32_t)stride);
    bool has_total = entry.length;
    if (!TIER_MOSTLY(is_plain)) {
      if (piece.length) {
        ((TIER_ITEM *)args->totals)[piece.slot] = total;
        continue;
      }
      result = tier_claim_result(args, 0, first + entry.number, piece.begin + entry.start);
      has_total = TIER_OWN(join_init)(own, 0, first + entry.number, entry.length, &total);
    }
    TIER_OWN(put_result)(own, result, has_total, total, entry.length);
  }
}

/* The same, where the items end at `end`. */
TIER_DEVICE void TIER_OWN(take_window)(const TIER_OWN(args) * own, tier_agenda agenda, tier_window_piece piece,
                                       int64_t end) {
  const tier_gpu_args *args = &own->common;
  const tier_job *job = &args->job;
  const TIER_OWN(origin) origin = {job,
                                   {tier_loading_of(args),
                                    job->in.type,
                                    TIER_OWN(takes_second) && args->inputs[1].unit,
                                    TIER_OWN(masks) && job->mask.data,
                                    TIER_OWN(constant)(args),
                                    {job->in.data + piece.begin * job->in.items.stride, NULL, 0, 0},
                                    {job->second.data + piece.begin * job->second.items.stride, NULL, 0, 0}},
                                   job->mask.data + piece.begin * job->mask.items.stride,
                                   piece.place,
                                   (int)(end - piece.begin)};
  if (TIER_MOSTLY(piece.begin >= args->fed_begin && end <= args->fed_end && args->fed_end))
    TIER_WITH_UNIT(job->in.size, TIER_OWN(take_segments)(own, &origin, unit, agenda, piece))
  else
    TIER_OWN(take_segments)(own, &origin, 0, agenda, piece);
}

#ifndef TIER_MIRRORED
/* The last window is taken first, since the end of an array may be slow to read. */
TIER_KERNEL_RESIDENT(TIER_OWN(reduce_windows), TIER_OWN(args), own, TIER_OWN(threads), TIER_OWN(resident_crews)) {
  TIER_SHARED(tier_agenda_room, rooms, TIER_OWN(warps));
  const tier_gpu_args *args = &own->common;
  const int warp = tier_warp_in_block(),
            block = (tier_block_index(TIER_X) ? tier_block_index(TIER_X) : tier_grid_size(TIER_X)) - 1;
  const int64_t window = ((int64_t)block << TIER_OWN(warps_level)) + warp;
  tier_await_launch();
  tier_allow_launch();
  tier_segments segments = tier_open_window(args, window);
  tier_bounds bounds = {0, 0, 0};
  uint32_t next_edge = 0;
  if (segments.count) {
    next_edge = tier_next_edges(&args->job, &segments, 0, &rooms[warp]);
    bounds = tier_bound_window(args, &segments);
  }
  if (args->dropped && window < args->window_count && !tier_lane_in_warp())
    tier_record_dropped(args, &segments, bounds, window);
  if (!segments.is_open) return;
  TIER_NO_UNROLL
  for (int turn = !segments.count; turn < 3; turn++) { /* the last two are for pieces */
    tier_window_piece piece = {bounds.low, 0, 0, 0};
    if (turn)
      piece = turn == 1 ? tier_first_piece(args, window, bounds) : tier_later_piece(args, segments.first, window);
    const int64_t end = turn ? piece.begin + piece.length : bounds.high;
    const tier_agenda agenda = {&segments, &rooms[warp],          turn ? 1 : segments.count,       0, 0,
                                0,         (uint32_t)piece.begin, turn ? (uint32_t)end : next_edge};
    if (!turn || tier_vote(piece.length)) TIER_OWN(take_window)(own, agenda, piece, end);
  }
}
#endif
