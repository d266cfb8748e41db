/* The algorithms that move data. Unless a comment says otherwise they work within the rank's own group. They may end
 * with transfers pending. docs/endpoints.md counts their messages. */
#ifndef TIERFOLD_ENDPOINTS_COLLECTIVES_MOVES_H
#define TIERFOLD_ENDPOINTS_COLLECTIVES_MOVES_H

#include "endpoints/collectives/blocks.h"

/* Of both groups, on an intercommunicator. */
void ep_plan_barrier(ep_plan *plan);

void ep_plan_broadcast(ep_plan *plan, ep_buffer buffer, int root);

/* Rank 0 of each group sends the other its `out`, and tells its own group what it got. */
void ep_plan_swap(ep_plan *plan, ep_buffer out, ep_buffer in);

/* One message between the root and each rank of `group`, but for itself. `kind` is what the root does. */
void ep_plan_fan(ep_plan *plan, ep_step_kind kind, ep_group_choice group, const ep_blocks *blocks);

/* Up and down the tree. A rank needs only the blocks of its range, which follow one another and include its own. */
void ep_plan_gather_in_place(ep_plan *plan, const ep_blocks *blocks, int root);
void ep_plan_scatter_in_place(ep_plan *plan, const ep_blocks *blocks, int root);

/* Each rank has its own block in place, and gets all. */
void ep_plan_allgather_in_place(ep_plan *plan, const ep_blocks *blocks);

/* Sends each other rank of `group` its block of `out`, or `to_all` if `out` is NULL, and receives its block of `in`. */
void ep_plan_exchange(ep_plan *plan, ep_group_choice group, const ep_blocks *out, ep_buffer to_all,
                      const ep_blocks *in);

#endif
