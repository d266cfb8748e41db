/* Cartesian topologies. Ranks lie on a grid in C's order, and are never reordered. */
#include <stdlib.h>

#include "endpoints/comm.h"

static int period_of(const ep_grid *grid, int d) { return grid->values[grid->ndims + d]; }

static int find_grid(const ep_comm *comm, const ep_grid **grid) {
  *grid = comm->grid;
  return *grid ? TIER_EP_SUCCESS : EP_FAIL(TOPOLOGY, "the communicator has no Cartesian topology");
}

/* Sets *rank to the caller's on such a grid, or to TIER_EP_UNDEFINED. */
static int place_on_grid(const ep_comm *comm, int ndims, const int *dims, const int *periods, int *rank) {
  if (ep_is_inter(comm)) return EP_FAIL(COMM, "an intercommunicator cannot have a topology");
  if (ndims < 0) return EP_FAIL(DIMS, "the grid has %d dimensions", ndims);
  if (ndims) EP_TRY(EP_GIVEN(dims));
  if (ndims) EP_TRY(EP_GIVEN(periods));
  int64_t nodes = 1;
  for (int d = 0; d < ndims; d++) {
    if (dims[d] < 1) return EP_FAIL(DIMS, "dimension %d has the size %d", d, dims[d]);
    nodes *= dims[d];
    if (nodes > comm->local->size)
      return EP_FAIL(ARG, "the grid has more places than the communicator's %d ranks", comm->local->size);
  }
  *rank = comm->rank < nodes ? comm->rank : TIER_EP_UNDEFINED;
  return TIER_EP_SUCCESS;
}

/* Splits by `colour`, and gives the result a grid of the dimensions that `remain`, or of all if that is NULL. */
static int split_into_grids(ep_comm *comm, int colour, int ndims, const int *dims, const int *periods,
                            const int *remain, tier_ep_comm *newcomm) {
  EP_TRY(EP_GIVEN(newcomm));
  ep_grid *grid = malloc(sizeof *grid + 2 * (size_t)ndims * sizeof(int));
  if (!grid) return EP_NO_MEMORY;
  grid->ndims = 0;
  for (int d = 0; d < ndims; d++)
    if (!remain || remain[d]) grid->values[grid->ndims++] = dims[d];
  for (int d = 0, next = grid->ndims; d < ndims; d++)
    if (!remain || remain[d]) grid->values[next++] = periods[d] != 0;
  ep_comm *child = NULL;
  int error = ep_comm_split(comm, colour, comm->rank, &child);
  *newcomm = TIER_EP_COMM_NULL;
  if (error || !child) {
    free(grid);
    return error;
  }
  child->grid = grid;
  *newcomm = child->handle;
  return TIER_EP_SUCCESS;
}

int tier_ep_cart_create(tier_ep_comm comm, int ndims, const int dims[], const int periods[], int reorder,
                        tier_ep_comm *newcomm) {
  (void)reorder;
  EP_COMM(found, comm);
  int rank = 0;
  if (newcomm) *newcomm = TIER_EP_COMM_NULL;
  EP_CHECK(found, place_on_grid(found, ndims, dims, periods, &rank));
  EP_RETURN(found, split_into_grids(found, rank == TIER_EP_UNDEFINED ? -1 : 0, ndims, dims, periods, NULL, newcomm));
}

int tier_ep_cart_map(tier_ep_comm comm, int ndims, const int dims[], const int periods[], int *rank) {
  EP_COMM(found, comm);
  EP_CHECK(found, EP_GIVEN(rank));
  EP_RETURN(found, place_on_grid(found, ndims, dims, periods, rank));
}

int tier_ep_cart_sub(tier_ep_comm comm, const int remain_dims[], tier_ep_comm *newcomm) {
  EP_COMM(found, comm);
  const ep_grid *grid = NULL;
  EP_CHECK(found, find_grid(found, &grid));
  if (grid->ndims) EP_CHECK(found, EP_GIVEN(remain_dims));
  int colour = 0; /* the caller's coordinates in the dropped dimensions, as one number */
  for (int d = grid->ndims - 1, rest = found->rank; d >= 0; rest /= grid->values[d--])
    if (!remain_dims[d]) colour = colour * grid->values[d] + rest % grid->values[d];
  EP_RETURN(found, split_into_grids(found, colour, grid->ndims, grid->values, grid->values + grid->ndims, remain_dims,
                                    newcomm));
}

