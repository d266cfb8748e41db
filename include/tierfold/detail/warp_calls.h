/* Template: the calls of warp.h for one operator. It follows operator_parts.h. */
#include "thread_tree.h"
#include "warp_sweep.h"

/* The result where there is no operand at all. */
TIER_CALL TIER_TYPE TIER_NAMED(nothing)(void) {
  TIER_TYPE any;
  __builtin_memset((void *)&any, 0, sizeof any);
  return TIER_NAMED(result)(any, false);
}

/* Turns a thread's raw scan into results. It `is_first`, or `is_past` the operands, of which there may not be `any`. */
TIER_CALL TIER_NAMED(scan) TIER_NAMED(finish_scan)(TIER_NAMED(scan) scan, const TIER_TYPE *init, bool mirrored,
                                                   bool is_first, bool is_past, bool any) {
  if (is_past) scan.inclusive = scan.exclusive = scan.aggregate;
  if (init) {
    TIER_TYPE start = TIER_NAMED(admit)(*init);
    scan.inclusive = any ? TIER_NAMED(join)(mirrored, start, scan.inclusive) : start;
    scan.exclusive = any && !is_first ? TIER_NAMED(join)(mirrored, start, scan.exclusive) : start;
  }
  scan.inclusive = TIER_NAMED(result)(scan.inclusive, init || any);
  scan.exclusive = TIER_NAMED(result)(scan.exclusive, init || (any && !is_first));
  scan.aggregate = TIER_NAMED(result)(scan.aggregate, any);
  return scan;
}

TIER_CALL TIER_NAMED(scan) TIER_NAMED(warp_scan_after)(tier_group group, TIER_TYPE item, const TIER_TYPE *init) {
  item = TIER_NAMED(admit)(item);
  TIER_NAMED(scan) scan = {item, item, item};
  TIER_NAMED(warp_sweep)(group, &scan.inclusive, 1, tier_group_has_item(group));
  bool undoes = TIER_NAMED(traits)().undoes;
  scan.exclusive = undoes ? TIER_NAMED(undo)(scan.inclusive, item) : TIER_NAMED(warp_previous)(group, scan.inclusive);
  if (!undoes) tier_note_at(group.site, "previous", scan.exclusive, group.rank > 0 && tier_group_has_item(group));
  scan.aggregate = TIER_NAMED(warp_last)(group, scan.inclusive);
  tier_note_at(group.site, "aggregate", scan.aggregate, tier_group_has_any(group));
  return TIER_NAMED(finish_scan)(scan, init, group.mirrored, !undoes && group.rank == 0, !tier_group_has_item(group),
                                 tier_group_has_any(group));
}

/* The operands change places with their mirror images, and so do the results. */
TIER_CALL TIER_NAMED(scan) TIER_NAMED(warp_scan_before)(tier_group group, TIER_TYPE item, const TIER_TYPE *init) {
  int image = group.first + (tier_group_has_item(group) ? group.size - 1 - group.rank : group.rank);
  group.mirrored = true;
  item = tier_shuffle_at(group.site, group.size, group.callers, item, image, true, TIER_MAX_WAVE);
  TIER_NAMED(scan) scan = TIER_NAMED(warp_scan_after)(group, item, init);
  scan.inclusive = tier_shuffle_at(group.site, group.size, group.callers, scan.inclusive, image, true, TIER_MAX_WAVE);
  scan.exclusive = tier_shuffle_at(group.site, group.size, group.callers, scan.exclusive, image, true, TIER_MAX_WAVE);
  return scan;
}

TIER_CALL TIER_TYPE TIER_NAMED(warp_reduce)(tier_group group, TIER_OPERAND item) {
  return TIER_NAMED(result)(TIER_NAMED(warp_total)(group, TIER_NAMED(admit)(item)), tier_group_has_any(group));
}

TIER_CALL TIER_NAMED(scan) TIER_NAMED(warp_scan)(tier_group group, TIER_OPERAND item) {
  return TIER_NAMED(warp_scan_after)(group, item, NULL);
}

TIER_CALL TIER_NAMED(scan) TIER_NAMED(warp_scan_from)(tier_group group, TIER_OPERAND item, TIER_OPERAND init) {
  TIER_TYPE start = init;
  return TIER_NAMED(warp_scan_after)(group, item, &start);
}

TIER_CALL TIER_NAMED(scan) TIER_NAMED(warp_scan_reverse)(tier_group group, TIER_OPERAND item) {
  return TIER_NAMED(warp_scan_before)(group, item, NULL);
}

TIER_CALL TIER_NAMED(scan) TIER_NAMED(warp_scan_reverse_from)(tier_group group, TIER_OPERAND item, TIER_OPERAND init) {
  TIER_TYPE start = init;
  return TIER_NAMED(warp_scan_before)(group, item, &start);
}

#include "counter.h"
#include "warp_range.h"
