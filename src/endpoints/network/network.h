/* Messages to and from other processes, carried by the user's MPI.
 *
 * A failure inside MPI, or a lack of memory for an arriving message, belongs to no call that could return it. It ends
 * the job with a message, as it would in MPI itself. */
#ifndef TIERFOLD_ENDPOINTS_NETWORK_NETWORK_H
#define TIERFOLD_ENDPOINTS_NETWORK_NETWORK_H

#include "endpoints/engine/message.h"

extern atomic_bool ep_network_open;

static inline bool ep_network_is_open(void) { return atomic_load_explicit(&ep_network_open, memory_order_acquire); }

/* Whether MPI lets just one thread call it, and this is the one. */
bool ep_network_is_this_threads(void);

/* Whether the data of an offer may be on its way. */
bool ep_network_is_streaming(void);

/* Without credit, and unless `regardless`, the send is left unstarted. */
int ep_network_copy(ep_transfer *send, ep_send_mode mode, bool regardless);
int ep_network_offer(ep_transfer *send, ep_send_mode mode);

/* For a flood: the cost of the copies that the send's process has not acknowledged, or 0 if there is credit for this
 * one; and a step more credit. */
int64_t ep_network_backlog(const ep_transfer *send);
void ep_network_widen(const ep_transfer *send);

/* For a receiver that lives off what has already arrived. Now and then it returns credit to a peer that may be
 * short of it, so that this goes on waiting. */
void ep_network_show_life(ep_peer *peer);

/* Fetches the data of an EP_REMOTE_OFFER, and frees that. */
void ep_network_receive(ep_transfer *receive, ep_message *offer);

void ep_network_cancel(ep_transfer *send);

/* A copy from `peer` has been received, so it may send more. This takes no lock. */
void ep_network_consumed(ep_peer *peer, int64_t size);

typedef enum {
  EP_GLANCE,
  EP_LISTEN, /* for a caller that has nothing else to watch: it asks MPI several times in a row */
  EP_SURVEY  /* for a caller that seldom comes: it tests every pending transfer */
} ep_poll_manner;

bool ep_network_poll_if_free(ep_poll_manner manner);

/* Takes in one message, or finishes some transfers. True if anything happened. */
static inline bool ep_network_poll(ep_poll_manner manner) {
  return ep_network_is_open() && ep_network_poll_if_free(manner);
}

#endif
