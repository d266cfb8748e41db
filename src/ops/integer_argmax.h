/* The place of the maximum or the minimum of integers. form->flip is that for 64-bit numbers. */
#include "ops/contender.h"

#define TIER_IN_TYPE TIER_UNSIGNED
#define TIER_IN_TYPES TIER_BY_WIDTH(TIER_INTEGERS_TO_32, 1 << TIER_U64)
#define TIER_WIDEN TIER_U(widen)

TIER_INLINE tier_contender TIER_OWN(enter)(const tier_form *form, TIER_UNSIGNED x, int64_t place) {
  const bool is_unsigned = (form->flip >> 63) != (form->flip & 1);
  return tier_contender_of((int64_t)((is_unsigned ? x : (uint64_t)(int64_t)(TIER_SIGNED)x) ^ form->flip), place);
}

/* Compares keys of the input's width, and widens only the winner's. */
TIER_INLINE tier_contender TIER_OWN(best_of)(const tier_form *form, const TIER_UNSIGNED *x, int count, int64_t place) {
  const TIER_UNSIGNED flip = (TIER_UNSIGNED)(form->flip >> (64 - TIER_WIDTH));
  TIER_SIGNED best = TIER_LOWEST;
  int index = 0;
  TIER_UNROLL
  for (int i = 0; i < count; i++) best = TIER_I(max)(best, (TIER_SIGNED)(x[i] ^ flip));
  const TIER_UNSIGNED winner = (TIER_UNSIGNED)best ^ flip;
  TIER_UNROLL
  for (int i = count - 1; i >= 0; i--) index = x[i] == winner ? i : index;
  return TIER_OWN(enter)(form, winner, place + index);
}

#include "ops/on_contenders.h"
