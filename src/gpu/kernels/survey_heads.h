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
enum { TIER_OWN(pads) = true, TIER_OWN(run) = 1 };
#include <tierfold/kernels/definition.h>
#include <tierfold/kernels/gpu/parts/tree.h>

#include <tierfold/kernels/gpu/parts/publish.h>

#include <tierfold/kernels/gpu/parts/look_back.h>
#include <tierfold/kernels/forget.h>
#undef TIER_ITEM

/* The heads among a strip of 32 marks, which follow the mark `before`. The last two arguments are constants. */
TIER_DEVICE uint32_t tier_heads_of_strip(const tier_cuts *cuts, const char *strip, uint64_t before, int size,
                                         bool are_floats) {
  enum { AT_ONCE = 16 };
  const uint64_t infinity = tier_infinity_bits(cuts->mark_type), kept = cuts->kind == TIER_CUT_KEYS ? UINT64_MAX : 0;
  uint32_t heads = 0;
  TIER_NO_UNROLL
  for (int first = 0; first < TIER_WARP; first += AT_ONCE) {
    uint32_t words[2 * AT_ONCE], found = 0;
    tier_read_words(words, strip + (ptrdiff_t)first * size, AT_ONCE * size);
    TIER_GPU_UNROLL
    for (int i = 0; i < AT_ONCE; i++) {
      const uint64_t mark = tier_packed_bits(words, i, size);
      if (are_floats ? !tier_keys_match(mark, before, size, infinity) : mark != (before & kept)) found |= 1U << i;
      before = mark;
    }
    heads |= found << first;
  }
  return heads;
}

/* The heads of this lane's 32 marks, in the part from `start` on. The job's input is the marks. */
TIER_DEVICE uint32_t tier_heads_of_part(const tier_gpu_args *args, char *room, int64_t start) {
  const tier_job *job = &args->job;
  const tier_cuts *cuts = &job->cuts;
  const int size = cuts->mark_size, own = tier_lane_in_warp() * TIER_WARP;
  if (start >= job->items) return 0;
  const tier_part part = {0, start, 0, (int)tier_least(job->items - start, 1 << args->part_level), 1, 0};
  const tier_move move = tier_load_of(args, TIER_FIRST_INPUT, room);
  const uint64_t before =
      own < part.live && start + own ? tier_read_bits(cuts->marks + (start + own - 1) * size, size) : 0;
  tier_meet_warp();
  const tier_skew skew = tier_move_dense(args, move, part, false);
  tier_await_part();
  tier_straighten(args, move, skew);
  tier_meet_warp();
  if (own >= part.live) return 0;
  const char *strip = room + (ptrdiff_t)tier_lane_in_warp() * args->pitch;
  const bool are_floats = tier_infinity_bits(cuts->mark_type) != 0;
  uint32_t heads;
  if (size == 1)
    heads = tier_heads_of_strip(cuts, strip, before, 1, false);
  else if (size == 2)
    heads = are_floats ? tier_heads_of_strip(cuts, strip, before, 2, true)
                       : tier_heads_of_strip(cuts, strip, before, 2, false);
  else if (size == 4)
    heads = are_floats ? tier_heads_of_strip(cuts, strip, before, 4, true)
                       : tier_heads_of_strip(cuts, strip, before, 4, false);
  else
    heads = are_floats ? tier_heads_of_strip(cuts, strip, before, 8, true)
                       : tier_heads_of_strip(cuts, strip, before, 8, false);
  return (heads | !(start + own)) & ~0U >> (TIER_WARP - tier_fewer(part.live - own, TIER_WARP));
}

/* Gives each lane 64 bits of a window, which is two parts. */
TIER_DEVICE uint64_t tier_heads_of_window(const tier_gpu_args *args, char *room, int64_t start) {
  const tier_job *job = &args->job;
  const int lane = tier_lane_in_warp();
  const int64_t end = tier_least(start + (1 << TIER_HEADS_LEVEL), job->items);
  if (!lane && start < end)
    tier_prefetch_range(job->in.data + start * job->in.size, job->in.data + end * job->in.size, false);
  uint64_t heads = 0;
  TIER_NO_UNROLL
  for (int half = 0; half < 2; half++) {
    const uint32_t word = tier_heads_of_part(args, room, start + (half << args->part_level));
    const uint64_t low = tier_from_lane(word, 2 * lane), high = tier_from_lane(word, 2 * lane + 1);
    if (lane >> (TIER_WARP_LEVEL - 1) == half) heads = high << 32 | low;
  }
  return heads;
}

/* Until the second kernel, a window's `first` has three fields: the count of its heads, and the places in it of its
 * first and its last. */
TIER_KERNEL(tier_find_heads, tier_gpu_args, args, TIER_SHARED_THREADS) {
  TIER_SHARED(tier_chunk, rooms, TIER_SHARED_WARPS * TIER_PART_BYTES / TIER_CHUNK);
  const int warp = tier_warp_in_block(), lane = tier_lane_in_warp();
  const int64_t window = (int64_t)tier_block_index(TIER_X) * TIER_SHARED_WARPS + warp;
  if (window >= args->window_count) return;
  const uint64_t heads =
      tier_heads_of_window(args, (char *)rooms + (ptrdiff_t)warp * TIER_PART_BYTES, window << TIER_HEADS_LEVEL);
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
  const uint32_t tiles = (uint32_t)tier_grid_size(TIER_X);
  if (!tier_thread()) *ticket = tier_read_ticket(&args->ledger, tier_draw_ticket(&args->ledger), tiles);
  tier_block_barrier();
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
