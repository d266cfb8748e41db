/* Includes TIER_TEMPLATE for every built-in operator on every built-in type. */
#define TIER_T i32
#define TIER_WORD I32
#define TIER_NUMBER int32_t
#define TIER_LOWEST INT32_MIN
#define TIER_HIGHEST INT32_MAX
#include "builtin_operators.h"

#define TIER_T u32
#define TIER_WORD U32
#define TIER_NUMBER uint32_t
#define TIER_LOWEST 0
#define TIER_HIGHEST UINT32_MAX
#include "builtin_operators.h"

#define TIER_T i64
#define TIER_NUMBER int64_t
#define TIER_LOWEST INT64_MIN
#define TIER_HIGHEST INT64_MAX
#include "builtin_operators.h"

#define TIER_T u64
#define TIER_NUMBER uint64_t
#define TIER_LOWEST 0
#define TIER_HIGHEST UINT64_MAX
#include "builtin_operators.h"

#define TIER_T f32
#define TIER_NUMBER float
#define TIER_LOWEST tier_from_bits_f32(0xff800000)
#define TIER_HIGHEST tier_from_bits_f32(0x7f800000)
#define TIER_MINUS_ZERO tier_from_bits_f32(0x80000000)
#include "builtin_operators.h"

#define TIER_T f64
#define TIER_NUMBER double
#define TIER_LOWEST tier_from_bits_f64(0xfff0000000000000)
#define TIER_HIGHEST tier_from_bits_f64(0x7ff0000000000000)
#define TIER_MINUS_ZERO tier_from_bits_f64(0x8000000000000000)
#include "builtin_operators.h"

#undef TIER_TEMPLATE
#undef TIER_INDEXED_TEMPLATE
