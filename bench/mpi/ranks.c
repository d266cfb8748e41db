/* The MPI program of bench_mpi. Rank 0 prints numbers, one a line. Usage: mpi_ranks idle | names SAMPLES */
#include <mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TRIPS = 200 };

static int rank, size;

/* One way, in microseconds. A lone rank sends to itself, which leaves no other core's noise to hide a cost in. */
static inline __attribute__((always_inline)) double ping_pong(__typeof__(MPI_Send) *send,
                                                              __typeof__(MPI_Recv) *receive) {
  int other = size - 1 - rank;
  double ball = 0, start = MPI_Wtime();
  for (int trip = 0; trip < TRIPS; trip++) {
    if (rank == 0) send(&ball, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD);
    receive(&ball, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    ball++;
    if (rank == 1) send(&ball, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD);
  }
  if (rank == 0 && ball != size * TRIPS) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  return 1e6 * (MPI_Wtime() - start) / (size * TRIPS);
}

/* Times by the standard names and by the native ones, each going first in turn. They are printed only at the end,
 * because the reader takes a core from a rank. */
static void compare_names(long samples) {
  double(*times)[2] = calloc(samples, sizeof *times);
  if (!times) abort();
  for (long i = 0; i < samples; i++) {
    if (i % 2) times[i][1] = ping_pong(tier_ep_send, tier_ep_recv);
    times[i][0] = ping_pong(MPI_Send, MPI_Recv);
    if (i % 2 == 0) times[i][1] = ping_pong(tier_ep_send, tier_ep_recv);
  }
  for (long i = 0; i < samples && rank == 0; i++) printf("%g\n%g\n", times[i][0], times[i][1]);
  free(times);
}

/* The process's resident KiB, while the other ranks wait. A page that all ranks map counts once for each. */
static void print_memory(void) {
  char line[256];
  MPI_Barrier(MPI_COMM_WORLD);
  FILE *status = rank == 0 ? fopen("/proc/self/status", "r") : NULL;
  if (!status) return;
  while (fgets(line, sizeof line, status))
    if (strncmp(line, "VmRSS:", 6) == 0) printf("%ld\n", strtol(line + 6, NULL, 10));
  fclose(status);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc > 2)
    compare_names(strtol(argv[2], NULL, 10));
  else
    print_memory();
  return MPI_Finalize();
}
