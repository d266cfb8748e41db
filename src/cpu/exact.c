/* The exact sum of one segment. Threads take any parts of it, since their sums merge in any order. */
#include "cpu/run.h"

/* Items in one thread's task: enough to hide the cost of merging its sum. */
enum { PART_ITEMS = 1 << 17 };

typedef struct parts {
  const tier_cpu_run *run;
  int64_t begin, end;
  tier_exact *sum;
} parts;

static void add_range(const tier_cpu_run *run, tier_exact *sum, int64_t begin, int64_t end) {
  tier_stage stage;
  for (int64_t count; begin < end; begin += count) {
    count = run->job->form.dense_in || end - begin < TIER_STAGE_ITEMS ? end - begin : TIER_STAGE_ITEMS;
    run->isa->exact_add(sum, tier_load(run, begin, count, &stage), count);
  }
}

static void add_part(void *context, int64_t index) {
  const parts *all = context;
  int64_t begin = all->begin + index * PART_ITEMS;
  tier_exact part = {0};
  add_range(all->run, &part, begin, all->end - begin < PART_ITEMS ? all->end : begin + PART_ITEMS);
  tier_exact_normalise(&part, false); /* which leaves room for 2^31 parts */
  for (int j = 0; j < TIER_EXACT_LIMBS; j++)
    if (part.limbs[j]) __atomic_fetch_add(&all->sum->limbs[j], part.limbs[j], __ATOMIC_RELAXED);
  __atomic_fetch_or(&all->sum->saw, part.saw, __ATOMIC_RELAXED);
}

void tier_run_exact_segment(const tier_cpu_run *run, int64_t begin, int64_t end, int64_t index, int threads) {
  const tier_plan *plan = run->plan;
  tier_exact sum = plan->exact ? *plan->exact : (tier_exact){0};
  if (plan->job.has_init) tier_exact_add(&sum, tier_read_bits(plan->init.bytes, 8));
  if (end - begin <= PART_ITEMS) {
    add_range(run, &sum, begin, end);
  } else {
    parts all = {run, begin, end, &sum};
    tier_team_run(tier_team_size(run, threads, end - begin), (end - begin - 1) / PART_ITEMS + 1, add_part, &all);
  }
  if (plan->exact) {
    tier_exact_normalise(&sum, false);
    *plan->exact = sum;
  }
  const tier_view *out = &plan->job.out;
  if (out->data) tier_write_bits(tier_view_at(out, index), out->size, tier_exact_round(&sum, out->size));
}
