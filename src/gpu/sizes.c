/* The sizes of a route's tiles, parts and windows. */
#include "gpu/device.h"

enum {
  /* Tiles shrink until each multiprocessor has so many, and a scan is long if each has so many. */
  BUSY_TILES = 2,
  PLENTY_OF_TILES = 8,
  /* A long scan prefetches a tile to L2 this many tiles before its turn. Much further, and it is evicted first. */
  TILES_AHEAD = 200,
  SMALLEST_WINDOW_LEVEL = 8,
  /* An exact sum has tiles of at least this level. One long segment has up to so many, which keeps their last wave
     short. */
  EXACT_TILE_LEVEL = 13,
  LONGEST_EXACT_LEVEL = 24,
  EXACT_TILES = 8192
};

/* ---- Staged tiles ---- */

/* The longest strips that shared memory has room for. */
static int longest_strip(const tier_gpu_call *call) {
  const tier_job *job = &call->args.job;
  int size = job->verb == TIER_VERB_SCAN ? tier_at_least(job->in.size, job->out.size) : job->in.size;
  if (tier_reads_second(job)) size += job->second.size;
  if (job->mask.data) size++;
  return tier_at_least(tier_at_most(tier_high_bit(TIER_STRIP_BYTES / size), call->kernels->most_strip_level),
                       call->kernels->run_level);
}

void tier_size_tiles(const tier_gpu_call *call, int64_t lines, int64_t length, bool may_share, tier_route *route) {
  const tier_gpu_kernels *kernels = call->kernels;
  const tier_job *job = &call->args.job;
  const int padded = tier_at_least(tier_ceil_log2(length), kernels->run_level);
  const int above_strip = TIER_WARP_LEVEL - route->column_level + kernels->warps_level;
  const int64_t panels = tier_ceil_shift(lines, route->column_level), multiprocessors = call->gpu->multiprocessors;
  int level = longest_strip(call) + above_strip;
  /* A line that fits in a tile stays in one, which spares it the look-back. */
  const int least = tier_at_least(kernels->least_strip_levels[job->verb] + above_strip, padded <= level ? padded : 0);
  while (level > least && ((panels * length) >> level < BUSY_TILES * multiprocessors || (!may_share && padded < level)))
    level--;
  route->strip_level = level - above_strip;

  const bool is_long_scan = job->verb == TIER_VERB_SCAN && !route->column_level && padded > level &&
                            (panels * length) >> level >= PLENTY_OF_TILES * multiprocessors;
  route->tile_level = level;
  route->line_level = may_share && padded < level ? padded : level;
  if (is_long_scan && lines == 1 && tier_has_stride(&job->in.items, job->in.size)) route->ahead = TILES_AHEAD;
}

/* Look-back lists a block for each set bit of a tile's index, and the initial value, for every column. */
void tier_size_columns(const tier_gpu_call *call, int64_t columns, bool may_share, tier_route *route) {
  const tier_job *job = &call->args.job;
  for (route->column_level = tier_at_most(tier_ceil_log2(columns), call->kernels->most_column_level);;
       route->column_level--) {
    tier_size_tiles(call, job->outer * job->inner, job->items, may_share, route);
    const int lefts = tier_ceil_log2(tier_ceil_shift(job->items, route->tile_level)) + 1;
    if (job->verb == TIER_VERB_REDUCE || !route->column_level ||
        lefts << route->column_level <= call->kernels->most_lefts)
      return;
  }
}

void tier_size_exact_tiles(int64_t lines, int64_t length, tier_route *route) {
  int level = EXACT_TILE_LEVEL;
  while (lines == 1 && level < LONGEST_EXACT_LEVEL && length >> level > EXACT_TILES) level++;
  route->tile_level = route->line_level = level;
}

/* ---- Windows ---- */

/* A window has at least `least` work. */
void tier_size_windows(const tier_gpu_call *call, int64_t items, int64_t segments, int64_t least, tier_route *route) {
  const int64_t work = items + TIER_SEGMENT_WEIGHT * segments;
  const int64_t busy = (int64_t)2 * BUSY_TILES * call->gpu->multiprocessors << call->kernels->warps_level;
  int level = TIER_WINDOW_LEVEL;
  while (level > tier_at_least(tier_ceil_log2(least), SMALLEST_WINDOW_LEVEL) && work >> level < busy) level--;
  route->window_level = level;
  route->window_strip_level = longest_strip(call);
}

/* The tiles of a reduce are fans of its windows' totals. */
void tier_size_survey(const tier_gpu_call *call, tier_route *route) {
  const tier_job *job = &call->args.job;
  tier_size_windows(call, job->items, job->cuts.count, 1, route);
  if (tier_has_heads(&job->cuts)) route->window_level = TIER_HEADS_LEVEL;
  if (call->plan->id == TIER_ID_EXACT) {
    tier_size_exact_tiles(0, 0, route);
  } else if (job->verb == TIER_VERB_REDUCE) {
    route->tile_level = route->line_level = route->window_level + call->kernels->fan_level;
  } else {
    route->strip_level = route->window_strip_level;
    route->tile_level = route->line_level = route->strip_level + TIER_WARP_LEVEL + call->kernels->warps_level;
  }
}
