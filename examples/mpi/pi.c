/* An ordinary MPI program, globals and all: each rank integrates its share of 4 / (1 + x^2) from 0 to 1.
 *
 *   tierfold-mpicc pi.c -o pi && tierfold-mpirun -n 8 ./pi
 */
#include <mpi.h>
#include <stdio.h>

enum { STEPS = 1000000 };

static int rank, size;
static double share;

static void integrate(void) {
  for (int step = rank; step < STEPS; step += size) {
    double x = (step + 0.5) / STEPS;
    share += 4 / (1 + x * x) / STEPS;
  }
}

int main(int argc, char **argv) {
  double pi = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  integrate();
  MPI_Allreduce(&share, &pi, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("%d ranks find %.10f\n", size, pi);
  MPI_Finalize();
  return !(pi > 3.1415926 && pi < 3.1415927);
}
