/* Keeps a user's float operator from giving other bits at each place where it is inlined. By default, compilers fuse
 * a*b + c into one rounding wherever they happen to see it.
 *
 *   TIER_UNFUSED       before a function that calls the operator, or a kernel that it is inlined into; not `inline`
 *   tier_sealed(x)     around an item on its way to the operator, and around the operator's result
 *   tier_renewed(x)    around each operand, the left one first, straight before the operator
 *
 * GCC fuses after inlining, as the outermost function's options say, so the attribute is enough. clang fuses as it
 * parses, so the pragma below must come before the operator, and lasts to the end of the file. nvcc has no such
 * means, and under hipcc the pragma would slow all of a file's kernels. There these two make every call round alike,
 * and only --fmad=false or -ffp-contract=off stops fusing inside the operator. */
#ifndef TIERFOLD_DETAIL_UNFUSED_H
#define TIERFOLD_DETAIL_UNFUSED_H

#include "compiler.h"

#if defined(TIER_NVCC) || defined(__HIP__)
#define TIER_UNFUSED

/* Passes each 32-bit word of a value through `map`. */
template <class T, class Map> static __device__ __forceinline__ T tier_wordwise(T value, Map map) {
  constexpr int count = (sizeof(T) + 3) / 4;
  uint32_t words[count] = {};
  __builtin_memcpy(words, &value, sizeof value);
  TIER_UNROLL
  for (int i = 0; i < count; i++) words[i] = map(words[i]);
  __builtin_memcpy((void *)&value, words, sizeof value);
  return value;
}

/* ptxas fuses across an empty asm, but not across a permutation that moves nothing. It costs an instruction a word. */
template <class T> static __device__ __forceinline__ T tier_sealed(T value) {
  return tier_wordwise(value, [](uint32_t word) {
#if defined(TIER_PTX)
    asm("prmt.b32 %0, %0, %0, 0x3210;" : "+r"(word));
#elif defined(__HIP_DEVICE_COMPILE__)
    asm("" : "+v"(word));
#endif
    return word;
  });
}

/* Which product of a*b + c*d is fused depends on the order in which the operands came to be. This sets it, for free. */
template <class T> static __device__ __forceinline__ T tier_renewed(T value) {
  return tier_wordwise(value, [](uint32_t word) {
#if defined(TIER_PTX)
    asm volatile("/* renewed %0 */" : "+r"(word));
#elif defined(__HIP_DEVICE_COMPILE__)
    asm volatile("" : "+v"(word));
#endif
    return word;
  });
}

#else
#define tier_sealed(value) (value)
#define tier_renewed(value) (value)

#ifdef __clang__
#pragma clang fp contract(off)
#define TIER_UNFUSED
#else
/* GCC 12 fuses a complex product when it vectorises straight-line code, whatever fp-contract says. */
#define TIER_UNFUSED __attribute__((optimize("fp-contract=off", "no-tree-slp-vectorize"), flatten, noinline))
#endif
#endif

#endif
