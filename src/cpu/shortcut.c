/* Short calls on whole vectors, which go straight to a kernel. */
#include "core/device.h"
#include "core/method.h"
#include "cpu/run.h"

/* Longer vectors may be worth threads or prefetching, and hardly notice a plan. */
enum { MOST_ITEMS = (1 << 17) - 1 };

static bool has_plain_items(const tier_method *method) {
  return tier_has_numbers(method->kernel) && !method->form.averages;
}

static void write_absent(const tier_method *method, void *item) {
  tier_write_bits(item, method->item_size, tier_read_bits(method->absent, method->item_size));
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
    tier_numbers_of(isa, method->kernel)->reduce_whole(stage.items, &word, count);
  }
  tier_lower_one(form, &word, out);
  return true;
}

TIER_OUTLINE bool scan_converted(const tier_isa *isa, const tier_method *method, const void *in, void *out,
                                 int64_t count, bool exclusive) {
  if (method->kernel == TIER_KERNEL_best && tier_size_of(method->form.in_type) >= 4) {
    isa->scan_places(&method->form, &(tier_lead){.index = -1, .exclusive = exclusive}, in, out, count);
    return true;
  }
  if (tier_widens(isa, method->kernel, &method->form)) {
    uint64_t slots[TIER_CARRY_SLOTS];
    const tier_scan_mode mode = {.exclusive = exclusive, .widening = &method->form};
    tier_numbers_of(isa, method->kernel)->scan(&(tier_carry){.slots = slots}, in, out, count, mode);
    if (exclusive) write_absent(method, out);
    return true;
  }
  if (!has_plain_items(method) || count > TIER_STAGE_ITEMS) return false;
  tier_stage stage;
  isa->conversions->lift(&method->form, in, stage.items, count);
  tier_numbers_of(isa, method->kernel)->scan_whole(stage.items, stage.items, count, exclusive);
  if (exclusive) write_absent(method, stage.items);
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
  tier_numbers_of(isa, method->kernel)->reduce_whole(in, out, count);
  return true;
}

bool tier_cpu_scan_at_once(const tier_method *method, const void *in, void *out, int64_t count, bool exclusive) {
  const tier_isa *isa = atomic_load_explicit(&tier_chosen_isa, memory_order_relaxed);
  if (!isa || count > MOST_ITEMS) return false;
  if (!is_dense(method)) return scan_converted(isa, method, in, out, count, exclusive);
  tier_numbers_of(isa, method->kernel)->scan_whole(in, out, count, exclusive);
  if (exclusive) write_absent(method, out);
  return true;
}

/* Operators on plain numbers commute, so a mirror is all that it takes. */
bool tier_cpu_scan_back_at_once(const tier_method *method, const void *in, void *out, int64_t count, bool exclusive) {
  const tier_isa *isa = atomic_load_explicit(&tier_chosen_isa, memory_order_relaxed);
  if (!isa || count > TIER_STAGE_ITEMS || !is_dense(method)) return false;
  const int size = method->item_size;
  tier_stage stage;
  isa->conversions->copy(stage.items, size, (const char *)in + (count - 1) * size, -size, size, count);
  tier_cpu_scan_at_once(method, stage.items, stage.items, count, exclusive);
  isa->conversions->copy((char *)out + (count - 1) * size, -size, stage.items, size, size, count);
  return true;
}

bool tier_cpu_continue_at_once(const tier_method *method, tier_carry *carry, const void *in, void *out, int64_t count,
                               bool scan, bool exclusive) {
  const tier_isa *isa = atomic_load_explicit(&tier_chosen_isa, memory_order_relaxed);
  if (!isa || count >= TIER_FEWEST_BYPASSING || !is_dense(method)) return false;
  const tier_number_kernel *kernel = tier_numbers_of(isa, method->kernel);
  const bool prefetch = tier_is_far(carry->count + count, method->item_size);
  if (scan) {
    const bool starts_absent = exclusive && !carry->count && !carry->has_init;
    kernel->scan(carry, in, out, count, (tier_scan_mode){.exclusive = exclusive, .prefetch = prefetch});
    if (starts_absent) write_absent(method, out);
    return true;
  }
  kernel->common.reduce(&kernel->common, carry, in, count, prefetch);
  if (out)
    tier_lower_one(&method->form, (char *)carry->slots + (ptrdiff_t)tier_prefix_slot(carry->count) * method->item_size,
                   out);
  return true;
}
