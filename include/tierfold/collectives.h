/* Template: the calls of warp.h and block.h for a type and operator of your own. Include it once for each.
 *
 *   #define TIER_NAME join                        the calls end in this: tier_warp_reduce_join, tier_scan_join
 *   #define TIER_TYPE span                        any type that may be copied as bytes
 *   #define TIER_COMBINE(a, b) join_spans(a, b)   associative; called on real, adjacent operands, left first
 *   #include <tierfold/collectives.h>
 *
 * These are optional:
 *
 *   TIER_ABSENT        the result where there is no operand at all; by default, zero bytes
 *   TIER_OUTPUT(x)     applied to every result
 *   TIER_COMMUTATIVE   defined if swapping the operands changes no bit; saves a few instructions
 *   TIER_REGROUPS      defined if grouping changes no bit, as with integers; several items a thread then cost less
 *   TIER_IDENTITY      a value that changes no bit of the other operand; saves more, but the operator may then
 *                      be called on it, and on whatever lanes without an operand pass in
 *
 * All of them are undefined again afterwards. */
#include "detail/arithmetic.h"
#include "detail/block_shape.h"

#include "detail/warp_operator.h"
#include "detail/block_calls.h"
#include "detail/forget_operator.h"
