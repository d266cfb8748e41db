/* What processes say to each other. Copies are paid for with credit, which comes back when they have been received. A
 * sender without credit makes offers, and so waits for its receiver. */
#include <stdlib.h>

#include "endpoints/engine/mailbox.h"
#include "endpoints/error.h"
#include "endpoints/network/flights.h"
#include "endpoints/network/packets.h"
#include "endpoints/network/protocol.h"

enum { LISTENING_TRIES = 16 };

static int send_locked(ep_transfer *send, bool may_copy, bool may_offer) {
  ep_peer *to = ep_route(send->peer.process);
  if (!to) return EP_FAIL(OTHER, "the receiver is in another process, and MPI_Finalize has been called");
  int64_t cost = ep_copy_cost(send->buffer.size);
  while (may_copy && to->credit < cost && ep_take_arrivals())
    continue; /* one that only sends has not looked for credit */
  if (!may_copy || to->credit < cost) return may_offer ? ep_flight_send(to, send) : TIER_EP_SUCCESS;
  to->credit -= cost;
  ep_send_packet(to, EP_PACKET_COPY, send, send->buffer);
  atomic_store_explicit(&send->done, true, memory_order_relaxed);
  return TIER_EP_SUCCESS;
}

int ep_network_send(ep_transfer *send, bool may_copy, bool may_offer) {
  ep_network_lock();
  int code = send_locked(send, may_copy, may_offer);
  ep_network_unlock();
  return code;
}

void ep_network_receive(ep_transfer *receive, ep_message *offer) {
  ep_network_lock();
  ep_flight_receive(offer, receive);
  ep_network_unlock();
}

void ep_network_cancel(ep_transfer *send) {
  ep_network_lock();
  ep_flight_cancel(send);
  ep_network_unlock();
}

static int64_t worth_returning(const ep_link *link) { return link->window / 4; }

void ep_network_consumed(ep_peer *peer, int64_t size) {
  int64_t cost = ep_copy_cost(size);
  if (atomic_fetch_add(&peer->owed, cost) + cost >= worth_returning(peer->link)) peer->link->owes = true;
}

static void return_credit(ep_link *link) {
  link->owes = false;
  for (ep_peer *peer = link->peers; peer < link->peers + link->size; peer++)
    if (peer->owed >= worth_returning(link))
      ep_send_notice(peer, EP_PACKET_CREDIT, NULL, (ep_notice){.size = atomic_exchange(&peer->owed, 0)});
}

static void must_succeed(int code) { ep_must(code == TIER_EP_SUCCESS ? NULL : "out of memory"); }

static void take_copy(ep_peer *from, const ep_packet *packet, ep_buffer data) {
  must_succeed(ep_deliver_remote_copy(ep_endpoints[packet->endpoint], packet->envelope, data, from));
}

static void take_offer(ep_peer *from, const ep_packet *packet, ep_notice notice) {
  ep_message *offer = ep_must_allocate(sizeof *offer);
  *offer = (ep_message){.envelope = packet->envelope,
                        .size = notice.size,
                        .peer = from,
                        .kind = EP_REMOTE_OFFER,
                        .data_tag = (int)notice.data_tag};
  ep_transfer *receive = NULL;
  must_succeed(ep_deliver_offer(ep_endpoints[packet->endpoint], offer, &receive));
  if (receive) ep_flight_receive(offer, receive);
}

static void take_cancel(ep_peer *from, const ep_packet *packet, ep_notice notice) {
  ep_message *offer = ep_withdraw_remote(ep_endpoints[packet->endpoint], from, (int)notice.data_tag);
  ep_send_notice(from, EP_PACKET_ANSWER, NULL, (ep_notice){offer != NULL, notice.data_tag});
  if (offer) ep_flight_receive(offer, NULL);
}

static void take(ep_link *link, const ep_inbox *inbox) {
  const ep_packet *packet = &inbox->packet;
  ep_peer *from = &link->peers[packet->from];
  switch (packet->kind) {
  case EP_PACKET_COPY: take_copy(from, packet, ep_bytes(inbox->data, packet->payload)); break;
  case EP_PACKET_OFFER: take_offer(from, packet, inbox->notice); break;
  case EP_PACKET_CREDIT: from->credit += inbox->notice.size; break;
  case EP_PACKET_CANCEL: take_cancel(from, packet, inbox->notice); break;
  case EP_PACKET_ANSWER: ep_flight_answered((int)inbox->notice.data_tag, inbox->notice.size != 0); break;
  default: break;
  }
}

bool ep_take_arrivals(void) {
  bool moved = false;
  for (ep_link *link = ep_links; link; link = link->next) {
    const ep_inbox *inbox = ep_next_packet(link);
    if (inbox) take(link, inbox);
    moved |= inbox != NULL;
  }
  return moved;
}

/* Arrivals come last, so that nothing stands between one and its receiver. */
static bool poll(ep_poll_manner manner) {
  ep_reap_packets();
  for (ep_link *link = ep_links; link; link = link->next)
    if (atomic_load_explicit(&link->owes, memory_order_relaxed)) return_credit(link);
  bool streaming = ep_network_is_streaming(), moved = streaming && ep_flights_poll(manner == EP_SURVEY);
  for (int tries = manner == EP_LISTEN && !streaming ? LISTENING_TRIES : 1; tries > 0; tries--) {
    if (ep_take_arrivals()) return true;
    if (ep_network_is_wanted()) break;
  }
  return moved;
}

bool ep_network_poll_if_free(ep_poll_manner manner) {
  if (!ep_network_try_lock()) return false;
  bool moved = ep_network_is_open() && poll(manner); /* it may have closed since the caller looked */
  ep_network_unlock();
  return moved;
}
