/* What the kernels share that run before a call with offsets, heads or keys. They check what the host cannot see, find
 * where each window's segments start, and list the tiles of the segments that are too long for a window. */
#ifndef TIERFOLD_GPU_KERNELS_SURVEY_H
#define TIERFOLD_GPU_KERNELS_SURVEY_H

#include <tierfold/kernels/gpu/parts/windows.h>

#include "gpu/platform.h"

/* Blocks on a multiprocessor. Each thread has few bytes in flight, so there must be many. */
enum { TIER_RESIDENT_SURVEYS = 10 };

/* Each lane brings a segment, and the warp lists those that are long. Bad offsets may ask for more room than there is.
 */
TIER_DEVICE void tier_list_segments(const tier_gpu_args *args, int64_t segment, int64_t begin, int64_t length) {
  const int lane = tier_lane_in_warp();
  const uint64_t tiles = length > args->unlisted ? (uint64_t)tier_ceil_shift(length, args->tile_level) : 0;
  const uint64_t first = tiles ? tier_atomic_add_u64(&args->ledger.control->listed, tiles) : 0;
  const tier_piece own = {segment, begin, length, 0, (uint32_t)first};
  for (uint32_t lanes = tier_vote(tiles && first + tiles <= args->tiles); lanes; lanes &= lanes - 1) {
    tier_piece piece = tier_from_lane(own, tier_lowest_lane(lanes));
    for (piece.index = (uint32_t)lane; (int64_t)piece.index << args->tile_level < piece.length;
         piece.index += TIER_WARP)
      args->list[piece.first_total + piece.index] = piece;
  }
}

#endif
