/* Reduce and scan one array that is spread over the ranks of a communicator, with the bits of a single call on the
 * whole array. docs/cluster.md is the manual for this header. Link with libtierfold_endpoints.
 *
 * All ranks of an intracommunicator make each call together, with the same operator, types and options. For a plain
 * MPI_Comm, pass tier_ep_from_mpi(comm), from <tierfold/endpoints_mpi.h>. Each rank names a device of its own choice;
 * NULL is the CPU, with the rank's share of the cores. A call returns when its rank's result is there.
 *
 * If one rank's arguments are wrong, or ranks disagree, the call fails at every rank and nothing is written.
 * tier_last_error() then names the rank and the cause. */
#ifndef TIERFOLD_CLUSTER_H
#define TIERFOLD_CLUSTER_H

#include "endpoints.h"
#include "tierfold.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As tier_reduce() on the ranks' pieces `in`, joined in rank order. A piece has any length, zero too. The one result
 * arrives in every rank's `out`. Of `options` it takes init, factors and custom. */
TIER_API tier_status tier_cluster_reduce(tier_ep_comm comm, tier_device *device, tier_op op, tier_array in,
                                         tier_array out, const tier_options *options);

/* As tier_scan() on the joined pieces. `out` receives this rank's part. It also takes exclusive and reverse. */
TIER_API tier_status tier_cluster_scan(tier_ep_comm comm, tier_device *device, tier_op op, tier_array in,
                                       tier_array out, const tier_options *options);

/* Reduces each of several fields, over grid points that are dealt out to the ranks in any way. `op` is one that no
 * order can change: TIER_EXACT, a minimum or maximum, or TIER_SUM of integers.
 *
 * options.axes names the axes of `in` that run over this rank's points; by default all do. The other axes count the
 * fields in row-major order, and every rank's `out` receives one result for each. It also takes init.
 *
 * `weights` and `mask` have the shape of `in` or of just its points, or are (tier_array){0}. Weights are floats, and
 * only for TIER_EXACT, which then sums the products in * weights, each rounded to the wider of the two types, f32 at
 * least. That is a dot product too. The mask has any type. Where it is zero the point is left out, even a NaN. */
TIER_API tier_status tier_cluster_reduce_fields(tier_ep_comm comm, tier_device *device, tier_op op, tier_array in,
                                                tier_array weights, tier_array mask, tier_array out,
                                                const tier_options *options);

/* The same, for TIER_EXACT with no weights. */
TIER_API tier_status tier_cluster_sum_fields(tier_ep_comm comm, tier_device *device, tier_array in, tier_array mask,
                                             tier_array out, const tier_options *options);

#ifdef __cplusplus
}
#endif

#endif
