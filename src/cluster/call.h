/* One rank's side of a cluster call, and the four methods that carry it out. */
#ifndef TIERFOLD_CLUSTER_CALL_H
#define TIERFOLD_CLUSTER_CALL_H

#include <tierfold/cluster.h>

#include "cluster/sweep.h"
#include "cluster/view.h"

typedef struct cluster_call {
  cluster_team team;
  cluster_verb verb;
  tier_device *device;
  tier_op op;
  tier_array in, weights, mask, out;
  tier_options options;
  cluster_view piece, results; /* `in` and `out`, once they have been checked */
} cluster_call;

static inline tier_type cluster_init_type(const cluster_call *call) {
  return call->options.init_type ? call->options.init_type : call->out.type;
}

/* Checks the arguments that the methods share. It touches none of the arrays' memory. */
tier_status cluster_check(cluster_call *call);

/* Checks that a reduce can write `count` results to `out`. */
tier_status cluster_check_results(const cluster_call *call, int64_t count);

/* A parcel with the call's terms and no body. `size` is the bytes in a custom item, or the number of fields. */
void cluster_state_terms(const cluster_call *call, int64_t size, cluster_parcel *parcel);

/* The first sweep of a call whose order matters: it tells all ranks of `checked`, and each where its piece lies. */
tier_status cluster_agree(const cluster_call *call, tier_status checked, cluster_place *place);

/* A rank whose arguments are wrong still has to tell the others, so each method takes the outcome of the checks. */
tier_status cluster_by_streams(const cluster_call *call, tier_status checked);
tier_status cluster_best_in_reverse(const cluster_call *call, tier_status checked);
tier_status cluster_exact_sums(const cluster_call *call, tier_status checked);
tier_status cluster_in_any_order(const cluster_call *call, tier_status checked);

#endif
