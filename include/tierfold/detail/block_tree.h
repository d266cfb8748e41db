/* Template: the two halves of a scan over a block, with one item per thread. Include warp_tree.h first, with
 * the same parameters. They stay defined, and results are raw. */
#include "block_shape.h"

/* Shared memory for the way up. A barrier must come between two uses of it. */
typedef struct {
  alignas(16) alignas(TIER_TYPE) TIER_TYPE waves[1 << TIER_BLOCK_LEVELS]; /* one total per whole wave */
  TIER_TYPE tail[TIER_WAVE_LEVELS];                                       /* the blocks of a last, partial wave */
} TIER_NAMED(block_scratch);

typedef struct {
  TIER_NAMED(warp_tree) lanes;      /* the tree inside this thread's wave, without its aggregate */
  TIER_TYPE left[TIER_WAVE_LEVELS]; /* the left sibling at each set bit of the wave's index */
  TIER_TYPE aggregate;              /* in every thread; it means nothing if no item is valid */
} TIER_NAMED(block_tree);

/* Both ways to join `whole` waves fill in the siblings of wave `index`, and those of wave `whole`. */
TIER_DEVICE void TIER_NAMED(join_few_waves)(const TIER_TYPE *totals, int whole, int index, TIER_TYPE *left,
                                            TIER_TYPE *all) {
  enum { FEW = 1 << TIER_FEW_LEVELS };
  TIER_TYPE closed[FEW];
  TIER_UNROLL
  for (int i = 0; i < FEW; i++) closed[i] = totals[i];
  TIER_UNROLL
  for (int k = 0; k <= TIER_FEW_LEVELS; k++) {
    int span = 1 << k;
    left[k] = all[k] = closed[span - 1];
    TIER_UNROLL
    for (int i = span - 1; i + span < FEW; i += 2 * span) {
      if (index > i) left[k] = closed[i];
      if (whole > i) all[k] = closed[i];
      if (i + span < whole) closed[i + span] = TIER_COMBINE(closed[i], closed[i + span]);
    }
  }
}

TIER_DEVICE void TIER_NAMED(join_many_waves)(tier_block block, TIER_TYPE *totals, int whole, int index, TIER_TYPE *left,
                                             TIER_TYPE *all) {
  int waves = tier_whole_waves(block.threads);
  if (block.rank < tier_wave_size() && whole > 1) {
    tier_group group = tier_group_first_at(block.site, tier_wave_at(block.site), whole);
    group.width = waves;
    TIER_NAMED(warp_tree) tree;
    TIER_NAMED(warp_climb)(group, totals[block.rank < whole ? block.rank : 0], &tree);
    if (block.rank < whole) totals[block.rank] = tree.own;
  }
  tier_block_barrier_at(block.site, block.valid);
  TIER_UNROLL
  for (int k = 0; k < TIER_BLOCK_LEVELS; k++) {
    if (1 << k > waves) continue;
    left[k] = totals[index >> k & 1 ? tier_sibling(index, k) : 0];
    all[k] = totals[whole >> k & 1 ? tier_sibling(whole, k) : 0];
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
  if (rest && index == whole && tier_closes_block_of(wave.rank, rest))
    scratch->tail[tier_closed_level(wave.rank)] = tree.lanes.own;
  tier_block_barrier_at(block.site, block.valid);

  TIER_TYPE all[TIER_WAVE_LEVELS];
  TIER_UNROLL
  for (int k = 0; k < TIER_WAVE_LEVELS; k++) tree.left[k] = all[k] = item;
  if (block.threads <= wave_size << TIER_FEW_LEVELS && sizeof(TIER_TYPE) <= TIER_FEW_BYTES)
    TIER_NAMED(join_few_waves)(scratch->waves, whole, index, tree.left, all);
  else
    TIER_NAMED(join_many_waves)(block, scratch->waves, whole, index, tree.left, all);

  TIER_NAMED(prefix) total = TIER_NAMED(append_levels)(TIER_NAMED(prefix_of)(item, false), all, waves + 1, whole);
  if (rest) total = TIER_NAMED(append_levels)(total, scratch->tail, wave_size, rest);
  tree.aggregate = whole == 1 << TIER_BLOCK_LEVELS ? scratch->waves[whole - 1] : total.value;
  tree.lanes.aggregate = item;
  return tree;
}

/* Appends this thread's left siblings at the set bits of `levels`, a part of its rank. */
TIER_DEVICE TIER_NAMED(prefix) TIER_NAMED(block_append_levels)(tier_block block, const TIER_NAMED(block_tree) * tree,
                                                               TIER_NAMED(prefix) prefix, unsigned levels) {
  int waves = tier_whole_waves(block.threads + tier_wave_size() - 1);
  prefix = TIER_NAMED(append_levels)(prefix, tree->left, waves, tier_whole_waves((int)levels));
  return TIER_NAMED(append_levels)(prefix, tree->lanes.left, tier_wave_size(), levels & (tier_wave_size() - 1));
}

/* The way down: this thread's exclusive prefix, for ranks up to and including the number of valid items. It
 * needs no other thread and no shared memory. `prefix` is as for tier_warp_down. */
TIER_DEVICE TIER_NAMED(prefix)
    TIER_NAMED(block_down)(tier_block block, const TIER_NAMED(block_tree) * tree, TIER_TYPE prefix, bool has_prefix) {
  unsigned levels = block.rank <= block.valid ? (unsigned)block.rank : 0;
  return TIER_NAMED(block_append_levels)(block, tree, TIER_NAMED(prefix_of)(prefix, has_prefix), levels);
}

/* The aligned block that this thread's item closes. The thread must have one. */
TIER_DEVICE TIER_TYPE TIER_NAMED(block_own)(tier_block block, const TIER_NAMED(block_tree) * tree) {
  TIER_TYPE own = tree->lanes.own;
  int merged = tier_whole_waves((int)tier_merged_levels(block.rank));
  TIER_UNROLL
  for (int k = 0; k < TIER_BLOCK_LEVELS; k++)
    if (tier_wave_size() << k < block.threads && (merged >> k & 1)) own = TIER_COMBINE(tree->left[k], own);
  return own;
}

/* The inclusive prefix of a thread that has an item, with the caveat of tier_warp_down_inclusive. */
TIER_DEVICE TIER_TYPE TIER_NAMED(block_down_inclusive)(tier_block block, const TIER_NAMED(block_tree) * tree,
                                                       TIER_TYPE prefix, bool has_prefix) {
  if (block.rank >= block.valid) return tree->lanes.own;
  TIER_NAMED(prefix) before = TIER_NAMED(prefix_of)(prefix, has_prefix);
  before = TIER_NAMED(block_append_levels)(block, tree, before, tier_earlier_levels(block.rank));
  return TIER_NAMED(append)(before, TIER_NAMED(block_own)(block, tree)).value;
}
