/* Threads and endpoints in other proportions than one to one, and in great numbers. */
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "suite.h"

static void ring_and_sum(member *me, int tag) {
  int got = -1, sum = -1;
  int next = (me->rank + 1) % me->size, previous = (me->rank + me->size - 1) % me->size;
  OK(tier_ep_sendrecv(&me->rank, 1, TIER_EP_INT, next, tag, &got, 1, TIER_EP_INT, previous, tag, me->comm, NULL));
  OK(tier_ep_allreduce(&got, &sum, 1, TIER_EP_INT, TIER_EP_SUM, me->comm));
  CHECK(got == previous && sum == me->size * (me->size - 1) / 2);
}

/* Each wait must move all this process's endpoints on, since no other thread will. */
TEST(threads_one_drives_several_endpoints) {
  enum { LONG = 20000 };
  for (int trial = 0; trial < trials(6); trial++) {
    layout places = random_layout(2 + (int)random_below(r, 8), r);
    tier_ep_comm *comms = create_endpoints(&places, TIER_EP_INFO_NULL);
    int here = places.counts[process], size = places.size, count = trial % 2 ? 1 : LONG;
    struct {
      int rank, sums[LONG], sent[LONG], got[LONG];
      tier_ep_request adding, sending;
    } *at = allocate((size_t)here * sizeof *at);
    for (int i = 0; i < here; i++) {
      int rank = at[i].rank = member_of(comms[i], 0, 0, NULL).rank;
      at[i].sent[count - 1] = rank;
      OK(tier_ep_iallreduce(at[i].sent, at[i].sums, count, TIER_EP_INT, TIER_EP_SUM, comms[i], &at[i].adding));
      OK(tier_ep_issend(at[i].sent, count, TIER_EP_INT, (rank + 1) % size, 0, comms[i], &at[i].sending));
    }
    for (int i = 0; i < here; i++) {
      OK(tier_ep_wait(&at[i].adding, TIER_EP_STATUS_IGNORE));
      OK(tier_ep_recv(at[i].got, count, TIER_EP_INT, TIER_EP_ANY_SOURCE, 0, comms[i], TIER_EP_STATUS_IGNORE));
      EQUAL(at[i].sums[count - 1], size * (size - 1) / 2);
      EQUAL(at[i].got[count - 1], (at[i].rank + size - 1) % size);
    }
    for (int i = 0; i < here; i++) OK(tier_ep_wait(&at[i].sending, TIER_EP_STATUS_IGNORE));
    for (int i = 0; i < here; i++) OK(tier_ep_comm_free(&comms[i]));
    free(at);
    free(comms);
    job_barrier();
  }
}

enum { HELPERS = 3, MESSAGES = 60 };

typedef struct endpoint_team {
  const member *whole;
  atomic_int next_number, total;
} endpoint_team;

/* Each helper has a duplicate for its collectives, and all compete for the messages of the common communicator. */
static void help(member *me) {
  endpoint_team *team = me->context;
  tier_ep_comm common = team->whole->comm;
  for (int i = 0; i < MESSAGES; i++) {
    int number = atomic_fetch_add(&team->next_number, 1), got;
    tier_ep_request sending;
    tier_ep_message message;
    OK((i % 2 ? tier_ep_isend : tier_ep_issend)(&number, 1, TIER_EP_INT, (me->rank + 1) % me->size, 0, common,
                                                &sending));
    if (i % 3) OK(tier_ep_mprobe(TIER_EP_ANY_SOURCE, 0, common, &message, TIER_EP_STATUS_IGNORE));
    OK(i % 3 ? tier_ep_mrecv(&got, 1, TIER_EP_INT, &message, TIER_EP_STATUS_IGNORE)
             : tier_ep_recv(&got, 1, TIER_EP_INT, TIER_EP_ANY_SOURCE, 0, common, TIER_EP_STATUS_IGNORE));
    OK(tier_ep_wait(&sending, TIER_EP_STATUS_IGNORE));
    team->total += got;
  }
  exercise(me, 4);
}

static void share_endpoint(member *me) {
  tier_ep_comm copies[HELPERS];
  for (int i = 0; i < HELPERS; i++) OK(tier_ep_comm_dup(me->comm, &copies[i]));
  endpoint_team team = {.whole = me};
  run_threads(copies, HELPERS, help, &team, random_bits(&me->alike));
  EQUAL(team.total, HELPERS * MESSAGES * (HELPERS * MESSAGES - 1) / 2);
}

