/* Moves the data of offers, in pieces that MPI's int can count.
 *
 * Without a courier an offer is matched only while its receiver is in this library, and that may be waiting for the
 * sender in MPI instead. So a program's standard send is then *impatient*: after a while it ends, and the flight goes
 * on from a copy. MPI cannot be moved to another buffer. A nonblocking send therefore makes the copy at once, and a
 * blocking one holds its data back until the offer is matched or the time is up. */
#include "endpoints/network/flights.h"

#include <stdlib.h>

#include "endpoints/comm.h"
#include "endpoints/engine/wait.h"
#include "endpoints/engine/wake.h"
#include "endpoints/error.h"
#include "endpoints/network/courier.h"
#include "endpoints/network/packets.h"

enum { LARGEST_PIECE = 1 << 30, TESTS_PER_POLL = 4 };

/* How long an impatient send waits. A sender that is merely early so piles up at most 100 MB a second. */
enum { PATIENCE_NS = 10000000, PATIENCE_NS_A_BYTE = 10 };

typedef struct {
  ep_node in_flights;
  ep_transfer *transfer;
  ep_peer *peer;
  int tag;
  bool receives, landed;
  bool is_held;
  enum { NOT_ASKED, ASKED_IF_THERE, ASKED_TO_WITHDRAW } cancel;
  int64_t deadline; /* of an impatient send, or 0 */
  char *data;       /* the user's buffer, or `staged` */
  char *staged;
  int64_t size, started;
  tier_ep_mpi_handle request;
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
  if (!self->is_held) start_piece(self);
  ep_list_append(&flights, &self->in_flights);
  flight_count++;
  arriving += self->receives;
}

static void end(flight *self) {
  ep_transfer *transfer = self->transfer;
  if (self->receives && transfer && self->staged) {
    int64_t bytes = self->size < transfer->buffer.size ? self->size : transfer->buffer.size;
    ep_copy(transfer->buffer, ep_bytes(self->staged, self->size), 0, bytes);
  }
  if (transfer) ep_finish(transfer);
  ep_list_remove(&self->in_flights);
  flight_count--;
  arriving -= self->receives;
  free(self->staged);
  free(self);
}

static bool stage(flight *self, ep_buffer data) {
  self->staged = malloc((size_t)data.size + 1);
  if (!self->staged) return false;
  ep_copy(ep_bytes(self->staged, data.size), data, 0, data.size);
  self->data = self->staged;
  return true;
}

int ep_flight_send(ep_peer *to, ep_transfer *send, ep_send_mode mode) {
  ep_buffer data = send->buffer;
  if (flight_count >= ep_mpi_facts.tag_bound)
    return EP_FAIL(OTHER, "%d sends to other processes are pending, which is all that this MPI can tell apart",
                   flight_count);
  flight *self = malloc(sizeof *self);
  if (!self) return EP_NO_MEMORY;
  *self = (flight){.transfer = send, .peer = to, .tag = new_tag(), .data = data.base, .size = data.size};
  if (mode != EP_SYNCHRONOUS && !ep_has_courier() && send->message.envelope.context % EP_CONTEXTS == EP_USER_CONTEXT)
    self->deadline = ep_nanoseconds() + PATIENCE_NS + PATIENCE_NS_A_BYTE * data.size;
  self->is_held = self->deadline && mode == EP_BLOCKING && !data.type;
  if ((data.type || (self->deadline && !self->is_held)) && !stage(self, data)) {
    free(self);
    return EP_NO_MEMORY;
  }
  send->message.data_tag = self->tag;
  ep_send_notice(to, self->is_held ? EP_PACKET_HELD_OFFER : EP_PACKET_OFFER, send, (ep_notice){self->size, self->tag});
  take_off(self);
  return TIER_EP_SUCCESS;
}

static void release(flight *self) {
  if (self->is_held) start_piece(self);
  self->is_held = false;
  self->deadline = 0;
}

void ep_flight_matched(int data_tag) {
  flight *self = find_send(data_tag);
  if (self) release(self);
}

/* Without memory for the copy, the send goes on waiting. */
static void lose_patience(flight *self) {
  bool has_copy = self->staged || stage(self, self->transfer->buffer);
  release(self);
  if (!has_copy) return;
  ep_finish(self->transfer);
  self->transfer = NULL;
}

void ep_flight_receive(ep_message *offer, ep_transfer *receive) {
  bool direct = receive && ep_accept(receive, offer->envelope, offer->size) == offer->size && !receive->buffer.type;
  flight *self = ep_must_allocate(sizeof *self);
  *self =
      (flight){.transfer = receive, .peer = offer->peer, .tag = offer->data_tag, .receives = true, .size = offer->size};
  self->data = direct ? receive->buffer.base : (self->staged = ep_must_allocate((size_t)offer->size + 1));
  if (offer->is_held) ep_send_notice(self->peer, EP_PACKET_READY, NULL, (ep_notice){0, self->tag});
  free(offer);
  take_off(self);
}

static void ask(flight *self, bool to_withdraw) {
  self->cancel = to_withdraw ? ASKED_TO_WITHDRAW : ASKED_IF_THERE;
  if (to_withdraw) release(self);
  ep_send_notice(self->peer, EP_PACKET_CANCEL, self->transfer, (ep_notice){to_withdraw, self->tag});
}

/* Once it has asked for the offer to be withdrawn, a send must wait for the answer. An impatient one first sees whether
 * the other side is there to give one. */
void ep_flight_cancel(ep_transfer *send) {
  flight *self = ep_is_done(send) ? NULL : find_send(send->message.data_tag);
  if (self && self->cancel == NOT_ASKED) ask(self, !self->deadline);
}

void ep_flight_answered(int data_tag, bool withdrawn) {
  flight *self = find_send(data_tag);
  if (self->cancel == ASKED_IF_THERE && self->transfer) {
    ask(self, true);
    return;
  }
  self->cancel = NOT_ASKED;
  if (self->transfer) self->transfer->cancelled |= withdrawn;
  if (self->landed) end(self);
}

bool ep_flights_poll(bool thorough) {
  bool moved = false;
  for (int left = flight_count, misses = 0; left > 0 && (thorough || misses < TESTS_PER_POLL); left--) {
    flight *self = EP_ITEM(flights.next, flight, in_flights);
    ep_list_remove(&self->in_flights); /* NOLINT(clang-analyzer-unix.Malloc): a freed one is unlisted */
    ep_list_append(&flights, &self->in_flights);
    int done = 0;
    if (!self->landed && !self->is_held) ep_must(ep_bridge->test(self->request, &done));
    if (!done && self->deadline && ep_nanoseconds() > self->deadline) {
      lose_patience(self);
      moved = true;
    }
    moved |= done;
    misses += !done;
    if (!done) continue;
    self->landed = self->started == self->size;
    if (!self->landed)
      start_piece(self);
    else if (self->cancel == NOT_ASKED)
      end(self);
  }
  return moved;
}
