/* How a reduce takes a transposed array, whose neighbours in memory are a long period of items apart.
 *
 * A line is folded into lengths of that period. The folds lie side by side, so the kernel of columns takes them as its
 * lines. Strips still count from the start of the whole line, so each fold has them at a phase of its own, and its last
 * may reach into the next fold. The kernel leaves their totals, and a second one joins those.
 *
 *   fold 0   |0 0 0 0 1 1 1 1 2 2|     with strips of 4, and a period of 10
 *   fold 1   |2 2 3 3 3 3 4 4 4 4|
 */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_FOLDS_H
#define TIERFOLD_KERNELS_GPU_PARTS_FOLDS_H

#include "addresses.h"

typedef struct tier_folded_strip {
  int64_t line, item; /* in the array as it is */
  int phase;
  int live; /* 0 if it starts in the next fold */
} tier_folded_strip;

/* The strip that starts in a fold at `row`, which is a multiple of their length, or up to that length later. */
TIER_DEVICE tier_folded_strip tier_strip_in_fold(const tier_gpu_args *args, int64_t fold, int64_t row) {
  const int64_t period = args->job.items, line = tier_quotient(fold, args->folding.by_folds);
  const int64_t start = (fold - line * args->folding.folds) * period;
  const int phase = tier_low_bits((int)(-start & INT32_MAX), args->strip_level);
  const int64_t item = start + row + phase, rest = args->folding.folds * period - item;
  const tier_folded_strip strip = {line, item, phase,
                                   row + phase < period ? (int)tier_least(rest, 1 << args->strip_level) : 0};
  return strip;
}

/* Where the total of the strip that starts at that item goes. */
TIER_DEVICE int64_t tier_slot_of_strip(const tier_gpu_args *args, int64_t line, int64_t item) {
  return line * args->folding.strips + (item >> args->strip_level);
}

#endif
