/* Includes TIER_INDEXED_TEMPLATE for the argmin or argmax that TIER_NAME names. */
#define TIER_TYPE TIER_JOIN(tier_indexed_, TIER_T)
#define TIER_COMBINE(a, b) TIER_JOIN(tier_, TIER_NAME)(a, b)
#define TIER_OUTPUT(x) TIER_JOIN(tier_with_index_, TIER_T)(TIER_JOIN(tier_canonical_, TIER_T)((x).value), (x).index)
#define TIER_ABSENT TIER_JOIN(tier_with_index_, TIER_T)(0, -1)
#define TIER_BUILT_IN
#define TIER_REGROUPS

#include TIER_INDEXED_TEMPLATE
#include "forget_operator.h"
