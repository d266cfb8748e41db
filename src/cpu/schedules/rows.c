/* Many lines, each of which is one segment. Short ones go to the kernels in batches, and long ones one by one. */
#include "cpu/pool.h"
#include "cpu/run.h"

enum {
  TASKS_PER_THREAD = 8, /* so that threads end together */
  ENOUGH_ITEMS = 2048,  /* in a batch, to repay its start */
  MOST_APART = 128,     /* rows in a batch that skips others, whose cache lines should stay in L1 */
  FEWEST_PER_THREAD = 4 /* with fewer rows than this, all threads share each row */
};

typedef struct rows {
  const tier_cpu_run *run;
  int64_t count, per_task;
} rows;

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
    rows all = {run, count, tier_parts_in(count, (int64_t)threads * TASKS_PER_THREAD)};
    if (count) tier_run_tasks(threads, tier_parts_in(count, all.per_task), run_long_rows, &all);
    return TIER_OK;
  }
  for (int64_t row = 0; row < count; row++) {
    const tier_segment segment = row_at(run, row);
    tier_run_segment(&segment, each);
  }
  return TIER_OK;
}

/* A batch is rows that lie evenly apart in every array: along the fastest dimension that has enough, or the longest. */
typedef struct batches {
  const tier_cpu_run *run;
  int64_t apart, extent; /* of that dimension, in lines */
  int64_t in_step, second_step, mask_step, out_step;
  int64_t most, per_extent; /* rows in a batch, and batches along the dimension */
  int64_t count, per_task;
} batches;

static void choose_dimension(batches *all) {
  const tier_job *job = all->run->job;
  for (int64_t apart = 1, extent; apart < job->outer * job->inner; apart *= extent) {
    const tier_dimension in = tier_step_between(job, &job->in, apart),
                         second = tier_step_between(job, &job->second, apart),
                         mask = tier_step_between(job, &job->mask, apart),
                         out = tier_step_between(job, &job->out, apart);
    extent = tier_least(tier_least(in.extent, second.extent), tier_least(mask.extent, out.extent));
    if (extent > all->extent)
      *all = (batches){all->run, apart, extent, in.stride, second.stride, mask.stride, out.stride, 0, 0, 0, 0};
    if (all->extent * job->items >= ENOUGH_ITEMS) return;
  }
}

/* The rows between those of a batch come next, while they are in the cache. */
static void run_batches(void *context, int64_t task) {
  const batches *all = context;
  for (int64_t index = task * all->per_task; index < tier_least((task + 1) * all->per_task, all->count); index++) {
    const int64_t block = index / all->apart, first = block % all->per_extent * all->most;
    tier_segment batch =
        row_at(all->run, (block / all->per_extent * all->extent + first) * all->apart + index % all->apart);
    batch.lines = tier_least(all->most, all->extent - first);
    batch.in_step = all->in_step;
    batch.second_step = all->second_step;
    batch.mask_step = all->mask_step;
    batch.out_step = all->out_step;
    tier_run_batch(&batch, NULL);
  }
}

tier_status tier_run_short_rows(const tier_cpu_run *run, int threads) {
  const tier_job *job = run->job;
  const int64_t count = job->outer * job->inner, tasks = threads == 1 ? 1 : (int64_t)threads * TASKS_PER_THREAD;
  if (!count) return TIER_OK;
  batches all = {.run = run, .apart = 1, .extent = 1};
  choose_dimension(&all);
  const int64_t staged = tier_is_scan(job) ? run->tile : run->long_tile;
  all.most = tier_least(run->tile, tier_needs_stage(run) ? staged / job->items : tier_parts_in(count, tasks));
  if (all.apart > 1) all.most = tier_least(all.most, MOST_APART);
  all.per_extent = tier_parts_in(all.extent, all.most);
  all.count = count / all.extent * all.per_extent;
  all.per_task = tier_parts_in(all.count, tasks);
  tier_run_tasks(threads, tier_parts_in(all.count, all.per_task), run_batches, &all);
  return TIER_OK;
}
