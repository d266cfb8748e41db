/* Reductions whose order changes no bit, taken on the caller's numbers in their own width: only the winner, or the
 * total, is converted. */
#include <math.h>

#include "core/method.h"
#include "cpu/cache.h"
#include "cpu/isa.h"
#include "cpu/vector_tests.h"

enum { WAYS = 4, STEP = WAYS * TIER_VECTOR_BYTES }; /* running results, which hide an operation's latency */

typedef uint64_t words __attribute__((vector_size(TIER_VECTOR_BYTES)));
typedef enum word_op { OR, XOR, ADD } word_op;

TIER_INLINE words load(const void *in) {
  words v;
  memcpy(&v, in, sizeof v);
  return v;
}

TIER_INLINE uint64_t across_words(word_op op, words v) {
  uint64_t all = 0;
  for (size_t i = 0; i < sizeof v / 8; i++) all = op == OR ? all | v[i] : op == XOR ? all ^ v[i] : all + v[i];
  return all;
}

#define TIER_WIDTH 8
#include "cpu/fold_template.h"
#define TIER_WIDTH 16
#include "cpu/fold_template.h"
#define TIER_WIDTH 32
#define TIER_NUMBER float
#include "cpu/fold_template.h"
#define TIER_WIDTH 64
#define TIER_NUMBER double
#include "cpu/fold_template.h"

/* An input as a word. One of 32 bits is sign-extended, so that keys of both widths compare alike. */
static int64_t lifted(const tier_form *form, uint64_t bits) {
  if (tier_size_of(form->number_type) == 8)
    return (int64_t)tier_lift64(form, form->lift, tier_widen64(form->in_type, form->number_type, bits));
  return (int32_t)tier_lift32(form, form->lift, tier_widen32(form->in_type, form->number_type, (uint32_t)bits));
}

static int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }

static uint64_t pick_integer(int size, const char *in, int64_t bytes, uint64_t flip, bool prefetch) {
  return (size == 1   ? pick_integer8
          : size == 2 ? pick_integer16
          : size == 4 ? pick_integer32
                      : pick_integer64)(in, bytes, flip, prefetch);
}

static bool finds_least(const tier_form *form) { return form->flip & 1; }

/* The key of NaN is the largest or the smallest, which is even. */
static bool nan_wins(const tier_form *form) { return form->nan_key & 1; }

static int64_t float_key(const tier_form *form, int size, const char *in, int64_t bytes, bool prefetch) {
  const uint64_t sign = (uint64_t)1 << (8 * size - 1), flip = finds_least(form) ? sign : 0;
  const uint64_t nan = sign - 1;
  bool has_nan;
  uint64_t winner = (size == 4 ? pick_float32 : pick_float64)(finds_least(form), in, bytes, prefetch, &has_nan);
  if (has_nan && nan_wins(form)) return lifted(form, nan);

  /* In two cases it matters whether a certain number is there: that one is the largest integer after a flip. */
  uint64_t losing_infinity = (size == 4 ? tier_bits_f32(-INFINITY) : tier_bits_f64(-(double)INFINITY)) ^ flip;
  if (winner == (sign ^ flip) && form->lift == TIER_LIFT_KEY &&
      pick_integer(size, in, bytes, flip ^ nan, false) == flip)
    winner = flip; /* the better zero */
  if (winner == losing_infinity && has_nan && pick_integer(size, in, bytes, winner ^ nan, false) != winner)
    winner = nan;
  return lifted(form, winner);
}

/* Converts each number, for where nothing quicker will do. */
static int64_t largest_converted(const tier_form *form, const char *in, int64_t count) {
  alignas(64) int64_t keys[TIER_STAGE_ITEMS];
  const int size = tier_size_of(form->number_type);
  const int64_t part = count < TIER_STAGE_ITEMS ? count : TIER_STAGE_ITEMS;
  int64_t key = INT64_MIN;
  for (int64_t at = 0; at < count; at += part) {
    TIER_FOR_ISA(tier_conversions)
        .lift(form, in + (at < count - part ? at : count - part) * tier_size_of(form->in_type), keys, part);
    uint64_t bits = pick_integer(size, (const char *)keys, part * size, 0, false);
    key = larger(key, size == 4 ? (int32_t)bits : (int64_t)bits);
  }
  return key;
}

/* The bits of floats of one sign sort as integers, by magnitude, with their NaNs last. So the winner is the largest
 * signed integer or the largest unsigned one; or, where all have one sign, it may be the smallest. */
static int64_t half_key(const tier_form *form, const char *in, int64_t bytes, bool prefetch) {
  const int64_t nan = lifted(form, 0x7fff);
  int64_t positive = lifted(form, pick_integer16(in, bytes, 0, prefetch));
  int64_t negative = lifted(form, pick_integer16(in, bytes, 0x8000, false));
  if (!nan_wins(form) && (positive == nan || negative == nan)) return largest_converted(form, in, bytes / 2);
  return larger(positive, positive != negative ? negative : lifted(form, pick_integer16(in, bytes, 0xffff, false)));
}

static int64_t largest_key(const tier_form *form, int size, const char *in, int64_t bytes, bool prefetch) {
  if (!tier_is_float(form->in_type)) {
    uint64_t sign = tier_is_signed(form->in_type) ? 0 : (uint64_t)1 << (8 * size - 1);
    return lifted(form, pick_integer(size, in, bytes, finds_least(form) ? ~sign : sign, prefetch));
  }
  int64_t key = INT64_MIN;
  for (int64_t part; bytes; bytes -= part, in += part) {
    part = bytes < TIER_FOLD_NEAR_BYTES + TIER_FOLD_MIN_BYTES ? bytes : TIER_FOLD_NEAR_BYTES;
    key = larger(key, size == 2 ? half_key(form, in, part, prefetch) : float_key(form, size, in, part, prefetch));
  }
  return key;
}

