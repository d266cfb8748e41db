/* What the collective templates share: their names, and the bit patterns that steer them.
 *
 * A prefix of n items is one aligned block per set bit of n, combined from the largest down. Position r keeps,
 * for each level k, the left half of the block of 2^(k+1) items around it. Where bit k of r is set, that is its
 * left sibling. At r's lowest clear bit, it is the block that r's own item closes. So both prefixes are folds:
 *
 *   r = 5 = 101b    exclusive = left[2] + left[0]        r + 1 = 110b    inclusive = left[2] + left[1] */
#ifndef TIERFOLD_DETAIL_TEMPLATE_H
#define TIERFOLD_DETAIL_TEMPLATE_H

#include "../simt.h"
#include "bits.h"

/* TIER_NAMED(warp_up) is tier_warp_up_NAME. */
#define TIER_NAMED(stem) TIER_JOIN(tier_##stem##_, TIER_NAME)

/* The levels at which the block that `position` closes takes in a left sibling: its trailing one-bits. */
TIER_DEVICE unsigned tier_merged_levels(int position) { return (unsigned)position & ~((unsigned)position + 1); }

/* The position that closes the left half of the block around `position`. */
TIER_DEVICE int tier_left_half(int position, int level) { return (position | ((1 << level) - 1)) & ~(1 << level); }

#endif
