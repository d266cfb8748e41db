/* The ring of an endpoint, and the matching behind it. */
#include "endpoints/engine/mailbox.h"

#include <stdlib.h>

#include "endpoints/engine/wake.h"
#include "endpoints/error.h"
#include "endpoints/network/network.h"

/* An endpoint that is full takes no more copies until half a step of them is gone. */
static void add_buffered(ep_endpoint *endpoint, int64_t cost) {
  endpoint->buffered += cost;
  if (endpoint->buffered < EP_FLOOD_STEP / 2) endpoint->widened = 0;
  int64_t most = endpoint->widened + (endpoint->refuses_copies ? EP_FLOOD_STEP / 2 : EP_FLOOD_STEP);
  bool refuses = endpoint->closed || endpoint->buffered > most;
  if (refuses != endpoint->refuses_copies) endpoint->tail ^= EP_NO_COPIES;
  endpoint->refuses_copies = refuses;
}

static void take_unexpected(ep_endpoint *endpoint, ep_message *message) {
  ep_remove_unexpected(message);
  if (message->kind == EP_EAGER_COPY) add_buffered(endpoint, -ep_copy_cost(message->size));
}

static ep_message *new_copy(ep_envelope envelope, ep_buffer data, ep_peer *peer) {
  ep_message *copy = malloc(sizeof *copy + (size_t)data.size);
  if (!copy) return NULL;
  *copy = (ep_message){.envelope = envelope, .size = data.size, .peer = peer, .kind = EP_EAGER_COPY};
  ep_copy(ep_bytes(copy + 1, data.size), data, 0, data.size);
  return copy;
}

static inline void fill(ep_transfer *receive, ep_envelope envelope, ep_buffer data) {
  ep_copy(receive->buffer, data, 0, ep_accept(receive, envelope, data.size));
}

void ep_consume_copy(ep_message *copy, ep_transfer *receive) {
  if (receive) fill(receive, copy->envelope, ep_bytes(copy + 1, copy->size));
  if (copy->peer) ep_network_consumed(copy->peer, copy->size);
  free(copy);
}

/* False for NULL, which is how new_copy() fails. */
static bool hold(ep_endpoint *endpoint, ep_message *copy) {
  if (!copy) return false;
  ep_add_unexpected(&endpoint->queues, copy);
  add_buffered(endpoint, ep_copy_cost(copy->size));
  return true;
}

/* False when out of memory, and then the cell stays. */
static bool match_cell(ep_endpoint *endpoint, ep_cell *cell) {
  ep_message *copy = cell->size > EP_CELL_PAYLOAD ? cell->allocated : NULL;
  ep_buffer payload = ep_bytes(cell->payload, cell->size);
  ep_transfer *receive = ep_take_posted(&endpoint->queues, cell->envelope);
  if (receive) {
    if (copy)
      ep_consume_copy(copy, receive);
    else
      fill(receive, cell->envelope, payload);
    /* Nobody needs waking: a thread does not sleep while `head` is behind. */
    atomic_store_explicit(&receive->done, true, memory_order_release);
    return true;
  }
  if (endpoint->closed) { /* nothing will receive it */
    free(copy);
    return true;
  }
  return hold(endpoint, copy ? copy : new_copy(cell->envelope, payload, NULL));
}

/* With the lock: matches the cells that are filled, and waits for those before `position` that are still being filled.
 */
static int drain(ep_endpoint *endpoint, uint64_t position) {
  uint64_t head = atomic_load_explicit(&endpoint->head, memory_order_relaxed), end = head + EP_CELLS;
  for (unsigned turns = 0; head < end;) {
    ep_cell *cell = &endpoint->cells[head % EP_CELLS];
    if (atomic_load_explicit(&cell->filled, memory_order_acquire) != (uint32_t)(head + 1)) {
      if (head >= position) break;
      ep_relax(&turns);
      continue;
    }
    if (!match_cell(endpoint, cell)) return EP_NO_MEMORY;
    atomic_store_explicit(&endpoint->head, ++head, memory_order_release);
  }
  return TIER_EP_SUCCESS;
}

