/* What is behind a request handle: a send, a receive or a collective. */
#ifndef TIERFOLD_ENDPOINTS_MESSAGES_REQUEST_H
#define TIERFOLD_ENDPOINTS_MESSAGES_REQUEST_H

#include "endpoints/handle.h"
#include "endpoints/messages/arguments.h"

typedef enum { EP_SEND, EP_SYNCHRONOUS_SEND, EP_BUFFERED_SEND, EP_RECEIVE, EP_COLLECTIVE } ep_request_kind;

typedef struct ep_request {
  ep_transfer transfer; /* for a collective, a likeness of one that it waits for */
  struct ep_schedule *schedule;
  ep_comm *comm;
  ep_side side;
  ep_request_kind kind;
  bool persistent, active;
  tier_ep_request handle;
  struct ep_request *next; /* in the pool */
} ep_request;

/* The receive of TIER_EP_MESSAGE_NO_PROC, which has no communicator. It is never written. */
#define EP_REQUEST_NO_PROC ((tier_ep_request)0x15)
extern ep_request ep_no_proc_request;

/* An inactive request, which holds the communicator and the buffer's type. */
int ep_request_new(ep_comm *comm, ep_request_kind kind, ep_side side, ep_request **request);

/* Makes the handle stale. A transfer that is still pending goes on, and in a flood of those this pauses. */
void ep_request_delete(ep_request *request);

/* Makes a request active, with nothing to wait for. */
void ep_request_start_empty(ep_request *request);

/* Starts a send or a receive. */
int ep_request_start(ep_request *request);

/* MPI_Wait with a NULL `flag`, and else MPI_Test. */
int ep_complete_one(tier_ep_request *request, int *flag, tier_ep_status *status, const char *call);

static inline ep_request *ep_request_of(tier_ep_request handle) {
  return handle == EP_REQUEST_NO_PROC ? &ep_no_proc_request : ep_handle_object(EP_REQUEST, handle);
}

static inline int ep_request_find(tier_ep_request handle, ep_request **request) {
  *request = ep_request_of(handle);
  if (*request) return TIER_EP_SUCCESS;
  return EP_FAIL(REQUEST, handle ? "the request has been freed, or is no request" : "the request is null");
}

#endif
