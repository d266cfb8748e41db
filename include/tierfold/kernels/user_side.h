/* Template: all the kernels of a user's operator, with its operands in one order. operator.h includes it for each. */
#include "definition.h"

#include "cpu/template.h"
#ifdef TIER_CPU_ONLY
static const tier_side TIER_OWN(side) = {TIER_OWN(definition), TIER_OWN(cpu_kernels), NULL};
#else
#include "gpu/template.h"
static const tier_side TIER_OWN(side) = {TIER_OWN(definition), TIER_OWN(cpu_kernels), TIER_OWN(gpu_kernels)};
#endif
