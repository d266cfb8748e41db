/* Segments that run across memory. Neighbouring columns go down their rows together, as a panel
 * whose carry has a row in each slot, so that vectors run along the rows. */
#include "cpu/run.h"
#include "cpu/vector.h"

enum {
  CARRY_BYTES = 64 * 1024, /* a larger carry allows wider panels, which read RAM faster, but leaves L1 */
  NARROWEST_BYTES = 128,   /* panels are narrowed to give each thread one, but not below this */
  ROWS_AHEAD = 2           /* the hardware does not prefetch across rows */
};

typedef struct panels {
  const tier_cpu_run *run;
  int64_t width;
  int64_t across; /* panels side by side */
  int slots;
} panels;

static void fill(char *row, const tier_item *item, int size, int64_t width) {
  for (int64_t i = 0; i < width; i++) memcpy(row + i * size, item->bytes, (size_t)size);
}

static void prefetch_row(const tier_view *view, int64_t item, int64_t width) {
  if (tier_view_is_dense(view))
    for (int64_t at = 0; at < width * view->size; at += TIER_CACHE_LINE)
      tier_prefetch(view->data, item * view->size + at, 1);
}

static void run_panel(void *context, int64_t index) {
  const panels *all = context;
  const tier_cpu_run *run = all->run;
  const tier_job *job = run->job;
  int64_t length = job->segments.length;
  int64_t columns = job->segments.columns;
  int64_t outer = index / all->across;
  int64_t column = index % all->across * all->width;
  int64_t width = columns - column < all->width ? columns - column : all->width;
  tier_rows rows = {run->kernel, width, (size_t)(width * run->size)};

  alignas(64) char slots[(size_t)all->slots * rows.bytes];
  tier_carry carry = {slots, 0, 0, job->has_init};
  if (job->has_init || job->exclusive)
    fill(slots, job->has_init ? &run->plan->init : &run->plan->absent, run->size, width);
  tier_stage stage;
  for (int64_t row = 0; row < length; row++) {
    int64_t item = (outer * length + row) * columns + column;
    if (row + ROWS_AHEAD < length) prefetch_row(&job->in, item + ROWS_AHEAD * columns, width);
    tier_rows_push(rows, &carry, 0, tier_load(run, item, width, &stage), job->scan);
    if (!job->scan && row + 1 < length) continue;

    if (!job->scan) tier_rows_fold(rows, &carry);
    char *results = tier_slot(rows, &carry, tier_prefix_slot(carry.count - job->exclusive));
    if (!job->form.dense_out) results = memcpy(stage.items, results, rows.bytes); /* the carry still needs them */
    if (tier_needs_settling(run)) tier_settle(run, results, width, outer * length, (outer + 1) * length);
    tier_store(run, results, job->scan ? item : outer * columns + column, width);
  }
}

void tier_run_columns(const tier_cpu_run *run) {
  const tier_segments *segments = &run->job->segments;
  int64_t outers = segments->count / segments->columns;
  int threads = tier_team_size(run, run->threads, run->job->count);
  panels all = {run, tier_stage_room(run), 0, 2 * tier_high_bit(segments->length) + 3};
  while (all.width * run->size * all.slots > CARRY_BYTES) all.width /= 2;
  while (all.width * run->size >= (int64_t)2 * NARROWEST_BYTES && all.width > 1 &&
         segments->count / all.width < threads && threads > 1)
    all.width /= 2;
  all.across = (segments->columns - 1) / all.width + 1;
  tier_team_run(threads, outers * all.across, run_panel, &all);
}
