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
  bool is_packed; /* each item's lines are one access */
} tier_element_grid;

TIER_DEVICE tier_element_grid tier_one_element(char *address) {
  const tier_element_grid grid = {{address, NULL, NULL, NULL}, 0, 1, 1, false};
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

/* What an operator's load needs of a call. */
typedef struct tier_loading {
  const tier_form *form;
  const char *masked; /* the item of an input that the mask leaves out */
  bool reverse;
} tier_loading;

TIER_DEVICE tier_loading tier_loading_of(const tier_gpu_args *args) {
  const tier_loading how = {&args->job.form, args->masked, args->job.reverse};
  return how;
}

#define TIER_TYPES_OF_SIZE(size)                                                                                       \
  ((size) == 1   ? 1 << TIER_U8 | 1 << TIER_I8 | 1 << TIER_BOOL                                                        \
   : (size) == 2 ? 1 << TIER_U16 | 1 << TIER_I16 | 1 << TIER_F16 | 1 << TIER_BF16                                      \
   : (size) == 4 ? 1 << TIER_U32 | 1 << TIER_I32 | 1 << TIER_F32                                                       \
                 : 1 << TIER_U64 | 1 << TIER_I64 | 1 << TIER_F64)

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
