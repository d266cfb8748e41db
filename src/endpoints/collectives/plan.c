/* The memory of a plan. */
#include "endpoints/collectives/plan.h"

#include <stdlib.h>
#include <string.h>

/* A block begins with the link to the one before it. */
enum { BLOCK_HEADER = _Alignof(max_align_t) };

ep_plan *ep_plan_begin(ep_draft *draft, ep_comm *comm) {
  draft->plan = (ep_plan){.comm = comm,
                          .rank = comm->rank,
                          .size = comm->local->size,
                          .tag = EP_INTERNAL_TAG,
                          .capacity = EP_FIRST_STEPS,
                          .steps = draft->first_steps};
  return &draft->plan;
}

int ep_plan_open(ep_draft *draft, tier_ep_comm handle, ep_collective_tag tag) {
  ep_comm *comm = NULL;
  int code = ep_comm_find(handle, &comm);
  if (code == TIER_EP_SUCCESS)
    ep_plan_begin(draft, comm)->tag = (int)tag;
  else
    draft->plan = (ep_plan){0};
  return code;
}

void ep_plan_end(ep_plan *plan) {
  while (plan->scratch) {
    void *block = plan->scratch;
    plan->scratch = *(void **)block;
    free(block);
  }
  if (plan->capacity > EP_FIRST_STEPS) free(plan->steps);
}

ep_plan_step *ep_plan_grow(ep_plan *plan) {
  ep_plan_step *steps = plan->out_of_memory ? NULL : malloc(4 * (size_t)plan->capacity * sizeof *steps);
  if (!steps) {
    plan->out_of_memory = true;
    return plan->steps; /* the plan will not run */
  }
  memcpy(steps, plan->steps, (size_t)plan->count * sizeof *steps);
  if (plan->capacity > EP_FIRST_STEPS) free(plan->steps);
  plan->steps = steps;
  plan->capacity *= 4;
  return &steps[plan->count++];
}

char *ep_scratch(ep_plan *plan, int64_t bytes) {
  void **block = malloc(BLOCK_HEADER + (size_t)bytes);
  if (!block) {
    plan->out_of_memory = true;
    return NULL;
  }
  *block = plan->scratch;
  plan->scratch = block;
  return (char *)block + BLOCK_HEADER;
}

char *ep_scratch_items(ep_plan *plan, int64_t count) {
  const ep_type *type = plan->combiner.type;
  int64_t low = type->true_lb, high = low + type->true_extent, stride = (count > 0 ? count - 1 : 0) * type->extent;
  if (type->extent > type->true_extent) high = low + type->extent; /* a user's function may assign whole structs */
  if (type->lb < low && low - type->lb <= type->extent) low = type->lb;
  low = (low + (stride < 0 ? stride : 0)) & -(int64_t)BLOCK_HEADER;
  return ep_offset(ep_scratch(plan, high + (stride > 0 ? stride : 0) - low), -low);
}
