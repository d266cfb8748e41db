/* Chooses the schedule of a job on a GPU, and the sizes of its tiles and windows. */
#include <stdlib.h>

#include "gpu/device.h"

enum {
  /* Tiles shrink until each multiprocessor has so many, and a scan is long if each has so many. */
  BUSY_TILES = 2,
  PLENTY_OF_TILES = 8,
  /* A long scan prefetches a tile to L2 this many tiles before its turn. Much further, and it is evicted first. */
  TILES_AHEAD = 200,
  /* A window is two parts' worth of f32, and a small job's may shrink so far. */
  WINDOW_LEVEL = 12,
  SMALLEST_WINDOW_LEVEL = 8,
  /* Rows up to this length go to windows, unless they fill their strips well. */
  SHORT_ROW = 512,
  /* Of the bytes in a part of a direct reduce of rows.  */
  FEWEST_FED_LEVEL = 11,
  WAVED_PART_LEVEL = 15,
  MOST_FED_LEVEL = 16,
  NARROWEST_DIRECT_LEVEL = 2, /* of a panel. In a narrower one, the lanes' strips would be too far apart */
  SHORTEST_FED_ROW = 4096,    /* bytes: a warp takes one row at a time */
  SECTOR = 32,                /* bytes that memory gives at the least */
  /* A thread takes rows of up to so many items whole. With more, neighbouring threads would reach too far apart. */
  LONGEST_REDUCED_ROW = 8,
  LONGEST_SCANNED_ROW = 4,
  /* A transposed array is folded if a part has fewer of its periods than this, and so would read sectors in part. */
  FEWEST_PERIODS = 8,
  /* An exact sum has tiles of at least this level. One long segment has up to so many, which keeps their last wave
     short. */
  EXACT_TILE_LEVEL = 13,
  LONGEST_EXACT_LEVEL = 24,
  EXACT_TILES = 8192
};

static int ceil_log2(int64_t count) { return count > 1 ? tier_high_bit(count - 1) + 1 : 0; }

static int at_least(int value, int least) { return value > least ? value : least; }

static bool scans_from_inits(const tier_job *job) { return job->verb == TIER_VERB_SCAN && job->inits.data; }

/* The longest strips that shared memory has room for. */
static int longest_strip(const tier_gpu_call *call) {
  const tier_job *job = &call->args.job;
  int size = job->verb == TIER_VERB_SCAN ? at_least(job->in.size, job->out.size) : job->in.size;
  if (job->second.data && !tier_is_constant(&job->second)) size += job->second.size;
  if (job->mask.data) size++;
  return at_least((int)tier_least(tier_high_bit(TIER_STRIP_BYTES / size), call->kernels->most_strip_level),
                  call->kernels->run_level);
}

/* Sets the sizes for `lines` of `length` items. Lines share a tile if they may. */
static void size_tiles(const tier_gpu_call *call, int64_t lines, int64_t length, bool may_share, tier_route *route) {
  const tier_gpu_kernels *kernels = call->kernels;
  const tier_job *job = &call->args.job;
  const int padded = at_least(ceil_log2(length), kernels->run_level);
  const int above_strip = TIER_WARP_LEVEL - route->column_level + kernels->warps_level;
  const int64_t panels = tier_ceil_shift(lines, route->column_level), multiprocessors = call->gpu->multiprocessors;
  int level =
      at_least(longest_strip(call) - knob("X_SHORTER", 0), kernels->least_strip_levels[job->verb]) + above_strip;
  level = (int)tier_least(level, longest_strip(call) + above_strip);
  /* A line that fits in a tile stays in one, which spares it the look-back. */
  const int least = at_least(kernels->least_strip_levels[job->verb] + above_strip, padded <= level ? padded : 0);
  while (level > least &&
         ((panels * length) >> level < knob("X_BUSY", BUSY_TILES) * multiprocessors || (!may_share && padded < level)))
    level--;
  route->strip_level = level - above_strip;

  const bool is_long_scan = job->verb == TIER_VERB_SCAN && !route->column_level && padded > level &&
                            (panels * length) >> level >= PLENTY_OF_TILES * multiprocessors;
  route->tile_level = level;
  route->line_level = may_share && padded < level ? padded : level;
  if (is_long_scan && lines == 1 && tier_has_stride(&job->in.items, job->in.size))
    route->ahead = knob("X_AHEAD", TILES_AHEAD);
}

