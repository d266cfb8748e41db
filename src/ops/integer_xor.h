/* The exclusive or of integers. */
#include "ops/on_integers.h"

#define TIER_TYPE TIER_UNSIGNED
#define TIER_COMBINE TIER_U(xor)
#define TIER_NEUTRAL 0
