/* The calls that wait for requests, or test them. Each is a search for one or for all, and then a harvest. */
#include "endpoints/collectives/schedule.h"
#include "endpoints/engine/mailbox.h"
#include "endpoints/engine/wait.h"
#include "endpoints/messages/request.h"

/* The requests of one call, and the first failure among them. */
typedef struct {
  int count;
  tier_ep_request *handles;
  int code;
  ep_comm *culprit; /* held, because its request may have been its last user */
} batch;

static int check(const batch *self) {
  const tier_ep_request *requests = self->handles;
  if (self->count < 0) return EP_FAIL(COUNT, "the count %d is negative", self->count);
  if (self->count > 0) EP_TRY(EP_GIVEN(requests));
  ep_request *request = NULL;
  for (int i = 0; i < self->count; i++)
    if (requests[i]) EP_TRY(ep_request_find(requests[i], &request));
  return TIER_EP_SUCCESS;
}

/* NULL for a null or inactive one. */
static ep_request *active(const batch *self, int index) {
  ep_request *request = ep_request_of(self->handles[index]);
  return request && request->active ? request : NULL;
}

static void fail(batch *self, ep_request *request, int code) {
  if (self->code != TIER_EP_SUCCESS || code == TIER_EP_SUCCESS) return;
  self->code = code;
  self->culprit = ep_comm_keep(request->comm);
}

static int conclude(batch *self, const char *call) {
  if (self->code == TIER_EP_SUCCESS) return TIER_EP_SUCCESS;
  ep_raise(self->culprit, self->code, call);
  ep_comm_drop(self->culprit);
  return self->code;
}

static bool is_complete(ep_request *request, ep_wait *wait) {
  if (request->schedule && ep_schedule_poll(request->schedule, &request->transfer)) ep_wait_restart(wait);
  return ep_is_done(&request->transfer);
}

/* Looks once at the requests from *index on. It stops at the first that is complete, or with `all` at the first that is
 * not. Returns a pending one if the search must go on. */
static ep_request *scan(const batch *self, bool all, int *index, ep_wait *wait) {
  ep_request *pending = NULL;
  for (int i = all ? *index : 0; i < self->count; i++) {
    ep_request *request = active(self, i);
    if (!request) continue;
    if (pending && request->comm && request->comm->endpoint != pending->comm->endpoint) {
      wait->scattered = true;
      ep_drain(request->comm->endpoint);
    }
    *index = i;
    if (is_complete(request, wait) != all) return all ? request : NULL;
    /* A wait looks at the network more often when its transfer leaves the process. */
    if (!all && (!pending || (pending->transfer.peer.process == EP_HERE && request->transfer.peer.process != EP_HERE)))
      pending = request;
  }
  *index = TIER_EP_UNDEFINED;
  return pending;
}

/* Whether one request is complete, or all are. Without `all`, *index is that one, or TIER_EP_UNDEFINED if none is
 * active. */
static bool search(batch *self, bool all, bool waits, int *index) {
  ep_wait wait;
  ep_wait_begin(&wait);
  *index = 0;
  ep_request *pending = scan(self, all, index, &wait);
  if (!pending) return true;
  if (waits) {
    while (ep_wait_step(&wait, &pending->transfer) && (pending = scan(self, all, index, &wait))) continue;
    int code = ep_wait_end(&wait);
    if (pending) fail(self, pending, code);
    return !pending;
  }
  ep_progress(pending->comm->endpoint);
  if (!scan(self, all, index, &wait)) return true;
  ep_found_nothing();
  return false;
}

static void set_empty(tier_ep_status *status) {
  if (status) *status = (tier_ep_status){.source = TIER_EP_ANY_SOURCE, .tag = TIER_EP_ANY_TAG};
}

static int report(batch *self, ep_request *request, tier_ep_status *status) {
  if (!request) {
    set_empty(status);
    return TIER_EP_SUCCESS;
  }
  int code = ep_result(&request->transfer, status);
  if (request->schedule) code = ep_schedule_result(request->schedule);
  fail(self, request, code);
  return code;
}

static int harvest(batch *self, int index, tier_ep_status *status) {
  ep_request *request = active(self, index);
  int code = report(self, request, status);
  if (request && request->persistent) {
    request->active = false;
  } else if (request) {
    if (request->schedule) ep_schedule_free(request->schedule);
    ep_request_delete(request);
    self->handles[index] = TIER_EP_REQUEST_NULL;
  }
  return code;
}

/* Into statuses[n], the next of several. Their error fields are written only once one has failed. */
static void harvest_next(batch *self, int index, tier_ep_status *statuses, int n) {
  int code = harvest(self, index, statuses ? &statuses[n] : NULL);
  if (self->code == TIER_EP_SUCCESS) return;
  if (statuses) {
    for (int i = 0; self->code != TIER_EP_ERR_IN_STATUS && i < n; i++) statuses[i].error = TIER_EP_SUCCESS;
    statuses[n].error = code;
  }
  self->code = TIER_EP_ERR_IN_STATUS;
}

