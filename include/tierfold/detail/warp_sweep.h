/* Template: the tree over the lanes of a group. All members make each call. */

/* The value that the last lane with an operand holds. */
TIER_CALL TIER_TYPE TIER_NAMED(warp_last)(tier_group group, TIER_TYPE value) {
  return tier_shuffle_at(group.site, group.size, group.callers, value, tier_group_last(group),
                         tier_group_has_any(group), TIER_MAX_WAVE);
}

/* The value of the lane before this one. The first lane gets nothing of use. */
TIER_CALL TIER_TYPE TIER_NAMED(warp_previous)(tier_group group, TIER_TYPE value) {
  return tier_shuffle_at(group.site, group.size, group.callers, value, tier_lane() - 1,
                         group.rank > 0 && tier_group_has_item(group), TIER_MAX_WAVE);
}

TIER_CALL void TIER_NAMED(warp_sweep_level)(tier_group group, int level, TIER_TYPE *items, int count, int valid) {
  bool takes = group.rank >> level & 1, wanted = takes && valid > 0;
  TIER_TYPE left = tier_shuffle_at(group.site, group.size, group.callers, items[count - 1],
                                   tier_group_left_half(group, level), wanted, tier_group_window(group, level));
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) {
    bool is_operand = i < valid || TIER_NAMED(traits)().takes_anything;
    items[i] = TIER_NAMED(join_if)(takes && is_operand, group.mirrored, left, items[i], items[i]);
  }
  tier_note_at(group.site, "combine", items[count - 1], wanted);
}

/* An inclusive scan in place, of `count` items in each lane, a power of two. This lane has `valid` operands. */
TIER_CALL void TIER_NAMED(warp_sweep)(tier_group group, TIER_TYPE *items, int count, int valid) {
  TIER_NAMED(thread_sweep)(group.mirrored, items, count, valid);
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_WAVE_LEVELS; k++)
    if (1 << k < group.width) TIER_NAMED(warp_sweep_level)(group, k, items, count, valid);
}

/* The total, in the first lane alone. Each lane adds up the lanes from itself on, so no source needs working out. */
TIER_CALL TIER_TYPE TIER_NAMED(warp_fold)(tier_group group, TIER_TYPE item) {
  if (TIER_HAS_REDUX && TIER_NAMED(traits)().redux && group.full && group.width == tier_wave_size())
    return tier_redux_wave(TIER_NAMED(traits)().redux, item);
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_WAVE_LEVELS; k++) {
    if (1 << k >= group.width) continue;
    bool wanted;
    TIER_TYPE right =
        tier_from_right_at(group.site, group.size, group.callers, item, 1 << k, tier_group_last(group), &wanted);
    /* In a full group, nothing that a lane takes from outside reaches the first. */
    bool is_harmless = group.full && TIER_NAMED(traits)().takes_anything;
    item = TIER_NAMED(join_if)(wanted || is_harmless, false, item, right, item);
    tier_note_at(group.site, "combine", item, wanted && group.rank % (2 << k) == 0);
  }
  return item;
}

TIER_CALL TIER_TYPE TIER_NAMED(warp_fold_to_all)(tier_group group, TIER_TYPE item) {
  item = TIER_NAMED(warp_fold)(group, item);
  item = tier_shuffle_at(group.site, group.size, group.callers, item, group.first, true, TIER_MAX_WAVE);
  tier_note_at(group.site, "broadcast", item, true);
  return item;
}

/* In a full group every lane can build the whole tree, which saves the broadcast. */
TIER_CALL TIER_TYPE TIER_NAMED(warp_butterfly)(tier_group group, TIER_TYPE item) {
  if (TIER_HAS_REDUX && TIER_NAMED(traits)().redux && group.width == tier_wave_size())
    return tier_redux_wave(TIER_NAMED(traits)().redux, item);
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_WAVE_LEVELS; k++) {
    if (1 << k >= group.width) continue;
    TIER_TYPE other = tier_swap_at(group.site, group.size, group.callers, item, 1 << k);
    bool is_right = !TIER_NAMED(traits)().commutes && group.rank >> k & 1;
    item = TIER_NAMED(combine)(is_right ? other : item, is_right ? item : other);
    tier_note_at(group.site, "combine", item, true);
  }
  return item;
}

/* The total in every member, by the shortest way that the group allows. */
TIER_CALL TIER_TYPE TIER_NAMED(warp_total)(tier_group group, TIER_TYPE item) {
  if (group.split && tier_wave_is_together()) return TIER_NAMED(warp_fold_to_all)(tier_group_in_step(group), item);
  if (group.full) return TIER_NAMED(warp_butterfly)(tier_full_group(group.site, group.width), item);
  return TIER_NAMED(warp_fold_to_all)(group, item);
}
