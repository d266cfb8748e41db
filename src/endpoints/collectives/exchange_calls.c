/* Allgather and alltoall: their checks, and their choice of algorithm. */
#include "endpoints/collectives/moves.h"
#include "endpoints/collectives/schedule.h"
#include "endpoints/messages/arguments.h"

static int allgather(ep_draft *draft, ep_layout send, ep_layout receive, tier_ep_comm comm) {
  ep_plan *plan = &draft->plan;
  ep_blocks blocks;
  ep_buffer own;
  EP_TRY(ep_plan_open(draft, comm, EP_ALLGATHER_TAG));
  EP_TRY(ep_check_blocks(plan, receive, &blocks));
  bool inter = ep_is_inter(plan->comm);
  if (inter || send.base != TIER_EP_IN_PLACE) {
    EP_TRY(ep_check_buffer(send.base, send.count, send.type, &own));
    if (inter)
      ep_plan_exchange(plan, EP_PEERS, NULL, own, &blocks);
    else
      ep_plan_copy(plan, ep_block(&blocks, plan->rank), own);
  }
  if (!inter) ep_plan_allgather_in_place(plan, &blocks);
  return TIER_EP_SUCCESS;
}

static int alltoall(ep_draft *draft, ep_layout send, ep_layout receive, tier_ep_comm comm) {
  ep_plan *plan = &draft->plan;
  ep_blocks in, out;
  EP_TRY(ep_plan_open(draft, comm, EP_ALLTOALL_TAG));
  EP_TRY(ep_check_blocks(plan, receive, &in));
  bool inter = ep_is_inter(plan->comm), in_place = !inter && send.base == TIER_EP_IN_PLACE;
  if (in_place) {
    out = ep_packed_like(plan, &in, plan->size);
    for (int i = 0; i < plan->size; i++)
      if (i != plan->rank) ep_plan_copy(plan, ep_block(&out, i), ep_block(&in, i));
  } else {
    EP_TRY(ep_check_blocks(plan, send, &out));
    if (send.form == EP_EVEN && send.base == receive.base && send.base && send.count > 0 && send.type == receive.type)
      return EP_FAIL(BUFFER, "the send and receive buffers are the same: use IN_PLACE for that");
  }
  ep_plan_exchange(plan, EP_PEERS, &out, ep_bytes(NULL, 0), &in);
  if (!inter && !in_place) ep_plan_copy(plan, ep_block(&in, plan->rank), ep_block(&out, plan->rank));
  return TIER_EP_SUCCESS;
}

int tier_ep_allgather(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf, int recvcount,
                      tier_ep_datatype recvtype, tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(
      &draft, allgather(&draft, ep_even(sendbuf, sendcount, sendtype), ep_even(recvbuf, recvcount, recvtype), comm),
      __func__);
}

int tier_ep_iallgather(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf, int recvcount,
                       tier_ep_datatype recvtype, tier_ep_comm comm, tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(
      &draft, allgather(&draft, ep_even(sendbuf, sendcount, sendtype), ep_even(recvbuf, recvcount, recvtype), comm),
      request, __func__);
}

int tier_ep_allgatherv(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf,
                       const int recvcounts[], const int displs[], tier_ep_datatype recvtype, tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(
      &draft,
      allgather(&draft, ep_even(sendbuf, sendcount, sendtype), ep_varying(recvbuf, recvcounts, displs, recvtype), comm),
      __func__);
}

int tier_ep_iallgatherv(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf,
                        const int recvcounts[], const int displs[], tier_ep_datatype recvtype, tier_ep_comm comm,
                        tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(
      &draft,
      allgather(&draft, ep_even(sendbuf, sendcount, sendtype), ep_varying(recvbuf, recvcounts, displs, recvtype), comm),
      request, __func__);
}

int tier_ep_alltoall(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf, int recvcount,
                     tier_ep_datatype recvtype, tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(
      &draft, alltoall(&draft, ep_even(sendbuf, sendcount, sendtype), ep_even(recvbuf, recvcount, recvtype), comm),
      __func__);
}

int tier_ep_ialltoall(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf, int recvcount,
                      tier_ep_datatype recvtype, tier_ep_comm comm, tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(&draft,
                   alltoall(&draft, ep_even(sendbuf, sendcount, sendtype), ep_even(recvbuf, recvcount, recvtype), comm),
                   request, __func__);
}

int tier_ep_alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[], tier_ep_datatype sendtype,
                      void *recvbuf, const int recvcounts[], const int rdispls[], tier_ep_datatype recvtype,
                      tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(&draft,
                    alltoall(&draft, ep_varying(sendbuf, sendcounts, sdispls, sendtype),
                             ep_varying(recvbuf, recvcounts, rdispls, recvtype), comm),
                    __func__);
}

int tier_ep_ialltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[], tier_ep_datatype sendtype,
                       void *recvbuf, const int recvcounts[], const int rdispls[], tier_ep_datatype recvtype,
                       tier_ep_comm comm, tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(&draft,
                   alltoall(&draft, ep_varying(sendbuf, sendcounts, sdispls, sendtype),
                            ep_varying(recvbuf, recvcounts, rdispls, recvtype), comm),
                   request, __func__);
}

int tier_ep_alltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[],
                      const tier_ep_datatype sendtypes[], void *recvbuf, const int recvcounts[], const int rdispls[],
                      const tier_ep_datatype recvtypes[], tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(&draft,
                    alltoall(&draft, ep_typed(sendbuf, sendcounts, sdispls, sendtypes),
                             ep_typed(recvbuf, recvcounts, rdispls, recvtypes), comm),
                    __func__);
}

int tier_ep_ialltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[],
                       const tier_ep_datatype sendtypes[], void *recvbuf, const int recvcounts[], const int rdispls[],
                       const tier_ep_datatype recvtypes[], tier_ep_comm comm, tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(&draft,
                   alltoall(&draft, ep_typed(sendbuf, sendcounts, sdispls, sendtypes),
                            ep_typed(recvbuf, recvcounts, rdispls, recvtypes), comm),
                   request, __func__);
}
