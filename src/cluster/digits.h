/* Exact sums as they travel. A saved stream takes 588 bytes, nearly all of them zeros, so a body lists for each field
 * only the digits that are in use. */
#ifndef TIERFOLD_CLUSTER_DIGITS_H
#define TIERFOLD_CLUSTER_DIGITS_H

#include "cluster/parcel.h"

/* Adds the sum of an exact stream to the end of the body. */
tier_status cluster_append_sum(cluster_parcel *parcel, const tier_stream *stream);

/* A cluster_joiner's function, for two lists of one length. */
tier_status cluster_add_sums(const void *unused, cluster_parcel *into, cluster_parcel *other, bool other_is_left);

/* Rounds the sum at *next into one f32 or f64 in host memory, and steps past it. */
tier_status cluster_round_sum(tier_device *host, const unsigned char **next, tier_array out);

#endif
