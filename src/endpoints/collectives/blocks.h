/* A buffer that has a block for each rank, in any of MPI's ways to say where they lie. */
#ifndef TIERFOLD_ENDPOINTS_COLLECTIVES_BLOCKS_H
#define TIERFOLD_ENDPOINTS_COLLECTIVES_BLOCKS_H

#include "endpoints/collectives/plan.h"

typedef struct {
  char *base;
  ep_type *type; /* NULL: bytes */
  /* Blocks that follow one another: `each` items, and one more in the first `longer`; or up to starts[i + 1]. */
  int64_t each, longer;
  const int64_t *starts;
  /* Blocks that lie anywhere. With `types`, displacements are in bytes. */
  const int *counts, *displacements;
  const tier_ep_datatype *types;
} ep_blocks;

static inline bool ep_blocks_follow(const ep_blocks *blocks) { return !blocks->counts; }

/* The next three are for blocks that follow one another. This one counts in items. */
static inline int64_t ep_block_start(const ep_blocks *blocks, int index) {
  if (blocks->starts) return blocks->starts[index];
  return index * blocks->each + (index < blocks->longer ? index : blocks->longer);
}

static inline char *ep_block_origin(const ep_blocks *blocks, int index) {
  return ep_offset(blocks->base, ep_block_start(blocks, index) * (blocks->type ? blocks->type->extent : 1));
}

static inline ep_buffer ep_block_range(const ep_blocks *blocks, int first, int count) {
  int64_t items = ep_block_start(blocks, first + count) - ep_block_start(blocks, first);
  char *origin = ep_block_origin(blocks, first);
  return blocks->type ? ep_items(origin, items, blocks->type) : ep_bytes(origin, items);
}

ep_buffer ep_block(const ep_blocks *blocks, int index);

/* Scratch for the same blocks, packed one after another. */
ep_blocks ep_packed_like(ep_plan *plan, const ep_blocks *blocks, int count);

/* How a call gives its blocks: `count` each, or by `counts` and `displacements`, and by `type` or `types`. */
typedef struct {
  enum { EP_EVEN, EP_VARYING, EP_TYPED } form;
  const void *base;
  int count;
  tier_ep_datatype type;
  const int *counts, *displacements;
  const tier_ep_datatype *types;
} ep_layout;

static inline ep_layout ep_even(const void *base, int count, tier_ep_datatype type) {
  return (ep_layout){EP_EVEN, base, count, type, NULL, NULL, NULL};
}

static inline ep_layout ep_varying(const void *base, const int *counts, const int *displacements,
                                   tier_ep_datatype type) {
  return (ep_layout){EP_VARYING, base, 0, type, counts, displacements, NULL};
}

static inline ep_layout ep_typed(const void *base, const int *counts, const int *displacements,
                                 const tier_ep_datatype *types) {
  return (ep_layout){EP_TYPED, base, 0, TIER_EP_DATATYPE_NULL, counts, displacements, types};
}

/* Checks a layout with a block for each of the communicator's peers. */
int ep_check_blocks(const ep_plan *plan, ep_layout layout, ep_blocks *blocks);

/* What a rank does in a rooted call. On an intracommunicator the root is a member too. */
typedef struct {
  bool root, member;
} ep_role;

int ep_check_root(const ep_plan *plan, int root, ep_role *role);

#endif
