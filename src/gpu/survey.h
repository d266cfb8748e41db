/* Kernels that run before a call with offsets, heads or keys. They check what the host cannot see,
 * and leave a mark at the start of each tile. */
#ifndef TIERFOLD_GPU_SURVEY_H
#define TIERFOLD_GPU_SURVEY_H

#include <tierfold/kernels/gpu/tails.h>

#include "gpu/platform.h"

/* The heads in a range: how many, the last and the first. */
TIER_INLINE tier_tile_mark tier_join_heads(tier_tile_mark a, tier_tile_mark b) {
  tier_tile_mark both = {a.segments + b.segments, b.segments ? b.previous : a.previous, a.segments ? a.next : b.next};
  return both;
}

#define TIER_NAME of_heads
#define TIER_TYPE tier_tile_mark
#define TIER_COMBINE tier_join_heads
#include <tierfold/detail/warp_tree.h>
#include <tierfold/detail/block_tree.h>
#include <tierfold/detail/forget_operator.h>

/* The heads of the threads before this one. It holds a barrier. */
TIER_DEVICE_CALL tier_tile_mark tier_heads_before(tier_block_scratch_of_heads *scratch, tier_tile_mark own) {
  const tier_tile_mark none = {0, 0, 0};
  tier_block block = tier_block_of(TIER_JOIN_THREADS);
  tier_block_tree_of_heads tree = tier_block_up_of_heads(block, scratch, own);
  return tier_block_down_of_heads(block, &tree, none, true).value;
}

TIER_DEVICE tier_gpu_findings *tier_findings(const tier_gpu_args *args) {
  return &args->ledger.control->findings[args->ledger.control->ticket >> 32 & 1];
}

/* How many offsets lie below `item`. The search starts where even lengths would put it, and gallops. */
TIER_DEVICE int64_t tier_offsets_below(const tier_job *job, int64_t item) {
  int64_t entries = job->segments.count + 1;
  int64_t guess = item ? (int64_t)((double)item / (double)job->count * (double)job->segments.count) : 0;
  int64_t low = tier_least(guess, entries - 1);
  int64_t high = low;
  for (int64_t step = 1; low > 0 && tier_offset(job, low - 1) >= item; step *= 8) {
    high = low - 1;
    low -= tier_least(low, step);
  }
  for (int64_t step = 1; high < entries && tier_offset(job, high) < item; step *= 8) {
    low = high + 1;
    high = tier_least(high + step, entries);
  }
  return tier_search_offsets(job, item, low, high);
}

TIER_KERNEL(tier_survey_offsets, tier_gpu_args, args, TIER_GPU_THREADS) {
  const tier_job *job = &args->job;
  int64_t segments = job->segments.count;
  int64_t first = (int64_t)tier_block_index(TIER_X) * TIER_GPU_THREADS + tier_thread();
  int64_t stride = (int64_t)tier_grid_size(TIER_X) * TIER_GPU_THREADS;
  for (int64_t tile = first; tile <= args->tiles; tile += stride) {
    int64_t below = tier_offsets_below(job, tier_tile_begin(args, tile));
    tier_tile_mark mark = {below, below ? tier_offset(job, below - 1) : 0,
                           below <= segments ? tier_offset(job, below) : job->count};
    args->marks[tile] = mark;
  }

  /* From the other end of the grid, so that the first blocks do not have both jobs. */
  uint64_t bad = 0;
  bool has_empties = false;
  for (int64_t from = stride - 1 - first; from <= segments; from += TIER_MARKS_AT_ONCE * stride) {
    int64_t offsets[TIER_MARKS_AT_ONCE], befores[TIER_MARKS_AT_ONCE];
    TIER_GPU_UNROLL
    for (int j = 0; j < TIER_MARKS_AT_ONCE; j++) {
      int64_t i = from + j * stride <= segments ? from + j * stride : from;
      offsets[j] = tier_given_offset(&job->segments, i);
      befores[j] = tier_given_offset(&job->segments, i - (i > 0));
    }
    TIER_GPU_UNROLL
    for (int j = 0; j < TIER_MARKS_AT_ONCE; j++) {
      int64_t i = from + j * stride;
      if (i > segments) break;
      if (!bad && (offsets[j] < (i ? befores[j] : 0) || offsets[j] > job->count)) bad = ~(uint64_t)i;
      has_empties |= i && offsets[j] == befores[j];
    }
  }
  if (bad) tier_atomic_max_u64(&tier_findings(args)->bad, bad);
  if (has_empties) tier_store_relaxed(&tier_findings(args)->has_empties, 1);
}

