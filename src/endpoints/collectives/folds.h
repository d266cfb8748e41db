/* The algorithms that combine data, within the rank's own group, and always by the tree of docs/order.md. They differ
 * only in which rank works out which node. Pointers are origins of items of the plan's combiner, and `in` may be `out`.
 */
#ifndef TIERFOLD_ENDPOINTS_COLLECTIVES_FOLDS_H
#define TIERFOLD_ENDPOINTS_COLLECTIVES_FOLDS_H

#include "endpoints/collectives/blocks.h"

/* `out` matters only at the root. */
void ep_plan_reduce(ep_plan *plan, const void *in, void *out, int64_t count, int root);

void ep_plan_allreduce(ep_plan *plan, const void *in, void *out, int64_t count);

/* The blocks of `in` follow one another. */
void ep_plan_reduce_scatter(ep_plan *plan, const ep_blocks *in, void *out);

/* Rank 0 has all of `blocks`, and each rank gets its own. */
void ep_plan_deal(ep_plan *plan, const ep_blocks *blocks, ep_buffer own);

void ep_plan_scan(ep_plan *plan, const void *in, void *out, int64_t count, bool exclusive);

#endif
