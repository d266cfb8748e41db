/* The exact sum of doubles, for every back end: a fixed-point number wide enough for any of them.
 * Limb j counts units of 2^(32j - 1074). Limbs are signed and hold 32-bit digits in 64 bits, so
 * that 2^30 values can be added, in any order, before the carries must be passed on. */
#ifndef TIERFOLD_OPS_EXACT_H
#define TIERFOLD_OPS_EXACT_H

#include <tierfold/detail/arithmetic.h>
#include <tierfold/detail/bits.h>

enum { TIER_EXACT_LIMBS = 68 }; /* 2098 bits of range, 63 for the count of values, and a sign */

/* What was seen besides the digits. */
enum {
  TIER_SAW_NAN = 1,
  TIER_SAW_PLUS_INFINITY = 2,
  TIER_SAW_MINUS_INFINITY = 4,
  TIER_SAW_MINUS_ZERO = 8,
  TIER_SAW_OTHER = 16,
  TIER_SAW_ALL = 31
};

typedef struct tier_exact {
  int64_t limbs[TIER_EXACT_LIMBS];
  uint64_t saw;
} tier_exact;

/* A double as mantissa * 2^(position - 1074). An infinity or a NaN has no mantissa. */
typedef struct tier_exact_term {
  int64_t mantissa;
  int position;
  unsigned saw;
} tier_exact_term;

TIER_INLINE tier_exact_term tier_exact_term_of(uint64_t bits) {
  const int64_t implicit_one = (int64_t)1 << 52;
  bool negative = bits >> 63;
  int exponent = (int)(bits >> 52 & 0x7ff);
  int64_t fraction = (int64_t)bits & (implicit_one - 1);
  int64_t magnitude = exponent ? implicit_one | fraction : fraction;
  tier_exact_term term = {negative ? -magnitude : magnitude, exponent ? exponent - 1 : 0,
                          (unsigned)(negative && !magnitude ? TIER_SAW_MINUS_ZERO : TIER_SAW_OTHER)};
  if (exponent == 0x7ff) {
    term.mantissa = 0;
    term.saw = fraction ? TIER_SAW_NAN : negative ? TIER_SAW_MINUS_INFINITY : TIER_SAW_PLUS_INFINITY;
  }
  return term;
}

/* Digit 0, 1 or 2 of mantissa * 2^(position % 32). The top one has the sign. */
TIER_INLINE int64_t tier_exact_digit(int64_t mantissa, int position, int digit) {
  int shift = position & 31;
  if (digit == 0) return (uint32_t)((uint64_t)mantissa << shift);
  int64_t upper = mantissa >> (32 - shift);
  return digit == 1 ? (int64_t)(uint32_t)upper : upper >> 32;
}

TIER_INLINE void tier_exact_add_scaled(tier_exact *sum, int64_t mantissa, int position) {
  for (int digit = 0; digit < 3; digit++)
    sum->limbs[position / 32 + digit] += tier_exact_digit(mantissa, position, digit);
}

TIER_INLINE void tier_exact_add(tier_exact *sum, uint64_t bits) {
  tier_exact_term term = tier_exact_term_of(bits);
  sum->saw |= term.saw;
  tier_exact_add_scaled(sum, term.mantissa, term.position);
}

/* Passes the carries on, after a change of sign if asked: every limb but the last becomes a digit. */
TIER_INLINE void tier_exact_normalise(tier_exact *sum, bool negate) {
  int64_t carry = 0;
  for (int j = 0; j < TIER_EXACT_LIMBS; j++) {
    carry += negate ? -sum->limbs[j] : sum->limbs[j];
    sum->limbs[j] = j + 1 < TIER_EXACT_LIMBS ? (int64_t)(uint32_t)carry : carry;
    carry >>= 32;
  }
}

TIER_INLINE void tier_exact_merge(tier_exact *sum, const tier_exact *other) {
  for (int j = 0; j < TIER_EXACT_LIMBS; j++) sum->limbs[j] += other->limbs[j];
  sum->saw |= other->saw;
  tier_exact_normalise(sum, false);
}

/* 64 bits of a normalised, non-negative sum, from bit `position` up. */
TIER_INLINE uint64_t tier_exact_bits_at(const tier_exact *sum, int position) {
  uint64_t bits = (uint64_t)sum->limbs[position / 32] >> position % 32;
  for (int j = position / 32 + 1; j < TIER_EXACT_LIMBS && 32 * j - position < 64; j++)
    bits |= (uint64_t)sum->limbs[j] << (32 * j - position);
  return bits;
}

/* The bits of the f32 or f64 (`size` 4 or 8) nearest to a sum with this sign, whose limbs are the digits of its
 * magnitude. Those above `top` are zeros. */
TIER_INLINE uint64_t tier_exact_round_digits(const tier_exact *sum, int top, bool negative, int size) {
  const int fraction_bits = size == 8 ? 52 : 23;
  const int lowest = size == 8 ? 0 : 1074 - 149; /* the position of the smallest subnormal */
  const uint64_t sign = (uint64_t)1 << (8 * size - 1);
  const uint64_t infinity = (sign - 1) >> fraction_bits << fraction_bits;
  const uint64_t infinities = TIER_SAW_PLUS_INFINITY | TIER_SAW_MINUS_INFINITY;
  if (sum->saw & TIER_SAW_NAN || (sum->saw & infinities) == infinities)
    return infinity | (uint64_t)1 << (fraction_bits - 1);
  if (sum->saw & infinities) return sum->saw & TIER_SAW_MINUS_INFINITY ? sign | infinity : infinity;

  while (top >= 0 && !sum->limbs[top]) top--;
  if (top < 0) return sum->saw == TIER_SAW_MINUS_ZERO ? sign : 0;

  int last = 32 * top + tier_high_bit(sum->limbs[top]) - fraction_bits; /* the last bit that is kept */
  if (last < lowest) last = lowest;
  uint64_t mantissa = tier_exact_bits_at(sum, last);
  if (last > 0 && tier_exact_bits_at(sum, last - 1) & 1) {
    int half = last - 1;
    bool above_half = (sum->limbs[half / 32] & (((int64_t)1 << half % 32) - 1)) != 0;
    for (int j = 0; j < half / 32; j++) above_half |= sum->limbs[j] != 0;
    mantissa += above_half || mantissa & 1;
  }
  /* The mantissa's leading one, and a carry out of it, add themselves to the exponent field. */
  uint64_t bits = ((uint64_t)(last - lowest) << fraction_bits) + mantissa;
  return (bits < infinity ? bits : infinity) | (negative ? sign : 0);
}

/* The same for any sum, which is used up. */
TIER_INLINE uint64_t tier_exact_round(tier_exact *sum, int size) {
  tier_exact_normalise(sum, false);
  bool negative = sum->limbs[TIER_EXACT_LIMBS - 1] < 0;
  if (negative) tier_exact_normalise(sum, true);
  return tier_exact_round_digits(sum, TIER_EXACT_LIMBS - 1, negative, size);
}

#endif
