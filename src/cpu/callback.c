/* The kernel of a run-time callback: the binary counter, one item at a time. */
#include "cpu/run.h"

static tier_rows rows_of(const tier_cpu_kernel *kernel) {
  const size_t size = ((const tier_callback_kernel *)kernel)->custom->item_size;
  return (tier_rows){kernel, 1, size, size};
}

static void combine(const tier_cpu_kernel *kernel, const void *left, const void *right, void *out, int64_t count) {
  const tier_callback_kernel *callback = (const tier_callback_kernel *)kernel;
  const tier_operator *custom = callback->custom;
  const char *first = callback->swapped ? right : left;
  const char *second = callback->swapped ? left : right;
  for (size_t at = 0; at < (size_t)count * custom->item_size; at += custom->item_size) {
    tier_item result;
    custom->combine(result.bytes, first + at, second + at, custom->context);
    memcpy((char *)out + at, result.bytes, custom->item_size);
  }
}

static void reduce(const tier_cpu_kernel *kernel, tier_carry *carry, const void *in, int64_t count, bool prefetch) {
  (void)prefetch;
  tier_rows rows = rows_of(kernel);
  for (int64_t i = 0; i < count; i++) tier_rows_push(rows, carry, 0, (const char *)in + (size_t)i * rows.bytes, false);
  if (!carry->start) tier_rows_fold(rows, carry);
}

static void scan(const tier_cpu_kernel *kernel, tier_carry *carry, const void *in, void *out, int64_t count,
                 bool exclusive) {
  tier_rows rows = rows_of(kernel);
  for (size_t at = 0; at < (size_t)count * rows.bytes; at += rows.bytes) {
    tier_rows_push(rows, carry, 0, (const char *)in + at, true);
    /* A push never overwrites the prefix just before it: the two end in different bits. */
    int64_t wanted = carry->count - exclusive;
    if (wanted || carry->has_init)
      memcpy((char *)out + at, tier_slot(rows, carry, tier_prefix_slot(wanted)), rows.bytes);
  }
}

void tier_callback_kernel_init(tier_callback_kernel *callback, const tier_operator *custom, bool swapped) {
  *callback = (tier_callback_kernel){{.combine = combine, .reduce = reduce, .scan = scan}, custom, swapped};
}
