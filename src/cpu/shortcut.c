/* Short calls on whole vectors, which go straight to a kernel. */
#include "core/device.h"
#include "core/method.h"
#include "cpu/run.h"

/* Longer vectors may be worth threads or prefetching, and hardly notice a plan. */
enum { MOST_ITEMS = (1 << 17) - 1 };

static bool has_plain_items(const tier_method *method) {
  return tier_has_numbers(method->kernel) && !method->form.averages;
}

TIER_OUTLINE bool reduce_converted(const tier_isa *isa, const tier_method *method, const void *in, void *out,
                                   int64_t count) {
  const tier_form *form = &method->form;
  bool folds = tier_has_fold(method->kernel, form) && count * tier_size_of(form->in_type) >= TIER_FOLD_MIN_BYTES;
  uint64_t word;
  if (folds && method->kernel == TIER_KERNEL_best) {
    tier_write_bits(out, 8, (uint64_t)tier_find_best(isa, form, in, count, false).place);
    return true;
  }
  if (folds) {
    tier_write_bits(&word, method->item_size, isa->fold(method->kernel, form, in, count, false));
  } else {
    if (!has_plain_items(method) || count > TIER_STAGE_ITEMS) return false;
    tier_stage stage;
    isa->conversions->lift(form, in, stage.items, count);
    isa->kernels[method->kernel]->reduce_whole(stage.items, &word, count);
  }
  isa->conversions->lower(form, &word, out, 1);
  return true;
}

TIER_OUTLINE bool scan_converted(const tier_isa *isa, const tier_method *method, const void *in, void *out,
                                 int64_t count, bool exclusive) {
  if (!has_plain_items(method) || count > TIER_STAGE_ITEMS) return false;
  tier_stage stage;
  isa->conversions->lift(&method->form, in, stage.items, count);
  isa->kernels[method->kernel]->scan_whole(stage.items, stage.items, count, exclusive);
  if (exclusive) tier_write_bits(stage.items, method->item_size, tier_read_bits(method->absent, method->item_size));
  isa->conversions->lower(&method->form, stage.items, out, count);
  return true;
}

static bool is_dense(const tier_method *method) {
  return method->form.dense_in && method->form.dense_out && tier_has_numbers(method->kernel);
}

bool tier_cpu_reduce_at_once(const tier_method *method, const void *in, void *out, int64_t count) {
  const tier_isa *isa = atomic_load_explicit(&tier_chosen_isa, memory_order_relaxed);
  if (!isa || count > MOST_ITEMS) return false;
  if (!is_dense(method)) return reduce_converted(isa, method, in, out, count);
  isa->kernels[method->kernel]->reduce_whole(in, out, count);
  return true;
}

bool tier_cpu_scan_at_once(const tier_method *method, const void *in, void *out, int64_t count, bool exclusive) {
  const tier_isa *isa = atomic_load_explicit(&tier_chosen_isa, memory_order_relaxed);
  if (!isa || count > MOST_ITEMS) return false;
  if (!is_dense(method)) return scan_converted(isa, method, in, out, count, exclusive);
  isa->kernels[method->kernel]->scan_whole(in, out, count, exclusive);
  if (exclusive) tier_write_bits(out, method->item_size, tier_read_bits(method->absent, method->item_size));
  return true;
}
