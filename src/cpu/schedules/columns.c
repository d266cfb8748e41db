/* Columns, in panels whose carries fit the stack. Vectors run along the rows, and take a group of rows at a time.
 * Threads take panels; where there are too few, they share the rows of each. */
#include <tierfold/kernels/cpu/cache.h>

#include "cpu/pool.h"
#include "cpu/run.h"

enum {
  CARRIES_BYTES = 48 << 10,  /* of a panel: the more, the longer the stretches in which RAM is read */
  SHARED_SLOT_BYTES = 1024,  /* of a panel whose rows are shared, for which the stack holds many more slots */
  SHORTEST_BLOCK = 128,      /* of rows that repay a call for each column of a narrow panel */
  SMALLEST_PANEL = 128,      /* items that repay the start of a panel */
  SMALLEST_CONVERTED = 1024, /* the same where they are staged anyway */
  MOST_ROWS_ACROSS = 63,     /* of small panels that are gathered as many as fit */
  FOLDED_ROWS = 1024,        /* from which a fold finds places sooner even than full vectors of columns */
  PANELS_PER_THREAD = 2
};

static tier_segment strip_of(const tier_segment *panel, int64_t first, int64_t most) {
  tier_segment strip = *panel;
  strip.in += first * panel->in_step;
  strip.second += first * panel->second_step;
  strip.mask += first * panel->mask_step;
  strip.out += first * panel->out_step;
  strip.inner += first;
  strip.lines = tier_least(most, panel->lines - first);
  return strip;
}

static tier_cpu_carries carries_of(const tier_segment *panel, const tier_carry *carry, int64_t first) {
  const int64_t skipped = first * panel->run->plan->definition->word_size;
  return (tier_cpu_carries){(char *)carry->slots + skipped, panel->slot_size, carry->count,
                            panel->inits ? panel->inits + skipped : NULL};
}

/* The results of at most a tile of columns, which have had `count` items. */
static void finish_strip(const tier_segment *strip, const tier_cpu_carries *carries, int64_t count, char *outputs) {
  const tier_cpu_run *run = strip->run;
  tier_cpu_span span;
  tier_start_span(&span, run, (tier_cpu_items){NULL, NULL, outputs, count, 0});
  span.lines = strip->lines;
  if (carries->count || carries->inits)
    run->vectors->finish_columns(&span, carries);
  else
    tier_move(run, (tier_grid){outputs, run->output, {run->output.size, 0}},
              (tier_grid){(char *)run->plan->empty.bytes, run->output, {0, 0}}, strip->lines, 1, true);
}

void tier_finish_columns(const tier_segment *panel, const tier_carry *carry) {
  const tier_cpu_run *run = panel->run;
  const tier_job *job = run->job;
  const int64_t even = tier_fastest(job, &job->out.inner).extent;
  const bool is_direct = tier_holds(&job->out, run->output) && panel->out_step == run->output.size &&
                         (!job->out.inner.count || panel->inner % even + panel->lines <= even);
  tier_tile tile;
  const tier_grid staged = {tile.bytes, run->output, {0, run->output.size}};
  for (int64_t first = 0; first < panel->lines; first += run->tile) {
    const tier_segment strip = strip_of(panel, first, run->tile);
    const tier_cpu_carries carries = carries_of(panel, carry, first);
    finish_strip(&strip, &carries, job->position + panel->count, is_direct ? strip.out : tile.bytes);
    const tier_lines results = {&job->out, strip.lines, NULL, 0, tier_number_of(&strip)};
    if (!is_direct) tier_transfer(run, &results, panel->index, 1, &staged, true);
  }
}

/* An exclusive scan is the inclusive one, a row further on, after the results so far. */
static void scan_strip(const tier_segment *strip, const tier_cpu_carries *carries, tier_cpu_span *span, int64_t from,
                       char *staged) {
  const tier_cpu_run *run = strip->run;
  span->items.out = run->job->exclusive ? NULL : tier_direct_outputs(strip, from, span->items.count);
  const bool is_direct = span->items.out;
  if (!is_direct) {
    span->out_pitch = strip->lines * run->output.size;
    span->items.out = staged + (run->job->exclusive ? span->out_pitch : 0);
  }
  if (run->job->exclusive) finish_strip(strip, carries, 0, staged);
  run->vectors->scan_columns(span, carries);
  if (!is_direct) tier_write_outputs(strip, from, span->items.count, staged);
}

