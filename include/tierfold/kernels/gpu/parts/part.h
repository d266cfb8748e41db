/* A part: what a warp has in shared memory at one time.
 *
 * Its elements are numbered in the order of counting, with a panel's columns fastest, and each line padded to the same
 * power of two. They lie in that order, a strip to each `pitch` bytes. So kernels see every array as dense, aligned and
 * running forwards. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_PART_H
#define TIERFOLD_KERNELS_GPU_PARTS_PART_H

#include "addresses.h"

/* How the elements of a kernel's runs lie. Each kernel has one of these as a constant. */
typedef enum tier_lie {
  TIER_VECTOR,  /* as in rows, and so too in global memory */
  TIER_ROWS,    /* side by side, and aligned */
  TIER_COLUMNS, /* a panel's width apart */
  TIER_RAGGED   /* side by side from anywhere, and so perhaps in two strips */
} tier_lie;

/* The line_level of a kernel that never has two lines in a part. */
enum { TIER_ENDLESS_LEVEL = 30 };

TIER_DEVICE bool tier_is_within(int line_level, int level) {
  return line_level != TIER_ENDLESS_LEVEL && line_level <= level;
}

typedef struct tier_part {
  int64_t line; /* the first of them */
  int64_t item; /* the index along the items at which each line's share starts */
  int skipped;  /* items that are left out at the start of the only line, in a dense array */
  int live;     /* items of each line, those included */
  int lines;
  int column_level; /* the launch's, or the constant 0 */
} tier_part;

/* One array's side of a move between global and shared memory. */
typedef struct tier_move {
  const tier_view *view;
  char *data; /* the view's, or that of an array which lies as it does */
  const tier_staging *staging;
  char *shared;
  char *spare;      /* for a load, a chunk of shared memory outside the strips */
  bool stores;      /* a constant */
  bool bypasses_l1; /* a constant. Scans of rows and columns gain a tenth by it, and other kernels lose as much */
} tier_move;

/* The bytes from the start of the array's room. */
TIER_DEVICE int tier_place_in_part(const tier_gpu_args *args, tier_move move, int column_level, int element) {
  const int level = args->strip_level + column_level, size = move.view->size;
  return element * size + (element >> level) * (args->pitch - (size << level));
}

/* A load of four bytes or more is there after tier_await_copies(). */
TIER_DEVICE void tier_move_unit(tier_move move, char *global, char *shared, int unit) {
  if (move.stores && unit == TIER_CHUNK)
    tier_store_last(global, *(const tier_chunk *)shared);
  else if (move.stores)
    tier_write_bits(global, unit, tier_read_bits(shared, unit));
  else if (unit >= 4)
    tier_copy_to_shared(shared, global, unit, move.bypasses_l1);
  else
    tier_write_bits(shared, unit == 1 ? 1 : 2, tier_read_bits(global, unit == 1 ? 1 : 2));
}

#endif
