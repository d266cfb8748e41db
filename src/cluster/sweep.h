/* The one pattern in which the ranks talk. */
#ifndef TIERFOLD_CLUSTER_SWEEP_H
#define TIERFOLD_CLUSTER_SWEEP_H

#include "cluster/parcel.h"

/* Whose bodies a rank wants joined: those of all ranks, of the earlier ones, or of the later ones. */
typedef enum cluster_reach { CLUSTER_ALL, CLUSTER_EARLIER, CLUSTER_LATER } cluster_reach;

/* Adds the body of a neighbouring run of ranks. It must be exactly associative. It never sees an empty body. */
typedef struct cluster_joiner {
  tier_status (*join)(const void *context, cluster_parcel *into, cluster_parcel *other, bool other_is_left);
  const void *context;
} cluster_joiner;

/* The items of the earlier ranks, and of the later ones. */
typedef struct cluster_place {
  int64_t before, after;
} cluster_place;

/* Replaces this rank's body by the join of those within `reach`. If any rank comes with a failure in `so_far`, or with
 * other terms, all fail alike. `joiner` may be NULL where no body is given, and `place` where none is wanted. */
tier_status cluster_sweep(const cluster_team *team, tier_status so_far, const cluster_joiner *joiner,
                          cluster_reach reach, cluster_parcel *parcel, cluster_place *place);

#endif
