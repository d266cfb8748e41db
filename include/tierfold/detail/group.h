/* Groups: the runs of lanes that reduce or scan together. Logical warps, partial warps and segments are all groups. */
#ifndef TIERFOLD_DETAIL_GROUP_H
#define TIERFOLD_DETAIL_GROUP_H

#include "../simt.h"

/* Every member makes each call on its group. Other groups of the wave are free to be elsewhere.
 * Kernels may read `members`, `first`, `rank`, `lanes` and `size`. */
typedef struct tier_group {
  tier_mask members;
  int first;      /* the lane of the first member */
  int rank;       /* this lane's position, from 0 */
  int lanes;      /* how many members there are */
  int size;       /* how many of them, from the first, hold an operand */
  int width;      /* a bound on `lanes` that the compiler can often see, which sets the number of rounds */
  bool split;     /* whether flags made it */
  tier_site site; /* where it was made, for the executor's reports */
} tier_group;

/* Cuts the wave into groups of `width` lanes, and gives this lane's. Lanes left over, at the end of the wave
 * or of the block, form a shorter one. A width out of range is taken as 1 or as the wave size. */
#define tier_warp_group(width) tier_warp_group_at(TIER_HERE, width)

/* The whole wave, in a block whose size is a multiple of the wave size. It spares a test at run time. */
#define tier_wave() tier_wave_at(TIER_HERE)

/* Only the first `valid` members hold an operand. The others still make the calls, and get the results. */
#define tier_group_first(group, valid) tier_group_first_at(TIER_HERE, group, valid)

/* Splits a group before each member with a non-zero flag, or after it. All members make the call.
 * Members without an operand stay with the last part, whatever their flags. */
#define tier_group_split_at_heads(group, flag) tier_group_split_at(TIER_HERE, group, (flag) != 0, false)
#define tier_group_split_at_tails(group, flag) tier_group_split_at(TIER_HERE, group, (flag) != 0, true)

/* The `value`, of any type, of the member at position `from`. */
#define tier_warp_broadcast(group, value, from)                                                                        \
  __extension__({                                                                                                      \
    tier_group tier_among = (group);                                                                                   \
    tier_shuffle_at(TIER_HERE, tier_among.size, tier_among.members, value, tier_among.first + (from), true);           \
  })

TIER_DEVICE tier_group tier_group_of_lanes(tier_site site, int first, int lanes, int width) {
  tier_group group = {tier_lanes(first, lanes), first, tier_lane() - first, lanes, lanes, width, false, site};
  return group;
}

TIER_DEVICE tier_group tier_wave_at(tier_site site) {
  return tier_group_of_lanes(site, 0, tier_wave_size(), tier_wave_size());
}

TIER_DEVICE tier_group tier_warp_group_at(tier_site site, int width) {
  width = tier_clamp(width, 1, tier_wave_size());
  int first = (int)((unsigned)tier_lane() / (unsigned)width) * width;
  int present = tier_clamp(tier_block_threads() - (tier_thread_rank() - tier_lane()), 1, tier_wave_size());
  return tier_group_of_lanes(site, first, tier_clamp(present - first, 1, width), width);
}

TIER_DEVICE bool tier_is_power_of_two(int count) { return (count & (count - 1)) == 0; }

/* Whether the operands fill a width that is a power of two. */
TIER_DEVICE bool tier_group_is_full(tier_group group) {
  return !group.split && tier_is_power_of_two(group.width) && group.size == group.width;
}

/* Such a group again, in terms of its width alone, so that a constant width folds through the code. */
TIER_DEVICE tier_group tier_full_group(tier_group group) {
  return tier_group_of_lanes(group.site, tier_lane() & -group.width, group.width, group.width);
}

TIER_DEVICE tier_group tier_group_first_at(tier_site site, tier_group group, int valid) {
  group.size = tier_clamp(valid, 0, group.size);
  group.site = site;
  return group;
}

TIER_DEVICE tier_group tier_group_split_at(tier_site site, tier_group group, bool flag, bool at_tails) {
  bool cuts = flag && group.rank + at_tails < group.size;
  tier_mask heads = tier_ballot_at(site, group.size, group.members, cuts) << at_tails | (tier_mask)1 << group.first;
  tier_mask so_far = tier_lanes(0, tier_lane() + 1), later = heads & ~so_far;
  int first = tier_highest_lane(heads & so_far);
  int end = later ? tier_lowest_lane(later) : group.first + group.lanes;
  tier_group part = tier_group_of_lanes(site, first, end - first, group.width);
  if (!later) part.size -= group.lanes - group.size;
  part.split = true;
  return part;
}

#endif
