/* The calls that are declared and not provided. */
#include <mpi.h>

#include "../ranks/rank.h"

static int unsupported(const char *call, MPI_Comm comm) {
  MPI_Errhandler handler = MPI_ERRORS_ARE_FATAL;
  if (comm == MPI_COMM_NULL) comm = MPI_COMM_WORLD;
  int code = tier_ep_comm_get_errhandler(comm, &handler);
  if (code != MPI_SUCCESS) return code;
  if (handler == MPI_ERRORS_ARE_FATAL)
    fail_job(MPI_ERR_UNSUPPORTED_OPERATION, "called %s: unsupported operation (MPI_ERR_UNSUPPORTED_OPERATION)", call);
  tier_ep_errhandler_free(&handler);
  tier_ep_comm_call_errhandler(comm, MPI_ERR_UNSUPPORTED_OPERATION);
  return MPI_ERR_UNSUPPORTED_OPERATION;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define TIER_MPI_LEFT_OUT(Name, comm, parameters)                                                                      \
  int PMPI_##Name parameters { return unsupported("MPI_" #Name, comm); }
#include <tierfold/detail/mpi_left_out_calls.h>
