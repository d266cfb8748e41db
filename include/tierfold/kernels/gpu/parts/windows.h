/* How the warps of a window kernel find their segments. Windows have equal shares of the work, whatever the segments'
 * lengths. A segment that is longer than args->longest is left to a tile kernel, or taken in pieces. That is no less
 * than a window, so only a window's last segment can be such. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_WINDOWS_H
#define TIERFOLD_KERNELS_GPU_PARTS_WINDOWS_H

#include "pieces.h"

/* The sum of the counts of this lane and of those before it. */
TIER_DEVICE int tier_counts_so_far(int count) {
  const int lane = tier_lane_in_warp();
  TIER_GPU_UNROLL
  for (int span = 1; span < TIER_WARP; span *= 2) {
    const int left = tier_from_lane(count, lane - span);
    if (lane >= span) count += left;
  }
  return count;
}

/* The lane that counted thing number `nth`, given each lane's count so far. */
TIER_DEVICE int tier_find_owner(int so_far, int nth) {
  int owner = 0;
  TIER_GPU_UNROLL
  for (int span = TIER_WARP / 2; span; span /= 2)
    if (tier_from_lane(so_far, owner + span - 1) <= nth) owner += span;
  return owner;
}

TIER_DEVICE int tier_nth_set_bit(uint64_t bits, int nth) {
  int place = 0;
  TIER_GPU_UNROLL
  for (int span = 32; span; span /= 2) {
    const int below = tier_count_lanes((uint32_t)(bits >> place) & ~0U >> (32 - span));
    if (below <= nth) nth -= below, place += span;
  }
  return place;
}

/* The segments of a warp's window. */
typedef struct tier_segments {
  int64_t first;
  int count;
  bool is_open;        /* the window exists, and the call has not been refused */
  const char *offsets; /* from the first's on */
  /* For heads and keys: */
  int so_far;         /* the heads up to this lane's */
  uint64_t heads;     /* this lane's */
  int64_t start, end; /* of the window, and of its last segment */
} tier_segments;

TIER_DEVICE_PART tier_segments tier_open_window(const tier_gpu_args *args, int64_t window) {
  const tier_cuts *cuts = &args->job.cuts;
  tier_segments found = {0, 0, false, NULL, 0, 0, window << args->window_level, 0};
  if (window >= args->window_count) return found;
  found.is_open = true;
  if (cuts->kind == TIER_CUT_LENGTH) {
    const int64_t each = ((int64_t)1 << args->window_level) / (cuts->length + TIER_SEGMENT_WEIGHT);
    found.first = window * each;
    found.count = (int)tier_least(each, cuts->count - found.first);
    found.end = tier_least((found.first + found.count) * cuts->length, args->job.items);
    return found;
  }
  const bool is_refused = args->ledger.control->bad != 0;
  found.first = args->windows[window].first;
  if (cuts->kind == TIER_CUT_OFFSETS) {
    found.count = (int)(args->windows[window + 1].first - found.first);
    found.offsets = cuts->marks + found.first * cuts->mark_size;
  } else {
    found.heads = args->heads[window * TIER_WARP + tier_lane_in_warp()];
    found.end = args->windows[window].end;
    found.so_far = tier_counts_so_far(tier_count_bits(found.heads));
    found.count = tier_from_lane(found.so_far, TIER_WARP - 1);
  }
  if (is_refused) found.count = 0, found.is_open = false;
  return found;
}

/* Where the window's `nth` segment starts, or for nth == count, where the last one ends. The whole warp calls it. */
TIER_DEVICE int64_t tier_segment_start(const tier_job *job, const tier_segments *segments, int nth) {
  const tier_cuts *cuts = &job->cuts;
  if (cuts->kind == TIER_CUT_LENGTH) return tier_least((segments->first + nth) * cuts->length, job->items);
  if (cuts->kind == TIER_CUT_OFFSETS) return tier_given_offset(cuts, segments->first + nth);
  const int owner = tier_find_owner(segments->so_far, nth);
  const uint64_t heads = tier_from_lane(segments->heads, owner);
  const int before = tier_from_lane(segments->so_far, owner) - tier_count_bits(heads);
  return nth == segments->count ? segments->end
                                : segments->start + (64 * owner + tier_nth_set_bit(heads, nth - before));
}

