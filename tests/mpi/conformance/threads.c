/* Several threads of one rank in MPI at once (MPI 3.1, section 12.4). */
#include "check.h"

#include <pthread.h>

enum { THREADS = 3, ROUNDS = 4 };

static void in_threads(void *(*work)(void *)) {
  pthread_t threads[THREADS];
  int *indices = counting(0, THREADS);
  for (int i = 0; i < THREADS; i++) EQUAL(pthread_create(&threads[i], NULL, work, &indices[i]), 0);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static int world_rank;

static void *look_around(void *index) {
  int is_main = 1, level = 0, seen = UNTOUCHED;
  MPI_Is_thread_main(&is_main);
  MPI_Query_thread(&level);
  MPI_Comm_rank(MPI_COMM_WORLD, &seen);
  CHECK(!is_main && level == MPI_THREAD_MULTIPLE && seen == world_rank);
  return index;
}

TEST(threads_belong_to_their_rank) {
  int is_main = 0;
  MPI_Is_thread_main(&is_main);
  CHECK(is_main);
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  in_threads(look_around);
}

/* Each thread receives what another thread of the previous rank sends, so a blocked one must not hold up the rest. */
static void *exchange(void *index) {
  int thread = *(int *)index;
  for (int round = 0; round < ROUNDS; round++) {
    int in = UNTOUCHED;
    MPI_Request request;
    MPI_Message message;
    MPI_Issend(&round, 1, MPI_INT, next, (thread + 1) % THREADS, comm, &request);
    MPI_Mprobe(MPI_ANY_SOURCE, thread, comm, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(&in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EQUAL(in, round);
  }
  return NULL;
}

TEST(threads_exchange_messages_on_one_communicator) { in_threads(exchange); }

static MPI_Comm own[THREADS];

static void *reduce_on_a_copy(void *index) {
  int thread = *(int *)index, sum = 0;
  MPI_Comm copy;
  MPI_Comm_dup(own[thread], &copy);
  MPI_Allreduce(&thread, &sum, 1, MPI_INT, MPI_SUM, copy);
  EQUAL(sum, thread * size);
  MPI_Comm_free(&copy);
  return NULL;
}

TEST(threads_run_collectives_on_their_own_communicators) {
  for (int i = 0; i < THREADS; i++) MPI_Comm_dup(comm, &own[i]);
  in_threads(reduce_on_a_copy);
  for (int i = 0; i < THREADS; i++) MPI_Comm_free(&own[i]);
}
