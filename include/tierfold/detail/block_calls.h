/* Template: the calls of block.h for one operator. It follows warp_calls.h, with the same parameters. */
#include "block_tree.h"
#include "thread_tree.h"
#include "block_rake.h"
#include "block_carry.h"

/* One scratch serves all of an operator's calls, since each ends in a barrier. */
TIER_DEVICE TIER_NAMED(block_tree) TIER_NAMED(block_climb)(tier_block block, TIER_TYPE item) {
  TIER_SHARED(TIER_NAMED(block_scratch), scratch, 1);
  return TIER_NAMED(block_up)(block, scratch, item);
}

TIER_DEVICE TIER_TYPE TIER_NAMED(block_reduce)(tier_block block, TIER_TYPE item) {
  if (tier_can_rake(block, sizeof item)) return TIER_NAMED(rake_reduce)(block, item);
  TIER_TYPE aggregate = TIER_NAMED(block_climb)(block, item).aggregate;
  tier_block_barrier_at(block.site, block.valid);
  return TIER_NAMED(result)(aggregate, block.valid > 0);
}

/* The closing barrier of a scan. If `needed`, it also hands every thread the `inclusive` of the last valid one. */
TIER_DEVICE TIER_TYPE TIER_NAMED(block_last)(tier_block block, bool needed, TIER_TYPE inclusive) {
  TIER_SHARED(TIER_TYPE, last, 1);
  if (needed && block.rank == block.valid - 1) *last = inclusive;
  tier_block_barrier_at(block.site, block.valid);
  return needed ? *last : inclusive;
}

TIER_DEVICE TIER_NAMED(scan)
    TIER_NAMED(block_scan_after)(tier_block block, TIER_TYPE item, TIER_TYPE init, bool has_init) {
  if (tier_can_rake(block, sizeof item))
    return TIER_NAMED(rake_scan)(block, item, TIER_NAMED(prefix_of)(init, has_init));
  TIER_NAMED(block_tree) tree = TIER_NAMED(block_climb)(block, item);
  TIER_TYPE exclusive = TIER_NAMED(block_down)(block, &tree, init, has_init).value;
  TIER_TYPE inclusive = TIER_NAMED(block_down_inclusive)(block, &tree, init, has_init);
  bool any = block.valid > 0, narrowed = block.valid < block.threads;
  TIER_TYPE last = TIER_NAMED(block_last)(block, has_init && any && narrowed, inclusive);
  if (narrowed && block.rank >= block.valid) inclusive = exclusive = !has_init ? tree.aggregate : any ? last : init;
  TIER_NAMED(scan) scan;
  scan.inclusive = TIER_NAMED(result)(inclusive, has_init || any);
  scan.exclusive = TIER_NAMED(result)(exclusive, has_init || (any && block.rank > 0));
  scan.aggregate = TIER_NAMED(result)(tree.aggregate, any);
  return scan;
}

TIER_DEVICE TIER_NAMED(scan) TIER_NAMED(block_scan)(tier_block block, TIER_TYPE item) {
  return TIER_NAMED(block_scan_after)(block, item, item, false);
}

TIER_DEVICE TIER_NAMED(scan) TIER_NAMED(block_scan_from)(tier_block block, TIER_TYPE item, TIER_TYPE init) {
  return TIER_NAMED(block_scan_after)(block, item, init, true);
}

/* Scans items that tier_fits_registers(), where each thread holds one aligned block, and returns the raw aggregate.
 * A `carry` is moved on by the tile, which must be an aligned block of it. */
