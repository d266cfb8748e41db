/* A call on the CPU: what its schedules share. */
#ifndef TIERFOLD_CPU_RUN_H
#define TIERFOLD_CPU_RUN_H

#include <tierfold/kernels/cpu/cache.h>

#include "core/wide.h"
#include "cpu/simd/isa.h"

enum {
  TIER_TILE_BYTES = 8192,                 /* of each staged array, so that all stay in L1 */
  TIER_MOST_OFFSETS = TIER_TILE_BYTES / 8 /* that a tile can list */
};

/* How an array's elements, or the kernels' own, are stored. */
typedef struct tier_element {
  int32_t size, type;
} tier_element;

typedef struct tier_cpu_run {
  const tier_plan *plan;
  const tier_job *job;
  const tier_form *form; /* the job's, or the next */
  tier_form masked_form;
  const tier_isa *isa;
  const tier_cpu_kernels *kernels; /* NULL for a callback and for the exact sum */
  const tier_cpu_vectors *vectors; /* may be NULL */
  tier_element input, output;      /* as the kernels take and give them */
  tier_element wide_input;         /* as the operator does: `input`, unless the vectors widen that */
  int64_t tile;                    /* items that are staged at a time: a power of two */
  int64_t long_tile;               /* the same where nothing else needs the stage */
  tier_fold fold;
  tier_distance distance;
  bool writes_past_cache;
  bool has_own_starts;                  /* each line or segment starts from its own initial value or state */
  bool packs_rows;                      /* short ones with gaps are staged, so that several share a vector */
  bool reads_directly, writes_directly; /* the kernels can take any items of a line where they lie */
} tier_cpu_run;

/* A segment of one line, or of several neighbouring lines. */
typedef struct tier_segment {
  const tier_cpu_run *run;
  int64_t outer, inner, index; /* of the first line, and of the segment in it */
  char *in, *second, *mask;    /* item 0 of the line */
  char *out;                   /* the same in a scan; in a reduce, the segment's result, or NULL */
  int64_t begin, count;        /* of its items */
  int64_t lines;
  int64_t in_step, second_step, mask_step, out_step; /* from one line to the next */
  int64_t slot_size;                                 /* of its carry */
  const char *inits;                                 /* NULL, or for columns a slot of initial values */
  bool is_columns;
  bool is_uneven; /* its lines are the job's next, wherever they lie. Its steps are then 0, and all is staged */
} tier_segment;

