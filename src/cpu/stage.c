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

char *tier_dense_run(const tier_view *view, int64_t begin, int64_t count) {
  struct tier_dimension fastest = view->dimensions[0];
  if (fastest.stride != view->size || (view->rank > 1 && begin % fastest.extent + count > fastest.extent)) return NULL;
  return tier_view_at(view, begin);
}

void tier_load_words(const tier_cpu_run *run, const tier_view *view, int64_t begin, int64_t count, void *words) {
  const tier_form *form = &run->job->form;
  if (form->in_type == form->number_type && form->lift <= TIER_LIFT_FLOAT && !form->flip) {
    transfer(run, view, begin, count, words, false);
    return;
  }
  tier_stage gathered;
  const char *numbers = tier_dense_run(view, begin, count);
  if (!numbers) transfer(run, view, begin, count, gathered.items, false);
  run->isa->conversions->lift(form, numbers ? numbers : gathered.items, words, count);
}

static bool has_pairs(const tier_cpu_run *run) {
  return !run->plan->custom && run->size > tier_size_of(run->job->form.number_type);
}

static void load_pairs(const tier_cpu_run *run, int64_t begin, int64_t count, char *pairs) {
  const tier_job *job = run->job;
  alignas(64) int64_t firsts[TIER_STAGE_ITEMS], seconds[TIER_STAGE_ITEMS];
  tier_load_words(run, &job->in, begin, count, firsts);
  if (run->plan->kernel == TIER_KERNEL_best) {
    /* Along columns, the items of one load are one row, and share its place. */
    bool columns = job->segments.cut == TIER_CUT_COLUMNS;
    int64_t place = tier_place(job, columns ? begin / job->segments.columns : begin);
    for (int64_t i = 0, step = columns ? 0 : job->reverse ? -1 : 1; i < count; i++) seconds[i] = place + i * step;
  } else {
    tier_load_words(run, &job->factors, begin, count, seconds);
  }
  run->isa->conversions->zip(firsts, seconds, pairs, run->size / 2, count);
}

const void *tier_load(const tier_cpu_run *run, int64_t begin, int64_t count, tier_stage *stage) {
  const tier_job *job = run->job;
  if (job->form.dense_in) return job->in.data + begin * run->size;
  if (has_pairs(run))
    load_pairs(run, begin, count, stage->items);
  else
    tier_load_words(run, &job->in, begin, count, stage->items);
  return stage->items;
}

void tier_settle(const tier_cpu_run *run, void *results, int64_t count, int64_t begin, int64_t end) {
  if (run->plan->kernel == TIER_KERNEL_best) {
    for (tier_contender *result = results; count--; result++)
      result->key = tier_index_of(run->job, result->place, begin, end);
    return;
  }
  for (int64_t i = 0; i < count; i++) {
    char *result = (char *)results + i * run->size;
    if (run->size == 8)
      tier_write_bits(result, 8, tier_average64(tier_read_bits(result, 8), end - begin));
    else
      tier_write_bits(result, 4, tier_average32((uint32_t)tier_read_bits(result, 4), end - begin));
  }
}

void tier_store_words(const tier_cpu_run *run, void *words, int64_t index, int64_t count) {
  const tier_view *out = &run->job->out;
  tier_stage lowered;
  char *direct = tier_dense_run(out, index, count);
  run->isa->conversions->lower(&run->job->form, words, direct ? direct : lowered.items, count);
  if (!direct) transfer(run, out, index, count, lowered.items, true);
}

void tier_store(const tier_cpu_run *run, void *results, int64_t index, int64_t count) {
  tier_stage words;
  if (run->plan->custom) {
    transfer(run, &run->job->out, index, count, results, true);
  } else if (count == 1) {
    tier_lower_one(&run->job->form, results, tier_view_at(&run->job->out, index));
  } else if (has_pairs(run)) {
    run->isa->conversions->copy(words.items, run->size / 2, results, run->size, run->size / 2, count);
    tier_store_words(run, words.items, index, count);
  } else {
    tier_store_words(run, results, index, count);
  }
}
