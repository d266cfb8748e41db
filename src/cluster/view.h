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

/* Checks as much as it needs to count the items. `custom` may be NULL. */
tier_status cluster_view_of(const char *name, const tier_array *array, const tier_operator *custom, cluster_view *view);

/* It borrows from the view. */
static inline tier_array cluster_array_of(const cluster_view *view) {
  return tier_typed_strided(view->type, view->data, view->rank, view->shape, view->strides);
}

/* Reverses the order of the items. */
void cluster_mirror(cluster_view *view);

/* The offset, in items, of the one with this row-major index. */
int64_t cluster_offset(const cluster_view *view, int64_t index);

bool cluster_is_cpu(const tier_device *device);

/* How many items to bring to the host at a time. */
int64_t cluster_tile_items(const tier_device *device);

/* Both copy the numbers [first, first + count) of a view that `device` can reach, and wait until that is done. */
tier_status cluster_read(tier_device *device, const cluster_view *view, int64_t first, int64_t count, void *to);
tier_status cluster_write(tier_device *device, const cluster_view *view, int64_t first, int64_t count, void *from);

/* Where those items lie side by side in host memory: in the view itself if they do there, and else in `spare`. */
tier_status cluster_fetch(tier_device *device, const cluster_view *view, int64_t first, int64_t count, void *spare,
                          const char **items);

#endif
