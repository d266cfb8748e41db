/* Makes, starts, cancels and frees requests. An endpoint keeps used ones with their handle slots, so that the usual
 * request takes no allocation and no lock of the whole process. */
#include "endpoints/messages/request.h"

#include <stdlib.h>
#include <unistd.h>

#include "endpoints/engine/wait.h"
#include "endpoints/messages/buffered.h"
#include "endpoints/network/network.h"

enum {
  MOST_SPARES = 1024,
  FEW_ORPHANS = 16,
  MANY_ORPHANS = 4096,    /* about 1 MiB of requests */
  PATIENCE_NS = 20000000, /* longer slows a flood more, and also a program that needs that many */
  NAP_US = 50
};

ep_request ep_no_proc_request = {.transfer = {.done = true, .source = TIER_EP_PROC_NULL, .tag = TIER_EP_ANY_TAG},
                                 .kind = EP_RECEIVE,
                                 .active = true};

/* With the pool's lock. */
static void recycle(ep_request_pool *pool, ep_request *request) {
  ep_type_drop(request->side.buffer.type);
  if (pool->spare_count == MOST_SPARES) {
    ep_handle_delete(request->handle);
    free(request);
    return;
  }
  request->next = pool->spares;
  pool->spares = request;
  pool->spare_count++;
}

/* Recycles those that have ended, and counts the rest. */
static int reap_orphans(ep_request_pool *pool) {
  ep_acquire(&pool->lock);
  for (ep_request **place = &pool->orphans; *place;) {
    ep_request *orphan = *place;
    if (ep_is_done(&orphan->transfer)) {
      *place = orphan->next;
      pool->orphan_count--;
      recycle(pool, orphan);
    } else {
      place = &orphan->next;
    }
  }
  int left = pool->orphan_count;
  ep_release(&pool->lock);
  return left;
}

/* A limit that doubles keeps the cost of a request constant. From MANY_ORPHANS on, the caller waits for one to end,
 * but not for ever: a correct program may start any number before it lets the first be received. */
static void limit_orphans(ep_endpoint *endpoint) {
  ep_request_pool *pool = &endpoint->requests;
  int limit = pool->orphan_limit > MANY_ORPHANS ? pool->orphan_limit : MANY_ORPHANS, left = reap_orphans(pool);
  for (int64_t start = ep_nanoseconds(); left >= limit; left = reap_orphans(pool)) {
    if (ep_nanoseconds() - start > PATIENCE_NS) limit = left + MANY_ORPHANS;
    usleep(NAP_US);
    ep_network_poll(EP_SURVEY);
    ep_progress(endpoint);
  }
  pool->orphan_limit = 2 * left + FEW_ORPHANS < limit ? 2 * left + FEW_ORPHANS : limit;
}

static ep_request *take(ep_request_pool *pool) {
  ep_acquire(&pool->lock);
  ep_request *request = pool->spares;
  if (request) {
    pool->spares = request->next;
    pool->spare_count--;
  }
  ep_release(&pool->lock);
  if (request) {
    request->handle = ep_handle_renew(request->handle);
  } else if ((request = malloc(sizeof *request)) && !(request->handle = ep_handle_new(EP_REQUEST, request))) {
    free(request);
    return NULL;
  }
  return request;
}

int ep_request_new(ep_comm *comm, ep_request_kind kind, ep_side side, ep_request **made) {
  ep_request *request = take(&comm->endpoint->requests);
  if (!request) return EP_NO_MEMORY;
  ep_type_keep(side.buffer.type);
  request->schedule = NULL;
  request->comm = ep_comm_keep(comm);
  request->side = side;
  request->kind = kind;
  request->persistent = request->active = false;
  *made = request;
  return TIER_EP_SUCCESS;
}