static void size_exact_tiles(int64_t lines, int64_t length, tier_route *route) {
  int level = EXACT_TILE_LEVEL;
  while (lines == 1 && level < LONGEST_EXACT_LEVEL && length >> level > EXACT_TILES) level++;
  route->tile_level = route->line_level = level;
}

/* A window has at least `least` work. */
static void size_windows(const tier_gpu_call *call, int64_t items, int64_t segments, int64_t least, tier_route *route) {
  const int64_t work = items + TIER_SEGMENT_WEIGHT * segments;
  const int64_t busy = (int64_t)knob("X_WBUSY", 2 * BUSY_TILES) * call->gpu->multiprocessors
                       << call->kernels->warps_level;
  int level = at_least(knob("X_WLEVEL", WINDOW_LEVEL), ceil_log2(least));
  while (level > at_least(ceil_log2(least), SMALLEST_WINDOW_LEVEL) && work >> level < busy) level--;
  route->window_level = level;
  route->window_strip_level = longest_strip(call);
}

/* Whether the lines of an array follow one another, in one dimension, and a window's offsets have 31 bits. */
static bool is_even(const tier_job *job, const tier_view *view) {
  return !view->data ||
         (!view->items.count && view->items.stride >= 0 && view->items.stride <= INT32_MAX >> (WINDOW_LEVEL + 2) &&
          job->inner == 1 && (job->outer == 1 || tier_has_stride(&view->outer, job->items * view->items.stride)));
}

/* A reduce reads the items of its windows where they lie. */
static bool fits_windows(const tier_job *job) {
  return job->verb == TIER_VERB_SCAN ||
         (is_even(job, &job->in) && is_even(job, &job->second) && is_even(job, &job->mask));
}

/* Whether rows are better packed by runs than padded to a power of two. */
static bool suits_windows(const tier_gpu_call *call) {
  const tier_job *job = &call->args.job;
  const int64_t length = job->cuts.length;
  if (!fits_windows(job)) return false;
  if (job->verb == TIER_VERB_REDUCE && job->cuts.kind == TIER_CUT_NONE && !knob("X_WIN", 0)) return false;
  if (length > SHORT_ROW) return job->cuts.kind == TIER_CUT_LENGTH && length <= 1 << (WINDOW_LEVEL - 1);
  if (job->cuts.kind == TIER_CUT_LENGTH || 2 * length <= 1 << call->kernels->run_level) return true;
  const int64_t padded = (int64_t)1 << at_least(ceil_log2(length), call->kernels->run_level);
  const bool fills = length * job->in.size % TIER_CHUNK == 0 && 4 * length >= 3 * padded && !job->reverse;
  return !fills && !job->in.items.count && tier_has_stride(&job->in.outer, length * job->in.items.stride);
}

/* Look-back lists a block for each set bit of a tile's index, and the initial value, for every column. */
static void size_columns(const tier_gpu_call *call, int64_t columns, tier_route *route) {
  const tier_job *job = &call->args.job;
  route->column_level = (int)tier_least(ceil_log2(columns), call->kernels->most_column_level);
  for (;; route->column_level--) {
    size_tiles(call, job->outer * job->inner, job->items, !scans_from_inits(job), route);
    const int lefts = ceil_log2(tier_ceil_shift(job->items, route->tile_level)) + 1;
    if (job->verb == TIER_VERB_REDUCE || lefts << route->column_level <= call->kernels->most_lefts) return;
  }
}

/* Whether a line is dense, and can move as chunks from its start. */
static bool is_aligned(const tier_view *view) {
  return tier_has_stride(&view->items, view->size) && TIER_CHUNK % view->size == 0 &&
         (uintptr_t)view->data % TIER_CHUNK == 0;
}

/* Each array's strip must also be a chunk at least. */
static bool suits_vector(const tier_job *job, int strip_level) {
  if (job->reverse || !is_aligned(&job->in) || job->in.size << strip_level < TIER_CHUNK) return false;
  if (job->second.data && !tier_is_constant(&job->second) && !is_aligned(&job->second)) return false;
  return job->verb == TIER_VERB_SCAN && is_aligned(&job->out) && job->out.size << strip_level >= TIER_CHUNK;
}

