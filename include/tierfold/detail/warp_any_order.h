/* Template: NVIDIA's shortcuts for 32-bit integers, where no grouping can change a bit. warp_calls.h includes it
 * when TIER_PTX_OP spells the operator. TIER_UNDO(total, x), if defined, takes an operand out again. */

/* For a group that has the wave to itself. */
TIER_DEVICE TIER_TYPE TIER_NAMED(warp_redux)(tier_group group, TIER_TYPE item) {
  if (!tier_group_has_item(group)) item = TIER_IDENTITY;
  asm volatile("redux.sync." TIER_PTX_OP " %0, %0, %1;" : "+r"(item) : "r"(group.callers));
  return item;
}

/* The shuffle itself says whether its source lies within the bound, so a round is two instructions. */
#define TIER_ROUND(direction, item, span, bound, callers)                                                              \
  asm volatile("{ .reg .pred inside; .reg .b32 other;"                                                                 \
               "  shfl.sync." direction ".b32 other|inside, %0, %1, %2, %3;"                                           \
               "  @inside " TIER_PTX_OP " %0, other, %0; }"                                                            \
               : "+r"(item)                                                                                            \
               : "r"(span), "r"(bound), "r"(callers))

TIER_DEVICE TIER_TYPE TIER_NAMED(warp_fold)(tier_group group, TIER_TYPE item) {
  TIER_GPU_UNROLL
  for (int span = 1; span < group.width; span *= 2)
    TIER_ROUND("down", item, span, group.first + group.size - 1, group.callers);
  return __shfl_sync(group.callers, item, group.first);
}

TIER_DEVICE TIER_NAMED(scan)
    TIER_NAMED(warp_prefixes)(tier_group group, TIER_TYPE item, TIER_TYPE init, bool has_init) {
  TIER_NAMED(scan) scan = {item, item, item};
  TIER_GPU_UNROLL
  for (int span = 1; span < group.width; span *= 2) TIER_ROUND("up", scan.inclusive, span, group.first, group.callers);
  scan.aggregate = TIER_NAMED(warp_last)(group, scan.inclusive);
  if (has_init) scan.inclusive = TIER_COMBINE(init, scan.inclusive);
#ifdef TIER_UNDO
  scan.exclusive = TIER_UNDO(scan.inclusive, item);
#else
  scan.exclusive = __shfl_up_sync(group.callers, scan.inclusive, 1);
  if (group.rank == 0) scan.exclusive = has_init ? init : TIER_IDENTITY;
#endif
  return scan;
}

#undef TIER_ROUND
