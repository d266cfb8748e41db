/* exp and log from basic IEEE operations, so that their bits are the same on every machine, and free of branches, so
 * that they vectorise. The series are Taylor's, cut where the next term is under 0.1 ulp. Included once for each width.
 */
#include "ops/scaled.h"

/* The first part of log(2) has so few bits that its product with any exponent is exact. */
TIER_INLINE TIER_FLOAT TIER_F(ln2_high)(void) { return (TIER_FLOAT)TIER_BY_WIDTH(0x1.62e4p-1, 0x1.62e42feep-1); }
TIER_INLINE TIER_FLOAT TIER_F(ln2_low)(void) {
  return (TIER_FLOAT)TIER_BY_WIDTH(0x1.7f7d1cp-20, 0x1.a39ef35793c76p-33);
}

/* a * b + c, rounded twice. */
TIER_INLINE TIER_FLOAT TIER_F(prod_sum)(TIER_FLOAT a, TIER_FLOAT b, TIER_FLOAT c) {
  return TIER_F(sum)(TIER_F(prod)(a, b), c);
}

/* exp(x) * 2^raise, as 2^k * exp(r), within 1 ulp. The result must be a normal number. */
TIER_INLINE TIER_FLOAT TIER_F(raised_exp)(TIER_FLOAT x, int raise) {
  enum { TERMS = TIER_BY_WIDTH(7, 13) };
  const double inverse_factorial[] = {
      1.0,        1.0,         1.0 / 2,      1.0 / 6,       1.0 / 24,       1.0 / 120,       1.0 / 720,
      1.0 / 5040, 1.0 / 40320, 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800};
  const TIER_FLOAT shifted = TIER_F(prod_sum)(x, (TIER_FLOAT)0x1.71547652b82fep0, TIER_F(shifter)());
  const TIER_FLOAT k = shifted - TIER_F(shifter)();
  const TIER_FLOAT high = TIER_F(prod_sum)(k, -TIER_F(ln2_high)(), x), low = TIER_F(prod)(k, -TIER_F(ln2_low)());
  const TIER_FLOAT r = high + low;
  TIER_FLOAT series = (TIER_FLOAT)inverse_factorial[TERMS];
  TIER_UNROLL
  for (int i = TERMS - 1; i >= 2; i--) series = TIER_F(prod_sum)(series, r, (TIER_FLOAT)inverse_factorial[i]);
  /* The largest terms are exact, and come last. */
  const TIER_FLOAT all = 1 + (high + TIER_F(prod_sum)(series, TIER_F(prod)(r, r), low));
  return TIER_F(from_bits)(TIER_F(bits)(all) +
                           ((TIER_F(bits)(shifted) + (TIER_UNSIGNED)raise) << TIER_F(fraction_bits)));
}

TIER_INLINE TIER_FLOAT TIER_F(exp)(TIER_FLOAT x) { return TIER_F(raised_exp)(x, 0); }

/* Of a positive normal number, as k log(2) + log(1 + f) with 1 + f in [sqrt(1/2), sqrt(2)). The second is 2 atanh(s)
 * for s = f / (2 + f), arranged to start with f - f^2/2, so that the error of s barely counts. It is within 1 ulp. */
TIER_INLINE TIER_FLOAT TIER_F(log)(TIER_FLOAT x) {
  enum { TERMS = TIER_BY_WIDTH(4, 10) };
  const TIER_UNSIGNED one = TIER_F(bits)(1), lowest = TIER_F(bits)((TIER_FLOAT)0x1.6a09e667f3bcdp-1);
  const TIER_UNSIGNED biased = (TIER_F(bits)(x) + one - lowest) >> TIER_F(fraction_bits);
  const TIER_FLOAT k =
      TIER_F(from_bits)(TIER_F(bits)(TIER_F(shifter)()) + biased) - (TIER_F(shifter)() + (TIER_FLOAT)TIER_F(bias));
  const TIER_FLOAT f = TIER_F(from_bits)(TIER_F(bits)(x) + one - (biased << TIER_F(fraction_bits))) - 1;
  const TIER_FLOAT s = f / (2 + f), square = TIER_F(prod)(s, s);
  TIER_FLOAT series = (TIER_FLOAT)(2.0 / (2 * TERMS + 1));
  TIER_UNROLL
  for (int i = TERMS - 1; i >= 1; i--) series = TIER_F(prod_sum)(series, square, (TIER_FLOAT)(2.0 / (2 * i + 1)));
  const TIER_FLOAT half = TIER_F(prod)(TIER_F(prod)(f, f), (TIER_FLOAT)0.5);
  const TIER_FLOAT small =
      TIER_F(prod_sum)(s, TIER_F(prod_sum)(series, square, half), TIER_F(prod)(k, TIER_F(ln2_low)()));
  return TIER_F(prod_sum)(k, TIER_F(ln2_high)(), f + (small - half));
}
