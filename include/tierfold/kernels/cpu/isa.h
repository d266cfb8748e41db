/* The instruction sets. A program is built for the oldest, so each function of the templates names the one it is for,
 * by the TIER_BYTES of its vectors. src/cpu/simd/choose.c tests for the same features. */
#ifndef TIERFOLD_KERNELS_CPU_ISA_H
#define TIERFOLD_KERNELS_CPU_ISA_H

#include "cache.h"

/* An operator is a function of single items. It reaches the vectors in loops over lanes, which the compiler must
 * vectorise and then unroll, whatever the program's flags, and in which it must fuse nothing (see unfused.h). GCC's
 * last six options leave out passes that cost these kernels much time and gain them nothing. */
#ifdef __clang__
#define TIER_SIMD_OPTIONS(width) min_vector_width(width)
#define TIER_PREFER(width) ""
#define TIER_EACH_LANE
#define TIER_NO_COPIES noinline
#else
#define TIER_SIMD_OPTIONS(width)                                                                                       \
  optimize("fp-contract=off", "no-tree-slp-vectorize", "no-trapping-math", "tree-loop-vectorize",                      \
           "vect-cost-model=unlimited", "peel-loops", "no-tree-loop-distribute-patterns", "no-tree-vrp",               \
           "no-thread-jumps", "no-schedule-insns2", "no-gcse", "no-tree-pre", "no-code-hoisting")
#define TIER_PREFER(width) ",prefer-vector-width=" #width
#define TIER_EACH_LANE _Pragma("GCC ivdep")
#define TIER_NO_COPIES noinline, noclone
#endif

#define TIER_ROLLED _Pragma("GCC unroll 1")

/* The library fuses where it says so. A user's operator must not be given the chance. */
#ifdef TIER_STRICT_FLOAT_FLAGS
#define TIER_AVX2 "avx2,bmi,bmi2,fma"
#else
#define TIER_AVX2 "avx2,bmi,bmi2"
#endif

#define TIER_ISA_16 TIER_SIMD_OPTIONS(128)
#define TIER_ISA_32 TIER_SIMD_OPTIONS(256), target(TIER_AVX2 TIER_PREFER(256))
#define TIER_ISA_64 TIER_SIMD_OPTIONS(512), target(TIER_AVX2 ",avx512f,avx512bw,avx512dq,avx512vl" TIER_PREFER(512))

/* Sanitizers keep those loops from vectorising, and would make a kernel many times as dear to compile. */
#define TIER_SIMD unused, no_sanitize("address", "undefined"), TIER_JOIN(TIER_ISA_, TIER_BYTES)
#define TIER_SIMD_INLINE static inline __attribute__((always_inline, TIER_SIMD))
#define TIER_SIMD_OUTLINE static __attribute__((TIER_NO_COPIES, flatten, TIER_SIMD))

/* Names for one instruction set: of a move, and of a part of the operator's kernels. */
#define TIER_MOVE(name) TIER_JOIN(tier_##name##_v, TIER_BYTES)
#define TIER_PART(name) TIER_JOIN(TIER_OWN(name), TIER_JOIN(_v, TIER_BYTES))
#define TIER_VECTOR TIER_MOVE(vector)
#define TIER_INDICES TIER_MOVE(indices)

/* clang has marked what it may fuse in an operator before any pragma of ours, and fuses all of that wherever the
 * instruction set can. AVX-512 can, so unless the rest of the program can too, it would round differently. */
#if defined(__clang__) && !defined(__FMA__) && !defined(TIER_STRICT_FLOAT_FLAGS)
#define TIER_WIDEST_BYTES 32
#else
#define TIER_WIDEST_BYTES 64
#endif

#define TIER_VECTORS_IF(condition, bytes)                                                                              \
  (TIER_OWN(suits_vectors) && (condition) ? &TIER_JOIN(TIER_OWN(vectors), TIER_JOIN(_v, bytes)) : NULL)

