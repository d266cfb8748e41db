/* A pass or the map of a function over a range of a panel's items, tile by tile. */
#include <math.h>

#include "functions/cpu/worker.h"

enum {
  COUNTER_LEVELS = 32,           /* at the widest panel; route.c narrows one that needs more */
  MOST_FETCHED_AHEAD = 256 << 10 /* bytes in a line such that two fit in L2, with their outputs */
};

void tier_start_worker(tier_worker *worker, const tier_function_run *run) {
  worker->run = run;
  tier_panel *panel = &worker->panel;
  panel->job = run->job;
  panel->width = run->width;
  panel->is_one_line = run->panel_lines == 1;
  for (int i = 0; i < 4; i++) memset(panel->states[i], 0, (size_t)run->width);
  memset(panel->marks, 0, (size_t)run->width);
  for (int k = 0; k < TIER_MOST_INPUTS; k++) worker->inputs[k].count = 0;
}

void tier_open_panel(tier_worker *worker, int64_t index) {
  const tier_function_run *run = worker->run;
  worker->panel.first_line = index * run->panel_lines;
  worker->panel.lines = (int)tier_lesser(run->panel_lines, run->job->lines - worker->panel.first_line);
  if (run->traits.flags & (TIER_READS_STATS | TIER_HAS_TARGET)) run->loops->open(&worker->panel);
}

void tier_close_panel(const tier_worker *worker) {
  const tier_function_run *run = worker->run;
  const tier_operand *operands = run->job->operands;
  if (operands[TIER_FIRST_STAT].data || operands[TIER_SECOND_STAT].data) run->loops->close(&worker->panel);
}

/* Where a tile's terms wait for the map: in the result's memory, or for a line of one tile in the worker's. NULL where
 * they must be worked out again. */
static char *kept_terms(tier_worker *worker, int64_t first_item, int count) {
  const tier_function_run *run = worker->run;
  if (!(run->traits.flags & TIER_KEEPS_TERM)) return NULL;
  if (run->job->items <= run->tile_items) return worker->terms[0];
  return tier_tile_in_place(worker, TIER_RESULT, first_item, count);
}

/* While the last pass computes, the same items of the next line come from RAM. */
static const char *wanted_next(const tier_worker *worker, int64_t first_item) {
  const tier_function_job *job = worker->run->job;
  const tier_operand *array = &job->operands[0];
  const int64_t line = worker->panel.first_line + 1;
  if (!worker->panel.is_one_line || !array->is_dense || line == job->lines ||
      job->items * array->size > MOST_FETCHED_AHEAD)
    return worker->terms[0];
  return tier_line_of(job, 0, line) + first_item * array->size;
}

/* The pointers to inputs that a function lacks are still those of a tile. */
static void read_inputs(tier_worker *worker, int inputs, int64_t first_item, int count, const char **in) {
  for (int k = 0; k < TIER_MOST_INPUTS; k++) in[k] = k < inputs ? tier_read_tile(worker, k, first_item, count) : in[0];
}

static void total_tile(tier_worker *worker, int pass, int64_t first_item, int count, tier_totals *totals) {
  const tier_function_run *run = worker->run;
  char *terms[] = {worker->terms[0], worker->terms[1]};
  if (!pass && run->traits.flags & TIER_STARTS_PLAIN) {
    terms[0] = tier_read_tile(worker, 0, first_item, count);
  } else {
    const char *in[TIER_MOST_INPUTS];
    read_inputs(worker, run->traits.early_inputs, first_item, count, in);
    char *kept = kept_terms(worker, first_item, count);
    if (kept) terms[0] = kept;
    run->loops->of[run->job->function].terms(&worker->panel, in, terms, tier_tile_bytes(run, count),
                                             wanted_next(worker, first_item));
  }
  for (int sum = 0; sum < tier_sums_of(run->traits); sum++)
    run->loops->total(&worker->panel, tier_is_max(run->traits, pass), terms[sum], count, totals->each[sum]);
}

void tier_total_range(tier_worker *worker, int pass, int64_t begin, int64_t end, tier_totals *totals) {
  const tier_function_run *run = worker->run;
  const bool is_max = tier_is_max(run->traits, pass);
  const int sums = tier_sums_of(run->traits), width = run->width;
  for (int sum = 0; begin == end && sum < sums; sum++)
    run->loops->fill(totals->each[sum], width, is_max ? -INFINITY : 0);

  /* A binary counter of tiles. The last tile takes all the blocks on its left. */
  alignas(TIER_GROUP) char blocks[TIER_MOST_TOTALS][COUNTER_LEVELS * TIER_WIDEST_PANEL];
  int64_t used = 0;
  for (int64_t at = begin, tile = 0; at < end; at += run->tile_items, tile++) {
    total_tile(worker, pass, at, (int)tier_lesser(run->tile_items, end - at), totals);
    const bool is_last = at + run->tile_items >= end;
    for (int64_t carries = tile; used && (is_last || carries & 1); carries >>= 1) {
      used -= width;
      for (int sum = 0; sum < sums; sum++) run->loops->join(is_max, blocks[sum] + used, totals->each[sum], width);
    }
    for (int sum = 0; !is_last && sum < sums; sum++) memcpy(blocks[sum] + used, totals->each[sum], (size_t)width);
    used += width;
  }
}

/* Both joins commute. */
void tier_join_ranges(const tier_function_run *run, int pass, tier_totals *totals, int64_t count) {
  for (int64_t span = 1; span < count; span *= 2)
    for (int64_t left = 0; left + span < count; left += 2 * span)
      for (int sum = 0; sum < tier_sums_of(run->traits); sum++)
        run->loops->join(tier_is_max(run->traits, pass), totals[left + span].each[sum], totals[left].each[sum],
                         run->width);
}

void tier_map_range(tier_worker *worker, int64_t begin, int64_t end) {
  const tier_function_run *run = worker->run;
  const tier_function_loops *loops = &run->loops->of[run->job->function];
  char *const spare[] = {worker->terms[0], worker->terms[1]};
  for (int64_t at = begin; run->traits.flags & TIER_MAPS && at < end; at += run->tile_items) {
    const int count = (int)tier_lesser(run->tile_items, end - at), bytes = tier_tile_bytes(run, count);
    const char *kept = kept_terms(worker, at, count), *in[TIER_MOST_INPUTS] = {kept};
    if (!kept) read_inputs(worker, run->traits.inputs, at, count, in);
    if (!kept && run->traits.flags & TIER_KEEPS_TERM) {
      loops->terms(&worker->panel, in, spare, bytes, spare[0]);
      in[0] = spare[0];
    }
    if (run->traits.flags & TIER_HAS_TARGET) run->loops->mark(&worker->panel, at);
    char *in_place = tier_tile_in_place(worker, TIER_RESULT, at, count);
    loops->map(&worker->panel, in, in_place ? in_place : spare[0], bytes);
    if (!in_place) tier_write_tile(worker, spare[0], at, count);
  }
}
