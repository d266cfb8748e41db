/* Template: the tree over the threads of a block. All threads make each call, and each has two barriers. The waves'
 * totals are read between them and the results after them, so calls may follow one another. */

typedef struct {
  TIER_TYPE totals[TIER_BLOCK_WAVES];
  TIER_TYPE closed[TIER_BLOCK_WAVES];    /* the aligned block of waves that each one closes */
  TIER_TYPE inclusive[TIER_BLOCK_WAVES]; /* their scan */
} TIER_NAMED(wave_memory);

TIER_CALL TIER_NAMED(wave_memory) * TIER_NAMED(waves)(void) {
  TIER_SHARED(TIER_NAMED(wave_memory), memory, 1);
  return memory;
}

/* The total of the first `used` waves' totals, which their first lanes hold. It means nothing if there are none. */
TIER_CALL TIER_TYPE TIER_NAMED(join_waves)(tier_block block, int used, TIER_TYPE total) {
  TIER_NAMED(wave_memory) *memory = TIER_NAMED(waves)();
  if (tier_lane() == 0) memory->totals[tier_whole_waves(block.rank)] = total;
  tier_block_barrier_at(block.site, block.valid);
  if (block.rank < tier_wave_size()) {
    total = memory->totals[block.rank < used ? block.rank : 0];
    total = TIER_NAMED(warp_fold)(tier_first_wave(block, used, tier_waves_of(block.threads)), total);
    if (block.rank == 0) memory->inclusive[0] = total;
  }
  tier_block_barrier_at(block.site, block.valid);
  return memory->inclusive[0];
}

/* The total of one item in each thread. */
TIER_CALL TIER_TYPE TIER_NAMED(block_total)(tier_block block, TIER_TYPE item) {
  if (tier_can_rake(block, sizeof item)) return TIER_NAMED(rake_total)(block, item);
  int used = tier_waves_of(tier_block_items(block, 1));
  return TIER_NAMED(join_waves)(block, used, TIER_NAMED(warp_fold)(tier_block_wave(block), item));
}

/* The first wave scans the totals of the `used` waves. */
TIER_CALL void TIER_NAMED(sweep_waves)(tier_block block, int used, TIER_NAMED(tile) tile) {
  TIER_NAMED(wave_memory) *memory = TIER_NAMED(waves)();
  tier_group group = tier_first_wave(block, used, tier_waves_of(block.threads));
  TIER_TYPE total = memory->totals[block.rank < used ? block.rank : 0], closed = total;
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_WAVE_LEVELS; k++) {
    if (1 << k >= group.width) continue;
    TIER_NAMED(warp_sweep_level)(group, k, &total, 1, block.rank < used);
    if (((block.rank + 1) & ((2 << k) - 1)) == 0) closed = total;
  }
  if (block.rank >= used) return;
  memory->closed[block.rank] = closed;
  memory->inclusive[block.rank] = total;
  if (block.rank == used - 1) TIER_NAMED(push_tile)(tile, total);
}

/* An inclusive scan in place, of `count` items in each thread, a power of two. There is at least one operand. */
TIER_CALL TIER_NAMED(ends)
    TIER_NAMED(block_sweep)(tier_block block, TIER_TYPE *items, int count, TIER_NAMED(tile) tile) {
  if (count == 1 && tier_can_rake(block, sizeof *items)) return TIER_NAMED(rake_sweep)(block, items, tile);
  TIER_NAMED(wave_memory) *memory = TIER_NAMED(waves)();
  tier_block holders = tier_block_by_thread(block, count);
  tier_group wave = tier_block_wave(holders);
  int valid = tier_own_items(block, count), index = tier_whole_waves(block.rank);
  int used = tier_waves_of(tier_block_items(holders, 1));
  bool has_any = tier_group_has_any(wave);
  if (has_any) TIER_NAMED(warp_sweep)(wave, items, count, valid);
  if (wave.rank == wave.size - 1) memory->totals[index] = TIER_NAMED(last_operand)(items, count, valid);
  tier_block_barrier_at(block.site, block.valid);
  if (block.rank < tier_wave_size()) TIER_NAMED(sweep_waves)(block, used, tile);
  tier_block_barrier_at(block.site, block.valid);

  TIER_NAMED(ends) ends = {items[0], memory->inclusive[used - 1]};
  if (!has_any) return ends;
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_WAVE_LEVELS; k++)
    if (1 << k < tier_waves_of(block.threads) && index >> k & 1)
      TIER_NAMED(prepend)(block.mirrored, memory->closed[(index >> k << k) - 1], items, count, valid);
  ends.before = TIER_NAMED(warp_previous)(wave, items[count - 1]);
  if (wave.rank == 0 && index > 0) ends.before = memory->inclusive[index - 1];
  return ends;
}

/* The same for a `count` that is no power of two, so that threads' items straddle the tree's blocks. They are dealt
 * out anew through shared memory, to fewer threads. */
TIER_CALL TIER_NAMED(ends) TIER_NAMED(sweep_staged)(tier_block block, TIER_TYPE *items, int count) {
  TIER_TYPE *stage = (TIER_TYPE *)tier_block_stage(), dealt[TIER_REGISTER_ITEMS];
  int more = tier_power_of_two_from(count), run = count & -count, first = block.rank * count;
  block.valid = tier_block_items(block, count);
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) stage[tier_padded_slot(first + i - i % run) + i % run] = items[i];
  tier_block_barrier_at(block.site, block.valid);
  bool is_dealt = block.rank * more < block.valid;
  TIER_TYPE *hand = stage + tier_padded_slot(is_dealt ? block.rank * more : 0);
  int held = block.threads * count % more ? block.threads * count - block.rank * more : more;
  TIER_GPU_UNROLL
  for (int i = 0; i < more; i++) dealt[i] = i < held ? hand[i] : items[0];
  TIER_NAMED(ends) ends = TIER_NAMED(block_sweep)(block, dealt, more, TIER_NAMED(tile_of)(NULL, 0));
  TIER_GPU_UNROLL
  for (int i = 0; i < more; i++)
    if (is_dealt && i < held) hand[i] = dealt[i];
  tier_block_barrier_at(block.site, block.valid);
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) items[i] = stage[tier_padded_slot(first + i - i % run) + i % run];
  ends.before = stage[tier_padded_slot(first > 0 ? first - 1 : 0)];
  tier_block_barrier_at(block.site, block.valid);
  return ends;
}

/* The same for any `count`, where grouping changes no bit: only the threads' totals go through the tree. */
TIER_CALL TIER_NAMED(ends)
    TIER_NAMED(sweep_regrouped)(tier_block block, TIER_TYPE *items, int count, TIER_NAMED(tile) tile) {
  int valid = tier_own_items(block, count);
  TIER_GPU_UNROLL
  for (int i = 1; i < count; i++) TIER_NAMED(prepend)(false, items[i - 1], &items[i], 1, valid - i);
  TIER_TYPE total = TIER_NAMED(last_operand)(items, count, valid);
  TIER_NAMED(ends) ends = TIER_NAMED(block_sweep)(tier_block_by_thread(block, count), &total, 1, tile);
  if (block.rank > 0) TIER_NAMED(prepend)(false, ends.before, items, count, valid);
  return ends;
}
