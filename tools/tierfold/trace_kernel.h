/* Template: the kernel for one built-in operator, or with TRACE_TABLE defined, its entry in the table. */
#ifdef TRACE_TABLE
{TIER_QUOTE(TIER_NAME), TIER_KERNEL_ADDRESS(TIER_NAMED(trace))},
#else
/* At each step the lower half of the threads takes in the upper half. */
static void TIER_NAMED(trace_halving)(TIER_TYPE item) {
  TIER_SHARED(TIER_TYPE, partial, TRACE_MAX_LANES);
  int thread = tier_lane();
  partial[thread] = item;
  for (int count = tier_block_threads(); count > 1;) {
    int half = 1 << tier_high_bit(count - 1);
    tier_block_barrier();
    if (thread + half < count) partial[thread] = TIER_OUTPUT(TIER_COMBINE(partial[thread], partial[thread + half]));
    if (thread < half) tier_note_from(thread + half < count ? thread + half : -1, "shared", partial[thread]);
    count = half;
  }
}

/* The two sides take turns. On each, every lane takes in the number of the side's first lane. */
static void TIER_NAMED(trace_branch)(TIER_TYPE item, TIER_TYPE limit) {
  tier_mask all = tier_lanes(0, tier_block_threads());
  tier_mask above = tier_ballot(all, item > limit), side = item > limit ? above : all & ~above;
  int first = tier_lowest_lane(side);
  if (item > limit) {
    tier_note("if", item);
    item = TIER_OUTPUT(TIER_COMBINE(tier_shuffle(side, item, first), item));
    tier_note("if: combine", item);
  } else {
    tier_note("else", item);
    item = TIER_OUTPUT(TIER_COMBINE(tier_shuffle(side, item, first), item));
    tier_note("else: combine", item);
  }
  tier_note("together", item);
}

TIER_KERNEL(TIER_NAMED(trace), trace_args, args, TRACE_MAX_LANES) {
  TIER_TYPE item, init;
  memcpy(&item, &args->values[tier_lane()], sizeof item);
  memcpy(&init, &args->init, sizeof init);
  tier_group group = tier_warp_group(args->width);
  tier_note("input", item);
  if (args->subject == TRACE_HALVING) TIER_NAMED(trace_halving)(item);
  if (args->subject == TRACE_BRANCH) TIER_NAMED(trace_branch)(item, init);
  if (args->subject == TRACE_REDUCE) tier_note("result", TIER_NAMED(warp_reduce)(group, item));
  if (args->subject != TRACE_SCAN) return;
  TIER_SCAN_RESULT scan = TIER_NAMED(warp_scan_after)(group, item, args->has_init ? &init : NULL);
  tier_note(args->exclusive ? "exclusive" : "inclusive", args->exclusive ? scan.exclusive : scan.inclusive);
}
#endif
