/* The kernel that runs before a call with offsets. It checks what the host cannot see, and leaves a mark at the start
 * of each tile, or of each window of the direct reduce. */
#ifndef TIERFOLD_GPU_SURVEY_H
#define TIERFOLD_GPU_SURVEY_H

#include <tierfold/kernels/gpu/tails.h>

#include "gpu/platform.h"

/* Blocks on a multiprocessor. Each thread has few bytes in flight, so there must be many. */
enum { TIER_RESIDENT_SURVEYS = 12 };

TIER_DEVICE tier_gpu_findings *tier_findings(const tier_gpu_args *args) {
  return &args->ledger.control->findings[args->ledger.control->ticket >> 32 & 1];
}

/* The windows of the direct reduce reach past the items, and tiles do not. */
TIER_DEVICE bool tier_has_windows(const tier_gpu_args *args) { return args->end > args->job.count; }

/* How many offsets lie below a position. The search starts where even lengths would put it, and gallops. */
TIER_DEVICE int64_t tier_offsets_below(const tier_job *job, int64_t position, int gap) {
  int64_t segments = job->segments.count;
  double share = position ? (double)position / (double)(job->count + gap * segments) : 0;
  int64_t low = tier_least((int64_t)(share * (double)segments), segments);
  int64_t high = low;
  for (int64_t step = 1; low > 0 && tier_position(job, low - 1, gap) >= position; step *= 8) {
    high = low - 1;
    low -= tier_least(low, step);
  }
  for (int64_t step = 1; high <= segments && tier_position(job, high, gap) < position; step *= 8) {
    low = high + 1;
    high = tier_least(high + step, segments + 1);
  }
  return tier_search_offsets(job, position, gap, low, high);
}

/* Compares the offsets from `first` on, of which there are some, each with the one before. Their size is a constant. */
TIER_DEVICE void tier_check_offsets(const tier_gpu_args *args, int64_t first, int size) {
  const tier_segments *segments = &args->job.segments;
  const char *offsets = segments->marks + first * size;
  const int last = (int)tier_least(segments->count - first, TIER_OFFSETS_AT_ONCE * TIER_GPU_THREADS - 1);
  /* Read without its sign, a negative offset is above this. */
  const uint64_t limit =
      (uint64_t)tier_least(args->job.count, size == 4 && segments->marks_signed ? INT32_MAX : INT64_MAX);
  int bad = -1;
  /* Tiles must know of empty segments, and windows of longer ones than they are. */
  const uint64_t shortest = tier_has_windows(args) ? 0 : 1,
                 longest = tier_has_windows(args) ? 1U << args->tile_level : INT64_MAX;
  bool notable = false;
  TIER_GPU_UNROLL
  for (int j = TIER_OFFSETS_AT_ONCE - 1; j >= 0; j--) {
    const int i = tier_min_i32(j * TIER_GPU_THREADS + tier_thread(), last);
    const bool has_before = i || first;
    const char *own = offsets + (ptrdiff_t)i * size;
    const uint64_t offset = tier_read_bits(own, size), before = tier_read_bits(own - (has_before ? size : 0), size);
    if ((offset < before) | (offset > limit)) bad = i;
    notable |= has_before & (offset - before - shortest > longest);
  }
  if (bad >= 0) tier_atomic_max_u64(&tier_findings(args)->bad, ~(uint64_t)(first + bad));
  if (notable) tier_store_relaxed(&tier_findings(args)->notable, 1);
}

/* The first blocks search for the marks, which takes the longest, and the others check. */
TIER_KERNEL_RESIDENT(tier_survey_offsets, tier_gpu_args, args, TIER_GPU_THREADS, TIER_RESIDENT_SURVEYS) {
  const tier_job *job = &args->job;
  const int64_t tile = (int64_t)tier_block_index(TIER_X) * TIER_GPU_THREADS + tier_thread();
  const int64_t checker = tier_block_index(TIER_X) - (args->tiles / TIER_GPU_THREADS + 1);
  if (tile <= args->tiles) {
    const int gap = tier_has_windows(args) ? TIER_END_POSITIONS : 0;
    int64_t below = tier_offsets_below(job, tier_tile_begin(args, tile), gap);
    tier_tile_mark mark = {below, below ? tier_offset(job, below - 1) : 0,
                           below <= job->segments.count ? tier_offset(job, below) : job->count};
    args->marks[tile] = mark;
  }
  if (checker < 0) return;
  if (job->segments.mark_size == 4)
    tier_check_offsets(args, checker * TIER_OFFSETS_AT_ONCE * TIER_GPU_THREADS, 4);
  else
    tier_check_offsets(args, checker * TIER_OFFSETS_AT_ONCE * TIER_GPU_THREADS, 8);
}

#endif
