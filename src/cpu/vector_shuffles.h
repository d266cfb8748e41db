/* The shuffles for one width of lane. vector.h includes this once for each.
 * They are on floats whatever the lanes hold, because x86 has its best shuffles for those. */
#define TIER_WORDS TIER_JOIN(tier_words, TIER_WIDTH)
#define TIER_SHUFFLE(pattern) __builtin_shufflevector(a, b, TIER_JOIN(TIER_##pattern##_, TIER_COUNT))
#define TIER_MASKS TIER_JOIN(tier_masks, TIER_WIDTH)
#define TIER_COUNT TIER_JOIN(TIER_LANES, TIER_WIDTH)
#define TIER_BY(formula, d) __builtin_shufflevector(a, b, TIER_JOIN(TIER_EACH_, TIER_COUNT)(formula, d))
#define TIER_BY_BIT(formula)                                                                                           \
  (bit == 1   ? TIER_BY(formula, 1)                                                                                    \
   : bit == 2 ? TIER_BY(formula, 2)                                                                                    \
   : bit == 4 ? TIER_BY(formula, 4)                                                                                    \
              : TIER_BY(formula, 8))
#define TIER_NEXT(lane, d) ((lane) + (d))
#define TIER_SWAPPED(lane, d) (((lane) ^ (d)) & (TIER_COUNT - 1))
#define TIER_ROTATED(lane, d) (((lane) - (d)) & (TIER_COUNT - 1))
#define TIER_WITH_NEXT(lane, d) ((lane) % 2 ? TIER_COUNT + ((lane) / 2 + (d) + 1) % TIER_COUNT : (lane) / 2 + (d))
#define TIER_MIXED(lane, d) ((lane) + ((lane) & (d) ? TIER_COUNT : 0))
#define TIER_MEETING_STAGE (TIER_WIDTH == 32 ? 2 : 1)

typedef TIER_NUMBER TIER_WORDS __attribute__((vector_size(TIER_VECTOR_BYTES)));
typedef TIER_JOIN(TIER_JOIN(int, TIER_WIDTH), _t) TIER_MASKS __attribute__((vector_size(TIER_VECTOR_BYTES)));

/* The left or the right children of the pairs in a and b. */
TIER_INLINE TIER_WORDS TIER_JOIN(tier_unzip, TIER_WIDTH)(int stage, bool right, TIER_WORDS a, TIER_WORDS b) {
#if TIER_VECTOR_BYTES == 32
  if (stage == TIER_MEETING_STAGE) return right ? TIER_SHUFFLE(HIGH_HALVES) : TIER_SHUFFLE(LOW_HALVES);
  return right ? TIER_SHUFFLE(HALF_RIGHTS) : TIER_SHUFFLE(HALF_LEFTS);
#else
  (void)stage;
  return right ? TIER_SHUFFLE(RIGHTS) : TIER_SHUFFLE(LEFTS);
#endif
}

/* Puts the root of so many stages in order, or `back` as those stages left it. */
TIER_INLINE TIER_WORDS TIER_JOIN(tier_order, TIER_WIDTH)(int stages, bool back, TIER_WORDS a) {
#if TIER_VECTOR_BYTES == 32
  typedef double quarters __attribute__((vector_size(TIER_VECTOR_BYTES)));
  const int apart = stages % (TIER_MEETING_STAGE + 1); /* stages since the halves last met */
  if (apart == 1) return (TIER_WORDS)__builtin_shufflevector((quarters)a, (quarters)a, 0, 2, 1, 3);
#if TIER_WIDTH == 32
  if (apart == 2)
    return back ? __builtin_shufflevector(a, a, 0, 2, 4, 6, 1, 3, 5, 7)
                : __builtin_shufflevector(a, a, 0, 4, 1, 5, 2, 6, 3, 7);
#endif
#endif
  (void)stages, (void)back;
  return a;
}

