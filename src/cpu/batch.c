/* Consecutive segments on one thread: as many in each call of the kernel as lie dense or fit a stage. */
#include "cpu/run.h"

/* A scan of a longer segment goes alone, so that it can bypass the cache. */
enum { LONGEST_IN_SCAN_BATCH = 1 << 13 };

/* So does a segment of this many bytes that has a fold, which then saves more than going alone costs. */
enum { SHORTEST_FOLDED_ALONE = 512 };

/* And one of this many maps, since only alone are they worked on vectors. */
enum { FEWEST_MAPS_ALONE = 128 };

/* Rows of this many items gain nothing from going together, and are better read in order. */
enum { LONG_ROW = 1024, LONG_ROW_IN_RAM = 256 };

int64_t tier_run_short_rows(const tier_cpu_run *run, const void *in, void *out, int64_t count, int64_t length) {
  const tier_job *job = run->job;
  if (!run->numbers || !length || length >= (run->prefetch ? LONG_ROW_IN_RAM : LONG_ROW)) return 0;
  return run->numbers->run_short_rows(
      &(tier_short_rows){in, out, count, length, job->has_init ? run->plan->init.bytes : NULL, run->plan->absent.bytes,
                         job->scan, job->exclusive, run->prefetch && job->form.dense_in});
}

/* The length that all these segments have, or 0. */
static int64_t common_length(const int64_t *bounds, int64_t count) {
  const int64_t length = bounds[1] - bounds[0];
  if ((uint64_t)(bounds[count] - bounds[0]) != (uint64_t)count * (uint64_t)length) return 0;
  int64_t differences = 0;
  for (int64_t s = 0; s < count; s++) differences |= bounds[s + 1] - bounds[s] - length;
  return differences ? 0 : length;
}

static void run_kernel(const tier_cpu_run *run, const int64_t *bounds, int64_t count, const char *items,
                       char *results) {
  const tier_job *job = run->job;
  const int64_t done = tier_run_short_rows(run, items, results, count, common_length(bounds, count));
  const int64_t skipped = (bounds[done] - bounds[0]) * run->size;
  const tier_batch rest = {bounds + done, count - done, job->has_init ? run->plan->init.bytes : NULL,
                           run->plan->absent.bytes, run->prefetch && job->form.dense_in};
  if (job->scan)
    run->kernel->scan_batch(&rest, items + skipped, results + skipped, job->exclusive);
  else
    run->kernel->reduce_batch(&rest, items + skipped, results + done * run->size);
}

static void reduce_batch(const tier_cpu_run *run, const int64_t *bounds, int64_t count, const void *items,
                         int64_t index) {
  const tier_job *job = run->job;
  tier_stage stage;
  char *results = job->form.dense_out ? job->out.data + index * run->size : stage.items;
  run_kernel(run, bounds, count, items, results);
  if (job->form.dense_out) return;
  for (int64_t s = 0; tier_needs_settling(run) && s < count; s++)
    tier_settle(run, results + s * run->size, 1, bounds[s], bounds[s + 1]);
  tier_store(run, results, index, count);
}

static void scan_batch(const tier_cpu_run *run, const int64_t *bounds, int64_t count, const void *items) {
  const tier_job *job = run->job;
  tier_stage stage;
  char *results = job->form.dense_out ? job->out.data + bounds[0] * run->size : stage.items;
  if (run->numbers && items == results) /* their kernels write ahead of what they have read */
    items = memcpy(stage.items, items, (size_t)((bounds[count] - bounds[0]) * run->size));
  run_kernel(run, bounds, count, items, results);
  if (job->form.dense_out) return;
  for (int64_t s = 0; tier_needs_settling(run) && s < count; s++)
    tier_settle(run, results + (bounds[s] - bounds[0]) * run->size, bounds[s + 1] - bounds[s], bounds[s],
                bounds[s + 1]);
  tier_store(run, results, bounds[0], bounds[count] - bounds[0]);
}

/* How many of the segments can go together. */
static int64_t batch_size(const tier_cpu_run *run, const int64_t *bounds, int64_t count) {
  const tier_job *job = run->job;
  if (!run->kernel || !run->kernel->reduce_batch) return 0;
  bool folds = run->folds && (!job->scan || run->plan->kernel == TIER_KERNEL_best);
  if (folds && (bounds[1] - bounds[0]) * job->in.size >= SHORTEST_FOLDED_ALONE) return 0;
  if (tier_has_maps(run->plan->kernel) && bounds[1] - bounds[0] >= FEWEST_MAPS_ALONE) return 0;
  int64_t room = tier_stage_room(run);
  if (!job->form.dense_out && count > room) count = room;
  if (job->form.dense_in && !job->scan) return count;
  bool in_place = run->numbers && job->in.data == job->out.data;
  if (job->form.dense_in && job->form.dense_out && !in_place) room = LONGEST_IN_SCAN_BATCH;
  if (bounds[count] - bounds[0] <= room) return count;
  int64_t fitting = 0;
  for (int64_t step = (int64_t)1 << tier_high_bit(count); step; step /= 2)
    if (fitting + step < count && bounds[fitting + step] - bounds[0] <= room) fitting += step;
  return fitting;
}

void tier_run_batch(const tier_cpu_run *run, const int64_t *bounds, int64_t count, int64_t index) {
  tier_stage stage;
  for (int64_t s = 0; s < count;) {
    const int64_t together = batch_size(run, bounds + s, count - s), items = bounds[s + together] - bounds[s];
    if (!together) {
      tier_run_segment(run, bounds[s], bounds[s + 1], index + s, 1);
      s++;
      continue;
    }
    const void *loaded = items ? tier_load(run, bounds[s], items, &stage) : stage.items;
    if (!run->job->scan)
      reduce_batch(run, bounds + s, together, loaded, index + s);
    else if (items)
      scan_batch(run, bounds + s, together, loaded);
    s += together;
  }
}
