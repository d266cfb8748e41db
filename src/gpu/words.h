/* The steps of core/convert.h on a GPU, between the caller's arrays and words. They are calls and
 * take their types at run time, so that all kernels share one copy. */
#ifndef TIERFOLD_GPU_WORDS_H
#define TIERFOLD_GPU_WORDS_H

#include <tierfold/kernels/gpu/common.h>

#include "core/convert.h"

enum {
  TIER_WORDS_AT_ONCE = 8,                      /* that share each test of the types */
  TIER_NARROW_AT_ONCE = 2 * TIER_WORDS_AT_ONCE /* loads of 1 or 2 bytes that a thread has in flight */
};

/* A comb's addresses in a view of one dimension. Calls take such things by value, since a pointer into the kernel's
 * arguments is slow to follow. */
typedef struct tier_line {
  char *first;
  int64_t stride;
  int count, size;
} tier_line;

TIER_DEVICE tier_line tier_line_of(const tier_view *view, tier_comb comb) {
  int64_t stride = view->dimensions[0].stride;
  tier_line line = {view->data + comb.first * stride, comb.step * stride, comb.count, view->size};
  return line;
}

#define TIER_WORD_BITS 32
#define TIER_WORD uint32_t
#include "gpu/words_template.h"

#define TIER_WORD_BITS 64
#define TIER_WORD uint64_t
#include "gpu/words_template.h"

#endif
