/* Comparisons of vectors for which C's vectors have no operator. */
#ifndef TIERFOLD_CPU_VECTOR_TESTS_H
#define TIERFOLD_CPU_VECTOR_TESTS_H

#include "cpu/vector.h"

#ifdef __AVX2__
#include <immintrin.h>
#elif defined(__x86_64__)
#include <emmintrin.h>
#endif

/* The intrinsic of that name for a vector of floats of `width` bits. */
#define TIER_X86(name, width)                                                                                          \
  TIER_JOIN(TIER_JOIN(TIER_JOIN(TIER_X86_, TIER_VECTOR_BYTES), name), TIER_JOIN(TIER_X86_F, width))
#define TIER_X86_16 _mm_
#define TIER_X86_32 _mm256_
#define TIER_X86_64 _mm512_
#define TIER_X86_F32 _ps
#define TIER_X86_F64 _pd

/* Whether any bit is set. */
TIER_INLINE bool tier_any(tier_masks64 v) {
#if TIER_VECTOR_BYTES == 64
  return _mm512_test_epi64_mask((__m512i)v, (__m512i)v);
#elif TIER_VECTOR_BYTES == 32
  return !_mm256_testz_si256((__m256i)v, (__m256i)v);
#else
  return v[0] | v[1];
#endif
}

#endif
