/* All the kernels of a user's operator, in one direction. operator.h includes this for each. */
#include "item_template.h"

#include "cpu_template.h"
#ifndef TIER_CPU_ONLY
#include "gpu/template.h"
#endif
