/* Template: the two halves of a scan over a group, with the tree between them in registers.
 *
 * It takes TIER_NAME, TIER_TYPE, TIER_COMBINE and optionally TIER_IDENTITY, as collectives.h describes them,
 * and leaves them defined. Results are raw: NaNs are not yet canonical. */
#include "group.h"
#include "template.h"

/* A prefix, or none yet. Without one, `value` is TIER_IDENTITY if there is such a thing. */
typedef struct {
  TIER_TYPE value;
  bool present;
} TIER_NAMED(prefix);

typedef struct {
  TIER_TYPE left[TIER_WAVE_LEVELS]; /* the left sibling at each set bit of the rank */
  TIER_TYPE own;                    /* the aligned block that this lane's item closes */
  TIER_TYPE aggregate;              /* in every lane; it means nothing if the group's size is 0 */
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

/* Appends blocks[k] for each set bit k of `chosen`, largest first. There are blocks for sizes below `width`. */
TIER_DEVICE TIER_NAMED(prefix)
    TIER_NAMED(append_levels)(TIER_NAMED(prefix) prefix, const TIER_TYPE *blocks, int width, unsigned chosen) {
  bool present = prefix.present || chosen;
  TIER_UNROLL
  for (int k = TIER_WAVE_LEVELS - 1; k >= 0; k--)
    if (1 << k < width && (chosen >> k & 1)) prefix = TIER_NAMED(append)(prefix, blocks[k]);
  prefix.present = present;
  return prefix;
}

/* Fills in `left` and `own`, with one shuffle a level. The first lane without an item gets its siblings too. */
TIER_DEVICE void TIER_NAMED(warp_climb)(tier_group group, TIER_TYPE item, TIER_NAMED(warp_tree) * tree) {
  unsigned merged = tier_merged_levels(group.rank);
#ifndef TIER_IDENTITY
  if (group.rank >= group.size) merged = 0;
#endif
  TIER_UNROLL
  for (int k = 0; k < TIER_WAVE_LEVELS; k++) {
    tree->left[k] = item;
    if (1 << k >= group.width) continue;
    bool wanted = (group.rank >> k & 1) && group.rank <= group.size;
    int source = group.first + tier_sibling(group.rank, k);
    tree->left[k] = tier_shuffle_at(group.site, group.size, group.members, item, source, wanted);
    if (merged >> k & 1) item = TIER_COMBINE(tree->left[k], item);
    tier_note_at(group.site, "combine", item, (merged >> k & 1) && group.rank < group.size);
  }
  tree->own = item;
}

/* The value that the last lane with an item holds. */
TIER_DEVICE TIER_TYPE TIER_NAMED(warp_last)(tier_group group, TIER_TYPE value) {
  return tier_shuffle_at(group.site, group.size, group.members, value, group.first + group.size - 1, group.size > 0);
}

/* The way up. All members call it. */
TIER_DEVICE TIER_NAMED(warp_tree) TIER_NAMED(warp_up)(tier_group group, TIER_TYPE item) {
  TIER_NAMED(warp_tree) tree;
  TIER_NAMED(warp_climb)(group, item, &tree);
  /* Only the last lane's total is used. Taken from the size, its levels are often a constant. */
  unsigned earlier = tier_earlier_levels(group.size - 1);
#ifndef TIER_IDENTITY
  if (group.rank != group.size - 1) earlier = 0;
#endif
  TIER_TYPE total = tree.own;
  if (earlier) {
    TIER_NAMED(prefix) none = TIER_NAMED(prefix_of)(item, false);
    total = TIER_COMBINE(TIER_NAMED(append_levels)(none, tree.left, group.width, earlier).value, total);
  }
  tree.aggregate = TIER_NAMED(warp_last)(group, total);
  return tree;
}

/* The way down: this lane's exclusive prefix, for ranks up to and including the group's size. It needs no
 * other lane. `prefix` is an initial value, or that of a longer array at a multiple of the size rounded up
 * to a power of two. */
TIER_DEVICE TIER_NAMED(prefix)
    TIER_NAMED(warp_down)(tier_group group, const TIER_NAMED(warp_tree) * tree, TIER_TYPE prefix, bool has_prefix) {
  unsigned levels = group.rank <= group.size ? (unsigned)group.rank : 0;
  return TIER_NAMED(append_levels)(TIER_NAMED(prefix_of)(prefix, has_prefix), tree->left, group.width, levels);
}

/* The inclusive prefix of a lane that has an item. Where the items fill a power of two, the last one's is
 * prefix + aggregate: in a longer array that block may have siblings of its own to merge with first. */
TIER_DEVICE TIER_TYPE TIER_NAMED(warp_down_inclusive)(tier_group group, const TIER_NAMED(warp_tree) * tree,
                                                      TIER_TYPE prefix, bool has_prefix) {
  if (group.rank >= group.size) return tree->own;
  TIER_NAMED(prefix) before = TIER_NAMED(prefix_of)(prefix, has_prefix);
  before = TIER_NAMED(append_levels)(before, tree->left, group.width, tier_earlier_levels(group.rank));
  return TIER_NAMED(append)(before, tree->own).value;
}
