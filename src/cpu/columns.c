/* Segments that run across memory are cut into panels, so that vectors run along the rows. Threads take whole panels
 * if there are enough. Otherwise they share each one in aligned blocks of rows, as segment.c shares a segment. */
#include "cpu/panel.h"

enum {
  CARRY_BYTES = 64 * 1024,  /* a larger carry allows wider panels, which read RAM faster, but leaves L1 */
  NARROWEST_BYTES = 512,    /* panels are narrowed to give each thread one, but not below this */
  BLOCK_BYTES = 128 * 1024, /* stays in any L2 between a block's two passes */
  SLOT_ALIGNMENT = 64       /* so that a strip can write whole vectors, and splits no line with them */
};

typedef struct panels {
  const tier_cpu_run *run;
  int64_t across; /* panels side by side */
  int64_t width;  /* of all but the last */
  int threads;    /* for each panel */
} panels;

typedef struct blocks {
  const tier_panel *panel;
  tier_carry *carry;
  int level;
  tier_turns turns;
} blocks;

static size_t slots_for(int64_t rows) { return 2 * (size_t)tier_high_bit(rows) + 3; }

static void run_block(void *context, int64_t index) {
  blocks *all = context;
  const tier_panel *panel = all->panel;
  const tier_job *job = panel->run->job;
  const tier_rows rows = panel->rows;
  const int64_t count = (int64_t)1 << all->level, begin = index * count;
  alignas(64) char slots[slots_for(count) * rows.stride], after[rows.bytes];
  tier_carry own = {slots, 0, 0, false};
  tier_run_rows(panel, &own, begin, begin + count, false);

  tier_wait_for_turn(&all->turns, index);
  if (job->scan) memcpy(slots, tier_slot(rows, all->carry, tier_prefix_slot(begin)), rows.bytes);
  tier_rows_push(rows, all->carry, all->level, tier_slot(rows, &own, tier_block_slot(all->level)), job->scan);
  if (job->scan) memcpy(after, tier_slot(rows, all->carry, tier_prefix_slot(begin + count)), rows.bytes);
  tier_end_turn(&all->turns, index);
  if (!job->scan) return;

  own = (tier_carry){slots, 0, 0, begin || job->has_init};
  tier_run_rows(panel, &own, begin, begin + count, true);
  if (!job->exclusive) tier_store_row(panel, after, begin + count - 1);
}

static void run_panel(void *context, int64_t index) {
  const panels *all = context;
  const tier_cpu_run *run = all->run;
  const tier_job *job = run->job;
  const int64_t length = job->segments.length, column = index % all->across * all->width;
  const int64_t width = job->segments.columns - column < all->width ? job->segments.columns - column : all->width;
  const size_t bytes = (size_t)(width * run->size);
  const tier_rows rows = {run->kernel, width, bytes, (bytes + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT};
  const tier_panel panel = {run, rows, index / all->across, column};

  alignas(64) char slots[slots_for(length) * rows.stride];
  tier_carry carry = {slots, 0, 0, job->has_init};
  const tier_item *start = job->has_init ? &run->plan->init : &run->plan->absent;
  for (int64_t i = 0; (job->has_init || job->exclusive) && i < width; i++)
    memcpy(slots + i * run->size, start->bytes, (size_t)run->size);

  if (all->threads > 1) {
    blocks shared = {&panel, &carry, tier_high_bit(BLOCK_BYTES / (int64_t)rows.bytes), {0}};
    tier_team_run(all->threads, length >> shared.level, run_block, &shared);
  }
  tier_run_rows(&panel, &carry, carry.count, length, job->scan);
  if (job->scan) return;
  tier_rows_fold(rows, &carry);
  tier_store_row(&panel, tier_slot(rows, &carry, tier_prefix_slot(length)), 0);
}

void tier_run_columns(const tier_cpu_run *run) {
  const tier_segments *segments = &run->job->segments;
  const int64_t outers = segments->count / segments->columns;
  const int threads = tier_team_size(run, run->threads, run->job->count);
  int64_t widest = (TIER_STRIP_BYTES >> TIER_STRIP_LEVEL) >> tier_high_bit(2 * run->size - 1);
  if (widest > TIER_STAGE_ITEMS) widest = TIER_STAGE_ITEMS;
  while (widest * run->size * (int64_t)slots_for(segments->length) > CARRY_BYTES) widest /= 2;

  int64_t narrowed = widest, count;
  while ((count = outers * ((segments->columns - 1) / narrowed + 1)) < threads &&
         narrowed * run->size >= (int64_t)2 * NARROWEST_BYTES)
    narrowed /= 2;
  int64_t items_in_panel = segments->length * (widest < segments->columns ? widest : segments->columns);
  int sharing = count < threads ? tier_team_size(run, threads, items_in_panel) : 1;

  panels all = {run, 0, sharing > count ? widest : narrowed, sharing > count ? sharing : 1};
  all.across = (segments->columns - 1) / all.width + 1;
  tier_team_run(all.threads > 1 ? 1 : threads, outers * all.across, run_panel, &all);
}
