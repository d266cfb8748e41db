/* The tree as passes over an array of items, for what vectors do not serve: callbacks, items of odd or large sizes, and
 * the ragged ends of operators that have no neutral item. */
#include "cpu/run.h"

/* As tier_cpu_kernels.combine. */
static void combine(const tier_cpu_run *run, const char *left, int64_t left_step, char *right, int64_t right_step,
                    int64_t count) {
  if (run->kernels) {
    run->kernels->combine(left, left_step, right, right_step, count);
    return;
  }
  const int64_t size = run->plan->item_size;
  for (int64_t i = 0; i < count; i++)
    tier_combine(run->plan, left + i * left_step * size, right + i * right_step * size, right + i * right_step * size);
}

/* Leaves the total of a block in its last item. */
static void total_block(const tier_cpu_run *run, char *items, int64_t count) {
  const int64_t size = run->plan->item_size;
  for (int64_t half = 1; half < count; half *= 2)
    combine(run, items + (half - 1) * size, 2 * half, items + (2 * half - 1) * size, 2 * half, count / half / 2);
}

void tier_push_items(const tier_cpu_run *run, tier_carry *carry, char *items, int64_t count) {
  const int64_t size = run->plan->item_size;
  for (int64_t part; count; count -= part, items += part * size) {
    const int level = tier_next_block(carry->count, count, false, &part);
    total_block(run, items, part);
    tier_push(run->plan, carry, level, items + (part - 1) * size);
  }
}

/* At each level, the items of every right half take the total of the left half. The longer loop is the inner one. */
static void scan_block(const tier_cpu_run *run, char *items, int64_t count) {
  const int64_t size = run->plan->item_size;
  if (run->plan->definition->regroups) {
    combine(run, items, 1, items + size, 1, count - 1);
    return;
  }
  for (int64_t half = 1; half < count; half *= 2) {
    if (half * half * 2 < count)
      for (int64_t i = half; i < 2 * half; i++)
        combine(run, items + (half - 1) * size, 2 * half, items + i * size, 2 * half,
                tier_parts_in(count - i, 2 * half));
    else
      for (int64_t i = half; i < count; i += 2 * half)
        combine(run, items + (i - 1) * size, 0, items + i * size, 1, tier_least(half, count - i));
  }
}

static void join_carry(const tier_cpu_run *run, const tier_carry *carry, const void *init, char *items, int64_t count) {
  for (int64_t bits = carry->count; bits; bits &= bits - 1)
    combine(run, (char *)carry->slots + (ptrdiff_t)tier_low_bit(bits) * run->plan->item_size, 0, items, 1, count);
  if (init) combine(run, init, 0, items, 1, count);
}

/* Where grouping changes nothing, the carry is first made one item. */
static void take_lefts(const tier_cpu_run *run, const tier_carry *carry, const void *init, char *items, int64_t count) {
  if (!run->plan->definition->regroups || !carry->count) {
    join_carry(run, carry, init, items, count);
    return;
  }
  tier_value prefix;
  const size_t size = (size_t)run->plan->item_size;
  memcpy(prefix.bytes, (char *)carry->slots + (size_t)tier_low_bit(carry->count) * size, size);
  join_carry(run, &(tier_carry){carry->slots, 0, carry->count & (carry->count - 1)}, init, (char *)prefix.bytes, 1);
  combine(run, (char *)prefix.bytes, 0, items, 1, count);
}

void tier_advance_plainly(const tier_cpu_run *run, const tier_cpu_span *span, tier_carry *carry, bool scans) {
  const int64_t size = run->plan->item_size;
  tier_tile tile;
  if (run->kernels)
    run->kernels->load(span, tile.bytes);
  else
    memcpy(tile.bytes, span->items.in, (size_t)(span->items.count * size));

  for (int64_t i = 0; span->mask && i < span->items.count; i++)
    if (!span->mask[i]) memcpy(tile.bytes + i * size, run->plan->filler.item, (size_t)size);

  char *items = tile.bytes;
  for (int64_t rest = span->items.count, count; rest; rest -= count, items += count * size) {
    const int level = tier_next_block(carry->count, rest, scans && span->closes, &count);
    (scans ? scan_block : total_block)(run, items, count);
    tier_value total;
    memcpy(total.bytes, items + (count - 1) * size, (size_t)size);
    if (scans) take_lefts(run, carry, span->init, items, count);
    tier_push(run->plan, carry, level, total.bytes);
  }

  if (scans && run->kernels)
    run->kernels->finish(span, tile.bytes);
  else if (scans)
    memcpy(span->items.out, tile.bytes, (size_t)(span->items.count * size));
}
