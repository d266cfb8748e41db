/* tier_convert(): tiles of one line, from one array to the other. */
#include "cpu/pool.h"
#include "cpu/run.h"

enum { TILE = TIER_TILE_BYTES / 8, TASK_ITEMS = 1 << 16 };

static void convert_part(void *context, int64_t task) {
  const tier_cpu_run *run = context;
  const tier_job *job = run->job;
  const tier_view *in = &job->in, *out = &job->out;
  const tier_element element = {out->size, out->type};
  const int64_t end = tier_least((task + 1) * TASK_ITEMS, job->items);
  const tier_lines from = {in, 1, in->data, 0, 0}, to = {out, 1, out->data, 0, 0};
  tier_tile tile;
  for (int64_t first = task * TASK_ITEMS; first < end; first += TILE) {
    const int64_t count = tier_least(TILE, end - first);
    if (!out->items.count) {
      const tier_grid direct = {out->data + first * out->items.stride, element, {out->items.stride, 0}};
      tier_transfer(run, &from, first, count, &direct, false);
    } else {
      const tier_grid staged = {tile.bytes, element, {element.size, 0}};
      tier_transfer(run, &from, first, count, &staged, false);
      tier_transfer(run, &to, first, count, &staged, true);
    }
  }
}

tier_status tier_run_conversion(const tier_cpu_run *run, int threads) {
  tier_run_tasks(threads, tier_parts_in(run->job->items, TASK_ITEMS), convert_part, (void *)run);
  return TIER_OK;
}
