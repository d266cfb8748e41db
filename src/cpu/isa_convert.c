/* The steps of core/convert.h as loops that vectorise: each case has its type or lift as a constant. */
#include "core/convert.h"
#include "cpu/half_vectors.h"
#include "cpu/isa.h"

TIER_INLINE void widen_loop(int type, int size, int number_type, const char *in, char *numbers, int64_t count) {
  bool wide = number_type != TIER_I32;
  int64_t done = type == TIER_F16 && !wide ? tier_widen_halves(in, numbers, count) : 0;
#pragma omp simd
  for (int64_t i = done; i < count; i++) {
    uint64_t bits = tier_read_bits(in + i * size, size);
    if (wide)
      tier_write_bits(numbers + i * 8, 8, tier_widen64(type, number_type, bits));
    else
      tier_write_bits(numbers + i * 4, 4, tier_widen32(type, number_type, (uint32_t)bits));
  }
}

/* Of `number_type` only the width matters, and whether integers become f64. */
TIER_INLINE void widen_to(int number_type, int type, const void *in, void *numbers, int64_t count) {
  switch (type) {
  case TIER_I8: widen_loop(TIER_I8, 1, number_type, in, numbers, count); break;
  case TIER_U8: widen_loop(TIER_U8, 1, number_type, in, numbers, count); break;
  case TIER_I16: widen_loop(TIER_I16, 2, number_type, in, numbers, count); break;
  case TIER_U16: widen_loop(TIER_U16, 2, number_type, in, numbers, count); break;
  case TIER_F16: widen_loop(TIER_F16, 2, number_type, in, numbers, count); break;
  case TIER_BF16: widen_loop(TIER_BF16, 2, number_type, in, numbers, count); break;
  case TIER_I32: widen_loop(TIER_I32, 4, number_type, in, numbers, count); break;
  case TIER_U32: widen_loop(TIER_U32, 4, number_type, in, numbers, count); break;
  case TIER_F32: widen_loop(TIER_F32, 4, number_type, in, numbers, count); break;
  case TIER_I64: widen_loop(TIER_I64, 8, number_type, in, numbers, count); break;
  default: widen_loop(TIER_U64, 8, number_type, in, numbers, count);
  }
}

TIER_INLINE void lift_loop(tier_form form, int lift, bool down, bool wide, const char *from, char *to, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++) {
    if (wide) {
      uint64_t word = tier_read_bits(from + i * 8, 8);
      tier_write_bits(to + i * 8, 8, down ? tier_lower64(&form, lift, word) : tier_lift64(&form, lift, word));
    } else {
      uint32_t word = (uint32_t)tier_read_bits(from + i * 4, 4);
      tier_write_bits(to + i * 4, 4, down ? tier_lower32(&form, lift, word) : tier_lift32(&form, lift, word));
    }
  }
}

TIER_INLINE void lift_words(const tier_form *form, bool down, bool wide, const void *from, void *to, int64_t count) {
  switch (down ? form->lower : form->lift) {
  case TIER_LIFT_NONE: lift_loop(*form, TIER_LIFT_NONE, true, wide, from, to, count); break;
  case TIER_LIFT_INTEGER: lift_loop(*form, TIER_LIFT_INTEGER, down, wide, from, to, count); break;
  case TIER_LIFT_FLOAT: lift_loop(*form, TIER_LIFT_FLOAT, down, wide, from, to, count); break;
  case TIER_LIFT_SKIP_NAN: lift_loop(*form, TIER_LIFT_SKIP_NAN, down, wide, from, to, count); break;
  case TIER_LIFT_KEY: lift_loop(*form, TIER_LIFT_KEY, down, wide, from, to, count); break;
  default: lift_loop(*form, TIER_LIFT_RANK, down, wide, from, to, count);
  }
}

static void lift(const tier_form *form, const void *in, void *words, int64_t count) {
  bool wide = tier_size_of(form->number_type) == 8;
  if (form->in_type != form->number_type) {
    if (!wide)
      widen_to(TIER_I32, form->in_type, in, words, count);
    else if (form->number_type == TIER_F64)
      widen_to(TIER_F64, form->in_type, in, words, count);
    else
      widen_to(TIER_I64, form->in_type, in, words, count);
    if (form->lift <= TIER_LIFT_FLOAT && !form->flip) return;
    in = words;
  }
  if (wide)
    lift_words(form, false, true, in, words, count);
  else
    lift_words(form, false, false, in, words, count);
}

