/* Cartesian topologies (MPI 3.1, section 7.5). */
#include "check.h"

static int *dims_for(int nodes, int count, int *dims) {
  MPI_Dims_create(nodes, count, dims);
  return dims;
}

static int topology_of(MPI_Comm grid) {
  int topology = 0;
  MPI_Topo_test(grid, &topology);
  return topology;
}

TEST(dims_are_as_close_as_they_can_be) {
  SAME(dims_for(6, 2, (int[2]){0}), 3, 2);
  SAME(dims_for(7, 2, (int[2]){0}), 7, 1);
  SAME(dims_for(6, 3, (int[]){0, 3, 0}), 2, 3, 1);
  SAME(dims_for(1, 3, (int[3]){0}), 1, 1, 1);
  SAME(dims_for(64, 3, (int[3]){0}), 4, 4, 4);
  SAME(dims_for(60, 3, (int[3]){0}), 5, 4, 3);
  SAME(dims_for(12, 2, (int[]){3, 4}), 3, 4);
#ifndef OPEN_MPI /* which hands out the prime factors greedily, and gets 12 by 6 */
  SAME(dims_for(72, 2, (int[2]){0}), 9, 8);
#endif
  return_errors();
  FAILS(MPI_Dims_create(7, 3, (int[]){0, 3, 0}), MPI_ERR_DIMS);
}

TEST(a_grid_counts_by_rows_and_wraps_where_periodic) {
  int *shape = dims_for(size, 2, (int[2]){0}), rows = shape[0], columns = shape[1];
  int row = rank / columns, column = rank % columns, dims[2], periods[2], coords[2], found = 0, ends[2];
  MPI_Comm grid, copy;
  MPI_Cart_create(comm, 2, shape, (int[]){1, 0}, 0, &grid);
  MPI_Comm_dup(grid, &copy);
  MPI_Comm_free(&grid);
  CHECK(topology_of(copy) == MPI_CART && topology_of(comm) == MPI_UNDEFINED);
  MPI_Cartdim_get(copy, &found);
  EQUAL(found, 2);
  MPI_Cart_get(copy, 2, dims, periods, coords);
  SAME(dims, rows, columns);
  SAME(periods, 1, 0);
  SAME(coords, row, column);
  MPI_Cart_coords(copy, size - 1, 2, coords);
  SAME(coords, rows - 1, columns - 1);
  MPI_Cart_rank(copy, (int[]){row - 3 * rows, column}, &found);
  EQUAL(found, rank);
  MPI_Cart_shift(copy, 0, -1 - 2 * rows, &ends[0], &ends[1]);
  SAME(ends, (rank + columns) % size, (rank + size - columns) % size);
  MPI_Cart_shift(copy, 1, 1, &ends[0], &ends[1]);
  SAME(ends, column > 0 ? rank - 1 : MPI_PROC_NULL, column < columns - 1 ? rank + 1 : MPI_PROC_NULL);
  MPI_Cart_shift(copy, 1, 0, &ends[0], &ends[1]);
  SAME(ends, rank, rank);
  MPI_Comm_split(copy, 0, 0, &grid);
  EQUAL(topology_of(grid), MPI_UNDEFINED);
  MPI_Comm_free(&grid);
  MPI_Comm_free(&copy);
}

TEST(a_subgrid_keeps_the_chosen_dimensions) {
  int *shape = dims_for(size, 2, (int[2]){0}), facts[4], first = 0;
  MPI_Comm grid, column, point;
  MPI_Cart_create(comm, 2, shape, (int[]){1, 0}, 0, &grid);
  MPI_Cart_sub(grid, (int[]){1, 0}, &column);
  MPI_Cartdim_get(column, &facts[0]);
  MPI_Cart_get(column, 1, &facts[1], &facts[2], &facts[3]);
  SAME(facts, 1, shape[0], 1, rank / shape[1]);
  MPI_Allreduce(&rank, &first, 1, MPI_INT, MPI_MIN, column);
  EQUAL(first, rank % shape[1]);
  MPI_Cart_sub(grid, (int[]){0, 0}, &point);
  CHECK(rank > 0 || point != MPI_COMM_NULL);
  if (point != MPI_COMM_NULL) {
    MPI_Cartdim_get(point, &facts[0]);
    MPI_Comm_size(point, &facts[1]);
    SAME(facts, 0, 1);
    MPI_Comm_free(&point);
  }
  MPI_Comm_free(&column);
  MPI_Comm_free(&grid);
}

TEST(ranks_beyond_a_grid_get_none) {
  int length = (size + 1) / 2, mapped = 0;
  MPI_Comm grid;
  MPI_Cart_map(comm, 1, &length, (int[]){0}, &mapped);
  CHECK(rank >= length || (mapped >= 0 && mapped < length));
  for (int ndims = 0; ndims < 2; ndims++) {
    MPI_Cart_create(comm, ndims, &length, (int[]){0}, 0, &grid);
    EQUAL(grid != MPI_COMM_NULL, rank < (ndims ? length : 1));
    if (grid != MPI_COMM_NULL) MPI_Comm_free(&grid);
  }
  return_errors();
  CHECK(MPI_Cart_create(comm, 1, (int[]){size + 1}, (int[]){0}, 0, &grid) != MPI_SUCCESS);
  FAILS(MPI_Cartdim_get(comm, &mapped), MPI_ERR_TOPOLOGY);
}