void ep_request_delete(ep_request *request) {
  ep_comm *comm = request->comm;
  if (request == &ep_no_proc_request) return;
  ep_request_pool *pool = &comm->endpoint->requests;
  ep_handle_suspend(request->handle);
  ep_acquire(&pool->lock);
  bool at_limit = false;
  if (request->active && !ep_is_done(&request->transfer)) {
    request->next = pool->orphans;
    pool->orphans = request;
    at_limit = ++pool->orphan_count >= pool->orphan_limit;
  } else {
    recycle(pool, request);
  }
  ep_release(&pool->lock);
  if (at_limit) limit_orphans(comm->endpoint);
  ep_comm_drop(comm);
}

void ep_request_start_empty(ep_request *request) {
  ep_prepare_send(&request->transfer, request->comm, (ep_partner){.rank = TIER_EP_PROC_NULL}, ep_bytes(NULL, 0));
  request->active = true;
}

int ep_request_start(ep_request *request) {
  ep_side side = request->side;
  if (request->kind == EP_RECEIVE) {
    ep_prepare_receive(&request->transfer, request->comm, side.partner, side.buffer);
    ep_start_receive(&request->transfer);
  } else if (request->kind == EP_BUFFERED_SEND) {
    EP_TRY(ep_send_buffered(request->comm, side));
    ep_request_start_empty(request);
  } else {
    ep_prepare_send(&request->transfer, request->comm, side.partner, side.buffer);
    EP_TRY(ep_start_send(&request->transfer, request->kind == EP_SEND ? EP_STANDARD : EP_SYNCHRONOUS));
  }
  request->active = true;
  return TIER_EP_SUCCESS;
}

/* For the calls that a collective's request does not allow. */
static int find_point_to_point(const tier_ep_request *handle, ep_request **request) {
  EP_TRY(EP_GIVEN(handle));
  EP_TRY(ep_request_find(*handle, request));
  if ((*request)->kind == EP_COLLECTIVE)
    return EP_FAIL(REQUEST, "the request is a collective's, which can only be completed");
  return TIER_EP_SUCCESS;
}

static int restart(ep_request *request) {
  if (!request->persistent) return EP_FAIL(REQUEST, "the request is not persistent");
  if (request->active) return EP_FAIL(REQUEST, "the request is already active");
  return ep_request_start(request);
}

static int start(tier_ep_request *handle, const char *call) {
  ep_request *request = NULL;
  int code = find_point_to_point(handle, &request);
  if (!request) return ep_outcome(NULL, code, call);
  return ep_outcome(request->comm, code == TIER_EP_SUCCESS ? restart(request) : code, call);
}

int tier_ep_start(tier_ep_request *request) { return start(request, __func__); }

int tier_ep_startall(int count, tier_ep_request requests[]) {
  if (count < 0) EP_RETURN(NULL, EP_FAIL(COUNT, "the count %d is negative", count));
  for (int i = 0; i < count; i++) EP_TRY(start(requests ? &requests[i] : NULL, __func__));
  return TIER_EP_SUCCESS;
}

int tier_ep_cancel(tier_ep_request *request) {
  ep_request *self = NULL;
  int code = find_point_to_point(request, &self);
  EP_CHECK(self ? self->comm : NULL, code);
  if (self->active) ep_cancel(&self->transfer);
  return TIER_EP_SUCCESS;
}

int tier_ep_request_free(tier_ep_request *request) {
  ep_request *self = NULL;
  int code = find_point_to_point(request, &self);
  EP_CHECK(self ? self->comm : NULL, code);
  ep_request_delete(self);
  *request = TIER_EP_REQUEST_NULL;
  return TIER_EP_SUCCESS;
}

int tier_ep_test_cancelled(const tier_ep_status *status, int *flag) {
  EP_CHECK(NULL, EP_GIVEN(status));
  EP_CHECK(NULL, EP_GIVEN(flag));
  *flag = status->private_cancelled;
  return TIER_EP_SUCCESS;
}

int tier_ep_status_set_cancelled(tier_ep_status *status, int flag) {
  EP_CHECK(NULL, EP_GIVEN(status));
  status->private_cancelled = flag != 0;
  return TIER_EP_SUCCESS;
}
