/* Lays a rank's fields out as fields by points, and walks over them. */
#include "cluster/grid.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/error.h"
#include "ops/convert.h"

enum {
  MOST_FIELDS = 1 << 22,   /* so that a message's bytes fit an int */
  DEVICE_POINTS = 1 << 15, /* from here on, a CPU's threads and prefetching repay a stream for each field */
  TILE_BUFFERS = 4
};

/* One item, with no axes yet. The rest of a view is long, and stays unwritten. */
static void start_view(cluster_view *view, const cluster_view *array) {
  view->data = array->data;
  view->type = array->type;
  view->size = array->size;
  view->rank = 0;
  view->count = view->shape[0] = 1;
  view->strides[0] = 0;
}

static void add_axis(cluster_view *to, const cluster_view *from, int axis) {
  int last = to->rank - 1;
  if (last >= 0 && to->strides[last] == from->shape[axis] * from->strides[axis]) { /* it continues the last one */
    to->count *= from->shape[axis];
    to->shape[last] *= from->shape[axis];
    to->strides[last] = from->strides[axis];
    return;
  }
  to->count *= to->shape[to->rank] = from->shape[axis];
  to->strides[to->rank++] = from->strides[axis];
}

/* The points' axes follow the memory of `in`, so that its rows are long and dense. */
static void split_axes(const cluster_view *array, const cluster_view *in, uint64_t axes, cluster_split *parts) {
  start_view(&parts->fields, array);
  start_view(&parts->points, array);
  int order[TIER_MAX_RANK], count = 0;
  for (int d = 0; d < in->rank; d++) {
    if (in->shape[d] == 1) continue;
    if (!(axes >> d & 1)) {
      add_axis(&parts->fields, array, d);
      continue;
    }
    int i = count++;
    for (; i && llabs(in->strides[order[i - 1]]) < llabs(in->strides[d]); i--) order[i] = order[i - 1];
    order[i] = d;
  }
  for (int i = 0; i < count; i++) add_axis(&parts->points, array, order[i]);
  parts->fields.rank += !parts->fields.rank;
  parts->points.rank += !parts->points.rank;
}

/* Gives the mask or the weights the axes of `in`. */
static tier_status split_companion(const char *name, const tier_array *array, const cluster_view *in, uint64_t axes,
                                   cluster_split *parts) {
  cluster_view given, full;
  TIER_TRY(tier_private_check_numbers(name, array));
  cluster_view_of(array, (int64_t)tier_type_size(array->type), &given);
  start_view(&full, &given);
  bool has_all_axes = given.rank == in->rank;
  bool matches = has_all_axes || given.rank == __builtin_popcountll(axes);
  for (int d = 0, own = 0; d < in->rank && matches; d++) {
    bool has_axis = has_all_axes || axes >> d & 1;
    matches = !has_axis || given.shape[own] == in->shape[d];
    full.shape[d] = in->shape[d];
    full.strides[d] = has_axis ? given.strides[own++] : 0;
  }
  if (!matches) return TIER_REFUSE("%s has neither the shape of in, nor that of the axes in options.axes", name);
  split_axes(&full, in, axes, parts);
  return TIER_OK;
}

static tier_status split_arrays(cluster_grid *it) {
  const cluster_call *call = it->call;
  const cluster_view *in = &call->piece;
  if (call->options.axes >> in->rank)
    return TIER_REFUSE("options.axes names an axis that in, of rank %d, lacks", in->rank);
  uint64_t axes = call->options.axes ? call->options.axes : TIER_AXIS(in->rank) - 1;
  split_axes(in, in, axes, &it->in);
  int64_t fields = it->in.fields.count;
  if (fields > MOST_FIELDS) return TIER_REFUSE("in has %" PRId64 " fields, but at most 2^22 fit", fields);
  TIER_TRY(cluster_check_results(call, fields));

  it->has_mask = cluster_is_given(&call->mask);
  if (it->has_mask && !tier_type_size(call->mask.type)) return TIER_REFUSE("mask needs a type of integers or floats");
  if (it->has_mask) TIER_TRY(split_companion("mask", &call->mask, in, axes, &it->mask));
  it->has_weights = cluster_is_given(&call->weights);
  if (!it->has_weights) return TIER_OK;
  if (call->op != TIER_EXACT) return TIER_REFUSE("weights are only for op exact");
  if (!tier_is_float(call->weights.type)) return TIER_REFUSE("weights need a type of floats");
  return split_companion("weights", &call->weights, in, axes, &it->weights);
}

