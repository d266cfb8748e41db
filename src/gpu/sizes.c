/* The sizes of a route's tiles, parts and windows. */
#include "gpu/device.h"

enum {
  /* Tiles shrink until each multiprocessor has so many, and a scan is long if each has so many. */
  BUSY_TILES = 2,
  PLENTY_OF_TILES = 8,
  /* A long scan prefetches a tile to L2 this many tiles before its turn. Much further, and it is evicted first. */
  TILES_AHEAD = 200,
  SMALLEST_WINDOW_LEVEL = 8,
  /* Of the bytes in a part of a direct reduce of rows: the fewest; as many as repay its start; the most, where all
   * blocks then start at once; and the most where they come in waves, the last of which should be short. */
  SHORTEST_PART_LEVEL = 11,
  FAIR_PART_LEVEL = 13,
  LONGEST_PART_LEVEL = 16,
  WAVED_PART_LEVEL = 15,
  SHORTEST_DIRECT_ROW = 4096, /* bytes: a warp takes one row at a time */
  NARROWEST_DIRECT_LEVEL = 2, /* of a panel. In a narrower one, neighbouring lanes would reach too far apart */
  FOLDED_SHARE = 8,           /* the totals of a direct fold's strips take at most this part of their bytes */
  FEWEST_PERIODS = 8,         /* in a part that is gathered. With fewer it would read sectors in part */
  /* An exact sum has tiles of at least this level. One long segment has up to so many, which keeps their last wave
     short. */
  EXACT_TILE_LEVEL = 13,
  LONGEST_EXACT_LEVEL = 24,
  EXACT_TILES = 8192
};

static int at_least(int value, int least) { return value > least ? value : least; }
static int at_most(int value, int most) { return value < most ? value : most; }

static int panel_level(const tier_gpu_call *call, int64_t columns) {
  return at_most(tier_ceil_log2(columns), call->kernels->most_column_level);
}

/* ---- Staged tiles ---- */

/* The longest strips that shared memory has room for. */
static int longest_strip(const tier_gpu_call *call) {
  const tier_job *job = &call->args.job;
  int size = job->verb == TIER_VERB_SCAN ? at_least(job->in.size, job->out.size) : job->in.size;
  if (tier_reads_second(job)) size += job->second.size;
  if (job->mask.data) size++;
  return at_least(at_most(tier_high_bit(TIER_STRIP_BYTES / size), call->kernels->most_strip_level),
                  call->kernels->run_level);
}

