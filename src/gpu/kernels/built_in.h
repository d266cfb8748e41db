/* Template: a built-in operator's kernels, for the launcher's table. */
#include "gpu/kernels/halves.h"
#include "gpu/platform.h"

#include <tierfold/kernels/gpu/template.h>

const tier_gpu_kernels *TIER_JOIN(tier_gpu_kernels_, TIER_NAME)(void) { return TIER_OWN(gpu_kernels)(); }
