/* Reduce and scan across the lanes of a group, in the order of docs/order.md. docs/kernels.md is the manual.
 *
 * OP is sum, prod, min, max, argmin or argmax; for integers also and, or and xor; for floats also nanmin and nanmax.
 * T is i32, u32, i64, u64, f32 or f64. argmin and argmax work on tier_with_index_T(value, index).
 *
 *   T           tier_warp_reduce_OP_T(group, x)             the result, in every member
 *   tier_scan_T tier_warp_scan_OP_T(group, x)               .inclusive, .exclusive and .aggregate
 *   tier_scan_T tier_warp_scan_from_OP_T(group, x, init)    the same after `init`, which the aggregate leaves out
 *   tier_scan_T tier_warp_scan_reverse_OP_T(group, x)       from the last operand; so too tier_warp_scan_reverse_from
 *
 * Those also take f16 and bf16. Members without an operand get the result of the whole group as both of their
 * prefixes. A whole range has the bits of the array calls, and every member gets its total:
 *
 *   T tier_warp_reduce_range_OP_T(group, in, n)             T tier_warp_reduce_map_OP_T(group, map, context, n)
 *   T tier_warp_scan_range_OP_T(group, in, n, out)          T tier_warp_scan_map_OP_T(group, map, context, n, out)
 *
 * Item i is in[i], or map(context, i). detail/group.h makes the groups, and has tier_warp_broadcast().
 * collectives.h gives these calls for other types and operators. */
#ifndef TIERFOLD_WARP_H
#define TIERFOLD_WARP_H

#include "detail/group.h"
#include "detail/half_calls.h"

#define TIER_TEMPLATE "warp_operator.h"
#define TIER_INDEXED_TEMPLATE TIER_TEMPLATE
#include "detail/builtin_types.h"

TIER_HALF_CALLS(tier_warp, tier_group, f16)
TIER_HALF_CALLS(tier_warp, tier_group, bf16)

#endif
