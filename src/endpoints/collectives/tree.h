/* The tree of docs/order.md over the ranks, which rooted collectives follow. Each node is a range of ranks, held by the
 * root if that is in it, and else by its first rank. For seven ranks and root 2:
 *
 *   ((0 1) (2 3)) ((4 5) 6)      2 has the children 4, 0 and 3
 */
#ifndef TIERFOLD_ENDPOINTS_COLLECTIVES_TREE_H
#define TIERFOLD_ENDPOINTS_COLLECTIVES_TREE_H

#include <stdbool.h>

static inline bool ep_is_power_of_two(int size) { return (size & (size - 1)) == 0; }

/* The length of the left operand, for a node of two or more: the largest power of two below its own. */
static inline int ep_left_size(int size) { return 1 << (31 - __builtin_clz((unsigned)size - 1)); }

typedef struct {
  int rank; /* that holds it */
  int first, size;
} ep_branch;

/* One rank's view. */
typedef struct {
  ep_branch up; /* the widest range that it holds, and its parent; -1 at the root */
  int children;
  ep_branch child[31]; /* from the top down */
} ep_tree;

static inline void ep_tree_of(ep_tree *tree, int rank, int size, int root) {
  ep_branch node = {root, 0, size};
  tree->up = (ep_branch){-1, 0, size};
  tree->children = 0;
  while (node.size > 1) {
    int middle = node.first + ep_left_size(node.size);
    ep_branch left = {node.first, node.first, middle - node.first}, right = {middle, middle, node.size - left.size};
    ep_branch kept = node.rank < middle ? left : right, given = node.rank < middle ? right : left;
    kept.rank = node.rank;
    if (rank == kept.rank) tree->child[tree->children++] = given;
    if (rank == given.rank) tree->up = (ep_branch){kept.rank, given.first, given.size};
    node = (rank < middle) == (node.rank < middle) ? kept : given;
  }
}

#endif
