/* Folds: reductions whose order changes no bit, taken on an array's numbers in their own width. */
#include <math.h>

#include "cpu/simd/vector.h"
#include "ops/convert.h"

#ifdef __AVX2__
#include <immintrin.h>
#elif defined(__x86_64__)
#include <emmintrin.h>
#endif

enum {
  WAYS = 4, /* running results, which hide an operation's latency */
  STEP = WAYS * TIER_VECTOR_BYTES,
  NEAR_BYTES = 16384 /* among which a winner's place is looked for */
};

TIER_INLINE void read_ahead(tier_lead lead, const char *in) { tier_read_ahead(lead.distance, in + lead.gaps, STEP); }

#define TIER_WIDTH 8
#include "cpu/simd/picks.h"
#define TIER_WIDTH 16
#include "cpu/simd/picks.h"
#define TIER_WIDTH 32
#define TIER_NUMBER float
#define TIER_SUFFIX ps
#include "cpu/simd/picks.h"
#define TIER_WIDTH 64
#define TIER_NUMBER double
#define TIER_SUFFIX pd
#include "cpu/simd/picks.h"

#define BY_SIZE(name, size) ((size) == 1 ? name##8 : (size) == 2 ? name##16 : (size) == 4 ? name##32 : name##64)

static uint64_t sign_of(const tier_fold *fold) { return (uint64_t)1 << (8 * fold->size - 1); }

static bool is_nan(const tier_fold *fold, uint64_t bits) {
  return tier_is_float(fold->type) && (bits & (sign_of(fold) - 1)) > tier_infinity_bits(fold->type);
}

/* Larger for a better number. The two zeros are equal. */
static int64_t rank_of(const tier_fold *fold, uint64_t bits) {
  const uint64_t sign = sign_of(fold), magnitude = bits & (sign - 1);
  if (is_nan(fold, bits)) return INT64_MAX;
  const int64_t rank = tier_is_float(fold->type) ? (int64_t)(bits & sign ? -magnitude : magnitude)
                       : fold->type == TIER_BOOL
                           ? bits != 0
                           : (int64_t)((fold->is_signed ? bits : bits ^ sign) << (64 - 8 * fold->size));
  return fold->is_least ? ~rank : rank;
}

static bool contains(const tier_fold *fold, const char *in, int64_t bytes, uint64_t bits) {
  return BY_SIZE(find, fold->size)(in, bytes, UINT64_MAX, bits, bits) < bytes;
}

/* The bits of floats of one sign sort as integers, by magnitude, with their NaNs last. So the winner is the largest
 * signed integer or the largest unsigned one; or, where all have one sign, it may be the smallest. */
static uint64_t pick_half(const tier_fold *fold, tier_lead lead, const char *in, int64_t bytes) {
  const uint64_t positive = pick_integer16(in, bytes, 0, lead),
                 negative = pick_integer16(in, bytes, 0x8000, (tier_lead){0});
  const uint64_t outer = fold->is_least ? negative : positive;
  if (is_nan(fold, positive) || is_nan(fold, negative)) return 0x7fff;
  return outer >> 15 == fold->is_least ? outer : pick_integer16(in, bytes, 0xffff, (tier_lead){0});
}

static uint64_t pick(const tier_fold *fold, tier_lead lead, const char *in, int64_t bytes) {
  const uint64_t sign = sign_of(fold);
  if (!tier_is_float(fold->type))
    return BY_SIZE(pick_integer, fold->size)(in, bytes, (fold->is_signed ? 0 : sign) ^ -(uint64_t)fold->is_least, lead);
  if (fold->size == 2) return pick_half(fold, lead, in, bytes);
  bool has_nan;
  const uint64_t winner = (fold->size == 4 ? pick_float32 : pick_float64)(fold->is_least, in, bytes, lead, &has_nan);
  const uint64_t losing_sign = fold->is_least ? 0 : sign, nan = sign - 1;
  if (has_nan && !fold->skips_nan) return nan;
  if (has_nan && winner == (tier_infinity_bits(fold->type) | losing_sign) && !contains(fold, in, bytes, winner))
    return nan;
  const bool has_better_zero =
      winner == losing_sign && fold->kind == TIER_FOLD_BEST && contains(fold, in, bytes, winner ^ sign);
  return has_better_zero ? winner ^ sign : winner;
}

/* The offset of the first number that ranks with the winner. */
static int64_t locate(const tier_fold *fold, const char *in, int64_t bytes, uint64_t winner) {
  const uint64_t magnitude = sign_of(fold) - 1;
  uint64_t mask = UINT64_MAX, low = winner, high = winner;
  if (is_nan(fold, winner))
    mask = high = magnitude, low = tier_infinity_bits(fold->type) + 1;
  else if (tier_is_float(fold->type) && !(winner & magnitude))
    mask = magnitude, low = high = 0;
  else if (fold->type == TIER_BOOL && winner)
    low = 1, high = UINT8_MAX;
  return BY_SIZE(find, fold->size)(in, bytes, mask, low, high);
}

/* Only the first stretch that holds the winner is read twice. */
static uint64_t pick_and_locate(const tier_fold *fold, tier_lead lead, const char *in, int64_t bytes, int64_t *index) {
  int64_t best = 0, best_bytes = bytes < NEAR_BYTES + STEP ? bytes : NEAR_BYTES;
  uint64_t winner = pick(fold, lead, in, best_bytes);
  for (int64_t at = best_bytes, part; at < bytes; at += part) {
    part = bytes - at < NEAR_BYTES + STEP ? bytes - at : NEAR_BYTES;
    const uint64_t other = pick(fold, lead, in + at, part);
    if (rank_of(fold, other) > rank_of(fold, winner)) winner = other, best = at, best_bytes = part;
  }
  *index = (best + locate(fold, in + best, best_bytes, winner)) >> tier_low_bit(fold->size);
  return winner;
}

