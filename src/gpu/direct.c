/* The launches of a reduce that stages nothing: see kernels/gpu/direct.h and folds.h. */
#include <stdlib.h>
#include <tierfold/kernels/gpu/direct_args.h>

#include "core/error.h"
#include "gpu/device.h"

/* Strips of a panel that crews take before those of the next. They read some rows twice, and write side by side. */
enum { BAND = 8 };

/* With the room that tier_launch_with() needs. */
typedef struct parcel {
  alignas(64) char values[2 * TIER_MAX_ITEM_SIZE];
  tier_fold_args args;
  char padding[64];
} parcel;

static void widen(tier_extent *extent, const tier_dimension *all, int count) {
  for (int d = 0; d < count; d++)
    *(all[d].stride < 0 ? &extent->low : &extent->high) += all[d].stride * (all[d].extent - 1);
}

static tier_direct_input input_of(const tier_job *job, const tier_view *view, int64_t items) {
  tier_direct_input input = {.array = {.data = view->data, .size = view->size, .type = view->type}};
  if (!view->data) return input;
  tier_dimension all[TIER_MAX_RANK + 1];
  input.extent = (tier_extent){view->data, view->data + view->size};
  int count = tier_list_lines(job, view, all);
  widen(&input.extent, all, count);
  input.array.lines = tier_narrow_steps_of(all, count, view->size);
  count = tier_list_dimensions(job, &view->items, items, all);
  widen(&input.extent, all, count);
  input.items = tier_narrow_steps_of(all, count, view->size);
  return input;
}

static bool fits(const tier_job *job, const tier_view *view, int64_t items) {
  if (!view->data) return true;
  const tier_direct_input input = input_of(job, view, items);
  return input.array.lines.count >= 0 && input.items.count >= 0 && llabs(input.items.stride) * view->size <= INT32_MAX;
}

bool tier_fits_direct(const tier_job *job) {
  return job->outer * job->inner <= INT32_MAX && fits(job, &job->in, job->items) &&
         fits(job, &job->second, job->items) && fits(job, &job->mask, job->items) && fits(job, &job->out, 1);
}

static tier_direct_args digest(const tier_job *job, const tier_route *route) {
  return (tier_direct_args){.items = job->items,
                            .lines = (uint32_t)(job->outer * job->inner),
                            .crew_level = (uint8_t)route->crew_level,
                            .part_level = (uint8_t)route->part_level,
                            .line_level = (uint8_t)route->line_level,
                            .side_by_side = route->side_by_side,
                            .has_init = job->has_init,
                            .reads_second = tier_reads_second(job),
                            .in = input_of(job, &job->in, job->items),
                            .out = input_of(job, &job->out, 1).array,
                            .form = job->form,
                            .second = input_of(job, &job->second, job->items)};
}

tier_status tier_run_direct(tier_gpu_call *call, const tier_route *route) {
  const int column_level = TIER_WARP_LEVEL - route->crew_level, warps_level = call->kernels->warps_level;
  const int tile_level = route->part_level + warps_level;
  parcel all;
  tier_direct_args *args = &all.args.direct;
  *args = digest(&call->args.job, route);
  const int64_t across = tier_ceil_shift(args->lines, column_level + tile_level - route->line_level),
                each = tier_ceil_shift(args->items, tile_level);
  TIER_TRY(tier_check_blocks(across * each));
  args->across = (uint32_t)across;
  args->tiles_of_line = (uint32_t)each;
  args->tiles = (uint32_t)(across * each);
  args->by_across = tier_divisor_of(across);
  if (each > 1) TIER_TRY(tier_reserve_totals(call, args->tiles, column_level, (size_t)call->plan->item_size));
  args->ledger = call->args.ledger;
  return tier_launch_with(call, call->kernels->directs[route->is_fed], args->tiles, TIER_WARP << warps_level, args);
}

static void list_rows(const tier_job *job, tier_fold_args *args) {
  tier_dimension all[TIER_MAX_RANK];
  const tier_narrow_steps steps =
      tier_narrow_steps_of(all, tier_list_dimensions(job, &job->in.items, job->items, all), job->in.size);
  uint32_t span = 1;
  for (int d = 0; d < steps.count; d++) {
    span *= (uint32_t)all[d].extent;
    args->rows[d].span = span;
    for (uint32_t bit = 0; bit < 32; bit += span) args->rows[d].marks |= 1U << bit;
  }
}

tier_status tier_total_folds(tier_gpu_call *call, const tier_route *route) {
  const tier_job *job = &call->args.job;
  const int64_t lines = job->outer * job->inner, length = route->folding.length, folds = job->items / length;
  const int64_t period = route->folding.period ? route->folding.period : length;
  const int64_t strips = tier_ceil_shift(length, route->part_level),
                panels = tier_ceil_shift(lines * folds, route->column_level);
  const int threads_level = TIER_WARP_LEVEL + call->kernels->warps_level,
            panel_level = route->column_level + route->crew_level;
  const int64_t bands = (strips - 1) / (BAND << (TIER_WARP_LEVEL - panel_level)) + 1, band = (strips - 1) / bands + 1;
  char *totals;
  TIER_TRY(tier_reserve_plain(
      call, (size_t)(lines * tier_ceil_shift(job->items, route->part_level) * call->plan->item_size), &totals));
  call->args.totals = totals;
  parcel all;
  all.args = (tier_fold_args){.direct = digest(job, route),
                              .column_level = route->column_level,
                              .length = (uint32_t)length,
                              .folds = (uint32_t)folds,
                              .columns = (uint32_t)(lines * folds),
                              .period = (uint32_t)period,
                              .band = (uint32_t)band,
                              .panels = (uint32_t)panels,
                              .by_folds = tier_divisor_of(folds),
                              .by_period = tier_divisor_of(period),
                              .by_band = tier_divisor_of(band),
                              .by_panels = tier_divisor_of(panels),
                              .order = tier_order_of_folds(job, length),
                              .totals = totals,
                              .mask = input_of(job, &job->mask, job->items)};
  list_rows(job, &all.args);
  memcpy(all.args.masked, call->args.masked, sizeof all.args.masked);
  return tier_launch_with(call, call->kernels->folds,
                          tier_ceil_shift(bands * band * panels << panel_level, threads_level), 1U << threads_level,
                          &all.args);
}