int tier_ep_topo_test(tier_ep_comm comm, int *topology) {
  EP_COMM(found, comm);
  EP_CHECK(found, EP_GIVEN(topology));
  *topology = found->grid ? TIER_EP_CART : TIER_EP_UNDEFINED;
  return TIER_EP_SUCCESS;
}

int tier_ep_cartdim_get(tier_ep_comm comm, int *ndims) {
  EP_COMM(found, comm);
  const ep_grid *grid = NULL;
  EP_CHECK(found, find_grid(found, &grid));
  EP_CHECK(found, EP_GIVEN(ndims));
  *ndims = grid->ndims;
  return TIER_EP_SUCCESS;
}

static int get_coordinates(const ep_comm *comm, int rank, int maxdims, int *coords) {
  const ep_grid *grid = NULL;
  EP_TRY(find_grid(comm, &grid));
  if (rank < 0 || rank >= comm->local->size)
    return EP_FAIL(RANK, "rank %d is not on the grid of %d", rank, comm->local->size);
  if (maxdims < grid->ndims) return EP_FAIL(ARG, "there is room for %d of %d dimensions", maxdims, grid->ndims);
  if (grid->ndims) EP_TRY(EP_GIVEN(coords));
  for (int d = grid->ndims - 1; d >= 0; rank /= grid->values[d--]) coords[d] = rank % grid->values[d];
  return TIER_EP_SUCCESS;
}

int tier_ep_cart_coords(tier_ep_comm comm, int rank, int maxdims, int coords[]) {
  EP_COMM(found, comm);
  EP_RETURN(found, get_coordinates(found, rank, maxdims, coords));
}

int tier_ep_cart_get(tier_ep_comm comm, int maxdims, int dims[], int periods[], int coords[]) {
  EP_COMM(found, comm);
  EP_CHECK(found, get_coordinates(found, found->rank, maxdims, coords));
  const ep_grid *grid = found->grid;
  if (grid->ndims) EP_CHECK(found, EP_GIVEN(dims));
  if (grid->ndims) EP_CHECK(found, EP_GIVEN(periods));
  for (int d = 0; d < grid->ndims; d++) {
    dims[d] = grid->values[d];
    periods[d] = period_of(grid, d);
  }
  return TIER_EP_SUCCESS;
}

/* The coordinate brought onto dimension `d`. Negative if it lies off one that is not periodic. */
static int wrap(const ep_grid *grid, int d, int64_t coordinate) {
  int size = grid->values[d];
  if (period_of(grid, d)) return (int)((coordinate % size + size) % size);
  return coordinate >= 0 && coordinate < size ? (int)coordinate : -1;
}

int tier_ep_cart_rank(tier_ep_comm comm, const int coords[], int *rank) {
  EP_COMM(found, comm);
  const ep_grid *grid = NULL;
  EP_CHECK(found, find_grid(found, &grid));
  if (grid->ndims) EP_CHECK(found, EP_GIVEN(coords));
  EP_CHECK(found, EP_GIVEN(rank));
  int result = 0;
  for (int d = 0; d < grid->ndims; d++) {
    int coordinate = wrap(grid, d, coords[d]);
    if (coordinate < 0)
      EP_RETURN(found, EP_FAIL(ARG, "coordinate %d lies off dimension %d, of size %d", coords[d], d, grid->values[d]));
    result = result * grid->values[d] + coordinate;
  }
  *rank = result;
  return TIER_EP_SUCCESS;
}

static int neighbour(const ep_grid *grid, int rank, int direction, int64_t displacement) {
  int step = 1;
  for (int d = direction + 1; d < grid->ndims; d++) step *= grid->values[d];
  int own = rank / step % grid->values[direction], other = wrap(grid, direction, own + displacement);
  return other < 0 ? TIER_EP_PROC_NULL : rank + (other - own) * step;
}

int tier_ep_cart_shift(tier_ep_comm comm, int direction, int displacement, int *source, int *dest) {
  EP_COMM(found, comm);
  const ep_grid *grid = NULL;
  EP_CHECK(found, find_grid(found, &grid));
  if (direction < 0 || direction >= grid->ndims)
    EP_RETURN(found, EP_FAIL(ARG, "a grid of %d dimensions has no direction %d", grid->ndims, direction));
  EP_CHECK(found, EP_GIVEN(source));
  EP_CHECK(found, EP_GIVEN(dest));
  *source = neighbour(grid, found->rank, direction, -(int64_t)displacement);
  *dest = neighbour(grid, found->rank, direction, displacement);
  return TIER_EP_SUCCESS;
}
