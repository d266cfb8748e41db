/* The sends and receives that make a request. */
#include "endpoints/messages/request.h"

typedef enum { NOW, PERSISTENT } timing;

static int make(ep_comm *comm, ep_request_kind kind, timing when, ep_side side, tier_ep_request *request) {
  ep_request *made = NULL;
  EP_TRY(EP_GIVEN(request));
  EP_TRY(ep_request_new(comm, kind, side, &made));
  made->persistent = when == PERSISTENT;
  int code = when == NOW ? ep_request_start(made) : TIER_EP_SUCCESS;
  if (code == TIER_EP_SUCCESS)
    *request = made->handle;
  else
    ep_request_delete(made);
  return code;
}

static int begin(const void *buf, int count, tier_ep_datatype type, int rank, int tag, tier_ep_comm handle,
                 tier_ep_request *request, ep_request_kind kind, timing when, const char *call) {
  ep_comm *comm = NULL;
  ep_side side;
  int code = ep_comm_find(handle, &comm);
  if (code == TIER_EP_SUCCESS) code = ep_check_side(comm, buf, count, type, rank, tag, kind == EP_RECEIVE, &side);
  if (code == TIER_EP_SUCCESS) code = make(comm, kind, when, side, request);
  return ep_outcome(comm, code, call);
}

int tier_ep_isend(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm,
                  tier_ep_request *request) {
  return begin(buf, count, type, dest, tag, comm, request, EP_SEND, NOW, __func__);
}

int tier_ep_irsend(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm,
                   tier_ep_request *request) {
  return begin(buf, count, type, dest, tag, comm, request, EP_SEND, NOW, __func__);
}

int tier_ep_issend(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm,
                   tier_ep_request *request) {
  return begin(buf, count, type, dest, tag, comm, request, EP_SYNCHRONOUS_SEND, NOW, __func__);
}

int tier_ep_ibsend(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm,
                   tier_ep_request *request) {
  return begin(buf, count, type, dest, tag, comm, request, EP_BUFFERED_SEND, NOW, __func__);
}

int tier_ep_irecv(void *buf, int count, tier_ep_datatype type, int source, int tag, tier_ep_comm comm,
                  tier_ep_request *request) {
  return begin(buf, count, type, source, tag, comm, request, EP_RECEIVE, NOW, __func__);
}

int tier_ep_send_init(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm,
                      tier_ep_request *request) {
  return begin(buf, count, type, dest, tag, comm, request, EP_SEND, PERSISTENT, __func__);
}

int tier_ep_rsend_init(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm,
                       tier_ep_request *request) {
  return begin(buf, count, type, dest, tag, comm, request, EP_SEND, PERSISTENT, __func__);
}

int tier_ep_ssend_init(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm,
                       tier_ep_request *request) {
  return begin(buf, count, type, dest, tag, comm, request, EP_SYNCHRONOUS_SEND, PERSISTENT, __func__);
}

int tier_ep_bsend_init(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm,
                       tier_ep_request *request) {
  return begin(buf, count, type, dest, tag, comm, request, EP_BUFFERED_SEND, PERSISTENT, __func__);
}

int tier_ep_recv_init(void *buf, int count, tier_ep_datatype type, int source, int tag, tier_ep_comm comm,
                      tier_ep_request *request) {
  return begin(buf, count, type, source, tag, comm, request, EP_RECEIVE, PERSISTENT, __func__);
}
