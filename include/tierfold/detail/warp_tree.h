/* Template: the two halves of a scan over a group, with the tree between them in registers.
 *
 * It takes TIER_NAME, TIER_TYPE, TIER_COMBINE and optionally TIER_IDENTITY, as collectives.h describes them,
 * and leaves them defined. Results are raw: NaNs are not yet canonical. */
#include "group.h"
#include "template.h"

#ifndef TIERFOLD_DETAIL_WARP_TREE_H
#define TIERFOLD_DETAIL_WARP_TREE_H
enum { TIER_BLOCK_LEVELS = 5, TIER_FEW_LEVELS = 3, TIER_FEW_BYTES = 16 };

/* The levels at which this lane has a left sibling. The first lane without an item has its own too. */
TIER_DEVICE unsigned tier_group_levels(tier_group group) {
  return !group.narrowed || group.rank <= group.size ? (unsigned)group.rank : 0;
}

/* The levels at which the block that `position` closes takes in a left sibling: its trailing one-bits. */
TIER_DEVICE unsigned tier_merged_levels(int position) { return (unsigned)position & ~((unsigned)position + 1); }

/* The position that closes the left half of the block around `position`. */
TIER_DEVICE int tier_left_half(int position, int level) { return (position | ((1 << level) - 1)) & ~(1 << level); }

#endif

/* A prefix, or none yet. Without one, `value` is TIER_IDENTITY if there is such a thing. */
typedef struct {
  TIER_TYPE value;
  bool present;
} TIER_NAMED(prefix);

typedef struct {
  TIER_TYPE left[TIER_WAVE_LEVELS + 1]; /* as template.h describes them */
  TIER_TYPE own;                        /* in the last lane of a group whose items fill a width of 2^k: their total */
  TIER_TYPE aggregate;                  /* in every lane; it means nothing if the group's size is 0 */
} TIER_NAMED(warp_tree);

TIER_DEVICE TIER_NAMED(prefix) TIER_NAMED(prefix_of)(TIER_TYPE value, bool present) {
#ifdef TIER_IDENTITY
  if (!present) value = TIER_IDENTITY;
#endif
  TIER_NAMED(prefix) prefix = {value, present};
  return prefix;
}

TIER_DEVICE TIER_NAMED(prefix) TIER_NAMED(append)(TIER_NAMED(prefix) prefix, TIER_TYPE block) {
#ifdef TIER_IDENTITY
  prefix.value = TIER_COMBINE(prefix.value, block);
#else
  if (prefix.present) block = TIER_COMBINE(prefix.value, block);
  prefix.value = block;
#endif
  prefix.present = true;
  return prefix;
}

/* Appends blocks[k] for each set bit k of `chosen`, largest first. `chosen` is at most `most`. */
TIER_DEVICE TIER_NAMED(prefix)
    TIER_NAMED(append_levels)(TIER_NAMED(prefix) prefix, const TIER_TYPE *blocks, int most, unsigned chosen) {
  bool present = prefix.present || chosen;
  TIER_GPU_UNROLL
  for (int k = TIER_WAVE_LEVELS; k >= 0; k--) {
    if (1 << k > most) continue;
#ifdef TIER_IDENTITY
    /* As a choice rather than a branch, nvcc makes this one predicated instruction. */
    TIER_TYPE longer = !prefix.present && 2 << k > most ? blocks[k] : TIER_COMBINE(prefix.value, blocks[k]);
    prefix.value = chosen >> k & 1 ? longer : prefix.value;
#else
    if (chosen >> k & 1) prefix = TIER_NAMED(append)(prefix, blocks[k]);
#endif
  }
  prefix.present = present;
  return prefix;
}

/* Fills in `left` and `own`, with one shuffle a level. The first lane without an item gets its siblings too. */
TIER_DEVICE void TIER_NAMED(warp_climb)(tier_group group, TIER_TYPE item, TIER_NAMED(warp_tree) * tree) {
  unsigned merged = tier_group_has_item(group) ? tier_merged_levels(group.rank) : 0;
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_WAVE_LEVELS; k++) {
    tree->left[k] = item;
    if (1 << k >= group.width) continue;
    /* A GPU needs no test for this: at its lowest clear bit a lane reads itself, and later ones go unused. */
    bool wanted = tier_group_levels(group) >> k & 1;
    int source = tier_group_left_half(group, k);
    tree->left[k] =
        tier_shuffle_at(group.site, group.size, group.callers, item, source, wanted, tier_group_window(group, k));
#ifdef TIER_IDENTITY
    /* Nor for this: a lane that has nothing to merge is not read again. */
    item = TIER_COMBINE(tree->left[k], item);
#else
    if (merged >> k & 1) item = TIER_COMBINE(tree->left[k], item);
#endif
    tier_note_at(group.site, "combine", item, merged >> k & 1);
  }
  tree->own = tree->left[TIER_WAVE_LEVELS] = item;
}

/* The value that the last lane with an item holds. */
TIER_DEVICE TIER_TYPE TIER_NAMED(warp_last)(tier_group group, TIER_TYPE value) {
  return tier_shuffle_at(group.site, group.size, group.callers, value, group.first + group.size - 1,
                         tier_group_has_any(group), TIER_MAX_WAVE);
}

/* The way up. All members call it. */
TIER_DEVICE TIER_NAMED(warp_tree) TIER_NAMED(warp_up)(tier_group group, TIER_TYPE item) {
  TIER_NAMED(warp_tree) tree;
  TIER_NAMED(warp_climb)(group, item, &tree);
  /* Only the last lane's fold is used. Taken from the size, its levels are often a constant. */
  unsigned levels = (unsigned)group.size;
#ifndef TIER_IDENTITY
  if (group.rank != group.size - 1) levels = 0;
#endif
  TIER_NAMED(prefix) none = TIER_NAMED(prefix_of)(item, false);
  TIER_TYPE total = TIER_NAMED(append_levels)(none, tree.left, group.width, levels).value;
  tier_note_at(group.site, "total", total, group.rank == group.size - 1);
  tree.aggregate = TIER_NAMED(warp_last)(group, total);
  tier_note_at(group.site, "aggregate", tree.aggregate, tier_group_has_any(group));
  return tree;
}

/* The way down: this lane's exclusive prefix, for ranks up to and including the group's size. It needs no
 * other lane. `prefix` is an initial value, or that of a longer array at a multiple of the size rounded up
 * to a power of two. */
TIER_DEVICE TIER_NAMED(prefix)
    TIER_NAMED(warp_down)(tier_group group, const TIER_NAMED(warp_tree) * tree, TIER_TYPE prefix, bool has_prefix) {
  return TIER_NAMED(append_levels)(TIER_NAMED(prefix_of)(prefix, has_prefix), tree->left, group.width - 1,
                                   tier_group_levels(group));
}

/* The inclusive prefix of a lane that has an item. Where the items fill a power of two, the last one's is
 * prefix + aggregate: in a longer array that block may have siblings of its own to merge with first. */
TIER_DEVICE TIER_TYPE TIER_NAMED(warp_down_inclusive)(tier_group group, const TIER_NAMED(warp_tree) * tree,
                                                      TIER_TYPE prefix, bool has_prefix) {
  unsigned levels = tier_group_has_item(group) ? (unsigned)group.rank + 1 : 0;
  return TIER_NAMED(append_levels)(TIER_NAMED(prefix_of)(prefix, has_prefix), tree->left, group.width, levels).value;
}
