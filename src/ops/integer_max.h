/* The maximum and the minimum of integers. The item is a signed key, which form->flip makes largest for the winner. */
#include "ops/on_integers.h"

#define TIER_TYPE TIER_SIGNED
#define TIER_LOAD_WITH(form, x, second, place) ((TIER_SIGNED)((x) ^ (TIER_UNSIGNED)(form)->flip))
#define TIER_COMBINE TIER_I(max)
#define TIER_FINISH_WITH(form, item, count) ((TIER_UNSIGNED)(item) ^ (TIER_UNSIGNED)(form)->flip)
#define TIER_NEUTRAL TIER_LOWEST
