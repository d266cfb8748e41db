/* Many lines, each of which is one segment. Short ones go to the kernels in batches, and long ones one by one. */
#include "cpu/pool.h"
#include "cpu/run.h"

enum {
  TASKS_PER_THREAD = 8, /* so that threads end together */
  FEWEST_PER_THREAD = 4 /* with fewer rows than this, all threads share each row */
};

typedef struct rows {
  const tier_cpu_run *run;
  int64_t count, per_task;
} rows;

static void run_tasks(const tier_cpu_run *run, int threads, tier_task *task) {
  const int64_t count = run->job->outer * run->job->inner;
  if (!count) return;
  rows all = {run, count, threads == 1 ? count : tier_parts_in(count, (int64_t)threads * TASKS_PER_THREAD)};
  tier_run_tasks(threads, threads == 1 ? 1 : tier_parts_in(count, all.per_task), task, &all);
}

static tier_segment row_at(const tier_cpu_run *run, int64_t row) {
  const int64_t inner = run->job->inner;
  return inner == 1 ? tier_line_at(run, row, 0) : tier_line_at(run, row / inner, row % inner);
}

static void run_long_rows(void *context, int64_t task) {
  const rows *all = context;
  for (int64_t row = task * all->per_task; row < tier_least((task + 1) * all->per_task, all->count); row++) {
    const tier_segment segment = row_at(all->run, row);
    tier_run_segment(&segment, 1);
  }
}

tier_status tier_run_long_rows(const tier_cpu_run *run, int threads) {
  const int64_t count = run->job->outer * run->job->inner;
  const int each = tier_threads_for(run, threads, run->job->items);
  if (each == 1 || count >= (int64_t)threads * FEWEST_PER_THREAD) {
    run_tasks(run, threads, run_long_rows);
    return TIER_OK;
  }
  for (int64_t row = 0; row < count; row++) {
    const tier_segment segment = row_at(run, row);
    tier_run_segment(&segment, each);
  }
  return TIER_OK;
}

/* A batch keeps to rows that lie evenly apart in every array. */
static void run_short_rows(void *context, int64_t task) {
  const rows *all = context;
  const tier_cpu_run *run = all->run;
  const tier_job *job = run->job;
  const tier_dimension in = tier_fastest(job, &job->in.outer), second = tier_fastest(job, &job->second.outer),
                       out = tier_fastest(job, &job->out.outer);
  const int64_t even = tier_least(in.extent, tier_least(second.extent, out.extent));
  const int64_t most = tier_needs_stage(run) ? run->tile / job->items : run->tile;
  const int64_t end = tier_least((task + 1) * all->per_task, all->count);
  for (int64_t row = task * all->per_task; row < end;) {
    tier_segment batch = tier_line_at(run, row, 0);
    batch.lines = tier_least(tier_least(end - row, most), even - row % even);
    batch.in_step = in.stride;
    batch.second_step = second.stride;
    batch.out_step = out.stride;
    tier_run_batch(&batch, NULL);
    row += batch.lines;
  }
}

tier_status tier_run_short_rows(const tier_cpu_run *run, int threads) {
  run_tasks(run, threads, run_short_rows);
  return TIER_OK;
}