TEST(threads_several_share_an_endpoint) {
  tier_ep_info info;
  OK(tier_ep_info_create(&info));
  OK(tier_ep_info_set(info, "tierfold_shared_endpoints", "true"));
  for (int trial = 0; trial < trials(4); trial++) {
    layout places = random_layout(4 - trial % 4, r);
    tier_ep_comm *comms = create_endpoints(&places, info);
    run_threads(comms, places.counts[process], share_endpoint, NULL, random_bits(r));
    free(comms);
    job_barrier();
  }
  OK(tier_ep_info_free(&info));
}

static void exercise_twice(member *me) { exercise(me, 2); }

TEST(threads_of_openmp) {
#ifdef __SANITIZE_THREAD__
  skip_because("ThreadSanitizer does not see the barriers of OpenMP's runtime");
  return;
#endif
  layout places = random_layout(6, r);
  tier_ep_comm *comms = create_endpoints(&places, TIER_EP_INFO_NULL);
  uint64_t seed = random_bits(r);
  int count = places.counts[process];
  /* An endpoint passes to another thread in each region. */
  for (int turn = 0; turn < 3 && count; turn++) {
#pragma omp parallel num_threads(count)
    {
      EQUAL(omp_get_num_threads(), count);
      member me = member_of(comms[(omp_get_thread_num() + turn) % count], 0, seed + (uint64_t)turn, NULL);
      exercise_twice(&me);
    }
  }
  for (int i = 0; i < count; i++) OK(tier_ep_comm_free(&comms[i]));
  free(comms);
}

typedef struct world {
  pthread_t id;
  tier_ep_comm *comms;
  int count;
  uint64_t seed;
} world;

/* While it runs, it also makes and ends worlds of its own process. */
static void *run_world(void *argument) {
  const world *it = argument;
  run_threads(it->comms, it->count, exercise_twice, NULL, it->seed);
  for (int count = 1; count <= 3; count++) {
    tier_ep_comm comms[3];
    OK(tier_ep_comm_create_endpoints(TIER_EP_NO_MPI, count, TIER_EP_INFO_NULL, comms));
    run_threads(comms, count, exercise_twice, NULL, it->seed);
  }
  return NULL;
}

TEST(threads_of_several_worlds_at_once) {
  world worlds[3];
  for (int i = 0; i < COUNT_OF(worlds); i++) {
    layout places = random_layout(3 + i, r);
    worlds[i] = (world){.comms = create_endpoints(&places, TIER_EP_INFO_NULL), places.counts[process], random_bits(r)};
  }
  for (int i = 0; i < COUNT_OF(worlds); i++) EQUAL(pthread_create(&worlds[i].id, NULL, run_world, &worlds[i]), 0);
  for (int i = 0; i < COUNT_OF(worlds); i++) {
    pthread_join(worlds[i].id, NULL);
    free(worlds[i].comms);
  }
}

static void be_one_of_many(member *me) {
  ring_and_sum(me, 0);
  int64_t before = -1;
  CHECK(succeeded(tier_cluster_scan(me->comm, NULL, TIER_SUM, tier_vector(&(int64_t){1}, 1), tier_vector(&before, 1),
                                    &(tier_options){.exclusive = true})));
  EQUAL(before, me->rank);
  tier_ep_comm comm;
  OK(tier_ep_comm_split(me->comm, me->rank % 32, -me->rank, &comm));
  member part = member_of(comm, 0, 0, NULL);
  EQUAL(part.rank, (me->size - 1 - me->rank) / 32);
  ring_and_sum(&part, 1);
  OK(tier_ep_comm_free(&comm));
}

TEST(threads_1024_in_a_process) {
  layout places = random_layout(processes - 1, r);
  places.size += 1024 - places.counts[0];
  places.counts[0] = 1024;
  run_ranks(&places, be_one_of_many, NULL, r);
}

static void take_many_turns(member *me) {
  for (int turn = 0; turn < trials(150); turn++) ring_and_sum(me, turn);
  exercise(me, 1);
}

TEST(threads_64_on_two_cores) {
  cpu_set_t all, two;
  EQUAL(sched_getaffinity(0, sizeof all, &all), 0);
  CPU_ZERO(&two);
  for (int core = 0; core < CPU_SETSIZE && CPU_COUNT(&two) < 2; core++)
    if (CPU_ISSET(core, &all)) CPU_SET(core, &two);
  EQUAL(sched_setaffinity(0, sizeof two, &two), 0);
  layout places = random_layout(64, r);
  run_ranks(&places, take_many_turns, NULL, r);
  EQUAL(sched_setaffinity(0, sizeof all, &all), 0);
}
