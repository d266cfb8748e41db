/* Reads a number straight into its type: integers exactly, and floats with a single rounding. */
#include <ctype.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "allocate.h"
#include "number_bits.h"

enum { EXPONENT_CAP = 100000000 }; /* beyond every type and every cell's length, and far from overflow */

/* digits * 10^exponent, unless the digits did not all fit. */
typedef struct decimal {
  uint64_t digits;
  int64_t exponent;
  bool truncated;
} decimal;

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool scan_exponent(const char *text, int64_t *exponent) {
  bool negative = *text == '-';
  if (negative || *text == '+') text++;
  if (!is_digit(*text)) return false;
  int64_t size = 0;
  for (; is_digit(*text); text++) size = size < EXPONENT_CAP ? 10 * size + (*text - '0') : size;
  *exponent += negative ? -size : size;
  return *text == '\0';
}

/* Whether all of `text` is an unsigned decimal. */
static bool scan_decimal(const char *text, char mark, decimal *result) {
  decimal x = {0};
  bool any_digit = false, after_mark = false, full = false;
  for (; is_digit(*text) || (*text == mark && !after_mark); text++) {
    if (*text == mark) {
      if (mark == ',' && !is_digit(text[1])) return false; /* "1," is an item of a list */
      after_mark = true;
      continue;
    }
    uint128 longer = (uint128)x.digits * 10 + (unsigned)(*text - '0');
    full |= longer > UINT64_MAX;
    if (!full) x.digits = (uint64_t)longer;
    x.truncated |= full && *text != '0';
    x.exponent += full - after_mark;
    any_digit = true;
  }
  /* Fortran's D needs a mark or a sign beside it, since 12d4 is more likely a name. */
  bool fortran = (*text == 'd' || *text == 'D') && (after_mark || text[1] == '+' || text[1] == '-');
  bool complete = *text == 'e' || *text == 'E' || fortran ? scan_exponent(text + 1, &x.exponent) : *text == '\0';
  *result = x;
  return any_digit && complete;
}

static bool is_hexadecimal(const char *text) {
  return text[0] == '0' && (text[1] == 'x' || text[1] == 'X') && isxdigit((unsigned char)text[2]);
}

static bool is_infinity(const char *text) { return strcasecmp(text, "inf") == 0 || strcasecmp(text, "infinity") == 0; }

/* 12.0 and 1.2e1 are whole numbers too. */
static number_status parse_whole(const char *text, char mark, uint64_t *magnitude) {
  if (is_hexadecimal(text)) {
    char *end;
    errno = 0;
    *magnitude = strtoull(text, &end, 16);
    return *end ? NUMBER_MALFORMED : errno ? NUMBER_OUT_OF_RANGE : NUMBER_OK;
  }
  decimal x;
  if (!scan_decimal(text, mark, &x))
    return is_infinity(text) || strcasecmp(text, "nan") == 0 ? NUMBER_OUT_OF_RANGE : NUMBER_MALFORMED;
  if (x.truncated) return x.exponent > 0 ? NUMBER_OUT_OF_RANGE : NUMBER_NOT_WHOLE;
  for (; x.digits && x.exponent < 0; x.exponent++, x.digits /= 10)
    if (x.digits % 10) return NUMBER_NOT_WHOLE;
  for (; x.digits && x.exponent > 0; x.exponent--)
    if (__builtin_mul_overflow(x.digits, 10, &x.digits)) return NUMBER_OUT_OF_RANGE;
  *magnitude = x.digits;
  return NUMBER_OK;
}

