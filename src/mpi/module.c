/* The module through which our libraries use a real MPI. It is built once against each. */
#include <tierfold/endpoints_mpi.h>

#include <unistd.h>

#include "launch.h"

/* MPI_Init has waited for all processes, so ours come to the roll call together. This allows for a loaded machine. */
enum { ROLL_CALL_SECONDS = 10, PROCESSES_PER_FURTHER_SECOND = 100, ROLL_CALL_NAP_US = 100 };

static tier_ep_bridge bridge;
static void (*before_finalize)(void);

static const char *describe(tier_ep_mpi_handle comm, tier_ep_mpi_facts *facts) {
  facts->is_exclusive = 1;
  return tier_ep_mpi_describe(comm, facts);
}

/* The library's own thread must have stopped before MPI_Finalize begins. */
static const char *at_finalize(void (*hook)(void)) {
  before_finalize = hook;
  return NULL;
}

/* A program that was built for the real MPI never answers. A nonblocking barrier matches none of its blocking calls. */
static const char *call_the_roll(int size) {
  MPI_Request request;
  int done = 0, seconds = ROLL_CALL_SECONDS + size / PROCESSES_PER_FURTHER_SECOND;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (double end = MPI_Wtime() + seconds; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done && MPI_Wtime() < end;)
    usleep(ROLL_CALL_NAP_US);
  return done ? NULL : "some of its processes do not answer. Link every program of the job with tierfold-mpicc";
}

static const char *start(tier_ep_parent *world, int *rank, int *size) {
  int provided = 0;
  if (MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided) != MPI_SUCCESS) return "MPI_Init_thread failed";
  MPI_Comm_rank(MPI_COMM_WORLD, rank);
  MPI_Comm_size(MPI_COMM_WORLD, size);
  *world = tier_ep_mpi(MPI_COMM_WORLD);
  bridge = *world->bridge;
  bridge.describe = describe;
  bridge.at_finalize = at_finalize;
  world->bridge = &bridge;
  return call_the_roll(*size);
}

static void finish(void) {
  if (before_finalize) before_finalize();
  MPI_Finalize();
}

/* Open MPI converts no handle before MPI_Init. */
static tier_ep_comm from_fortran(int comm) {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  MPI_Comm found = started && !ended ? MPI_Comm_f2c(comm) : MPI_COMM_NULL;
  return tier_ep_from_mpi(found ? found : MPI_COMM_NULL);
}

TIER_API const mpi_module tier_mpi_module = {start, finish, from_fortran};