/* The bytes after the last whole vector, each inverted by `flip`, in a vector that is otherwise zero. */
TIER_INLINE tier_words load_rest(const char *in, int64_t bytes, uint64_t flip) {
  static const int64_t masks[16] = {[8] = -1, -1, -1, -1, -1, -1, -1, -1};
  const char *mask = (const char *)(masks + 8) - TIER_VECTOR_BYTES + bytes % TIER_VECTOR_BYTES;
  return (tier_load_words(in + bytes - TIER_VECTOR_BYTES) ^ flip) & tier_load_words(mask);
}

/* `or` or `xor` of whole words, and then of the numbers in a word. */
TIER_INLINE uint64_t fold_bits(bool is_or, const tier_fold *fold, tier_lead lead, const char *in, int64_t bytes) {
  const uint64_t flip = is_or ? -(uint64_t)fold->is_least : 0;
  tier_words all = load_rest(in, bytes, flip);
  for (; bytes >= STEP; bytes -= STEP, in += STEP) {
    read_ahead(lead, in);
    TIER_UNROLL
    for (int at = 0; at < STEP; at += TIER_VECTOR_BYTES)
      all = is_or ? all | (tier_load_words(in + at) ^ flip) : all ^ tier_load_words(in + at);
  }
  for (; bytes >= TIER_VECTOR_BYTES; bytes -= TIER_VECTOR_BYTES, in += TIER_VECTOR_BYTES)
    all = is_or ? all | (tier_load_words(in) ^ flip) : all ^ tier_load_words(in);
  uint64_t word = 0;
  for (size_t i = 0; i < sizeof all / 8; i++) word = is_or ? word | all[i] : word ^ all[i];
  for (int bits = 32; bits >= 8 * fold->size; bits /= 2) word = is_or ? word | word >> bits : word ^ word >> bits;
  return (word ^ flip) & (UINT64_MAX >> (64 - 8 * fold->size));
}

/* Each word holds numbers in odd and even places. The odd ones are moved down and totalled, with the even places as
 * room to grow. That and the total of the whole words give the total of the even ones. */
TIER_INLINE void add_narrow(int bits, bool is_bool, tier_words v, tier_words *whole, tier_words *odd) {
  if (is_bool) v = (tier_words)(((tier_bytes)v != 0) & 1);
  *whole += v;
  *odd += bits == 32 ? v >> bits : v >> bits & UINT64_MAX / (((uint64_t)1 << bits) + 1);
}

TIER_INLINE uint64_t sum_narrow(int size, bool is_bool, const tier_fold *fold, tier_lead lead, const char *in,
                                int64_t bytes) {
  enum { MOST_VECTORS = 124 }; /* so that both totals of bytes, and the rest, fit 16 bits together */
  const int bits = 8 * size;
  const uint64_t bias = fold->is_signed ? sign_of(fold) : 0; /* makes them unsigned */
  const uint64_t biases = bias * (UINT64_MAX / (UINT64_MAX >> (64 - bits)));
  uint64_t sum = -bias * (uint64_t)(bytes / size);
  tier_words total = {0}, whole = {0}, odd = {0};
  add_narrow(bits, is_bool, load_rest(in, bytes, biases), &whole, &odd);
  for (int64_t left = bytes / TIER_VECTOR_BYTES, part; left; left -= part, whole = odd = (tier_words){0}) {
    part = left < MOST_VECTORS ? left : MOST_VECTORS;
    int64_t i = 0;
    for (; i + WAYS <= part; i += WAYS, in += STEP) {
      read_ahead(lead, in);
      TIER_UNROLL
      for (int at = 0; at < STEP; at += TIER_VECTOR_BYTES)
        add_narrow(bits, is_bool, tier_load_words(in + at) ^ biases, &whole, &odd);
    }
    for (; i < part; i++, in += TIER_VECTOR_BYTES)
      add_narrow(bits, is_bool, tier_load_words(in) ^ biases, &whole, &odd);
    const tier_words pairs = whole - (odd << bits) + odd;
    for (int at = 0; at < 64; at += 2 * bits) total += pairs >> at & (UINT64_MAX >> (64 - 2 * bits));
  }
  for (size_t i = 0; i < sizeof total / 8; i++) sum += total[i];
  return sum;
}

uint64_t TIER_FOR_ISA(fold)(const tier_fold *fold, tier_lead lead, const char *in, int64_t count, int64_t *index) {
  const int64_t bytes = count * fold->size;
  switch (fold->kind) {
  case TIER_FOLD_SUM:
    return fold->type == TIER_BOOL ? sum_narrow(1, true, fold, lead, in, bytes)
           : fold->size == 1       ? sum_narrow(1, false, fold, lead, in, bytes)
           : fold->size == 2       ? sum_narrow(2, false, fold, lead, in, bytes)
                                   : sum_narrow(4, false, fold, lead, in, bytes);
  case TIER_FOLD_OR: return fold_bits(true, fold, lead, in, bytes);
  case TIER_FOLD_XOR: return fold_bits(false, fold, lead, in, bytes);
  case TIER_FOLD_BEST: return pick(fold, lead, in, bytes);
  default: return pick_and_locate(fold, lead, in, bytes, index);
  }
}