/* The bytes after the last whole vector, each inverted by `flip`, in a vector that is otherwise zero. */
TIER_INLINE words load_rest(const char *in, int64_t bytes, uint64_t flip) {
  static const int64_t masks[16] = {[8] = -1, -1, -1, -1, -1, -1, -1, -1};
  const char *mask = (const char *)(masks + 8) - TIER_VECTOR_BYTES + bytes % TIER_VECTOR_BYTES;
  return (load(in + bytes - TIER_VECTOR_BYTES) ^ flip) & load(mask);
}

TIER_INLINE words combine_words(word_op op, words a, words b) { return op == OR ? a | b : a ^ b; }

/* `or` or `xor` of whole words, and then of the numbers in a word. */
TIER_INLINE uint64_t fold_bits(word_op op, const tier_form *form, int size, const char *in, int64_t bytes,
                               bool prefetch) {
  const uint64_t flip = op == OR ? form->flip : 0;
  words all = load_rest(in, bytes, flip);
  for (; bytes >= STEP; bytes -= STEP, in += STEP) {
    if (__builtin_expect(prefetch, 0)) tier_read_ahead(in, STEP);
    TIER_UNROLL
    for (ptrdiff_t way = 0; way < WAYS; way++) all = combine_words(op, all, load(in + way * TIER_VECTOR_BYTES) ^ flip);
  }
  for (; bytes >= TIER_VECTOR_BYTES; bytes -= TIER_VECTOR_BYTES, in += TIER_VECTOR_BYTES)
    all = combine_words(op, all, load(in) ^ flip);
  uint64_t word = across_words(op, all);
  for (int bits = 32; bits >= 8 * size; bits /= 2) word = op == OR ? word | word >> bits : word ^ word >> bits;
  return (uint64_t)lifted(form, (word ^ flip) & (UINT64_MAX >> (64 - 8 * size)));
}

/* Each word holds numbers in odd and even places. The odd ones are moved down and totalled, with the even places as
 * room to grow. That and the total of the whole words give the total of the even ones. */
TIER_INLINE void add_narrow(int bits, words v, words *whole, words *odd) {
  *whole += v;
  *odd += bits == 32 ? v >> bits : v >> bits & UINT64_MAX / (((uint64_t)1 << bits) + 1);
}

TIER_INLINE uint64_t sum_narrow(const tier_form *form, int size, const char *in, int64_t bytes, bool prefetch) {
  enum { MOST_VECTORS = 124 }; /* so that both totals of bytes, and the rest, fit 16 bits together */
  const int bits = 8 * size;
  const uint64_t ones = UINT64_MAX / (UINT64_MAX >> (64 - bits));
  const uint64_t bias = tier_is_signed(form->in_type) ? (uint64_t)1 << (bits - 1) : 0; /* makes them unsigned */
  const uint64_t excess = bias * (uint64_t)(bytes / size);
  words total = {0}, whole = {0}, odd = {0};
  add_narrow(bits, load_rest(in, bytes, bias * ones), &whole, &odd);
  for (int64_t left = bytes / TIER_VECTOR_BYTES, part; left; left -= part, whole = odd = (words){0}) {
    part = left < MOST_VECTORS ? left : MOST_VECTORS;
    int64_t i = 0;
    for (; i + WAYS <= part; i += WAYS, in += STEP) {
      if (__builtin_expect(prefetch, 0)) tier_read_ahead(in, STEP);
      TIER_UNROLL
      for (ptrdiff_t way = 0; way < WAYS; way++)
        add_narrow(bits, load(in + way * TIER_VECTOR_BYTES) ^ bias * ones, &whole, &odd);
    }
    for (; i < part; i++, in += TIER_VECTOR_BYTES) add_narrow(bits, load(in) ^ bias * ones, &whole, &odd);
    words pairs = whole - (odd << bits) + odd;
    for (int at = 0; at < 64; at += 2 * bits) total += pairs >> at & (UINT64_MAX >> (64 - 2 * bits));
  }
  return across_words(ADD, total) - excess;
}

uint64_t TIER_FOR_ISA(tier_fold)(tier_kernel_id kernel, const tier_form *form, const char *in, int64_t count,
                                 bool prefetch) {
  const int size = tier_size_of(form->in_type);
  const int64_t bytes = count * size;
  prefetch = prefetch && !tier_reads_plainly(bytes);
  switch (kernel) {
  case TIER_KERNEL_sum_u32:
  case TIER_KERNEL_sum_u64:
    return size == 1   ? sum_narrow(form, 1, in, bytes, prefetch)
           : size == 2 ? sum_narrow(form, 2, in, bytes, prefetch)
                       : sum_narrow(form, 4, in, bytes, prefetch);
  case TIER_KERNEL_or_u32:
  case TIER_KERNEL_or_u64: return fold_bits(OR, form, size, in, bytes, prefetch);
  case TIER_KERNEL_xor_u32:
  case TIER_KERNEL_xor_u64: return fold_bits(XOR, form, size, in, bytes, prefetch);
  default: return (uint64_t)largest_key(form, size, in, bytes, prefetch);
  }
}