static int drain_all(ep_endpoint *endpoint) { return drain(endpoint, endpoint->tail / EP_TAIL_STEP); }

static int lock_and_drain_all(ep_endpoint *endpoint) {
  ep_acquire(&endpoint->lock);
  int code = drain_all(endpoint);
  ep_release(&endpoint->lock);
  return code;
}

bool ep_drain_if_free(ep_endpoint *endpoint) {
  if (!ep_try_lock(&endpoint->lock)) return false;
  int code = drain(endpoint, 0);
  ep_release(&endpoint->lock);
  return code == TIER_EP_SUCCESS;
}

/* Sets *claimed to the old tail. A sender that finds the ring full empties it, so a send never waits for a reader. */
static int claim_cell(ep_endpoint *to, uint64_t *claimed) {
  uint64_t tail = atomic_load_explicit(&to->tail, memory_order_relaxed);
  for (;;) {
    if (tail / EP_TAIL_STEP < atomic_load_explicit(&to->room_until, memory_order_acquire)) {
      if (atomic_compare_exchange_weak(&to->tail, &tail, (tail & ~(uint64_t)EP_ASLEEP) + EP_TAIL_STEP)) break;
      continue;
    }
    uint64_t until = atomic_load_explicit(&to->head, memory_order_acquire) + EP_CELLS;
    if (tail / EP_TAIL_STEP < until)
      atomic_store_explicit(&to->room_until, until, memory_order_release);
    else
      EP_TRY(lock_and_drain_all(to));
  }
  *claimed = tail;
  return TIER_EP_SUCCESS;
}

/* From this size on, sparing a copy is worth taking the receiver's lock. */
enum { DIRECT_BYTES = 512 };

/* False if no receive is waiting for the message. */
static bool fill_posted(ep_endpoint *to, ep_envelope envelope, ep_buffer data) {
  ep_acquire(&to->lock);
  ep_transfer *receive = drain_all(to) == TIER_EP_SUCCESS ? ep_take_posted(&to->queues, envelope) : NULL;
  ep_release(&to->lock);
  if (!receive) return false;
  fill(receive, envelope, data);
  ep_finish(receive);
  return true;
}

int ep_deliver_copy(ep_endpoint *to, const ep_envelope *envelope, const ep_buffer *data) {
  if (data->size >= DIRECT_BYTES && fill_posted(to, *envelope, *data)) return TIER_EP_SUCCESS;
  ep_message *allocated = NULL;
  if (data->size > EP_CELL_PAYLOAD && !(allocated = new_copy(*envelope, *data, NULL))) return EP_NO_MEMORY;
  uint64_t tail = 0;
  int code = claim_cell(to, &tail);
  if (code != TIER_EP_SUCCESS) {
    free(allocated);
    return code;
  }
  ep_cell *cell = &to->cells[tail / EP_TAIL_STEP % EP_CELLS];
  if (allocated)
    cell->allocated = allocated;
  else
    ep_copy(ep_bytes(cell->payload, data->size), *data, 0, data->size);
  cell->size = (int32_t)data->size;
  cell->envelope = (ep_envelope){envelope->context, envelope->source, envelope->tag};
  atomic_store_explicit(&cell->filled, (uint32_t)(tail / EP_TAIL_STEP + 1), memory_order_release);
  if (tail & EP_ASLEEP) ep_wake(to);
  if (tail & EP_NO_COPIES) (void)lock_and_drain_all(to); /* it may be closed, with nobody to drain it */
  return TIER_EP_SUCCESS;
}

int ep_deliver_remote_copy(ep_endpoint *to, ep_envelope envelope, ep_buffer data, ep_peer *from) {
  ep_acquire(&to->lock);
  ep_transfer *receive = ep_take_posted(&to->queues, envelope);
  bool taken = receive || hold(to, new_copy(envelope, data, from));
  ep_release(&to->lock);
  if (receive) {
    fill(receive, envelope, data);
    ep_network_consumed(from, data.size);
    ep_finish(receive);
  } else {
    ep_notify(to); /* a probe may be waiting */
  }
  return taken ? TIER_EP_SUCCESS : EP_NO_MEMORY;
}

