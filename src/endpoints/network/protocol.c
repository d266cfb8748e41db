/* What processes say to each other. Copies are paid for with credit, which comes back when they have been received. A
 * sender without credit waits, as flood.c says. */
#include <stdlib.h>

#include "endpoints/engine/mailbox.h"
#include "endpoints/engine/wait.h"
#include "endpoints/error.h"
#include "endpoints/network/courier.h"
#include "endpoints/network/flights.h"
#include "endpoints/network/packets.h"
#include "endpoints/network/protocol.h"

enum {
  LISTENING_TRIES = 16,
  SIGN_OF_LIFE_NS = 50000000, /* well within the patience of flood.c */
  SEE_OFF_NS = 250000000
};

static int find_route(const ep_transfer *send, ep_peer **to) {
  *to = ep_route(send->peer.process);
  return *to ? TIER_EP_SUCCESS : EP_FAIL(OTHER, "the receiver is in another process, and MPI_Finalize has been called");
}

/* MPI may keep a packet until it is called again, which could be after a long computation. So where no thread of ours
 * would do that, a blocking send stays until the packet has left, as MPI_Send does. It gives up on a receiver that
 * stays away, and then does not wait again before that has caught up. */
static void see_off(ep_peer *to) {
  for (int64_t since = 0; !ep_reap_packets() && to->unreaped > 0; ep_take_arrivals()) {
    if (!since) since = ep_nanoseconds();
    to->is_away = to->is_away || ep_nanoseconds() - since > SEE_OFF_NS;
    if (to->is_away) return;
    ep_network_unlock();
    sched_yield();
    ep_network_lock();
  }
  to->is_away = false;
}

static int copy_locked(ep_transfer *send, ep_send_mode mode, bool regardless) {
  ep_peer *to = NULL;
  EP_TRY(find_route(send, &to));
  int64_t cost = ep_copy_cost(send->buffer.size);
  while (to->credit < cost && ep_take_arrivals()) continue; /* one that only sends has not looked for credit */
  if (to->credit < cost && !regardless) return TIER_EP_SUCCESS;
  to->credit -= cost;
  ep_send_packet(to, EP_PACKET_COPY, send, send->buffer);
  atomic_store_explicit(&send->done, true, memory_order_relaxed);
  if (mode == EP_BLOCKING && !ep_has_courier()) see_off(to);
  return TIER_EP_SUCCESS;
}

int ep_network_copy(ep_transfer *send, ep_send_mode mode, bool regardless) {
  ep_network_lock();
  int code = copy_locked(send, mode, regardless);
  ep_network_unlock();
  return code;
}

int ep_network_offer(ep_transfer *send, ep_send_mode mode) {
  ep_peer *to = NULL;
  ep_network_lock();
  int code = find_route(send, &to);
  if (code == TIER_EP_SUCCESS) code = ep_flight_send(to, send, mode);
  ep_network_unlock();
  return code;
}

int64_t ep_network_backlog(const ep_transfer *send) {
  ep_network_lock();
  const ep_peer *to = ep_route(send->peer.process);
  int64_t held = to && to->credit < ep_copy_cost(send->buffer.size) ? to->link->window + to->debt - to->credit : 0;
  ep_network_unlock();
  return held;
}

void ep_network_widen(const ep_transfer *send) {
  ep_network_lock();
  ep_peer *to = ep_route(send->peer.process);
  if (to && to->credit < ep_copy_cost(send->buffer.size)) to->credit += EP_FLOOD_STEP, to->debt += EP_FLOOD_STEP;
  ep_network_unlock();
}

static void take_credit(ep_peer *from, int64_t credit) {
  int64_t repaid = credit < from->debt ? credit : from->debt;
  from->debt -= repaid;
  from->credit += credit - repaid;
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

static void pay(ep_peer *peer) {
  int64_t owed = atomic_exchange(&peer->owed, 0);
  peer->unpaid -= owed;
  if (owed) ep_send_notice(peer, EP_PACKET_CREDIT, NULL, (ep_notice){.size = owed});
}

static void return_credit(ep_link *link) {
  link->owes = false;
  for (ep_peer *peer = link->peers; peer < link->peers + link->size; peer++)
    if (peer->owed >= worth_returning(link)) pay(peer);
}

void ep_network_show_life(ep_peer *peer) {
  if (peer->unpaid < peer->link->window / 2) return;
  int64_t now = ep_nanoseconds();
  if ((!peer->link->owes && now - peer->last_paid < SIGN_OF_LIFE_NS) || !ep_network_try_lock()) return;
  peer->last_paid = now;
  if (ep_network_is_open()) pay(peer), return_credit(peer->link);
  ep_network_unlock();
}

static void must_succeed(int code) { ep_must(code == TIER_EP_SUCCESS ? NULL : "out of memory"); }

static void take_copy(ep_peer *from, const ep_packet *packet, ep_buffer data) {
  atomic_store_explicit(&from->unpaid, from->unpaid + ep_copy_cost(data.size), memory_order_relaxed);
  must_succeed(ep_deliver_remote_copy(ep_endpoints[packet->endpoint], packet->envelope, data, from));
}

static void take_offer(ep_peer *from, const ep_packet *packet, ep_notice notice) {
  ep_message *offer = ep_must_allocate(sizeof *offer);
  *offer = (ep_message){.envelope = packet->envelope,
                        .size = notice.size,
                        .peer = from,
                        .kind = EP_REMOTE_OFFER,
                        .is_held = packet->kind == EP_PACKET_HELD_OFFER,
                        .data_tag = (int)notice.data_tag};
  ep_transfer *receive = NULL;
  must_succeed(ep_deliver_offer(ep_endpoints[packet->endpoint], offer, &receive));
  if (receive) ep_flight_receive(offer, receive);
}

static void take_cancel(ep_peer *from, const ep_packet *packet, ep_notice notice) {
  int tag = (int)notice.data_tag;
  ep_message *offer = notice.size ? ep_withdraw_remote(ep_endpoints[packet->endpoint], from, tag) : NULL;
  ep_send_notice(from, EP_PACKET_ANSWER, NULL, (ep_notice){offer != NULL, notice.data_tag});
  if (offer) ep_flight_receive(offer, NULL);
}

static void take(ep_link *link, const ep_inbox *inbox) {
  const ep_packet *packet = &inbox->packet;
  ep_peer *from = &link->peers[packet->from];
  switch (packet->kind) {
  case EP_PACKET_COPY: take_copy(from, packet, ep_bytes(inbox->data, packet->payload)); break;
  case EP_PACKET_READY: ep_flight_matched((int)inbox->notice.data_tag); break;
  case EP_PACKET_HELD_OFFER:
  case EP_PACKET_OFFER: take_offer(from, packet, inbox->notice); break;
  case EP_PACKET_CREDIT: take_credit(from, inbox->notice.size); break;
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
  atomic_store_explicit(&ep_network_was_polled, true, memory_order_relaxed);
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
