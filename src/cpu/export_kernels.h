/* Template: compiles a built-in operator's kernels, and offers them to route.c. */
#include <tierfold/kernels/cpu/template.h>

const tier_cpu_kernels *TIER_JOIN(tier_cpu_kernels_, TIER_NAME)(void) { return TIER_OWN(cpu_kernels)(); }
