/* The sizes of the crews and the parts of a reduce that stages nothing. */
#include <tierfold/kernels/gpu/direct_args.h>

#include "gpu/device.h"

enum {
  /* Of the bytes in a warp's part of dense rows: as many as repay its start; and the most where blocks come in waves,
   * the last of which should be short. */
  FAIR_PART_LEVEL = 13,
  WAVED_PART_LEVEL = 15,
  WAVED_STEPS_LEVEL = 2,  /* the latter, in the steps of a gather */
  FEWEST_STEPS_LEVEL = 2, /* that repay the joins of a crew which takes a column or a fold */
  STEPS_FOR_TICKETS = 4,  /* take as long as the tickets of a line in several tiles */
  /* The bytes of the largest partial results for which a crew's joins cost less than staging. */
  LARGEST_FOR_COLUMNS = 8,
  LARGEST_FOR_ROWS = 16,
  NARROW_ITEM = 2,            /* bytes */
  SHORT_SHARE_LEVEL = 9,      /* of the bytes that a lane takes of a row that has less than a warp */
  SMALLEST_CREW_LEVEL = 2,    /* for rows. In a smaller one, neighbouring lanes would reach too far apart */
  SHORTEST_FED_ROW = 256,     /* bytes */
  SHORTEST_GATHERED_ROW = 64, /* items */
  /* The items of a line that repay a block of the folds' second kernel, by how it would else be read. */
  FOLDED_OVER_GATHERED = 4096,
  FOLDED_OVER_STAGED = 2048,
  FOLDED_OVER_SPARSE = 512,
  /* Beyond these, lanes that take neighbouring runs would read too many rows of memory. */
  LONGEST_NEAR_PERIOD = 5,
  MOST_GATHERED_COLUMNS = 4,
  LONGEST_GATHERED_PERIOD = 10, /* in a long line */
  LONGEST_GATHERED_FOLD = 96,   /* in a short one */
  FOLDED_WAVES = 2,             /* of blocks, beyond which strips grow */
  NARROWEST_LONE_LEVEL = 3,     /* of a panel of folds in which each lane has strips of its own */
  FOLDED_SHARE = 8,             /* the totals of folds' strips take at most this part of their bytes */
  MOST_STEPS_LEVEL = 28 /* of all their lanes, so that those can be counted in 31 bits however they are padded */
};

static bool may_be_direct(const tier_gpu_call *call) {
  const tier_job *job = &call->args.job;
  const tier_gpu_kernels *kernels = call->kernels;
  return job->verb == TIER_VERB_REDUCE && !job->reverse && job->cuts.kind == TIER_CUT_NONE && job->items &&
         !job->inits.data && kernels->folds && kernels->narrowest_fed && tier_fits_direct(job);
}

static int64_t resident_warps(const tier_gpu_call *call, const tier_route *route) {
  return (int64_t)call->kernels->resident_directs[route->is_fed] * call->gpu->multiprocessors
         << call->kernels->warps_level;
}

/* The levels that a lane's share of a part may have. */
typedef struct share_levels {
  int least, fair, waved, most;
} share_levels;

/* Parts are as short as lets all blocks start at once. Until they have a fair length, half as many will do. */
static void size_parts(const tier_gpu_call *call, int crew_level, share_levels levels, tier_route *route) {
  const tier_job *job = &call->args.job;
  const int warps_level = call->kernels->warps_level;
  const int64_t panels = tier_ceil_shift(job->outer * job->inner, TIER_WARP_LEVEL - crew_level),
                resident = resident_warps(call, route);
  const int64_t share = tier_ceil_shift(job->items, crew_level);
  const int padded = tier_at_least(tier_ceil_log2(share), levels.least), most = tier_at_most(levels.most, padded);
  int level = levels.least;
  while (level < most && panels * tier_ceil_shift(share, level) > resident >> (level < levels.fair)) level++;
  if (panels * tier_ceil_shift(share, level) > resident) level = tier_at_most(level, levels.waved);
  /* A line that nearly fits in a tile stays in one, which spares it the tickets. */
  const int whole = padded - warps_level;
  if (whole > level && whole <= tier_at_most(most, levels.waved) &&
      (1 << whole) - (1 << level) <= STEPS_FOR_TICKETS << levels.least)
    level = whole;
  route->crew_level = crew_level;
  route->part_level = level + crew_level;
  route->line_level = tier_at_most(padded, level + warps_level) + crew_level;
}

