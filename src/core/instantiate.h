/* Instantiates a back end's template, named by TIER_TEMPLATE, for each kernel of items.h.
 *
 *   TIER_NAME        the kernel; its operator is the function tier_NAME
 *   TIER_TYPE        its item
 *   TIER_WIDTH       bits in the number that an input is widened to
 *   TIER_NEUTRAL     for plain numbers: the value that changes no bit of its other operand
 *   TIER_CANONICAL   for plain floats: applied to outputs
 *   TIER_INFIX       C has the operator, and so applies it to vectors too
 *   TIER_ADDS        it is a sum, the operator that is common enough for ways of its own
 *   TIER_COSTLY      the operator is too long to inline at every node of a tree
 *   TIER_MAPS, TIER_CONTENDERS   the item is one of the pairs of items.h */
#include <math.h>

#include "core/items.h"

// NOLINTBEGIN(bugprone-macro-parentheses): TIER_INFIX is an operator

#define TIER_NAME sum_u32
#define TIER_INFIX +
#define TIER_ADDS
#define TIER_TYPE uint32_t
#define TIER_WIDTH 32
#define TIER_NEUTRAL 0
#include "core/instantiate_one.h"

#define TIER_NAME sum_u64
#define TIER_INFIX +
#define TIER_ADDS
#define TIER_TYPE uint64_t
#define TIER_WIDTH 64
#define TIER_NEUTRAL 0
#include "core/instantiate_one.h"

#define TIER_NAME prod_u32
#define TIER_INFIX *
#define TIER_TYPE uint32_t
#define TIER_WIDTH 32
#define TIER_NEUTRAL 1
#include "core/instantiate_one.h"

#define TIER_NAME prod_u64
#define TIER_INFIX *
#define TIER_TYPE uint64_t
#define TIER_WIDTH 64
#define TIER_NEUTRAL 1
#include "core/instantiate_one.h"

#define TIER_NAME or_u32
#define TIER_INFIX |
#define TIER_TYPE uint32_t
#define TIER_WIDTH 32
#define TIER_NEUTRAL 0
#include "core/instantiate_one.h"

#define TIER_NAME or_u64
#define TIER_INFIX |
#define TIER_TYPE uint64_t
#define TIER_WIDTH 64
#define TIER_NEUTRAL 0
#include "core/instantiate_one.h"

#define TIER_NAME xor_u32
#define TIER_INFIX ^
#define TIER_TYPE uint32_t
#define TIER_WIDTH 32
#define TIER_NEUTRAL 0
#include "core/instantiate_one.h"

#define TIER_NAME xor_u64
#define TIER_INFIX ^
#define TIER_TYPE uint64_t
#define TIER_WIDTH 64
#define TIER_NEUTRAL 0
#include "core/instantiate_one.h"

#define TIER_NAME max_i32
#define TIER_TYPE int32_t
#define TIER_WIDTH 32
#define TIER_NEUTRAL INT32_MIN
#include "core/instantiate_one.h"

#define TIER_NAME max_i64
#define TIER_TYPE int64_t
#define TIER_WIDTH 64
#define TIER_NEUTRAL INT64_MIN
#include "core/instantiate_one.h"

#define TIER_NAME sum_f32
#define TIER_INFIX +
#define TIER_ADDS
#define TIER_TYPE float
#define TIER_WIDTH 32
#define TIER_NEUTRAL (-0.0F)
#define TIER_CANONICAL tier_canonical_f32
#include "core/instantiate_one.h"

#define TIER_NAME sum_f64
#define TIER_INFIX +
#define TIER_ADDS
#define TIER_TYPE double
#define TIER_WIDTH 64
#define TIER_NEUTRAL (-0.0)
#define TIER_CANONICAL tier_canonical_f64
#include "core/instantiate_one.h"

#define TIER_NAME prod_f32
#define TIER_INFIX *
#define TIER_TYPE float
#define TIER_WIDTH 32
#define TIER_NEUTRAL 1.0F
#define TIER_CANONICAL tier_canonical_f32
#include "core/instantiate_one.h"

#define TIER_NAME prod_f64
#define TIER_INFIX *
#define TIER_TYPE double
#define TIER_WIDTH 64
#define TIER_NEUTRAL 1.0
#define TIER_CANONICAL tier_canonical_f64
#include "core/instantiate_one.h"

#define TIER_NAME logaddexp_f32
#define TIER_COSTLY
#define TIER_TYPE float
#define TIER_WIDTH 32
#define TIER_NEUTRAL (-INFINITY)
#define TIER_CANONICAL tier_canonical_f32
#include "core/instantiate_one.h"

#define TIER_NAME logaddexp_f64
#define TIER_COSTLY
#define TIER_TYPE double
#define TIER_WIDTH 64
#define TIER_NEUTRAL (-(double)INFINITY)
#define TIER_CANONICAL tier_canonical_f64
#include "core/instantiate_one.h"

#define TIER_NAME affine_f32
#define TIER_TYPE tier_map_f32
#define TIER_WIDTH 32
#define TIER_MAPS
#include "core/instantiate_one.h"

#define TIER_NAME affine_f64
#define TIER_TYPE tier_map_f64
#define TIER_WIDTH 64
#define TIER_MAPS
#include "core/instantiate_one.h"

#define TIER_NAME best
#define TIER_TYPE tier_contender
#define TIER_WIDTH 64
#define TIER_CONTENDERS
#include "core/instantiate_one.h"
// NOLINTEND(bugprone-macro-parentheses)
