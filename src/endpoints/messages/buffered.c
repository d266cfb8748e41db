/* A buffered message that cannot leave at once is kept in memory of the library's. The attached buffer only sets how
 * much of that a rank may have. */
#include "endpoints/messages/buffered.h"

#include <stdlib.h>

#include "endpoints/engine/wait.h"
#include "endpoints/rank.h"

typedef struct {
  ep_node in_kept;
  const ep_send_buffer *account;
  ep_comm *comm;
  ep_transfer send;
  char data[];
} kept_message;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ep_node kept = EP_EMPTY_LIST(kept);

static int64_t cost(int64_t size) { return size + TIER_EP_BSEND_OVERHEAD; }

/* Moves the account's messages, or only those that have left, to a list of the caller's. */
static void collect(const ep_send_buffer *account, bool all, ep_node *list) {
  pthread_mutex_lock(&lock);
  for (ep_node *node = kept.next; node != &kept;) {
    kept_message *message = EP_ITEM(node, kept_message, in_kept);
    node = node->next;
    if (message->account != account || !(all || ep_is_done(&message->send))) continue;
    ep_list_remove(&message->in_kept);
    ep_list_append(list, &message->in_kept);
  }
  pthread_mutex_unlock(&lock);
}

static int settle(ep_send_buffer *account, bool all) {
  if (account->used == 0) return TIER_EP_SUCCESS;
  ep_node list = EP_EMPTY_LIST(list);
  collect(account, all, &list);
  int code = TIER_EP_SUCCESS;
  for (ep_node *node = list.next; node != &list;) {
    kept_message *message = EP_ITEM(node, kept_message, in_kept);
    node = node->next;
    if (code == TIER_EP_SUCCESS)
      code = ep_await(&message->send);
    else
      ep_abandon(&message->send);
    account->used -= cost(message->send.buffer.size);
    ep_comm_drop(message->comm);
    free(message);
  }
  return code;
}

static int keep(ep_send_buffer *account, ep_comm *comm, ep_side side) {
  kept_message *message = malloc(sizeof *message + (size_t)side.buffer.size);
  if (!message) return EP_NO_MEMORY;
  ep_buffer data = ep_bytes(message->data, side.buffer.size);
  ep_copy(data, side.buffer, 0, data.size);
  ep_prepare_send(&message->send, comm, side.partner, data);
  int code = ep_start_send(&message->send, EP_STANDARD);
  if (code != TIER_EP_SUCCESS) {
    free(message);
    return code;
  }
  message->account = account;
  message->comm = ep_comm_keep(comm);
  account->used += cost(data.size);
  pthread_mutex_lock(&lock);
  ep_list_append(&kept, &message->in_kept);
  pthread_mutex_unlock(&lock);
  return TIER_EP_SUCCESS;
}

int ep_send_buffered(ep_comm *comm, ep_side side) {
  ep_send_buffer *account = &ep_current_rank()->send_buffer;
  if (side.partner.rank == TIER_EP_PROC_NULL) return TIER_EP_SUCCESS;
  if (!account->attached) return EP_FAIL(BUFFER, "no buffer is attached");
  if (account->used > 0) ep_progress(comm->endpoint);
  EP_TRY(settle(account, false));
  if (account->used + cost(side.buffer.size) > account->size)
    return EP_FAIL(BUFFER, "the message needs %lld bytes of the attached buffer, and %lld of its %d are free",
                   (long long)cost(side.buffer.size), (long long)(account->size - account->used), account->size);
  ep_transfer send;
  ep_prepare_send(&send, comm, side.partner, side.buffer);
  EP_TRY(ep_start_send(&send, EP_ONLY_IF_EAGER));
  return ep_is_done(&send) ? TIER_EP_SUCCESS : keep(account, comm, side);
}

int ep_flush_buffered(void) { return settle(&ep_current_rank()->send_buffer, true); }

int tier_ep_buffer_attach(void *buffer, int size) {
  ep_send_buffer *account = &ep_current_rank()->send_buffer;
  if (size < 0) EP_RETURN(NULL, EP_FAIL(ARG, "the size %d is negative", size));
  if (!buffer && size > 0) EP_RETURN(NULL, EP_FAIL(BUFFER, "the buffer is NULL"));
  if (account->attached) EP_RETURN(NULL, EP_FAIL(BUFFER, "a buffer is already attached"));
  account->buffer = buffer;
  account->size = size;
  account->attached = true;
  return TIER_EP_SUCCESS;
}

int tier_ep_buffer_detach(void *buffer_address, int *size) {
  ep_send_buffer *account = &ep_current_rank()->send_buffer;
  EP_CHECK(NULL, EP_GIVEN(buffer_address));
  EP_CHECK(NULL, EP_GIVEN(size));
  EP_CHECK(NULL, ep_flush_buffered());
  *(void **)buffer_address = account->buffer;
  *size = account->size;
  account->buffer = NULL;
  account->size = 0;
  account->attached = false;
  return TIER_EP_SUCCESS;
}
