/* The survey of heads or keys, in two kernels. The first is the only one to read those, and leaves a bit for each item.
 * The second scans the windows, for the count of heads before each, and the last of those. */
#ifndef TIERFOLD_GPU_KERNELS_SURVEY_HEADS_H
#define TIERFOLD_GPU_KERNELS_SURVEY_HEADS_H

#include <tierfold/kernels/gpu/parts/spot.h>

#include "gpu/kernels/survey.h"

TIER_INLINE tier_heads_seen tier_join_heads(tier_heads_seen a, tier_heads_seen b) {
  const tier_heads_seen both = {a.count + b.count, b.count ? b.last : a.last};
  return both;
}

#define TIER_NAME heads
#define TIER_TYPE tier_heads_seen
#define TIER_COMBINE tier_join_heads
#define TIER_ITEM TIER_TYPE
enum { TIER_OWN(pads) = true, TIER_OWN(run) = 1, TIER_OWN(size) = sizeof(TIER_ITEM) };
#include <tierfold/kernels/definition.h>
#include <tierfold/kernels/gpu/parts/tree.h>

#include <tierfold/kernels/gpu/parts/publish.h>

#include <tierfold/kernels/gpu/parts/look_back.h>
#include <tierfold/kernels/forget.h>
#undef TIER_ITEM

/* Gives each lane 64 bits of the window from `start` on, which has so many `live` marks. The last two arguments are
 * constants. */
TIER_DEVICE uint64_t tier_heads_among(const tier_cuts *cuts, int64_t start, int live, int size, bool are_floats) {
  enum { AT_ONCE = 16 };
  const int lane = tier_lane_in_warp();
  const char *marks = tier_as_base(cuts->marks + start * size);
  const uint64_t infinity = tier_infinity_bits(cuts->mark_type), kept = cuts->kind == TIER_CUT_KEYS ? UINT64_MAX : 0;
  uint64_t heads = 0, row_before = tier_read_bits(marks - (start ? size : 0), size);
  TIER_NO_UNROLL
  for (int first = 0; first * TIER_WARP < live; first += AT_ONCE) {
    uint64_t rows[AT_ONCE];
    TIER_GPU_UNROLL
    for (int k = 0; k < AT_ONCE; k++)
      rows[k] = tier_read_bits(marks + (ptrdiff_t)tier_fewer((first + k) * TIER_WARP + lane, live - 1) * size, size);
    uint32_t found[2] = {0, 0};
    TIER_GPU_UNROLL
    for (int k = 0; k < AT_ONCE; row_before = rows[k++]) {
      const uint64_t passed = lane == TIER_WARP - 1 ? row_before : rows[k];
      const uint64_t before = size == 8 ? tier_from_lane(passed, lane - 1) : tier_from_lane((uint32_t)passed, lane - 1);
      found[k % 2] =
          tier_vote(are_floats ? !tier_keys_match(rows[k], before, size, infinity) : rows[k] != (before & kept));
      if (k % 2 && lane == (first + k) / 2) heads = (uint64_t)found[1] << 32 | found[0];
    }
  }
  const int own = live - 64 * lane;
  return own <= 0 ? 0 : (heads | (!start && !lane)) & UINT64_MAX >> (64 - tier_fewer(own, 64));
}

TIER_DEVICE uint64_t tier_heads_of_window(const tier_job *job, int64_t start) {
  const tier_cuts *cuts = &job->cuts;
  const int live = (int)tier_least(job->items - start, 1 << TIER_HEADS_LEVEL), size = cuts->mark_size;
  const bool are_floats = tier_infinity_bits(cuts->mark_type) != 0;
  if (!live) return 0;
  if (size == 1) return tier_heads_among(cuts, start, live, 1, false);
  if (size == 2)
    return are_floats ? tier_heads_among(cuts, start, live, 2, true) : tier_heads_among(cuts, start, live, 2, false);
  if (size == 4)
    return are_floats ? tier_heads_among(cuts, start, live, 4, true) : tier_heads_among(cuts, start, live, 4, false);
  return are_floats ? tier_heads_among(cuts, start, live, 8, true) : tier_heads_among(cuts, start, live, 8, false);
}

/* Until the second kernel, a window's `first` has three fields: the count of its heads, and the places in it of its
 * first and its last. */
