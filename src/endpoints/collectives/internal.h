/* The blocking collectives that the library makes for itself, within the rank's own group. They raise no error. */
#ifndef TIERFOLD_ENDPOINTS_COLLECTIVES_INTERNAL_H
#define TIERFOLD_ENDPOINTS_COLLECTIVES_INTERNAL_H

#include "endpoints/collectives/moves.h"
#include "endpoints/collectives/schedule.h"

static inline int ep_barrier(ep_comm *comm) {
  ep_draft draft;
  ep_plan_barrier(ep_plan_begin(&draft, comm));
  return ep_plan_run(&draft.plan);
}

static inline int ep_broadcast(ep_comm *comm, ep_buffer buffer, int root) {
  ep_draft draft;
  ep_plan_broadcast(ep_plan_begin(&draft, comm), buffer, root);
  return ep_plan_run(&draft.plan);
}

#endif
