/* logaddexp for one float type, free of branches so that it vectorises. See logaddexp.h. */
#define TIER_OF(name) TIER_JOIN(tier_##name##_, TIER_T)

/* a * b + c, rounded twice. */
TIER_INLINE TIER_NUMBER TIER_OF(prod_sum)(TIER_NUMBER a, TIER_NUMBER b, TIER_NUMBER c) {
  return TIER_OF(sum)(TIER_OF(prod)(a, b), c);
}

/* exp(x) for x in [FLOOR, 0], as 2^k * exp(r). */
TIER_INLINE TIER_NUMBER TIER_OF(exp)(TIER_NUMBER x) {
  const double inverse_factorial[] = {
      1.0,        1.0,         1.0 / 2,      1.0 / 6,       1.0 / 24,       1.0 / 120,       1.0 / 720,
      1.0 / 5040, 1.0 / 40320, 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800};
  /* Adding this rounds to an integer, and leaves that integer in the low bits. */
  const TIER_NUMBER shifter = (TIER_NUMBER)(3ULL << (TIER_FRACTION_BITS - 1));
  TIER_NUMBER shifted = TIER_OF(prod_sum)(x, (TIER_NUMBER)0x1.71547652b82fep0, shifter);
  TIER_NUMBER k = shifted - shifter;
  TIER_NUMBER r = TIER_OF(prod_sum)(k, -TIER_LN2_LOW, TIER_OF(prod_sum)(k, -TIER_LN2_HIGH, x));
  TIER_NUMBER series = (TIER_NUMBER)inverse_factorial[TIER_EXP_TERMS];
  TIER_UNROLL
  for (int i = TIER_EXP_TERMS - 1; i >= 0; i--)
    series = TIER_OF(prod_sum)(series, r, (TIER_NUMBER)inverse_factorial[i]);
  return TIER_OF(prod)(series, TIER_OF(from_bits)(TIER_OF(bits)(1) + (TIER_OF(bits)(shifted) << TIER_FRACTION_BITS)));
}

/* log(1 + f) for 1 + f in [sqrt(1/2), sqrt(2)]: 2 atanh(s) with s = f / (2 + f), arranged so that
 * the leading term is f itself and carries no rounding error. */
TIER_INLINE TIER_NUMBER TIER_OF(log1p)(TIER_NUMBER f) {
  TIER_NUMBER s = f / (2 + f);
  TIER_NUMBER square = TIER_OF(prod)(s, s);
  TIER_NUMBER series = (TIER_NUMBER)(2.0 / (2 * TIER_LOG_TERMS + 1));
  TIER_UNROLL
  for (int i = TIER_LOG_TERMS - 1; i >= 1; i--)
    series = TIER_OF(prod_sum)(series, square, (TIER_NUMBER)(2.0 / (2 * i + 1)));
  return TIER_OF(prod_sum)(s, TIER_OF(prod_sum)(series, square, -f), f);
}

TIER_INLINE TIER_NUMBER TIER_OF(logaddexp)(TIER_NUMBER a, TIER_NUMBER b) {
  TIER_NUMBER high = ((a < b) | (b != b)) ? b : a;
  TIER_NUMBER gap = (a < b ? a : b) - high;
  bool matters = gap >= TIER_FLOOR; /* false too for a NaN, and for two equal infinities */
  TIER_NUMBER ratio = TIER_OF(exp)(matters ? gap : 0);
  /* Above sqrt(2) - 1, use log(1 + ratio) = log(2) + log(1 + (ratio - 1) / 2). */
  bool halved = ratio > (TIER_NUMBER)0.4142;
  TIER_NUMBER half_excess = TIER_OF(prod)(ratio - 1, (TIER_NUMBER)0.5);
  TIER_NUMBER rest = TIER_OF(log1p)(halved ? half_excess : ratio) + (halved ? TIER_LN2_LOW : 0);
  TIER_NUMBER result = (high + (halved ? TIER_LN2_HIGH : 0)) + rest;
  return matters ? result : high;
}

#undef TIER_OF
#undef TIER_T
#undef TIER_NUMBER
#undef TIER_FRACTION_BITS
#undef TIER_LN2_HIGH
#undef TIER_LN2_LOW
#undef TIER_FLOOR
#undef TIER_EXP_TERMS
#undef TIER_LOG_TERMS
