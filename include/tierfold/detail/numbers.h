/* The types and operators of the built-in warp and block calls. */
#ifndef TIERFOLD_DETAIL_NUMBERS_H
#define TIERFOLD_DETAIL_NUMBERS_H

#include "half.h"

#define TIER_T i32
#define TIER_NUMBER int32_t
#include "number_parts.h"

#define TIER_T u32
#define TIER_NUMBER uint32_t
#include "number_parts.h"

#define TIER_T i64
#define TIER_NUMBER int64_t
#include "number_parts.h"

#define TIER_T u64
#define TIER_NUMBER uint64_t
#include "number_parts.h"

#define TIER_T f32
#define TIER_NUMBER float
#define TIER_IS_FLOAT 32
#include "number_parts.h"

#define TIER_T f64
#define TIER_NUMBER double
#define TIER_IS_FLOAT 64
#include "number_parts.h"

/* 16-bit floats, as the bits of CUDA's and HIP's __half and bfloat16. */
// clang-format off
typedef struct { uint16_t bits; } tier_f16;
typedef struct { uint16_t bits; } tier_bf16;
typedef struct { tier_f16 inclusive, exclusive, aggregate; } tier_scan_f16;
typedef struct { tier_bf16 inclusive, exclusive, aggregate; } tier_scan_bf16;
// clang-format on

TIER_INLINE float tier_widen_f16(tier_f16 x) { return tier_from_bits_f32(tier_f16_to_f32(x.bits)); }
TIER_INLINE float tier_widen_bf16(tier_bf16 x) { return tier_from_bits_f32((uint32_t)x.bits << 16); }

TIER_INLINE tier_f16 tier_round_f16(float x) {
  tier_f16 rounded = {(uint16_t)tier_f32_to_f16(tier_bits_f32(tier_canonical_f32(x)))};
  return rounded;
}

TIER_INLINE tier_bf16 tier_round_bf16(float x) {
  tier_bf16 rounded = {(uint16_t)tier_f32_to_bf16(tier_bits_f32(tier_canonical_f32(x)))};
  return rounded;
}

#endif
