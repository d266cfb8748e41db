/* Two groups of threads, as a model and its I/O servers might be, joined by an intercommunicator. Run it with
 * mpiexec -n 4. The leaders are starred:
 *
 *   group A   process 0: 0 1 2* 3 4    process 1: 5 6 7 8
 *   group B   process 2: 0 1 2         process 3: 3* 4 5 6 */
#include <omp.h>
#include <stdio.h>

#include <tierfold/endpoints_mpi.h>

enum { A, B, PROCESSES = 4, MOST_THREADS = 5, MOST_RANKS = 9, TAG = 7 };
static const int threads_of[PROCESSES] = {5, 4, 3, 4};
static const int size_of[] = {9, 7}, first_of[] = {0, 9}, leader_of[] = {2, 3};

static void expect(const char *what, int got, int expected) {
  if (got == expected) return;
  fprintf(stderr, "%s is %d, not %d\n", what, got, expected);
  tier_ep_abort(TIER_EP_COMM_NULL, 1);
}

static void greet_everyone(tier_ep_comm inter, int own_number, int remote_first, int remote_size) {
  tier_ep_request sends[MOST_RANKS];
  for (int to = 0; to < remote_size; to++) tier_ep_isend(&own_number, 1, TIER_EP_INT, to, TAG, inter, &sends[to]);
  for (int from = 0, number; from < remote_size; from++) {
    tier_ep_recv(&number, 1, TIER_EP_INT, from, TAG, inter, TIER_EP_STATUS_IGNORE);
    expect("a greeting", number, remote_first + from);
  }
  tier_ep_waitall(remote_size, sends, TIER_EP_STATUSES_IGNORE);
}

static void run_rank(tier_ep_comm world, int own) {
  int other = !own, world_rank, rank, remote_size, sum;
  tier_ep_comm group, inter;
  tier_ep_comm_set_errhandler(world, TIER_EP_ERRORS_ARE_FATAL);
  tier_ep_comm_rank(world, &world_rank);
  tier_ep_comm_split(world, own, 0, &group);
  tier_ep_intercomm_create(group, leader_of[own], world, first_of[other] + leader_of[other], TAG, &inter);
  tier_ep_comm_rank(inter, &rank);
  tier_ep_comm_remote_size(inter, &remote_size);
  expect("the remote size", remote_size, size_of[other]);

  greet_everyone(inter, world_rank, first_of[other], remote_size);

  /* Each group gets the sum over the other. */
  tier_ep_allreduce(&world_rank, &sum, 1, TIER_EP_INT, TIER_EP_SUM, inter);
  expect("the sum", sum, own == A ? 9 + 10 + 11 + 12 + 13 + 14 + 15 : 0 + 1 + 2 + 3 + 4 + 5 + 6 + 7 + 8);

  /* The group that says `high` comes second. */
  for (int high = A; high <= B; high++) {
    tier_ep_comm merged;
    int merged_rank, merged_size;
    tier_ep_intercomm_merge(inter, own == high, &merged);
    tier_ep_comm_rank(merged, &merged_rank);
    tier_ep_comm_size(merged, &merged_size);
    expect("the merged size", merged_size, 16);
    expect("the merged rank", merged_rank, own == high ? remote_size + rank : rank);
    tier_ep_comm_free(&merged);
  }
  if (rank == leader_of[own]) printf("group %c sees %d ranks, which add up to %d\n", 'A' + own, remote_size, sum);
  tier_ep_comm_free(&inter);
  tier_ep_comm_free(&group);
  tier_ep_comm_free(&world);
}

int main(int argc, char **argv) {
  int provided, process, processes;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &process);
  MPI_Comm_size(MPI_COMM_WORLD, &processes);
  tier_ep_comm world[MOST_THREADS];
  int threads = threads_of[process % PROCESSES];
  if (processes != PROCESSES || tier_ep_comm_create_endpoints(tier_ep_mpi(MPI_COMM_WORLD), threads, TIER_EP_INFO_NULL,
                                                              world) != TIER_EP_SUCCESS) {
    fprintf(stderr, "%s\n", processes != PROCESSES ? "run this with mpiexec -n 4" : tier_ep_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
    return 1;
  }
#pragma omp parallel num_threads(threads)
  run_rank(world[omp_get_thread_num()], process < 2 ? A : B);
  MPI_Finalize();
  return 0;
}