static bool is_direct(const tier_view *view, tier_element element, int64_t step) {
  return tier_holds(view, element) && step == element.size;
}

/* Whether an array goes through a stage. The kernels find uneven rows of the first input by a list. */
static bool is_staged(const tier_segment *panel, bool scans) {
  const tier_cpu_run *run = panel->run;
  const tier_job *job = run->job;
  return job->mask.data || job->cuts.order || !is_direct(&job->in, run->input, panel->in_step) ||
         (job->in.items.count && job->reverse) ||
         (job->second.data && (job->second.items.count || !is_direct(&job->second, run->input, panel->second_step))) ||
         (scans && (job->exclusive || job->out.items.count || !is_direct(&job->out, run->output, panel->out_step)));
}

static int64_t strip_width(const tier_segment *panel, bool scans) {
  if (!is_staged(panel, scans)) return panel->lines;
  const int64_t rows = tier_least(panel->count | 1, TIER_CPU_GROUP) + (scans && panel->run->job->exclusive);
  return tier_least(panel->lines, panel->run->tile / rows & -TIER_CPU_MOST_LANES);
}

int64_t tier_rows_at_once(const tier_segment *panel, bool scans) {
  const tier_cpu_run *run = panel->run;
  if (!is_staged(panel, scans)) return run->job->in.items.count ? TIER_MOST_OFFSETS : TIER_MAX_COUNT;
  const int64_t rows = run->tile / strip_width(panel, scans) - (scans && run->job->exclusive);
  return rows < TIER_CPU_GROUP ? rows : tier_least(rows, TIER_MOST_OFFSETS) & -TIER_CPU_GROUP;
}

static void take_rows(const tier_segment *panel, tier_carry *carry, int64_t from, int64_t to, bool scans,
                      tier_stage *stage) {
  const tier_cpu_run *run = panel->run;
  const int64_t rows = tier_rows_at_once(panel, scans), width = strip_width(panel, scans);
  for (int64_t count; from < to; from += count, carry->count += count) {
    count = tier_least(rows, to - from);
    for (int64_t first = 0; first < panel->lines; first += width) {
      const tier_segment strip = strip_of(panel, first, width);
      const tier_cpu_carries carries = carries_of(panel, carry, first);
      tier_cpu_span span;
      tier_read_span(&span, &strip, from, count, stage);
      if (scans)
        scan_strip(&strip, &carries, &span, from, stage->out.bytes);
      else
        run->vectors->reduce_columns(&span, &carries);
    }
  }
}

/* Whether so many lanes would be idle that a reduce does better to stage the columns as rows. An operator of one word
 * is so cheap that this takes still fewer columns, and ones that the stage can part in vectors. */
static bool is_narrow(const tier_segment *panel) {
  const tier_cpu_run *run = panel->run;
  const tier_job *job = run->job;
  const bool folds_places = run->fold.kind == TIER_FOLD_PLACE && tier_folds_inputs(run) && panel->count >= FOLDED_ROWS;
  if (panel->lines > (folds_places ? TIER_CPU_MOST_LANES : run->vectors->lanes / 2)) return false;
  if (!tier_has_batches(run) || job->mask.data || job->cuts.order || panel->is_uneven) return false;
  if (run->plan->item_size > tier_word_size(run)) return true;
  return 3 * panel->lines <= run->vectors->lanes + 1 &&
         (panel->lines <= 3 ||
          (panel->lines == 4 && tier_fastest(job, &job->in.items).stride == 4 * (int64_t)job->in.size));
}

/* Appends a block of 2^level rows that way. As in the kernels, spare lanes repeat an item. */
static void take_block(const tier_segment *panel, tier_carry *carry, int64_t from, int level, tier_stage *stage) {
  const tier_cpu_run *run = panel->run;
  const int64_t size = run->plan->item_size, plane = panel->slot_size / size;
  const int64_t word = tier_word_size(run);
  tier_segment rows = *panel;
  rows.is_columns = false;
  tier_cpu_span span;
  tier_read_span(&span, &rows, from, (int64_t)1 << level, stage);
  alignas(64) char slot[panel->slot_size];
  tier_value total;
  for (int64_t line = 0; line < panel->lines || line & (run->vectors->lanes - 1); line++) {
    if (line < panel->lines) tier_total_of_span(run, &span, total.bytes);
    if (line + 1 < panel->lines) span.items.in += span.in_pitch, span.items.second += span.second_pitch;
    for (int64_t at = 0; at < size; at += word)
      tier_write_bits(slot + at * plane + line * word, (int)word, tier_read_bits(total.bytes + at, (int)word));
  }
  tier_push_slot(panel, carry, level, slot);
}

