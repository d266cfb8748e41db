/* Template: an operator of your own for tier_reduce() and tier_scan(), inlined into the kernels that the built-in
 * operators use. Include it once for each operator.
 *
 *   #define TIER_NAME matrix          defines: static tier_operator tier_operator_matrix(void)
 *   #define TIER_TYPE struct matrix   the item: any type that may be copied as bytes, up to TIER_MAX_ITEM_SIZE
 *   #define TIER_COMBINE multiply     a TIER_INLINE function: TIER_TYPE multiply(TIER_TYPE left, TIER_TYPE right)
 *   #include <tierfold/operator.h>
 *
 * The operator must be associative. It is called only on real, adjacent operands, left first. These are optional:
 *
 *   TIER_IN_TYPE, TIER_LOAD           the input's type, and a function that makes an item of one
 *   TIER_OUT_TYPE, TIER_FINISH        the output's type, and a function that makes one of an item
 *   TIER_REGROUPS                     defined if no grouping can change a bit, which earns a cheaper scan
 *   TIER_COMMUTES                     defined if swapping the operands changes no bit; they may then be swapped
 *   TIER_NEUTRAL                      an item that, as right operand, changes no bit. Kernels then pad with it, and
 *                                     may load zeros, and combine and finish values whose result they drop. Short
 *                                     segments need it to share the CPU's vectors
 *   TIER_CPU_ONLY                     leaves the GPU's kernels out, and compiles much sooner
 *
 * The result serves the CPU, and besides it the lockstep executor if a C or C++ compiler built it, CUDA if nvcc did,
 * and HIP if hipcc did. All these macros are undefined again afterwards. */
#include "tierfold.h"
#include "kernels/table.h"

#include "kernels/user_side.h"

/* A reverse scan is a forward one from the other end, with the operands swapped back. */
#ifdef TIER_COMMUTES
#define TIER_MIRRORED_SIDE TIER_OWN(side)
#else
#define TIER_MIRRORED_SIDE TIER_JOIN(tier_side_of_mirrored_, TIER_NAME)
#pragma push_macro("TIER_OWN")
#pragma push_macro("TIER_NEUTRAL")
#undef TIER_OWN
#undef TIER_NEUTRAL
#define TIER_OWN(name) TIER_JOIN(tier_##name##_of_mirrored_, TIER_NAME)
#define TIER_MIRRORED
#include "kernels/user_side.h"
#undef TIER_MIRRORED
#pragma pop_macro("TIER_NEUTRAL")
#pragma pop_macro("TIER_OWN")
#endif

static_assert(sizeof(TIER_OWN(input)) <= TIER_MAX_ITEM_SIZE && sizeof(TIER_OWN(item)) <= TIER_MAX_ITEM_SIZE &&
                  sizeof(TIER_OWN(output)) <= TIER_MAX_ITEM_SIZE,
              "a type of this operator is larger than TIER_MAX_ITEM_SIZE");
static_assert(alignof(TIER_OWN(input)) <= 64 && alignof(TIER_OWN(item)) <= 64 && alignof(TIER_OWN(output)) <= 64,
              "a type of this operator is aligned to more than 64 bytes");

/* Set `absent` in the result if outputs with no operand should not be zero bytes. */
static inline __attribute__((unused)) tier_operator TIER_JOIN(tier_operator_, TIER_NAME)(void) {
  static const tier_user_kernels kernels = {TIER_RELEASE, {&TIER_OWN(side), &TIER_MIRRORED_SIDE}};
  tier_operator inlined = {sizeof(TIER_OWN(item)), NULL, NULL, NULL, &kernels, {0, 0, 0}};
  return inlined;
}

#undef TIER_MIRRORED_SIDE
#include "kernels/forget.h"
