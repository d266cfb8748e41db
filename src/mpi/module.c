/* The module that joins the processes of an mpiexec job. It is built once against each real MPI. */
#include <tierfold/endpoints_mpi.h>

#include "launch.h"

static int start(tier_ep_parent *world) {
  int provided = 0, size = 0;
  if (MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided) != MPI_SUCCESS) return 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  *world = tier_ep_mpi(MPI_COMM_WORLD);
  return size;
}

static void finish(void) { MPI_Finalize(); }

TIER_API const mpi_module tier_mpi_module = {start, finish};
