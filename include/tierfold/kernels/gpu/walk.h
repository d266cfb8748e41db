/* A walk over the segments of a batch, in which thread t takes the segments t, t + TIER_GPU_THREADS and
 * so on, so that neighbouring threads read neighbouring offsets and write neighbouring results. */
#ifndef TIERFOLD_KERNELS_GPU_WALK_H
#define TIERFOLD_KERNELS_GPU_WALK_H

#include "tails.h"

typedef struct tier_walk {
  int start, end; /* of this segment, in the batch's items; equal for an empty one */
  int index, segments;
  bool is_listed; /* otherwise the walk counts tails, and so passes over empty segments */
  tier_bounds bounds;
  uint32_t ahead[TIER_MARKS_AT_ONCE]; /* the start and end of the next few, as two halves */
} tier_walk;

TIER_DEVICE int tier_count_tails(const tier_tails *tails) {
  tier_tail_word last = tails->words[TIER_TAIL_WORDS - 1];
  return last.before.segments + tier_count_lanes(last.bits);
}

TIER_DEVICE_STEP tier_walk tier_start_walk(const tier_job *job, tier_inner inner, const tier_tails *tails) {
  tier_walk walk = {0, 0, tier_thread() - TIER_GPU_THREADS, 0, tier_has_bounds(job, inner), {NULL, 0, 0, 0, 0}, {0}};
  walk.segments = walk.is_listed ? (int)inner.segments : tier_count_tails(tails);
  if (walk.is_listed) walk.bounds = tier_bounds_of(job, inner);
  return walk;
}

/* The item that is tail number `index`. */
TIER_DEVICE int tier_nth_tail(const tier_tails *tails, int index) {
  int word = 0, bit = 0;
  TIER_GPU_UNROLL
  for (int step = TIER_TAIL_WORDS / 2; step; step /= 2)
    if (tails->words[word + step].before.segments <= index) word += step;
  tier_tail_word found = tails->words[word];
  TIER_GPU_UNROLL
  for (int step = 16; step; step /= 2)
    if (found.before.segments + tier_count_lanes(found.bits << (32 - bit - step)) <= index) bit += step;
  return 32 * word + bit;
}

/* Moves to this thread's next segment, if it has one. */
TIER_DEVICE_STEP bool tier_walk_on(tier_walk *walk, const tier_tails *tails) {
  walk->index += TIER_GPU_THREADS;
  if (walk->index >= walk->segments) return false;
  if (!walk->is_listed) {
    walk->end = tier_nth_tail(tails, walk->index) + 1;
    walk->start = tier_start_of(tails, walk->end - 1);
    return true;
  }
  if (!walk->bounds.offsets) {
    walk->start = tier_fixed_bound(walk->bounds, walk->index);
    walk->end = tier_fixed_bound(walk->bounds, walk->index + 1);
    return true;
  }
  if (walk->index % (TIER_MARKS_AT_ONCE * TIER_GPU_THREADS) < TIER_GPU_THREADS) {
    TIER_GPU_UNROLL
    for (int j = 0; j < TIER_MARKS_AT_ONCE; j++) {
      int index = tier_clamp(walk->index + j * TIER_GPU_THREADS, 0, walk->segments - 1);
      walk->ahead[j] =
          (uint32_t)(tier_read_bound(walk->bounds, index) + (tier_read_bound(walk->bounds, index + 1) << 16));
    }
  }
  walk->start = (int)(walk->ahead[0] & 0xffff);
  walk->end = (int)(walk->ahead[0] >> 16);
  TIER_GPU_UNROLL
  for (int j = 1; j < TIER_MARKS_AT_ONCE; j++) walk->ahead[j - 1] = walk->ahead[j];
  return true;
}

/* The number of the segment among all of the job's. */
TIER_DEVICE int64_t tier_walked_segment(const tier_job *job, tier_inner inner, const tier_walk *walk) {
  if (walk->is_listed || tier_is_surveyed_by_runs(job)) return inner.segment + walk->index;
  return tier_search_inner(job, inner, walk->start);
}

#endif
