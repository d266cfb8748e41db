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
  bool is_open; /* the window exists, and the call has not been refused */
  /* For heads and keys: */
  int so_far;         /* the heads up to this lane's */
  uint64_t heads;     /* this lane's */
  int64_t start, end; /* of the window, and of its last segment */
} tier_segments;

TIER_DEVICE tier_segments tier_open_window(const tier_gpu_args *args, int64_t window) {
  const tier_cuts *cuts = &args->job.cuts;
  tier_segments found = {0, 0, false, 0, 0, window << args->window_level, 0};
  if (window >= args->window_count) return found;
  found.is_open = true;
  if (cuts->kind == TIER_CUT_LENGTH) {
    const int64_t each = ((int64_t)1 << args->window_level) / (cuts->length + TIER_SEGMENT_WEIGHT);
    found.first = window * each;
    found.count = (int)tier_least(each, cuts->count - found.first);
    return found;
  }
  const bool is_refused = args->ledger.control->bad != 0;
  found.first = args->windows[window].first;
  if (cuts->kind == TIER_CUT_OFFSETS) {
    found.count = (int)(args->windows[window + 1].first - found.first);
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

/* The items of a window's segments. */
typedef struct tier_bounds {
  int64_t low, high;
  bool drops_last; /* which is too long, and starts at `high` */
} tier_bounds;

/* Drops a last segment that is too long. The window must have some. */
TIER_DEVICE tier_bounds tier_bound_window(const tier_gpu_args *args, tier_segments *segments) {
  const tier_job *job = &args->job;
  const int lane = tier_lane_in_warp();
  if (!lane && job->cuts.kind == TIER_CUT_OFFSETS && segments->count > TIER_WARP) {
    const char *offsets = job->cuts.marks + segments->first * job->cuts.mark_size;
    tier_prefetch_range(offsets, offsets + (ptrdiff_t)segments->count * job->cuts.mark_size, false);
  }
  const int64_t bound = tier_segment_start(job, segments, lane == 0 ? 0 : segments->count - (lane == 1));
  const int64_t last = tier_from_lane(bound, 1);
  tier_bounds bounds = {tier_from_lane(bound, 0), tier_from_lane(bound, 2), false};
  if (bounds.high - last <= args->longest) return bounds;
  segments->end = bounds.high = last;
  segments->count--;
  bounds.drops_last = true;
  return bounds;
}

/* The low bits of the bound after the window's first `nth` segments, in the job's direction. An offset's are not
 * touched on their way, so that a warp can go on while they load. The whole warp calls it. */
TIER_DEVICE uint32_t tier_edge_of(const tier_job *job, const tier_segments *segments, int nth) {
  nth = tier_fewer(nth, segments->count);
  if (job->reverse) nth = segments->count - nth;
  if (job->cuts.kind != TIER_CUT_OFFSETS) return (uint32_t)tier_segment_start(job, segments, nth);
  return (uint32_t)tier_read_bits(job->cuts.marks + (segments->first + nth) * job->cuts.mark_size, 4);
}

/* Some items, counted from where the window's segments start in the job's direction. */
typedef struct tier_span {
  int start, length;
} tier_span;

/* What a warp keeps from one 32 segments to the next. */
typedef struct tier_edges {
  uint32_t next;
  int last_end;
} tier_edges;

TIER_DEVICE tier_edges tier_first_edges(const tier_job *job, const tier_segments *segments) {
  const tier_edges edges = {tier_edge_of(job, segments, tier_lane_in_warp() + 1), 0};
  return edges;
}

/* Gives each lane a segment, from the window's `first` on. */
TIER_DEVICE tier_span tier_next_spans(const tier_job *job, const tier_segments *segments, int64_t origin, int first,
                                      tier_edges *edges) {
  const int lane = tier_lane_in_warp();
  const int end = (int)(job->reverse ? (uint32_t)origin - edges->next : edges->next - (uint32_t)origin);
  const int left_end = tier_from_lane(end, lane - 1), start = lane ? left_end : edges->last_end;
  edges->last_end = tier_from_lane(end, TIER_WARP - 1);
  if (first + TIER_WARP < segments->count) edges->next = tier_edge_of(job, segments, first + TIER_WARP + lane + 1);
  const tier_span span = {start, end - start};
  return span;
}

/* Where the total of a long segment's first piece lies, before those of its others. One window may have the start of a
 * segment's last piece and of the next one's first, so each has two slots. */
TIER_DEVICE int64_t tier_first_slot(const tier_gpu_args *args, int64_t segment, int64_t begin) {
  return 2 * ((begin + (args->job.cuts.kind == TIER_CUT_OFFSETS ? TIER_SEGMENT_WEIGHT * segment : 0)) >>
              args->window_level);
}

/* A piece of a long segment. */
typedef struct tier_window_piece {
  int64_t begin, place, slot;
  int length; /* 0 if there is none */
} tier_window_piece;

/* The first piece of the segment that a window has dropped. */
TIER_DEVICE tier_window_piece tier_first_piece(const tier_gpu_args *args, const tier_segments *segments,
                                               tier_bounds bounds) {
  const tier_window_piece piece = {bounds.high, 0,
                                   tier_first_slot(args, segments->first + segments->count, bounds.high),
                                   bounds.drops_last << args->window_level};
  return piece;
}

/* The piece that starts in a window, of the segment before its `first`. */
TIER_DEVICE tier_window_piece tier_later_piece(const tier_gpu_args *args, int64_t first, int64_t window) {
  const tier_cuts *cuts = &args->job.cuts;
  tier_window_piece piece = {0, 0, 0, 0};
  if (cuts->kind == TIER_CUT_LENGTH || !first) return piece;
  const bool has_offsets = cuts->kind == TIER_CUT_OFFSETS;
  const int64_t begin = has_offsets ? tier_given_offset(cuts, first - 1) : args->windows[window].last_head;
  const int64_t end = has_offsets ? tier_given_offset(cuts, first) : args->windows[begin >> TIER_HEADS_LEVEL].end;
  const int64_t first_slot = tier_first_slot(args, first - 1, begin), nth = window - first_slot / 2;
  piece.place = nth << args->window_level;
  piece.begin = begin + piece.place;
  piece.slot = first_slot + nth;
  if (end - begin > args->longest && piece.begin < end)
    piece.length = (int)tier_least(end - piece.begin, 1 << args->window_level);
  return piece;
}

#endif
