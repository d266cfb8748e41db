/* The bit layouts of the number types, shared by the parser and the printer. */
#ifndef TIERFOLD_COMMAND_NUMBER_BITS_H
#define TIERFOLD_COMMAND_NUMBER_BITS_H

#include <string.h>

#include "number.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a narrow value is the first bytes of a wide one");

typedef unsigned __int128 uint128;

typedef struct float_layout {
  int fraction_bits, exponent_bits;
} float_layout;

static inline float_layout float_layout_of(tier_type type) {
  switch (type) {
  case TIER_F16: return (float_layout){10, 5};
  case TIER_BF16: return (float_layout){7, 8};
  case TIER_F32: return (float_layout){23, 8};
  default: return (float_layout){52, 11};
  }
}

static inline uint64_t infinity_bits(float_layout layout) {
  return (((uint64_t)1 << layout.exponent_bits) - 1) << layout.fraction_bits;
}

/* The smallest positive value is 2 to this power. */
static inline int least_exponent(float_layout layout) {
  return 2 - (1 << (layout.exponent_bits - 1)) - layout.fraction_bits;
}

static inline uint64_t sign_bit(tier_type type) { return (uint64_t)1 << (8 * tier_type_size(type) - 1); }

#endif
