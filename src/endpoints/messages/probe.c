/* Probes, and the receives of the messages that they take. */
#include <stdlib.h>

#include "endpoints/engine/mailbox.h"
#include "endpoints/engine/wait.h"
#include "endpoints/messages/request.h"

/* What is behind a message handle. */
typedef struct {
  ep_comm *comm;
  ep_message *message;
} taken_message;

/* With a NULL `flag` it waits. With `taken`, the message leaves the queue. */
static int look(ep_comm *comm, ep_partner from, int *flag, ep_message **taken, tier_ep_status *status) {
  ep_transfer pattern;
  ep_prepare_receive(&pattern, comm, from, ep_bytes(NULL, INT64_MAX));
  ep_envelope wanted = pattern.message.envelope;
  ep_message header = {.envelope = {0, TIER_EP_PROC_NULL, TIER_EP_ANY_TAG}};
  bool found = from.rank == TIER_EP_PROC_NULL;
  if (flag) {
    ep_progress(comm->endpoint);
    *flag = found || ep_peek(comm->endpoint, wanted, &header, taken);
    if (!*flag) {
      ep_found_nothing();
      return TIER_EP_SUCCESS;
    }
  } else {
    ep_wait wait;
    ep_wait_begin(&wait);
    while (!found && !ep_peek(comm->endpoint, wanted, &header, taken) && ep_wait_step(&wait, &pattern)) continue;
    EP_TRY(ep_wait_end(&wait));
  }
  ep_accept(&pattern, header.envelope, header.size);
  return ep_result(&pattern, status);
}

static int probe(ep_comm *comm, int source, int tag, int *flag, tier_ep_status *status) {
  ep_partner from;
  EP_TRY(ep_check_partner(comm, source, tag, true, &from));
  return look(comm, from, flag, NULL, status);
}

static void forget(tier_ep_message handle, taken_message *taken) {
  if (handle) ep_handle_delete(handle);
  free(taken);
}

static int take(ep_comm *comm, int source, int tag, int *flag, tier_ep_message *message, tier_ep_status *status) {
  ep_partner from;
  EP_TRY(EP_GIVEN(message));
  EP_TRY(ep_check_partner(comm, source, tag, true, &from));
  /* The handle comes first, because a message cannot go back into the queue. */
  taken_message *taken = calloc(1, sizeof *taken);
  tier_ep_message handle = taken ? ep_handle_new(EP_MESSAGE, taken) : NULL;
  int code = handle ? look(comm, from, flag, &taken->message, status) : EP_NO_MEMORY;
  if (handle && taken->message) {
    taken->comm = ep_comm_keep(comm);
    *message = handle;
    return code;
  }
  forget(handle, taken);
  *message = source == TIER_EP_PROC_NULL ? TIER_EP_MESSAGE_NO_PROC : TIER_EP_MESSAGE_NULL;
  return code;
}

int tier_ep_probe(int source, int tag, tier_ep_comm comm, tier_ep_status *status) {
  EP_COMM(self, comm);
  EP_RETURN(self, probe(self, source, tag, NULL, status));
}

int tier_ep_iprobe(int source, int tag, tier_ep_comm comm, int *flag, tier_ep_status *status) {
  EP_COMM(self, comm);
  EP_CHECK(self, EP_GIVEN(flag));
  EP_RETURN(self, probe(self, source, tag, flag, status));
}

int tier_ep_mprobe(int source, int tag, tier_ep_comm comm, tier_ep_message *message, tier_ep_status *status) {
  EP_COMM(self, comm);
  EP_RETURN(self, take(self, source, tag, NULL, message, status));
}

int tier_ep_improbe(int source, int tag, tier_ep_comm comm, int *flag, tier_ep_message *message,
                    tier_ep_status *status) {
  EP_COMM(self, comm);
  EP_CHECK(self, EP_GIVEN(flag));
  EP_RETURN(self, take(self, source, tag, flag, message, status));
}

/* *taken is NULL for TIER_EP_MESSAGE_NO_PROC. */
static int find_message(const tier_ep_message *message, taken_message **taken) {
  EP_TRY(EP_GIVEN(message));
  *taken = ep_handle_object(EP_MESSAGE, *message);
  if (*taken || *message == TIER_EP_MESSAGE_NO_PROC) return TIER_EP_SUCCESS;
  return EP_FAIL(REQUEST, *message ? "the message has been received, or is no message" : "the message is null");
}

static int start_receive(void *buf, int count, tier_ep_datatype type, tier_ep_message *message, taken_message *taken,
                         tier_ep_request *request) {
  ep_side side = {.partner = {EP_USER_CONTEXT, TIER_EP_PROC_NULL, 0}};
  ep_request *made = NULL;
  EP_TRY(EP_GIVEN(request));
  EP_TRY(ep_check_buffer(buf, count, type, &side.buffer));
  if (taken) {
    side.partner.rank = taken->message->envelope.source;
    EP_TRY(ep_request_new(taken->comm, EP_RECEIVE, side, &made));
    ep_prepare_receive(&made->transfer, made->comm, side.partner, side.buffer);
    ep_receive_message(&made->transfer, taken->message);
    made->active = true;
    ep_comm_drop(taken->comm);
    forget(*message, taken);
  }
  *request = made ? made->handle : EP_REQUEST_NO_PROC;
  *message = TIER_EP_MESSAGE_NULL;
  return TIER_EP_SUCCESS;
}

static int receive(void *buf, int count, tier_ep_datatype type, tier_ep_message *message, tier_ep_request *request,
                   const char *call) {
  taken_message *taken = NULL;
  int code = find_message(message, &taken);
  ep_comm *comm = taken ? taken->comm : NULL;
  if (code == TIER_EP_SUCCESS) code = start_receive(buf, count, type, message, taken, request);
  return ep_outcome(comm, code, call);
}

int tier_ep_imrecv(void *buf, int count, tier_ep_datatype type, tier_ep_message *message, tier_ep_request *request) {
  return receive(buf, count, type, message, request, __func__);
}

int tier_ep_mrecv(void *buf, int count, tier_ep_datatype type, tier_ep_message *message, tier_ep_status *status) {
  tier_ep_request request = TIER_EP_REQUEST_NULL;
  EP_TRY(receive(buf, count, type, message, &request, __func__));
  return ep_complete_one(&request, NULL, status, __func__);
}
