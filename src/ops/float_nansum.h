/* The sum of floats, with each NaN as +0. */
#include "ops/on_floats.h"

#define TIER_TYPE TIER_FLOAT
#define TIER_LOAD(x) (TIER_F(is_nan)(x) ? 0 : (x))
#define TIER_COMBINE TIER_F(sum)
#define TIER_NEUTRAL ((TIER_FLOAT)-0.0)
#define TIER_RULES_OUT_NAN(item) __builtin_isfinite(item)
#define TIER_COMMUTES
