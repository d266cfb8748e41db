/* Groups: the runs of lanes that reduce or scan together. Logical warps, partial warps and segments are all groups. */
#ifndef TIERFOLD_DETAIL_GROUP_H
#define TIERFOLD_DETAIL_GROUP_H

#include "template.h"

/* Every member makes each call on its group. Other groups of the wave are free to be elsewhere.
 * Kernels may read `members`, `first`, `rank`, `lanes` and `size`. */
typedef struct tier_group {
  tier_mask members;
  int first; /* the lane of the first member */
  int rank;  /* this lane's position, from 0 */
  int lanes; /* how many members there are */
  int size;  /* how many of them, from the first, hold an operand */

  int width;         /* a bound on `lanes` that the compiler can often see, which sets the number of rounds */
  tier_mask callers; /* the mask for its shuffles: the members, or more lanes where that is safe and faster */
  bool full;         /* whether `size` is known to be `width`, and that a power of two */
  bool narrowed;     /* whether `size` may be less than `lanes` */
  bool split;        /* whether flags made it */
  bool mirrored;     /* whether its operands stand in reverse order */
  tier_site site;    /* where it was made, for the executor's reports */
} tier_group;

/* Cuts the wave into groups of `width` lanes, and gives this lane's. Lanes left over, at the end of the wave
 * or of the block, form a shorter one. The executor reports a width below 1 or above the wave size. */
#define tier_warp_group(width) tier_warp_group_at(TIER_HERE, width)

/* The whole wave, in a block whose size is a multiple of the wave size. It spares a test at run time. */
#define tier_wave() tier_full_group(TIER_HERE, tier_wave_size())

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
    tier_shuffle_at(TIER_HERE, tier_among.size, tier_among.callers, value, tier_among.first + (from), true,            \
                    TIER_MAX_WAVE);                                                                                    \
  })

TIER_DEVICE tier_group tier_group_of_lanes(tier_site site, int first, int lanes, int width) {
  tier_mask members = tier_lanes(first, lanes);
  int rank = tier_lane() - first;
  tier_group group = {members, first, rank, lanes, lanes, width, members, false, false, false, false, site};
  return group;
}

/* A GPU does not wait for lanes that were never launched, and a constant mask costs it nothing. */
TIER_DEVICE tier_mask tier_callers(__attribute__((unused)) tier_mask launched, __attribute__((unused)) tier_mask all) {
#ifdef TIER_PLATFORM_LOCKSTEP
  return launched;
#else
  return all;
#endif
}

TIER_DEVICE bool tier_is_power_of_two(int count) { return (count & (count - 1)) == 0; }

/* A full group in terms of its width alone, so that a constant width folds through the code. */
TIER_DEVICE tier_group tier_full_group(tier_site site, int width) {
  tier_group group = tier_group_of_lanes(site, tier_lane() & -width, width, width);
  group.full = true;
  return group;
}

TIER_DEVICE tier_group tier_warp_group_at(tier_site site, int width) {
  tier_require(site, width >= 1 && width <= tier_wave_size(), "the width of a group must be from 1 to the wave size");
  width = tier_clamp(width, 1, tier_wave_size());
  int first = (int)((unsigned)tier_lane() / (unsigned)width) * width;
  int present = tier_clamp(tier_block_threads() - (tier_thread_rank() - tier_lane()), 1, tier_wave_size());
  tier_group group = tier_group_of_lanes(site, first, tier_clamp(present - first, 1, width), width);
  group.callers = tier_callers(group.members, tier_lanes(first, tier_clamp(tier_wave_size() - first, 1, width)));
  /* Asked of the block and not of this wave, so that a GPU's compiler sees a branch that cannot diverge. */
  group.full = tier_is_power_of_two(width) && (tier_block_threads() & (width - 1)) == 0;
  return group;
}

TIER_DEVICE tier_group tier_group_first_at(tier_site site, tier_group group, int valid) {
  group.full = group.full && valid >= group.width;
  group.narrowed = true;
  group.size = tier_clamp(valid, 0, group.size);
  group.site = site;
  return group;
}

/* These are plain `true` to the compiler unless the group was narrowed. */
TIER_DEVICE bool tier_group_has_item(tier_group group) { return !group.narrowed || group.rank < group.size; }
TIER_DEVICE bool tier_group_has_any(tier_group group) { return !group.narrowed || group.size > 0; }

/* The last lane with an operand, or the first if there is none. */
TIER_DEVICE int tier_group_last(tier_group group) {
  return group.first + (tier_group_has_any(group) ? group.size - 1 : 0);
}

/* An aligned run of lanes that holds this lane and those it meets at a level of the tree. */
TIER_DEVICE int tier_group_window(tier_group group, int level) {
  return !group.split && tier_is_power_of_two(group.width) ? 2 << level : TIER_MAX_WAVE;
}

/* The lane that closes the left half of the block of 2^(level + 1) around this one. */
TIER_DEVICE int tier_group_left_half(tier_group group, int level) {
  return group.first + ((1 << level) - 1) + (group.rank & (TIER_MAX_WAVE - (2 << level)));
}

#ifndef TIER_PLATFORM_CUDA
TIER_DEVICE tier_mask tier_lanes_to_here(void) { return tier_lanes(0, tier_lane() + 1); }
TIER_DEVICE tier_mask tier_lanes_from_here(void) { return ~(tier_mask)0 << tier_lane(); }
#endif

TIER_DEVICE tier_group tier_group_split_at(tier_site site, tier_group group, bool flag, bool at_tails) {
  bool cuts = flag && (!group.narrowed || group.rank + at_tails < group.size);
  tier_mask votes = tier_ballot_at(site, group.size, group.callers, cuts);
  int group_last = group.first + group.lanes - 1;
  tier_mask heads = votes << at_tails | (tier_mask)1 << group.first;
  tier_mask tails = votes >> !at_tails | (tier_mask)1 << group_last;
  int first = tier_highest_lane(heads & tier_lanes_to_here());
  int last = tier_lowest_lane(tails & tier_lanes_from_here());
  tier_group part = tier_group_of_lanes(site, first, last + 1 - first, group.width);
  if (last == group_last) part.size -= group.lanes - group.size;
  part.narrowed = group.narrowed;
  part.split = true;
  return part;
}

/* The same group, for when tier_wave_is_together(): all groups of the wave then share each shuffle. */
TIER_DEVICE tier_group tier_group_in_step(tier_group group) {
  group.callers = tier_all_lanes();
  group.width = tier_wave_size();
  return group;
}

/* How many lanes read a row of a range: a power of two, so that rows are aligned blocks. */
TIER_DEVICE int tier_row_lanes(tier_group group) { return 1 << tier_high_bit(group.lanes); }

/* How many items this lane has of the row that `lanes` read, when `rest` are left of the range. */
TIER_DEVICE int tier_lane_items(tier_group group, int lanes, int rest) {
  if (group.full && rest >= lanes * TIER_RANGE_ITEMS) return TIER_RANGE_ITEMS;
  return group.rank < lanes ? tier_clamp(rest - group.rank * TIER_RANGE_ITEMS, 0, TIER_RANGE_ITEMS) : 0;
}

/* The group, narrowed to the lanes that have any. */
TIER_DEVICE tier_group tier_row_group(tier_group group, int lanes, int rest) {
  if (group.full && rest >= lanes * TIER_RANGE_ITEMS) return group;
  group.size = lanes;
  return tier_group_first_at(group.site, group, (rest + TIER_RANGE_ITEMS - 1) / TIER_RANGE_ITEMS);
}

#endif