void tier_advance_columns(const tier_segment *panel, tier_carry *carry, int64_t from, int64_t to, bool scans) {
  tier_stage stage;
  for (int64_t count; !scans && to - from >= SHORTEST_BLOCK && is_narrow(panel); from += count) {
    count = -carry->count & (SHORTEST_BLOCK - 1);
    if (count) {
      take_rows(panel, carry, from, from + count, false, &stage);
      continue;
    }
    const int level = tier_block_level(carry->count, tier_least(to - from, panel->run->long_tile / panel->lines));
    take_block(panel, carry, from, level, &stage);
    count = (int64_t)1 << level;
  }
  take_rows(panel, carry, from, to, scans, &stage);
}

tier_segment tier_panel_at(const tier_panels *all, int64_t index) {
  const tier_job *job = all->run->job;
  const int64_t first = index % all->per_even * all->width, number = index / all->per_even * all->even + first;
  tier_segment panel = tier_line_at(all->run, number / job->inner, number % job->inner);
  if (!all->are_columns) return panel;
  panel.is_columns = true;
  panel.is_uneven = all->are_uneven;
  panel.lines = tier_least(all->width, all->even - first);
  panel.slot_size *= tier_parts_in(panel.lines, TIER_CPU_MOST_LANES) * TIER_CPU_MOST_LANES;
  if (all->are_uneven) return panel;
  panel.in_step = tier_fastest(job, &job->in.inner).stride;
  panel.second_step = tier_fastest(job, &job->second.inner).stride;
  panel.mask_step = tier_fastest(job, &job->mask.inner).stride;
  panel.out_step = tier_fastest(job, &job->out.inner).stride;
  return panel;
}

/* Cuts the columns into panels of about one width, which is at most `widest`. */
static void cut_panels(tier_panels *all, int64_t widest) {
  const int64_t vectors = tier_parts_in(all->even, TIER_CPU_MOST_LANES);
  const int64_t parts = tier_parts_in(vectors, widest > TIER_CPU_MOST_LANES ? widest / TIER_CPU_MOST_LANES : 1);
  all->width = tier_parts_in(vectors, parts) * TIER_CPU_MOST_LANES;
  all->per_even = tier_parts_in(all->even, all->width);
  all->count = all->run->job->outer * all->run->job->inner / all->even * all->per_even;
}

/* Whether panels of the even columns would be so small, or read so little of each cache line, that it pays to gather
 * others with them. */
static bool are_too_few(const tier_cpu_run *run, int64_t even) {
  const tier_job *job = run->job;
  if (run->has_own_starts || job->cuts.order || job->outer * job->inner < 4 * even) return false;
  const bool converts = !tier_holds(&job->in, run->input) || (tier_is_scan(job) && !tier_holds(&job->out, run->output));
  return even * job->items < (converts ? SMALLEST_CONVERTED : SMALLEST_PANEL) ||
         (even < job->inner && even * job->in.size < TIER_CACHE_LINE);
}

tier_panels tier_cut_panels(const tier_cpu_run *run, int threads) {
  const tier_job *job = run->job;
  const int64_t size = run->plan->item_size, enough = threads > 1 ? (int64_t)threads * PANELS_PER_THREAD : 0;
  tier_panels all = {run, job->inner > 1 && run->vectors, false, 1, 1, 1, job->outer * job->inner, false};
  if (all.are_columns) {
    all.even = tier_even_columns(job);
    all.are_uneven = are_too_few(run, all.even);
    int64_t widest = CARRIES_BYTES / (tier_high_bit((job->position + job->items) | 1) + 2) / size;
    /* A stage of few rows of many small panels would take a little from each of too many pages. */
    if (all.are_uneven && all.even == job->inner && job->items > MOST_ROWS_ACROSS)
      widest = tier_least(widest, tier_most(run->tile / job->items, 2L * TIER_CPU_MOST_LANES));
    if (all.are_uneven) all.even = all.count;
    cut_panels(&all, widest);
    if (all.count < enough) cut_panels(&all, tier_least(all.width, SHARED_SLOT_BYTES / size));
  }
  all.are_few = all.count < enough;
  return all;
}

