/* The kernel of one built-in operator, on vectors where it can be. core/instantiate.h includes this for each.
 *
 * A group of RADIX vectors goes up to one vector, its root, whose lanes are the totals of RADIX items each. */
#define VECTOR TIER_OWN(vector)
#define WORDS TIER_JOIN(tier_words, TIER_WIDTH)
#define MASKS TIER_JOIN(tier_masks, TIER_WIDTH)
#define LANES TIER_JOIN(TIER_LANES, TIER_WIDTH)
#define DEPTH ((LANES > 1) + (LANES > 2) + (LANES > 4) + (LANES > 8)) /* of the tree in one vector */
#define STAGES TIER_STAGES
#define RADIX (1 << STAGES)
#define GROUP ((ptrdiff_t)RADIX * LANES)
#define GROUP_BYTES (RADIX * TIER_VECTOR_BYTES)
#define PERMUTE(name, how, a) (VECTOR) TIER_JOIN(tier_##name, TIER_WIDTH)(how, (WORDS)(a))
#define SHUFFLE(name, stage, which, a, b)                                                                              \
  (VECTOR) TIER_JOIN(tier_##name, TIER_WIDTH)(stage, which, (WORDS)(a), (WORDS)(b))
#define ORDER(stages, back, a) (VECTOR) TIER_JOIN(tier_order, TIER_WIDTH)(stages, back, (WORDS)(a))
#define SHIFT(a, b) (VECTOR) TIER_JOIN(tier_shift, TIER_WIDTH)((WORDS)(a), (WORDS)(b))
#define MIX(bit, a, b) (VECTOR) TIER_JOIN(tier_mix, TIER_WIDTH)(bit, (WORDS)(a), (WORDS)(b))

#if defined(TIER_NEUTRAL)
#include <tierfold/kernels/cpu_blocks.h>

#define NUMBER TIER_TYPE
#include "cpu/vector_lanes.h"
#include "cpu/vector_numbers.h"
#elif defined(TIER_MAPS)
#include <tierfold/kernels/cpu_template.h>

#define NUMBER __typeof__((TIER_TYPE){0}.value)
#include "cpu/vector_lanes.h"
#include "cpu/vector_maps.h"
#else
#include <tierfold/kernels/cpu_template.h>
#endif

#undef VECTOR
#undef WORDS
#undef MASKS
#undef LANES
#undef DEPTH
#undef STAGES
#undef RADIX
#undef GROUP
#undef GROUP_BYTES
#undef PERMUTE
#undef SHUFFLE
#undef ORDER
#undef SHIFT
#undef MIX
#undef NUMBER
