/* Four OpenMP threads as four ranks, with no MPI: each passes its rank round a ring, and all add up what they got. */
#include <omp.h>
#include <stdio.h>

#include <tierfold/endpoints.h>

enum { RANKS = 4, TAG = 7 };

int main(void) {
  tier_ep_comm comms[RANKS];
  if (tier_ep_comm_create_endpoints(TIER_EP_NO_MPI, RANKS, TIER_EP_INFO_NULL, comms) != TIER_EP_SUCCESS) {
    fprintf(stderr, "%s\n", tier_ep_last_error());
    return 1;
  }

  int right = 0;
#pragma omp parallel num_threads(RANKS) reduction(+ : right)
  {
    tier_ep_comm comm = comms[omp_get_thread_num()];
    tier_ep_comm_set_errhandler(comm, TIER_EP_ERRORS_ARE_FATAL);
    int rank, received, total;
    tier_ep_comm_rank(comm, &rank);
    int next = (rank + 1) % RANKS, previous = (rank + RANKS - 1) % RANKS;
    tier_ep_sendrecv(&rank, 1, TIER_EP_INT, next, TAG, &received, 1, TIER_EP_INT, previous, TAG, comm,
                     TIER_EP_STATUS_IGNORE);
    tier_ep_allreduce(&received, &total, 1, TIER_EP_INT, TIER_EP_SUM, comm);
    printf("rank %d received %d, and the total is %d\n", rank, received, total);
    right += received == previous && total == 0 + 1 + 2 + 3;
    tier_ep_comm_free(&comm);
  }
  return right != RANKS;
}
