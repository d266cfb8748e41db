/* Chooses how each message travels: as a copy or as an offer, inside the process or over the network. */
#include "endpoints/engine/transfer.h"

#include "endpoints/engine/flood.h"
#include "endpoints/engine/mailbox.h"
#include "endpoints/engine/shared_copy.h"
#include "endpoints/engine/wait.h"
#include "endpoints/engine/wake.h"
#include "endpoints/network/network.h"

/* For a transfer that its starter has finished: no other thread can be waiting for it yet. */
static void finish_own(ep_transfer *transfer) { atomic_store_explicit(&transfer->done, true, memory_order_relaxed); }

/* Moves the data of a local offer. The calling thread is starting `own`. */
static void meet(ep_transfer *own, ep_transfer *other) {
  ep_transfer *send = own->receives ? other : own, *receive = own->receives ? own : other;
  int64_t bytes = ep_accept(receive, send->message.envelope, send->buffer.size);
  ep_share_copy(receive->buffer, send->buffer, bytes, own->owner, other->owner);
  ep_finish(other);
  finish_own(own);
}

static int offer(ep_transfer *send, ep_endpoint *to) {
  ep_transfer *receive = NULL;
  send->message.size = send->buffer.size;
  send->message.peer = NULL;
  send->message.kind = EP_LOCAL_OFFER;
  EP_TRY(ep_deliver_offer(to, &send->message, &receive));
  if (receive) meet(send, receive);
  return TIER_EP_SUCCESS;
}

/* Without `regardless`, a receiver that has no room leaves it unstarted. */
static int send_copy(ep_transfer *send, ep_send_mode mode, bool regardless) {
  if (send->peer.process != EP_HERE) return ep_network_copy(send, mode, regardless);
  ep_endpoint *to = ep_endpoints[send->peer.endpoint];
  if (!regardless && !ep_takes_copies(to)) return TIER_EP_SUCCESS;
  EP_TRY(ep_deliver_copy(to, &send->message.envelope, &send->buffer));
  finish_own(send);
  return TIER_EP_SUCCESS;
}

int ep_start_send(ep_transfer *send, ep_send_mode mode) {
  if (ep_is_done(send)) return TIER_EP_SUCCESS;
  bool is_short = mode != EP_SYNCHRONOUS && send->buffer.size <= EP_EAGER_BYTES;
  if (is_short) EP_TRY(send_copy(send, mode, false));
  if (ep_is_done(send) || mode == EP_ONLY_IF_EAGER) return TIER_EP_SUCCESS;
  if (is_short) {
    ep_await_room(send);
    return send_copy(send, mode, true);
  }
  return send->peer.process == EP_HERE ? offer(send, ep_endpoints[send->peer.endpoint]) : ep_network_offer(send, mode);
}

void ep_receive_message(ep_transfer *receive, ep_message *message) {
  switch (message->kind) {
  case EP_EAGER_COPY:
    if (message->peer) ep_network_show_life(message->peer);
    ep_consume_copy(message, receive);
    finish_own(receive);
    break;
  case EP_LOCAL_OFFER: meet(receive, EP_ITEM(message, ep_transfer, message)); break;
  case EP_REMOTE_OFFER: ep_network_receive(receive, message); break;
  }
}

void ep_start_receive(ep_transfer *receive) {
  if (ep_is_done(receive)) return;
  ep_message *message = ep_post(receive);
  if (message) ep_receive_message(receive, message);
}

void ep_cancel(ep_transfer *transfer) {
  if (ep_is_done(transfer)) return;
  if (!transfer->receives && transfer->peer.process != EP_HERE) {
    ep_network_cancel(transfer);
  } else if (ep_withdraw(transfer)) {
    transfer->cancelled = true;
    ep_finish(transfer);
  }
}

static int wait_for(ep_transfer *transfer) {
  ep_wait wait;
  ep_wait_begin(&wait);
  while (!ep_is_done(transfer) && ep_wait_step(&wait, transfer)) continue;
  return ep_wait_end(&wait);
}

void ep_abandon(ep_transfer *transfer) {
  ep_cancel(transfer);
  while (wait_for(transfer) != TIER_EP_SUCCESS) continue;
}

int ep_await(ep_transfer *transfer) {
  if (ep_is_done(transfer)) return TIER_EP_SUCCESS;
  int code = wait_for(transfer);
  if (code != TIER_EP_SUCCESS) ep_abandon(transfer);
  return code;
}

int ep_result(const ep_transfer *transfer, tier_ep_status *status) {
  bool truncated = transfer->size > transfer->buffer.size;
  if (status) {
    status->source = transfer->cancelled ? TIER_EP_ANY_SOURCE : transfer->source;
    status->tag = transfer->tag;
    status->private_cancelled = transfer->cancelled;
    status->private_bytes = truncated ? transfer->buffer.size : transfer->size;
  }
  if (!truncated) return TIER_EP_SUCCESS;
  return EP_FAIL(TRUNCATE, "a message of %lld bytes from rank %d was truncated to the buffer's %lld",
                 (long long)transfer->size, transfer->source, (long long)transfer->buffer.size);
}

int ep_exchange(ep_transfer *send, ep_transfer *receive, tier_ep_status *status) {
  EP_TRY(ep_start_send(send, EP_BLOCKING));
  ep_start_receive(receive);
  int code = ep_await(receive);
  if (code != TIER_EP_SUCCESS) {
    ep_abandon(send);
    return code;
  }
  EP_TRY(ep_await(send));
  return ep_result(receive, status);
}
