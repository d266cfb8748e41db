/* The reductions and scans: their checks, and their forms on intercommunicators. */
#include "endpoints/collectives/folds.h"
#include "endpoints/collectives/moves.h"
#include "endpoints/collectives/schedule.h"

typedef struct {
  const void *in;
  void *out;
  tier_ep_datatype type;
  tier_ep_op op;
} operands;

/* Checks the buffers that have a count, and binds the plan's combiner. In place, `in` becomes `out`. */
static int check(ep_plan *plan, operands *call, const int64_t *in_count, const int64_t *out_count) {
  ep_type *type = NULL;
  if (in_count && out_count && call->in == TIER_EP_IN_PLACE && !ep_is_inter(plan->comm))
    call->in = call->out;
  else if (in_count && out_count && call->in == call->out && call->in && *out_count > 0)
    return EP_FAIL(BUFFER, "the send and receive buffers are the same: use IN_PLACE for that");
  if (in_count) EP_TRY(ep_check_items(call->in, *in_count, call->type, &type));
  if (out_count) EP_TRY(ep_check_items(call->out, *out_count, call->type, &type));
  return ep_combiner_bind(call->op, call->type, type, &plan->combiner);
}

/* On an intercommunicator: reduces the rank's own group into scratch at its rank 0. */
static ep_buffer plan_group_total(ep_plan *plan, const void *in, int64_t count) {
  char *total = plan->rank == 0 ? ep_scratch_items(plan, count) : NULL;
  ep_plan_reduce(plan, in, total, count, 0);
  ep_plan_fence(plan);
  return ep_operands(plan, total, count);
}

static int reduce(ep_draft *draft, operands call, int64_t count, int root, tier_ep_comm comm) {
  ep_plan *plan = &draft->plan;
  ep_role role;
  EP_TRY(ep_plan_open(draft, comm, EP_REDUCE_TAG));
  EP_TRY(ep_check_root(plan, root, &role));
  if (!role.root && !role.member) return TIER_EP_SUCCESS;
  EP_TRY(check(plan, &call, role.member ? &count : NULL, role.root ? &count : NULL));
  if (!ep_is_inter(plan->comm)) {
    ep_plan_reduce(plan, call.in, call.out, count, root);
  } else if (role.root) {
    ep_plan_receive(plan, EP_PEERS, 0, ep_operands(plan, call.out, count));
  } else {
    ep_buffer total = plan_group_total(plan, call.in, count);
    if (plan->rank == 0) ep_plan_send(plan, EP_PEERS, root, total);
  }
  return TIER_EP_SUCCESS;
}

static int allreduce(ep_draft *draft, operands call, int64_t count, tier_ep_comm comm) {
  ep_plan *plan = &draft->plan;
  EP_TRY(ep_plan_open(draft, comm, EP_ALLREDUCE_TAG));
  EP_TRY(check(plan, &call, &count, &count));
  if (ep_is_inter(plan->comm))
    ep_plan_swap(plan, plan_group_total(plan, call.in, count), ep_operands(plan, call.out, count));
  else
    ep_plan_allreduce(plan, call.in, call.out, count);
  return TIER_EP_SUCCESS;
}

/* `blocks` has only the counts so far. */
static int reduce_to_blocks(ep_plan *plan, operands call, ep_blocks blocks) {
  int64_t total = ep_block_start(&blocks, plan->size);
  int64_t own = ep_block_start(&blocks, plan->rank + 1) - ep_block_start(&blocks, plan->rank);
  EP_TRY(check(plan, &call, &total, &own));
  blocks.type = plan->combiner.type;
  if (!ep_is_inter(plan->comm)) {
    blocks.base = (char *)call.in;
    ep_plan_reduce_scatter(plan, &blocks, call.out);
    return TIER_EP_SUCCESS;
  }
  ep_buffer ours = plan_group_total(plan, call.in, total);
  if (plan->rank == 0) {
    blocks.base = ep_scratch_items(plan, total);
    ep_plan_send(plan, EP_PEERS, 0, ours);
    ep_plan_receive(plan, EP_PEERS, 0, ep_operands(plan, blocks.base, total));
  }
  ep_plan_deal(plan, &blocks, ep_operands(plan, call.out, own));
  return TIER_EP_SUCCESS;
}

static int reduce_scatter(ep_draft *draft, operands call, const int *recvcounts, tier_ep_comm comm) {
  ep_plan *plan = &draft->plan;
  EP_TRY(ep_plan_open(draft, comm, EP_REDUCE_SCATTER_TAG));
  EP_TRY(EP_GIVEN(recvcounts));
  int64_t *starts = (int64_t *)(void *)ep_scratch(plan, (plan->size + 1L) * (int64_t)sizeof *starts);
  if (!starts) return EP_NO_MEMORY;
  starts[0] = 0;
  for (int i = 0; i < plan->size; i++) {
    if (recvcounts[i] < 0) return EP_FAIL(COUNT, "the count %d, for rank %d, is negative", recvcounts[i], i);
    starts[i + 1] = starts[i] + recvcounts[i];
  }
  return reduce_to_blocks(plan, call, (ep_blocks){.starts = starts});
}

