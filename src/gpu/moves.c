/* Works out how a kernel can best move each of a job's arrays: see kernels/gpu/parts/stage.h. */
#include <stdlib.h>

#include "gpu/device.h"

/* With a period up to this, lanes that take neighbouring items still reach few lines of the cache. */
enum { SHORTEST_PERIOD = 8 };

/* Units that repay the start of a stretch. */
enum { SHORTEST_STRETCH = 16 };

static int widest_unit(uint64_t bits) { return 1 << tier_low_bit((int64_t)(bits | TIER_CHUNK)); }

/* The most bytes of neighbouring elements that are always dense and aligned: across a panel, or else along a line. */
static int widest_group(const tier_gpu_args *args, const tier_view *view) {
  const tier_job *job = &args->job;
  const bool by_lines = args->column_level;
  const tier_steps *along = by_lines ? &view->outer : &view->items, *other = by_lines ? &view->items : &view->outer;
  const tier_dimension nearest = tier_dimension_from(job, along, by_lines ? job->outer : job->items, 1);
  if (nearest.stride != view->size ||
      (!by_lines && (job->reverse || job->cuts.kind != TIER_CUT_NONE || args->source != TIER_FROM_SHAPE)))
    return 0;
  const int level = by_lines ? args->column_level : args->strip_level;
  return widest_unit((uintptr_t)view->data | (uint64_t)((nearest.extent | 1 << level) * view->size) |
                     tier_stride_bits(job, along, 1) | tier_stride_bits(job, other, 0));
}

/* Whether each step of 2^level indices moves only the slowest dimension. */
static bool steps_evenly(const tier_job *job, const tier_steps *steps, int level) {
  int64_t faster = 1;
  for (int d = 0; d < steps->count; d++) faster *= job->dimensions[steps->first + d].extent;
  return ((int64_t)1 << level) % faster == 0;
}

/* A stretch runs through some bits of its elements' numbers, above those of the lanes. They are all on one side of
 * where a line ends. The costs are in instructions. */
static void choose_stretch(const tier_gpu_args *args, const tier_view *view, tier_staging *staging) {
  enum { TO_START = 80, EVEN_UNIT = 6, LOCATED_UNIT = 16, LOCATED_AT_ONCE_LEVEL = 3 };
  const int line = args->line_level + args->column_level;
  const int top = args->strip_level + TIER_WARP_LEVEL;
  staging->low = staging->high = TIER_WARP_LEVEL + staging->group;
  for (int low = staging->low, high, least = INT32_MAX; low < top; low = high) {
    high = low < line && line < top ? line : top;
    const int level = high - low, padding = level < LOCATED_AT_ONCE_LEVEL ? LOCATED_AT_ONCE_LEVEL - level : 0;
    const bool by_lines = low >= line;
    const bool is_even = steps_evenly(&args->job, by_lines ? &view->outer : &view->items,
                                      low - (by_lines ? args->line_level : args->column_level));
    const int cost = (TO_START >> level) + (is_even ? EVEN_UNIT : LOCATED_UNIT << padding);
    if (cost < least) least = cost, staging->low = low, staging->high = high, staging->by_lines = by_lines;
  }
}

/* Chooses how many lanes take neighbours in a transposed array: as many as leave few idle, and at least a sector's. */
static void choose_across(const tier_gpu_args *args, int period, tier_staging *staging) {
  const int live = (int)tier_least(args->job.items, 1 << args->part_level);
  for (int level = TIER_WARP_LEVEL, least = INT32_MAX; level >= 3; level--) {
    const int passes = (live - 1) / (period << level) + 1;
    const int cost = passes * (1 + 3 * (int)tier_ceil_shift(period, TIER_WARP_LEVEL - level + 3));
    if (cost < least) least = cost, staging->across_level = level;
  }
}

