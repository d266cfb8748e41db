/* Views, and copies of a range of their items. */
#include "cluster/view.h"

#include <string.h>

#include "core/error.h"

enum {
  CPU_TILE_ITEMS = 1 << 10, /* a few such buffers stay in L1 */
  GPU_TILE_ITEMS = 1 << 18  /* hides the allocation and the launch behind each copy */
};

void cluster_view_of(const tier_array *array, int64_t size, cluster_view *view) {
  view->data = array->data;
  view->type = array->type;
  view->size = size;
  view->rank = array->rank ? array->rank : 1;
  view->count = 1;
  for (int d = view->rank - 1; d >= 0; d--) {
    int64_t extent = view->shape[d] = array->rank ? array->shape[d] : array->shape ? 1 : array->length;
    view->strides[d] = extent < 2 ? 0 : array->strides ? array->strides[d] : view->count;
    view->count *= extent;
  }
  if (!view->count) memset(view->strides, 0, sizeof view->strides);
}

void cluster_mirror(cluster_view *view) {
  if (!view->count) return;
  view->data += cluster_offset(view, view->count - 1) * view->size;
  for (int d = 0; d < view->rank; d++) view->strides[d] = -view->strides[d];
}

int64_t cluster_offset(const cluster_view *view, int64_t index) {
  int64_t offset = 0;
  for (int d = view->rank - 1; d > 0; index /= view->shape[d--]) offset += index % view->shape[d] * view->strides[d];
  return offset + index * view->strides[0];
}

cluster_rows cluster_first_row(const cluster_view *view, int64_t first, int64_t count) {
  if (!count) return (cluster_rows){0};
  int last = view->rank - 1;
  if (!last)
    return (cluster_rows){view->data + first * view->strides[0] * view->size, count, first, first + count, 0, 0};
  int64_t width = view->shape[last], height = view->shape[last - 1], column = first % width;
  return (cluster_rows){view->data + cluster_offset(view, first) * view->size,
                        width - column < count ? width - column : count,
                        first,
                        first + count,
                        column,
                        height - 1 - first / width % height};
}

int64_t cluster_tile_items(const tier_device *device) {
  return tier_private_is_cpu(device) ? CPU_TILE_ITEMS : GPU_TILE_ITEMS;
}

TIER_INLINE void copy_items(char *to, int64_t to_step, const char *from, int64_t from_step, int64_t count, int size) {
  for (int64_t i = 0; i < count; i++) memcpy(to + i * to_step * size, from + i * from_step * size, (size_t)size);
}

static void copy_row(char *to, int64_t to_step, const char *from, int64_t from_step, int64_t count, int64_t size) {
  if (to_step == 1 && from_step == 1)
    memcpy(to, from, (size_t)(count * size));
  else if (size == sizeof(double))
    copy_items(to, to_step, from, from_step, count, sizeof(double));
  else if (size == sizeof(float))
    copy_items(to, to_step, from, from_step, count, sizeof(float));
  else
    copy_items(to, to_step, from, from_step, count, (int)size);
}

/* A conversion to the same type is a copy, which libtierfold makes between any two memories. */
static tier_status copy_box(tier_device *device, const cluster_view *view, int axis, int64_t extent, char *corner,
                            char *dense, bool to_view) {
  int64_t shape[TIER_MAX_RANK];
  int rank = view->rank - axis;
  memcpy(shape, view->shape + axis, (size_t)rank * sizeof *shape);
  shape[0] = extent;
  tier_array box = tier_typed_strided(view->type, corner, rank, shape, view->strides + axis);
  tier_array host = tier_typed_strided(view->type, dense, rank, shape, NULL);
  return tier_convert(device, to_view ? &host : &box, to_view ? &box : &host);
}

static void copy_rows(const cluster_view *view, int64_t first, int64_t count, char *dense, bool to_view) {
  int64_t step = view->strides[view->rank - 1];
  for (cluster_rows row = cluster_first_row(view, first, count); row.length; cluster_next_row(view, &row)) {
    if (to_view)
      copy_row(row.at, step, dense, 1, row.length, view->size);
    else
      copy_row(dense, 1, row.at, step, row.length, view->size);
    dense += row.length * view->size;
  }
}

/* The CPU goes a row at a time. A GPU takes the largest box that fits, so a range is at most two boxes an axis. */
static tier_status copy(tier_device *device, const cluster_view *view, int64_t first, int64_t count, char *dense,
                        bool to_view) {
  if (tier_private_is_cpu(device)) {
    copy_rows(view, first, count, dense, to_view);
    return TIER_OK;
  }
  while (count) {
    int axis = view->rank - 1;
    int64_t slab = 1; /* the items in one step along `axis` */
    while (axis && first % (slab * view->shape[axis]) == 0 && slab * view->shape[axis] <= count)
      slab *= view->shape[axis--];
    int64_t extent = view->shape[axis] - first / slab % view->shape[axis];
    if (extent > count / slab) extent = count / slab;
    TIER_TRY(
        copy_box(device, view, axis, extent, view->data + cluster_offset(view, first) * view->size, dense, to_view));
    first += extent * slab;
    count -= extent * slab;
    dense += extent * slab * view->size;
  }
  return TIER_OK;
}

tier_status cluster_read(tier_device *device, const cluster_view *view, int64_t first, int64_t count, void *to) {
  return copy(device, view, first, count, to, false);
}

tier_status cluster_write(tier_device *device, const cluster_view *view, int64_t first, int64_t count, void *from) {
  return copy(device, view, first, count, from, true);
}

tier_status cluster_fetch(tier_device *device, const cluster_view *view, int64_t first, int64_t count, void *spare,
                          const char **items) {
  int last = view->rank - 1;
  bool in_one_row = view->strides[last] == 1 && first % view->shape[last] + count <= view->shape[last];
  *items = in_one_row && tier_private_is_cpu(device) ? view->data + cluster_offset(view, first) * view->size : spare;
  return *items == spare ? cluster_read(device, view, first, count, spare) : TIER_OK;
}
