/* Consecutive segments on one thread: as many in each call of the kernel as lie dense or fit a stage. */
#include "cpu/run.h"

/* A scan of a longer segment goes alone, so that it can bypass the cache. */
enum { LONGEST_IN_SCAN_BATCH = 1 << 13 };

/* So does a segment of this many bytes that has a fold, which then saves more than going alone costs. */
enum { SHORTEST_FOLDED_ALONE = 512 };

static void reduce_batch(const tier_cpu_run *run, const tier_batch *batch, const void *items, int64_t index) {
  const tier_job *job = run->job;
  if (job->form.dense_out) {
    run->kernel->reduce_batch(batch, items, job->out.data + index * run->size);
    return;
  }
  tier_stage results;
  run->kernel->reduce_batch(batch, items, results.items);
  for (int64_t s = 0; tier_needs_settling(run) && s < batch->count; s++)
    tier_settle(run, results.items + s * run->size, 1, batch->bounds[s], batch->bounds[s + 1]);
  tier_store(run, results.items, index, batch->count);
}

static void scan_batch(const tier_cpu_run *run, const tier_batch *batch, const void *items, tier_stage *stage) {
  const tier_job *job = run->job;
  const int64_t *bounds = batch->bounds;
  char *results = job->form.dense_out ? job->out.data + bounds[0] * run->size : stage->items;
  run->kernel->scan_batch(batch, items, results, job->exclusive);
  if (job->form.dense_out) return;
  for (int64_t s = 0; tier_needs_settling(run) && s < batch->count; s++)
    tier_settle(run, results + (bounds[s] - bounds[0]) * run->size, bounds[s + 1] - bounds[s], bounds[s],
                bounds[s + 1]);
  tier_store(run, results, bounds[0], bounds[batch->count] - bounds[0]);
}

/* How many of the segments can go together. */
static int64_t batch_size(const tier_cpu_run *run, const int64_t *bounds, int64_t count) {
  const tier_job *job = run->job;
  if (!run->kernel || !run->kernel->reduce_batch) return 0;
  bool folds = run->folds && (!job->scan || run->plan->kernel == TIER_KERNEL_best);
  if (folds && (bounds[1] - bounds[0]) * job->in.size >= SHORTEST_FOLDED_ALONE) return 0;
  int64_t room = tier_stage_room(run);
  if (!job->form.dense_out && count > room) count = room;
  if (job->form.dense_in && !job->scan) return count;
  if (job->form.dense_in && job->form.dense_out) room = LONGEST_IN_SCAN_BATCH;
  if (bounds[count] - bounds[0] <= room) return count;
  int64_t fitting = 0;
  while (bounds[fitting + 1] - bounds[0] <= room) fitting++;
  return fitting;
}

void tier_run_batch(const tier_cpu_run *run, const int64_t *bounds, int64_t count, int64_t index) {
  const tier_plan *plan = run->plan;
  tier_stage stage;
  for (int64_t s = 0; s < count;) {
    tier_batch batch = {bounds + s, batch_size(run, bounds + s, count - s),
                        plan->job.has_init ? plan->init.bytes : NULL, plan->absent.bytes,
                        run->prefetch && plan->job.form.dense_in};
    int64_t items = bounds[s + batch.count] - bounds[s];
    if (!batch.count) {
      tier_run_segment(run, bounds[s], bounds[s + 1], index + s, 1);
      s++;
      continue;
    }
    const void *loaded = items ? tier_load(run, bounds[s], items, &stage) : stage.items;
    if (!plan->job.scan)
      reduce_batch(run, &batch, loaded, index + s);
    else if (items)
      scan_batch(run, &batch, loaded, &stage);
    s += batch.count;
  }
}