static tier_dimension fastest_of(const tier_job *job, const tier_steps *steps, int64_t extent, int64_t apart) {
  const tier_dimension found = tier_dimension_from(job, steps, extent, apart);
  return (tier_dimension){found.extent, llabs(found.stride)};
}

/* The dimension of the input's lines that steps least far. */
static tier_dimension nearest_lines(const tier_job *job) {
  if (job->inner > 1) return fastest_of(job, &job->in.inner, job->inner, 1);
  return job->outer > 1 ? fastest_of(job, &job->in.outer, job->outer, 1) : (tier_dimension){1, INT64_MAX};
}

/* The period of an input whose nearest neighbours in memory are items of one line, and not the next ones; else 0. */
static int64_t transposed_period(const tier_job *job) {
  const int64_t period = job->cuts.kind == TIER_CUT_NONE ? tier_period_of(job, &job->in) : 0;
  return period && fastest_of(job, &job->in.items, job->items, period).stride < nearest_lines(job).stride ? period : 0;
}

/* How many lines lie side by side. Also rows do that take turns at a sector, if they are too long to share a part. */
static int64_t count_columns(const tier_job *job) {
  if (!job->items || job->cuts.kind != TIER_CUT_NONE || transposed_period(job)) return 1;
  if (job->inner > 1 || !job->in.items.count) return job->inner;
  const tier_dimension lines = nearest_lines(job);
  return lines.stride && lines.stride <= knob("X_SECT", SECTOR) && job->items > SHORT_ROW ? lines.extent : 1;
}

static bool is_read(const tier_job *job, const tier_view *view) {
  return view->data && (view == &job->in || !tier_is_constant(view));
}

/* The level of the longest aligned blocks of an input's items that are dense, or -1. */
static int dense_level(const tier_job *job, const tier_view *view) {
  if (!is_read(job, view)) return TIER_LEVELS;
  const tier_dimension fastest = tier_dimension_from(job, &view->items, job->items, 1);
  return fastest.stride != view->size ? -1 : view->items.count ? tier_low_bit(fastest.extent) : TIER_LEVELS;
}

static bool has_narrow_steps(const tier_job *job, const tier_view *view) {
  return !is_read(job, view) || !view->items.count ||
         tier_narrow_steps_of(job, &view->items, job->items, view->size).count >= 0;
}

/* The levels that a part of a direct reduce may have. There are none if `most` is the less. */
typedef struct part_levels {
  int least, most;
} part_levels;

static part_levels levels_of_rows(const tier_gpu_call *call, int64_t lines) {
  const tier_job *job = &call->args.job;
  const int size_level = tier_high_bit(job->in.size), narrowest = call->kernels->narrowest_fed;
  const int dense = (int)tier_least(dense_level(job, &job->in), dense_level(job, &job->second));
  const int least = FEWEST_FED_LEVEL - size_level;
  const bool suits = narrowest && job->in.size >= narrowest && dense > least &&
                     (lines == 1 || job->items * job->in.size >= knob("X_FED", SHORTEST_FED_ROW));
  return (part_levels){least, suits ? (int)tier_least(knob("X_MOSTFED", MOST_FED_LEVEL) - size_level, dense) : -1};
}

/* A fold's strips must all have one phase. */
static part_levels levels_of_columns(const tier_gpu_call *call, int64_t length, int column_level, int64_t period) {
  const tier_job *job = &call->args.job;
  const int run_level = call->kernels->column_run_level, strips_level = TIER_WARP_LEVEL - column_level;
  const int strip_level = (int)tier_least(run_level + TIER_COUNTER_LEVELS, period ? tier_low_bit(period) : TIER_LEVELS);
  const bool suits = column_level >= NARROWEST_DIRECT_LEVEL && 2 * length > 1 << (run_level + strips_level) &&
                     has_narrow_steps(job, &job->in) && has_narrow_steps(job, &job->second);
  return (part_levels){run_level + strips_level, suits ? strip_level + strips_level : -1};
}

