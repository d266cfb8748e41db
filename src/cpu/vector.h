/* What differs between instruction sets: the width of a vector, and the shuffles that suit it.
 *
 * A tree is built from two vectors at a time. LEFTS and RIGHTS take the left and the right child of
 * each pair; FIRSTS and SECONDS put them back. */
#ifndef TIERFOLD_CPU_VECTOR_H
#define TIERFOLD_CPU_VECTOR_H

#include <tierfold/detail/compiler.h>
#include <tierfold/tierfold.h>

#if defined(__AVX512F__)
#define TIER_VECTOR_BYTES 64
#define TIER_LANES32 16
#define TIER_LANES64 8
#elif defined(__AVX2__)
#define TIER_VECTOR_BYTES 32
#define TIER_LANES32 8
#define TIER_LANES64 4
#else
#define TIER_VECTOR_BYTES 16
#define TIER_LANES32 4
#define TIER_LANES64 2
#endif

/* Whether one instruction loads a vector of narrower numbers and widens them. If not, a pass of its own is quicker. */
#define TIER_LOADS_WIDEN (TIER_VECTOR_BYTES > 16)

// clang-format off
#define TIER_LEFTS_2    0, 2
#define TIER_RIGHTS_2   1, 3
#define TIER_FIRSTS_2   0, 2
#define TIER_SECONDS_2  1, 3
#define TIER_LEFTS_4    0, 2, 4, 6
#define TIER_RIGHTS_4   1, 3, 5, 7
#define TIER_FIRSTS_4   0, 4, 1, 5
#define TIER_SECONDS_4  2, 6, 3, 7
#define TIER_LEFTS_8    0, 2, 4, 6, 8, 10, 12, 14
#define TIER_RIGHTS_8   1, 3, 5, 7, 9, 11, 13, 15
#define TIER_FIRSTS_8   0, 8, 1, 9, 2, 10, 3, 11
#define TIER_SECONDS_8  4, 12, 5, 13, 6, 14, 7, 15
#define TIER_LEFTS_16   0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
#define TIER_RIGHTS_16  1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31
#define TIER_FIRSTS_16  0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define TIER_SECONDS_16 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31

/* A pattern that is a formula f of the lane and a distance d. */
#define TIER_EACH_2(f, d)  f(0, d), f(1, d)
#define TIER_EACH_4(f, d)  TIER_EACH_2(f, d), f(2, d), f(3, d)
#define TIER_EACH_8(f, d)  TIER_EACH_4(f, d), f(4, d), f(5, d), f(6, d), f(7, d)
#define TIER_EACH_16(f, d) TIER_EACH_8(f, d), f(8, d), f(9, d), f(10, d), f(11, d), f(12, d), f(13, d), f(14, d), f(15, d)

/* AVX2 shuffles cheaply only inside each half of a vector. So the halves work on neighbouring
 * blocks, and meet once each holds one total from every vector, which leaves the lanes in order again. */
#define TIER_HALF_LEFTS_4   0, 4, 2, 6
#define TIER_HALF_RIGHTS_4  1, 5, 3, 7
#define TIER_HALF_FIRSTS_4  0, 4, 2, 6
#define TIER_HALF_SECONDS_4 1, 5, 3, 7
#define TIER_LOW_HALVES_4   0, 1, 4, 5
#define TIER_HIGH_HALVES_4  2, 3, 6, 7
#define TIER_HALF_LEFTS_8   0, 2, 8, 10, 4, 6, 12, 14
#define TIER_HALF_RIGHTS_8  1, 3, 9, 11, 5, 7, 13, 15
#define TIER_HALF_FIRSTS_8  0, 8, 1, 9, 4, 12, 5, 13
#define TIER_HALF_SECONDS_8 2, 10, 3, 11, 6, 14, 7, 15
#define TIER_LOW_HALVES_8   0, 1, 2, 3, 8, 9, 10, 11
#define TIER_HIGH_HALVES_8  4, 5, 6, 7, 12, 13, 14, 15

/* AVX-512 has one port that shuffles, and two that blend. A reduce need not tell left from right, so in its first
 * two stages one child of each pair STAYS in its lane, and only the other CROSSES over to it. The third stage takes
 * the EARLIER and the LATER halves of what that leaves, and puts the lanes in order. */
#define TIER_STAYS0_8    0, 9, 2, 11, 4, 13, 6, 15
#define TIER_CROSSES0_8  1, 8, 3, 10, 5, 12, 7, 14
#define TIER_STAYS1_8    0, 1, 10, 11, 4, 5, 14, 15
#define TIER_CROSSES1_8  2, 3, 8, 9, 6, 7, 12, 13
#define TIER_EARLIER_8   0, 1, 2, 3, 8, 9, 10, 11
#define TIER_LATER_8     4, 5, 6, 7, 12, 13, 14, 15
#define TIER_STAYS0_16   0, 17, 2, 19, 4, 21, 6, 23, 8, 25, 10, 27, 12, 29, 14, 31
#define TIER_CROSSES0_16 1, 16, 3, 18, 5, 20, 7, 22, 9, 24, 11, 26, 13, 28, 15, 30
#define TIER_STAYS1_16   0, 1, 18, 19, 4, 5, 22, 23, 8, 9, 26, 27, 12, 13, 30, 31
#define TIER_CROSSES1_16 2, 3, 16, 17, 6, 7, 20, 21, 10, 11, 24, 25, 14, 15, 28, 29
#define TIER_EARLIER_16  0, 8, 1, 9, 2, 10, 3, 11, 16, 24, 17, 25, 18, 26, 19, 27
#define TIER_LATER_16    4, 12, 5, 13, 6, 14, 7, 15, 20, 28, 21, 29, 22, 30, 23, 31
// clang-format on

/* A group is the 2^STAGES vectors that are folded into one in registers. */
enum { TIER_STAGES = 3 };

/* Makes the compiler keep a vector in a register as it is, rather than load or work it out again for each use. */
#ifdef __x86_64__
#define TIER_HOLD(vector) __asm__("" : "+v"(vector))
#else
#define TIER_HOLD(vector) __asm__("" : "+w"(vector))
#endif

/* Chooses between two addresses. The compiler can see neither what comes before nor what follows, and so has no reason
 * to branch. */
TIER_INLINE const void *tier_pick(bool first, const void *a, const void *b) {
  __asm__("" : "+r"(a));
  const void *chosen = first ? a : b;
  __asm__("" : "+r"(chosen));
  return chosen;
}

#define TIER_WIDTH 32
#define TIER_NUMBER float
#include "cpu/vector_shuffles.h"

#define TIER_WIDTH 64
#define TIER_NUMBER double
#include "cpu/vector_shuffles.h"

#endif
