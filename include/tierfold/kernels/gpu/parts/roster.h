/* What a warp of a reduce takes in its window: the edges of whole segments, and the pieces of long ones. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_ROSTER_H
#define TIERFOLD_KERNELS_GPU_PARTS_ROSTER_H

#include "windows.h"

/* Lists where `count` of a window's segments start, from its `first` on, and where the last of them ends. The edges
 * count from `origin`. The whole warp calls it. */
TIER_DEVICE void tier_list_edges(const tier_job *job, const tier_segments *segments, int64_t origin, int first,
                                 int count, uint16_t *edges) {
  enum { AT_ONCE = 3 }; /* loads, so that 257 edges take three trips */
  const int lane = tier_lane_in_warp();
  if (tier_has_heads(&job->cuts)) {
    int nth = segments->so_far - tier_count_bits(segments->heads) - first;
    const int start = (int)(segments->start - origin) + 64 * lane;
    TIER_NO_UNROLL
    for (uint64_t heads = segments->so_far > first ? segments->heads : 0; heads && nth <= count;
         heads &= heads - 1, nth++)
      if (nth >= 0 && first + nth < segments->count) edges[nth] = (uint16_t)(start + tier_low_bit((int64_t)heads));
    if (!lane && first + count == segments->count) edges[count] = (uint16_t)(segments->end - origin);
  } else if (job->cuts.kind == TIER_CUT_LENGTH) {
    TIER_NO_UNROLL
    for (int nth = lane; nth <= count; nth += TIER_WARP)
      edges[nth] = (uint16_t)tier_least((first + nth) * job->cuts.length, job->items - origin);
  } else {
    const char *offsets = job->cuts.marks + (segments->first + first) * job->cuts.mark_size;
    TIER_NO_UNROLL
    for (int done = lane; done <= count; done += AT_ONCE * TIER_WARP) {
      uint32_t low_bits[AT_ONCE];
      TIER_GPU_UNROLL
      for (int k = 0; k < AT_ONCE; k++)
        low_bits[k] = (uint32_t)tier_read_bits(
            offsets + (ptrdiff_t)(tier_fewer(done + k * TIER_WARP, count) * (int)job->cuts.mark_size), 4);
      TIER_GPU_UNROLL
      for (int k = 0; k < AT_ONCE; k++)
        if (done + k * TIER_WARP <= count) edges[done + k * TIER_WARP] = (uint16_t)(low_bits[k] - (uint32_t)origin);
    }
  }
}

/* Every window says whether it has dropped a segment that no survey lists, even in a call that is refused. */
TIER_DEVICE void tier_record_dropped(const tier_gpu_args *args, const tier_segments *segments, tier_bounds bounds,
                                     int64_t window) {
  const tier_piece piece = {segments->first + segments->count, bounds.high,
                            bounds.dropped <= args->unlisted ? bounds.dropped : 0, 0, 0};
  args->dropped[window] = piece;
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
TIER_DEVICE tier_window_piece tier_first_piece(const tier_gpu_args *args, int64_t window, tier_bounds bounds) {
  const tier_window_piece piece = {bounds.high, 0, 2 * window, bounds.dropped ? 1 << args->window_level : 0};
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
