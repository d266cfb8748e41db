/* Totals of a line whose long runs share their cache lines and pages, but are no columns: as where an image has its
 * channels last and its other axes swapped. The runs take turns at giving a block, so memory is read once, and the
 * blocks' totals are appended in order afterwards. */
#include <stdlib.h>
#include <tierfold/kernels/cpu/cache.h>

#include "cpu/run.h"

enum {
  SMALLEST_LEVEL = 10,     /* of a block, which repays its start */
  TOGETHER_BYTES = 1024,   /* of neighbouring runs */
  TOTALS_BYTES = 16 << 10, /* of stack */
  CACHED_BYTES = 128 << 10 /* of a run that stays in L2 for its neighbours as it is */
};

/* How many items apart the line's runs start, and how many of those lie together. None do if the first is 0. */
typedef struct neighbours {
  int64_t length, count;
} neighbours;

static neighbours find_neighbours(const tier_job *job) {
  const tier_steps *steps = &job->in.items;
  int64_t length = 1, cache_lines = 1, near = 0;
  for (int d = 1; d <= steps->count; d++) {
    const tier_dimension faster = tier_step_at(job, steps, d - 1), own = tier_step_at(job, steps, d);
    const int64_t stride = llabs(own.stride);
    length *= faster.extent;
    if (llabs(faster.stride) < TIER_CACHE_LINE)
      near = tier_most(near, llabs(faster.stride) * faster.extent);
    else
      cache_lines *= faster.extent;
    const bool is_wide = cache_lines * tier_most(near, TIER_CACHE_LINE) > CACHED_BYTES;
    if (stride && stride < TIER_CACHE_LINE && is_wide && length >> SMALLEST_LEVEL)
      return (neighbours){length, tier_least(own.extent, TOGETHER_BYTES / stride)};
  }
  return (neighbours){0, 0};
}

/* Appends the blocks of `count` runs' worth of items from an aligned position. Returns how many items those are. */
TIER_OUTLINE int64_t take_turns(const tier_segment *line, tier_carry *carry, int64_t from, neighbours runs, int level) {
  const int64_t size = line->slot_size, blocks = runs.count * runs.length >> level;
  alignas(64) char totals[blocks * size], slots[(level + 1) * size];
  for (int64_t step = 0; step <= runs.length >> level; step++)
    for (int64_t run = 0; run < runs.count; run++) {
      const int64_t block = (run * runs.length >> level) + step;
      if (block >= (run + 1) * runs.length >> level) continue;
      tier_reduce_tiles(line, &(tier_carry){slots, 0, 0}, from + (block << level), from + ((block + 1) << level));
      memcpy(totals + block * size, slots + level * size, (size_t)size);
    }
  for (int64_t block = 0; block < blocks; block++) tier_push(line->run->plan, carry, level, totals + block * size);
  return blocks << level;
}

void tier_reduce_in_turns(const tier_segment *line, tier_carry *carry, int64_t from, int64_t to) {
  const tier_job *job = line->run->job;
  neighbours runs = job->cuts.order ? (neighbours){0, 0} : find_neighbours(job);
  if (runs.length && to - from >= 2 * runs.length) {
    const int64_t most = TOTALS_BYTES / line->slot_size;
    runs.count = tier_least(tier_least(runs.count, most / 2), (to - from) / runs.length);
    const int fair = (int)tier_least(tier_high_bit(runs.length) - 2, tier_high_bit(line->run->long_tile));
    const int level =
        (int)tier_most(tier_most(SMALLEST_LEVEL, fair), tier_high_bit(runs.count * runs.length / most | 1) + 1);
    const int64_t ahead = -carry->count & (((int64_t)1 << level) - 1);
    tier_reduce_tiles(line, carry, from, from + ahead);
    for (from += ahead; (runs.count = tier_least(runs.count, (to - from) / runs.length)) > 1;)
      from += take_turns(line, carry, from, runs, level);
  }
  tier_reduce_tiles(line, carry, from, to);
}