static uint64_t bits_of_double(double x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

static double read_rounded(const char *text, int direction) {
  fesetround(direction);
  double x = strtod(text, NULL);
  fesetround(FE_TONEAREST);
  return x;
}

/* The double nearest to `text`, or NaN if it is malformed. With `to_odd`, an inexact result is the odd
 * neighbour instead, which is never a tie in a narrower type and so rounds to it as the text would. */
static double read_double(const char *text, char mark, bool to_odd) {
  bool hexadecimal = is_hexadecimal(text);
  char *dotted = strpbrk(text, ",dD") ? copy_text(text) : NULL, *end;
  for (char *c = dotted; c && *c; c++) *c = (char)(*c == mark ? '.' : tolower(*c) == 'd' && !hexadecimal ? 'e' : *c);
  if (dotted) text = dotted;
  double x = strtod(text, &end);
  if (*end) x = NAN;
  if (!*end && to_odd) {
    x = read_rounded(text, FE_DOWNWARD);
    if (!(bits_of_double(x) & 1)) x = read_rounded(text, FE_UPWARD);
  }
  free(dotted);
  return x;
}

/* When the digits and the power of ten are both exact doubles, one operation rounds correctly. */
static bool convert_quickly(decimal x, double *result) {
  static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                  1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  if (x.digits >> 53 || x.exponent < -22 || x.exponent > 22) return false;
  *result = x.exponent < 0 ? (double)x.digits / powers[-x.exponent] : (double)x.digits * powers[x.exponent];
  return true;
}

/* Rounds x >= 0 to a narrower layout, and says whether it lay half way between two of its values. */
static uint64_t narrow(double x, float_layout layout, bool *tie) {
  if (x == 0 || isinf(x)) return x == 0 ? 0 : infinity_bits(layout);
  int exponent = ilogb(x) - layout.fraction_bits;
  if (exponent < least_exponent(layout)) exponent = least_exponent(layout);
  double units = ldexp(x, -exponent), rounded = rint(units);
  *tie = fabs(units - rounded) == 0.5;
  return ((uint64_t)(exponent - least_exponent(layout)) << layout.fraction_bits) + (uint64_t)rounded;
}

static number_status parse_float(const char *text, char mark, tier_type type, uint64_t *bits) {
  float_layout layout = float_layout_of(type);
  decimal digits;
  bool is_decimal = scan_decimal(text, mark, &digits);
  if (!is_decimal && !is_hexadecimal(text)) {
    bool nan = strcasecmp(text, "nan") == 0;
    *bits = infinity_bits(layout) | (uint64_t)nan << (layout.fraction_bits - 1);
    return nan || is_infinity(text) ? NUMBER_OK : NUMBER_MALFORMED;
  }
  double x;
  if (!is_decimal || !convert_quickly(digits, &x)) x = read_double(text, mark, false);
  if (isnan(x)) return NUMBER_MALFORMED;
  bool tie = false;
  *bits = type == TIER_F64 ? bits_of_double(x) : narrow(x, layout, &tie);
  if (tie) *bits = narrow(read_double(text, mark, true), layout, &tie);
  return *bits < infinity_bits(layout) ? NUMBER_OK : NUMBER_OUT_OF_RANGE;
}

number_status number_parse(const char *text, char decimal_mark, tier_type type, void *value) {
  bool negative = *text == '-';
  if (negative || *text == '+') text++;
  uint64_t bits, sign = sign_bit(type);
  number_status status =
      type_is_float(type) ? parse_float(text, decimal_mark, type, &bits) : parse_whole(text, decimal_mark, &bits);
  if (status != NUMBER_OK) return status;
  if (type_is_float(type)) {
    if (negative) bits |= sign;
  } else {
    uint64_t largest = type_is_signed_integer(type) ? sign - !negative : negative ? 0 : 2 * sign - 1;
    if (bits > largest) return NUMBER_OUT_OF_RANGE;
    if (negative) bits = -bits;
  }
  memcpy(value, &bits, tier_type_size(type));
  return NUMBER_OK;
}

const char *number_problem(number_status status, tier_type type) {
  static char text[64];
  if (status == NUMBER_MALFORMED) return "is not a number";
  snprintf(text, sizeof text, "is %s %s",
           status == NUMBER_NOT_WHOLE ? "not a whole number, and so does not fit" : "outside the range of",
           tier_type_name(type));
  return text;
}
