/* tier_cast() as loops that vectorise. Common pairs of types have one each, and most others take two or three. */
#include "cpu/simd/vector.h"
#include "ops/cast.h"

enum { PART = 256 }; /* numbers that wait between two loops */

/* Converts as many whole vectors as there are by the instructions that x86 has for f16, and returns that count. */
TIER_INLINE int64_t cast_halves(bool widens, bool is_output, char *to, const char *from, int64_t count) {
  int64_t i = 0;
#ifdef __F16C__
  typedef float floats __attribute__((vector_size(TIER_VECTOR_BYTES)));
  typedef int32_t masks __attribute__((vector_size(TIER_VECTOR_BYTES)));
  typedef short halves __attribute__((vector_size(TIER_VECTOR_BYTES / 2)));
  for (; i + TIER_VECTOR_BYTES / 4 <= count; i += TIER_VECTOR_BYTES / 4) {
    floats x = {0};
    halves h = {0};
    memcpy(widens ? (void *)&h : (void *)&x, from + (widens ? 2 : 4) * i, widens ? sizeof h : sizeof x);
#if TIER_VECTOR_BYTES == 64
    if (widens) x = __builtin_ia32_vcvtph2ps512_mask(h, x, 0xffff, 4);
#else
    if (widens) x = __builtin_ia32_vcvtph2ps256(h);
#endif
    const masks is_nan = x != x;
    if (is_output) x = (floats)(((masks)x & ~is_nan) | (is_nan & (int32_t)tier_bits_f32(tier_nan_f32())));
#if TIER_VECTOR_BYTES == 64
    if (!widens) h = __builtin_ia32_vcvtps2ph512_mask(x, 0, h, 0xffff);
#else
    if (!widens) h = __builtin_ia32_vcvtps2ph256(x, 0);
#endif
    memcpy(to + (widens ? 4 : 2) * i, widens ? (void *)&x : (void *)&h, widens ? sizeof x : sizeof h);
  }
#endif
  (void)widens, (void)is_output, (void)to, (void)from, (void)count;
  return i;
}

/* As tier_saturate(), in the float's own width. */
TIER_INLINE uint32_t saturate_f32(float x) {
  const int32_t inside = (int32_t)(x > -0x1p31F && x < 0x1p31F ? x : 0);
  return (uint32_t)(x >= 0x1p31F ? INT32_MAX : x <= -0x1p31F ? INT32_MIN : inside);
}

TIER_INLINE uint64_t cast_one(int from_type, int to_type, bool is_output, uint64_t bits) {
  if (!is_output)
    return to_type == TIER_F32 ? tier_bits_f32(tier_widen_f32(from_type, bits))
                               : tier_bits_f64(tier_widen_f64(from_type, bits));
  if (from_type == TIER_I32 && to_type == TIER_F32) return tier_bits_f32((float)(int32_t)bits);
  if (from_type == TIER_I64 && to_type == TIER_F32) return tier_bits_f32((float)(int64_t)bits);
  if (from_type == TIER_F32 && to_type == TIER_I32) return saturate_f32(tier_from_bits_f32((uint32_t)bits));
  return tier_cast(from_type, to_type, bits);
}

TIER_INLINE void cast_loop(int to_type, char *to, int from_type, const char *from, int64_t count, bool is_output) {
  const int to_size = tier_size_of(to_type), from_size = tier_size_of(from_type);
  const bool has_halves = (1 << to_type | 1 << from_type) == (1 << TIER_F16 | 1 << TIER_F32);
  const int64_t done = has_halves ? cast_halves(to_type == TIER_F32, is_output, to, from, count) : 0;
#pragma omp simd
  for (int64_t i = done; i < count; i++)
    tier_write_bits(to + i * to_size, to_size,
                    cast_one(from_type, to_type, is_output, tier_read_bits(from + i * from_size, from_size)));
}

TIER_INLINE bool widens_floats(int from, int to) {
  return tier_is_float(from) && tier_is_float(to) && tier_size_of(from) < tier_size_of(to);
}

// clang-format off
#define DIRECT_PAIRS(X) \
  X(BOOL, U32) X(I8, U32) X(U8, U32) X(I16, U32) X(U16, U32) X(U32, U8) X(U32, U16) X(U64, U32) \
  X(BOOL, U64) X(U8, U64) X(I32, U64) X(U32, U64) X(U8, BOOL) \
  X(F16, F32) X(BF16, F32) X(F32, F16) X(F32, BF16) X(F32, F64) X(F64, F32) X(F64, F16) X(F64, BF16) \
  X(I32, F32) X(I32, F64) X(U32, F64) X(I64, F32) X(I64, F64) X(U64, F64) \
  X(F32, I32) X(F64, I32) X(F64, I64) X(F64, U8) X(U32, BOOL) X(U64, BOOL) X(F32, BOOL) X(F64, BOOL)
// clang-format on

#define DEFINE(from_type, to_type)                                                                                     \
  static void from_type##_to_##to_type(char *to, const char *from, int64_t count, bool is_output) {                    \
    if (!is_output && widens_floats(TIER_##from_type, TIER_##to_type))                                                 \
      cast_loop(TIER_##to_type, to, TIER_##from_type, from, count, false);                                             \
    else                                                                                                               \
      cast_loop(TIER_##to_type, to, TIER_##from_type, from, count, true);                                              \
  }
#define LIST(from_type, to_type) [TIER_##from_type][TIER_##to_type] = from_type##_to_##to_type,
DIRECT_PAIRS(DEFINE)
static void (*const loops[TIER_BOOL + 1][TIER_BOOL + 1])(char *, const char *, int64_t, bool) = {DIRECT_PAIRS(LIST)};

static int without_sign(int type) { return tier_is_signed(type) ? type - TIER_I8 + TIER_U8 : type; }

/* A type on the way that changes no result, or TIER_NO_TYPE. */
static int type_between(int from, int to) {
  if (tier_size_of(from) < 4) return tier_is_float(from) ? TIER_F32 : TIER_I32;
  if (!tier_is_float(from) && !tier_is_float(to)) return TIER_U32;
  return tier_size_of(from) == 4 ? TIER_F64 : TIER_NO_TYPE;
}

void TIER_FOR_ISA(cast)(int to_type, char *to, int from_type, const char *from, int64_t count, bool is_output) {
  const int to_size = tier_size_of(to_type), from_size = tier_size_of(from_type);
  if (!tier_is_float(from_type) && !tier_is_float(to_type)) { /* Signs matter only where they are extended. */
    to_type = without_sign(to_type);
    if (to_size <= from_size) from_type = without_sign(from_type);
    if (to_size == from_size && from_type == TIER_BOOL) from_type = TIER_U8, to_type = TIER_BOOL;
  }
  const int between = type_between(from_type, to_type);
  if (from_type == to_type) {
    memmove(to, from, (size_t)(count * to_size));
  } else if (loops[from_type][to_type]) {
    loops[from_type][to_type](to, from, count, is_output);
  } else if (between) {
    alignas(64) char numbers[PART * 8];
    for (int64_t at = 0; at < count; at += PART) {
      const int64_t part = count - at < PART ? count - at : PART;
      TIER_FOR_ISA(cast)(between, numbers, from_type, from + at * from_size, part, is_output);
      TIER_FOR_ISA(cast)(to_type, to + at * to_size, between, numbers, part, is_output);
    }
  } else {
    for (int64_t i = 0; i < count; i++)
      tier_write_bits(to + i * to_size, to_size,
                      tier_cast(from_type, to_type, tier_read_bits(from + i * from_size, from_size)));
  }
}
