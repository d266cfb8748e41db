/* Finds that every endpoint of a threads-only run is blocked, and says who waits for whom. */
#ifndef TIERFOLD_ENDPOINTS_ENGINE_DEADLOCK_H
#define TIERFOLD_ENDPOINTS_ENGINE_DEADLOCK_H

#include "endpoints/engine/wait.h"

/* Called now and then by a long sleep. It counts the wait as stuck, and if all are, marks and wakes them. True if the
 * wait is counted, and then ep_deadlock_leave() must come before its thread does anything else. */
bool ep_deadlock_check(ep_wait *wait);

/* Leaves the report as this thread's error, if the wait was marked. */
void ep_deadlock_leave(ep_wait *wait);

#endif
