/* The variance and the standard deviation in one pass, by Chan's rule for joining two samples. A mean is kept as its
 * distance from the sample's first input, so that data far from zero loses no digits to its offset. */
#include "ops/on_numbers.h"
#include "ops/magnitudes.h"

typedef struct {
  alignas(16) TIER_FLOAT count;
  TIER_FLOAT pivot, mean; /* the sample's mean is their sum */
  TIER_FLOAT squares;     /* of the distances from that */
} TIER_F(moments);

TIER_INLINE TIER_F(moments) TIER_F(moments_of)(TIER_FLOAT x, bool is_kept) {
  TIER_F(moments) item = {is_kept ? (TIER_FLOAT)1 : 0, is_kept ? x : 0, 0, 0};
  return item;
}

/* The quotient of two counts. These are the steps of a GPU's own division, less its branch for extreme operands. */
TIER_INLINE TIER_FLOAT TIER_F(share_of)(TIER_FLOAT part, TIER_FLOAT whole) {
#if defined(TIER_PTX) && TIER_WIDTH == 32
  float inverse;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(whole));
  inverse = __fmaf_rn(inverse, __fmaf_rn(-whole, inverse, 1), inverse);
  const float rough = __fmul_rn(part, inverse);
  return __fmaf_rn(__fmaf_rn(-whole, rough, part), inverse, rough);
#else
  return part / whole;
#endif
}

/* `share` is b's part of the count, and `step` leads from a's mean to b's. */
TIER_INLINE TIER_F(moments) TIER_F(join_by)(TIER_F(moments) a, TIER_F(moments) b, TIER_FLOAT share, TIER_FLOAT step) {
  const TIER_FLOAT between = TIER_F(prod)(TIER_F(prod)(step, TIER_F(prod)(a.count, share)), step);
  TIER_F(moments)
  both = {a.count + b.count, a.pivot, TIER_F(sum)(a.mean, TIER_F(prod)(step, share)),
          TIER_F(sum)(TIER_F(sum)(a.squares, b.squares), between)};
  return both;
}

TIER_INLINE TIER_FLOAT TIER_F(step_between)(TIER_F(moments) a, TIER_F(moments) b) {
  return TIER_F(sum)(b.pivot - a.pivot, b.mean - a.mean);
}

TIER_INLINE TIER_F(moments) TIER_F(join_equals)(TIER_F(moments) a, TIER_F(moments) b) {
  return TIER_F(join_by)(a, b, (TIER_FLOAT)0.5, TIER_F(step_between)(a, b));
}

/* An empty b counts as 1 in the share, which then does not matter. */
TIER_INLINE TIER_F(moments) TIER_F(join_moments)(TIER_F(moments) a, TIER_F(moments) b) {
  const TIER_FLOAT some = b.count > 0 ? b.count : 1;
  a.pivot = a.count > 0 ? a.pivot : b.pivot;
  return TIER_F(join_by)(a, b, TIER_F(share_of)(some, a.count + some), b.count > 0 ? TIER_F(step_between)(a, b) : 0);
}

/* What joining two inputs comes to. */
TIER_INLINE TIER_F(moments) TIER_F(moments_of_pair)(TIER_FLOAT x, bool has_x, TIER_FLOAT y, bool has_y) {
  const TIER_FLOAT pivot = has_x   ? x
                           : has_y ? y
                                   : 0,
                   step = has_y ? y - pivot : 0, half = TIER_F(prod)(step, (TIER_FLOAT)0.5);
  TIER_F(moments)
  both = {(has_x ? (TIER_FLOAT)1 : 0) + (has_y ? (TIER_FLOAT)1 : 0), pivot, TIER_F(sum)(half, 0),
          TIER_F(prod)(half, step)};
  return both;
}

/* With no degree of freedom it is as in NumPy: a division by zero, or NaN where NaNs are skipped. */
TIER_INLINE TIER_FLOAT TIER_F(spread_of)(const tier_form *form, TIER_F(moments) item) {
  const double freedom = (double)item.count - form->ddof;
  const TIER_FLOAT variance = (TIER_FLOAT)((double)item.squares / (freedom > 0 ? freedom : 0));
  const bool is_finite = (item.pivot - item.pivot) + (item.mean - item.mean) == 0;
  if (!is_finite | (item.count == 0) | (form->skips_nan & !(freedom > 0))) return TIER_F(nan)();
  return form->roots ? TIER_F(root)(variance) : variance;
}

#define TIER_TYPE TIER_F(moments)
#define TIER_LOAD_WITH(form, x, second, place) TIER_F(moments_of)(x, TIER_F(is_kept)(form, x))
#define TIER_KEEPS TIER_F(is_kept)
#define TIER_LOAD_PAIR TIER_F(moments_of_pair)
#define TIER_COMBINE TIER_F(join_moments)
#define TIER_ARE_PLAIN(a, b) ((a).count == (b).count)
#define TIER_PLAIN_COMBINE TIER_F(join_equals)
#define TIER_FINISH_WITH(form, item, count) TIER_F(spread_of)(form, item)
#define TIER_NEUTRAL TIER_F(moments_of)(0, false)
#define TIER_ONLY_REDUCES
