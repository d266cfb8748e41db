/* Folds a block of items into the one input that stands for them all, and loads that. */
#include "cpu/run.h"
#include "ops/convert.h"

TIER_OUTLINE float sum_bf16(const tier_cpu_run *run, const char *in, int64_t count) {
  static const tier_form only_sums;
  alignas(64) float sums[TIER_TILE_BYTES / 4];
  float total = 0;
  run->isa->add_bf16_pairs(sums, in, count, run->is_far);
  tier_cpu_span span;
  tier_start_span(&span, run, (tier_cpu_items){(const char *)sums, NULL, (char *)&total, count / 2, 0});
  span.form = &only_sums;
  span.init = NULL;
  span.is_far = false;
  run->vectors->reduce(&span, NULL);
  return total;
}

void tier_fold_items(const tier_cpu_run *run, const char *in, int64_t count, int64_t place, void *item) {
  int64_t index = 0;
  const tier_fold *fold = &run->fold;
  uint64_t bits =
      fold->kind == TIER_FOLD_PAIRS ? tier_bits_f32(sum_bf16(run, in, count)) : run->isa->fold(fold, in, count, &index);
  if (fold->kind != TIER_FOLD_SUM && fold->kind != TIER_FOLD_PAIRS && fold->size < run->input.size)
    bits = run->input.type == TIER_F32   ? tier_bits_f32(tier_widen_f32(fold->type, bits))
           : run->input.type == TIER_F64 ? tier_bits_f64(tier_widen_f64(fold->type, bits))
                                         : tier_widen_u64(fold->type, bits);
  tier_value input;
  tier_write_bits(input.bytes, run->input.size, bits);
  tier_cpu_span span;
  tier_start_span(&span, run, (tier_cpu_items){(const char *)input.bytes, NULL, NULL, 1, place + index});
  run->kernels->load(&span, item);
}
