/* Template: the calls of warp.h for one operator. Its parameters are those of collectives.h. */
#include "warp_tree.h"

#ifdef TIER_SCAN_RESULT
typedef TIER_SCAN_RESULT TIER_NAMED(scan);
#else
typedef struct {
  TIER_TYPE inclusive, exclusive, aggregate;
} TIER_NAMED(scan);
#endif

TIER_DEVICE TIER_TYPE TIER_NAMED(or_absent)(TIER_TYPE value, bool present) {
#ifdef TIER_ABSENT
  if (!present) value = TIER_ABSENT;
#else
  if (!present) __builtin_memset(&value, 0, sizeof value);
#endif
  return value;
}

/* Turns a raw value into a result. */
TIER_DEVICE TIER_TYPE TIER_NAMED(result)(TIER_TYPE value, bool present) {
  value = TIER_NAMED(or_absent)(value, present);
#ifdef TIER_OUTPUT
  value = TIER_OUTPUT(value);
#endif
  return value;
}

/* In a full group every lane can build the whole tree, which saves the broadcast. */
TIER_DEVICE TIER_TYPE TIER_NAMED(warp_butterfly)(tier_group group, TIER_TYPE item) {
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_WAVE_LEVELS; k++) {
    if (1 << k >= group.width) continue;
    TIER_TYPE other = tier_swap_at(group.site, group.size, group.callers, item, 1 << k);
#ifdef TIER_COMMUTATIVE
    item = TIER_COMBINE(item, other);
#else
    TIER_TYPE left = group.rank >> k & 1 ? other : item, right = group.rank >> k & 1 ? item : other;
    item = TIER_COMBINE(left, right);
#endif
    tier_note_at(group.site, "combine", item, true);
  }
  return item;
}

#ifdef TIER_PTX_OP
#include "warp_any_order.h"
#else
/* The raw aggregate of any group. */
TIER_DEVICE TIER_TYPE TIER_NAMED(warp_fold)(tier_group group, TIER_TYPE item) {
  return TIER_NAMED(warp_up)(group, item).aggregate;
}

/* Raw results, for the lanes that have an item. A first lane with no prefix gets the absent value. */
TIER_DEVICE TIER_NAMED(scan)
    TIER_NAMED(warp_prefixes)(tier_group group, TIER_TYPE item, TIER_TYPE init, bool has_init) {
  TIER_NAMED(warp_tree) tree = TIER_NAMED(warp_up)(group, item);
  TIER_NAMED(prefix) start = TIER_NAMED(prefix_of)(init, has_init);
  /* Chosen before the fold, where it does not depend on the item, so that the choice can leave a caller's loop. */
  start.value = TIER_NAMED(or_absent)(start.value, has_init || group.rank > 0);
  TIER_NAMED(scan) scan;
  scan.exclusive = TIER_NAMED(append_levels)(start, tree.left, group.width - 1, tier_group_levels(group)).value;
  scan.inclusive = TIER_NAMED(warp_down_inclusive)(group, &tree, init, has_init);
  scan.aggregate = tree.aggregate;
  return scan;
}
#endif

/* The raw aggregate, by the shortest way that the group allows. */
TIER_DEVICE TIER_TYPE TIER_NAMED(warp_total)(tier_group group, TIER_TYPE item) {
  if (group.split && tier_wave_is_together()) return TIER_NAMED(warp_fold)(tier_group_in_step(group), item);
#ifdef TIER_PTX_OP
  if (!group.split && group.width == tier_wave_size()) return TIER_NAMED(warp_redux)(group, item);
#endif
  if (group.full) return TIER_NAMED(warp_butterfly)(tier_full_group(group.site, group.width), item);
  return TIER_NAMED(warp_fold)(group, item);
}

TIER_DEVICE TIER_TYPE TIER_NAMED(warp_reduce)(tier_group group, TIER_TYPE item) {
  return TIER_NAMED(result)(TIER_NAMED(warp_total)(group, item), tier_group_has_any(group));
}

TIER_DEVICE TIER_NAMED(scan)
    TIER_NAMED(warp_scan_after)(tier_group group, TIER_TYPE item, TIER_TYPE init, bool has_init) {
  bool any = tier_group_has_any(group);
  TIER_NAMED(scan) scan = TIER_NAMED(warp_prefixes)(group, item, init, has_init);
  if (group.narrowed) {
    TIER_TYPE total = has_init ? TIER_NAMED(warp_last)(group, scan.inclusive) : scan.aggregate;
    if (group.rank >= group.size) scan.inclusive = scan.exclusive = any ? total : init;
  }
  scan.inclusive = TIER_NAMED(result)(scan.inclusive, has_init || any);
  scan.exclusive = TIER_NAMED(result)(scan.exclusive, has_init || any);
  scan.aggregate = TIER_NAMED(result)(scan.aggregate, any);
  return scan;
}

TIER_DEVICE TIER_NAMED(scan) TIER_NAMED(warp_scan)(tier_group group, TIER_TYPE item) {
  return TIER_NAMED(warp_scan_after)(group, item, item, false);
}

TIER_DEVICE TIER_NAMED(scan) TIER_NAMED(warp_scan_from)(tier_group group, TIER_TYPE item, TIER_TYPE init) {
  return TIER_NAMED(warp_scan_after)(group, item, init, true);
}
