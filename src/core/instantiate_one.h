/* One step of instantiate.h: includes the template, then forgets its parameters. */
#define TIER_OPERATOR TIER_JOIN(tier_, TIER_NAME)
#ifdef TIER_COSTLY
#define TIER_COMBINE TIER_JOIN(tier_call_, TIER_NAME)
TIER_OUTLINE TIER_TYPE TIER_COMBINE(TIER_TYPE a, TIER_TYPE b) { return TIER_OPERATOR(a, b); }
#else
#define TIER_COMBINE TIER_OPERATOR
#endif

#include <tierfold/kernels/item_template.h>
#include TIER_TEMPLATE

#undef TIER_NAME
#undef TIER_TYPE
#undef TIER_COMBINE
#undef TIER_OPERATOR
#undef TIER_INFIX
#undef TIER_ADDS
#undef TIER_COSTLY
#undef TIER_WIDTH
#undef TIER_NEUTRAL
#undef TIER_CANONICAL
#undef TIER_MAPS
#undef TIER_CONTENDERS
