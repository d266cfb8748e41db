/* The place of the maximum or the minimum of floats. A NaN wins, and the two zeros are equal. */
#include "ops/contender.h"

#define TIER_IN_TYPE TIER_FLOAT
#define TIER_IN_TYPES TIER_BY_WIDTH(TIER_FLOATS_TO_32, 1 << TIER_F64)
#define TIER_WIDEN TIER_F(widen)

TIER_INLINE tier_contender TIER_OWN(enter)(const tier_form *form, TIER_FLOAT x, int64_t place) {
  const int64_t key = tier_key_f64(x == 0 ? 0.0 : (double)x) ^ (int64_t)form->flip;
  return tier_contender_of(TIER_F(is_nan)(x) ? INT64_MAX : key, place);
}

/* Compares the floats themselves, and makes only the winner's key. */
TIER_INLINE tier_contender TIER_OWN(best_of)(const tier_form *form, const TIER_FLOAT *x, int count, int64_t place) {
  const TIER_FLOAT sign = form->flip ? -1 : 1;
  TIER_FLOAT best = x[0] * sign;
  int index = 0;
  TIER_UNROLL
  for (int i = 1; i < count; i++) {
    const bool wins = !(x[i] * sign <= best) & !TIER_F(is_nan)(best);
    best = wins ? x[i] * sign : best;
    index = wins ? i : index;
  }
  return TIER_OWN(enter)(form, best * sign, place + index);
}

#include "ops/on_contenders.h"
