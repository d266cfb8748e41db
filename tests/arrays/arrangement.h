/* How an array of four axes lies, and the axes of a call on it. */
#ifndef TIERFOLD_TESTS_ARRANGEMENT_H
#define TIERFOLD_TESTS_ARRANGEMENT_H

#include "suite.h"

enum { RANK = 4 };

typedef struct arrangement {
  int64_t shape[RANK], strides[RANK];
  uint64_t axes; /* 0 means all */
} arrangement;

/* The elements from the first to the last. */
static inline int64_t span_of(const arrangement *it) {
  int64_t span = 1;
  for (int d = 0; d < RANK; d++) span += it->strides[d] * (it->shape[d] - 1);
  return span;
}

static inline int64_t results_of(const arrangement *it, verb v) {
  int64_t count = 1;
  for (int d = 0; d < RANK; d++) count *= v == SCAN || (it->axes && !(it->axes >> d & 1)) ? it->shape[d] : 1;
  return count;
}

/* Gives an array, if it is there, that shape; and those strides, or else row-major ones. */
static inline void arrange(tier_array *array, const arrangement *it, bool is_row_major) {
  if (array->data)
    *array = tier_typed_strided(array->type, array->data, RANK, it->shape, is_row_major ? NULL : it->strides);
}

static inline void shuffle_axes(int order[RANK], rng *r) {
  for (int d = 0; d < RANK; d++) {
    const int other = (int)random_below(r, d + 1);
    order[d] = d;
    order[d] = order[other];
    order[other] = d;
  }
}

#endif
