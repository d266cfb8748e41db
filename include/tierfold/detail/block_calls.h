/* Template: the calls of block.h for one operator. It follows warp_calls.h, with the same parameters. */
#include "block_carry.h"
#include "block_rake.h"
#include "block_sweep.h"

TIER_CALL TIER_TYPE TIER_NAMED(block_reduce)(tier_block block, TIER_OPERAND item) {
  return TIER_NAMED(result)(TIER_NAMED(block_total)(block, TIER_NAMED(admit)(item)), block.valid > 0);
}

TIER_CALL TIER_NAMED(scan) TIER_NAMED(block_scan_after)(tier_block block, TIER_TYPE item, const TIER_TYPE *init) {
  TIER_NAMED(scan) scan = {TIER_NAMED(admit)(item), item, item};
  if (block.valid > 0) {
    TIER_NAMED(ends) ends = TIER_NAMED(block_sweep)(block, &scan.inclusive, 1, TIER_NAMED(tile_of)(NULL, 0));
    scan.exclusive = ends.before;
    scan.aggregate = ends.aggregate;
  } else {
    tier_block_barrier_at(block.site, block.valid);
  }
  return TIER_NAMED(finish_scan)(scan, init, block.mirrored, block.rank == 0, !tier_own_items(block, 1),
                                 block.valid > 0);
}

/* The value of the thread at the mirror image of this one's place among the operands. */
TIER_CALL TIER_TYPE TIER_NAMED(block_mirror)(tier_block block, TIER_TYPE value) {
  enum { MOST = TIER_STAGE_BYTES / 2 / sizeof(TIER_TYPE) + 1, CHUNK = MOST < 1024 ? MOST : 1024 };
  TIER_SHARED(TIER_TYPE, slots, CHUNK);
  int valid = tier_block_items(block, 1), image = valid - 1 - block.rank;
  TIER_TYPE found = value;
  for (int done = 0; done < valid; done += CHUNK) {
    if (block.rank >= done && block.rank < done + CHUNK) slots[block.rank - done] = value;
    tier_block_barrier_at(block.site, block.valid);
    if (image >= done && image < done + CHUNK) found = slots[image - done];
    tier_block_barrier_at(block.site, block.valid);
  }
  return found;
}

TIER_CALL TIER_NAMED(scan) TIER_NAMED(block_scan_before)(tier_block block, TIER_TYPE item, const TIER_TYPE *init) {
  block.mirrored = true;
  TIER_NAMED(scan) scan = TIER_NAMED(block_scan_after)(block, TIER_NAMED(block_mirror)(block, item), init);
  scan.inclusive = TIER_NAMED(block_mirror)(block, scan.inclusive);
  scan.exclusive = TIER_NAMED(block_mirror)(block, scan.exclusive);
  return scan;
}

TIER_CALL TIER_NAMED(scan) TIER_NAMED(block_scan)(tier_block block, TIER_OPERAND item) {
  return TIER_NAMED(block_scan_after)(block, item, NULL);
}

TIER_CALL TIER_NAMED(scan) TIER_NAMED(block_scan_from)(tier_block block, TIER_OPERAND item, TIER_OPERAND init) {
  TIER_TYPE start = init;
  return TIER_NAMED(block_scan_after)(block, item, &start);
}

TIER_CALL TIER_NAMED(scan) TIER_NAMED(block_scan_reverse)(tier_block block, TIER_OPERAND item) {
  return TIER_NAMED(block_scan_before)(block, item, NULL);
}

TIER_CALL TIER_NAMED(scan) TIER_NAMED(block_scan_reverse_from)(tier_block block, TIER_OPERAND item, TIER_OPERAND init) {
  TIER_TYPE start = init;
  return TIER_NAMED(block_scan_before)(block, item, &start);
}

#include "block_items.h"