/* Leaves in each tile's mark the heads inside that tile. */
TIER_KERNEL(tier_survey_runs, tier_gpu_args, args, TIER_GPU_THREADS) {
  typedef struct {
    uint32_t count, first, last;
  } heads_found;
  TIER_SHARED(heads_found, found, 1);
  int tile = tier_block_index(TIER_X);
  int64_t begin = tier_tile_begin(args, tile);
  int64_t end = tier_tile_begin(args, tile + 1);
  heads_found own = {0, UINT32_MAX, 0};
  if (tier_thread() == 0) {
    *found = own;
    if (!tile) { /* the first item is always a head */
      own.count = 1;
      own.first = 0;
    }
  }
  tier_block_barrier();
  tier_marks marks = tier_marks_from(&args->job, begin);
  for (int i = tier_thread() + !tile; begin + i < end; i += TIER_MARKS_AT_ONCE * TIER_GPU_THREADS) {
    unsigned heads = tier_heads_from(marks, i, (int)(end - begin));
    if (!heads) continue;
    if (!own.count) own.first = (uint32_t)(i + tier_lowest_lane(heads) * TIER_GPU_THREADS);
    own.last = (uint32_t)(i + tier_highest_lane(heads) * TIER_GPU_THREADS);
    own.count += (uint32_t)tier_count_lanes(heads);
  }
  if (own.count) {
    tier_atomic_add_u32(&found->count, own.count);
    tier_atomic_min_u32(&found->first, own.first);
    tier_atomic_max_u32(&found->last, own.last);
  }
  tier_block_barrier();
  tier_tile_mark inside = {found->count, begin + found->last, begin + found->first};
  if (tier_thread() == 0) args->marks[tile] = inside;
}

/* One block turns those into marks: each thread takes a stretch of tiles, forwards and then backwards. */
TIER_KERNEL(tier_join_runs, tier_gpu_args, args, TIER_JOIN_THREADS) {
  TIER_SHARED(tier_tile_mark, stretches, TIER_JOIN_THREADS);
  TIER_SHARED(tier_block_scratch_of_heads, scratch, 2);
  const tier_job *job = &args->job;
  tier_tile_mark *marks = args->marks;
  int64_t each = (args->tiles + TIER_JOIN_THREADS - 1) / TIER_JOIN_THREADS;
  int64_t begin = tier_least(tier_thread() * each, args->tiles);
  int64_t end = tier_least(begin + each, args->tiles);
  const tier_tile_mark none = {0, 0, job->count};
  tier_tile_mark own = none;
  TIER_UNROLL_BY(4)
  for (int64_t tile = begin; tile < end; tile++) own = tier_join_heads(own, marks[tile]);
  stretches[tier_thread()] = own;

  /* Over the mirrored stretches, `previous` carries each one's first head towards the start. */
  tier_tile_mark before = tier_heads_before(&scratch[0], own);
  tier_tile_mark mirrored = stretches[TIER_JOIN_THREADS - 1 - tier_thread()];
  mirrored.previous = mirrored.next;
  mirrored = tier_heads_before(&scratch[1], mirrored);
  stretches[TIER_JOIN_THREADS - 1 - tier_thread()].next = mirrored.segments ? mirrored.previous : job->count;
  tier_block_barrier();

  int64_t next = stretches[tier_thread()].next;
  TIER_UNROLL_BY(4)
  for (int64_t tile = end - 1; tile >= begin; tile--) {
    tier_tile_mark inside = marks[tile];
    if (inside.segments) next = inside.next;
    marks[tile].next = next;
  }
  TIER_UNROLL_BY(4)
  for (int64_t tile = begin; tile < end; tile++) {
    tier_tile_mark inside = marks[tile];
    marks[tile].segments = before.segments;
    marks[tile].previous = before.previous;
    before = tier_join_heads(before, inside);
  }

  if (tier_thread() != TIER_JOIN_THREADS - 1) return;
  before.next = job->count;
  marks[args->tiles] = before;
  if (before.segments > job->segments.count)
    tier_findings(args)->bad = (uint64_t)before.segments;
  else if (job->segments.out_count)
    *job->segments.out_count = before.segments;
}

#endif
