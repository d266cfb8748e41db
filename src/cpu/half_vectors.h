/* f16 to and from f32 by the instructions that x86 has for it. Both functions convert as many whole vectors as there
 * are, and return the count of those numbers; core/half.h does the rest. */
#ifndef TIERFOLD_CPU_HALF_VECTORS_H
#define TIERFOLD_CPU_HALF_VECTORS_H

#include "cpu/vector.h"

#ifdef __F16C__
#include <immintrin.h>

TIER_INLINE int64_t tier_widen_halves(const char *halves, char *floats, int64_t count) {
  int64_t i = 0;
  for (; i + TIER_LANES32 <= count; i += TIER_LANES32)
#if TIER_VECTOR_BYTES == 64
    _mm512_storeu_ps(floats + 4 * i, _mm512_cvtph_ps(_mm256_loadu_si256((const void *)(halves + 2 * i))));
#else
    _mm256_storeu_ps((void *)(floats + 4 * i), _mm256_cvtph_ps(_mm_loadu_si128((const void *)(halves + 2 * i))));
#endif
  return i;
}

TIER_INLINE int64_t tier_narrow_halves(const char *floats, char *halves, int64_t count) {
  int64_t i = 0;
  for (; i + 8 <= count; i += 8)
    _mm_storeu_si128((void *)(halves + 2 * i),
                     _mm256_cvtps_ph(_mm256_loadu_ps((const void *)(floats + 4 * i)), _MM_FROUND_TO_NEAREST_INT));
  return i;
}
#else
#define tier_widen_halves(halves, floats, count) ((int64_t)0)
#define tier_narrow_halves(floats, halves, count) ((int64_t)0)
#endif

#endif
