/* The survey of offsets. */
#ifndef TIERFOLD_GPU_KERNELS_SURVEY_OFFSETS_H
#define TIERFOLD_GPU_KERNELS_SURVEY_OFFSETS_H

#include "gpu/kernels/survey.h"

/* The work before a segment. Bad offsets may wrap. */
TIER_DEVICE int64_t tier_work_before(const tier_cuts *cuts, int64_t segment) {
  return (int64_t)((uint64_t)tier_given_offset(cuts, segment) + (uint64_t)(TIER_SEGMENT_WEIGHT * segment));
}

/* How many segments have less than `work` before them. The search starts where even lengths would put it, and gallops.
 */
TIER_DEVICE int64_t tier_segments_before(const tier_job *job, int64_t work) {
  const tier_cuts *cuts = &job->cuts;
  const double share = work ? (double)work / (double)(job->items + TIER_SEGMENT_WEIGHT * cuts->count + 1) : 0;
  int64_t low = share < 1 ? (int64_t)(share * (double)cuts->count) : cuts->count, high = low;
  for (int64_t step = 1; low > 0 && tier_work_before(cuts, low - 1) >= work; step *= 8) {
    high = low - 1;
    low -= tier_least(low, step);
  }
  for (int64_t step = 1; high < cuts->count && tier_work_before(cuts, high) < work; step *= 8) {
    low = high + 1;
    high = tier_least(high + step, cuts->count);
  }
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    if (tier_work_before(cuts, middle) < work)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Whether a block's whole share of offsets gives this warp nothing to report or to list. That takes a fifth of the
 * instructions that finding out what does. */
TIER_DEVICE bool tier_are_usual(const char *offsets, int size, uint64_t limit, int64_t longest) {
  const uint32_t narrow_limit = (uint32_t)tier_least((int64_t)limit, UINT32_MAX),
                 narrow_longest = (uint32_t)tier_least(longest, UINT32_MAX);
  bool is_usual = true;
  offsets += (ptrdiff_t)tier_thread() * size;
  TIER_GPU_UNROLL
  for (ptrdiff_t j = 0; j < TIER_OFFSETS_AT_ONCE; j++) {
    const char *own = offsets + j * TIER_SHARED_THREADS * size;
    const uint64_t offset = tier_read_bits(own, size), before = tier_read_bits(own - size, size);
    is_usual &= size == 4
                    ? (before <= offset) & (offset <= narrow_limit) & ((uint32_t)(offset - before) <= narrow_longest)
                    : (before <= offset) & (offset <= limit) & (offset - before <= (uint64_t)longest);
  }
  return !tier_vote(!is_usual);
}

/* Compares the offsets from `first` on, of which there are some, each with the one before. Their size is a constant. */
TIER_DEVICE void tier_check_offsets(const tier_gpu_args *args, int64_t first, int size) {
  const tier_cuts *cuts = &args->job.cuts;
  const char *offsets = cuts->marks + first * size;
  const int last = (int)tier_least(cuts->count - first, TIER_OFFSETS_AT_ONCE * TIER_SHARED_THREADS - 1);
  /* Read without its sign, a negative offset is above this. */
  const uint64_t limit = (uint64_t)tier_least(args->job.items, cuts->mark_type == TIER_I32 ? INT32_MAX : INT64_MAX);
  if (first && last + 1 == TIER_OFFSETS_AT_ONCE * TIER_SHARED_THREADS &&
      tier_are_usual(offsets, size, limit, args->unlisted))
    return;
  int bad = -1;
  unsigned are_long = 0;
  TIER_GPU_UNROLL
  for (int j = TIER_OFFSETS_AT_ONCE - 1; j >= 0; j--) {
    const int wanted = j * TIER_SHARED_THREADS + tier_thread(), i = wanted < last ? wanted : last;
    const char *own = offsets + (ptrdiff_t)i * size;
    const uint64_t offset = tier_read_bits(own, size), before = tier_read_bits(own - (i || first ? size : 0), size);
    if ((offset < before) | (offset > limit))
      bad = i;
    else if ((offset - before > (uint64_t)args->unlisted) & (i == wanted))
      are_long |= 1U << j;
  }
  if (bad >= 0) tier_atomic_max_u64(&args->ledger.control->bad, ~(uint64_t)(first + bad));
  TIER_NO_UNROLL
  for (int j = 0; tier_vote(are_long >> j); j++) {
    const int64_t end = first + (j * TIER_SHARED_THREADS + tier_thread());
    const int64_t begin = are_long >> j & 1 ? tier_given_offset(cuts, end - 1) : 0;
    tier_list_segments(args, end - 1, begin, are_long >> j & 1 ? tier_given_offset(cuts, end) - begin : 0);
  }
}

/* The first blocks search for the windows' segments, which takes the longest, and the others check. */
TIER_KERNEL_RESIDENT(tier_survey_offsets, tier_gpu_args, args, TIER_SHARED_THREADS, TIER_RESIDENT_SURVEYS) {
  tier_allow_launch();
  const int64_t window = (int64_t)tier_block_index(TIER_X) * TIER_SHARED_THREADS + tier_thread();
  const int64_t checker = tier_block_index(TIER_X) - (args->window_count / TIER_SHARED_THREADS + 1);
  if (window <= args->window_count)
    args->windows[window].first = tier_segments_before(&args->job, window << args->window_level);
  if (checker < 0) return;
  if (args->job.cuts.mark_size == 4)
    tier_check_offsets(args, checker * TIER_OFFSETS_AT_ONCE * TIER_SHARED_THREADS, 4);
  else
    tier_check_offsets(args, checker * TIER_OFFSETS_AT_ONCE * TIER_SHARED_THREADS, 8);
}

#endif
