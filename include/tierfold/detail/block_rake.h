/* Template: a block's reduce and scan by its first wave alone, for blocks that tier_can_rake(). The other waves
 * only store an item and load a result, which is far less work than a tree in each. block_calls.h includes it. */

/* The items are read between the two barriers and the results after them, so calls may follow one another. */
typedef struct {
  alignas(16) alignas(TIER_TYPE) TIER_TYPE slots[sizeof(TIER_TYPE) <= TIER_RAKE_BYTES ? TIER_RAKE_SLOTS : 1];
  TIER_TYPE totals[sizeof(TIER_TYPE) <= TIER_RAKE_BYTES ? TIER_MAX_WAVE : 2];
} TIER_NAMED(rake_memory);

/* Hands the items to the first wave. */
TIER_DEVICE TIER_NAMED(rake_memory) * TIER_NAMED(rake_items)(tier_block block, TIER_TYPE item) {
  TIER_SHARED(TIER_NAMED(rake_memory), memory, 1);
  memory->slots[tier_rake_slot(block.rank)] = item;
  tier_block_barrier_at(block.site, block.valid);
  return memory;
}

TIER_DEVICE TIER_TYPE TIER_NAMED(rake_reduce)(tier_block block, TIER_TYPE item) {
  /* The whole block waits for each shuffle, so the top level is left to every thread, unless redux does all at once. */
#ifdef TIER_PTX_OP
  enum { PARTS = 1 };
#else
  enum { PARTS = 2 };
#endif
  TIER_TYPE closed[TIER_RAKE_WAVES];
  TIER_NAMED(thread_fill)(closed, TIER_RAKE_WAVES, item);
  TIER_NAMED(rake_memory) *memory = TIER_NAMED(rake_items)(block, item);
  if (block.rank < tier_wave_size()) {
    int count = tier_whole_waves(block.threads);
    TIER_TYPE total =
        TIER_NAMED(thread_up)(memory->slots + tier_rake_slot(block.rank * count), count, TIER_RAKE_WAVES, closed);
    unsigned rank = (unsigned)block.rank, width = (unsigned)tier_wave_size() / PARTS;
    tier_group part = tier_full_group(block.site, (int)width);
    part.callers = tier_all_lanes();
    total = PARTS == 1 ? TIER_NAMED(warp_total)(part, total) : TIER_NAMED(warp_butterfly)(part, total);
    /* Only the first of each part is read, but a store by all is quicker than a branch. */
    memory->totals[PARTS == 1 ? rank : rank % width * PARTS + rank / width] = total;
  }
  tier_block_barrier_at(block.site, block.valid);
  return TIER_NAMED(result)(TIER_NAMED(thread_up)(memory->totals, PARTS, PARTS, closed), true);
}

TIER_DEVICE TIER_NAMED(scan) TIER_NAMED(rake_scan)(tier_block block, TIER_TYPE item, TIER_NAMED(prefix) init) {
  TIER_SHARED(TIER_NAMED(rake_memory), prefixes, 1); /* before each item, and after the last */
  TIER_NAMED(rake_memory) *memory = TIER_NAMED(rake_items)(block, item);
  if (block.rank < tier_wave_size()) {
    int count = tier_whole_waves(block.threads), first = tier_rake_slot(block.rank * count);
    TIER_TYPE closed[TIER_RAKE_WAVES], exclusive[TIER_RAKE_WAVES];
    TIER_NAMED(thread_fill)(closed, TIER_RAKE_WAVES, item);
    TIER_NAMED(thread_fill)(exclusive, TIER_RAKE_WAVES, item);
    tier_group wave = tier_full_group(block.site, tier_wave_size());
    TIER_NAMED(warp_tree) tree;
    TIER_NAMED(warp_climb)(wave, TIER_NAMED(thread_up)(memory->slots + first, count, TIER_RAKE_WAVES, closed), &tree);
    TIER_NAMED(prefix) before = TIER_NAMED(warp_down)(wave, &tree, init.value, init.present);
    TIER_NAMED(thread_down)(closed, count, TIER_RAKE_WAVES, before, exclusive);
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_RAKE_WAVES; i++)
      if (i < count) prefixes->slots[first + i] = exclusive[i];
    if (block.rank == tier_wave_size() - 1) {
      memory->totals[0] = tree.own;
      prefixes->slots[tier_rake_slot(block.threads)] = TIER_NAMED(append)(init, tree.own).value;
    }
  }
  tier_block_barrier_at(block.site, block.valid);
  TIER_NAMED(scan) scan;
  scan.exclusive = TIER_NAMED(result)(prefixes->slots[tier_rake_slot(block.rank)], init.present || block.rank > 0);
  scan.inclusive = TIER_NAMED(result)(prefixes->slots[tier_rake_slot(block.rank + 1)], true);
  scan.aggregate = TIER_NAMED(result)(memory->totals[0], true);
  return scan;
}
