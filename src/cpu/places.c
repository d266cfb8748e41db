/* argmin and argmax. A reduce finds the best key first, by a fold, and only then the place where it stands. */
#include "cpu/run.h"

/* So few are searched sooner than they are halved again. Each half must be enough for a fold. */
enum { FEW_ITEMS = 32 };

/* The form of inputs that have been converted already. */
static const tier_form of_keys = {.in_type = TIER_I64, .number_type = TIER_I64, .lift = TIER_LIFT_INTEGER};

tier_contender tier_find_best(const tier_isa *isa, const tier_form *form, const char *in, int64_t count,
                              bool prefetch) {
  const int size = tier_size_of(form->in_type), shift = tier_high_bit(size);
  const int64_t near = TIER_FOLD_NEAR_BYTES >> shift, least = TIER_FOLD_MIN_BYTES >> shift;
  tier_contender best = {INT64_MIN, 0};
  int64_t span = 0; /* the winner is among this many items from its place */
  for (int64_t at = 0, part; at < count; at += part) {
    part = count - at < near + least ? count - at : near;
    int64_t key = (int64_t)isa->fold(TIER_KERNEL_best, form, in + at * size, part, prefetch);
    if (at && key <= best.key) continue;
    best = (tier_contender){key, at};
    span = part;
  }
  while (span > FEW_ITEMS && span >= 2 * least) {
    int64_t half = span / 2;
    bool in_first = (int64_t)isa->fold(TIER_KERNEL_best, form, in + best.place * size, half, false) == best.key;
    best.place += in_first ? 0 : half;
    span = in_first ? half : span - half;
  }
  int64_t keys[2 * TIER_FOLD_MIN_BYTES];
  isa->conversions->lift(form, in + best.place * size, keys, span);
  for (const int64_t *key = keys; *key != best.key; key++) best.place++;
  return best;
}

tier_contender tier_best_of(const tier_cpu_run *run, int64_t begin, int64_t count) {
  const tier_job *job = run->job;
  const char *in = run->folds ? tier_dense_run(&job->in, begin, count) : NULL;
  tier_contender best;
  if (in) {
    best = tier_find_best(run->isa, &job->form, in, count, run->prefetch);
  } else {
    alignas(64) int64_t keys[TIER_STAGE_ITEMS];
    tier_load_words(run, &job->in, begin, count, keys);
    best.key = (int64_t)run->isa->fold(TIER_KERNEL_best, &of_keys, (const char *)keys, count, false);
    for (best.place = job->reverse ? count - 1 : 0; keys[best.place] != best.key;) best.place += job->reverse ? -1 : 1;
  }
  best.place = tier_place(job, begin + best.place);
  return best;
}

void tier_scan_places(const tier_cpu_run *run, tier_carry *carry, int64_t begin, int64_t end, int64_t segment_begin,
                      int64_t segment_end) {
  const tier_job *job = run->job;
  tier_contender best;
  memcpy(&best, tier_prefix_of(run, carry), sizeof best);
  tier_lead lead = {best.key, tier_index_of(job, best.place, segment_begin, segment_end),
                    tier_index_of(job, tier_place(job, begin), segment_begin, segment_end), job->exclusive,
                    job->reverse};
  alignas(64) int64_t words[TIER_STAGE_ITEMS];
  for (int64_t count; begin < end; begin += count) {
    count = TIER_STAGE_ITEMS - ((job->first + begin - segment_begin) & (TIER_STAGE_ITEMS - 1));
    if (count > end - begin) count = end - begin;
    if (carry == run->plan->carry) tier_reduce_range(run, carry, begin, begin + count);
    const char *in = run->folds && job->in.size >= 4 ? tier_dense_run(&job->in, begin, count) : NULL;
    int64_t *out = (int64_t *)tier_dense_run(&job->out, begin, count);
    if (!in) tier_load_words(run, &job->in, begin, count, words);
    run->isa->scan_places(in ? &job->form : &of_keys, &lead, in ? in : (const char *)words, out ? out : words, count);
    if (!out) tier_store_words(run, words, begin, count);
  }
}
