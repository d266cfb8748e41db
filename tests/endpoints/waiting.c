/* Ranks that wait long: behind a flood, for each other, or for a slow one. */
#include <pthread.h>
#include <unistd.h>

#include "suite.h"

enum { FLOOD_BYTES = 12 << 20, MOST_HELD_BYTES = 10 << 20, LEAST_COST = 64 };

/* The receiver looks for something else meanwhile, so the library has every chance to take the flood in. A send that
 * returned before the receiver began is a message that was held somewhere. Both read the machine's one clock. */
static void flood(member *me) {
  int bytes = *(const int *)me->context, cost = bytes + LEAST_COST, found = 0;
  int count = FLOOD_BYTES / cost;
  int *message = allocate((size_t)bytes);
  double began = 0;
  OK(tier_ep_barrier(me->comm));
  if (me->rank == 0) {
    double *returned = allocate((size_t)count * sizeof *returned);
    for (int i = 0; i < count; i++) {
      *message = i;
      OK(tier_ep_send(message, bytes, TIER_EP_BYTE, 1, i, me->comm));
      returned[i] = tier_ep_wtime();
    }
    OK(tier_ep_recv(&began, 1, TIER_EP_DOUBLE, 1, 0, me->comm, TIER_EP_STATUS_IGNORE));
    CHECK(returned[MOST_HELD_BYTES / cost] >= began);
    free(returned);
  } else {
    /* For a while, or until the message that is one too many has come. */
    double end = tier_ep_wtime() + 0.15;
    for (; !found && tier_ep_wtime() < end; usleep(50))
      OK(tier_ep_iprobe(0, MOST_HELD_BYTES / cost + 1, me->comm, &found, TIER_EP_STATUS_IGNORE));
    began = tier_ep_wtime();
    for (int i = 0; i < count; i++) {
      tier_ep_status status;
      OK(tier_ep_recv(message, bytes, TIER_EP_BYTE, 0, TIER_EP_ANY_TAG, me->comm, &status));
      CHECK(status.tag == i && *message == i);
    }
    OK(tier_ep_send(&began, 1, TIER_EP_DOUBLE, 0, 0, me->comm));
  }
  free(message);
}

enum { SLOW_US = 2500000 }; /* after which a report would have come */

enum { FREED_SENDS = 10000, MOST_PENDING = 4096 };

/* No send is matched until the last has started, so the sender must get there, but it pauses on the way. */
static void flood_of_freed_sends(member *me) {
  static const double pause = 0.02;
  double start = tier_ep_wtime();
  for (int i = 0; i < FREED_SENDS && me->rank == 0; i++) {
    tier_ep_request request;
    OK(tier_ep_issend(NULL, 0, TIER_EP_BYTE, 1, i, me->comm, &request));
    OK(tier_ep_request_free(&request));
  }
  int pauses = me->rank == 0 ? FREED_SENDS / MOST_PENDING : 0;
  CHECK(tier_ep_wtime() - start >= pauses * pause);
  OK(tier_ep_barrier(me->comm));
  for (int i = 0; i < FREED_SENDS && me->rank == 1; i++) OK(tier_ep_recv(NULL, 0, TIER_EP_BYTE, 0, i, me->comm, NULL));
  OK(tier_ep_barrier(me->comm));
}

TEST(waiting_behind_a_flood) {
  layout places = {.size = 2};
  places.counts[0]++;
  places.counts[processes - 1]++;
  run_ranks(&places, flood, &(int){8000}, r);
  run_ranks(&places, flood, &(int){400}, r);
  run_ranks(&places, flood_of_freed_sends, NULL, r);
}

enum { UNRECEIVED_SENDS = 100000 };

