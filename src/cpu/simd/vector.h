/* The vectors of the instruction set that a file of this folder is being compiled for. */
#ifndef TIERFOLD_CPU_SIMD_VECTOR_H
#define TIERFOLD_CPU_SIMD_VECTOR_H

#include <tierfold/kernels/cpu/cache.h>

#include "cpu/simd/isa.h"

#define TIER_FOR_ISA(name) TIER_JOIN(tier_##name##_, TIER_ISA)
#define TIER_DECLARE(name) tier_##name##_loop TIER_FOR_ISA(name);
TIER_ISA_LOOPS(TIER_DECLARE)

/* TIER_X86(max_ps) is the intrinsic of that name for these vectors, in a file that includes its header. */
#if defined(__AVX512F__)
#define TIER_VECTOR_BYTES 64
#define TIER_X86(name) TIER_JOIN(_mm512_, name)
#elif defined(__AVX2__)
#define TIER_VECTOR_BYTES 32
#define TIER_X86(name) TIER_JOIN(_mm256_, name)
#else
#define TIER_VECTOR_BYTES 16
#define TIER_X86(name) TIER_JOIN(_mm_, name)
#endif

typedef uint64_t tier_words __attribute__((vector_size(TIER_VECTOR_BYTES)));
typedef char tier_bytes __attribute__((vector_size(TIER_VECTOR_BYTES)));

TIER_INLINE tier_words tier_load_words(const void *address) {
  tier_words words;
  memcpy(&words, address, sizeof words);
  return words;
}

/* A bit for each byte of a comparison's result. */
TIER_INLINE uint64_t tier_bits_of_bytes(tier_bytes bytes) {
#if TIER_VECTOR_BYTES == 64
  return __builtin_ia32_cvtb2mask512(bytes);
#elif TIER_VECTOR_BYTES == 32
  return (uint32_t)__builtin_ia32_pmovmskb256(bytes);
#elif defined(__x86_64__)
  return (uint32_t)__builtin_ia32_pmovmskb128(bytes);
#else
  const tier_words ones = (tier_words)bytes & 0x0101010101010101;
  return ones[0] * 0x0102040810204080 >> 56 | ones[1] * 0x0102040810204080 >> 56 << 8;
#endif
}

#endif
