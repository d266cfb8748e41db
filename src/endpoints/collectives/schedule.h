/* Carries plans out, at once or in the background. */
#ifndef TIERFOLD_ENDPOINTS_COLLECTIVES_SCHEDULE_H
#define TIERFOLD_ENDPOINTS_COLLECTIVES_SCHEDULE_H

#include "endpoints/collectives/plan.h"
#include "endpoints/engine/message.h"

/* Runs a plan, and ends it. */
int ep_plan_run(ep_plan *plan);

/* The bodies of the public calls. `code` is the outcome of planning. Both end the plan, and raise any failure. */
int ep_execute(ep_draft *draft, int code, const char *call);
int ep_launch(ep_draft *draft, int code, tier_ep_request *request, const char *call);

typedef struct ep_schedule ep_schedule;

/* Advances a launched one. `likeness` becomes done when it is, and until then resembles a transfer that it waits for.
 * True if it moved. */
bool ep_schedule_poll(ep_schedule *schedule, ep_transfer *likeness);

/* Of one that is done. */
int ep_schedule_result(const ep_schedule *schedule);
void ep_schedule_free(ep_schedule *schedule);

#endif
