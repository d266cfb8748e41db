/* The `or` of integers, and their `and`, which is that of their inverted bits. `any` and `all` are the same of whether
 * each input is not zero. Floats come to those as their bits, of which form->kept leaves out the sign. */
#include "ops/on_integers.h"

#undef TIER_OUT_TYPES
#define TIER_OUT_TYPES (1 << TIER_U8 | TIER_BY_WIDTH(1 << TIER_U16 | 1 << TIER_U32, 1 << TIER_U64))

TIER_INLINE TIER_UNSIGNED TIER_U(bits_to_join)(const tier_form *form, TIER_UNSIGNED x) {
  const TIER_UNSIGNED kept = x & (TIER_UNSIGNED)form->kept, most = ((TIER_UNSIGNED)form->tests - 1) | 1;
  return (kept < most ? kept : most) ^ (TIER_UNSIGNED)form->flip;
}

#define TIER_TYPE TIER_UNSIGNED
#define TIER_LOAD_WITH(form, x, second, place) TIER_U(bits_to_join)(form, x)
#define TIER_COMBINE TIER_U(or)
#define TIER_FINISH_WITH(form, item, count) ((item) ^ (TIER_UNSIGNED)(form)->flip)
#define TIER_NEUTRAL 0
