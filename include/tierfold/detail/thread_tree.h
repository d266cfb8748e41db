/* Template: the tree over the items of one thread. `count` is a power of two up to `most`, and `most` is a
 * constant, so that the arrays stay in registers. block_calls.h includes it. */

/* Compilers cannot tell that only the first `count` entries of these arrays are read. */
TIER_DEVICE void TIER_NAMED(thread_fill)(TIER_TYPE *array, int most, TIER_TYPE any) {
  TIER_GPU_UNROLL
  for (int i = 0; i < most; i++) array[i] = any;
}

/* Sets closed[i] to the aligned block that item i closes, and returns the last: the total. */
TIER_DEVICE TIER_TYPE TIER_NAMED(thread_up)(const TIER_TYPE *items, int count, int most, TIER_TYPE *closed) {
  TIER_TYPE total = items[0];
  TIER_GPU_UNROLL
  for (int i = 0; i < most; i++) {
    if (i >= count) continue;
    total = items[i];
    TIER_GPU_UNROLL
    for (int k = 0; k < TIER_REGISTER_LEVELS; k++)
      if (tier_merged_levels(i) >> k & 1) total = TIER_COMBINE(closed[i - (1 << k)], total);
    closed[i] = total;
  }
  return total;
}

/* Sets exclusive[i] to what comes before item i. The first means nothing if `before` is not present. */
TIER_DEVICE void TIER_NAMED(thread_down)(const TIER_TYPE *closed, int count, int most, TIER_NAMED(prefix) before,
                                         TIER_TYPE *exclusive) {
  exclusive[0] = before.value;
  TIER_GPU_UNROLL
  for (int i = 1; i < most; i++) {
    if (i >= count) continue;
    TIER_NAMED(prefix) earlier = {exclusive[i & (i - 1)], before.present || (i & (i - 1))};
    exclusive[i] = TIER_NAMED(append)(earlier, closed[i - 1]).value;
  }
}
