/* What the kernels of direct.h and folds.h take. A short launch is slower for each 64 bytes of arguments that it reads,
 * and for having more than 512, so these are a digest of the job. */
#ifndef TIERFOLD_KERNELS_GPU_DIRECT_ARGS_H
#define TIERFOLD_KERNELS_GPU_DIRECT_ARGS_H

#include "args.h"

/* The bytes of a dense line that a lane has on their way at once, and the most that it takes in a part. */
enum { TIER_FEED_LEVEL = 6, TIER_MOST_FED_LEVEL = 11 };

/* An array's elements lie in the bytes [low, high). */
typedef struct tier_extent {
  const char *low, *high;
} tier_extent;

typedef struct tier_direct_array {
  char *data;
  int32_t size, type;
  tier_narrow_steps lines;
} tier_direct_array;

typedef struct tier_direct_input {
  tier_direct_array array;
  tier_narrow_steps items;
  tier_extent extent;
} tier_direct_input;

/* Sizes are levels, as in tier_gpu_args. */
typedef struct tier_direct_args {
  tier_ledger ledger;
  tier_divisor by_across;
  int64_t items;
  uint32_t lines, tiles, across, tiles_of_line;
  uint8_t crew_level; /* lanes that share a line */
  uint8_t part_level, line_level;
  bool side_by_side; /* neighbouring lanes take neighbouring lines */
  bool has_init, reads_second;
  tier_direct_input in;
  tier_direct_array out;
  tier_form form;
  tier_direct_input second;
} tier_direct_args;

typedef struct tier_fold_args {
  tier_direct_args direct; /* whose parts are the strips */
  int column_level;
  uint32_t length, folds; /* of a fold, and how many a line has */
  uint32_t columns;       /* the folds of all lines */
  uint32_t period;        /* items that far apart are neighbours in memory */
  uint32_t band, panels;  /* crews take so many strips of a panel, and then those of the next */
  tier_divisor by_folds, by_period, by_band, by_panels;
  tier_narrow_steps order; /* from a column to the number of its fold, among those of all lines */
  struct {
    uint32_t span;  /* items that make a step of each slower dimension of the first input */
    uint32_t marks; /* a bit at each multiple of that */
  } rows[TIER_NARROW_DIMENSIONS];
  void *totals;
  tier_direct_input mask;
  alignas(16) char masked[32];
} tier_fold_args;

#endif
