/* Template: an operator of your own for tier_reduce() and tier_scan(), inlined into their kernels.
 * Include it once for each operator.
 *
 *   #define TIER_NAME matrix          defines: static tier_operator tier_operator_matrix(void)
 *   #define TIER_TYPE struct matrix   any type that may be copied as bytes, up to TIER_MAX_ITEM_SIZE
 *   #define TIER_COMBINE multiply     a TIER_INLINE function: TIER_TYPE multiply(TIER_TYPE left, TIER_TYPE right)
 *   #include <tierfold/operator.h>
 *
 * The operator must be associative. It is called only on real, adjacent operands, left first.
 * The result serves the CPU, and besides it the lockstep executor if a C or C++ compiler built it,
 * CUDA if nvcc did, and HIP if hipcc did. Define TIER_CPU_ONLY to leave those out and compile sooner.
 * All four macros are undefined again afterwards. */
#include "tierfold.h"
#include "kernels/table.h"

#ifndef TIER_CPU_ONLY
#pragma push_macro("TIER_NAME")
#pragma push_macro("TIER_TYPE")
#pragma push_macro("TIER_COMBINE")
#undef TIER_NAME
#undef TIER_TYPE
#undef TIER_COMBINE
#include "kernels/gpu/common.h"
#pragma pop_macro("TIER_NAME")
#pragma pop_macro("TIER_TYPE")
#pragma pop_macro("TIER_COMBINE")
#endif

static_assert(sizeof(TIER_TYPE) <= TIER_MAX_ITEM_SIZE && alignof(TIER_TYPE) <= 64, "TIER_TYPE is too large");

/* A reverse scan is a forward one over the mirrored array, with the operands swapped back. */
TIER_INLINE TIER_TYPE TIER_OWN(swapped)(TIER_TYPE a, TIER_TYPE b) { return TIER_COMBINE(b, a); }

#include "kernels/both_templates.h"

#pragma push_macro("TIER_OWN")
#undef TIER_OWN
#define TIER_OWN(name) TIER_JOIN(tier_##name##_of_mirrored_, TIER_NAME)
#undef TIER_COMBINE
#define TIER_COMBINE TIER_JOIN(tier_swapped_of_, TIER_NAME)
#include "kernels/both_templates.h"
#pragma pop_macro("TIER_OWN")

#define TIER_BOTH_WAYS(table)                                                                                          \
  { &TIER_OWN(table), &TIER_JOIN(tier_##table##_of_mirrored_, TIER_NAME) }
#ifdef TIER_CPU_ONLY
#define TIER_GPU_TABLES                                                                                                \
  { NULL, NULL }
#else
#define TIER_GPU_TABLES TIER_BOTH_WAYS(gpu)
#endif

/* Set `absent` in the result if outputs with no operand should not be zero bytes. */
static inline __attribute__((unused)) tier_operator TIER_JOIN(tier_operator_, TIER_NAME)(void) {
  static const tier_custom_kernels kernels = {TIER_KERNEL_ABI, alignof(TIER_TYPE), TIER_BOTH_WAYS(cpu),
                                              TIER_GPU_TABLES};
  tier_operator inlined = {sizeof(TIER_TYPE), NULL, NULL, NULL, &kernels, {0, 0, 0}};
  return inlined;
}

#undef TIER_NAME
#undef TIER_TYPE
#undef TIER_COMBINE
#undef TIER_CPU_ONLY
#undef TIER_BOTH_WAYS
#undef TIER_GPU_TABLES
