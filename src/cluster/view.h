/* A caller's array with its shape and strides spelt out, and copies between it and the host. */
#ifndef TIERFOLD_CLUSTER_VIEW_H
#define TIERFOLD_CLUSTER_VIEW_H

#include <tierfold/tierfold.h>

typedef struct cluster_view {
  char *data;
  tier_type type;
  int rank;      /* at least 1 */
  int64_t size;  /* bytes in an item */
  int64_t count; /* of items */
  int64_t shape[TIER_MAX_RANK];
  int64_t strides[TIER_MAX_RANK]; /* in items; 0 where they make no step */
} cluster_view;

static inline bool cluster_is_given(const tier_array *array) { return array->type != TIER_NO_TYPE || array->data; }

/* Of an array that has passed the core's checks, with elements of `size` bytes. */
void cluster_view_of(const tier_array *array, int64_t size, cluster_view *view);

/* It borrows from the view. */
static inline tier_array cluster_array_of(const cluster_view *view) {
  return tier_typed_strided(view->type, view->data, view->rank, view->shape, view->strides);
}

/* Reverses the order of the items. */
void cluster_mirror(cluster_view *view);

/* The offset, in items, of the one with this row-major index. */
int64_t cluster_offset(const cluster_view *view, int64_t index);

/* Goes through the items [first, first + count) of a view, a part of one row at a time. */
typedef struct cluster_rows {
  char *at;
  int64_t length; /* of this part; 0 at the end */
  int64_t first, end;
  int64_t column, rows_left; /* along the last two axes */
} cluster_rows;

cluster_rows cluster_first_row(const cluster_view *view, int64_t first, int64_t count);

static inline void cluster_next_row(const cluster_view *view, cluster_rows *it) {
  int last = view->rank - 1;
  it->first += it->length;
  if (it->first == it->end || !it->rows_left--) {
    *it = cluster_first_row(view, it->first, it->end - it->first);
    return;
  }
  it->at += (view->strides[last - 1] - it->column * view->strides[last]) * view->size;
  it->column = 0;
  it->length = it->end - it->first < view->shape[last] ? it->end - it->first : view->shape[last];
}

/* How many items to bring to the host at a time. */
int64_t cluster_tile_items(const tier_device *device);

/* Both copy the numbers [first, first + count) of a view that `device` can reach, and wait until that is done. */
tier_status cluster_read(tier_device *device, const cluster_view *view, int64_t first, int64_t count, void *to);
tier_status cluster_write(tier_device *device, const cluster_view *view, int64_t first, int64_t count, void *from);

/* Where those items lie side by side in host memory: in the view itself if they do there, and else in `spare`. */
tier_status cluster_fetch(tier_device *device, const cluster_view *view, int64_t first, int64_t count, void *spare,
                          const char **items);

#endif
