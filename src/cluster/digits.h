/* Exact sums as they travel. Nearly all of a sum's 68 limbs are zeros, so a body lists for each field only the digits
 * that are in use. */
#ifndef TIERFOLD_CLUSTER_DIGITS_H
#define TIERFOLD_CLUSTER_DIGITS_H

#include "cluster/parcel.h"
#include "ops/exact.h"

/* Adds a sum to the end of the body. */
tier_status cluster_append_sum(cluster_parcel *parcel, const tier_exact *sum);

/* A cluster_joiner's function, for two lists of one length. */
tier_status cluster_add_sums(const void *unused, cluster_parcel *into, cluster_parcel *other, bool other_is_left);

/* The bits of the f32 or f64 (`size` 4 or 8) nearest to the sum at *next. It steps past that. */
uint64_t cluster_round_sum(const unsigned char **next, int size);

#endif
