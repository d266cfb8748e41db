/* The survey of heads or keys. It is the only kernel to read those, and leaves a bit for each item. A warp takes a
 * window, and blocks look back for the count of heads before them, and the last of those. */
#ifndef TIERFOLD_GPU_KERNELS_SURVEY_HEADS_H
#define TIERFOLD_GPU_KERNELS_SURVEY_HEADS_H

#include <tierfold/kernels/gpu/parts/stage.h>

#include "gpu/kernels/survey.h"

TIER_INLINE tier_heads_seen tier_join_heads(tier_heads_seen a, tier_heads_seen b) {
  const tier_heads_seen both = {a.count + b.count, b.count ? b.last : a.last};
  return both;
}

#define TIER_NAME heads
#define TIER_TYPE tier_heads_seen
#define TIER_COMBINE tier_join_heads
#define TIER_ITEM TIER_TYPE
#include <tierfold/kernels/definition.h>
#include <tierfold/kernels/gpu/parts/tree.h>

#include <tierfold/kernels/gpu/parts/look_back.h>
#include <tierfold/kernels/forget.h>
#undef TIER_ITEM

/* The heads among a strip of 32 marks, which follow the mark `before`. The last two arguments are constants. */
TIER_DEVICE uint32_t tier_heads_of_strip(const tier_cuts *cuts, const char *strip, uint64_t before, int size, bool are_floats) {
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
  const tier_move move = {&job->in, args->inputs, room, false};
  const uint64_t before = own < part.live && start + own ? tier_read_bits(cuts->marks + (start + own - 1) * size, size) : 0;
  tier_meet_warp();
  tier_move_dense(args, move, part);
  tier_await_part();
  if (own >= part.live) return 0;
  const char *strip = room + (ptrdiff_t)tier_lane_in_warp() * args->pitch;
  const bool are_floats = tier_infinity_bits(cuts->mark_type) != 0;
  uint32_t heads;
  if (size == 1)
    heads = tier_heads_of_strip(cuts, strip, before, 1, false);
  else if (size == 2)
    heads = are_floats ? tier_heads_of_strip(cuts, strip, before, 2, true) : tier_heads_of_strip(cuts, strip, before, 2, false);
  else if (size == 4)
    heads = are_floats ? tier_heads_of_strip(cuts, strip, before, 4, true) : tier_heads_of_strip(cuts, strip, before, 4, false);
  else
    heads = are_floats ? tier_heads_of_strip(cuts, strip, before, 8, true) : tier_heads_of_strip(cuts, strip, before, 8, false);
  return (heads | !(start + own)) & ~0U >> (TIER_WARP - tier_fewer(part.live - own, TIER_WARP));
}

/* Gives each lane 64 bits of a window, which is two parts. */
TIER_DEVICE uint64_t tier_heads_of_window(const tier_gpu_args *args, char *room, int64_t start) {
  const tier_job *job = &args->job;
  const int lane = tier_lane_in_warp();
  const int64_t end = tier_least(start + (1 << TIER_HEADS_LEVEL), job->items);
  if (!lane && start < end) tier_prefetch_range(job->in.data + start * job->in.size, job->in.data + end * job->in.size, false);
  uint64_t heads = 0;
  TIER_NO_UNROLL
  for (int half = 0; half < 2; half++) {
    const uint32_t word = tier_heads_of_part(args, room, start + (half << args->part_level));
    const uint64_t low = tier_from_lane(word, 2 * lane), high = tier_from_lane(word, 2 * lane + 1);
    if (lane >> (TIER_WARP_LEVEL - 1) == half) heads = high << 32 | low;
  }
  return heads;
}

/* The segment of the last head in `seen` ends here. The whole warp calls it. */
TIER_DEVICE void tier_end_last_segment(const tier_gpu_args *args, tier_heads_seen seen, int64_t end) {
  if (!seen.count) return;
  if (!tier_lane_in_warp()) args->windows[seen.last >> TIER_HEADS_LEVEL].end = end;
  if (end - seen.last > args->longest)
    tier_list_segments(args, seen.count - 1, seen.last, tier_lane_in_warp() ? 0 : end - seen.last);
}

TIER_KERNEL(tier_survey_heads, tier_gpu_args, args, TIER_SHARED_THREADS) {
  enum { WARPS = TIER_SHARED_THREADS / TIER_WARP };
  TIER_SHARED(tier_chunk, rooms, WARPS * TIER_PART_BYTES / TIER_CHUNK);
  TIER_SHARED(tier_heads_seen, of_warps, WARPS);
  TIER_SHARED(tier_heads_seen, lefts, 32);
  TIER_SHARED(tier_ticket, shared_ticket, 1);
  const tier_job *job = &args->job;
  const uint32_t tiles = (uint32_t)tier_grid_size(TIER_X);
  if (!tier_thread()) *shared_ticket = tier_take_ticket(&args->ledger, tiles);
  tier_block_barrier();
  const tier_ticket ticket = *shared_ticket;
  const int warp = tier_warp_in_block(), lane = tier_lane_in_warp();
  const int64_t window = (int64_t)ticket.number * WARPS + warp, start = window << TIER_HEADS_LEVEL;

  const uint64_t heads = tier_heads_of_window(args, (char *)rooms + (ptrdiff_t)warp * TIER_PART_BYTES, start);
  const uint32_t lanes = tier_vote(heads != 0);
  const int lowest = 64 * lane + tier_low_bit((int64_t)(heads | 1ULL << 63));
  const int highest = 64 * lane + tier_high_bit((int64_t)(heads | 1));
  const int64_t first_head = start + tier_from_lane(lowest, tier_lowest_lane(lanes | 1U << 31));
  const int count = tier_counts_so_far(tier_count_bits(heads));
  const tier_heads_seen own = {tier_from_lane(count, TIER_WARP - 1), start + tier_from_lane(highest, tier_highest_lane(lanes | 1))};
  if (window < args->window_count) args->heads[window * TIER_WARP + lane] = heads;
  if (!lane) of_warps[warp] = own;
  tier_block_barrier();

  tier_heads_seen total = {0, 0}, before = total;
  for (int other = 0; other < WARPS; other++) {
    if (other == warp) before = total;
    total = tier_join_heads(total, of_warps[other]);
  }
  const tier_tile tile = {{0, 0, 0, ticket.number, 0}, 0, 0, 0, 1, 0, ticket.tag, ticket.number + 1 == tiles};
  tier_look_back_of_heads(&args->ledger, &tile, 0, warp, WARPS, true, total, lefts);
  if (window >= args->window_count) return;
  before = tier_fold_of_heads(lefts, 0, tier_count_lanes(ticket.number), before);

  if (!lane) args->windows[window].first = before.count;
  if (own.count)
    tier_end_last_segment(args, before, first_head);
  else if (!lane)
    args->windows[window].end = start;
  if (window + 1 < args->window_count) return;
  total = tier_join_heads(before, own);
  tier_end_last_segment(args, total, job->items);
  if (lane) return;
  if (total.count > job->cuts.count)
    tier_store_relaxed(&args->ledger.control->bad, (uint64_t)total.count);
  else if (job->cuts.out_count)
    *job->cuts.out_count = total.count;
}

#endif
