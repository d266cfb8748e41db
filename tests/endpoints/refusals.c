/* Bad arguments give MPI's class and a message that names the call and the cause, and leave the communicator working.
 */
#include "suite.h"

RANK_TEST(refusals_of_messages, 3) {
  tier_ep_comm comm = me->comm;
  tier_ep_request request = TIER_EP_REQUEST_NULL;
  tier_ep_status status;
  int item = 0, flag;
  REFUSED(tier_ep_send(&item, 1, TIER_EP_INT, 77, 0, comm), RANK, "77");
  REFUSED(tier_ep_send(&item, 1, TIER_EP_INT, me->size, 0, comm), RANK, "send");
  REFUSED(tier_ep_ssend(&item, 1, TIER_EP_INT, TIER_EP_ANY_SOURCE, 0, comm), RANK, "-1");
  REFUSED(tier_ep_irecv(&item, 1, TIER_EP_INT, -77, 0, comm, &request), RANK, "-77");
  REFUSED(tier_ep_iprobe(77, 0, comm, &flag, &status), RANK, "77");
  REFUSED(tier_ep_isend(&item, 1, TIER_EP_INT, 0, TIER_EP_ANY_TAG, comm, &request), TAG, "tag");
  REFUSED(tier_ep_recv(&item, 1, TIER_EP_INT, 0, -77, comm, &status), TAG, "-77");
  REFUSED(tier_ep_send(&item, -77, TIER_EP_INT, 0, 0, comm), COUNT, "-77");
  REFUSED(tier_ep_recv(&item, -77, TIER_EP_INT, 0, 0, comm, &status), COUNT, "-77");
  REFUSED(tier_ep_send(&item, 1, TIER_EP_DATATYPE_NULL, 0, 0, comm), TYPE, "type");
  REFUSED(tier_ep_send(&item, 1, (tier_ep_datatype)TIER_EP_SUM, 0, 0, comm), TYPE, "type");
  REFUSED(tier_ep_send(NULL, 1, TIER_EP_INT, 0, 0, comm), BUFFER, "NULL");
  REFUSED(tier_ep_isend(&item, 1, TIER_EP_INT, 0, 0, comm, NULL), ARG, "NULL");
  /* Its good half must not be left behind. */
  REFUSED(tier_ep_sendrecv(&item, 1, TIER_EP_INT, me->rank, 0, &flag, 1, TIER_EP_INT, 77, 0, comm, &status), RANK,
          "77");
  REFUSED(tier_ep_sendrecv(&item, 1, TIER_EP_INT, 77, 0, &flag, 1, TIER_EP_INT, me->rank, 0, comm, &status), RANK,
          "77");
  random_traffic(me);
}

RANK_TEST(refusals_of_handles, 2) {
  int item = 0, size;
  tier_ep_comm comm, stale;
  OK(tier_ep_comm_dup(me->comm, &comm));
  stale = comm;
  OK(tier_ep_comm_free(&comm));
  REFUSED(tier_ep_barrier(stale), COMM, "freed");
  REFUSED(tier_ep_comm_free(&stale), COMM, "freed");
  REFUSED(tier_ep_send(&item, 1, TIER_EP_INT, 0, 0, TIER_EP_COMM_NULL), COMM, "communicator");
  REFUSED(tier_ep_comm_size((tier_ep_comm)&item, &size), COMM, "communicator");
  REFUSED(tier_ep_comm_remote_size(me->comm, &size), COMM, "intercommunicator");
  REFUSED(tier_ep_intercomm_merge(me->comm, 0, &comm), COMM, "intercommunicator");

  tier_ep_datatype type, gone;
  OK(tier_ep_type_contiguous(1, TIER_EP_INT, &type));
  REFUSED(tier_ep_send(&item, 1, type, 0, 0, me->comm), TYPE, "commit");
  gone = type;
  OK(tier_ep_type_free(&type));
  REFUSED(tier_ep_send(&item, 1, gone, 0, 0, me->comm), TYPE, "freed");

  tier_ep_request request, finished;
  OK(tier_ep_irecv(&item, 1, TIER_EP_INT, me->rank, 0, me->comm, &request));
  OK(tier_ep_send(&me->rank, 1, TIER_EP_INT, me->rank, 0, me->comm));
  finished = request;
  OK(tier_ep_wait(&request, TIER_EP_STATUS_IGNORE));
  REFUSED(tier_ep_wait(&finished, TIER_EP_STATUS_IGNORE), REQUEST, "request");
  REFUSED(tier_ep_waitall(-77, &request, TIER_EP_STATUSES_IGNORE), COUNT, "-77");
}

