/* The shuffles for one width of lane. vector.h includes this once for each.
 * They are on floats whatever the lanes hold, because x86 has its best shuffles for those. */
#define TIER_WORDS TIER_JOIN(tier_words, TIER_WIDTH)
#define TIER_SHUFFLE(pattern)                                                                                          \
  __builtin_shufflevector(a, b, TIER_JOIN(TIER_##pattern##_, TIER_JOIN(TIER_LANES, TIER_WIDTH)))
#define TIER_SWAPS TIER_JOIN(TIER_SWAPS_, TIER_JOIN(TIER_LANES, TIER_WIDTH))
#define TIER_MEETING_STAGE (TIER_WIDTH == 32 ? 2 : 1)

typedef TIER_NUMBER TIER_WORDS __attribute__((vector_size(TIER_VECTOR_BYTES)));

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

/* Puts the parents of a stage in order, where no other stage follows; or back again. */
TIER_INLINE TIER_WORDS TIER_JOIN(tier_order, TIER_WIDTH)(int stage, TIER_WORDS a) {
#if TIER_VECTOR_BYTES == 32
  typedef double quarters __attribute__((vector_size(TIER_VECTOR_BYTES)));
  if (stage != TIER_MEETING_STAGE) return (TIER_WORDS)__builtin_shufflevector((quarters)a, (quarters)a, 0, 2, 1, 3);
#endif
  (void)stage;
  return a;
}

TIER_INLINE TIER_WORDS TIER_JOIN(tier_shift, TIER_WIDTH)(TIER_WORDS a, TIER_WORDS b) { return TIER_SHUFFLE(NEXTS); }

/* Swaps the lanes whose numbers differ only in `bit`. */
TIER_INLINE TIER_WORDS TIER_JOIN(tier_swap, TIER_WIDTH)(int bit, TIER_WORDS a) {
  enum { LAST = TIER_JOIN(TIER_LANES, TIER_WIDTH) - 1 };
  switch (bit) {
  case 1: return __builtin_shufflevector(a, a, TIER_SWAPS(1));
  case 2: return __builtin_shufflevector(a, a, TIER_SWAPS(2 & LAST));
  case 4: return __builtin_shufflevector(a, a, TIER_SWAPS(4 & LAST));
  default: return __builtin_shufflevector(a, a, TIER_SWAPS(8 & LAST));
  }
}

/* The inverse: the first or the second vector of pairs, from left children a and right children b. */
TIER_INLINE TIER_WORDS TIER_JOIN(tier_zip, TIER_WIDTH)(int stage, bool second, TIER_WORDS a, TIER_WORDS b) {
#if TIER_VECTOR_BYTES == 32
  if (stage == TIER_MEETING_STAGE) return second ? TIER_SHUFFLE(HIGH_HALVES) : TIER_SHUFFLE(LOW_HALVES);
  return second ? TIER_SHUFFLE(HALF_SECONDS) : TIER_SHUFFLE(HALF_FIRSTS);
#else
  (void)stage;
  return second ? TIER_SHUFFLE(SECONDS) : TIER_SHUFFLE(FIRSTS);
#endif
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

#undef TIER_WORDS
#undef TIER_SHUFFLE
#undef TIER_SWAPS
#undef TIER_MEETING_STAGE
#undef TIER_WIDTH
#undef TIER_NUMBER
