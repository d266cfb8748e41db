/* Template: a block's total and sweep by its first wave alone, for blocks that tier_can_rake(). The other waves
 * only store an item and load a result, which is far less work than a tree in each. */

/* The items are read between the two barriers and the results after them, so calls may follow one another. */
typedef struct {
  alignas(16) alignas(TIER_TYPE) TIER_TYPE slots[sizeof(TIER_TYPE) <= TIER_RAKE_BYTES ? TIER_RAKE_SLOTS : 1];
} TIER_NAMED(rake_memory);

/* Hands the items to the first wave, and says if this is it. Lanes that are left over get those of the first. */
TIER_CALL bool TIER_NAMED(rake_items)(tier_block block, TIER_TYPE item, TIER_TYPE *raked) {
  TIER_SHARED(TIER_NAMED(rake_memory), memory, 1);
  memory->slots[tier_padded_slot(block.rank)] = item;
  tier_block_barrier_at(block.site, block.valid);
  if (block.rank >= tier_wave_size()) return false;
  int first = block.rank * TIER_RAKE_ITEMS;
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_RAKE_ITEMS; i++)
    raked[i] = memory->slots[tier_padded_slot(first < block.threads ? first : 0) + i];
  return true;
}

/* The whole block waits for each shuffle, so the top level is left to every thread, unless redux does all at once. */
TIER_CALL TIER_TYPE TIER_NAMED(rake_total)(tier_block block, TIER_TYPE item) {
  typedef struct {
    alignas(16) alignas(TIER_TYPE) TIER_TYPE halves[TIER_MAX_WAVE];
  } total_memory;
  TIER_SHARED(total_memory, memory, 1);
  bool at_once = TIER_HAS_REDUX && TIER_NAMED(traits)().redux;
  int width = at_once ? tier_wave_size() : tier_wave_size() / 2, size = block.threads / TIER_RAKE_ITEMS;
  TIER_TYPE raked[TIER_RAKE_ITEMS];
  if (TIER_NAMED(rake_items)(block, item, raked)) {
    TIER_TYPE total = TIER_NAMED(thread_total)(raked, TIER_RAKE_ITEMS, TIER_RAKE_ITEMS);
    tier_group lanes = tier_raking_lanes(block);
    lanes.width = width;
    /* Only the first of each half is read, but a store by all is quicker than a branch. */
    unsigned rank = (unsigned)block.rank, slot = at_once ? rank : rank % (unsigned)width * 2 + rank / (unsigned)width;
    memory->halves[slot] = TIER_NAMED(warp_fold)(lanes, total);
  }
  tier_block_barrier_at(block.site, block.valid);
  return TIER_NAMED(join_if)(size > width, false, memory->halves[0], memory->halves[1], memory->halves[0]);
}

TIER_CALL TIER_NAMED(ends) TIER_NAMED(rake_sweep)(tier_block block, TIER_TYPE *item, TIER_NAMED(tile) tile) {
  TIER_SHARED(TIER_NAMED(rake_memory), swept, 1);
  TIER_TYPE raked[TIER_RAKE_ITEMS];
  if (TIER_NAMED(rake_items)(block, *item, raked)) {
    tier_group lanes = tier_raking_lanes(block);
    TIER_NAMED(warp_sweep)(lanes, raked, TIER_RAKE_ITEMS, tier_group_has_item(lanes) ? TIER_RAKE_ITEMS : 0);
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_RAKE_ITEMS; i++)
      swept->slots[tier_padded_slot(block.rank * TIER_RAKE_ITEMS) + i] = raked[i];
    if (block.rank == lanes.size - 1) TIER_NAMED(push_tile)(tile, raked[TIER_RAKE_ITEMS - 1]);
  }
  tier_block_barrier_at(block.site, block.valid);
  *item = swept->slots[tier_padded_slot(block.rank)];
  TIER_NAMED(ends)
  ends = {swept->slots[tier_padded_slot(block.rank > 0 ? block.rank - 1 : 0)],
          swept->slots[tier_padded_slot(block.threads - 1)]};
  return ends;
}
