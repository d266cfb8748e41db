/* A value of any type as one of any other, with one rounding: what tier_convert() does to each item. */
#ifndef TIERFOLD_OPS_CAST_H
#define TIERFOLD_OPS_CAST_H

#include "ops/convert.h"

/* A value that must round twice first rounds to odd: towards zero, with the last bit set if anything was lost. The
 * second rounding then gives what a single one would. */
TIER_INLINE float tier_round_to_odd(double x) {
  const float nearest = (float)x;
  if ((double)nearest == x || tier_is_nan_f64(x)) return nearest;
  const bool is_beyond = __builtin_fabs((double)nearest) > __builtin_fabs(x);
  return tier_from_bits_f32((tier_bits_f32(nearest) - is_beyond) | 1);
}

/* The same for a 64-bit integer, of which the f64 keeps at least 42 bits. */
TIER_INLINE double tier_integer_to_odd(int type, uint64_t bits) {
  const uint64_t low = 0x7ff, magnitude = type == TIER_I64 && bits >> 63 ? -bits : bits;
  if (magnitude >> 53 && bits & low) bits = (bits & ~low) | (low + 1);
  return tier_widen_f64(type, bits);
}

/* Towards zero, and to the nearest end of the type's range from beyond it. A NaN becomes 0. */
TIER_INLINE uint64_t tier_saturate(int type, double x) {
  const uint64_t largest = UINT64_MAX >> (64 - 8 * tier_size_of(type) + tier_is_signed(type));
  if (tier_is_nan_f64(x)) return 0;
  if (x >= (double)largest) return largest;
  if (!tier_is_signed(type)) return x > 0 ? (uint64_t)x : 0;
  return x > (double)(int64_t)~largest ? (uint64_t)(int64_t)x : ~largest;
}

TIER_INLINE uint64_t tier_cast(int from, int to, uint64_t bits) {
  if (from == to && to != TIER_BOOL) return bits;
  if (to == TIER_BOOL) return tier_is_float(from) ? tier_widen_f64(from, bits) != 0 : bits != 0;
  if (!tier_is_float(to))
    return tier_is_float(from) ? tier_saturate(to, tier_widen_f64(from, bits)) : tier_widen_u64(from, bits);
  if (to == TIER_F64) return tier_narrow_f64(to, tier_widen_f64(from, bits));
  if (TIER_FLOATS_TO_32 >> from & 1) return tier_narrow_f32(to, tier_widen_f32(from, bits));
  const double x = from == TIER_I64 || from == TIER_U64 ? tier_integer_to_odd(from, bits) : tier_widen_f64(from, bits);
  return tier_narrow_f32(to, to == TIER_F32 ? (float)x : tier_round_to_odd(x));
}

#endif
