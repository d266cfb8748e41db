/* Where a run lies in a staged part, and how a type that is known at run time becomes a constant. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_SPOT_H
#define TIERFOLD_KERNELS_GPU_PARTS_SPOT_H

#include "stage.h"

/* Ragged runs often have no more items than this, and then the rest of them is passed over. */
enum { TIER_FEW = 4 };

enum { TIER_COUNTER_LEVELS = 3 }; /* of the runs in a strip */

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

/* A few runs of one line in global memory, which start `own` items after `first`, and then a `row` apart. An item that
 * is not live repeats the last that is. */
typedef struct tier_runs {
  int64_t first;
  int own, row, live;
} tier_runs;

/* The addresses of a constant count of runs, of so many items. The view has one dimension, of a small stride. */
TIER_DEVICE void tier_locate_runs(const tier_view *view, tier_runs runs, int count, int items, const char **addresses) {
  const int stride = (int)view->items.stride, last = (runs.live - 1) * stride;
  const char *start = tier_as_base(view->data + runs.first * view->items.stride);
  TIER_GPU_UNROLL
  for (int r = 0, offset = runs.own * stride; r < count; r++, offset += runs.row * stride) {
    TIER_GPU_UNROLL
    for (int i = 0; i < items; i++) addresses[r * items + i] = start + (uint32_t)tier_fewer(offset + i * stride, last);
  }
}

/* Both run a statement in which `type` is a constant: a value, or the one of the set `types` that equals `given`. */
#define TIER_AS_TYPE(value, statement)                                                                                 \
  {                                                                                                                    \
    enum { type = (value) };                                                                                           \
    statement;                                                                                                         \
  }
#define TIER_IF_TYPE(value, given, types, statement)                                                                   \
  if ((types) >> (value)&1 && ((given) == (value) || !((types) & ((1 << (value)) - 1))))                               \
  TIER_AS_TYPE(value, statement) else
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
