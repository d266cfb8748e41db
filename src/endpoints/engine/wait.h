/* Waiting, which is also when progress is made:
 *
 *   ep_wait_begin(&wait);
 *   while (!finished() && ep_wait_step(&wait, a_pending_transfer)) continue;
 *   return ep_wait_end(&wait);
 *
 * A wait spins, then yields its core, and then sleeps. */
#ifndef TIERFOLD_ENDPOINTS_ENGINE_WAIT_H
#define TIERFOLD_ENDPOINTS_ENGINE_WAIT_H

#include "endpoints/engine/endpoint.h"

typedef struct ep_wait {
  unsigned turns; /* since something last happened */
  int64_t since;  /* when the clock was first read after that; 0 before */
  bool yielding;
  bool scattered;         /* the caller waits on other endpoints too, whose events do not wake it */
  ep_endpoint *announced; /* where the next step will sleep */
  uint32_t wakes;         /* of that endpoint, at the announcement */
  const ep_transfer *transfer;

  /* Under the lock of sleep.c. */
  ep_node in_sleepers;
  ep_endpoint *enlisted_at;

  /* Under the lock of deadlock.c. */
  ep_node in_stuck;
  int thread;

  atomic_bool deadlocked;
} ep_wait;

/* For a caller that has seen progress of its own. */
static inline void ep_wait_restart(ep_wait *wait) {
  wait->turns = 0;
  wait->since = 0;
  wait->yielding = false;
  wait->announced = NULL;
}

static inline void ep_wait_begin(ep_wait *wait) {
  ep_wait_restart(wait);
  wait->scattered = false;
  wait->enlisted_at = NULL;
  atomic_store_explicit(&wait->deadlocked, false, memory_order_relaxed);
}

/* Of `transfer` it reads only `done`, and what ep_prepare() set. False after a deadlock. */
bool ep_wait_step(ep_wait *wait, const ep_transfer *transfer);

/* Fails after a deadlock, with its report. */
int ep_wait_end(ep_wait *wait);

/* Progress without waiting, for the calls that test and probe. */
void ep_progress(ep_endpoint *endpoint);

/* Called when such a call finds nothing: a program that polls must let the ranks that share its core run. */
void ep_found_nothing(void);

int64_t ep_nanoseconds(void);

/* ---- sleep.c ---- */

/* Sleeps at wait->announced until it is woken. */
void ep_wait_sleep(ep_wait *wait);
void ep_wait_leave_sleepers(ep_wait *wait);

#endif
