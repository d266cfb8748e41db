/* The CPU back end's own interfaces: a call in progress, and the steps that make it up. */
#ifndef TIERFOLD_CPU_RUN_H
#define TIERFOLD_CPU_RUN_H

#include "cpu/isa.h"

/* A run-time callback, as a kernel. */
typedef struct tier_callback_kernel {
  tier_cpu_kernel kernel;
  const tier_operator *custom;
  bool swapped;
} tier_callback_kernel;

typedef struct tier_cpu_run {
  const tier_plan *plan;
  const tier_job *job;
  const tier_isa *isa;
  const tier_cpu_kernel *kernel; /* NULL for the exact sum */
  int size;                      /* bytes in one of its items */
  int threads;                   /* the most that this call may use */
  tier_callback_kernel callback;
} tier_cpu_run;

/* ---- callback.c ---- */

void tier_callback_kernel_init(tier_callback_kernel *callback, const tier_operator *custom, bool swapped);

/* ---- carry.c: a carry whose slots are rows of `width` items, worked through kernel->combine ---- */

typedef struct tier_rows {
  const tier_cpu_kernel *kernel;
  int64_t width;
  size_t bytes; /* in a slot */
} tier_rows;

static inline char *tier_slot(tier_rows rows, const tier_carry *carry, int slot) {
  return (char *)carry->slots + (size_t)slot * rows.bytes;
}

/* Appends the total of 2^level rows. Without `with_prefix`, the prefixes are left to be folded at the end. */
void tier_rows_push(tier_rows rows, tier_carry *carry, int level, const void *total, bool with_prefix);

/* Brings the prefixes up to date. */
void tier_rows_fold(tier_rows rows, tier_carry *carry);

static inline tier_rows tier_single_items(const tier_cpu_run *run) {
  return (tier_rows){run->kernel, 1, (size_t)run->size};
}

/* ---- stage.c: items that are not dense pass through a buffer ---- */

typedef struct tier_stage {
  alignas(64) char items[8 * TIER_STAGE_ITEMS];
} tier_stage;

/* The items that fit in a stage: a power of two. */
static inline int64_t tier_stage_room(const tier_cpu_run *run) {
  int64_t room = (int64_t)1 << tier_high_bit((int64_t)sizeof(tier_stage) / run->size);
  return room < TIER_STAGE_ITEMS ? room : TIER_STAGE_ITEMS;
}

/* Returns the items [begin, begin + count): where they lie if they are dense, else in the stage. */
const void *tier_load(const tier_cpu_run *run, int64_t begin, int64_t count, tier_stage *stage);

/* The winner of argmin or argmax among 2^level items that fit a stage, found with vectors. */
tier_contender tier_best_of(const tier_cpu_run *run, int64_t begin, int level);

/* Completes results of the segment [begin, end), for the operators that depend on its bounds. */
static inline bool tier_needs_settling(const tier_cpu_run *run) {
  return run->plan->kernel == TIER_KERNEL_best || run->job->form.averages;
}
void tier_settle(const tier_cpu_run *run, void *results, int64_t count, int64_t begin, int64_t end);

/* Writes results, which it spoils, to the outputs [index, index + count). */
void tier_store(const tier_cpu_run *run, void *results, int64_t index, int64_t count);

/* ---- team.c ---- */

/* How many of `most` threads are worth starting for so many items, and safe to start. */
int tier_team_size(const tier_cpu_run *run, int most, int64_t items);

/* Runs task(context, 0 .. tasks - 1) on up to `threads` threads. Tasks start in their order. */
typedef void tier_task(void *context, int64_t index);
void tier_team_run(int threads, int64_t tasks, tier_task *task, void *context);

/* ---- One segment [begin, end) on up to `threads` threads. A reduce writes output `index`. ---- */

void tier_run_segment(const tier_cpu_run *run, int64_t begin, int64_t end, int64_t index, int threads); /* segment.c */
void tier_run_exact_segment(const tier_cpu_run *run, int64_t begin, int64_t end, int64_t index,
                            int threads); /* exact.c */

/* ---- batch.c: `count` consecutive segments on this thread. A reduce writes from output `index`. ---- */

enum { TIER_BATCH_SEGMENTS = 512 };
void tier_run_batch(const tier_cpu_run *run, const int64_t *bounds, int64_t count, int64_t index);

/* ---- Whole jobs ---- */

tier_status tier_run_segments(const tier_cpu_run *run); /* segments.c */
void tier_run_columns(const tier_cpu_run *run);         /* columns.c */

#endif