typedef struct tasks {
  tier_panels panels;
  int64_t per_task;
  int threads; /* for each panel */
} tasks;

/* How many whole panels from this one on, up to `most`, lie evenly apart and need no stage. */
static int64_t count_alike(const tasks *all, const tier_segment *panel, int64_t most) {
  const tier_cpu_run *run = panel->run;
  const tier_job *job = run->job;
  const bool scans = tier_is_scan(job);
  if (most < 2 || all->threads > 1 || all->panels.per_even > 1 || run->has_own_starts || run->plan->carry ||
      is_staged(panel, scans) || panel->count > tier_rows_at_once(panel, scans) ||
      (!scans && panel->count >= SHORTEST_BLOCK && is_narrow(panel)))
    return 1;
  const tier_view *views[] = {&job->in, &job->second, &job->out};
  const int64_t index = tier_number_of(panel) / panel->lines;
  for (int i = 0; i < 2 + scans; i++) {
    const int64_t extent = tier_step_between(job, views[i], panel->lines).extent;
    most = tier_least(most, extent - index % extent);
  }
  return scans ? most : tier_least(most, tier_most(run->tile / panel->lines, 1));
}

/* Such panels share one span, and a reduce's results are written together. */
TIER_OUTLINE void run_alike(const tier_segment *first, int64_t count) {
  const tier_cpu_run *run = first->run;
  const tier_job *job = run->job;
  const bool scans = tier_is_scan(job);
  const int64_t in_step = tier_step_between(job, &job->in, first->lines).stride,
                second_step = tier_step_between(job, &job->second, first->lines).stride,
                out_step =
                    scans ? tier_step_between(job, &job->out, first->lines).stride : first->lines * run->output.size;
  alignas(64) char slots[(tier_high_bit(first->count) + 1) * first->slot_size];
  const tier_cpu_carries empty = {slots, first->slot_size, 0, NULL},
                         full = {slots, first->slot_size, first->count, NULL};
  tier_stage stage;
  tier_cpu_span span;
  tier_read_span(&span, first, 0, first->count, &stage);
  span.items.out = scans ? tier_direct_outputs(first, 0, first->count) : stage.out.bytes;
  for (int64_t i = 0; i < count; i++) {
    (scans ? run->vectors->scan_columns : run->vectors->reduce_columns)(&span, &empty);
    if (!scans) run->vectors->finish_columns(&span, &full);
    span.items.in += in_step, span.items.second += second_step, span.items.out += out_step;
  }
  const tier_lines results = {&job->out, count * first->lines, NULL, 0, tier_number_of(first)};
  if (!scans)
    tier_transfer(run, &results, 0, 1, &(tier_grid){stage.out.bytes, run->output, {0, run->output.size}}, true);
}

static void run_panels(void *context, int64_t task) {
  const tasks *all = context;
  const int64_t end = tier_least((task + 1) * all->per_task, all->panels.count);
  for (int64_t index = task * all->per_task, count; index < end; index += count) {
    const tier_segment panel = tier_panel_at(&all->panels, index);
    count = count_alike(all, &panel, end - index);
    if (count > 1)
      run_alike(&panel, count);
    else
      tier_run_segment(&panel, all->threads);
  }
}

tier_status tier_run_columns(const tier_cpu_run *run, int threads) {
  tasks all = {tier_cut_panels(run, threads), 0, 1};
  const tier_panels *panels = &all.panels;
  if (panels->are_few)
    all.threads = tier_threads_for(run, threads, run->job->items * tier_least(panels->width, panels->even));
  if (all.threads > 1) threads = 1;
  all.per_task = threads == 1 ? panels->count : tier_parts_in(panels->count, (int64_t)4 * PANELS_PER_THREAD * threads);
  if (panels->count) tier_run_tasks(threads, tier_parts_in(panels->count, all.per_task), run_panels, &all);
  return TIER_OK;
}