/* The low bits of where a window's `nth` segment starts, by offsets or by a length. An offset's are not touched on
 * their way, so that a warp can go on while they load. */
TIER_DEVICE uint32_t tier_given_edge(const tier_job *job, const tier_segments *segments, int nth) {
  const tier_cuts *cuts = &job->cuts;
  if (cuts->kind == TIER_CUT_LENGTH)
    return nth < segments->count ? (uint32_t)(segments->first + nth) * (uint32_t)cuts->length : (uint32_t)segments->end;
  return (uint32_t)tier_read_bits(tier_scaled_address(segments->offsets, nth, cuts->mark_size), 4);
}

/* The same for any cuts, of the bound after the window's first `nth` segments, or before its last. The whole warp calls
 * it. */
TIER_DEVICE uint32_t tier_edge_of(const tier_job *job, const tier_segments *segments, int nth, bool reverse) {
  nth = tier_fewer(nth, segments->count);
  if (reverse) nth = segments->count - nth;
  return tier_has_heads(&job->cuts) ? (uint32_t)tier_segment_start(job, segments, nth)
                                    : tier_given_edge(job, segments, nth);
}

/* The items of a window's segments. */
typedef struct tier_bounds {
  int64_t low, high;
  int64_t dropped; /* the length of a last segment that is too long, which starts at `high`; or 0 */
} tier_bounds;

/* Drops a last segment that is too long. The window must have some. */
TIER_DEVICE_PART tier_bounds tier_bound_window(const tier_gpu_args *args, tier_segments *segments) {
  const tier_job *job = &args->job;
  const int lane = tier_lane_in_warp();
  if (!lane && job->cuts.kind == TIER_CUT_OFFSETS && segments->count > TIER_WARP)
    tier_prefetch_range(segments->offsets, segments->offsets + (ptrdiff_t)segments->count * job->cuts.mark_size);
  const int64_t bound = tier_segment_start(job, segments, lane == 0 ? 0 : segments->count - (lane == 1));
  const int64_t last = tier_from_lane(bound, 1);
  tier_bounds bounds = {tier_from_lane(bound, 0), tier_from_lane(bound, 2), 0};
  if (bounds.high - last <= args->longest) return bounds;
  bounds.dropped = bounds.high - last;
  segments->end = bounds.high = last;
  segments->count--;
  return bounds;
}

/* A lane's run in a round. */
typedef struct tier_ragged_run {
  int start;
  int live;   /* its segment's items from there on; 0 if the lane has no run */
  int number; /* among its segment's runs; 0 if it has none */
  int length; /* of that segment */
} tier_ragged_run;

/* The runs of 2^level items from number `done` on, of the `all` that 32 segments are cut into. Each lane brings one
 * segment's length and start, and the runs up to its end. A round takes whole segments, or 32 runs of a longer one. */
TIER_DEVICE tier_ragged_run tier_find_run(int so_far, int length, int start, int done, int all, int level) {
  const int lane = tier_lane_in_warp(), owner = tier_find_owner(so_far, done + lane);
  const int end = tier_from_lane(so_far, owner) - done; /* the lane after that segment's last */
  tier_ragged_run run;
  run.length = tier_from_lane(length, owner);
  run.number = lane - end + ((run.length - 1) >> level) + 1;
  run.start = tier_from_lane(start, owner) + run.number * (1 << level);
  run.live = run.length - run.number * (1 << level);
  if (done + lane >= all || (end > TIER_WARP && run.number < lane)) run.live = run.number = 0;
  return run;
}

#endif
