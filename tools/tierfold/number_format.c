/* Prints numbers. Floats of every width get their shortest digits from one routine, which follows
 * R. Giulietti's Schubfach method. */
#include <math.h>

#include "number_bits.h"

/* A number taken apart: magnitude * 2^exponent. */
typedef struct binary {
  bool negative, infinite, nan;
  bool narrow_below; /* a power of two, whose lower neighbour is half as far away as its upper one */
  uint64_t magnitude;
  int exponent;
} binary;

/* digits * 10^exponent */
typedef struct decimal {
  uint64_t digits;
  int exponent;
} decimal;

static binary take_apart(tier_type type, const void *value) {
  uint64_t bits = 0, sign = sign_bit(type);
  memcpy(&bits, value, tier_type_size(type));
  if (!type_is_float(type)) {
    bool negative = type_is_signed_integer(type) && (bits & sign);
    return (binary){.negative = negative, .magnitude = negative ? 2 * sign - bits : bits};
  }
  float_layout layout = float_layout_of(type);
  uint64_t hidden_bit = (uint64_t)1 << layout.fraction_bits, fraction = bits & (hidden_bit - 1);
  int biased = (int)((bits & ~sign) >> layout.fraction_bits);
  return (binary){.negative = bits & sign,
                  .infinite = (bits & ~sign) == infinity_bits(layout),
                  .nan = (bits & ~sign) > infinity_bits(layout),
                  .narrow_below = fraction == 0 && biased > 1,
                  .magnitude = biased ? hidden_bit | fraction : fraction,
                  .exponent = least_exponent(layout) + (biased ? biased - 1 : 0)};
}

double number_to_double(tier_type type, const void *value) {
  if (type == TIER_F64) return *(double *)memcpy(&(double){0}, value, sizeof(double));
  binary x = take_apart(type, value);
  if (x.nan) return NAN;
  double magnitude = x.infinite ? INFINITY : ldexp((double)x.magnitude, x.exponent);
  return x.negative ? -magnitude : magnitude;
}

enum {
  LEAST_POWER = -292, /* the powers of ten that doubles need */
  GREATEST_POWER = 324,
  LAST_EXACT_POWER = 55, /* 5^55 is the last power of five below 2^128 */
  LIMBS = 28             /* 2^896 keeps 128 bits when divided by 5^292, and fits when multiplied by 5^324 */
};

/* The leading 128 bits of 10^power, rounded up. They are those of 5^power. */
static uint128 compute_power_of_ten(int power) {
  uint64_t limbs[LIMBS] = {[LIMBS / 2] = 1};
  for (int step = 0; step < power; step++) {
    uint128 carry = 0;
    for (int i = 0; i < LIMBS; i++) {
      carry += (uint128)limbs[i] * 5;
      limbs[i] = (uint64_t)carry;
      carry >>= 64;
    }
  }
  for (int step = 0; step > power; step--) {
    uint128 remainder = 0;
    for (int i = LIMBS - 1; i >= 0; i--) {
      remainder = remainder << 64 | limbs[i];
      limbs[i] = (uint64_t)(remainder / 5);
      remainder %= 5;
    }
  }
  int top = LIMBS - 1;
  while (top > 2 && limbs[top] == 0) top--;
  int shift = __builtin_clzll(limbs[top]);
  uint128 leading = ((uint128)limbs[top] << 64 | limbs[top - 1]) << shift | (uint128)limbs[top - 2] << shift >> 64;
  return leading + (power < 0 || power > LAST_EXACT_POWER);
}

static uint128 power_of_ten(int power) {
  static uint128 known[GREATEST_POWER - LEAST_POWER + 1];
  if (!known[power - LEAST_POWER]) known[power - LEAST_POWER] = compute_power_of_ten(power);
  return known[power - LEAST_POWER];
}

/* factor * x / 2^128, made odd if it is inexact, which keeps comparisons with even numbers exact. */
static uint64_t scale(uint128 factor, uint64_t x) {
  uint128 product = (factor >> 64) * x + ((uint128)(uint64_t)factor * x >> 64);
  return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* The unit 10^k is chosen so that the values that round to x span from one unit to under ten. So they
 * hold at most one multiple of ten units, and otherwise one of the two whole units next to x. */
static decimal shortest_decimal(binary x) {
  int k = (x.exponent * 1262611 - (x.narrow_below ? 524031 : 0)) >> 22; /* floor(log10(span)) */
  int shift = x.exponent + (-k * 1741647 >> 19) + 1;                    /* 1741647 / 2^19 is log2(10) */
  uint128 factor = power_of_ten(-k);

  /* In quarters of a unit. Ties round to even, so an odd magnitude does not own the ends of its span. */
  uint64_t odd = x.magnitude & 1;
  uint64_t low = scale(factor, (4 * x.magnitude - 2 + x.narrow_below) << shift) + odd;
  uint64_t middle = scale(factor, 4 * x.magnitude << shift);
  uint64_t high = scale(factor, (4 * x.magnitude + 2) << shift) - odd;

  uint64_t units = middle / 4, tens = units / 10;
  if (tens > 0 && low <= 40 * tens) return (decimal){tens, k + 1};
  if (tens > 0 && 40 * (tens + 1) <= high) return (decimal){tens + 1, k + 1};
  bool down_fits = low <= 4 * units, up_fits = 4 * (units + 1) <= high;
  bool up_is_nearer = middle > 4 * units + 2 || (middle == 4 * units + 2 && (units & 1));
  return (decimal){units + (down_fits == up_fits ? up_is_nearer : up_fits), k};
}

static char *put_digits(char *out, uint64_t number, int least_digits) {
  char digits[20];
  int first = sizeof digits;
  for (; number || (int)sizeof digits - first < least_digits; number /= 10) digits[--first] = (char)('0' + number % 10);
  return mempcpy(out, digits + first, sizeof digits - (size_t)first);
}

/* Positional from 0.0001 to below 1e+16, as in Python, and with no ".0". */
static char *put_decimal(char *out, decimal x) {
  for (; x.digits % 10 == 0; x.digits /= 10) x.exponent++;
  char digits[20];
  int count = (int)(put_digits(digits, x.digits, 1) - digits), magnitude = count + x.exponent - 1;
  bool scientific = magnitude < -4 || magnitude >= 16;
  int whole = scientific ? 1 : magnitude + 1; /* digits before the point */

  if (whole <= 0) {
    out = put_digits(stpcpy(out, "0."), 0, -whole);
    return mempcpy(out, digits, (size_t)count);
  }
  out = mempcpy(out, digits, (size_t)(whole < count ? whole : count));
  if (whole < count) {
    *out++ = '.';
    out = mempcpy(out, digits + whole, (size_t)(count - whole));
  }
  if (!scientific) return put_digits(out, 0, whole - count);
  return put_digits(stpcpy(out, magnitude < 0 ? "e-" : "e+"), (uint64_t)(magnitude < 0 ? -magnitude : magnitude), 2);
}

size_t number_format(char text[NUMBER_TEXT_SIZE], tier_type type, const void *value) {
  binary x = take_apart(type, value);
  char *end = text;
  if (x.negative && !x.nan) *end++ = '-';
  if (x.nan || x.infinite)
    end = stpcpy(end, x.nan ? "nan" : "inf");
  else if (!type_is_float(type) || x.magnitude == 0)
    end = put_digits(end, x.magnitude, 1);
  else
    end = put_decimal(end, shortest_decimal(x));
  *end = '\0';
  return (size_t)(end - text);
}