/* Makes a reduce direct, if it can be. Its parts are as short as lets all its blocks start at once. */
static bool size_direct(const tier_gpu_call *call, int64_t lines, int64_t length, int64_t columns, tier_route *route) {
  const tier_gpu_kernels *kernels = call->kernels;
  const tier_job *job = &call->args.job;
  if (job->verb != TIER_VERB_REDUCE || job->reverse || job->mask.data || job->cuts.kind != TIER_CUT_NONE ||
      !kernels->direct || !length)
    return false;
  const int column_level = (int)tier_least(ceil_log2(columns), kernels->most_column_level),
            warps_level = kernels->warps_level;
  const part_levels levels =
      columns > 1 ? levels_of_columns(call, length, column_level, route->period) : levels_of_rows(call, lines);
  if (levels.most < levels.least) return false;
  const int padded = at_least(ceil_log2(length), levels.least), most = (int)tier_least(levels.most, padded);
  const int64_t panels = tier_ceil_shift(lines, column_level),
                resident = (int64_t)kernels->resident_directs * call->gpu->multiprocessors << warps_level;
  int level = levels.least;
  /* The shortest parts cost more to start than half of the warps gain. */
  while (level < most && panels * tier_ceil_shift(length, level) > resident >>
                             (!column_level && level < levels.least + knob("X_HALF", 2)))
    level++;
  /* Where they cannot, shorter ones leave less for the last wave. */
  if (!column_level && panels * tier_ceil_shift(length, level) > resident)
    level = (int)tier_least(level, levels.least + knob("X_WAVED", WAVED_PART_LEVEL) - FEWEST_FED_LEVEL);
  /* A line that nearly fits in a tile stays in one, which spares it the tickets. */
  if (!route->period && padded - warps_level <= tier_least(most, tier_least(level + 2, levels.least + 4)))
    level = at_least(level, padded - warps_level);
  route->is_direct = true;
  route->column_level = column_level;
  route->strip_level = level - TIER_WARP_LEVEL + column_level;
  route->tile_level = level + warps_level;
  route->line_level = (int)tier_least(padded, route->tile_level);
  if (!column_level) route->ahead = knob("X_DAHEAD", 4);
  return true;
}

/* Folds a transposed array, if a direct reduce can then take it, or if a part would read sectors of it in part. */
static bool size_folds(const tier_gpu_call *call, tier_route *route) {
  const tier_job *job = &call->args.job;
  const int64_t period = transposed_period(job);
  if (!period || job->verb != TIER_VERB_REDUCE || job->reverse || !call->kernels->most_column_level) return false;
  const int64_t folds = job->outer * job->inner * (job->items / period),
                side_by_side = fastest_of(job, &job->in.items, job->items, period).extent;
  tier_route folded = {.period = period};
  if (size_direct(call, folds, period, side_by_side, &folded)) return *route = folded, true;
  if (knob("X_FEWEST", FEWEST_PERIODS) * period <= TIER_WARP << longest_strip(call)) return false;
  route->period = period;
  route->column_level = (int)tier_least(ceil_log2(side_by_side), call->kernels->most_column_level);
  size_tiles(call, folds, period, false, route);
  return true;
}

/* Tiles pad a line to a run at least. Lines are longer where they lie side by side over whole sectors. */
static bool has_short_lines(const tier_gpu_call *call) {
  const tier_job *job = &call->args.job;
  if (job->cuts.kind != TIER_CUT_NONE || call->plan->wide || tier_is_streamed(call->plan) ||
      !call->kernels->lines[job->verb] || job->outer * job->inner < 2 || !job->items ||
      job->items > 1 << call->kernels->short_level)
    return false;
  if (job->inner == 1)
    return job->items <= (job->verb == TIER_VERB_SCAN ? LONGEST_SCANNED_ROW : knob("X_ROW", LONGEST_REDUCED_ROW));
  if (job->verb == TIER_VERB_REDUCE && job->items > knob("X_COL", 16)) return false;
  return job->inner * job->in.size >= SECTOR || job->items <= LONGEST_REDUCED_ROW;
}

