/* Reduce and scan across the lanes of a group, in the order of docs/order.md. docs/kernels.md is the manual.
 *
 * OP is sum, prod, min or max, or for integers and, or or xor. T is i32, u32, i64, u64, f32 or f64.
 *
 *   T           tier_warp_reduce_OP_T(group, x)             the result, in every member
 *   tier_scan_T tier_warp_scan_OP_T(group, x)               .inclusive, .exclusive and .aggregate
 *   tier_scan_T tier_warp_scan_from_OP_T(group, x, init)    the same after `init`, which the aggregate leaves out
 *
 * Members without an operand get the result of the whole group as both of their prefixes. detail/group.h makes
 * the groups, and has tier_warp_broadcast(). collectives.h gives these calls for other types and operators. */
#ifndef TIERFOLD_WARP_H
#define TIERFOLD_WARP_H

#include "detail/arithmetic.h"
#include "detail/group.h"

// clang-format off
typedef struct { int32_t inclusive, exclusive, aggregate; } tier_scan_i32;
typedef struct { uint32_t inclusive, exclusive, aggregate; } tier_scan_u32;
typedef struct { int64_t inclusive, exclusive, aggregate; } tier_scan_i64;
typedef struct { uint64_t inclusive, exclusive, aggregate; } tier_scan_u64;
typedef struct { float inclusive, exclusive, aggregate; } tier_scan_f32;
typedef struct { double inclusive, exclusive, aggregate; } tier_scan_f64;
// clang-format on

#define TIER_TEMPLATE "warp_calls.h"
#include "detail/builtin_types.h"

#endif
