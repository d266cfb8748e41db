/* Template: the tree over the lanes of a team. */

/* Climbs the trees of groups of 2^k lanes, for any k, in which this lane is number `rank`. Leaves `left` as
 * warp_climb() does. These operators commute, so both lanes of a pair can join it. */
TIER_DEVICE void TIER_OWN(climb_lanes)(TIER_TYPE item, int rank, TIER_TYPE *left) {
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_TEAM_LEVEL; k++) {
    TIER_TYPE other = tier_swap_at(TIER_HERE, TIER_NO_COUNT, TIER_WHOLE_TEAM, item, 1 << k);
    left[k] = rank >> k & 1 ? other : item;
    item = TIER_COMBINE(other, item);
  }
  left[TIER_TEAM_LEVEL] = item;
}

/* `prefix`, followed by the items of the group's first `count` lanes, which is this lane's rank or the next. */
TIER_DEVICE TIER_TYPE TIER_OWN(after_lanes)(TIER_TYPE prefix, const TIER_TYPE *left, int count) {
  return TIER_OWN(append_levels)(TIER_OWN(prefix_of)(prefix, true), left, TIER_TEAM, (unsigned)count).value;
}

/* In every lane: `prefix`, followed by the items of the team's first `count` lanes. */
TIER_DEVICE TIER_TYPE TIER_OWN(fold_team)(TIER_TYPE prefix, TIER_TYPE item, int count) {
  TIER_TYPE left[TIER_TEAM_LEVEL + 1];
  TIER_OWN(climb_lanes)(item, tier_thread(), left);
  return tier_from_lane(TIER_OWN(after_lanes)(prefix, left, count), (count - 1) & (TIER_TEAM - 1));
}