TIER_KERNEL_RESIDENT(tier_find_heads, tier_gpu_args, args, TIER_SHARED_THREADS, TIER_RESIDENT_SURVEYS - 2) {
  tier_allow_launch();
  const int warp = tier_warp_in_block(), lane = tier_lane_in_warp();
  const int64_t window = (int64_t)tier_block_index(TIER_X) * TIER_SHARED_WARPS + warp;
  if (window >= args->window_count) return;
  const uint64_t heads = tier_heads_of_window(&args->job, window << TIER_HEADS_LEVEL);
  args->heads[window * TIER_WARP + lane] = heads;
  const uint32_t lanes = tier_vote(heads != 0);
  const int first =
      tier_from_lane(64 * lane + tier_low_bit((int64_t)(heads | 1ULL << 63)), tier_lowest_lane(lanes | 1U << 31));
  const int last = tier_from_lane(64 * lane + tier_high_bit((int64_t)(heads | 1)), tier_highest_lane(lanes | 1));
  const int64_t count = tier_counts_so_far(tier_count_bits(heads));
  const tier_window found = {count << 2 * TIER_HEADS_LEVEL | first << TIER_HEADS_LEVEL | last, 0, 0};
  if (lane == TIER_WARP - 1) args->windows[window] = found;
}

/* Where a lane `has_end`, the segment of the last head that it has seen ends there. The whole warp calls it. */
TIER_DEVICE void tier_end_last_segment(const tier_gpu_args *args, tier_heads_seen seen, bool has_end, int64_t end) {
  has_end = has_end && seen.count;
  if (has_end) args->windows[seen.last >> TIER_HEADS_LEVEL].end = end;
  tier_list_segments(args, seen.count - 1, seen.last, has_end ? end - seen.last : 0);
}

/* A thread takes a window. */
TIER_KERNEL(tier_count_heads, tier_gpu_args, args, TIER_SHARED_THREADS) {
  TIER_SHARED(tier_heads_seen, of_warps, TIER_SHARED_WARPS);
  TIER_SHARED(tier_heads_seen, lefts, 32);
  TIER_SHARED(tier_ticket, ticket, 1);
  tier_await_launch();
  tier_allow_launch();
  const uint32_t tiles = (uint32_t)tier_grid_size(TIER_X);
  tier_share_ticket(&args->ledger, tiles, ticket);
  const tier_tile tile = {{0, 0, 0, ticket->number, 0}, 0, 0, 0, 1, 0, ticket->tag, ticket->number + 1 == tiles};
  const int warp = tier_warp_in_block(), lane = tier_lane_in_warp();
  const int64_t window = (int64_t)ticket->number * TIER_SHARED_THREADS + tier_thread(),
                start = window << TIER_HEADS_LEVEL;
  const int64_t found = window < args->window_count ? args->windows[window].first : 0;

  const tier_heads_seen none = {0, 0},
                        own = {found >> 2 * TIER_HEADS_LEVEL, start + tier_low_bits((int)found, TIER_HEADS_LEVEL)};
  tier_heads_seen unused[TIER_WARP_LEVEL], total = none;
  const tier_heads_seen so_far = tier_climb_of_heads(own, 0, TIER_WARP_LEVEL, lane, unused);
  tier_heads_seen before = tier_from_lane(so_far, lane - 1);
  if (!lane) before = none;
  if (lane == TIER_WARP - 1) of_warps[warp] = so_far;
  tier_block_barrier();
  for (int other = 0; other < TIER_SHARED_WARPS; other++) {
    if (other == warp) before = tier_join_heads(total, before);
    total = tier_join_heads(total, of_warps[other]);
  }
  tier_look_back_of_heads(&args->ledger, &tile, 0, warp, TIER_SHARED_WARPS, total, lefts);
  before = tier_fold_of_heads(lefts, 0, tier_count_lanes(tile.piece.index), before);
  total = tier_join_heads(before, own);

  const bool is_last = window + 1 == args->window_count;
  if (window < args->window_count)
    args->windows[window].first = before.count, args->windows[window].last_head = before.last;
  tier_end_last_segment(args, before, own.count != 0,
                        start + tier_low_bits((int)(found >> TIER_HEADS_LEVEL), TIER_HEADS_LEVEL));
  tier_end_last_segment(args, total, is_last, args->job.items);
  if (is_last && total.count > args->job.cuts.count)
    tier_store_relaxed(&args->ledger.control->bad, (uint64_t)total.count);
  else if (is_last && args->job.cuts.out_count)
    *args->job.cuts.out_count = total.count;
}

#endif
