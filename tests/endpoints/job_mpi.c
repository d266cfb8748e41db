/* A job under mpiexec, at the lowest thread level that endpoints take, and the tests that need MPI itself. */
#include <pthread.h>
#include <unistd.h>

#include <tierfold/endpoints_mpi.h>

#include "suite.h"

int process, processes;

void job_start(when level) {
  if (level == WHEN_NAMED_WITHOUT_THREADS)
    MPI_Init(NULL, NULL);
  else
    MPI_Init_thread(NULL, NULL, level == ALWAYS ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE, &(int){0});
  MPI_Comm_rank(MPI_COMM_WORLD, &process);
  MPI_Comm_size(MPI_COMM_WORLD, &processes);
  CHECK(processes <= MOST_PROCESSES);
}

void job_finish(void) { MPI_Finalize(); }

/* Other threads may be inside MPI. mpiexec ends a job of which one process has failed. */
void job_abort(void) { _Exit(EXIT_FAILURE); }

void job_barrier(void) {
  MPI_Request request;
  int done = 0;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  while (MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done) usleep(100);
}

tier_ep_parent job_parent(void) { return tier_ep_mpi(MPI_COMM_WORLD); }

tier_ep_parent job_split(int colour) {
  MPI_Comm comm;
  MPI_Comm_split(MPI_COMM_WORLD, colour, 0, &comm);
  return tier_ep_mpi(comm);
}

void job_free(tier_ep_parent parent) { MPI_Comm_free(&(MPI_Comm){(MPI_Comm)parent.comm}); } /* NOLINT(*-int-to-ptr) */

static void check_cluster_sum(MPI_Comm plain) {
  int rank, size;
  MPI_Comm_rank(plain, &rank);
  MPI_Comm_size(plain, &size);
  int32_t sum = 0, piece[] = {rank, 100};
  CHECK(succeeded(
      tier_cluster_reduce(tier_ep_from_mpi(plain), NULL, TIER_SUM, tier_vector(piece, 2), tier_vector(&sum, 1), NULL)));
  EQUAL(sum, size * (size - 1) / 2 + 100 * size);
}

static void use_plain_communicators(rng *r) {
  tier_ep_comm world = tier_ep_from_mpi(MPI_COMM_WORLD);
  CHECK(world && world == tier_ep_from_mpi(MPI_COMM_WORLD));
  member me = member_of(world, 0, random_bits(r), NULL);
  EQUAL(me.rank, process);
  EQUAL(me.size, processes);

  /* The program's own wildcard receive sees none of the library's messages. */
  int seen = -1, done = 0;
  MPI_Request own;
  MPI_Irecv(&seen, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &own);
  exercise(&me, 2);
  check_cluster_sum(MPI_COMM_WORLD);
  MPI_Test(&own, &done, MPI_STATUS_IGNORE);
  MPI_Send(&process, 1, MPI_INT, process, 0, MPI_COMM_WORLD);
  MPI_Wait(&own, MPI_STATUS_IGNORE);
  CHECK(!done && seen == process);

  MPI_Comm part;
  MPI_Comm_split(MPI_COMM_WORLD, process == 1, -process, &part);
  check_cluster_sum(part);
  tier_ep_comm freed_with_it = tier_ep_from_mpi(part);
  MPI_Comm_free(&part);
  REFUSED(tier_ep_barrier(freed_with_it), COMM, "freed");
  CHECK(!tier_ep_from_mpi(MPI_COMM_NULL) && strstr(tier_ep_last_error(), "MPI_COMM_NULL"));
}

TEST(plain_mpi_communicators) { use_plain_communicators(r); }

static void *be_refused_a_meeting(void *own) {
  tier_ep_comm inter, *local_and_peer = own;
  REFUSED(tier_ep_intercomm_create(local_and_peer[0], 0, local_and_peer[1], process ^ 1, 0, &inter), OTHER,
          "MPI_THREAD_SERIALIZED");
  OK(tier_ep_comm_free(&local_and_peer[0]));
  return NULL;
}

/* Threads that were made without MPI must not come to call it by way of an intercommunicator. */
static void refuse_threads_a_way_out(void) {
  tier_ep_comm comms[2];
  pthread_t second;
  int count = 1 + (process == 1);
  OK(tier_ep_comm_create_endpoints(TIER_EP_NO_MPI, count, TIER_EP_INFO_NULL, comms));
  tier_ep_comm of_first[] = {comms[0], tier_ep_from_mpi(MPI_COMM_WORLD)}, of_second[] = {comms[count - 1], NULL};
  if (count > 1) EQUAL(pthread_create(&second, NULL, be_refused_a_meeting, of_second), 0);
  be_refused_a_meeting(of_first);
  if (count > 1) pthread_join(second, NULL);
}

/* One process asks for two endpoints, and all must hear of it. One each still works. */
TEST_RUN(after_plain_mpi_init, WHEN_NAMED_WITHOUT_THREADS) {
  int level;
  MPI_Query_thread(&level);
  tier_ep_comm comms[2];
  if (level < MPI_THREAD_SERIALIZED) {
    REFUSED(tier_ep_comm_create_endpoints(job_parent(), 1 + (process == 1), TIER_EP_INFO_NULL, comms), OTHER,
            "MPI_THREAD_SERIALIZED");
    refuse_threads_a_way_out();
  } else {
    skip_because("this MPI gives thread support unasked, so there is no refusal to see");
  }
  use_plain_communicators(r);
}