/* The inverse of unzip: the first or the second vector of pairs, from left children a and right children b. */
TIER_INLINE TIER_WORDS TIER_JOIN(tier_zip, TIER_WIDTH)(int stage, bool second, TIER_WORDS a, TIER_WORDS b) {
#if TIER_VECTOR_BYTES == 32
  if (stage == TIER_MEETING_STAGE) return second ? TIER_SHUFFLE(HIGH_HALVES) : TIER_SHUFFLE(LOW_HALVES);
  return second ? TIER_SHUFFLE(HALF_SECONDS) : TIER_SHUFFLE(HALF_FIRSTS);
#else
  (void)stage;
  return second ? TIER_SHUFFLE(SECONDS) : TIER_SHUFFLE(FIRSTS);
#endif
}

/* As zip, but a lane of a is followed by the next lane of b; and its last by the first. Only for AVX-512. */
TIER_INLINE TIER_WORDS TIER_JOIN(tier_zip_with_next, TIER_WIDTH)(int stage, bool second, TIER_WORDS a, TIER_WORDS b) {
  (void)stage;
  return second ? TIER_BY(TIER_WITH_NEXT, TIER_COUNT / 2) : TIER_BY(TIER_WITH_NEXT, 0);
}

/* As unzip, for a group whose pairs may each come in either order. */
TIER_INLINE TIER_WORDS TIER_JOIN(tier_split, TIER_WIDTH)(int stage, bool other, TIER_WORDS a, TIER_WORDS b) {
#if TIER_VECTOR_BYTES == 64
  if (stage == 0) return other ? TIER_SHUFFLE(CROSSES0) : TIER_SHUFFLE(STAYS0);
  if (stage == 1) return other ? TIER_SHUFFLE(CROSSES1) : TIER_SHUFFLE(STAYS1);
  return other ? TIER_SHUFFLE(LATER) : TIER_SHUFFLE(EARLIER);
#else
  return TIER_JOIN(tier_unzip, TIER_WIDTH)(stage, other, a, b);
#endif
}

/* All lanes of a but the first, and then the first of b. */
TIER_INLINE TIER_WORDS TIER_JOIN(tier_shift, TIER_WIDTH)(TIER_WORDS a, TIER_WORDS b) { return TIER_BY(TIER_NEXT, 1); }

/* Swaps the lanes whose numbers differ only in `bit`. */
TIER_INLINE TIER_WORDS TIER_JOIN(tier_swap, TIER_WIDTH)(int bit, TIER_WORDS a) {
  TIER_WORDS b = a;
  return TIER_BY_BIT(TIER_SWAPPED);
}

/* Moves each lane up by `bit` places, and the last ones to the start. */
TIER_INLINE TIER_WORDS TIER_JOIN(tier_rotate, TIER_WIDTH)(int bit, TIER_WORDS a) {
  TIER_WORDS b = a;
  return TIER_BY_BIT(TIER_ROTATED);
}

/* The lanes of b whose number has `bit`, and the others of a. */
TIER_INLINE TIER_WORDS TIER_JOIN(tier_mix, TIER_WIDTH)(int bit, TIER_WORDS a, TIER_WORDS b) {
#if defined(__x86_64__) && TIER_VECTOR_BYTES != 32 /* where the compiler would take shuffles for it */
  const TIER_MASKS has_bit = ((TIER_MASKS){TIER_JOIN(TIER_EACH_, TIER_COUNT)(TIER_NEXT, 0)} & bit) != 0;
  return (TIER_WORDS)((has_bit & (TIER_MASKS)b) | (~has_bit & (TIER_MASKS)a));
#else
  return TIER_BY_BIT(TIER_MIXED);
#endif
}

#include "cpu/vector_widen.h"

#undef TIER_WORDS
#undef TIER_SHUFFLE
#undef TIER_MASKS
#undef TIER_COUNT
#undef TIER_BY
#undef TIER_BY_BIT
#undef TIER_NEXT
#undef TIER_SWAPPED
#undef TIER_ROTATED
#undef TIER_WITH_NEXT
#undef TIER_MIXED
#undef TIER_MEETING_STAGE
#undef TIER_WIDTH
#undef TIER_NUMBER