/* Each rank of the pair sends all before it receives any. With `in_turn` only rank 0 sends, and the two then meet. */
static void send_all_first(member *me) {
  bool in_turn = *(const bool *)me->context;
  tier_ep_request request;
  for (int i = 0; i < UNRECEIVED_SENDS && (!in_turn || me->rank == 0); i++)
    OK(i % 2 ? tier_ep_send(&i, 1, TIER_EP_INT, !me->rank, 0, me->comm)
             : finish_request(tier_ep_isend(&i, 1, TIER_EP_INT, !me->rank, 0, me->comm, &request), &request));
  if (in_turn) OK(tier_ep_barrier(me->comm));
  for (int i = 0, item = -1; i < UNRECEIVED_SENDS && (!in_turn || me->rank == 1); i++) {
    OK(tier_ep_recv(&item, 1, TIER_EP_INT, !me->rank, 0, me->comm, TIER_EP_STATUS_IGNORE));
    EQUAL(item, i);
  }
}

TEST(waiting_ends_where_a_flood_is_not_received) {
  layout places = {.size = 2};
  places.counts[0]++;
  places.counts[processes - 1]++;
  run_ranks(&places, send_all_first, &(bool){false}, r);
  run_ranks(&places, send_all_first, &(bool){true}, r);
}

static void wait_in_a_circle(member *me) {
  static const char *const report[] = {"rank 0 waits to receive from rank 1 with tag 5",
                                       "rank 1 waits to send to rank 2", "rank 2 waits to receive from any rank",
                                       "rank 3 waits in a collective"};
  int item = 0;
#ifdef __SANITIZE_THREAD__ /* whose own thread never blocks for good, so only a thread level can rule it out */
  OK(tier_ep_attach(me->comm));
  OK(tier_ep_init(NULL, NULL));
  OK(tier_ep_comm_set_errhandler(me->comm, TIER_EP_ERRORS_RETURN));
#endif
  if (me->rank == 4) return; /* a rank that has finished is no hope for the others */
  int code = me->rank == 0   ? tier_ep_recv(&item, 1, TIER_EP_INT, 1, 5, me->comm, TIER_EP_STATUS_IGNORE)
             : me->rank == 1 ? tier_ep_ssend(&item, 1, TIER_EP_INT, 2, 6, me->comm)
             : me->rank == 2 ? tier_ep_probe(TIER_EP_ANY_SOURCE, 7, me->comm, TIER_EP_STATUS_IGNORE)
                             : tier_ep_barrier(me->comm);
  for (int i = 0; i < COUNT_OF(report); i++) REFUSED(code, OTHER, report[i]);
}

static void wait_for_a_slow_rank(member *me) {
  int item = me->rank;
  if (me->rank == 1) usleep(SLOW_US);
  OK(tier_ep_bcast(&item, 1, TIER_EP_INT, 1, me->comm));
  EQUAL(item, 1);
}

static void *send_late(void *comm) {
  usleep(SLOW_US);
  OK(tier_ep_send(NULL, 0, TIER_EP_BYTE, 0, 0, comm));
  return NULL;
}

/* The only endpoint is blocked, and a thread that has never used it will send. */
static void wait_for_a_slow_thread(member *me) {
  pthread_t other;
  EQUAL(pthread_create(&other, NULL, send_late, me->comm), 0);
  OK(tier_ep_recv(NULL, 0, TIER_EP_BYTE, 0, 0, me->comm, TIER_EP_STATUS_IGNORE));
  pthread_join(other, NULL);
}

static void start_a_run(member *me) {
  static rank_body *const bodies[] = {wait_in_a_circle, wait_for_a_slow_rank, wait_for_a_slow_thread};
  tier_ep_comm comms[5];
  int count = 5 - 2 * me->rank;
  OK(tier_ep_comm_create_endpoints(TIER_EP_NO_MPI, count, TIER_EP_INFO_NULL, comms));
  run_threads(comms, count, bodies[me->rank], NULL, 0);
}

/* Side by side, since all take seconds: one run is stuck for good, and the others are not. */
TEST(waiting_for_ever_is_reported_and_slowness_is_not) {
  if (processes > 1) {
    skip_because("only threads-only runs are watched");
    return;
  }
  layout places = random_layout(3, r);
  run_ranks(&places, start_a_run, NULL, r);
}
