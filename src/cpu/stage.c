/* Moves items between the caller's arrays and a stage: strides, conversions and pairs. */
#include "core/convert.h"
#include "cpu/run.h"

/* Copies between a view's items [begin, begin + count) and dense memory, a run of one stride at a time. */
static void transfer(const tier_cpu_run *run, const tier_view *view, int64_t begin, int64_t count, char *dense,
                     bool to_view) {
  struct tier_dimension fastest = view->dimensions[0];
  for (int64_t within = view->rank > 1 ? begin % fastest.extent : begin; count; within = 0) {
    int64_t part = count < fastest.extent - within ? count : fastest.extent - within;
    char *strided = tier_view_at(view, begin);
    if (to_view)
      run->isa->conversions->copy(strided, fastest.stride, dense, view->size, view->size, part);
    else
      run->isa->conversions->copy(dense, view->size, strided, fastest.stride, view->size, part);
    dense += part * view->size;
    begin += part;
    count -= part;
  }
}

/* The address of the items if they are dense there, or NULL. */
static char *dense_run(const tier_view *view, int64_t begin, int64_t count) {
  struct tier_dimension fastest = view->dimensions[0];
  if (fastest.stride != view->size || (view->rank > 1 && begin % fastest.extent + count > fastest.extent)) return NULL;
  return tier_view_at(view, begin);
}

static void load_words(const tier_cpu_run *run, const tier_view *view, int64_t begin, int64_t count, char *words) {
  const tier_form *form = &run->job->form;
  if (form->in_type == form->number_type && form->lift <= TIER_LIFT_FLOAT && !form->flip) {
    transfer(run, view, begin, count, words, false);
    return;
  }
  tier_stage gathered;
  const char *numbers = dense_run(view, begin, count);
  if (!numbers) transfer(run, view, begin, count, gathered.items, false);
  run->isa->conversions->lift(form, numbers ? numbers : gathered.items, words, count);
}

static bool has_pairs(const tier_cpu_run *run) {
  return !run->plan->custom && (size_t)run->size > tier_type_size(run->job->form.number_type);
}

static void load_pairs(const tier_cpu_run *run, int64_t begin, int64_t count, char *pairs) {
  const tier_job *job = run->job;
  int half = run->size / 2;
  tier_stage words;
  load_words(run, &job->in, begin, count, words.items);
  run->isa->conversions->copy(pairs, run->size, words.items, half, half, count);
  if (run->plan->kernel == TIER_KERNEL_best) {
    /* Along columns, the items of one load are one row, and share its place. */
    bool columns = job->segments.cut == TIER_CUT_COLUMNS;
    for (int64_t i = 0, row = columns ? begin / job->segments.columns : 0; i < count; i++)
      ((tier_contender *)pairs)[i].place = tier_place(job, columns ? row : begin + i);
    return;
  }
  load_words(run, &job->factors, begin, count, words.items);
  run->isa->conversions->copy(pairs + half, run->size, words.items, half, half, count);
}

const void *tier_load(const tier_cpu_run *run, int64_t begin, int64_t count, tier_stage *stage) {
  const tier_job *job = run->job;
  if (job->form.dense_in) return job->in.data + begin * run->size;
  if (has_pairs(run))
    load_pairs(run, begin, count, stage->items);
  else
    load_words(run, &job->in, begin, count, stage->items);
  return stage->items;
}

tier_contender tier_best_of(const tier_cpu_run *run, int64_t begin, int level) {
  int64_t count = (int64_t)1 << level;
  alignas(64) int64_t keys[TIER_STAGE_ITEMS];
  load_words(run, &run->job->in, begin, count, (char *)keys);
  int64_t slots[TIER_CARRY_SLOTS];
  const tier_cpu_kernel *max = run->isa->kernels[TIER_KERNEL_max_i64];
  max->reduce(max, &(tier_carry){slots, 0, 0, false}, keys, count);
  int64_t best = slots[tier_prefix_slot(count)];
  int64_t step = run->job->reverse ? -1 : 1;
  int64_t i = run->job->reverse ? count - 1 : 0;
  while (keys[i] != best) i += step;
  return (tier_contender){best, tier_place(run->job, begin + i)};
}

void tier_settle(const tier_cpu_run *run, void *results, int64_t count, int64_t begin, int64_t end) {
  for (int64_t i = 0; i < count; i++) {
    char *result = (char *)results + i * run->size;
    if (run->plan->kernel == TIER_KERNEL_best)
      ((tier_contender *)result)->key = tier_index_of(run->job, ((tier_contender *)result)->place, begin, end);
    else if (run->size == 8)
      tier_write_bits(result, 8, tier_average64(tier_read_bits(result, 8), end - begin));
    else
      tier_write_bits(result, 4, tier_average32((uint32_t)tier_read_bits(result, 4), end - begin));
  }
}

void tier_store(const tier_cpu_run *run, void *results, int64_t index, int64_t count) {
  const tier_view *out = &run->job->out;
  tier_stage words;
  if (has_pairs(run)) {
    run->isa->conversions->copy(words.items, run->size / 2, results, run->size, run->size / 2, count);
    results = words.items;
  }
  if (run->plan->custom) {
    transfer(run, out, index, count, results, true);
    return;
  }
  tier_stage lowered;
  char *direct = dense_run(out, index, count);
  run->isa->conversions->lower(&run->job->form, results, direct ? direct : lowered.items, count);
  if (!direct) transfer(run, out, index, count, lowered.items, true);
}
