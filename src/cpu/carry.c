/* The binary counter of kernels/carry.h for any operator, a row of items at a time. */
#include "cpu/run.h"

static void combine(tier_rows rows, const void *left, const void *right, void *out) {
  rows.kernel->combine(rows.kernel, left, right, out, rows.width);
}

/* Sets the prefix of `count` items, from its last block and the prefix before that. */
static void extend_prefix(tier_rows rows, tier_carry *carry, int64_t count) {
  const char *block = tier_slot(rows, carry, tier_block_slot(tier_low_bit(count)));
  char *prefix = tier_slot(rows, carry, tier_prefix_slot(count));
  int64_t before = count & (count - 1);
  if (before || carry->has_init)
    combine(rows, tier_slot(rows, carry, tier_prefix_slot(before)), block, prefix);
  else
    memcpy(prefix, block, rows.bytes);
}

void tier_rows_push(tier_rows rows, tier_carry *carry, int level, const void *total, bool with_prefix) {
  int64_t before = carry->count;
  carry->count += (int64_t)1 << level;
  int top = level;
  while (before >> top & 1 && !tier_sibling_is_unseen(carry->start, before, top)) top++;
  char *merged = tier_slot(rows, carry, tier_block_slot(top) + (int)(before >> top & 1));
  if (top == level) memcpy(merged, total, rows.bytes);
  for (; level < top; level++, total = merged)
    combine(rows, tier_slot(rows, carry, tier_block_slot(level)), total, merged);
  if (with_prefix && !carry->start) extend_prefix(rows, carry, carry->count);
}

void tier_rows_fold(tier_rows rows, tier_carry *carry) {
  for (int64_t done = 0; done < carry->count;) {
    done += (int64_t)1 << tier_high_bit(carry->count - done);
    extend_prefix(rows, carry, done);
  }
}