tier_status cluster_grid_start(cluster_grid *it, const cluster_call *call, tier_status checked) {
  it->call = call;
  it->raw = NULL;
  TIER_TRY(checked);
  it->memory = tier_private_is_cpu(call->device) ? NULL : call->device;
  TIER_TRY(split_arrays(it));
  const cluster_view *fields = &it->in.fields, *points = &it->in.points;
  bool share_lines =
      fields->count > 1 && llabs(fields->strides[fields->rank - 1]) < llabs(points->strides[points->rank - 1]);
  it->by_tiles = it->has_mask || it->has_weights || (!it->memory && (share_lines || points->count < DEVICE_POINTS));
  it->tile = it->by_tiles ? cluster_tile_items(it->memory) : 0;
  if (it->tile > points->count) it->tile = points->count;

  it->raw = malloc((size_t)(TILE_BUFFERS * it->tile + fields->count + 1) * sizeof *it->raw);
  if (!it->raw) return TIER_FAIL(TIER_ERROR_MEMORY, "no memory for a tile and %" PRId64 " results", fields->count);
  it->values = it->raw + it->tile;
  it->spare_factors = it->values + it->tile;
  it->keep = (uint64_t *)(it->spare_factors + it->tile);
  it->results = (char *)(it->keep + it->tile);
  it->first = -1;
  it->keeps_any = it->keeps_all = true;
  return TIER_OK;
}

void cluster_grid_free(cluster_grid *grid) { free(grid->raw); }

const cluster_view *cluster_points_of(cluster_split *array, int64_t field) {
  array->points.data = array->fields.data + cluster_offset(&array->fields, field) * array->fields.size;
  return &array->points;
}

tier_status cluster_fetch_doubles(cluster_grid *it, const cluster_view *points, double *spare, const double **values) {
  const char *items;
  bool are_doubles = points->type == TIER_F64;
  TIER_TRY(cluster_fetch(it->memory, points, it->first, it->count, are_doubles ? spare : it->raw, &items));
  *values = are_doubles ? (const double *)items : spare;
  if (are_doubles) return TIER_OK;
  tier_array narrow = tier_typed_vector(points->type, items, it->count), wide = tier_vector(spare, it->count);
  return tier_convert(it->call->team.host, &narrow, &wide);
}

/* `matters` has the bits that make a flag true: all but the sign of a float. Halving the words lets the loop vectorise
 * where there is no comparison of 64 bits. */
TIER_INLINE void widen_flags(cluster_grid *it, const char *flags, uint64_t matters, int size) {
  uint64_t *restrict keep = it->keep;
  int32_t any = 0, all = -1;
  for (int64_t i = 0, count = it->count; i < count; i++) {
    uint64_t flag = tier_read_bits(flags + i * size, size) & matters;
    int32_t kept = -((uint32_t)(flag | flag >> 32) != 0);
    keep[i] = (uint64_t)(int64_t)kept;
    any |= kept;
    all &= kept;
  }
  it->keeps_any = any;
  it->keeps_all = all;
}

static tier_status read_mask(cluster_grid *it, const cluster_view *mask) {
  const char *flags;
  TIER_TRY(cluster_fetch(it->memory, mask, it->first, it->count, it->raw, &flags));
  uint64_t matters = UINT64_MAX >> (64 - 8 * mask->size + tier_is_float(mask->type));
  switch (mask->size) {
  case 1: widen_flags(it, flags, UINT8_MAX, 1); break;
  case 2: widen_flags(it, flags, matters, 2); break;
  case 4: widen_flags(it, flags, matters, 4); break;
  default: widen_flags(it, flags, matters, 8);
  }
  return TIER_OK;
}

static tier_status visit_tile(cluster_grid *it, int64_t field, cluster_visitor *visit, void *context) {
  const cluster_view *mask = it->has_mask ? cluster_points_of(&it->mask, field) : NULL;
  if (mask && mask->data != it->mask_from) TIER_TRY(read_mask(it, mask));
  if (mask) it->mask_from = mask->data;
  if (!it->keeps_any) return TIER_OK;
  const cluster_view *weights = it->has_weights ? cluster_points_of(&it->weights, field) : NULL;
  if (weights && weights->data != it->weights_from)
    TIER_TRY(cluster_fetch_doubles(it, weights, it->spare_factors, &it->factors));
  if (weights) it->weights_from = weights->data;
  return visit(it, field, context);
}

tier_status cluster_walk(cluster_grid *it, int64_t first, int64_t end, cluster_visitor *visit, void *context) {
  for (int64_t point = 0, points = it->in.points.count; point < points; point += it->tile) {
    if (point != it->first) it->mask_from = it->weights_from = NULL;
    it->first = point;
    it->count = points - point < it->tile ? points - point : it->tile;
    for (int64_t field = first; field < end; field++) TIER_TRY(visit_tile(it, field, visit, context));
  }
  return TIER_OK;
}

tier_status cluster_write_results(const cluster_grid *grid) {
  return cluster_write(grid->memory, &grid->call->results, 0, grid->call->results.count, grid->results);
}
