/* Where a run lies in a staged part, and how a type that is known at run time becomes a constant. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_SPOT_H
#define TIERFOLD_KERNELS_GPU_PARTS_SPOT_H

#include "stage.h"

/* Ragged runs often have no more items than this, and then the rest of them is passed over. */
enum { TIER_FEW = 4 };

typedef struct tier_spot {
  int strip;   /* the bytes before it */
  int element; /* the run's first, in that strip */
  int live;    /* items from there on, which may be more than the run has */
  int count;   /* of the run: a constant */
} tier_spot;

/* The bytes from the start of an array's room to element `nth` of a run. */
TIER_DEVICE int tier_offset_in_run(const tier_gpu_args *args, tier_lie lie, tier_spot spot, int nth, int size) {
  const int first = spot.strip + spot.element * size;
  if (lie == TIER_COLUMNS) return first + nth * (size << args->column_level);
  const int in_strip = (1 << args->strip_level) - spot.element, in_next = spot.strip + args->pitch - in_strip * size;
  return (lie == TIER_RAGGED && nth >= in_strip ? in_next : first) + nth * size;
}

/* A few items of a few lines, in global memory. A line that is not live repeats the first. */
enum { TIER_GRID_SIDE = 4 };

typedef struct tier_element_grid {
  char *rows[TIER_GRID_SIDE]; /* each item of the first line */
  int64_t step;               /* bytes from a line to the next */
  int live_lines, live_items;
} tier_element_grid;

TIER_DEVICE tier_element_grid tier_one_element(char *address) {
  const tier_element_grid grid = {{address, NULL, NULL, NULL}, 0, 1, 1};
  return grid;
}

/* Both take element k, where each line has so many `items`, which is a constant. */
TIER_DEVICE bool tier_is_in_grid(const tier_element_grid *grid, int items, int k) {
  return !(k % items) || k % items < grid->live_items;
}

TIER_DEVICE char *tier_element_of(const tier_element_grid *grid, int items, int k) {
  const int line = k / items;
  return grid->rows[k % items] + (line < grid->live_lines ? line * grid->step : 0);
}

/* The addresses of a constant count of items from `first`. One that is not live repeats the last that is. */
TIER_DEVICE void tier_locate_run(const char *first, int64_t stride, int live, int count, const char **addresses) {
  addresses[0] = first;
  if (TIER_MOSTLY(live >= count)) {
    TIER_GPU_UNROLL
    for (int i = 1; i < count; i++) addresses[i] = tier_as_base(addresses[i - 1] + stride);
  } else {
    TIER_GPU_UNROLL
    for (int i = 1; i < count; i++) addresses[i] = tier_as_base(addresses[i - 1] + (i < live ? stride : 0));
  }
}

/* A run in a window: the indices of its first item and of its segment's last, from the window's origin. */
typedef struct tier_window_run {
  int first, last;
} tier_window_run;

/* The same for a constant count of those, each of so many items. `are_whole` is a constant too. The view has one
 * dimension, of a small stride. */
TIER_DEVICE void tier_locate_runs(const tier_view *view, int64_t origin, const tier_window_run *runs, int count,
                                  int items, bool are_whole, const char **addresses) {
  const int stride = tier_unhoisted((int)view->items.stride);
  const char *start = tier_as_base(view->data + origin * view->items.stride);
  TIER_GPU_UNROLL
  for (int k = 0; k < count * items; k++) {
    const tier_window_run run = runs[k / items];
    const int offset = run.first * stride + k % items * stride;
    addresses[k] = start + (uint32_t)(are_whole ? offset : tier_fewer(offset, run.last * stride));
  }
}

/* Runs a statement in which `type` is a constant: the one of the set `types` that equals `given`. */
#define TIER_IF_TYPE(value, given, types, statement)                                                                   \
  if ((types) >> (value)&1 && ((given) == (value) || !((types) & ((1 << (value)) - 1))))                               \
  TIER_AS(type, value, statement) else
// clang-format off
#define TIER_WITH_TYPE(given, types, statement) { \
  TIER_IF_TYPE(14, given, types, statement) TIER_IF_TYPE(12, given, types, statement) \
  TIER_IF_TYPE(11, given, types, statement) TIER_IF_TYPE(10, given, types, statement) \
  TIER_IF_TYPE(9, given, types, statement) TIER_IF_TYPE(8, given, types, statement) \
  TIER_IF_TYPE(7, given, types, statement) TIER_IF_TYPE(6, given, types, statement) \
  TIER_IF_TYPE(5, given, types, statement) TIER_IF_TYPE(4, given, types, statement) \
  TIER_IF_TYPE(3, given, types, statement) TIER_IF_TYPE(2, given, types, statement) \
  TIER_IF_TYPE(1, given, types, statement) {} }
// clang-format on

#endif
