/* Which strip of which column a thread takes in a pass: see columns.h. None of this depends on the operator. */
#ifndef TIERFOLD_KERNELS_GPU_STRIP_H
#define TIERFOLD_KERNELS_GPU_STRIP_H

#include "tile.h"

typedef struct tier_column_strip {
  int64_t first; /* item */
  int64_t top;   /* row */
  int64_t total; /* its place among the pass's totals, if it is whole */
  int rows;
  bool is_whole;
} tier_column_strip;

/* Neighbouring numbers are neighbouring columns. A reduce goes down only the last strip, so its numbers are then those
 * of its results. */
TIER_DEVICE tier_column_strip tier_find_strip(const tier_gpu_args *args, int64_t number) {
  const tier_column_pass *pass = &args->pass;
  int64_t columns = args->job.segments.columns, whole_strips = pass->length >> pass->strip_level;
  int64_t line = tier_quotient(number, columns), outer = tier_quotient(line, pass->strips);
  int64_t index = args->job.scan || pass->upward ? line - outer * pass->strips : whole_strips;
  int64_t column = number - line * columns, top = index << pass->strip_level;
  tier_column_strip strip = {
      (outer * pass->length + top) * columns + column, top, (outer * whole_strips + index) * columns + column,
      (int)tier_least(pass->length - top, (int64_t)1 << pass->strip_level), index < whole_strips};
  return strip;
}

#endif
