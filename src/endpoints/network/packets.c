/* Sends and receives packets. Whatever can wait, such as posting an inbox again, waits for the next poll, which is
 * after the reply to this packet has left. */
#include "endpoints/network/packets.h"

#include <stdlib.h>

enum {
  PACKET_TAG = 0,
  MOST_UNREAPED = 16,
  SHORT_PAYLOAD = 256 /* outboxes for up to this much have one size, so that one can be kept for the next packet */
};

typedef struct {
  ep_node in_sent;
  ep_peer *to;
  tier_ep_mpi_handle request;
  ep_packet packet;
  char payload[];
} outbox;

static ep_node sent = EP_EMPTY_LIST(sent);
static int unreaped;
static atomic_bool leaving;
static outbox *spare;

static outbox *new_outbox(int64_t payload) {
  outbox *box = spare;
  if (payload > SHORT_PAYLOAD) return ep_must_allocate(sizeof *box + (size_t)payload);
  spare = NULL;
  return box ? box : ep_must_allocate(sizeof *box + SHORT_PAYLOAD);
}

bool ep_packets_are_leaving(void) { return atomic_load_explicit(&leaving, memory_order_relaxed); }

bool ep_reap_packets(void) {
  while (unreaped > 0) {
    outbox *box = EP_ITEM(sent.next, outbox, in_sent);
    int done = 0;
    ep_must(ep_bridge->test(box->request, &done)); /* NOLINT(clang-analyzer-unix.Malloc): a freed one is unlisted */
    ep_list_remove(&box->in_sent);
    if (!done) {
      ep_list_append(&sent, &box->in_sent); /* so that a slow peer does not hold up the rest */
      return false;
    }
    box->to->unreaped--;
    if (spare || box->packet.payload > SHORT_PAYLOAD)
      free(box);
    else
      spare = box;
    unreaped--;
  }
  atomic_store_explicit(&leaving, false, memory_order_relaxed);
  return true;
}

void ep_send_packet(ep_peer *to, ep_packet_kind kind, const ep_transfer *about, ep_buffer payload) {
  outbox *box = new_outbox(payload.size);
  box->packet = (ep_packet){.envelope = about ? about->message.envelope : (ep_envelope){0},
                            .from = (uint32_t)to->link->rank,
                            .kind = kind,
                            .endpoint = about ? (uint16_t)about->peer.endpoint : 0,
                            .payload = (uint16_t)payload.size};
  ep_copy(ep_bytes(box->payload, payload.size), payload, 0, payload.size);
  ep_must(ep_bridge->send(to->link->packets, to->rank, PACKET_TAG, &box->packet,
                          (int)(sizeof box->packet + (size_t)payload.size), kind == EP_PACKET_FAREWELL, &box->request));
  to->contacted = true;
  to->unreaped++;
  box->to = to;
  atomic_store_explicit(&leaving, true, memory_order_relaxed);
  ep_list_append(&sent, &box->in_sent);
  if (++unreaped > MOST_UNREAPED) ep_reap_packets();
}

static void post_inbox(ep_link *link, int from) {
  ep_inbox *inbox = &link->inboxes[link->posted++ % EP_INBOXES];
  ep_must(ep_bridge->receive(link->packets, from, PACKET_TAG, &inbox->packet, sizeof inbox->packet + EP_EAGER_BYTES,
                             &inbox->request));
}

static void post_inboxes(ep_link *link) {
  int from = -1;
  bool probes = ep_bridge->size > offsetof(tier_ep_bridge, probe) && ep_bridge->probe;
  if (probes && link->posted == link->taken) ep_must(ep_bridge->probe(link->packets, PACKET_TAG, &from));
  if (from >= 0) post_inbox(link, from);
  while (!probes && link->posted - link->taken < EP_INBOXES) post_inbox(link, -1);
}

const ep_inbox *ep_next_packet(ep_link *link) {
  post_inboxes(link);
  if (link->posted == link->taken) return NULL;
  const ep_inbox *inbox = &link->inboxes[link->taken % EP_INBOXES];
  int done = 0;
  ep_must(ep_bridge->test(inbox->request, &done));
  link->taken += done != 0;
  return done ? inbox : NULL;
}
