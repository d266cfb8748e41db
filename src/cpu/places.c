/* argmin and argmax. The best key is found first, by a fold, and only then the place where it stands. */
#include <stdlib.h>

#include "cpu/run.h"

/* So few are searched sooner than they are halved again. Each half must be enough for a fold. */
enum { FEW_ITEMS = 32 };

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
    static const tier_form of_keys = {.in_type = TIER_I64, .number_type = TIER_I64, .lift = TIER_LIFT_INTEGER};
    alignas(64) int64_t keys[TIER_STAGE_ITEMS];
    tier_load_words(run, &job->in, begin, count, keys);
    best.key = (int64_t)run->isa->fold(TIER_KERNEL_best, &of_keys, (const char *)keys, count, false);
    for (best.place = job->reverse ? count - 1 : 0; keys[best.place] != best.key;) best.place += job->reverse ? -1 : 1;
  }
  best.place = tier_place(job, begin + best.place);
  return best;
}

void tier_scan_places(const tier_cpu_run *run, tier_carry *carry, int64_t begin, int level, int64_t segment_begin,
                      int64_t segment_end) {
  const tier_job *job = run->job;
  const int64_t count = (int64_t)1 << level;
  const tier_contender total = tier_best_of(run, begin, count);
  tier_contender best;
  memcpy(&best, tier_prefix_of(run, carry), sizeof best);
  tier_rows_push(tier_single_items(run), carry, level, &total, true);

  /* The lead changes hands only up to the block's own winner, and in most blocks not at all. */
  alignas(64) int64_t words[TIER_STAGE_ITEMS];
  int64_t contested = tier_best(best, total).place == best.place ? 0 : llabs(total.place - tier_place(job, begin)) + 1;
  if (contested) tier_load_words(run, &job->in, begin, contested, words);
  int64_t index = tier_index_of(job, best.place, segment_begin, segment_end);
  /* In reverse, the last of equals is the first in the array. */
  const bool exclusive = job->exclusive, ties_win = job->reverse;
  const int64_t first = tier_index_of(job, tier_place(job, begin), segment_begin, segment_end);
  for (int64_t i = 0; i < contested; i++) {
    int64_t before = index;
    if (words[i] >= best.key && (words[i] > best.key || ties_win || best.place == TIER_NO_PLACE)) {
      best = (tier_contender){words[i], 0};
      index = ties_win ? first - i : first + i;
    }
    words[i] = exclusive ? before : index;
  }
  for (int64_t i = contested; i < count; i++) words[i] = index;
  tier_store_words(run, words, begin, count);
}
