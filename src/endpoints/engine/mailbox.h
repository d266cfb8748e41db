/* How messages reach an endpoint and meet its receives, from this process or another.
 *
 * A copy from this process goes into the endpoint's ring, with no lock, and is matched when the ring is drained. An
 * offer is matched at once by whoever brings it, so that its sender never depends on what the receiver's thread is
 * doing. So is a copy from another process, which is then copied only once more. */
#ifndef TIERFOLD_ENDPOINTS_ENGINE_MAILBOX_H
#define TIERFOLD_ENDPOINTS_ENGINE_MAILBOX_H

#include "endpoints/engine/endpoint.h"

static inline bool ep_takes_copies(ep_endpoint *to) {
  return !(atomic_load_explicit(&to->tail, memory_order_relaxed) & EP_NO_COPIES);
}

/* At most EP_EAGER_BYTES. */
int ep_deliver_copy(ep_endpoint *to, const ep_envelope *envelope, const ep_buffer *data);
int ep_deliver_remote_copy(ep_endpoint *to, ep_envelope envelope, ep_buffer data, ep_peer *from);

/* Sets *receive to the one that it matched, which the caller must fill; or queues it, and sets NULL. */
int ep_deliver_offer(ep_endpoint *to, ep_message *offer, ep_transfer **receive);

/* Returns the message that it matched, which the caller must consume; or queues it, and returns NULL. */
ep_message *ep_post(ep_transfer *receive);

/* Looks for an unexpected message, and copies its header. With `taken`, it also leaves the queue. */
bool ep_peek(ep_endpoint *endpoint, ep_envelope wanted, ep_message *header, ep_message **taken);

/* Fills a receive from an EP_EAGER_COPY, and frees that. It does not mark the receive done. */
void ep_consume_copy(ep_message *copy, ep_transfer *receive);

/* Takes a receive or a local offer out of its queue. False if it has been matched. */
bool ep_withdraw(ep_transfer *transfer);

/* The same for an offer from another process. NULL if it has been matched. */
ep_message *ep_withdraw_remote(ep_endpoint *endpoint, const ep_peer *peer, int data_tag);

/* The cost of its unexpected copies; 0 if it is closed. */
int64_t ep_mailbox_held(ep_endpoint *endpoint);

/* Lets a full mailbox take another EP_FLOOD_STEP. */
void ep_mailbox_widen(ep_endpoint *endpoint);

/* A closed mailbox drops its unexpected copies, and still serves the receives whose requests were freed. */
void ep_mailbox_set_closed(ep_endpoint *endpoint, bool closed);

bool ep_drain_if_free(ep_endpoint *endpoint);

/* Matches what is in the ring. True if there was something. */
static inline bool ep_drain(ep_endpoint *endpoint) {
  uint64_t head = atomic_load_explicit(&endpoint->head, memory_order_relaxed);
  return atomic_load_explicit(&endpoint->cells[head % EP_CELLS].filled, memory_order_relaxed) == (uint32_t)(head + 1) &&
         ep_drain_if_free(endpoint);
}

#endif
