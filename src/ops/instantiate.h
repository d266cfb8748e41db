/* Compiles the template TIER_TEMPLATE for the operator TIER_OPERATOR, which the file TIER_DEFINITION defines, at both
 * widths. The build writes a file with those three macros for each operator and back end. */
#include "ops/width.h"

#define TIER_WIDTH 32
#include "ops/instantiate_one.h"
#undef TIER_WIDTH

#define TIER_WIDTH 64
#include "ops/instantiate_one.h"
#undef TIER_WIDTH
