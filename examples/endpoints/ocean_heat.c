/* Global sums in a plain MPI program, with the same bits on any number of processes. Each process holds a band of rows
 * of two fields, and sums them over the sea. Then the bands' rows are taken as one vector, and scanned.
 * To check itself, each process also does the whole grid alone. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <tierfold/cluster.h>
#include <tierfold/endpoints_mpi.h>

enum { FIELDS = 2, ROWS = 180, COLUMNS = 360 };

static double grid[FIELDS][ROWS][COLUMNS], row_area[ROWS];
static uint8_t is_sea[ROWS][COLUMNS];

static void make_grid(void) {
  for (int row = 0; row < ROWS; row++) {
    row_area[row] = sin((row + 0.5) * M_PI / ROWS);
    for (int column = 0; column < COLUMNS; column++) {
      is_sea[row][column] = sin(row / 17.0) + cos(column / 29.0) < 0.6;
      grid[0][row][column] = is_sea[row][column] ? 1e9 * row_area[row] * (2 + sin(column)) : NAN; /* heat */
      grid[1][row][column] = is_sea[row][column] ? 1e3 * cos(row * column) : NAN;                 /* flux */
    }
  }
}

typedef struct results {
  double sums[FIELDS];
  double area_so_far[ROWS];
} results;

static void add_up(MPI_Comm processes, int first, int rows, results *out) {
  tier_ep_comm comm = tier_ep_from_mpi(processes);
  int64_t shape[] = {FIELDS, rows, COLUMNS}, strides[] = {(int64_t)ROWS * COLUMNS, COLUMNS, 1};
  tier_status status =
      tier_cluster_sum_fields(comm, NULL, tier_strided(&grid[0][first][0], 3, shape, strides),
                              tier_strided(&is_sea[first][0], 2, shape + 1, NULL), tier_vector(out->sums, FIELDS),
                              &(tier_options){.axes = TIER_AXIS(1) | TIER_AXIS(2)});
  if (status == TIER_OK)
    status = tier_cluster_scan(comm, NULL, TIER_SUM, tier_vector(row_area + first, rows),
                               tier_vector(out->area_so_far + first, rows), NULL);
  if (status == TIER_OK) return;
  fprintf(stderr, "%s\n", tier_last_error());
  MPI_Abort(processes, 1);
}

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  make_grid();

  results together, alone;
  int first = ROWS * rank / size, rows = ROWS * (rank + 1) / size - first;
  add_up(MPI_COMM_WORLD, first, rows, &together);
  add_up(MPI_COMM_SELF, 0, ROWS, &alone);
  if (rank == size - 1)
    printf("heat %a, flux %a, area %a\n", together.sums[0], together.sums[1], together.area_so_far[ROWS - 1]);
  MPI_Finalize();
  return !isfinite(together.sums[0]) || memcmp(together.sums, alone.sums, sizeof alone.sums) != 0 ||
         memcmp(together.area_so_far + first, alone.area_so_far + first, (size_t)rows * sizeof(double)) != 0;
}