TIER_DEVICE TIER_TYPE TIER_NAMED(scan_in_registers)(tier_block block, TIER_NAMED(carry) * carry,
                                                    TIER_NAMED(prefix) before, const TIER_TYPE *items, int count,
                                                    TIER_TYPE *inclusive, TIER_TYPE *exclusive) {
  int valid = tier_block_items(block, count);
  bool narrowed = valid < block.threads * count;
  block.valid = narrowed ? valid / count : INT32_MAX;
  bool active = !narrowed || block.rank < block.valid;

  TIER_TYPE closed[TIER_REGISTER_ITEMS], prefixes[TIER_REGISTER_ITEMS];
  TIER_NAMED(thread_fill)(closed, TIER_REGISTER_ITEMS, items[0]);
  TIER_NAMED(thread_fill)(prefixes, TIER_REGISTER_ITEMS, items[0]);
  TIER_TYPE mine = active ? TIER_NAMED(thread_up)(items, count, TIER_REGISTER_ITEMS, closed) : items[0];
  TIER_NAMED(block_tree) tree = TIER_NAMED(block_climb)(block, mine);
  if (carry && block.rank == 0) TIER_NAMED(carry_push)(carry, tree.aggregate, valid);
  bool scanning = inclusive || exclusive;
  TIER_TYPE after = scanning ? TIER_NAMED(block_down_inclusive)(block, &tree, before.value, before.present) : mine;
  TIER_TYPE total = TIER_NAMED(block_last)(block, scanning && narrowed && !carry, after);
  if (!scanning) return tree.aggregate;

  if (carry) total = carry->total.value;
  if (!active || (carry && block.rank == valid / count - 1)) after = total;
  before = TIER_NAMED(block_down)(block, &tree, before.value, before.present);
  if (active) TIER_NAMED(thread_down)(closed, count, TIER_REGISTER_ITEMS, before, prefixes);
  TIER_GPU_UNROLL
  for (int i = TIER_REGISTER_ITEMS - 1; i >= 0; i--) {
    if (i >= count) continue;
    if (inclusive) inclusive[i] = TIER_NAMED(result)(after, true);
    if (active) after = prefixes[i];
    if (exclusive) exclusive[i] = TIER_NAMED(result)(after, !active || i > 0 || before.present);
  }
  return tree.aggregate;
}

TIER_DEVICE TIER_TYPE TIER_NAMED(block_scan_items)(tier_block block, const TIER_TYPE *items, int count,
                                                   const TIER_TYPE *init, TIER_TYPE *inclusive, TIER_TYPE *exclusive) {
  tier_require(block.site, count > 0, "each thread must hold at least one item");
  if (tier_fits_registers(block, count)) {
    TIER_NAMED(prefix) before = TIER_NAMED(prefix_of)(init ? *init : items[0], init != NULL);
    return TIER_NAMED(result)(TIER_NAMED(scan_in_registers)(block, NULL, before, items, count, inclusive, exclusive),
                              true);
  }
  TIER_SHARED(TIER_NAMED(carry), carry, 1);
  TIER_NAMED(carry_start)(block, carry, init);
  TIER_NAMED(scan_in_shared)(block, carry, items, count, inclusive, exclusive);
  TIER_NAMED(prefix) none = TIER_NAMED(prefix_of)(items[0], false);
  TIER_NAMED(prefix) aggregate = TIER_NAMED(carry_prefix)(carry, NULL, none, carry->position);
  return TIER_NAMED(result)(aggregate.value, aggregate.present);
}

TIER_DEVICE TIER_TYPE TIER_NAMED(block_reduce_items)(tier_block block, const TIER_TYPE *items, int count) {
  return TIER_NAMED(block_scan_items)(block, items, count, NULL, NULL, NULL);
}

TIER_DEVICE TIER_TYPE TIER_NAMED(block_scan_tile)(tier_block block, TIER_NAMED(carry) * carry, const TIER_TYPE *items,
                                                  int count, TIER_TYPE *inclusive, TIER_TYPE *exclusive) {
  tier_require(block.site, count > 0, "each thread must hold at least one item");
  int valid = tier_block_items(block, count);
  if (tier_fits_registers(block, count) && tier_is_power_of_two(valid) && (carry->position & (valid - 1)) == 0)
    TIER_NAMED(scan_in_registers)(block, carry, carry->total, items, count, inclusive, exclusive);
  else
    TIER_NAMED(scan_in_shared)(block, carry, items, count, inclusive, exclusive);
  return TIER_NAMED(result)(carry->total.value, carry->total.present);
}

TIER_DEVICE TIER_TYPE TIER_NAMED(block_reduce_tile)(tier_block block, TIER_NAMED(carry) * carry, const TIER_TYPE *items,
                                                    int count) {
  return TIER_NAMED(block_scan_tile)(block, carry, items, count, NULL, NULL);
}
