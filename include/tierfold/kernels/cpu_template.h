/* The CPU kernels of any operator. Follows item_template.h, and defines the table TIER_OWN(cpu). */
#include "cpu_blocks.h"

/* The total of a block of 2^level items. */
TIER_OUTLINE TIER_TYPE TIER_OWN(total)(const TIER_TYPE *x, int level) {
  if (level <= 4) return TIER_OWN(short_total)(x, level);
  TIER_TYPE left = TIER_OWN(total)(x, level - 1);
  return TIER_COMBINE(left, TIER_OWN(total)(x + ((int64_t)1 << (level - 1)), level - 1));
}

static void TIER_OWN(combine)(const tier_cpu_kernel *kernel, const void *left, const void *right, void *out,
                              int64_t count) {
  (void)kernel;
  for (int64_t i = 0; i < count; i++)
    ((TIER_TYPE *)out)[i] = TIER_COMBINE(((const TIER_TYPE *)left)[i], ((const TIER_TYPE *)right)[i]);
}

static void TIER_OWN(reduce)(const tier_cpu_kernel *kernel, tier_carry *carry, const void *in, int64_t count,
                             bool prefetch) {
  (void)kernel, (void)prefetch;
  for (int64_t i = 0; i < count;) {
    int level = tier_block_level(carry->count, count - i);
    TIER_OWN(push)(carry, level, TIER_OWN(total)((const TIER_TYPE *)in + i, level));
    i += (int64_t)1 << level;
  }
}

/* Scans from a carry that has a prefix. */
TIER_OUTLINE void TIER_OWN(scan_on)(tier_carry *carry, const TIER_TYPE *x, TIER_TYPE *y, int64_t count,
                                    bool exclusive) {
  tier_carry local = {carry->slots, 0, carry->count, carry->has_init};
  const TIER_TYPE *slots = (const TIER_TYPE *)carry->slots;
  for (int64_t i = 0; i < count;) {
    int level = tier_block_level(local.count | 8, count - i);
    TIER_TYPE prefix = slots[tier_prefix_slot(local.count)];
    TIER_TYPE total = level == 3   ? TIER_OWN(scan_inside)(prefix, 3, x + i, y + i, exclusive)
                      : level == 2 ? TIER_OWN(scan_inside)(prefix, 2, x + i, y + i, exclusive)
                      : level == 1 ? TIER_OWN(scan_inside)(prefix, 1, x + i, y + i, exclusive)
                                   : TIER_OWN(scan_inside)(prefix, 0, x + i, y + i, exclusive);
    TIER_OWN(push)(&local, level, total);
    i += 1 << level;
    if (!exclusive) y[i - 1] = slots[tier_prefix_slot(local.count)];
  }
  carry->count = local.count;
}

TIER_OUTLINE void TIER_OWN(scan)(const tier_cpu_kernel *kernel, tier_carry *carry, const void *in, void *out,
                                 int64_t count, bool exclusive) {
  (void)kernel;
  const TIER_TYPE *x = (const TIER_TYPE *)in;
  TIER_TYPE *y = (TIER_TYPE *)out;
  if (count && !carry->count && !carry->has_init) {
    TIER_OWN(push)(carry, 0, *x);
    *y++ = *x++;
    count--;
  }
  TIER_OWN(scan_on)(carry, x, y, count, exclusive);
}

/* Adds the blocks of `count` items to `prefix`, largest first. */
static inline TIER_TYPE TIER_OWN(fold)(TIER_TYPE prefix, const TIER_TYPE *x, int64_t count) {
  while (count >= 8) {
    int level = tier_high_bit(count);
    prefix = TIER_COMBINE(prefix, TIER_OWN(total)(x, level));
    x += (int64_t)1 << level;
    count -= (int64_t)1 << level;
  }
  return TIER_OWN(fold_short)(prefix, x, count, 2);
}

static void TIER_OWN(reduce_batch)(const tier_batch *batch, const void *in, void *out) {
  const TIER_TYPE *x = (const TIER_TYPE *)in, *init = (const TIER_TYPE *)batch->init;
  TIER_TYPE *y = (TIER_TYPE *)out;
  for (const int64_t *bound = batch->bounds, *end = bound + batch->count; bound < end; bound++, y++) {
    int64_t count = bound[1] - bound[0];
    if (!count) {
      *y = init ? *init : *(const TIER_TYPE *)batch->absent;
      continue;
    }
    int64_t done = init ? 0 : (int64_t)1 << tier_high_bit(count);
    *y = TIER_OWN(fold)(init ? *init : TIER_OWN(total)(x, tier_high_bit(count)), x + done, count - done);
    x += count;
  }
}

static void TIER_OWN(scan_batch)(const tier_batch *batch, const void *in, void *out, bool exclusive) {
  const TIER_TYPE *x = (const TIER_TYPE *)in, *init = (const TIER_TYPE *)batch->init;
  TIER_TYPE *y = (TIER_TYPE *)out;
  TIER_TYPE slots[TIER_CARRY_SLOTS];
  if (init) slots[0] = *init;
  for (const int64_t *bound = batch->bounds, *end = bound + batch->count; bound < end; bound++) {
    int64_t count = bound[1] - bound[0];
    tier_carry carry = {slots, 0, 0, init != NULL};
    TIER_OWN(scan)(NULL, &carry, x, y, count, exclusive);
    if (exclusive && count && !init) *y = *(const TIER_TYPE *)batch->absent;
    x += count;
    y += count;
  }
}

static const tier_cpu_kernel TIER_OWN(cpu) = {TIER_OWN(combine), TIER_OWN(reduce), TIER_OWN(scan),
                                              TIER_OWN(reduce_batch), TIER_OWN(scan_batch)};