/* The operator's items on it. */
#define TIER_CPU_ITEM TIER_OWN(item)
#define TIER_IN_ANY_ORDER (TIER_OWN(commutes) && TIER_OWN(regroups))
#define TIER_PADS ((bool)TIER_OWN(cpu_pads))
#define TIER_PACK TIER_PART(pack)
#define TIER_WORD_SIZE ((int)TIER_OWN(cpu_word)) /* bytes */
#define TIER_WORDS ((int)TIER_OWN(cpu_words))
#define TIER_LANES ((int)TIER_PART(lanes))
#define TIER_LANE_BITS ((int)TIER_PART(lane_bits))

#define TIER_PACKS ((int)TIER_PART(packs))
#define TIER_PACK_BITS ((int)TIER_PART(pack_bits))

/* A loop over an item's words, unrolled before the compiler has to analyse it: there are thousands. */
#define TIER_AT_WORD(index, ...)                                                                                       \
  if ((index) < TIER_WORDS) {                                                                                          \
    enum { w = (index) < TIER_WORDS ? (index) : 0 };                                                                   \
    __VA_ARGS__;                                                                                                       \
  }
#define TIER_EACH_WORD(...)                                                                                            \
  do {                                                                                                                 \
    TIER_AT_WORD(0, __VA_ARGS__)                                                                                       \
    TIER_AT_WORD(1, __VA_ARGS__) TIER_AT_WORD(2, __VA_ARGS__) TIER_AT_WORD(3, __VA_ARGS__)                             \
  } while (0)

/* Among the bits of a carry's count, stands for the initial value, which is joined last. */
#define TIER_INIT_BIT ((uint64_t)1 << 63)

TIER_HOST int64_t tier_within(int64_t x, int64_t low, int64_t high) { return x < low ? low : x > high ? high : x; }

/* Hides a value from the compiler, which would else step all that a rare branch derives from it through the hot loop.
 */
TIER_HOST int64_t tier_conceal(int64_t value) {
  __asm__ volatile("" : "+r"(value));
  return value;
}

/* How the inputs of several packs lie. */
typedef enum tier_cpu_way {
  TIER_CPU_IN_LINE, /* one after another */
  TIER_CPU_BY_LIST, /* the same, but each TIER_CPU_PIECE bytes at an offset of their own */
  TIER_CPU_BY_ROWS  /* each pack's at an offset of its own */
} tier_cpu_way;

/* Where those of pack v lie, if each has `bytes`. */
TIER_HOST const char *tier_cpu_piece(tier_cpu_way way, const char *from, const int64_t *offsets, int v, int bytes) {
  if (way == TIER_CPU_BY_LIST) return from + offsets[v * bytes / TIER_CPU_PIECE] + v * bytes % TIER_CPU_PIECE;
  return from + (way == TIER_CPU_BY_ROWS ? offsets[v] : (int64_t)v * bytes);
}

typedef uint16_t __attribute__((may_alias, aligned(1))) tier_word16;
typedef uint32_t __attribute__((may_alias, aligned(1))) tier_word32;
typedef uint64_t __attribute__((may_alias, aligned(1))) tier_word64;

#define TIER_WORD_AT(words, index)                                                                                     \
  (TIER_WORD_SIZE == 8 ? ((const tier_word64 *)(words))[index] : ((const tier_word32 *)(words))[index])
#define TIER_SET_WORD(words, index, value)                                                                             \
  (TIER_WORD_SIZE == 8 ? (void)(((tier_word64 *)(words))[index] = (value))                                             \
                       : (void)(((tier_word32 *)(words))[index] = (uint32_t)(value)))

#define TIER_BYTES 16
#include "moves.h"
#undef TIER_BYTES
#ifdef __x86_64__
#define TIER_BYTES 32
#include "moves.h"
#undef TIER_BYTES
#define TIER_BYTES 64
#include "moves.h"
#undef TIER_BYTES
#endif

#endif
