/* Template: the kernel for one built-in operator, or with TRACE_TABLE defined, its entry in the table. */
#ifdef TRACE_TABLE
{TIER_QUOTE(TIER_NAME), TIER_KERNEL_ADDRESS(TIER_NAMED(trace))},
#else
TIER_KERNEL(TIER_NAMED(trace), trace_args, args, TRACE_MAX_LANES) {
  TIER_TYPE item, init;
  memcpy(&item, &args->values[tier_lane()], sizeof item);
  memcpy(&init, &args->init, sizeof init);
  tier_group group = tier_warp_group(args->width);
  tier_note("input", item);
  if (!args->scan) {
    tier_note("result", TIER_NAMED(warp_reduce)(group, item));
    return;
  }
  TIER_SCAN_RESULT scan = TIER_NAMED(warp_scan_after)(group, item, args->has_init ? &init : NULL);
  tier_note(args->exclusive ? "exclusive" : "inclusive", args->exclusive ? scan.exclusive : scan.inclusive);
}
#endif
