/* Makes the ranks of each lineup, and binds them to cores. */
#include "players.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Between an idle process's looks at MPI. Each takes some microseconds from the thread on its core. */
enum { NAP_MICROSECONDS = 5000 };

static cpu_set_t all_cores;
static int process;

static void require(bool holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "%s failed. %s\n", what, tier_ep_last_error());
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void bind_to_core(int rank) {
  cpu_set_t one;
  CPU_ZERO(&one);
  for (int core = 0, seen = 0; core < CPU_SETSIZE; core++)
    if (CPU_ISSET(core, &all_cores) && seen++ == rank) CPU_SET(core, &one);
  require(sched_setaffinity(0, sizeof one, &one) == 0, "Binding each rank to a core of its own");
}

void players_start(int *argc, char ***argv) {
  MPI_Init(argc, argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &process);
  require(sched_getaffinity(0, sizeof all_cores, &all_cores) == 0, "sched_getaffinity");
  bind_to_core(process);
}

typedef struct seat {
  player player;
  void (*play)(const player *me, void *context);
  void *context;
  pthread_t thread;
} seat;

static void *run_thread(void *argument) {
  seat *it = argument;
  player *me = &it->player;
  int core = me->rank;
#if HAS_THREADCOMM
  if (!me->ours) {
    MPIX_Threadcomm_start(me->theirs);
    MPI_Comm_rank(me->theirs, &core); /* in the order of arrival */
    me->rank = core;
  }
#endif
  bind_to_core(core);
  it->play(me, it->context);
#if HAS_THREADCOMM
  if (!me->ours) MPIX_Threadcomm_finish(me->theirs);
#endif
  if (me->ours) tier_ep_comm_free(&me->ours);
  return NULL;
}

static void run_threads(lineup who, seat model) {
  int ranks = model.player.size;
  tier_ep_comm comms[ranks];
  seat seats[ranks];
  require(sched_setaffinity(0, sizeof all_cores, &all_cores) == 0, "sched_setaffinity");
  if (who == OUR_THREADS)
    require(!tier_ep_comm_create_endpoints(TIER_EP_NO_MPI, ranks, TIER_EP_INFO_NULL, comms), "Making endpoints");
#if HAS_THREADCOMM
  if (who == MPI_THREADCOMM) MPIX_Threadcomm_init(MPI_COMM_SELF, ranks, &model.player.theirs);
#endif
  for (int i = 0; i < ranks; i++) {
    seats[i] = model;
    seats[i].player.rank = i;
    if (who == OUR_THREADS) seats[i].player.ours = comms[i];
    require(pthread_create(&seats[i].thread, NULL, run_thread, &seats[i]) == 0, "pthread_create");
  }
  for (int i = 0; i < ranks; i++) pthread_join(seats[i].thread, NULL);
#if HAS_THREADCOMM
  if (who == MPI_THREADCOMM) MPIX_Threadcomm_free(&model.player.theirs);
#endif
  bind_to_core(process);
}

static void run_processes(lineup who, seat it) {
  player *me = &it.player;
  MPI_Comm_split(MPI_COMM_WORLD, process < me->size ? 0 : MPI_UNDEFINED, 0, &me->theirs);
  if (process >= me->size) return;
  if (who == OUR_PROCESSES) require((me->ours = tier_ep_from_mpi(me->theirs)), "tier_ep_from_mpi");
  it.play(me, it.context);
  MPI_Comm_free(&me->theirs);
}

void players_run(lineup who, int ranks, void (*play)(const player *me, void *context), void *context) {
  seat model = {.player = {process, ranks, TIER_EP_COMM_NULL, MPI_COMM_NULL}, .play = play, .context = context};
  if (who == OUR_PROCESSES || who == MPI_PROCESSES)
    run_processes(who, model);
  else if (process == 0)
    run_threads(who, model);
  MPI_Request all_done;
  int done = 0;
  MPI_Ibarrier(MPI_COMM_WORLD, &all_done);
  while (MPI_Test(&all_done, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done) usleep(NAP_MICROSECONDS);
}