static void plan_gather(const tier_gpu_args *args, const tier_view *view, tier_staging *staging) {
  const tier_job *job = &args->job;
  const int64_t period = staging->group ? 0 : tier_period_of(job, &view->items, job->items);
  const int64_t part = tier_least(job->items, 1 << args->part_level);
  const bool is_one_unit = staging->unit >= view->size && TIER_CHUNK % view->size == 0;
  const bool has_rows = view->items.count && !args->column_level && args->line_level >= args->part_level;
  const tier_dimension row = has_rows ? job->dimensions[view->items.first] : (tier_dimension){0, 0};
  const bool is_transposed = has_rows && period > SHORTEST_PERIOD && 4 * period <= part;
  const bool keeps_rows = has_rows && !is_transposed && is_one_unit && !job->reverse &&
                          row.extent >= (int64_t)SHORTEST_STRETCH * TIER_WARP << staging->group;
  if (is_transposed || keeps_rows) {
    staging->period = (int)(is_transposed ? period : tier_least(row.extent, part));
    if (is_transposed) choose_across(args, staging->period, staging);
    staging->low = TIER_WARP_LEVEL - staging->across_level + staging->group;
    staging->high = args->part_level > staging->low ? args->part_level : staging->low;
  } else {
    choose_stretch(args, view, staging);
  }
  const tier_steps *along = staging->by_lines ? &view->outer : &view->items;
  const int64_t extent = staging->by_lines ? job->outer : job->items;
  const int level = staging->low - (staging->by_lines ? args->line_level : args->column_level);
  staging->direction = job->reverse && !staging->by_lines ? -1 : 1;
  staging->is_even = keeps_rows || (is_one_unit && !staging->period && steps_evenly(job, along, level));
  if (keeps_rows) {
    staging->row = row.extent;
    staging->by_row = tier_divisor_of(row.extent);
    staging->stride = row.stride * (1 << level);
  } else if (staging->is_even) {
    staging->stride = tier_offset_of(job, along, (int64_t)1 << level) * staging->direction;
  } else {
    tier_dimension all[TIER_MAX_RANK];
    staging->steps = tier_narrow_steps_of(all, tier_list_dimensions(job, along, extent, all), view->size);
    if (!is_one_unit || extent > INT32_MAX ||
        (!staging->steps.count && llabs(staging->steps.stride) * extent > INT32_MAX))
      staging->steps.count = -1;
  }
}

static bool is_dense(const tier_gpu_args *args, const tier_view *view) {
  const tier_job *job = &args->job;
  if (args->column_level || view->items.count || llabs(view->items.stride) != view->size ||
      view->size << args->strip_level < TIER_CHUNK ||
      ((uintptr_t)view->data | tier_stride_bits(job, &view->outer, 0)) & (uint64_t)(view->size - 1))
    return false;
  return args->line_level >= args->part_level || (!job->reverse && job->items == 1 << args->line_level &&
                                                  tier_has_stride(&view->outer, job->items * view->items.stride));
}

static tier_staging plan_array(const tier_gpu_args *args, const tier_view *view, int base) {
  const tier_job *job = &args->job;
  const uint64_t places =
      (uintptr_t)view->data | tier_stride_bits(job, &view->outer, 0) | tier_stride_bits(job, &view->items, 0);
  tier_staging staging = {.base = base, .unit = widest_unit(places | (uint64_t)view->size)};
  if (TIER_CHUNK % view->size == 0) {
    staging.is_dense = is_dense(args, view);
    if (staging.is_dense) return staging;
    const int group = widest_group(args, view);
    if (group > view->size) {
      staging.unit = group;
      staging.group = tier_low_bit(group / view->size);
    }
  }
  plan_gather(args, view, &staging);
  return staging;
}

static bool is_fed(const tier_view *view, int narrowest) {
  return narrowest && view->size >= narrowest && tier_has_stride(&view->items, view->size);
}

/* A chunk has no more items than bytes, so that many are left out at an end that is not aligned. */
void tier_plan_feeding(tier_gpu_args *args, int narrowest) {
  const tier_job *job = &args->job;
  const tier_view *second = tier_reads_second(job) ? &job->second : &job->in;
  const uintptr_t starts = (uintptr_t)job->in.data | (uintptr_t)second->data;
  args->inputs[1].unit = tier_reads_second(job) ? second->size : 0;
  if (job->mask.data || !is_fed(&job->in, narrowest) || !is_fed(second, narrowest)) return;
  args->fed_begin = starts % TIER_CHUNK ? TIER_CHUNK : 0;
  args->fed_end = job->items - ((starts | (uintptr_t)(job->items * job->in.size)) % TIER_CHUNK ? TIER_CHUNK : 0);
}

/* In a scan, outputs start where a strip does, and inputs end where they do, so that no output covers a later input. */
void tier_plan_staging(tier_gpu_args *args) {
  const tier_job *job = &args->job;
  const bool scans = job->verb == TIER_VERB_SCAN;
  const int columns = 1 << args->column_level, elements = columns << args->strip_level;
  const int widest = scans && job->out.size > job->in.size ? job->out.size : job->in.size;
  /* The gap moves each strip on by one row of its panel, and so to other banks. */
  const int row = (int)tier_least(job->in.size, TIER_CHUNK) * columns;
  args->pitch = (TIER_STRIP_BYTES * columns + ((row + TIER_CHUNK - 1) & -TIER_CHUNK));
  args->inputs[0] = plan_array(args, &job->in, ((widest - job->in.size) * elements + TIER_CHUNK - 1) & -TIER_CHUNK);
  if (scans) args->out = plan_array(args, &job->out, 0);
  int end = widest * elements;
  if (tier_reads_second(job)) {
    args->inputs[1] = plan_array(args, &job->second, end);
    end += job->second.size * elements;
  }
  if (!job->mask.data) return;
  /* Where one run of the inputs fills a strip, its mask widens the gap. */
  args->inputs[TIER_MASK_INPUT] = plan_array(args, &job->mask, end);
  if (end + elements > args->pitch) args->pitch = end + elements;
}
