/* Barrier, broadcast, gather and scatter: their checks, and their choice of algorithm. */
#include "endpoints/collectives/moves.h"
#include "endpoints/collectives/schedule.h"
#include "endpoints/collectives/tree.h"
#include "endpoints/messages/arguments.h"

/* Many short blocks go by the tree, which spares the root most of its messages. */
enum { MANY_RANKS = 16, SHORT_BLOCK = 1024 };

typedef enum { GATHER, SCATTER } direction;

static int barrier(ep_draft *draft, tier_ep_comm comm) {
  EP_TRY(ep_plan_open(draft, comm, EP_BARRIER_TAG));
  ep_plan_barrier(&draft->plan);
  return TIER_EP_SUCCESS;
}

static int broadcast(ep_draft *draft, void *buf, int count, tier_ep_datatype type, int root, tier_ep_comm comm) {
  ep_plan *plan = &draft->plan;
  ep_role role;
  ep_buffer buffer;
  EP_TRY(ep_plan_open(draft, comm, EP_BROADCAST_TAG));
  EP_TRY(ep_check_root(plan, root, &role));
  if (!role.root && !role.member) return TIER_EP_SUCCESS;
  EP_TRY(ep_check_buffer(buf, count, type, &buffer));
  if (!ep_is_inter(plan->comm)) {
    ep_plan_broadcast(plan, buffer, root);
  } else if (role.root) {
    ep_plan_send(plan, EP_PEERS, 0, buffer);
  } else {
    if (plan->rank == 0) ep_plan_receive(plan, EP_PEERS, root, buffer);
    ep_plan_broadcast(plan, buffer, 0);
  }
  return TIER_EP_SUCCESS;
}

static void plan_own_copy(ep_plan *plan, direction way, ep_buffer own, ep_buffer block) {
  ep_plan_copy(plan, way == GATHER ? block : own, way == GATHER ? own : block);
}

static void plan_by_tree(ep_plan *plan, direction way, ep_buffer own, ep_blocks blocks, int root) {
  if (plan->rank != root) {
    ep_tree tree;
    ep_tree_of(&tree, plan->rank, plan->size, root);
    blocks = (ep_blocks){.base = ep_offset(ep_scratch(plan, tree.up.size * own.size), -tree.up.first * own.size),
                         .each = own.size};
  }
  if (way == SCATTER) ep_plan_scatter_in_place(plan, &blocks, root);
  plan_own_copy(plan, way, own, ep_block(&blocks, plan->rank));
  if (way == GATHER) ep_plan_gather_in_place(plan, &blocks, root);
}

/* `one` is each member's buffer, and `all` the root's. */
static int fan(ep_draft *draft, direction way, ep_layout one, ep_layout all, int root, tier_ep_comm comm) {
  ep_plan *plan = &draft->plan;
  ep_role role;
  ep_blocks blocks = {0};
  ep_buffer own = {0};
  EP_TRY(ep_plan_open(draft, comm, way == GATHER ? EP_GATHER_TAG : EP_SCATTER_TAG));
  EP_TRY(ep_check_root(plan, root, &role));
  if (role.root) EP_TRY(ep_check_blocks(plan, all, &blocks));
  if (role.root && role.member && one.base == TIER_EP_IN_PLACE)
    own = ep_block(&blocks, root);
  else if (role.member)
    EP_TRY(ep_check_buffer(one.base, one.count, one.type, &own));

  if (all.form == EP_EVEN && !ep_is_inter(plan->comm) && plan->size > MANY_RANKS && own.size <= SHORT_BLOCK) {
    plan_by_tree(plan, way, own, blocks, root);
  } else if (role.root) {
    ep_plan_fan(plan, way == GATHER ? EP_STEP_RECEIVE : EP_STEP_SEND, EP_PEERS, &blocks);
    if (role.member) plan_own_copy(plan, way, own, ep_block(&blocks, root));
  } else if (role.member) {
    ep_plan_transfer(plan, way == GATHER ? EP_STEP_SEND : EP_STEP_RECEIVE, EP_PEERS, root, own);
  }
  return TIER_EP_SUCCESS;
}

int tier_ep_barrier(tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(&draft, barrier(&draft, comm), __func__);
}

int tier_ep_ibarrier(tier_ep_comm comm, tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(&draft, barrier(&draft, comm), request, __func__);
}

int tier_ep_bcast(void *buf, int count, tier_ep_datatype type, int root, tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(&draft, broadcast(&draft, buf, count, type, root, comm), __func__);
}

int tier_ep_ibcast(void *buf, int count, tier_ep_datatype type, int root, tier_ep_comm comm, tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(&draft, broadcast(&draft, buf, count, type, root, comm), request, __func__);
}

int tier_ep_gather(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf, int recvcount,
                   tier_ep_datatype recvtype, int root, tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(
      &draft,
      fan(&draft, GATHER, ep_even(sendbuf, sendcount, sendtype), ep_even(recvbuf, recvcount, recvtype), root, comm),
      __func__);
}

int tier_ep_igather(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf, int recvcount,
                    tier_ep_datatype recvtype, int root, tier_ep_comm comm, tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(
      &draft,
      fan(&draft, GATHER, ep_even(sendbuf, sendcount, sendtype), ep_even(recvbuf, recvcount, recvtype), root, comm),
      request, __func__);
}

int tier_ep_gatherv(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf,
                    const int recvcounts[], const int displs[], tier_ep_datatype recvtype, int root,
                    tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(&draft,
                    fan(&draft, GATHER, ep_even(sendbuf, sendcount, sendtype),
                        ep_varying(recvbuf, recvcounts, displs, recvtype), root, comm),
                    __func__);
}

int tier_ep_igatherv(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf,
                     const int recvcounts[], const int displs[], tier_ep_datatype recvtype, int root, tier_ep_comm comm,
                     tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(&draft,
                   fan(&draft, GATHER, ep_even(sendbuf, sendcount, sendtype),
                       ep_varying(recvbuf, recvcounts, displs, recvtype), root, comm),
                   request, __func__);
}

int tier_ep_scatter(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf, int recvcount,
                    tier_ep_datatype recvtype, int root, tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(
      &draft,
      fan(&draft, SCATTER, ep_even(recvbuf, recvcount, recvtype), ep_even(sendbuf, sendcount, sendtype), root, comm),
      __func__);
}

int tier_ep_iscatter(const void *sendbuf, int sendcount, tier_ep_datatype sendtype, void *recvbuf, int recvcount,
                     tier_ep_datatype recvtype, int root, tier_ep_comm comm, tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(
      &draft,
      fan(&draft, SCATTER, ep_even(recvbuf, recvcount, recvtype), ep_even(sendbuf, sendcount, sendtype), root, comm),
      request, __func__);
}

int tier_ep_scatterv(const void *sendbuf, const int sendcounts[], const int displs[], tier_ep_datatype sendtype,
                     void *recvbuf, int recvcount, tier_ep_datatype recvtype, int root, tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(&draft,
                    fan(&draft, SCATTER, ep_even(recvbuf, recvcount, recvtype),
                        ep_varying(sendbuf, sendcounts, displs, sendtype), root, comm),
                    __func__);
}

int tier_ep_iscatterv(const void *sendbuf, const int sendcounts[], const int displs[], tier_ep_datatype sendtype,
                      void *recvbuf, int recvcount, tier_ep_datatype recvtype, int root, tier_ep_comm comm,
                      tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(&draft,
                   fan(&draft, SCATTER, ep_even(recvbuf, recvcount, recvtype),
                       ep_varying(sendbuf, sendcounts, displs, sendtype), root, comm),
                   request, __func__);
}
