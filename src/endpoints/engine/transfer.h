/* Starts, awaits and cancels sends and receives, wherever the other side is. Arguments have been checked. */
#ifndef TIERFOLD_ENDPOINTS_ENGINE_TRANSFER_H
#define TIERFOLD_ENDPOINTS_ENGINE_TRANSFER_H

#include "endpoints/comm.h"
#include "endpoints/engine/mailbox.h"

/* The other side of a transfer, and what the two sides match on. */
typedef struct {
  int context; /* EP_USER_CONTEXT and so on */
  int rank;    /* or TIER_EP_PROC_NULL, or TIER_EP_ANY_SOURCE */
  int tag;
} ep_partner;

static inline void ep_prepare(ep_transfer *transfer, const ep_comm *comm, ep_partner partner, ep_buffer buffer,
                              bool receives) {
  const ep_members *group = partner.context == EP_LOCAL_GROUP_CONTEXT ? comm->local : comm->peers;
  transfer->message.in_bin.next = NULL;
  transfer->message.envelope =
      (ep_envelope){comm->context + (uint64_t)partner.context, receives ? partner.rank : comm->rank, partner.tag};
  transfer->buffer = buffer;
  transfer->owner = comm->endpoint;
  transfer->peer = partner.rank >= 0 ? group->at[partner.rank] : (ep_address){comm->all_here ? EP_HERE : 0, -1};
  transfer->receives = receives;
  atomic_store_explicit(&transfer->done, partner.rank == TIER_EP_PROC_NULL, memory_order_relaxed);
  transfer->cancelled = false;
  transfer->source = receives ? TIER_EP_PROC_NULL : TIER_EP_ANY_SOURCE;
  transfer->tag = TIER_EP_ANY_TAG;
  transfer->size = 0;
}

/* These two only fill `transfer` in. With TIER_EP_PROC_NULL it is already done. */
static inline void ep_prepare_send(ep_transfer *transfer, const ep_comm *comm, ep_partner to, ep_buffer data) {
  ep_prepare(transfer, comm, to, data, false);
}

static inline void ep_prepare_receive(ep_transfer *transfer, const ep_comm *comm, ep_partner from, ep_buffer room) {
  ep_prepare(transfer, comm, from, room, true);
}

/* The mailbox that would take a copy of `size` bytes now, with no transfer needed; or NULL. */
static inline ep_endpoint *ep_open_mailbox(ep_address to, int64_t size) {
  if (to.process != EP_HERE || size > EP_EAGER_BYTES) return NULL;
  ep_endpoint *endpoint = ep_endpoints[to.endpoint];
  return ep_takes_copies(endpoint) ? endpoint : NULL;
}

/* After a failure the send has not been started. */
int ep_start_send(ep_transfer *send, ep_send_mode mode);
void ep_start_receive(ep_transfer *receive);

/* Starts a receive of a message that has left the queues. */
void ep_receive_message(ep_transfer *receive, ep_message *message);

/* The transfer must still be awaited, and then says whether this worked. */
void ep_cancel(ep_transfer *transfer);

/* Cancels a started transfer, and returns when nothing refers to it any more. */
void ep_abandon(ep_transfer *transfer);

/* Waits until it is done. After a deadlock, it has been abandoned. */
int ep_await(ep_transfer *transfer);

/* Of a transfer that is done: fills in `status` if that is not NULL, and fails if the message was truncated. */
int ep_result(const ep_transfer *transfer, tier_ep_status *status);

/* Sends and receives at once, and waits for both. */
int ep_exchange(ep_transfer *send, ep_transfer *receive, tier_ep_status *status);

#endif
