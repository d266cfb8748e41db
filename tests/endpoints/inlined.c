/* An operator whose kernels are compiled in, which a reverse scan has to turn round. */
#include "arrays/operators.h"

#define TIER_NAME shapes
#define TIER_TYPE shape
#define TIER_COMBINE hash_shapes
#include <tierfold/operator.h>

tier_operator inlined_shapes(void) { return tier_operator_shapes(); }
