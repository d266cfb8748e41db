/* What the module calls for fields on the ranks of the program's own MPI. This library links none. It sees which one
 * the program has, and loads the module that was built against that. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include <tierfold/cluster.h>

#include "core/error.h"
#include "descriptor.h"
#include "mpi/launch.h"

static const mpi_module *module;
static char failure[512] = "the program has no MPI";

static void load_module(void) {
  if (!dlsym(RTLD_DEFAULT, "PMPI_Init")) return;
  bool is_open_mpi = dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world");
  void *library = dlopen(is_open_mpi ? "libtierfold_mpi_openmpi.so" : "libtierfold_mpi_mpich.so", RTLD_NOW);
  module = library ? dlsym(library, "tier_mpi_module") : NULL;
  if (!module)
    snprintf(failure, sizeof failure, "%s. Build tierfold with -DTIERFOLD_MPICC= and the path of your MPI's mpicc",
             dlerror());
}

static tier_status reduce_fields(int handle, tier_op op, const described *in, const described *weights,
                                 const described *mask, const CFI_cdesc_t *out, uint64_t axes) {
  static pthread_once_t loaded = PTHREAD_ONCE_INIT;
  pthread_once(&loaded, load_module);
  if (!module) return TIER_FAIL(TIER_ERROR_UNAVAILABLE, "%s", failure);
  tier_ep_comm comm = module->from_fortran(handle);
  if (!comm) return TIER_REFUSE("%s", tier_ep_last_error());
  described results;
  describe(out, &results);
  return tier_cluster_reduce_fields(comm, NULL, op, in->array, weights->array, mask->array, results.array,
                                    &(tier_options){.axes = axes});
}

/* With `dims` 0 each element is a field, so there is a first dimension of length one to run over. */
static void add_first_dimension(described *it) {
  it->shape[it->array.rank] = 1;
  it->strides[it->array.rank] = 0;
  it->array.rank += it->array.type != TIER_NO_TYPE;
}

int tier_fortran_global(int comm, int op, const CFI_cdesc_t *field, const CFI_cdesc_t *out, int dims,
                        const CFI_cdesc_t *mask, const CFI_cdesc_t *weights) {
  described in, factors, flags;
  describe(field, &in);
  describe(weights, &factors);
  describe(mask, &flags);
  int rank = in.array.rank;
  extend(&factors, rank, in.shape);
  extend(&flags, rank, in.shape);
  uint64_t axes = dims < 0 || dims > rank ? TIER_AXIS(rank + 1) : TIER_AXIS(rank) - TIER_AXIS(rank - dims);
  if (!axes) {
    add_first_dimension(&in), add_first_dimension(&factors), add_first_dimension(&flags);
    axes = TIER_AXIS(rank);
  }
  return reduce_fields(comm, (tier_op)op, &in, &factors, &flags, out, axes);
}

int tier_fortran_global_dot(int comm, const CFI_cdesc_t *a, const CFI_cdesc_t *b, const CFI_cdesc_t *out,
                            const CFI_cdesc_t *mask) {
  described left, right, flags;
  describe(a, &left);
  describe(b, &right);
  describe(mask, &flags);
  extend(&flags, a->rank, left.shape);
  return reduce_fields(comm, TIER_EXACT, &left, &right, &flags, out, 0);
}
