/* Template: a block's reduce and scan by its first wave alone, for blocks that tier_can_rake(). The other waves
 * only store an item and load a result, which is far less work than a tree in each. block_calls.h includes it. */

/* The items are read between the two barriers and the results after them, so calls may follow one another. */
typedef struct {
  alignas(16) alignas(TIER_TYPE) TIER_TYPE items[sizeof(TIER_TYPE) <= TIER_RAKE_BYTES ? TIER_RAKE_SLOTS : 1];
  TIER_TYPE totals[sizeof(TIER_TYPE) <= TIER_RAKE_BYTES ? TIER_MAX_WAVE : 1]; /* the last is the aggregate: a store by
                                                                                 all is quicker than a branch */
} TIER_NAMED(rake_memory);

/* Returns the raw aggregate. If `scanning`, also fills in the raw prefix before each item, and after the last. */
TIER_DEVICE TIER_TYPE TIER_NAMED(rake)(tier_block block, TIER_TYPE item, TIER_NAMED(prefix) init, bool scanning,
                                       TIER_TYPE *prefixes) {
  TIER_SHARED(TIER_NAMED(rake_memory), memory, 1);
  memory->items[tier_rake_slot(block.rank)] = item;
  tier_block_barrier_at(block.site, block.valid);
  if (block.rank < tier_wave_size()) {
    tier_group wave = tier_full_group(block.site, tier_wave_size());
    int count = tier_whole_waves(block.threads), first = tier_rake_slot(block.rank * count);
    TIER_TYPE closed[TIER_RAKE_WAVES], exclusive[TIER_RAKE_WAVES];
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_RAKE_WAVES; i++) closed[i] = exclusive[i] = item;
    TIER_TYPE total = TIER_NAMED(thread_up)(memory->items + first, count, TIER_RAKE_WAVES, closed);
    if (scanning) {
      TIER_NAMED(warp_tree) tree;
      TIER_NAMED(warp_climb)(wave, total, &tree);
      total = tree.own;
      TIER_NAMED(prefix) before = TIER_NAMED(warp_down)(wave, &tree, init.value, init.present);
      TIER_NAMED(thread_down)(closed, count, TIER_RAKE_WAVES, before, exclusive);
      TIER_GPU_UNROLL
      for (int i = 0; i < TIER_RAKE_WAVES; i++)
        if (i < count) prefixes[first + i] = exclusive[i];
    } else {
      total = TIER_NAMED(warp_total)(wave, total);
    }
    memory->totals[block.rank] = total;
    if (scanning && block.rank == tier_wave_size() - 1)
      prefixes[tier_rake_slot(block.threads)] = TIER_NAMED(append)(init, total).value;
  }
  tier_block_barrier_at(block.site, block.valid);
  return memory->totals[tier_wave_size() - 1];
}

TIER_DEVICE TIER_NAMED(scan) TIER_NAMED(rake_scan)(tier_block block, TIER_TYPE item, TIER_NAMED(prefix) init) {
  TIER_SHARED(TIER_NAMED(rake_memory), prefixes, 1);
  TIER_NAMED(scan) scan;
  scan.aggregate = TIER_NAMED(result)(TIER_NAMED(rake)(block, item, init, true, prefixes->items), true);
  scan.exclusive = TIER_NAMED(result)(prefixes->items[tier_rake_slot(block.rank)], init.present || block.rank > 0);
  scan.inclusive = TIER_NAMED(result)(prefixes->items[tier_rake_slot(block.rank + 1)], true);
  return scan;
}
