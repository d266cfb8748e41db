/* Messages between two processes advance while a rank is outside the library: in its own MPI, or asleep. */
#include <signal.h>
#include <unistd.h>

#include <tierfold/endpoints_mpi.h>

#include "suite.h"

enum { LONG_ITEMS = 100000, SHORT_SENDS = 1000 };

static int items[LONG_ITEMS];

/* One rank stays out of MPI until the other has done something, and says so with a signal. */
static int other_pid;
static _Atomic bool called_back;

static void note_call(int number) { called_back = number == SIGUSR1; }
static void call_back(void) { kill(other_pid, SIGUSR1); }

static void stay_away(void) {
  while (!called_back) usleep(1000);
  called_back = false;
}

typedef int send_call(const void *, int, tier_ep_datatype, int, int, tier_ep_comm);

static int start_and_wait(const void *data, int count, tier_ep_datatype type, int to, int tag, tier_ep_comm comm) {
  tier_ep_request request;
  return finish_request(tier_ep_isend(data, count, type, to, tag, comm, &request), &request);
}

static void send_to_a_rank_in_mpi(tier_ep_comm comm, send_call *send) {
  tier_ep_request request = TIER_EP_REQUEST_NULL;
  for (int i = 0; i < LONG_ITEMS; i++) items[i] = process * i;
  if (process == 0) OK(tier_ep_irecv(items, LONG_ITEMS, TIER_EP_INT, 1, 0, comm, &request));
  if (process == 1) OK(send(items, LONG_ITEMS, TIER_EP_INT, 0, 0, comm));
  if (process == 1) memset(items, 0, sizeof items);
  job_barrier();
  OK(tier_ep_wait(&request, TIER_EP_STATUS_IGNORE));
  for (int i = 0; i < LONG_ITEMS && process == 0; i++) EQUAL(items[i], i);
  job_barrier();
}

static void send_and_stay_away(tier_ep_comm comm) {
  if (process == 1) usleep(20000); /* so that MPI's queue fills */
  for (int i = 0; i < SHORT_SENDS; i++) {
    items[0] = process == 0 ? i : -1;
    OK(process == 0 ? tier_ep_send(items, 16, TIER_EP_INT, 1, 0, comm)
                    : tier_ep_recv(items, 16, TIER_EP_INT, 0, 0, comm, TIER_EP_STATUS_IGNORE));
    EQUAL(items[0], i);
  }
  (process == 0 ? stay_away : call_back)();
  job_barrier();
}

/* Either the send is cancelled or its message arrives. */
static void cancel_a_send(tier_ep_comm comm, bool peer_is_away) {
  tier_ep_request request;
  tier_ep_status status;
  int cancelled = 0, found = 0;
  if (process == 0) {
    OK(tier_ep_isend(items, LONG_ITEMS, TIER_EP_INT, 1, 7, comm, &request));
    OK(tier_ep_cancel(&request));
    OK(tier_ep_wait(&request, &status));
    OK(tier_ep_test_cancelled(&status, &cancelled));
  }
  if (peer_is_away) (process == 0 ? call_back : stay_away)();
  OK(tier_ep_bcast(&cancelled, 1, TIER_EP_INT, 0, comm));
  if (process == 1) OK(tier_ep_iprobe(0, 7, comm, &found, TIER_EP_STATUS_IGNORE));
  if (process == 1) EQUAL(found, !cancelled);
  if (found) OK(tier_ep_recv(items, LONG_ITEMS, TIER_EP_INT, 0, 7, comm, TIER_EP_STATUS_IGNORE));
  OK(tier_ep_barrier(comm));
}

static void reduce_with_a_rank_in_mpi(tier_ep_comm comm) {
  tier_ep_request request;
  for (int i = 0; i < LONG_ITEMS; i++) items[i] = i;
  OK(tier_ep_iallreduce(TIER_EP_IN_PLACE, items, LONG_ITEMS, TIER_EP_INT, TIER_EP_SUM, comm, &request));
  if (process == 0) job_barrier();
  OK(tier_ep_wait(&request, TIER_EP_STATUS_IGNORE));
  if (process == 1) job_barrier();
  for (int i = 0; i < LONG_ITEMS; i++) EQUAL(items[i], 2 * i);
}

static void check_progress(bool with_any_threads) {
  tier_ep_comm comm = tier_ep_from_mpi(MPI_COMM_WORLD);
  EQUAL(processes, 2);
  signal(SIGUSR1, note_call);
  other_pid = getpid();
  MPI_Sendrecv_replace(&other_pid, 1, MPI_INT, !process, 0, !process, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  send_to_a_rank_in_mpi(comm, tier_ep_send);
  send_to_a_rank_in_mpi(comm, start_and_wait);
  send_and_stay_away(comm);
  cancel_a_send(comm, true);
  cancel_a_send(comm, false);
  if (with_any_threads) send_to_a_rank_in_mpi(comm, tier_ep_ssend);
  if (with_any_threads) reduce_with_a_rank_in_mpi(comm);
}

TEST_RUN(progress_after_plain_mpi_init, WHEN_NAMED_WITHOUT_THREADS) { check_progress(false); }
TEST_RUN(progress_with_any_threads, WHEN_NAMED_WITH_ANY_THREADS) { check_progress(true); }
