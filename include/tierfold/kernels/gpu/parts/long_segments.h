/* How a reduce of windows takes a segment that is too long for one: in pieces, each of which starts in another. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_LONG_SEGMENTS_H
#define TIERFOLD_KERNELS_GPU_PARTS_LONG_SEGMENTS_H

#include "windows.h"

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
