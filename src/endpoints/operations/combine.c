/* Applies an operation to items of any datatype. */
#include <limits.h>

#include "core/float_mode.h"
#include "endpoints/op.h"

/* Scattered items are combined in batches of this many bytes: more saves seeking, fewer stay in the cache. */
enum { BATCH_BYTES = 4096 };

/* On x86-64, long doubles have a mode of their own. */
#ifdef __x86_64__
enum { DEFAULT_X87_MODE = 0x37f };

static uint16_t exchange_x87_mode(uint16_t mode) {
  uint16_t old = 0;
  __asm__ volatile("fnstcw %0" : "=m"(old));
  if (old != mode) __asm__ volatile("fnclex; fldcw %0" : : "m"(mode) : "memory");
  return old;
}
#else
enum { DEFAULT_X87_MODE };

static uint16_t exchange_x87_mode(uint16_t mode) { return mode; }
#endif

static void call_user(const ep_combiner *combiner, ep_step step, void *out, const void *left, const void *right,
                      int64_t count) {
  ep_type *type = combiner->type;
  if (out != right) ep_copy(ep_items(out, count, type), ep_items(right, count, type), 0, count * type->size);
  for (int64_t done = 0; step != EP_COPY && done < count; done += INT_MAX) {
    int items = count - done < INT_MAX ? (int)(count - done) : INT_MAX;
    tier_ep_datatype handle = combiner->handle;
    combiner->user(ep_offset(left, done * type->extent), ep_offset(out, done * type->extent), &items, &handle);
  }
}

/* A derived type with gaps: gathers its elements into plain arrays, and scatters the results. */
__attribute__((noinline)) static void combine_scattered(const ep_combiner *combiner, ep_step step, void *out,
                                                        const void *left, const void *right, int64_t count) {
  ep_type *type = combiner->type, *basic = &ep_predefined_types[type->shape.basic];
  _Alignas(EP_CACHE_LINE) char lefts[BATCH_BYTES], rights[BATCH_BYTES];
  int64_t total = count * (type->size / basic->size), batch = BATCH_BYTES / basic->extent;
  for (int64_t done = 0; done < total; done += batch) {
    int64_t items = total - done < batch ? total - done : batch;
    int64_t offset = done * basic->size, bytes = items * basic->size;
    /* ep_copy() has one offset for both sides, so the arrays pose as a part of longer ones. */
    ep_buffer left_batch = ep_items(ep_offset(lefts, -done * basic->extent), total, basic);
    ep_buffer right_batch = ep_items(ep_offset(rights, -done * basic->extent), total, basic);
    ep_copy(left_batch, ep_items(left, count, type), offset, bytes);
    ep_copy(right_batch, ep_items(right, count, type), offset, bytes);
    combiner->loop(step, rights, lefts, rights, items * combiner->per_basic);
    ep_copy(ep_items(out, count, type), right_batch, offset, bytes);
  }
}

static inline void run_loop(const ep_combiner *combiner, ep_step step, void *out, const void *left, const void *right,
                            int64_t count) {
  int64_t first = combiner->type->true_lb;
  combiner->loop(step, ep_offset(out, first), ep_offset(left, first), ep_offset(right, first),
                 count * combiner->per_item);
}

static bool has_long_doubles(const ep_type *type) { return type->shape.alignment == _Alignof(long double); }

__attribute__((noinline)) static void apply_in_any_mode(const ep_combiner *combiner, ep_step step, void *out,
                                                        const void *left, const void *right, int64_t count) {
  bool long_doubles = has_long_doubles(combiner->type);
  uint16_t x87_mode = long_doubles ? exchange_x87_mode(DEFAULT_X87_MODE) : 0;
  tier_float_mode mode = tier_enter_float_mode();
  if (combiner->per_item)
    run_loop(combiner, step, out, left, right, count);
  else if (combiner->user)
    call_user(combiner, step, out, left, right, count);
  else if (combiner->loop)
    combine_scattered(combiner, step, out, left, right, count);
  tier_leave_float_mode(mode);
  if (long_doubles) exchange_x87_mode(x87_mode);
}

/* Reading the float mode takes longer than combining an item, so integers do without. */
static inline void apply(const ep_combiner *combiner, ep_step step, void *out, const void *left, const void *right,
                         int64_t count) {
  if (combiner->per_item &&
      (combiner->integers || (!has_long_doubles(combiner->type) && tier_is_default_float_mode(tier_get_float_mode()))))
    run_loop(combiner, step, out, left, right, count);
  else
    apply_in_any_mode(combiner, step, out, left, right, count);
}

void ep_combine(const ep_combiner *combiner, void *out, const void *left, const void *right, int64_t count) {
  apply(combiner, combiner->step, out, left, right, count);
}

void ep_store(const ep_combiner *combiner, void *out, const void *value, int64_t count) {
  apply(combiner, EP_COPY, out, value, value, count);
}
