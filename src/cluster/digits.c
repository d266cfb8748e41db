/* A sum is three bytes (flags, the place of its lowest digit, their count) and the 32-bit digits of its magnitude. The
 * limbs and the flags are those of a saved stream, which docs/arrays.md describes. */
#include "cluster/digits.h"

#include <endian.h>
#include <string.h>

#include <tierfold/kernels/job.h>

#include "core/error.h"

enum { LIMBS = 68, SAVED_HEADER = 32, SAVED_BYTES = SAVED_HEADER + 8 * (LIMBS + 1) + 4 };
enum { SAW_NAN = 1, SAW_PLUS_INFINITY = 2, SAW_MINUS_INFINITY = 4, SAW_MINUS_ZERO = 8, IS_NEGATIVE = 128 };
enum { AT_FLAGS, AT_LOWEST, AT_COUNT, AT_DIGITS };

typedef struct exact_sum {
  int64_t limbs[LIMBS]; /* limb j counts units of 2^(32j - 1074) */
  unsigned saw;
} exact_sum;

static uint32_t digit_at(const unsigned char *sum, size_t i) {
  uint32_t digit;
  memcpy(&digit, sum + AT_DIGITS + i * sizeof digit, sizeof digit);
  return digit;
}

static size_t size_of_sum(const unsigned char *sum) { return AT_DIGITS + sum[AT_COUNT] * sizeof(uint32_t); }

/* The digits of the sum or of its negation. Says whether that is not negative. */
static bool to_digits(const exact_sum *sum, int sign, uint32_t digits[LIMBS]) {
  int64_t carry = 0;
  for (int j = 0; j < LIMBS; j++, carry >>= 32) digits[j] = (uint32_t)(carry += sign * sum->limbs[j]);
  return carry >= 0;
}

static tier_status append(cluster_parcel *parcel, const exact_sum *sum) {
  uint32_t digits[LIMBS];
  bool negative = !to_digits(sum, 1, digits) && to_digits(sum, -1, digits);
  size_t lowest = 0, end = LIMBS, at = parcel->size;
  while (end && !digits[end - 1]) end--;
  while (lowest < end && !digits[lowest]) lowest++;
  TIER_TRY(cluster_parcel_resize(parcel, at + AT_DIGITS + (end - lowest) * sizeof *digits));
  unsigned char *bytes = cluster_body_of(parcel) + at;
  bytes[AT_FLAGS] = (unsigned char)(sum->saw | (negative ? IS_NEGATIVE : 0));
  bytes[AT_LOWEST] = (unsigned char)lowest;
  bytes[AT_COUNT] = (unsigned char)(end - lowest);
  memcpy(bytes + AT_DIGITS, digits + lowest, (end - lowest) * sizeof *digits);
  return TIER_OK;
}

tier_status cluster_append_sum(cluster_parcel *parcel, const tier_stream *stream) {
  uint64_t saved[SAVED_BYTES / 8 + 1];
  size_t size;
  TIER_TRY(tier_stream_save(stream, saved, sizeof saved, &size));
  const uint64_t *words = saved + SAVED_HEADER / 8;
  exact_sum sum = {.saw = (unsigned)le64toh(words[LIMBS])};
  for (int j = 0; j < LIMBS; j++) sum.limbs[j] = (int64_t)le64toh(words[j]);
  return append(parcel, &sum);
}

static const unsigned char *add(exact_sum *sum, const unsigned char *other) {
  int64_t sign = other[AT_FLAGS] & IS_NEGATIVE ? -1 : 1;
  for (size_t i = 0; i < other[AT_COUNT]; i++) sum->limbs[other[AT_LOWEST] + i] += sign * digit_at(other, i);
  sum->saw |= other[AT_FLAGS] & ~IS_NEGATIVE;
  return other + size_of_sum(other);
}

tier_status cluster_add_sums(const void *unused, cluster_parcel *into, cluster_parcel *other, bool other_is_left) {
  (void)unused, (void)other_is_left;
  const unsigned char *a = cluster_body_of(into), *b = cluster_body_of(other), *end = a + into->size;
  cluster_parcel sums = {0};
  tier_status status = TIER_OK;
  while (a < end && status == TIER_OK) {
    exact_sum sum = {0};
    a = add(&sum, a);
    b = add(&sum, b);
    status = append(&sums, &sum);
  }
  if (status == TIER_OK) status = cluster_parcel_set_body(into, cluster_body_of(&sums), sums.size);
  cluster_parcel_free(&sums);
  return status;
}

/* Numbers of the output's type that add up to a sum. They are made from bits, because float arithmetic would obey a
 * caller who flushes subnormals. */
typedef struct terms {
  int size, fraction_bits;
  int lowest; /* the position of the smallest subnormal; no input of this type or a narrower one has bits below it */
  uint64_t sign, infinity;
  int count;
  uint64_t items[2 * LIMBS];
} terms;

static void add_term(terms *list, uint64_t bits) {
  tier_write_bits((char *)list->items + (ptrdiff_t)list->count++ * list->size, list->size, bits);
}

/* The bits of part * 2^(position - 1074), or of infinity. */
static uint64_t scaled(const terms *list, uint64_t part, int position) {
  if (!part) return 0;
  int top = 63 - __builtin_clzll(part), above = position - list->lowest;
  int exponent = above + top - list->fraction_bits; /* the leading one adds one more */
  if (exponent < 0) return above < 0 ? part >> -above : part << above;
  uint64_t bits = ((uint64_t)exponent << list->fraction_bits) + (part << (list->fraction_bits - top));
  return bits < list->infinity ? bits : list->infinity;
}

/* Half a digit fits any float, so libtierfold can do the rounding. All have one sign, so an overflow is the sum's too.
 */
tier_status cluster_round_sum(tier_device *host, const unsigned char **next, tier_array out) {
  const unsigned char *sum = *next;
  *next += size_of_sum(sum);
  terms list = out.type == TIER_F64 ? (terms){8, 52, 0, (uint64_t)1 << 63, 0x7ff0000000000000, 0, {0}}
                                    : (terms){4, 23, 1074 - 149, (uint64_t)1 << 31, 0x7f800000, 0, {0}};
  unsigned flags = sum[AT_FLAGS];
  if (flags & (SAW_NAN | SAW_PLUS_INFINITY)) add_term(&list, list.infinity);
  if (flags & (SAW_NAN | SAW_MINUS_INFINITY)) add_term(&list, list.sign | list.infinity);
  if (flags == SAW_MINUS_ZERO) add_term(&list, list.sign);
  for (int i = 0, halves = list.count ? 0 : 2 * sum[AT_COUNT]; i < halves; i++) {
    uint64_t half = digit_at(sum, (size_t)i / 2) >> 16 * (i % 2) & 0xffff;
    add_term(&list, (flags & IS_NEGATIVE ? list.sign : 0) | scaled(&list, half, 32 * sum[AT_LOWEST] + 16 * i));
  }
  return tier_reduce(host, TIER_EXACT, tier_typed_vector(out.type, list.items, list.count), out, NULL);
}
