/* Template: the two halves of a scan over a block, with one item per thread. Include warp_tree.h first, with
 * the same parameters. They stay defined, and results are raw. */
#include "block_shape.h"

/* Shared memory for the way up. A barrier must come between two uses of it. */
typedef struct {
  alignas(16) alignas(TIER_TYPE) TIER_TYPE waves[1 << TIER_BLOCK_LEVELS]; /* one total per whole wave */
  TIER_TYPE tail[TIER_WAVE_LEVELS];                                       /* the blocks of a last, partial wave */
} TIER_NAMED(block_scratch);

typedef struct {
  TIER_NAMED(warp_tree) lanes;          /* the tree inside this thread's wave, without its aggregate */
  TIER_TYPE left[TIER_WAVE_LEVELS + 1]; /* the tree over the waves */
  TIER_TYPE aggregate;                  /* in every thread; it means nothing if no item is valid */
} TIER_NAMED(block_tree);

/* Both ways to join `whole` waves fill in the left halves of wave `index`, and the blocks that make up them all. */
TIER_DEVICE void TIER_NAMED(join_few_waves)(const TIER_TYPE *totals, int whole, int index, TIER_TYPE *left,
                                            TIER_TYPE *all) {
  enum { FEW = 1 << TIER_FEW_LEVELS };
  TIER_TYPE closed[FEW];
  TIER_GPU_UNROLL
  for (int i = 0; i < FEW; i++) closed[i] = totals[i];
  TIER_GPU_UNROLL
  for (int k = 0; k <= TIER_FEW_LEVELS; k++) {
    int span = 1 << k;
    left[k] = all[k] = closed[span - 1];
    TIER_GPU_UNROLL
    for (int i = span - 1; i + span < FEW; i += 2 * span) {
      if (index >= i) left[k] = closed[i];
      if (whole > i) all[k] = closed[i];
      if (i + span < whole) closed[i + span] = TIER_COMBINE(closed[i], closed[i + span]);
    }
  }
}

TIER_DEVICE void TIER_NAMED(join_many_waves)(tier_block block, TIER_TYPE *totals, int whole, int index, TIER_TYPE *left,
                                             TIER_TYPE *all) {
  int waves = tier_whole_waves(block.threads);
  if (block.rank < tier_wave_size() && whole > 1) {
    tier_group group = tier_group_first_at(block.site, tier_full_group(block.site, tier_wave_size()), whole);
    group.width = waves;
    TIER_NAMED(warp_tree) tree;
    TIER_NAMED(warp_climb)(group, totals[block.rank < whole ? block.rank : 0], &tree);
    /* Each total gives way to the block that it closes. */
    TIER_GPU_UNROLL
    for (int k = 1; k <= TIER_BLOCK_LEVELS; k++)
      if (block.rank < whole && tier_merged_levels(block.rank) + 1 == 1U << k) totals[block.rank] = tree.left[k];
  }
  tier_block_barrier_at(block.site, block.valid);
  TIER_GPU_UNROLL
  for (int k = 0; k <= TIER_BLOCK_LEVELS; k++) {
    if (1 << k > waves) continue;
    left[k] = totals[tier_left_half(index, k)];
    all[k] = totals[whole >> k & 1 ? tier_left_half(whole, k) : 0];
  }
}

/* The way up. All threads call it, and it holds one or two barriers. */
TIER_DEVICE TIER_NAMED(block_tree)
    TIER_NAMED(block_up)(tier_block block, TIER_NAMED(block_scratch) * scratch, TIER_TYPE item) {
  int wave_size = tier_wave_size(), index = tier_whole_waves(block.rank), waves = tier_whole_waves(block.threads);
  int valid = tier_block_items(block, 1), whole = tier_whole_waves(valid), rest = valid - whole * wave_size;
  tier_group wave = tier_block_wave(block);
  TIER_NAMED(block_tree) tree;
  TIER_NAMED(warp_climb)(wave, item, &tree.lanes);
  if (wave.size == wave_size && wave.rank == wave_size - 1) scratch->waves[index] = tree.lanes.own;
  if (rest && block.rank == valid - 1) {
    TIER_GPU_UNROLL
    for (int k = 0; k < TIER_WAVE_LEVELS; k++) scratch->tail[k] = tree.lanes.left[k];
  }
  tier_block_barrier_at(block.site, block.valid);

  TIER_TYPE all[TIER_WAVE_LEVELS + 1];
  TIER_GPU_UNROLL
  for (int k = 0; k <= TIER_WAVE_LEVELS; k++) tree.left[k] = all[k] = item;
  if (block.threads <= wave_size << TIER_FEW_LEVELS && sizeof(TIER_TYPE) <= TIER_FEW_BYTES)
    TIER_NAMED(join_few_waves)(scratch->waves, whole, index, tree.left, all);
  else
    TIER_NAMED(join_many_waves)(block, scratch->waves, whole, index, tree.left, all);

  TIER_NAMED(prefix) total = TIER_NAMED(append_levels)(TIER_NAMED(prefix_of)(item, false), all, waves, whole);
  if (rest) total = TIER_NAMED(append_levels)(total, scratch->tail, wave_size - 1, rest);
  tree.aggregate = total.value;
  tree.lanes.aggregate = item;
  return tree;
}

/* `prefix`, followed by the first `count` items. `count` is this thread's rank or the next, and at most `most`. */
TIER_DEVICE TIER_NAMED(prefix)
    TIER_NAMED(block_prefix)(const TIER_NAMED(block_tree) * tree, TIER_NAMED(prefix) prefix, int most, int count) {
  prefix = TIER_NAMED(append_levels)(prefix, tree->left, tier_whole_waves(most), tier_whole_waves(count));
  return TIER_NAMED(append_levels)(prefix, tree->lanes.left, tier_wave_size() - 1, count & (tier_wave_size() - 1));
}

/* The way down: this thread's exclusive prefix, for ranks up to and including the number of valid items. It
 * needs no other thread and no shared memory. `prefix` is as for tier_warp_down. */
TIER_DEVICE TIER_NAMED(prefix)
    TIER_NAMED(block_down)(tier_block block, const TIER_NAMED(block_tree) * tree, TIER_TYPE prefix, bool has_prefix) {
  int count = block.rank <= block.valid ? block.rank : 0;
  return TIER_NAMED(block_prefix)(tree, TIER_NAMED(prefix_of)(prefix, has_prefix), block.threads - 1, count);
}

/* The inclusive prefix of a thread that has an item, with the caveat of tier_warp_down_inclusive. */
TIER_DEVICE TIER_TYPE TIER_NAMED(block_down_inclusive)(tier_block block, const TIER_NAMED(block_tree) * tree,
                                                       TIER_TYPE prefix, bool has_prefix) {
  int count = block.rank < block.valid ? block.rank + 1 : 0;
  return TIER_NAMED(block_prefix)(tree, TIER_NAMED(prefix_of)(prefix, has_prefix), block.threads, count).value;
}