TIER_INLINE void narrow_loop(int type, int size, const char *numbers, char *out, int64_t count) {
  int64_t done = type == TIER_F16 ? tier_narrow_halves(numbers, out, count) : 0;
#pragma omp simd
  for (int64_t i = done; i < count; i++)
    tier_write_bits(out + i * size, size, tier_narrow32(type, (uint32_t)tier_read_bits(numbers + i * 4, 4)));
}

static void lower(const tier_form *form, void *words, void *out, int64_t count) {
  int size = tier_size_of(form->out_type);
  if (size == 8) {
    lift_words(form, true, true, words, out, count);
    return;
  }
  lift_words(form, true, false, words, size == 4 ? out : words, count);
  if (form->out_type == TIER_F16)
    narrow_loop(TIER_F16, 2, words, out, count);
  else if (form->out_type == TIER_BF16)
    narrow_loop(TIER_BF16, 2, words, out, count);
  else if (size == 2)
    narrow_loop(TIER_U16, 2, words, out, count);
  else if (size == 1)
    narrow_loop(TIER_U8, 1, words, out, count);
}

TIER_INLINE void copy_loop(char *to, int64_t to_stride, const char *from, int64_t from_stride, int size,
                           int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++)
    tier_write_bits(to + i * to_stride, size, tier_read_bits(from + i * from_stride, size));
}

/* Reversal, and the halves of pairs, are common enough for vector loops of their own. */
TIER_INLINE void copy_sized(char *to, int64_t to_stride, const char *from, int64_t from_stride, int size,
                            int64_t count) {
  const int64_t one = size;
  if (to_stride == one && from_stride == -one)
    copy_loop(to, one, from, -one, size, count);
  else if (to_stride == -one && from_stride == one)
    copy_loop(to, -one, from, one, size, count);
  else if (to_stride == one && from_stride == 2 * one)
    copy_loop(to, one, from, 2 * one, size, count);
  else
    copy_loop(to, to_stride, from, from_stride, size, count);
}

static void copy(char *to, int64_t to_stride, const char *from, int64_t from_stride, int size, int64_t count) {
  /* Only a custom item can lie less aligned than its size. */
  bool aligned = !(((uintptr_t)to | (uintptr_t)from) & (uintptr_t)(size - 1));
  if (to_stride == size && from_stride == size)
    memcpy(to, from, (size_t)(count * size));
  else if (aligned && size == 8)
    copy_sized(to, to_stride, from, from_stride, 8, count);
  else if (aligned && size == 4)
    copy_sized(to, to_stride, from, from_stride, 4, count);
  else if (aligned && size == 2)
    copy_sized(to, to_stride, from, from_stride, 2, count);
  else if (size == 1)
    copy_sized(to, to_stride, from, from_stride, 1, count);
  else
    for (int64_t i = 0; i < count; i++) memcpy(to + i * to_stride, from + i * from_stride, (size_t)size);
}

TIER_INLINE void zip_loop(const char *firsts, const char *seconds, char *pairs, int size, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++) {
    tier_write_bits(pairs + 2 * i * size, size, tier_read_bits(firsts + i * size, size));
    tier_write_bits(pairs + (2 * i + 1) * size, size, tier_read_bits(seconds + i * size, size));
  }
}

static void zip(const void *firsts, const void *seconds, void *pairs, int size, int64_t count) {
  if (size == 4)
    zip_loop(firsts, seconds, pairs, 4, count);
  else
    zip_loop(firsts, seconds, pairs, 8, count);
}

/* A pair lies in one lane, so the first level of the tree takes no shuffle. */
static void add_bf16_pairs(const void *in, float *sums, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++) {
    uint32_t pair;
    memcpy(&pair, (const char *)in + 4 * i, 4);
    sums[i] = tier_from_bits_f32(pair << 16) + tier_from_bits_f32(pair & 0xffff0000);
  }
}

const tier_cpu_conversions TIER_FOR_ISA(tier_conversions) = {lift, lower, copy, add_bf16_pairs, zip};
