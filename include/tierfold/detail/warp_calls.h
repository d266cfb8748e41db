/* Template: the calls of warp.h for one operator. Its parameters are those of collectives.h. */
#include "warp_tree.h"

#ifdef TIER_SCAN_RESULT
typedef TIER_SCAN_RESULT TIER_NAMED(scan);
#else
typedef struct {
  TIER_TYPE inclusive, exclusive, aggregate;
} TIER_NAMED(scan);
#endif

/* Turns a raw value into a result. */
TIER_DEVICE TIER_TYPE TIER_NAMED(result)(TIER_TYPE value, bool present) {
#ifdef TIER_OUTPUT
  value = TIER_OUTPUT(value);
#endif
#ifdef TIER_ABSENT
  if (!present) value = TIER_ABSENT;
#else
  if (!present) __builtin_memset(&value, 0, sizeof value);
#endif
  return value;
}

/* In a full group every lane can build the whole tree, which saves the broadcast. */
TIER_DEVICE TIER_TYPE TIER_NAMED(warp_butterfly)(tier_group group, TIER_TYPE item) {
  TIER_UNROLL
  for (int k = 0; k < TIER_WAVE_LEVELS; k++) {
    if (1 << k >= group.width) continue;
    TIER_TYPE other = tier_shuffle_at(group.site, group.size, group.members, item, tier_lane() ^ 1 << k, true);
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

TIER_DEVICE TIER_TYPE TIER_NAMED(warp_reduce)(tier_group group, TIER_TYPE item) {
  if (tier_group_is_full(group))
    return TIER_NAMED(result)(TIER_NAMED(warp_butterfly)(tier_full_group(group), item), true);
  return TIER_NAMED(result)(TIER_NAMED(warp_up)(group, item).aggregate, group.size > 0);
}

TIER_DEVICE TIER_NAMED(scan) TIER_NAMED(warp_scan_in)(tier_group group, TIER_TYPE item, TIER_TYPE init, bool has_init) {
  TIER_NAMED(warp_tree) tree = TIER_NAMED(warp_up)(group, item);
  TIER_TYPE exclusive = TIER_NAMED(warp_down)(group, &tree, init, has_init).value;
  TIER_TYPE inclusive = TIER_NAMED(warp_down_inclusive)(group, &tree, init, has_init);
  if (group.size < group.lanes) {
    TIER_TYPE total = tree.aggregate;
    if (has_init) total = group.size > 0 ? TIER_NAMED(warp_last)(group, inclusive) : init;
    if (group.rank >= group.size) inclusive = exclusive = total;
  }
  bool any = group.size > 0;
  TIER_NAMED(scan) scan;
  scan.inclusive = TIER_NAMED(result)(inclusive, has_init || any);
  scan.exclusive = TIER_NAMED(result)(exclusive, has_init || (any && group.rank > 0));
  scan.aggregate = TIER_NAMED(result)(tree.aggregate, any);
  return scan;
}

TIER_DEVICE TIER_NAMED(scan)
    TIER_NAMED(warp_scan_after)(tier_group group, TIER_TYPE item, TIER_TYPE init, bool has_init) {
  if (tier_group_is_full(group)) return TIER_NAMED(warp_scan_in)(tier_full_group(group), item, init, has_init);
  return TIER_NAMED(warp_scan_in)(group, item, init, has_init);
}

TIER_DEVICE TIER_NAMED(scan) TIER_NAMED(warp_scan)(tier_group group, TIER_TYPE item) {
  return TIER_NAMED(warp_scan_after)(group, item, item, false);
}

TIER_DEVICE TIER_NAMED(scan) TIER_NAMED(warp_scan_from)(tier_group group, TIER_TYPE item, TIER_TYPE init) {
  return TIER_NAMED(warp_scan_after)(group, item, init, true);
}
