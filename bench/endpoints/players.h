/* The ways to get ranks that the benchmark compares. In each, rank i runs on the same core. */
#ifndef TIERFOLD_BENCH_PLAYERS_H
#define TIERFOLD_BENCH_PLAYERS_H

#include <tierfold/cluster.h>
#include <tierfold/endpoints_mpi.h>

#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40200000
#define HAS_THREADCOMM 1
#else
#define HAS_THREADCOMM 0
#endif

typedef enum lineup { OUR_THREADS, OUR_PROCESSES, MPI_PROCESSES, MPI_THREADCOMM } lineup;

typedef struct player {
  int rank, size;
  tier_ep_comm ours; /* TIER_EP_COMM_NULL in the peers' lineups */
  MPI_Comm theirs;
} player;

/* Starts MPI with no thread support, where it is fastest, and binds this process to its core. */
void players_start(int *argc, char ***argv);

/* All processes call it. `play` runs in each of `ranks` players, while the processes that have none sleep. */
void players_run(lineup who, int ranks, void (*play)(const player *me, void *context), void *context);

static inline void player_send(const player *me, const void *data, int bytes, int to) {
  if (me->ours)
    tier_ep_send(data, bytes, TIER_EP_BYTE, to, 0, me->ours);
  else
    MPI_Send(data, bytes, MPI_BYTE, to, 0, me->theirs);
}

static inline void player_receive(const player *me, void *data, int bytes, int from) {
  if (me->ours)
    tier_ep_recv(data, bytes, TIER_EP_BYTE, from, 0, me->ours, TIER_EP_STATUS_IGNORE);
  else
    MPI_Recv(data, bytes, MPI_BYTE, from, 0, me->theirs, MPI_STATUS_IGNORE);
}

static inline void player_allreduce(const player *me, const double *in, double *out, int count) {
  if (me->ours)
    tier_ep_allreduce(in, out, count, TIER_EP_DOUBLE, TIER_EP_SUM, me->ours);
  else
    MPI_Allreduce(in, out, count, MPI_DOUBLE, MPI_SUM, me->theirs);
}

#endif