/* The smallest crew that takes a row in shares of 2^fair items; or while few warps would be busy, of 2^least. */
static int crew_for_rows(const tier_gpu_call *call, const tier_route *route, int least, int fair) {
  const tier_job *job = &call->args.job;
  const int padded = tier_ceil_log2(job->items);
  int level = tier_at_least(padded - fair, SMALLEST_CREW_LEVEL);
  while (level < padded - least &&
         tier_ceil_shift(job->outer * job->inner, TIER_WARP_LEVEL - tier_at_most(level, TIER_WARP_LEVEL)) <=
             resident_warps(call, route) / 2)
    level++;
  return tier_at_most(level, TIER_WARP_LEVEL);
}

/* The level of the longest aligned blocks of an array's items that are dense, or -1. */
static int dense_level(const tier_job *job, const tier_view *view) {
  const tier_dimension fastest = tier_dimension_from(job, &view->items, job->items, 1);
  return fastest.stride != view->size ? -1 : view->items.count ? tier_low_bit(fastest.extent) : TIER_LEVELS;
}

static bool size_fed_rows(const tier_gpu_call *call, tier_route *route) {
  const tier_job *job = &call->args.job;
  const int size_level = tier_high_bit(job->in.size);
  const int dense =
      tier_at_most(dense_level(job, &job->in), tier_reads_second(job) ? dense_level(job, &job->second) : TIER_LEVELS);
  const int least = TIER_FEED_LEVEL - size_level, of_warp = TIER_WARP_LEVEL + size_level;
  if (dense <= least + TIER_WARP_LEVEL || job->in.size < call->kernels->narrowest_fed) return false;
  route->is_fed = true;
  const share_levels levels = {least, FAIR_PART_LEVEL - of_warp, WAVED_PART_LEVEL - of_warp,
                               tier_at_most(TIER_MOST_FED_LEVEL - size_level, dense - TIER_WARP_LEVEL)};
  size_parts(call, crew_for_rows(call, route, least, SHORT_SHARE_LEVEL - size_level), levels, route);
  return true;
}

static share_levels gathered_levels(const tier_gpu_call *call) {
  const int least = call->kernels->gather_level;
  return (share_levels){least, least, least + WAVED_STEPS_LEVEL, least + TIER_COUNTER_LEVELS};
}

static bool is_dear(const tier_gpu_call *call, int largest) {
  return call->plan->item_size > largest && !call->plan->definition->regroups;
}

/* Short columns have smaller crews, and so wider panels, as long as neighbouring lanes still fill sectors. */
static bool size_columns(const tier_gpu_call *call, int64_t columns, tier_route *route) {
  const tier_job *job = &call->args.job;
  const share_levels levels = gathered_levels(call);
  const int padded = tier_ceil_log2(job->items);
  int crew_level = tier_at_least(TIER_WARP_LEVEL - tier_ceil_log2(columns), 0);
  while (crew_level && padded < levels.least + crew_level + FEWEST_STEPS_LEVEL &&
         columns * job->in.size << crew_level >= 2L * TIER_SECTOR)
    crew_level--;
  if (padded < levels.least + crew_level || (crew_level && is_dear(call, LARGEST_FOR_COLUMNS))) return false;
  size_parts(call, crew_level, levels, route);
  route->side_by_side = true;
  return true;
}

/* Whether the folds that lie side by side are of several lines, so that a stage of one would leave sectors unused. */
static bool mixes_lines(tier_folding folding, const tier_job *job) {
  return folding.columns > job->items / folding.length;
}

/* Whether lanes that take neighbouring runs of a row would read few enough rows of memory, or else beat a stage. */
static bool may_gather(tier_folding folding, const tier_job *job) {
  const bool is_folded = folding.length < job->items;
  if (folding.period <= LONGEST_NEAR_PERIOD && (!is_folded || folding.columns <= MOST_GATHERED_COLUMNS)) return true;
  if (job->items < FOLDED_OVER_SPARSE)
    return mixes_lines(folding, job) && (!is_folded || folding.length <= LONGEST_GATHERED_FOLD);
  return !is_folded && (folding.period <= LONGEST_GATHERED_PERIOD || job->items < FOLDED_OVER_GATHERED);
}

