/* The sends and receives that return when they are done. Their transfers live on the stack. */
#include <stdlib.h>

#include "endpoints/messages/buffered.h"

static inline int send(const void *buf, int count, tier_ep_datatype type, int dest, int tag, ep_comm *comm,
                       ep_send_mode mode) {
  ep_side side;
  ep_transfer transfer;
  EP_TRY(ep_check_side(comm, buf, count, type, dest, tag, false, &side));
  ep_endpoint *to = mode == EP_BLOCKING && dest >= 0 ? ep_open_mailbox(comm->peers->at[dest], side.buffer.size) : NULL;
  if (to) return ep_deliver_copy(to, &(ep_envelope){comm->context + EP_USER_CONTEXT, comm->rank, tag}, &side.buffer);
  ep_prepare_send(&transfer, comm, side.partner, side.buffer);
  EP_TRY(ep_start_send(&transfer, mode));
  return ep_await(&transfer);
}

int tier_ep_send(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm) {
  EP_COMM(self, comm);
  EP_RETURN(self, send(buf, count, type, dest, tag, self, EP_BLOCKING));
}

int tier_ep_rsend(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm) {
  EP_COMM(self, comm);
  EP_RETURN(self, send(buf, count, type, dest, tag, self, EP_BLOCKING));
}

int tier_ep_ssend(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm) {
  EP_COMM(self, comm);
  EP_RETURN(self, send(buf, count, type, dest, tag, self, EP_SYNCHRONOUS));
}

int tier_ep_bsend(const void *buf, int count, tier_ep_datatype type, int dest, int tag, tier_ep_comm comm) {
  EP_COMM(self, comm);
  ep_side side;
  EP_CHECK(self, ep_check_side(self, buf, count, type, dest, tag, false, &side));
  EP_RETURN(self, ep_send_buffered(self, side));
}

int tier_ep_recv(void *buf, int count, tier_ep_datatype type, int source, int tag, tier_ep_comm comm,
                 tier_ep_status *status) {
  EP_COMM(self, comm);
  ep_side side;
  ep_transfer transfer;
  EP_CHECK(self, ep_check_side(self, buf, count, type, source, tag, true, &side));
  ep_prepare_receive(&transfer, self, side.partner, side.buffer);
  ep_start_receive(&transfer);
  EP_CHECK(self, ep_await(&transfer));
  EP_RETURN(self, ep_result(&transfer, status));
}

static int exchange(const ep_comm *comm, ep_side out, ep_side in, tier_ep_status *status) {
  ep_transfer outgoing, incoming;
  ep_prepare_send(&outgoing, comm, out.partner, out.buffer);
  ep_prepare_receive(&incoming, comm, in.partner, in.buffer);
  return ep_exchange(&outgoing, &incoming, status);
}

int tier_ep_sendrecv(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, int dest, int sendtag,
                     void *recvbuf, int recvcount, tier_ep_datatype recvtype, int source, int recvtag,
                     tier_ep_comm comm, tier_ep_status *status) {
  EP_COMM(self, comm);
  ep_side out, in;
  EP_CHECK(self, ep_check_side(self, sendbuf, sendcount, sendtype, dest, sendtag, false, &out));
  EP_CHECK(self, ep_check_side(self, recvbuf, recvcount, recvtype, source, recvtag, true, &in));
  EP_RETURN(self, exchange(self, out, in, status));
}

int tier_ep_sendrecv_replace(void *buf, int count, tier_ep_datatype type, int dest, int sendtag, int source,
                             int recvtag, tier_ep_comm comm, tier_ep_status *status) {
  EP_COMM(self, comm);
  ep_side out, in;
  EP_CHECK(self, ep_check_side(self, buf, count, type, dest, sendtag, false, &out));
  EP_CHECK(self, ep_check_side(self, buf, count, type, source, recvtag, true, &in));
  out.buffer = ep_bytes(malloc((size_t)in.buffer.size + 1), in.buffer.size);
  if (!out.buffer.base) EP_RETURN(self, EP_NO_MEMORY);
  ep_copy(out.buffer, in.buffer, 0, in.buffer.size);
  int code = exchange(self, out, in, status);
  free(out.buffer.base);
  EP_RETURN(self, code);
}
