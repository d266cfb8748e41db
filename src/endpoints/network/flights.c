/* Moves the data of offers, in pieces that MPI's int can count. */
#include "endpoints/network/flights.h"

#include <stdlib.h>

#include "endpoints/engine/wake.h"
#include "endpoints/error.h"
#include "endpoints/network/packets.h"

enum { LARGEST_PIECE = 1 << 30, TESTS_PER_POLL = 4 };

typedef struct {
  ep_node in_flights;
  ep_transfer *transfer;
  ep_peer *peer;
  int tag;
  bool receives, landed, awaits_answer;
  char *data; /* the user's buffer, or `staged` */
  int64_t size, started;
  tier_ep_mpi_handle request;
  char staged[];
} flight;

static ep_node flights = EP_EMPTY_LIST(flights);
static atomic_int flight_count;
static int arriving, last_tag;
static bool tags_have_wrapped;

bool ep_network_is_streaming(void) { return atomic_load_explicit(&flight_count, memory_order_relaxed) > 0; }
bool ep_flights_are_arriving(void) { return arriving > 0; }

static flight *find_send(int tag) {
  for (ep_node *node = flights.next; node != &flights; node = node->next) {
    flight *found = EP_ITEM(node, flight, in_flights);
    if (!found->receives && found->tag == tag) return found;
  }
  return NULL;
}

/* One that no send of this process has. Tag 0 is the farewell's. */
static int new_tag(void) {
  do {
    tags_have_wrapped |= last_tag == ep_mpi_facts.tag_bound;
    last_tag = last_tag % ep_mpi_facts.tag_bound + 1;
  } while (tags_have_wrapped && find_send(last_tag));
  return last_tag;
}

static void start_piece(flight *self) {
  int64_t rest = self->size - self->started;
  int bytes = rest < LARGEST_PIECE ? (int)rest : LARGEST_PIECE, rank = self->peer->rank;
  char *data = ep_offset(self->data, self->started);
  tier_ep_mpi_handle comm = self->peer->link->data;
  ep_must(self->receives ? ep_bridge->receive(comm, rank, self->tag, data, bytes, &self->request)
                         : ep_bridge->send(comm, rank, self->tag, data, bytes, true, &self->request));
  self->started += bytes;
}

static void take_off(flight *self) {
  start_piece(self);
  ep_list_append(&flights, &self->in_flights);
  flight_count++;
  arriving += self->receives;
}

static void end(flight *self) {
  ep_transfer *transfer = self->transfer;
  if (self->receives && transfer && self->data == self->staged) {
    int64_t bytes = self->size < transfer->buffer.size ? self->size : transfer->buffer.size;
    ep_copy(transfer->buffer, ep_bytes(self->staged, self->size), 0, bytes);
  }
  if (transfer) ep_finish(transfer);
  ep_list_remove(&self->in_flights);
  flight_count--;
  arriving -= self->receives;
  free(self);
}

int ep_flight_send(ep_peer *to, ep_transfer *send) {
  ep_buffer data = send->buffer;
  if (flight_count >= ep_mpi_facts.tag_bound)
    return EP_FAIL(OTHER, "%d sends to other processes are pending, which is all that this MPI can tell apart",
                   flight_count);
  flight *self = malloc(sizeof *self + (size_t)(data.type ? data.size : 0));
  if (!self) return EP_NO_MEMORY;
  *self = (flight){.transfer = send, .peer = to, .tag = new_tag(), .size = data.size};
  self->data = data.type ? self->staged : data.base;
  if (data.type) ep_copy(ep_bytes(self->staged, data.size), data, 0, data.size);
  send->message.data_tag = self->tag;
  ep_send_notice(to, EP_PACKET_OFFER, send, (ep_notice){self->size, self->tag});
  take_off(self);
  return TIER_EP_SUCCESS;
}

void ep_flight_receive(ep_message *offer, ep_transfer *receive) {
  bool direct = receive && ep_accept(receive, offer->envelope, offer->size) == offer->size && !receive->buffer.type;
  flight *self = ep_must_allocate(sizeof *self + (size_t)(direct ? 0 : offer->size));
  *self =
      (flight){.transfer = receive, .peer = offer->peer, .tag = offer->data_tag, .receives = true, .size = offer->size};
  self->data = direct ? receive->buffer.base : self->staged;
  free(offer);
  take_off(self);
}

void ep_flight_cancel(ep_transfer *send) {
  flight *self = ep_is_done(send) ? NULL : find_send(send->message.data_tag);
  if (!self || self->awaits_answer) return;
  self->awaits_answer = true;
  ep_send_notice(self->peer, EP_PACKET_CANCEL, send, (ep_notice){0, self->tag});
}

void ep_flight_answered(int data_tag, bool withdrawn) {
  flight *self = find_send(data_tag);
  self->awaits_answer = false;
  self->transfer->cancelled |= withdrawn;
  if (self->landed) end(self);
}

bool ep_flights_poll(bool thorough) {
  bool moved = false;
  for (int left = flight_count, misses = 0; left > 0 && (thorough || misses < TESTS_PER_POLL); left--) {
    flight *self = EP_ITEM(flights.next, flight, in_flights);
    ep_list_remove(&self->in_flights); /* NOLINT(clang-analyzer-unix.Malloc): a freed one is unlisted */
    ep_list_append(&flights, &self->in_flights);
    int done = 0;
    if (!self->landed) ep_must(ep_bridge->test(self->request, &done));
    moved |= done;
    misses += !done;
    if (!done) continue;
    self->landed = self->started == self->size;
    if (!self->landed)
      start_piece(self);
    else if (!self->awaits_answer)
      end(self);
  }
  return moved;
}
