/* The public calls: find the team, check the arguments, and choose a method. */
#include "cluster/call.h"
#include "core/error.h"

static const tier_array none;

static tier_status run(tier_ep_comm comm, cluster_verb verb, tier_device *device, tier_op op, const tier_array *in,
                       const tier_array *weights, const tier_array *mask, const tier_array *out,
                       const tier_options *options) {
  static const tier_options no_options;
  cluster_call call; /* its view is long, and most of that is never written */
  TIER_TRY(cluster_team_of(comm, &call.team));
  call.verb = verb;
  call.device = device ? device : call.team.share;
  call.op = op;
  call.in = *in;
  call.weights = *weights;
  call.mask = *mask;
  call.out = *out;
  call.options = options ? *options : no_options;
  tier_status checked = cluster_check(&call);
  if (op == TIER_EXACT) return cluster_exact_sums(&call, checked);
  if (verb == CLUSTER_FIELDS) return cluster_in_any_order(&call, checked);
  bool finds_place = op == TIER_ARGMIN || op == TIER_ARGMAX;
  return finds_place && call.options.reverse ? cluster_best_in_reverse(&call, checked)
                                             : cluster_by_streams(&call, checked);
}

tier_status tier_cluster_reduce(tier_ep_comm comm, tier_device *device, tier_op op, tier_array in, tier_array out,
                                const tier_options *options) {
  return run(comm, CLUSTER_REDUCE, device, op, &in, &none, &none, &out, options);
}

tier_status tier_cluster_scan(tier_ep_comm comm, tier_device *device, tier_op op, tier_array in, tier_array out,
                              const tier_options *options) {
  return run(comm, CLUSTER_SCAN, device, op, &in, &none, &none, &out, options);
}

tier_status tier_cluster_reduce_fields(tier_ep_comm comm, tier_device *device, tier_op op, tier_array in,
                                       tier_array weights, tier_array mask, tier_array out,
                                       const tier_options *options) {
  return run(comm, CLUSTER_FIELDS, device, op, &in, &weights, &mask, &out, options);
}

tier_status tier_cluster_sum_fields(tier_ep_comm comm, tier_device *device, tier_array in, tier_array mask,
                                    tier_array out, const tier_options *options) {
  return run(comm, CLUSTER_FIELDS, device, TIER_EXACT, &in, &none, &mask, &out, options);
}