static bool takes_walk(const tier_plan *plan, const tier_job *job) {
  if (plan->wide) return plan->id != TIER_ID_EXACT;
  if (job->cuts.kind != TIER_CUT_NONE)
    return job->outer * job->inner != 1 || job->cuts.order || scans_from_inits(job) ||
           (job->cuts.kind != TIER_CUT_LENGTH && plan->id != TIER_ID_EXACT && !fits_windows(job));
  return scans_from_inits(job) && job->items < TIER_SHORTEST_OWN_TILE;
}

tier_route tier_choose_gpu_route(const tier_gpu_call *call) {
  const tier_plan *plan = call->plan;
  const tier_job *job = &call->args.job;
  const tier_cuts *cuts = &job->cuts;
  const bool is_exact = plan->id == TIER_ID_EXACT, is_stream = tier_is_streamed(plan);
  const int64_t lines = job->outer * job->inner, segments = lines * cuts->count;
  tier_route route = {.is_flat = is_exact};
  if (has_short_lines(call)) {
    route.name = "gpu/short-lines";
    route.schedule = TIER_DO_LINES;
  } else if (takes_walk(plan, job)) {
    route.name = plan->wide ? "gpu/wide-chunk" : "gpu/walk";
    route.schedule = TIER_DO_WALK;
    route.is_flat = false;
  } else if (cuts->kind >= TIER_CUT_OFFSETS) {
    route.name = cuts->kind == TIER_CUT_OFFSETS ? "gpu/offsets" : "gpu/heads";
    route.schedule = TIER_DO_SURVEY;
    size_windows(call, job->items, cuts->count, 1, &route);
    if (cuts->kind != TIER_CUT_OFFSETS) route.window_level = TIER_HEADS_LEVEL;
    if (is_exact) {
      size_exact_tiles(0, 0, &route);
    } else if (job->verb == TIER_VERB_REDUCE) {
      route.tile_level = route.line_level = route.window_level + call->kernels->fan_level;
    } else {
      route.strip_level = route.window_strip_level;
      route.tile_level = route.line_level = route.strip_level + TIER_WARP_LEVEL + call->kernels->warps_level;
    }
  } else if (!segments || (!job->items && (is_stream || job->verb == TIER_VERB_SCAN))) {
    route.name = "gpu/nothing";
  } else if (is_exact && (is_stream || cuts->length > SHORT_ROW)) {
    route.name = "gpu/exact-tiles";
    route.schedule = TIER_DO_TILES;
    size_exact_tiles(segments, cuts->length, &route);
  } else if (is_stream) {
    route.name = "gpu/chunk";
    route.schedule = TIER_DO_CHUNK;
    size_tiles(call, 1, job->items, false, &route);
  } else if (!is_exact && size_folds(call, &route)) {
    route.name = route.is_direct ? "gpu/direct-folds" : "gpu/folds";
    route.schedule = TIER_DO_FOLDS;
  } else if (!is_exact && size_direct(call, segments, cuts->length, count_columns(job), &route)) {
    route.name = route.column_level ? "gpu/direct-columns" : "gpu/direct-rows";
    route.schedule = TIER_DO_TILES;
  } else if (!is_exact && count_columns(job) > 1) {
    route.schedule = TIER_DO_TILES;
    size_columns(call, count_columns(job), &route);
    route.name = job->items > (int64_t)1 << route.tile_level ? "gpu/long-columns" : "gpu/columns";
  } else if (is_exact || !job->items || (segments > 1 && !scans_from_inits(job) && suits_windows(call))) {
    route.name = "gpu/packed-rows";
    route.schedule = TIER_DO_WINDOWS;
    route.is_flat = true;
    size_windows(call, lines * job->items, segments, cuts->length + TIER_SEGMENT_WEIGHT, &route);
  } else {
    route.schedule = TIER_DO_TILES;
    size_tiles(call, segments, cuts->length, cuts->kind == TIER_CUT_NONE && !scans_from_inits(job), &route);
    route.is_vector = segments == 1 && !call->args.adjoint.states && suits_vector(job, route.strip_level);
    if (route.is_vector) route.line_level = route.tile_level;
    route.name = route.is_vector                                 ? "gpu/vector"
                 : cuts->length > (int64_t)1 << route.tile_level ? "gpu/long-rows"
                                                                 : "gpu/rows";
  }
  return route;
}
