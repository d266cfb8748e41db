/* f16 and bf16 to and from f32, as bit patterns. Rounding is to nearest even, a NaN must be the
 * canonical one, and there are no branches, so that loops over these vectorise. */
#ifndef TIERFOLD_DETAIL_HALF_H
#define TIERFOLD_DETAIL_HALF_H

#include "arithmetic.h"

enum {
  TIER_F16_DROPPED_BITS = 13,
  TIER_F16_REBIAS = (127 - 15) << 23 /* between the two exponent fields, as f32 bits */
};

TIER_INLINE uint32_t tier_f16_to_f32(uint32_t half) {
#ifdef TIER_PTX
  __asm__("cvt.f32.f16 %0, %1;" : "=r"(half) : "h"((uint16_t)half));
  return half;
#else
  int32_t magnitude = (int32_t)(half & 0x7fff);
  int32_t rebias = magnitude >= 0x7c00 ? 2 * TIER_F16_REBIAS : TIER_F16_REBIAS;
  uint32_t normal = (uint32_t)((magnitude << TIER_F16_DROPPED_BITS) + rebias);
  uint32_t subnormal = tier_bits_f32((float)magnitude * 0x1p-24F);
  return (half & 0x8000) << 16 | (magnitude < 0x400 ? subnormal : normal);
#endif
}

/* Drops the low `dropped` bits, rounding to nearest even. */
TIER_INLINE uint32_t tier_round_off(uint32_t bits, int dropped) {
  return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

TIER_INLINE uint32_t tier_f32_to_f16(uint32_t bits) {
#ifdef TIER_PTX
  uint16_t rounded;
  __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(rounded) : "r"(bits));
  return tier_is_nan_f32(tier_from_bits_f32(bits)) ? 0x7e00 : rounded;
#else
  uint32_t magnitude = bits & 0x7fffffff;
  float x = tier_from_bits_f32(magnitude);
  uint32_t normal = tier_round_off(magnitude - TIER_F16_REBIAS, TIER_F16_DROPPED_BITS);
  /* One ulp of 0.5 is the spacing of f16 subnormals, so the addition does the rounding. */
  uint32_t subnormal = tier_bits_f32(x + 0.5F) - tier_bits_f32(0.5F);
  uint32_t half = x < 0x1p-14F ? subnormal : normal;
  half = x >= 0x1p16F ? 0x7c00 : half;
  return (bits >> 16 & 0x8000) | (tier_is_nan_f32(x) ? 0x7e00 : half);
#endif
}

TIER_INLINE uint32_t tier_f32_to_bf16(uint32_t bits) { return tier_round_off(bits, 16); }

#endif