bool tier_size_direct(const tier_gpu_call *call, int64_t columns, tier_folding folding, tier_route *route) {
  const tier_job *job = &call->args.job;
  if (job->mask.data || !may_be_direct(call)) return false;
  if (columns > 1) return size_columns(call, columns, route);
  if (job->outer * job->inner > 1 && job->items * job->in.size < SHORTEST_FED_ROW) return false;
  if (size_fed_rows(call, route)) return true;
  if (job->in.size <= NARROW_ITEM && job->in.size << tier_at_most(dense_level(job, &job->in) + 1, 5) > TIER_CHUNK)
    return false; /* narrow items are staged sooner, as chunks */
  if (job->items < SHORTEST_GATHERED_ROW || is_dear(call, LARGEST_FOR_ROWS) || !may_gather(folding, job)) return false;
  const share_levels levels = gathered_levels(call);
  size_parts(call, crew_for_rows(call, route, levels.least, levels.least + 1), levels, route);
  return true;
}

/* Neighbouring lanes take neighbouring folds. Where those are few, the other lanes form crews, if a fold is long enough
 * for one. Returns their level, or -1 if a gather or a stage does better. */
static int crew_for_folds(const tier_gpu_call *call, tier_folding folding, int column_level) {
  if (column_level >= NARROWEST_LONE_LEVEL || folding.period) return 0;
  const int level = TIER_WARP_LEVEL - column_level;
  if (tier_high_bit(folding.length) >= level + call->kernels->gather_level + FEWEST_STEPS_LEVEL) return level;
  return folding.columns >= MOST_GATHERED_COLUMNS && call->args.job.in.size > NARROW_ITEM ? 0 : -1;
}

/* The level of a lane's share of a strip. Lanes are in step only within a step, so strips are as short as their totals
 * allow, and as repays a crew's joins. But where all have one phase, they are as long as leaves enough of them. */
static int share_for_folds(const tier_gpu_call *call, const tier_route *route) {
  const tier_job *job = &call->args.job;
  const int64_t all = job->outer * job->inner * job->items;
  const int least = call->kernels->gather_level, crew_level = route->crew_level;
  const int for_joins = is_dear(call, LARGEST_FOR_COLUMNS) ? FEWEST_STEPS_LEVEL : job->in.size <= NARROW_ITEM;
  const int most = tier_at_least(tier_low_bit(route->folding.length) - crew_level, crew_level ? least + for_joins : 0);
  int level = tier_at_least(least, tier_ceil_log2(FOLDED_SHARE * call->plan->item_size / job->in.size) - crew_level);
  while (!route->folding.period && level < most &&
         all >> (level + TIER_WARP_LEVEL) > FOLDED_WAVES * resident_warps(call, route))
    level++;
  return tier_at_most(level,
                      tier_at_most(least + TIER_COUNTER_LEVELS, tier_high_bit(route->folding.length) - crew_level));
}

bool tier_size_folds(const tier_gpu_call *call, tier_folding folding, tier_route *route) {
  const tier_job *job = &call->args.job;
  const int64_t all = job->outer * job->inner * job->items;
  if (folding.length == job->items && folding.period <= LONGEST_NEAR_PERIOD) return false;
  if (job->items > INT32_MAX / 2 || all >> (MOST_STEPS_LEVEL + call->kernels->gather_level) || !may_be_direct(call))
    return false;
  const bool gathers = may_gather(folding, job);
  if (folding.length == job->items && gathers && !is_dear(call, LARGEST_FOR_ROWS)) return false;
  if (job->items < (gathers                     ? FOLDED_OVER_GATHERED
                    : mixes_lines(folding, job) ? FOLDED_OVER_SPARSE
                                                : FOLDED_OVER_STAGED))
    return false;
  const int column_level = tier_at_most(tier_ceil_log2(folding.columns), TIER_WARP_LEVEL);
  if (column_level >= NARROWEST_LONE_LEVEL || folding.period <= LONGEST_NEAR_PERIOD) folding.period = 0;
  const int crew_level = crew_for_folds(call, folding, column_level);
  if (crew_level < 0 || tier_high_bit(folding.length) < call->kernels->gather_level) return false;
  route->column_level = column_level;
  route->crew_level = crew_level;
  route->folding = folding;
  route->part_level = share_for_folds(call, route) + crew_level;
  return true;
}
