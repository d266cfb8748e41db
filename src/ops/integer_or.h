/* The `or` of integers, and their `and`, which is that of their inverted bits. */
#include "ops/on_integers.h"

#define TIER_TYPE TIER_UNSIGNED
#define TIER_LOAD_WITH(form, x, second, place) ((x) ^ (TIER_UNSIGNED)(form)->flip)
#define TIER_COMBINE TIER_U(or)
#define TIER_FINISH_WITH(form, item, count) ((item) ^ (TIER_UNSIGNED)(form)->flip)
#define TIER_NEUTRAL 0
