/* Floats with an exponent of their own, whose products can neither overflow nor underflow. Scaling by a power of two is
 * exact, so those have the bits of plain products wherever these stay in range. Included once for each width. */

/* mantissa * 2^exponent. The mantissa's magnitude is in [1, 2), unless it is zero, infinite or NaN. The exponent is a
 * whole number, kept as a float so that it cannot wrap. */
typedef struct {
  alignas(2 * sizeof(TIER_FLOAT)) TIER_FLOAT mantissa;
  TIER_FLOAT exponent;
} TIER_F(scaled);

enum { TIER_F(fraction_bits) = TIER_BY_WIDTH(23, 52), TIER_F(bias) = TIER_BY_WIDTH(127, 1023) };

TIER_INLINE TIER_FLOAT TIER_F(magnitude)(TIER_FLOAT x) {
#if TIER_WIDTH == 32
  return __builtin_fabsf(x);
#else
  return __builtin_fabs(x);
#endif
}

TIER_INLINE TIER_FLOAT TIER_F(infinity)(void) {
  return TIER_F(from_bits)((TIER_UNSIGNED)(2 * TIER_F(bias) + 1) << TIER_F(fraction_bits));
}

/* Adding this rounds a small number to a whole one, and leaves that in the low bits. */
TIER_INLINE TIER_FLOAT TIER_F(shifter)(void) { return (TIER_FLOAT)((TIER_UNSIGNED)3 << (TIER_F(fraction_bits) - 1)); }

/* 2^k, from k + shifter. It must be a normal number. */
TIER_INLINE TIER_FLOAT TIER_F(power_of_two)(TIER_FLOAT shifted) {
  return TIER_F(from_bits)(TIER_F(bits)(1) + (TIER_F(bits)(shifted) << TIER_F(fraction_bits)));
}

TIER_INLINE TIER_F(scaled) TIER_F(split)(TIER_FLOAT x) {
  const TIER_UNSIGNED field = TIER_F(bits)(TIER_F(infinity)());
  const bool is_small = !(TIER_F(bits)(x) & field);
  const TIER_FLOAT normal = is_small ? x * (TIER_FLOAT)0x1p64 : x, size = TIER_F(magnitude)(normal);
  const TIER_UNSIGNED bits = TIER_F(bits)(normal);
  const TIER_FLOAT biased =
      TIER_F(from_bits)(TIER_F(bits)(TIER_F(shifter)()) + ((bits & field) >> TIER_F(fraction_bits))) -
      TIER_F(shifter)();
  const bool is_ordinary = (size > 0) & (size < TIER_F(infinity)());
  TIER_F(scaled)
  scaled = {is_ordinary ? TIER_F(from_bits)((bits & ~field) | TIER_F(bits)(1)) : x,
            biased - (is_small ? (TIER_FLOAT)(TIER_F(bias) + 64) : (TIER_FLOAT)TIER_F(bias))};
  return scaled;
}

TIER_INLINE TIER_F(scaled) TIER_F(scaled_product)(TIER_F(scaled) a, TIER_F(scaled) b) {
  const TIER_FLOAT mantissa = TIER_F(prod)(a.mantissa, b.mantissa), exponent = a.exponent + b.exponent;
  const bool carries = TIER_F(magnitude)(mantissa) >= 2;
  TIER_F(scaled) product = {carries ? mantissa * (TIER_FLOAT)0.5 : mantissa, carries ? exponent + 1 : exponent};
  return product;
}

TIER_INLINE TIER_FLOAT TIER_F(within_normal)(TIER_FLOAT exponent) {
  const TIER_FLOAT low = 1 - TIER_F(bias), high = TIER_F(bias), raised = exponent < low ? low : exponent;
  return raised > high ? high : raised;
}

/* The nearest float. The first factor leaves it normal, so only the second rounds. */
TIER_INLINE TIER_FLOAT TIER_F(unscale)(TIER_F(scaled) x) {
  const TIER_FLOAT first = TIER_F(within_normal)(x.exponent), second = TIER_F(within_normal)(x.exponent - first);
  return TIER_F(prod)(TIER_F(prod)(x.mantissa, TIER_F(power_of_two)(first + TIER_F(shifter)())),
                      TIER_F(power_of_two)(second + TIER_F(shifter)()));
}
