/* What the cases share. Ranks work in pairs, which the shuffle puts in one process or in two. */
#ifndef TIERFOLD_TESTS_ENDPOINTS_CASES_H
#define TIERFOLD_TESTS_ENDPOINTS_CASES_H

#include "suite.h"

enum { LONG = 100000 }; /* items, of any type far past a buffered message */

static inline int partner(const member *me) { return me->rank ^ 1; }
static inline bool is_even(const member *me) { return me->rank % 2 == 0; }

static inline int *ints_from(int first, int count) {
  int *items = allocate((size_t)count * sizeof *items);
  for (int i = 0; i < count; i++) items[i] = first + i;
  return items;
}

#endif
