/* The public calls: find the team, check the arguments, and choose a method. */
#include "cluster/call.h"
#include "core/error.h"

static tier_status run(tier_ep_comm comm, cluster_call *call, const tier_options *options) {
  if (options) call->options = *options;
  TIER_TRY(cluster_team_of(comm, &call->team));
  tier_status checked = cluster_check(call);
  bool finds_place = call->op == TIER_ARGMIN || call->op == TIER_ARGMAX;
  if (call->op == TIER_EXACT) return cluster_exact_sums(call, checked);
  return finds_place && call->options.reverse ? cluster_best_in_reverse(call, checked)
                                              : cluster_by_streams(call, checked);
}

tier_status tier_cluster_reduce(tier_ep_comm comm, tier_device *device, tier_op op, tier_array in, tier_array out,
                                const tier_options *options) {
  return run(comm, &(cluster_call){.verb = CLUSTER_REDUCE, .device = device, .op = op, .in = in, .out = out}, options);
}

tier_status tier_cluster_scan(tier_ep_comm comm, tier_device *device, tier_op op, tier_array in, tier_array out,
                              const tier_options *options) {
  return run(comm, &(cluster_call){.verb = CLUSTER_SCAN, .device = device, .op = op, .in = in, .out = out}, options);
}

tier_status tier_cluster_sum_fields(tier_ep_comm comm, tier_device *device, tier_array in, tier_array mask,
                                    tier_array out, const tier_options *options) {
  cluster_call call = {.verb = CLUSTER_FIELDS, .device = device, .op = TIER_EXACT, .in = in, .mask = mask, .out = out};
  return run(comm, &call, options);
}
