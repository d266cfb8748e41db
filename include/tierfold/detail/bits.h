/* The positions of the lowest and the highest set bit of a positive number, on the host and on a GPU. */
#ifndef TIERFOLD_DETAIL_BITS_H
#define TIERFOLD_DETAIL_BITS_H

#include "compiler.h"

TIER_INLINE int tier_low_bit(int64_t x) {
#ifdef TIER_PTX
  return __ffsll(x) - 1;
#else
  return __builtin_ctzll((uint64_t)x);
#endif
}

TIER_INLINE int tier_high_bit(int64_t x) {
#ifdef TIER_PTX
  return 63 - __clzll(x);
#else
  return 63 - __builtin_clzll((uint64_t)x);
#endif
}

#endif