int ep_deliver_offer(ep_endpoint *to, ep_message *offer, ep_transfer **receive) {
  ep_acquire(&to->lock);
  int code = drain_all(to); /* the sender's earlier copies come first */
  *receive = code == TIER_EP_SUCCESS ? ep_take_posted(&to->queues, offer->envelope) : NULL;
  if (code == TIER_EP_SUCCESS && !*receive) ep_add_unexpected(&to->queues, offer);
  ep_release(&to->lock);
  if (!*receive) ep_notify(to); /* a probe may be waiting */
  return code;
}

ep_message *ep_post(ep_transfer *receive) {
  ep_endpoint *endpoint = receive->owner;
  ep_acquire(&endpoint->lock);
  ep_message *message = ep_find_unexpected(&endpoint->queues, receive->message.envelope);
  if (message)
    take_unexpected(endpoint, message);
  else
    ep_add_posted(&endpoint->queues, receive);
  ep_release(&endpoint->lock);
  return message;
}

bool ep_peek(ep_endpoint *endpoint, ep_envelope wanted, ep_message *header, ep_message **taken) {
  ep_acquire(&endpoint->lock);
  ep_message *message = ep_find_unexpected(&endpoint->queues, wanted);
  if (message) *header = *message;
  if (message && taken) take_unexpected(endpoint, *taken = message);
  ep_release(&endpoint->lock);
  return message != NULL;
}

bool ep_withdraw(ep_transfer *transfer) {
  ep_endpoint *endpoint = transfer->receives ? transfer->owner : ep_endpoints[transfer->peer.endpoint];
  ep_acquire(&endpoint->lock);
  (void)drain_all(endpoint);
  bool queued = transfer->message.in_bin.next != NULL;
  if (queued && transfer->receives) ep_list_remove(&transfer->message.in_bin);
  if (queued && !transfer->receives) take_unexpected(endpoint, &transfer->message);
  ep_release(&endpoint->lock);
  return queued;
}

ep_message *ep_withdraw_remote(ep_endpoint *endpoint, const ep_peer *peer, int data_tag) {
  ep_message *found = NULL;
  ep_node *list = &endpoint->queues.all_unexpected;
  ep_acquire(&endpoint->lock);
  for (ep_node *node = list->previous; node != list && !found; node = node->previous) {
    ep_message *message = EP_ITEM(node, ep_message, in_all);
    if (message->kind == EP_REMOTE_OFFER && message->peer == peer && message->data_tag == data_tag) found = message;
  }
  if (found) take_unexpected(endpoint, found);
  ep_release(&endpoint->lock);
  return found;
}

int64_t ep_mailbox_held(ep_endpoint *endpoint) {
  ep_acquire(&endpoint->lock);
  int64_t held = endpoint->closed ? 0 : endpoint->buffered;
  ep_release(&endpoint->lock);
  return held;
}

void ep_mailbox_widen(ep_endpoint *endpoint) {
  ep_acquire(&endpoint->lock);
  if (endpoint->refuses_copies) endpoint->widened = endpoint->buffered;
  add_buffered(endpoint, 0);
  ep_release(&endpoint->lock);
}

void ep_mailbox_set_closed(ep_endpoint *endpoint, bool closed) {
  ep_node *list = &endpoint->queues.all_unexpected;
  ep_acquire(&endpoint->lock);
  endpoint->closed = closed;
  add_buffered(endpoint, 0);
  (void)drain_all(endpoint);
  for (ep_node *node = list->next; node != list;) {
    ep_message *message = EP_ITEM(node, ep_message, in_all);
    node = node->next;
    if (message->kind != EP_EAGER_COPY) continue; /* its sender may yet cancel it, and no context comes twice */
    take_unexpected(endpoint, message);
    ep_consume_copy(message, NULL);
  }
  ep_release(&endpoint->lock);
}
