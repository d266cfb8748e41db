/* The maximum and the minimum of floats. The item is a signed key, which form->flip makes largest for the winner. */
#include "ops/on_floats.h"

TIER_INLINE TIER_SIGNED TIER_OWN(key)(const tier_form *form, TIER_FLOAT x) {
  const TIER_SIGNED key = TIER_F(key)(x) ^ (TIER_SIGNED)form->flip, nan_key = (TIER_SIGNED)form->nan_key;
  return TIER_F(is_nan)(x) ? nan_key : key;
}

#if TIER_PTX >= 800
/* A GPU compares floats in this order in a fraction of the instructions that their keys take. */
TIER_INLINE TIER_SIGNED TIER_OWN(best_key)(const tier_form *form, const TIER_FLOAT *x, int count, int64_t place) {
  const TIER_FLOAT sign = form->flip ? -1 : 1;
  TIER_FLOAT best = x[0] * sign;
  (void)place;
#if TIER_WIDTH == 64
  bool has_nan = x[0] != x[0];
  TIER_UNROLL
  for (int i = 1; i < count; i++) {
    has_nan |= x[i] != x[i];
    asm("max.f64 %0, %0, %1;" : "+d"(best) : "d"(x[i] * sign));
  }
  if (has_nan && (int64_t)form->nan_key > 0) return (int64_t)form->nan_key;
#else
  if ((int32_t)form->nan_key > 0) {
    TIER_UNROLL
    for (int i = 1; i < count; i++) asm("max.NaN.f32 %0, %0, %1;" : "+f"(best) : "f"(x[i] * sign));
  } else {
    TIER_UNROLL
    for (int i = 1; i < count; i++) asm("max.f32 %0, %0, %1;" : "+f"(best) : "f"(x[i] * sign));
  }
#endif
  return TIER_OWN(key)(form, best * sign);
}
#define TIER_LOAD_TOTAL TIER_OWN(best_key)
#endif

#define TIER_TYPE TIER_SIGNED
#define TIER_LOAD_WITH(form, x, second, place) TIER_OWN(key)(form, x)
#define TIER_COMBINE TIER_I(max)
/* Both values of nan_key are the keys of NaNs. */
#define TIER_FINISH_WITH(form, item, count) TIER_F(from_key)((item) ^ (TIER_SIGNED)(form)->flip)
#define TIER_NEUTRAL TIER_LOWEST
#define TIER_COMMUTES
#define TIER_REGROUPS