/* In the next three, a NULL `flag` or a true `waits` makes a wait of the test. */

static int complete_any(batch self, int *index, int *flag, tier_ep_status *status, const char *call) {
  EP_TRY(ep_outcome(NULL, index ? check(&self) : EP_GIVEN(index), call));
  bool found = search(&self, false, !flag, index);
  if (flag) *flag = found;
  if (found && *index == TIER_EP_UNDEFINED) set_empty(status);
  if (found && *index != TIER_EP_UNDEFINED) harvest(&self, *index, status);
  return conclude(&self, call);
}

static int complete_all(batch self, int *flag, tier_ep_status *statuses, const char *call) {
  EP_TRY(ep_outcome(NULL, check(&self), call));
  int index = 0;
  bool found = search(&self, true, !flag, &index);
  if (flag) *flag = found;
  for (int i = 0; found && i < self.count; i++) harvest_next(&self, i, statuses, i);
  return conclude(&self, call);
}

static int complete_some(batch self, bool waits, int *outcount, int *indices, tier_ep_status *statuses,
                         const char *call) {
  EP_TRY(ep_outcome(NULL, outcount ? check(&self) : EP_GIVEN(outcount), call));
  if (self.count > 0) EP_TRY(ep_outcome(NULL, EP_GIVEN(indices), call));
  /* All that has arrived is to be reported, not just what was already matched. */
  for (int i = 0; i < self.count; i++) {
    ep_request *request = active(&self, i);
    if (!request || ep_is_done(&request->transfer)) continue;
    ep_progress(request->comm->endpoint);
    break;
  }
  int first = 0;
  bool found = search(&self, false, waits, &first);
  *outcount = found && first == TIER_EP_UNDEFINED ? TIER_EP_UNDEFINED : 0;
  ep_wait unused;
  for (int i = first; first != TIER_EP_UNDEFINED && i < self.count; i++) {
    ep_request *request = active(&self, i);
    if (!request || !is_complete(request, &unused)) continue;
    indices[*outcount] = i;
    harvest_next(&self, i, statuses, (*outcount)++);
  }
  return conclude(&self, call);
}

int ep_complete_one(tier_ep_request *request, int *flag, tier_ep_status *status, const char *call) {
  int index = 0;
  return complete_any((batch){.count = 1, .handles = request}, &index, flag, status, call);
}

int tier_ep_wait(tier_ep_request *request, tier_ep_status *status) {
  return ep_complete_one(request, NULL, status, __func__);
}

int tier_ep_test(tier_ep_request *request, int *flag, tier_ep_status *status) {
  EP_CHECK(NULL, EP_GIVEN(flag));
  return ep_complete_one(request, flag, status, __func__);
}

int tier_ep_waitany(int count, tier_ep_request requests[], int *index, tier_ep_status *status) {
  return complete_any((batch){.count = count, .handles = requests}, index, NULL, status, __func__);
}

int tier_ep_testany(int count, tier_ep_request requests[], int *index, int *flag, tier_ep_status *status) {
  EP_CHECK(NULL, EP_GIVEN(flag));
  return complete_any((batch){.count = count, .handles = requests}, index, flag, status, __func__);
}

int tier_ep_waitall(int count, tier_ep_request requests[], tier_ep_status *statuses) {
  return complete_all((batch){.count = count, .handles = requests}, NULL, statuses, __func__);
}

int tier_ep_testall(int count, tier_ep_request requests[], int *flag, tier_ep_status *statuses) {
  EP_CHECK(NULL, EP_GIVEN(flag));
  return complete_all((batch){.count = count, .handles = requests}, flag, statuses, __func__);
}

int tier_ep_waitsome(int count, tier_ep_request requests[], int *outcount, int indices[], tier_ep_status *statuses) {
  return complete_some((batch){.count = count, .handles = requests}, true, outcount, indices, statuses, __func__);
}

int tier_ep_testsome(int count, tier_ep_request requests[], int *outcount, int indices[], tier_ep_status *statuses) {
  return complete_some((batch){.count = count, .handles = requests}, false, outcount, indices, statuses, __func__);
}

int tier_ep_request_get_status(tier_ep_request request, int *flag, tier_ep_status *status) {
  batch self = {.count = 1, .handles = &request};
  int index = 0;
  EP_CHECK(NULL, flag ? check(&self) : EP_GIVEN(flag));
  *flag = search(&self, false, false, &index);
  if (*flag) report(&self, active(&self, 0), status);
  return conclude(&self, __func__);
}
