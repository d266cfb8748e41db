/* The operators that every tier shares, each defined once:
 *
 *   tier_sum_T, tier_prod_T, tier_min_T, tier_max_T   T is i32, u32, i64, u64, f32 or f64
 *   tier_and_T, tier_or_T, tier_xor_T                 T is an integer type
 *   tier_canonical_T                                  applied to outputs: one pattern for every NaN */
#ifndef TIERFOLD_DETAIL_ARITHMETIC_H
#define TIERFOLD_DETAIL_ARITHMETIC_H

#include "compiler.h"

#define TIER_T i32
#define TIER_NUMBER int32_t
#define TIER_BITS uint32_t
#include "arithmetic_integer.h"

#define TIER_T u32
#define TIER_NUMBER uint32_t
#define TIER_BITS uint32_t
#include "arithmetic_integer.h"

#define TIER_T i64
#define TIER_NUMBER int64_t
#define TIER_BITS uint64_t
#include "arithmetic_integer.h"

#define TIER_T u64
#define TIER_NUMBER uint64_t
#define TIER_BITS uint64_t
#include "arithmetic_integer.h"

#define TIER_T f32
#define TIER_NUMBER float
#define TIER_BITS uint32_t
#define TIER_KEY int32_t
#define TIER_FRACTION_BITS 23
#define TIER_PTX_TYPE ".f32"
#define TIER_PTX_REGISTER "f"
#include "arithmetic_float.h"

#define TIER_T f64
#define TIER_NUMBER double
#define TIER_BITS uint64_t
#define TIER_KEY int64_t
#define TIER_FRACTION_BITS 52
#define TIER_PTX_TYPE ".f64"
#define TIER_PTX_REGISTER "d"
#include "arithmetic_float.h"

#endif