void tier_size_tiles(const tier_gpu_call *call, int64_t lines, int64_t length, bool may_share, tier_route *route) {
  const tier_gpu_kernels *kernels = call->kernels;
  const tier_job *job = &call->args.job;
  const int padded = at_least(tier_ceil_log2(length), kernels->run_level);
  const int above_strip = TIER_WARP_LEVEL - route->column_level + kernels->warps_level;
  const int64_t panels = tier_ceil_shift(lines, route->column_level), multiprocessors = call->gpu->multiprocessors;
  int level = longest_strip(call) + above_strip;
  /* A line that fits in a tile stays in one, which spares it the look-back. */
  const int least = at_least(kernels->least_strip_levels[job->verb] + above_strip, padded <= level ? padded : 0);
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
  for (route->column_level = panel_level(call, columns);; route->column_level--) {
    tier_size_tiles(call, job->outer * job->inner, job->items, may_share, route);
    const int lefts = tier_ceil_log2(tier_ceil_shift(job->items, route->tile_level)) + 1;
    if (job->verb == TIER_VERB_REDUCE || lefts << route->column_level <= call->kernels->most_lefts) return;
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
  while (level > at_least(tier_ceil_log2(least), SMALLEST_WINDOW_LEVEL) && work >> level < busy) level--;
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

/* ---- Direct reduces ---- */

/* The level of the longest aligned blocks of an array's items that are dense, or -1. */
static int dense_level(const tier_job *job, const tier_view *view) {
  const tier_dimension fastest = tier_dimension_from(job, &view->items, job->items, 1);
  return fastest.stride != view->size ? -1 : view->items.count ? tier_low_bit(fastest.extent) : TIER_LEVELS;
}

static bool has_narrow_steps(const tier_job *job, const tier_view *view) {
  return !view->items.count || tier_narrow_steps_of(job, &view->items, job->items, view->size).count >= 0;
}

/* The levels that a part may have. There are none if `most` is less than `least`. */
typedef struct part_levels {
  int least, fair, waved, most;
} part_levels;

static part_levels levels_of_rows(const tier_gpu_call *call, int64_t lines) {
  const tier_job *job = &call->args.job;
  const int size_level = tier_high_bit(job->in.size), narrowest = call->kernels->narrowest_fed;
  const int dense =
      at_most(dense_level(job, &job->in), tier_reads_second(job) ? dense_level(job, &job->second) : TIER_LEVELS);
  const bool suits = narrowest && job->in.size >= narrowest && dense + size_level > SHORTEST_PART_LEVEL &&
                     (lines == 1 || job->items >= SHORTEST_DIRECT_ROW / job->in.size);
  return (part_levels){SHORTEST_PART_LEVEL - size_level, FAIR_PART_LEVEL - size_level, WAVED_PART_LEVEL - size_level,
                       suits ? at_most(LONGEST_PART_LEVEL - size_level, dense) : -1};
}

/* A strip has at most 2^strip_level items. */
static part_levels levels_of_columns(const tier_gpu_call *call, int64_t length, int column_level, int strip_level) {
  const tier_job *job = &call->args.job;
  const int strips_level = TIER_WARP_LEVEL - column_level, least = call->kernels->column_run_level + strips_level;
  const int most = at_most(strip_level + strips_level, least + TIER_COUNTER_LEVELS);
  const bool suits = column_level >= NARROWEST_DIRECT_LEVEL && 2 * length > 1 << least &&
                     has_narrow_steps(job, &job->in) && has_narrow_steps(job, &job->second);
  return (part_levels){least, least, most, suits ? most : -1};
}

static bool may_be_direct(const tier_gpu_call *call) {
  const tier_job *job = &call->args.job;
  return job->verb == TIER_VERB_REDUCE && !job->reverse && !job->mask.data && job->cuts.kind == TIER_CUT_NONE &&
         job->items && call->kernels->direct;
}

/* Parts are as short as lets all blocks start at once. Until they have a fair length, half as many will do. */
static bool size_parts(const tier_gpu_call *call, int64_t lines, int64_t length, int column_level, part_levels levels,
                       tier_route *route) {
  if (levels.most < levels.least) return false;
  const int warps_level = call->kernels->warps_level;
  const int padded = at_least(tier_ceil_log2(length), levels.least), most = at_most(levels.most, padded);
  const int64_t panels = tier_ceil_shift(lines, column_level);
  const int64_t resident = (int64_t)call->kernels->resident_directs * call->gpu->multiprocessors << warps_level;
  int level = at_least(levels.least, 0);
  while (level < most && panels * tier_ceil_shift(length, level) > resident >> (level < levels.fair)) level++;
  if (panels * tier_ceil_shift(length, level) > resident) level = at_most(level, levels.waved);
  /* A line that nearly fits in a tile stays in one, which spares it the tickets. */
  const int whole = padded - warps_level;
  if (whole > level && whole <= level + 2 && whole <= at_most(most, levels.waved)) level = whole;
  route->is_direct = true;
  route->column_level = column_level;
  route->strip_level = level - TIER_WARP_LEVEL + column_level;
  route->tile_level = level + warps_level;
  route->line_level = at_most(padded, route->tile_level);
  return true;
}

bool tier_size_direct(const tier_gpu_call *call, int64_t columns, tier_route *route) {
  const tier_job *job = &call->args.job;
  const int64_t lines = job->outer * job->inner;
  const int column_level = panel_level(call, columns);
  return may_be_direct(call) && size_parts(call, lines, job->items, column_level,
                                           columns > 1 ? levels_of_columns(call, job->items, column_level, TIER_LEVELS)
                                                       : levels_of_rows(call, lines),
                                           route);
}

/* ---- Folds ---- */

/* A direct reduce takes folds whose strips all have one phase. Others are staged, and a part has one panel. */
bool tier_size_folds(const tier_gpu_call *call, int64_t period, int64_t columns, bool may_stage, tier_route *route) {
  const tier_job *job = &call->args.job;
  const int64_t folds = job->outer * job->inner * (job->items / period);
  const int column_level = panel_level(call, columns), strips_level = TIER_WARP_LEVEL - column_level;
  if (job->verb != TIER_VERB_REDUCE || job->reverse || !column_level) return false;
  part_levels levels = levels_of_columns(call, period, column_level, tier_low_bit(period));
  levels.least =
      at_least(levels.least, tier_ceil_log2(FOLDED_SHARE * call->plan->item_size / job->in.size) + strips_level);
  if (!may_be_direct(call) || !size_parts(call, folds, period, column_level, levels, route)) {
    const int strip_level = longest_strip(call), padded = tier_ceil_log2(period);
    if (!may_stage || FEWEST_PERIODS * period <= TIER_WARP << strip_level || padded < strip_level + strips_level - 1)
      return false;
    route->column_level = column_level;
    tier_size_tiles(call, folds, period, true, route);
    route->line_level = at_least(route->line_level, route->strip_level + strips_level);
  }
  route->period = period;
  return true;
}
