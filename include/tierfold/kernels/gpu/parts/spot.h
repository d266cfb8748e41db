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