static int reduce_scatter_block(ep_draft *draft, operands call, int recvcount, tier_ep_comm comm) {
  EP_TRY(ep_plan_open(draft, comm, EP_REDUCE_SCATTER_TAG));
  if (recvcount < 0) return EP_FAIL(COUNT, "the count %d is negative", recvcount);
  return reduce_to_blocks(&draft->plan, call, (ep_blocks){.each = recvcount});
}

static int scan(ep_draft *draft, operands call, int64_t count, bool exclusive, tier_ep_comm comm) {
  ep_plan *plan = &draft->plan;
  EP_TRY(ep_plan_open(draft, comm, EP_SCAN_TAG));
  if (ep_is_inter(plan->comm)) return EP_FAIL(COMM, "an intercommunicator has no scan");
  bool writes = !exclusive || plan->rank > 0 || call.in == TIER_EP_IN_PLACE;
  EP_TRY(check(plan, &call, &count, writes ? &count : NULL));
  ep_plan_scan(plan, call.in, call.out, count, exclusive);
  return TIER_EP_SUCCESS;
}

int tier_ep_reduce(const void *sendbuf, void *recvbuf, int count, tier_ep_datatype type, tier_ep_op op, int root,
                   tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(&draft, reduce(&draft, (operands){sendbuf, recvbuf, type, op}, count, root, comm), __func__);
}

int tier_ep_ireduce(const void *sendbuf, void *recvbuf, int count, tier_ep_datatype type, tier_ep_op op, int root,
                    tier_ep_comm comm, tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(&draft, reduce(&draft, (operands){sendbuf, recvbuf, type, op}, count, root, comm), request,
                   __func__);
}

int tier_ep_allreduce(const void *sendbuf, void *recvbuf, int count, tier_ep_datatype type, tier_ep_op op,
                      tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(&draft, allreduce(&draft, (operands){sendbuf, recvbuf, type, op}, count, comm), __func__);
}

int tier_ep_iallreduce(const void *sendbuf, void *recvbuf, int count, tier_ep_datatype type, tier_ep_op op,
                       tier_ep_comm comm, tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(&draft, allreduce(&draft, (operands){sendbuf, recvbuf, type, op}, count, comm), request, __func__);
}

int tier_ep_reduce_scatter(const void *sendbuf, void *recvbuf, const int recvcounts[], tier_ep_datatype type,
                           tier_ep_op op, tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(&draft, reduce_scatter(&draft, (operands){sendbuf, recvbuf, type, op}, recvcounts, comm), __func__);
}

int tier_ep_ireduce_scatter(const void *sendbuf, void *recvbuf, const int recvcounts[], tier_ep_datatype type,
                            tier_ep_op op, tier_ep_comm comm, tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(&draft, reduce_scatter(&draft, (operands){sendbuf, recvbuf, type, op}, recvcounts, comm), request,
                   __func__);
}

int tier_ep_reduce_scatter_block(const void *sendbuf, void *recvbuf, int recvcount, tier_ep_datatype type,
                                 tier_ep_op op, tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(&draft, reduce_scatter_block(&draft, (operands){sendbuf, recvbuf, type, op}, recvcount, comm),
                    __func__);
}

int tier_ep_ireduce_scatter_block(const void *sendbuf, void *recvbuf, int recvcount, tier_ep_datatype type,
                                  tier_ep_op op, tier_ep_comm comm, tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(&draft, reduce_scatter_block(&draft, (operands){sendbuf, recvbuf, type, op}, recvcount, comm),
                   request, __func__);
}

int tier_ep_scan(const void *sendbuf, void *recvbuf, int count, tier_ep_datatype type, tier_ep_op op,
                 tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(&draft, scan(&draft, (operands){sendbuf, recvbuf, type, op}, count, false, comm), __func__);
}

int tier_ep_iscan(const void *sendbuf, void *recvbuf, int count, tier_ep_datatype type, tier_ep_op op,
                  tier_ep_comm comm, tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(&draft, scan(&draft, (operands){sendbuf, recvbuf, type, op}, count, false, comm), request, __func__);
}

int tier_ep_exscan(const void *sendbuf, void *recvbuf, int count, tier_ep_datatype type, tier_ep_op op,
                   tier_ep_comm comm) {
  ep_draft draft;
  return ep_execute(&draft, scan(&draft, (operands){sendbuf, recvbuf, type, op}, count, true, comm), __func__);
}

int tier_ep_iexscan(const void *sendbuf, void *recvbuf, int count, tier_ep_datatype type, tier_ep_op op,
                    tier_ep_comm comm, tier_ep_request *request) {
  ep_draft draft;
  return ep_launch(&draft, scan(&draft, (operands){sendbuf, recvbuf, type, op}, count, true, comm), request, __func__);
}
