/* An endpoint: where the messages of one rank arrive. Its memory is never freed, only used again, so a thread that has
 * just finished a transfer may still wake its owner. */
#ifndef TIERFOLD_ENDPOINTS_ENGINE_ENDPOINT_H
#define TIERFOLD_ENDPOINTS_ENGINE_ENDPOINT_H

#include <pthread.h>

#include "endpoints/engine/lock.h"
#include "endpoints/engine/queues.h"
#include "endpoints/handle.h"

enum {
  EP_CELLS = 32,               /* more lets a sender run further ahead, and costs every endpoint memory */
  EP_CELL_PAYLOAD = 232,       /* a longer copy is allocated */
  EP_APART = 2 * EP_CACHE_LINE /* processors fetch lines in pairs */
};

/* A message of up to 40 bytes arrives in the one line that its receiver is watching. */
typedef struct {
  _Alignas(EP_APART) _Atomic uint32_t filled; /* the cell's position in the ring, plus one */
  int32_t size;
  ep_envelope envelope;
  union {
    char payload[EP_CELL_PAYLOAD];
    ep_message *allocated;
  };
} ep_cell;

/* The low bits of `tail`. They ride on the word that a sender changes anyway, so looking at them costs it nothing. */
enum {
  EP_ASLEEP = 1,    /* a thread needs waking for any event here */
  EP_NO_COPIES = 2, /* senders must wait for their receives */
  EP_TAIL_STEP = 4
};

/* The endpoints that one call of tier_ep_comm_create_endpoints() made in this process. */
typedef struct {
  int first, count;          /* their numbers */
  atomic_int open;           /* not yet closed */
  atomic_int active;         /* and not retired */
  atomic_bool has_outsiders; /* messages may come from other endpoints */
  bool one_thread_only;      /* MPI lets only `thread` drive them */
  pthread_t thread;
  bool short_of_cores;
  int cores_each; /* of those that this process may use, if all that may use them take alike */

  /* Under the lock of deadlock.c. */
  int stuck;
  int64_t surveyed; /* when the other threads were last looked at */
  uint64_t quiet;   /* what that gave */
  char report[1400];
} ep_run;

/* Kept by messages/request.c. */
typedef struct {
  ep_lock lock;
  struct ep_request *spares, *orphans; /* the second were freed while pending */
  int spare_count, orphan_count;
  atomic_int orphan_limit; /* at this many, those that have ended are looked for */
} ep_request_pool;

struct ep_endpoint {
  /* Senders write these. */
  _Alignas(EP_APART) _Atomic uint64_t tail;
  _Atomic uint64_t room_until; /* a stale head + EP_CELLS, which saves reading `head` */

  /* Waiters watch these, and they seldom change. */
  _Alignas(EP_APART) _Atomic uint32_t wakes;
  _Atomic(struct ep_shared_copy *) copy_to_share;
  ep_run *run;
  atomic_bool shared;      /* several threads may be in calls on it */
  atomic_bool sole_caller; /* its thread level says that they may not */
  bool retired;
  struct ep_wait *stuck; /* under the lock of deadlock.c */

  /* Whoever holds `lock` matches messages. That is nearly always the owner. */
  _Alignas(EP_APART) ep_lock lock;
  bool closed, refuses_copies;
  _Atomic uint64_t head;
  int64_t buffered; /* the cost of the unexpected copies */
  int64_t widened;  /* what it takes beyond EP_FLOOD_STEP, until the flood has gone */
  ep_queues queues;

  atomic_int communicators;
  ep_request_pool requests;

  ep_cell cells[EP_CELLS];
};

extern ep_endpoint *ep_endpoints[TIER_EP_MAX_ENDPOINTS];

/* Opens `count` > 0 endpoints with consecutive numbers. */
int ep_run_open(int count, ep_run **run);
void ep_endpoint_close(ep_endpoint *endpoint);

/* From now on it does not count among those that could end a deadlock. */
void ep_endpoint_retire(ep_endpoint *endpoint);

static inline bool ep_run_has(const ep_run *run, ep_address address) {
  return address.process == EP_HERE && address.endpoint >= run->first && address.endpoint < run->first + run->count;
}

static inline bool ep_may_drive(const ep_endpoint *endpoint) {
  return !endpoint->run->one_thread_only || pthread_equal(endpoint->run->thread, pthread_self());
}

int ep_cores(void);

/* Tells how many endpoints the run's processes have on this host. */
void ep_run_set_company(ep_run *run, int64_t endpoints);

extern atomic_int ep_runs_short_of_cores;

/* Whether some run has more of those than the host has cores. */
static inline bool ep_cores_are_short(void) {
  return atomic_load_explicit(&ep_runs_short_of_cores, memory_order_relaxed) > 0;
}

#endif