static inline int64_t tier_least(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t tier_most(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t tier_parts_in(int64_t whole, int64_t part) { return (whole + part - 1) / part; }
static inline bool tier_is_scan(const tier_job *job) { return job->verb == TIER_VERB_SCAN; }

/* The bytes of an item that a vector's lane holds, and so a plane of a slot. */
static inline int tier_word_size(const tier_cpu_run *run) { return run->plan->definition->word_size == 8 ? 8 : 4; }

/* A span of one line, whose kernel is the last to see it. */
static inline void tier_start_span(tier_cpu_span *span, const tier_cpu_run *run, tier_cpu_items items) {
  span->items = items;
  span->form = run->form;
  span->init = run->job->has_init ? run->plan->init.bytes : NULL;
  span->place_step = run->job->reverse ? -1 : 1;
  span->closes = !run->plan->carry;
  span->distance = (uint8_t)run->distance;
  span->has_halves = run->input.size < run->wide_input.size;
  span->waiting = NULL;
  span->offsets = NULL;
  span->mask = NULL;
}

/* ---- route.c ---- */

/* Prepares a run, chooses its route, and takes it. `most_threads` is 0 for the default. */
tier_status tier_run_on_cpu(const tier_plan *plan, int most_threads);

const tier_cpu_kernels *tier_built_in_cpu_kernels(tier_operator_id id);

/* The threads that so many of the job's items are worth. */
int tier_threads_for(const tier_cpu_run *run, int most_threads, int64_t items);

/* ---- schedules/ ---- */

tier_status tier_run_vector(const tier_cpu_run *run, int threads);
tier_status tier_run_short_rows(const tier_cpu_run *run, int threads);
tier_status tier_run_long_rows(const tier_cpu_run *run, int threads);
tier_status tier_run_columns(const tier_cpu_run *run, int threads);
tier_status tier_run_ragged(const tier_cpu_run *run, int threads);
tier_status tier_run_few_groups(const tier_cpu_run *run, int threads);
tier_status tier_run_groups(const tier_cpu_run *run, int threads);
tier_status tier_run_partition(const tier_job *job);
tier_status tier_run_conversion(const tier_cpu_run *run, int threads);

/* Whether tier_run_few_groups() can take the job, and should. */
bool tier_has_few_groups(const tier_cpu_run *run);

/* A job's lines, in panels where vectors can run across them, and else one by one. */
typedef struct tier_panels {
  const tier_cpu_run *run;
  bool are_columns, are_uneven;
  int64_t even;     /* columns that lie evenly apart in every array; or all, if they are uneven */
  int64_t width;    /* of a panel */
  int64_t per_even; /* panels in those columns */
  int64_t count;
  bool are_few; /* for the threads, which should then share each */
} tier_panels;

tier_panels tier_cut_panels(const tier_cpu_run *run, int threads);
tier_segment tier_panel_at(const tier_panels *all, int64_t index);

/* As tier_advance() on all of a segment, with its aligned blocks shared among threads. */
void tier_advance_on_threads(const tier_segment *segment, tier_carry *carry, int threads);

/* How many rows a span may have, of a panel that is no wider than a group of rows in a tile. */
int64_t tier_rows_at_once(const tier_segment *panel, bool scans);

/* What segment.c does for one line, for columns. */
void tier_advance_columns(const tier_segment *segment, tier_carry *carry, int64_t from, int64_t to, bool scans);
void tier_finish_columns(const tier_segment *segment, const tier_carry *carry);

/* ---- segment.c ---- */

/* The whole line with these indices. */
static inline tier_segment tier_line_at(const tier_cpu_run *run, int64_t outer, int64_t inner) {
  const tier_job *job = run->job;
  const bool is_first = !outer && !inner;
  tier_segment line;
  line.run = run;
  line.in = is_first ? job->in.data : tier_address_of(job, &job->in, outer, 0, inner);
  line.second = is_first || !job->second.data ? job->second.data : tier_address_of(job, &job->second, outer, 0, inner);
  line.out = is_first ? job->out.data : tier_address_of(job, &job->out, outer, 0, inner);
  line.mask = is_first || !job->mask.data ? job->mask.data : tier_address_of(job, &job->mask, outer, 0, inner);
  line.outer = outer;
  line.inner = inner;
  line.index = line.begin = line.in_step = line.second_step = line.mask_step = line.out_step = 0;
  line.inits = NULL;
  line.count = job->items;
  line.lines = 1;
  line.slot_size = run->plan->item_size;
  line.is_columns = line.is_uneven = false;
  return line;
}

/* Of its first line, among the job's. */
static inline int64_t tier_number_of(const tier_segment *segment) {
  return segment->outer * segment->run->job->inner + segment->inner;
}

/* Appends the segment's items [from, to), as its scan counts them, to a carry. With `scans` it writes their outputs. */
void tier_advance(const tier_segment *segment, tier_carry *carry, int64_t from, int64_t to, bool scans);

/* The same for a reduce of one line, in the plainest way: a tile at a time, in order. */
void tier_reduce_tiles(const tier_segment *segment, tier_carry *carry, int64_t from, int64_t to);

/* Appends a slot that holds the total of 2^level items. */
void tier_push_slot(const tier_segment *segment, tier_carry *carry, int level, const void *total);

/* Does the job's work on a segment. The second goes on from a carry. */
void tier_run_segment(const tier_segment *segment, int threads);
void tier_continue_segment(const tier_segment *segment, tier_carry *carry, int threads);

/* The same on several short rows; or, with `bounds`, on `lines` neighbouring segments of one line. They must fit a
 * tile, unless they need no stage. */
void tier_run_batch(const tier_segment *batch, const int64_t *bounds);

/* Whether the job's segments may be run in batches, and whether such batches need a stage. */
static inline bool tier_has_batches(const tier_cpu_run *run) { return run->vectors && run->vectors->pads; }
static inline bool tier_needs_stage(const tier_cpu_run *run) {
  return !run->reads_directly || (tier_is_scan(run->job) && !run->writes_directly);
}

/* ---- starts.c ---- */

/* As tier_run_segment(), where the run has_own_starts. */
void tier_run_from_start(const tier_segment *segment, int threads);

/* ---- transfer.c ---- */

/* Elements in two dimensions. */
typedef struct tier_grid {
  char *data;
  tier_element element;
  int64_t strides[2]; /* in bytes */
} tier_grid;

/* Copies and converts at most a long tile of elements. */
void tier_move_grid(const tier_cpu_run *run, const tier_grid *to, const tier_grid *from, int64_t count, int64_t lines,
                    bool is_output);

static inline void tier_move(const tier_cpu_run *run, tier_grid to, tier_grid from, int64_t count, int64_t lines,
                             bool is_output) {
  tier_move_grid(run, &to, &from, count, lines, is_output);
}

/* Some lines of a view. */
typedef struct tier_lines {
  const tier_view *view;
  int64_t count;
  char *data; /* item 0 of the first, if they lie `step` apart. Else NULL, and they are the job's from `first` on */
  int64_t step, first;
} tier_lines;

/* Moves the items [first, first + count) of the lines to a grid, or with `writes` from it. */
void tier_transfer(const tier_cpu_run *run, const tier_lines *lines, int64_t first, int64_t count,
                   const tier_grid *grid, bool writes);

/* The bytes from index 0 to every `unit`-th of `count` from `first`. Those and the fastest extent are whole units. */
void tier_list_offsets(const tier_cpu_run *run, const tier_steps *steps, int64_t first, int64_t count, int64_t unit,
                       int64_t *offsets);

/* ---- stage.c ---- */

/* With room for a cache line before the items, and for the one output by which an exclusive scan is shifted. */
typedef struct tier_tile {
  alignas(64) char bytes[64 + TIER_TILE_BYTES + TIER_MAX_ITEM_SIZE];
} tier_tile;

/* A long tile of inputs runs on into `second`. */
typedef union tier_stage {
  struct {
    tier_tile in, second, mask, out;
  };
  struct {
    char inputs[2 * sizeof(tier_tile)];
    int64_t pieces[TIER_MOST_OFFSETS + TIER_CPU_LISTED_AHEAD], runs[TIER_MOST_OFFSETS / 2]; /* of a list */
  };
} tier_stage;

/* Lists up to `most` items of a reduce, from one that has `position` in its carry, if they are runs that the kernels
 * can read that way. Returns how many. */
int64_t tier_list_span(tier_cpu_span *span, const tier_segment *segment, int64_t from, int64_t position, int64_t most,
                       tier_stage *stage);

/* A span of the segment's items [from, from + count), as its scan counts them, where they lie or else in the stage. */
void tier_read_span(tier_cpu_span *span, const tier_segment *segment, int64_t from, int64_t count, tier_stage *stage);

/* Where those items' outputs lie, if the kernels can write them there; else NULL. */
char *tier_direct_outputs(const tier_segment *segment, int64_t from, int64_t count);

/* Writes those items' outputs, from a stage. */
void tier_write_outputs(const tier_segment *segment, int64_t from, int64_t count, char *outputs);

/* Whether the view's elements are those of the kernels. */
static inline bool tier_holds(const tier_view *view, tier_element element) {
  return view->size == element.size && (view->type == element.type || element.type != TIER_F64);
}

/* A dimension of the steps, counted from the fastest. The slowest has no end. */
static inline tier_dimension tier_step_at(const tier_job *job, const tier_steps *steps, int index) {
  return index < steps->count ? job->dimensions[steps->first + index] : (tier_dimension){TIER_MAX_COUNT, steps->stride};
}

static inline tier_dimension tier_fastest(const tier_job *job, const tier_steps *steps) {
  return tier_step_at(job, steps, 0);
}

/* How an array moves from a line to the one `apart` lines on, and for how many such steps. Lines count inner first. */
static inline tier_dimension tier_step_between(const tier_job *job, const tier_view *view, int64_t apart) {
  return apart < job->inner ? tier_dimension_from(job, &view->inner, job->inner, apart)
                            : tier_dimension_from(job, &view->outer, job->outer, apart / job->inner);
}

/* The columns that lie evenly apart in every array, but for a reduce's results, which can be staged. */
static inline int64_t tier_even_columns(const tier_job *job) {
  int64_t even = job->inner;
  for (int i = 0; i < TIER_VIEWS; i++)
    if (i != TIER_VIEW_OUT || tier_is_scan(job))
      even = tier_least(even, tier_fastest(job, &tier_view_at((tier_job *)job, i)->inner).extent);
  return even;
}

/* ---- plain.c: the kernels `reduce` and `scan` for any operator, on at most a tile ---- */

void tier_advance_plainly(const tier_cpu_run *run, const tier_cpu_span *span, tier_carry *carry, bool scans);

/* Appends `count` items to a carry, and uses them up. */
void tier_push_items(const tier_cpu_run *run, tier_carry *carry, char *items, int64_t count);

/* ---- fold.c ---- */

/* Whether the kernels' inputs are also the fold's. */
static inline bool tier_folds_inputs(const tier_cpu_run *run) {
  return run->fold.kind && run->fold.size == run->input.size;
}

/* Segments with fewer items are done sooner in a batch. */
static inline int64_t tier_fewest_to_fold(const tier_cpu_run *run) {
  if (!run->fold.kind) return TIER_MAX_COUNT;
  if (tier_is_scan(run->job)) return run->tile;
  return run->fold.kind == TIER_FOLD_PLACE ? 64 : run->reads_directly ? 1024 : 256;
}

/* Whether the rows of a batch are folded. */
bool tier_folds_rows(const tier_cpu_run *run, int64_t length);

/* The total of at least TIER_FEWEST_FOLDED bytes of items. */
void tier_fold_items(const tier_cpu_run *run, const char *in, int64_t count, int64_t place, void *item);

/* The total of a span of one line, which has no mask, as if it were a whole segment. */
void tier_total_of_span(const tier_cpu_run *run, tier_cpu_span *span, void *item);

/* As tier_cpu_vectors.reduce_segments(), for such rows. */
void tier_fold_rows(const tier_cpu_run *run, const tier_cpu_span *rows);

/* As tier_reduce_tiles(), for an operator that has a fold. */
void tier_reduce_freely(const tier_segment *segment, tier_carry *carry, int64_t from, int64_t to);

/* ---- transposed.c ---- */

/* As tier_reduce_tiles(), if the line's items are runs that lie side by side. Else it does nothing, and says so. */
bool tier_reduce_transposed(const tier_segment *line, tier_carry *carry, int64_t from, int64_t to);

/* ---- in_turns.c ---- */

/* As tier_reduce_tiles(), but where runs of the line share their cache lines, it reads those together. */
void tier_reduce_in_turns(const tier_segment *line, tier_carry *carry, int64_t from, int64_t to);

/* ---- exact.c ---- */

void tier_sum_exactly(const tier_segment *segment, int threads);

#endif