RANK_TEST(refusals_of_collectives, 3) {
  tier_ep_comm comm = me->comm, made;
  float in[3] = {0}, out[3];
  REFUSED(tier_ep_bcast(in, 1, TIER_EP_FLOAT, 77, comm), ROOT, "77");
  REFUSED(tier_ep_bcast(in, 1, TIER_EP_FLOAT, TIER_EP_ROOT, comm), ROOT, "root");
  REFUSED(tier_ep_gather(in, 1, TIER_EP_FLOAT, out, 1, TIER_EP_FLOAT, me->size, comm), ROOT, "gather");
  REFUSED(tier_ep_allreduce(in, out, -77, TIER_EP_FLOAT, TIER_EP_SUM, comm), COUNT, "-77");
  REFUSED(tier_ep_allgatherv(in, 0, TIER_EP_FLOAT, out, (int[]){0, -77, 0}, (int[]){0, 1, 2}, TIER_EP_FLOAT, comm),
          COUNT, "-77");
  REFUSED(tier_ep_allreduce(in, out, 1, TIER_EP_FLOAT, TIER_EP_OP_NULL, comm), OP, "op");
  REFUSED(tier_ep_scan(in, out, 1, TIER_EP_FLOAT, TIER_EP_BAND, comm), OP, "BAND");
  REFUSED(tier_ep_alltoall(in, 1, TIER_EP_FLOAT, out, 1, TIER_EP_DATATYPE_NULL, comm), TYPE, "type");
  REFUSED(tier_ep_allreduce(in, NULL, 1, TIER_EP_FLOAT, TIER_EP_SUM, comm), BUFFER, "NULL");
  REFUSED(tier_ep_comm_split(comm, -77, 0, &made), ARG, "-77");
  REFUSED(tier_ep_intercomm_create(comm, 77, comm, 0, 0, &made), RANK, "77");
  exercise(me, 1);
}

RANK_TEST(refused_collectives_can_be_made_again, 3) {
  int one = 1, sum = 0;
  tier_ep_request request;
  if (me->rank == 1) REFUSED(tier_ep_allreduce(&one, &sum, -77, TIER_EP_INT, TIER_EP_SUM, me->comm), COUNT, "-77");
  OK(tier_ep_allreduce(&one, &sum, 1, TIER_EP_INT, TIER_EP_SUM, me->comm));
  CHECK(sum == me->size);
  if (me->rank == 2) REFUSED(tier_ep_ibcast(&sum, 1, TIER_EP_INT, 77, me->comm, &request), ROOT, "77");
  sum = me->rank;
  OK(tier_ep_ibcast(&sum, 1, TIER_EP_INT, 1, me->comm, &request));
  OK(tier_ep_wait(&request, TIER_EP_STATUS_IGNORE));
  CHECK(sum == 1);
}

/* Only the last process is wrong, and the others must not wait for it. */
TEST(refusals_of_creation) {
  tier_ep_comm comms[1];
  bool is_last = process == processes - 1;
  REFUSED(tier_ep_comm_create_endpoints(job_parent(), is_last ? -77 : 1, TIER_EP_INFO_NULL, comms), COUNT,
          is_last ? "-77" : "process");
  REFUSED(
      tier_ep_comm_create_endpoints(job_parent(), is_last ? TIER_EP_MAX_ENDPOINTS + 1 : 1, TIER_EP_INFO_NULL, comms),
      COUNT, is_last ? "65536" : "process");
  REFUSED(tier_ep_comm_create_endpoints(job_parent(), 1, TIER_EP_INFO_NULL, is_last ? NULL : comms), ARG,
          is_last ? "NULL" : "process");
}
