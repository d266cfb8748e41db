/* Reduction operations, as the collectives see them. */
#ifndef TIERFOLD_ENDPOINTS_OP_H
#define TIERFOLD_ENDPOINTS_OP_H

#include "endpoints/datatype.h"
#include "endpoints/operations/loops.h"

/* An operation bound to a datatype. It stays good after the operation's handle is freed, and borrows the type. */
typedef struct {
  ep_type *type;
  tier_ep_user_function *user; /* NULL for a predefined operation */
  tier_ep_datatype handle;     /* what `user` is given */
  ep_loop *loop;               /* NULL for a type without data */
  ep_step step;
  bool integers;
  int per_basic;    /* what `loop` counts in a basic element */
  int64_t per_item; /* and in an item, if the items are one array of those; else 0 */
} ep_combiner;

/* Fails for a bad handle, or a predefined operation that the type does not have. */
int ep_combiner_bind(tier_ep_op op, tier_ep_datatype handle, ep_type *type, ep_combiner *combiner);

/* out = left + right, for `count` items, with the values of docs/order.md whatever the thread's float mode. The
 * pointers are origins of items, and may be TIER_EP_BOTTOM. `out` is `right` or overlaps neither. */
void ep_combine(const ep_combiner *combiner, void *out, const void *left, const void *right, int64_t count);

/* The same with no left operand: it copies, and gives NaNs their one form. */
void ep_store(const ep_combiner *combiner, void *out, const void *value, int64_t count);

#endif
