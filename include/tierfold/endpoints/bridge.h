/* All that the endpoints library asks of MPI. <tierfold/endpoints_mpi.h> fills this table in, inside the caller's
 * program, so one build of the library serves any MPI. Compiled programs hold such tables: it grows only at its end. */
#ifndef TIERFOLD_ENDPOINTS_BRIDGE_H
#define TIERFOLD_ENDPOINTS_BRIDGE_H

#include <stddef.h>

/* An MPI_Comm or an MPI_Request. */
typedef unsigned long tier_ep_mpi_handle;

typedef struct tier_ep_mpi_facts {
  int rank, size;   /* in the communicator */
  int world_rank;   /* in MPI_COMM_WORLD, which is how the library names a process */
  int thread_level; /* TIER_EP_THREAD_SINGLE and so on */
  int tag_bound;
  int application;  /* MPI_APPNUM */
  int is_exclusive; /* nothing but this library calls MPI */
  int reserved[9];  /* the library gives zeros, which later facts must take for "unknown" */
} tier_ep_mpi_facts;

/* Each function returns NULL, or a message that stays valid until the next failure. Below
 * MPI_THREAD_MULTIPLE, one thread calls at a time. */
typedef struct tier_ep_bridge {
  size_t size; /* of this struct */
  const char *(*describe)(tier_ep_mpi_handle comm, tier_ep_mpi_facts *facts);
  const char *(*allgather)(tier_ep_mpi_handle comm, const void *mine, int bytes, void *all);
  const char *(*duplicate)(tier_ep_mpi_handle comm, tier_ep_mpi_handle *copy);
  /* Called by just the listed processes of MPI_COMM_WORLD. */
  const char *(*connect)(int count, const int *world_ranks, tier_ep_mpi_handle *comm);
  const char *(*release)(tier_ep_mpi_handle comm);
  const char *(*send)(tier_ep_mpi_handle comm, int to, int tag, const void *data, int bytes, int synchronous,
                      tier_ep_mpi_handle *request);
  /* A negative `from` is any source. */
  const char *(*receive)(tier_ep_mpi_handle comm, int from, int tag, void *data, int bytes,
                         tier_ep_mpi_handle *request);
  /* A request that is done is gone. */
  const char *(*test)(tier_ep_mpi_handle request, int *done);
  /* Withdraws a receive that nothing will match. */
  const char *(*cancel)(tier_ep_mpi_handle request);
  /* Has MPI_Finalize call `hook` before it does anything else. */
  const char *(*at_finalize)(void (*hook)(void));
  void (*abort)(int status);
  /* NULL, unless a receive from any source cannot be trusted. Sets *from to the source of a message, or to -1. */
  const char *(*probe)(tier_ep_mpi_handle comm, int tag, int *from);
} tier_ep_bridge;

#endif
