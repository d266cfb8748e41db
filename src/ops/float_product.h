/* The product of floats. A block's may be far out of range where no prefix's is, so the item is a scaled float. */
#include "ops/on_floats.h"
#include "ops/scaled.h"

#define TIER_TYPE TIER_F(scaled)
#define TIER_LOAD TIER_F(split)
#define TIER_COMBINE TIER_F(scaled_product)
#define TIER_FINISH TIER_F(unscale)
#define TIER_NEUTRAL TIER_F(split)(1)
#define TIER_COMMUTES
