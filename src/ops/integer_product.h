/* The product of integers. */
#include "ops/on_integers.h"

#define TIER_TYPE TIER_UNSIGNED
#define TIER_COMBINE TIER_U(prod)
#define TIER_NEUTRAL 1
