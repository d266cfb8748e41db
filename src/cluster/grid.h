/* A rank's part of several fields, with its weights and its mask, read a tile of points at a time. */
#ifndef TIERFOLD_CLUSTER_GRID_H
#define TIERFOLD_CLUSTER_GRID_H

#include "cluster/call.h"

/* An array as the first point of each field, and the points of one field. */
typedef struct cluster_split {
  cluster_view fields, points;
} cluster_split;

typedef struct cluster_grid {
  const cluster_call *call;
  tier_device *memory; /* that the arrays are read through; NULL for the CPU */
  cluster_split in, weights, mask;
  bool has_weights, has_mask;
  bool by_tiles; /* or else the device takes each field whole */
  int64_t tile;
  char *results; /* room for one of each field */

  /* The current tile. */
  int64_t first, count;
  const double *factors; /* its weights */
  uint64_t *keep;        /* all ones at each point that counts, and else zero */
  bool keeps_any, keeps_all;
  const char *weights_from, *mask_from; /* the fields' data that those were read from */
  double *raw, *values, *spare_factors; /* room for a tile each */
} cluster_grid;

/* Checks the arrays, unless the earlier checks have failed. Whatever it returns, the grid must be freed. */
tier_status cluster_grid_start(cluster_grid *grid, const cluster_call *call, tier_status checked);
void cluster_grid_free(cluster_grid *grid);

const cluster_view *cluster_points_of(cluster_split *array, int64_t field);

/* Calls `visit` for each tile of each of the fields [first, end), unless the mask leaves nothing of it. The fields
 * share each reading of a mask or weights that they have in common. */
typedef tier_status cluster_visitor(cluster_grid *grid, int64_t field, void *context);
tier_status cluster_walk(cluster_grid *grid, int64_t first, int64_t end, cluster_visitor *visit, void *context);

/* The current tile of an array of floats, as doubles: where they lie, or else in `spare`. */
tier_status cluster_fetch_doubles(cluster_grid *grid, const cluster_view *points, double *spare, const double **values);

/* Copies `results` to the call's `out`. */
tier_status cluster_write_results(const cluster_grid *grid);

#endif
