/* Sleeping on an endpoint, and waking its sleepers.
 *
 * A thread announces its sleep, looks once more at what it waits for, and then sleeps. Whoever changes that thing does
 * so first, and then looks for an announcement. One of the two sees the other. */
#ifndef TIERFOLD_ENDPOINTS_ENGINE_WAKE_H
#define TIERFOLD_ENDPOINTS_ENGINE_WAKE_H

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "endpoints/engine/endpoint.h"

/* False if a message is on its way through the ring. */
static inline bool ep_announce_sleep(ep_endpoint *endpoint, uint32_t *wakes) {
  *wakes = endpoint->wakes;
  return atomic_fetch_or(&endpoint->tail, EP_ASLEEP) / EP_TAIL_STEP == endpoint->head;
}

/* For less than a second. */
static inline void ep_sleep(ep_endpoint *endpoint, uint32_t wakes, int64_t nanoseconds) {
  struct timespec limit = {0, nanoseconds};
  syscall(SYS_futex, &endpoint->wakes, FUTEX_WAIT_PRIVATE, wakes, &limit, NULL, 0);
}

static inline void ep_wake(ep_endpoint *endpoint) {
  endpoint->wakes++;
  syscall(SYS_futex, &endpoint->wakes, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static inline void ep_notify(ep_endpoint *endpoint) {
  if ((endpoint->tail & EP_ASLEEP) && (atomic_fetch_and(&endpoint->tail, ~(uint64_t)EP_ASLEEP) & EP_ASLEEP))
    ep_wake(endpoint);
}

/* Ends a transfer that another thread may be waiting for. */
static inline void ep_finish(ep_transfer *transfer) {
  ep_endpoint *owner = transfer->owner;
  transfer->done = true;
  ep_notify(owner);
}

#endif
