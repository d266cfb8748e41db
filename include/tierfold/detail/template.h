/* What the collective templates share: their names, and the bit patterns that steer them.
 *
 * A prefix of n items is one aligned block per set bit of n, combined from the largest down. Position r
 * therefore needs the left sibling at each set bit of r. Its own item closes a block, which swallows the
 * siblings at r's trailing one-bits:
 *
 *   r = 5 = 101b    exclusive = left[2] + left[0]      own = left[0] + x      inclusive = left[2] + own */
#ifndef TIERFOLD_DETAIL_TEMPLATE_H
#define TIERFOLD_DETAIL_TEMPLATE_H

#include "../simt.h"

/* TIER_NAMED(warp_up) is tier_warp_up_NAME. */
#define TIER_NAMED(stem) TIER_JOIN(tier_##stem##_, TIER_NAME)

/* The siblings that the block closed by `position` takes in, and those that remain before it. */
TIER_DEVICE unsigned tier_merged_levels(int position) { return (unsigned)position & ~((unsigned)position + 1); }
TIER_DEVICE unsigned tier_earlier_levels(int position) { return (unsigned)position & ((unsigned)position + 1); }

/* The position that closes the left sibling at a level. */
TIER_DEVICE int tier_sibling(int position, int level) { return (position >> level << level) - 1; }

/* Whether `position` closes one of the blocks that make up the first `count` items. */
TIER_DEVICE bool tier_closes_block_of(int position, int count) {
  return position < count && count - (position + 1) <= (int)tier_merged_levels(position);
}

/* `count` is positive. */
TIER_DEVICE int tier_highest_bit(int64_t count) {
#ifdef TIER_PLATFORM_CUDA
  return 63 - __clzll(count);
#else
  return tier_highest_lane((tier_mask)count);
#endif
}

/* The level of the block that `position` closes. */
TIER_DEVICE int tier_closed_level(int position) { return tier_lowest_lane((tier_mask)position + 1); }

#endif
