/* Operators whose kernels are compiled in, which a reverse scan has to turn round. */
#include "arrays/operators.h"

#define TIER_NAME shapes
#define TIER_TYPE shape
#define TIER_COMBINE hash_shapes
#include <tierfold/operator.h>

tier_operator inlined_shapes(void) { return tier_operator_shapes(); }

#define TIER_NAME tallies
#define TIER_TYPE tally
#define TIER_COMBINE add_tallies
#define TIER_IN_TYPE int16_t
#define TIER_LOAD tally_of
#define TIER_OUT_TYPE int64_t
#define TIER_FINISH sum_of_tally
#define TIER_COMMUTES
#define TIER_CPU_ONLY
#include <tierfold/operator.h>

tier_operator inlined_tallies(void) { return tier_operator_tallies(); }
