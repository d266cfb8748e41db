/* From the caller's numbers to a kernel's items and back, one value at a time, for every back end:
 *
 *   input bits --widen--> number --lift--> word ... word --lower--> number --narrow--> output bits
 *
 * A word is 32 or 64 bits. It is the whole item, or the first half of a pair. */
#ifndef TIERFOLD_CORE_CONVERT_H
#define TIERFOLD_CORE_CONVERT_H

#include <tierfold/kernels/job.h>

#include "core/half.h"
#include "core/items.h"

/* Values of tier_form.lift and tier_form.lower. */
enum {
  TIER_LIFT_INTEGER,  /* inverts form.flip */
  TIER_LIFT_FLOAT,    /* nothing on the way in */
  TIER_LIFT_SKIP_NAN, /* a NaN becomes +0 */
  TIER_LIFT_KEY,      /* a float becomes its key, with form.flip inverted; a NaN becomes form.nan_key */
  TIER_LIFT_RANK,     /* the same, but the two zeros get one key */
  TIER_LIFT_NONE      /* as form.lower: the word is an index */
};

TIER_INLINE bool tier_is_float(int type) { return type >= TIER_F16 && type <= TIER_F64; }
TIER_INLINE bool tier_is_signed(int type) { return type >= TIER_I8 && type <= TIER_I64; }

/* To i32, u32 or f32, whichever is of the input's kind. */
TIER_INLINE uint32_t tier_widen32(int in_type, int number_type, uint32_t bits) {
  (void)number_type;
  switch (in_type) {
  case TIER_I8: return (uint32_t)(int32_t)(int8_t)bits;
  case TIER_I16: return (uint32_t)(int32_t)(int16_t)bits;
  case TIER_F16: return tier_f16_to_f32(bits);
  case TIER_BF16: return bits << 16;
  default: return bits;
  }
}

TIER_INLINE uint64_t tier_widen64(int in_type, int number_type, uint64_t bits) {
  if (in_type == TIER_F64) return bits;
  uint32_t low = tier_widen32(in_type, number_type, (uint32_t)bits);
  if (tier_is_float(in_type)) return tier_bits_f64((double)tier_from_bits_f32(low));
  if (tier_is_signed(in_type) && in_type != TIER_I64) bits = (uint64_t)(int64_t)(int32_t)low;
  if (number_type != TIER_F64) return bits;
  return tier_bits_f64(in_type == TIER_U64 ? (double)bits : (double)(int64_t)bits);
}

/* Integers narrow by losing their high bits when they are stored. */
TIER_INLINE uint32_t tier_narrow32(int out_type, uint32_t number) {
  if (out_type == TIER_F16) return tier_f32_to_f16(number);
  return out_type == TIER_BF16 ? tier_f32_to_bf16(number) : number;
}

TIER_INLINE uint64_t tier_narrow64(int out_type, uint64_t number) {
  (void)out_type;
  return number;
}

#define TIER_WORD_BITS 32
#define TIER_WORD uint32_t
#define TIER_SIGNED_WORD int32_t
#define TIER_NUMBER float
#include "core/convert_word.h"

#define TIER_WORD_BITS 64
#define TIER_WORD uint64_t
#define TIER_SIGNED_WORD int64_t
#define TIER_NUMBER double
#include "core/convert_word.h"

/* The place of item `item` among the contenders: lower is earlier in the caller's array. */
TIER_INLINE int64_t tier_place(const tier_job *job, int64_t item) { return job->reverse ? -item : job->first + item; }

/* The caller's index of a winner within its segment [begin, end). */
TIER_INLINE int64_t tier_index_of(const tier_job *job, int64_t place, int64_t begin, int64_t end) {
  if (place == TIER_NO_PLACE) return -1;
  return job->reverse ? place + end - 1 : place - begin;
}

#endif
