/* Includes TIER_TEMPLATE for one built-in operator on numbers, given its TIER_NAME and TIER_IDENTITY. */
#define TIER_TYPE TIER_NUMBER
#ifndef TIER_COMBINE
#define TIER_COMBINE(a, b) TIER_JOIN(tier_, TIER_NAME)(a, b)
#endif
#define TIER_OUTPUT(x) TIER_JOIN(tier_canonical_, TIER_T)(x)
#define TIER_SCAN_RESULT TIER_JOIN(tier_scan_, TIER_T)
#define TIER_BUILT_IN
#define TIER_COMMUTATIVE
#ifndef TIER_MINUS_ZERO
#undef TIER_REGROUPS
#define TIER_REGROUPS
#endif
#ifndef TIER_ABSENT
#define TIER_ABSENT TIER_IDENTITY
#endif
#ifndef TIER_WORD
#undef TIER_REDUX
#endif

#include TIER_TEMPLATE
#include "forget_operator.h"
