/* Template: how a piece learns the blocks of the pieces before it.
 *
 * Each piece publishes its total. Totals form tiers: 32 of one tier make one of the next, which the
 * last of the 32 publishes. A piece then reads at most 31 totals from each tier, the digits of its
 * index in base 32, and no piece waits for another's prefix.
 *
 * A total travels as 32-bit words, each beside the launch's tag, so it needs no fence and no clearing. */

enum { TIER_OWN(words) = (sizeof(TIER_TYPE) + 3) / 4 };

/* The place of a segment's total number `index` in a tier: that of the tile that closes it. */
TIER_DEVICE uint64_t *TIER_OWN(total_at)(const tier_gpu_args *args, const tier_tile *tile, tier_piece piece, int tier,
                                         uint32_t index) {
  uint64_t first_tile = (uint64_t)tile->index - piece.index;
  int shift = TIER_FAN_LEVEL * tier;
  int64_t place =
      tier_totals_before(args->tiles, tier) + (int64_t)((first_tile + ((uint64_t)1 << shift) - 1) >> shift) + index;
  return args->ledger.totals + place * TIER_OWN(words);
}

TIER_DEVICE void TIER_OWN(post_total)(uint64_t *at, uint32_t tag, TIER_TYPE total) {
  uint32_t words[TIER_OWN(words)] = {0};
  __builtin_memcpy(words, &total, sizeof total);
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_OWN(words); i++) tier_store_relaxed(at + i, (uint64_t)tag << 32 | words[i]);
}

TIER_DEVICE void TIER_OWN(publish)(const tier_gpu_args *args, const tier_tile *tile, tier_piece piece, int tier,
                                   TIER_TYPE total) {
  uint64_t *at = TIER_OWN(total_at)(args, tile, piece, tier, piece.index >> TIER_FAN_LEVEL * tier);
  TIER_OWN(post_total)(at, tile->tag, total);
}

TIER_DEVICE TIER_TYPE TIER_OWN(await_total)(const uint64_t *at, uint32_t tag) {
  uint32_t words[TIER_OWN(words)];
  for (;;) {
    bool complete = true;
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_OWN(words); i++) {
      uint64_t word = tier_load_relaxed(at + i);
      words[i] = (uint32_t)word;
      complete &= word >> 32 == tag;
    }
    if (complete) break;
    tier_pause();
  }
  TIER_TYPE total;
  __builtin_memcpy(&total, words, sizeof total);
  return total;
}

/* Leaves in `blocks` one for each bit of `wanted`, which is the piece's index or its low digits.
 * Each wave takes a tier. All threads call it, and it ends with a barrier. */
TIER_DEVICE void TIER_OWN(gather_blocks)(const tier_gpu_args *args, TIER_OWN(shared) * shared, tier_piece piece,
                                         uint32_t wanted, bool is_last, TIER_TYPE total) {
  enum { FAN = 1 << TIER_FAN_LEVEL };
  tier_group all = tier_group_of_lanes(TIER_HERE, 0, FAN, FAN);
  TIER_NO_UNROLL
  for (int tier = tier_whole_waves(tier_thread()); all.rank < FAN && (uint64_t)wanted >> TIER_FAN_LEVEL * tier;
       tier += tier_whole_waves(TIER_GPU_THREADS)) {
    int digit = (int)(wanted >> TIER_FAN_LEVEL * tier) & (FAN - 1);
    uint32_t sibling = (piece.index >> TIER_FAN_LEVEL * tier) - (uint32_t)digit + (uint32_t)all.rank;
    TIER_TYPE item = total;
    if (all.rank < digit)
      item = TIER_OWN(await_total)(TIER_OWN(total_at)(args, &shared->tile, piece, tier, sibling), shared->tile.tag);
    /* The first tier closes before the barrier, or each group of pieces would wait for the last. */
    bool closes = !tier && digit == FAN - 1 && !is_last;
    TIER_OWN(warp_tree) tree;
    TIER_OWN(warp_climb)(tier_group_first(all, digit + closes), item, &tree);
    if (all.rank != digit) continue;
    if (closes) TIER_OWN(publish)(args, &shared->tile, piece, 1, tree.own);
    TIER_GPU_UNROLL
    for (int k = 0; k < TIER_FAN_LEVEL; k++)
      if (digit >> k & 1) shared->spare.blocks[TIER_FAN_LEVEL * tier + k] = tree.left[k];
  }
  tier_block_barrier();
}

/* Appends the blocks at the set bits of `levels`, largest first. */
TIER_DEVICE TIER_PREFIX TIER_OWN(append_blocks)(TIER_PREFIX prefix, const TIER_TYPE *blocks, uint32_t levels) {
  TIER_NO_UNROLL
  while (levels) {
    int level = tier_highest_lane(levels);
    prefix = TIER_OWN(append)(prefix, blocks[level]);
    levels ^= 1U << level;
  }
  return prefix;
}

typedef struct {
  TIER_PREFIX before;
  TIER_TYPE closed; /* for a whole piece: the aligned block that it closes, and the prefix after that */
  TIER_TYPE after;
} TIER_OWN(surroundings);

/* All threads call it. In a reduce, only the last piece gets its prefixes. */
TIER_DEVICE TIER_OWN(surroundings) TIER_OWN(look_back)(const TIER_OWN(args) * args, TIER_OWN(shared) * shared,
                                                       tier_piece piece, bool is_whole, bool is_last, TIER_TYPE total) {
  const tier_gpu_args *common = &args->common;
  if (!is_last && tier_thread() == 0) TIER_OWN(publish)(common, &shared->tile, piece, 0, total);
  int merged = tier_lowest_lane(~piece.index);
  bool needs_prefix = common->job.scan || is_last;
  if (!needs_prefix) merged -= merged % TIER_FAN_LEVEL;
  uint32_t lower = (1U << merged) - 1;
  uint32_t wanted = needs_prefix ? piece.index : lower;
  if (wanted) {
    tier_block_barrier(); /* the blocks lie where the block's own tree did */
    TIER_OWN(gather_blocks)(common, shared, piece, wanted, is_last, total);
  }

  TIER_OWN(surroundings) found;
  found.closed = total;
  TIER_NO_UNROLL
  for (int level = 1; level <= merged && is_whole; level++) {
    found.closed = TIER_COMBINE(shared->spare.blocks[level - 1], found.closed);
    if (level > TIER_FAN_LEVEL && level % TIER_FAN_LEVEL == 0 && !is_last && tier_thread() == 0)
      TIER_OWN(publish)(common, &shared->tile, piece, level / TIER_FAN_LEVEL, found.closed);
  }
  found.before = TIER_OWN(first_prefix)(args);
  found.after = total;
  if (!needs_prefix) return found;
  found.before = TIER_OWN(append_blocks)(found.before, shared->spare.blocks, wanted & ~lower);
  if (is_whole) found.after = TIER_OWN(append)(found.before, found.closed).value;
  found.before = TIER_OWN(append_blocks)(found.before, shared->spare.blocks, lower);
  return found;
}
