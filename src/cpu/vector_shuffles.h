/* The shuffles for one width of lane. vector.h includes this once for each.
 * They are on floats whatever the lanes hold, because x86 has its best shuffles for those. */
#define TIER_WORDS TIER_JOIN(tier_words, TIER_WIDTH)
#define TIER_SHUFFLE(pattern)                                                                                          \
  __builtin_shufflevector(a, b, TIER_JOIN(TIER_##pattern##_, TIER_JOIN(TIER_LANES, TIER_WIDTH)))

typedef TIER_NUMBER TIER_WORDS __attribute__((vector_size(TIER_VECTOR_BYTES)));

/* The left or the right children of the pairs in a and b. */
TIER_INLINE TIER_WORDS TIER_JOIN(tier_unzip, TIER_WIDTH)(int stage, bool right, TIER_WORDS a, TIER_WORDS b) {
#if TIER_VECTOR_BYTES == 32
  if (stage == TIER_JOIN(TIER_STAGES, TIER_WIDTH) - 1)
    return right ? TIER_SHUFFLE(HIGH_HALVES) : TIER_SHUFFLE(LOW_HALVES);
  if (stage != TIER_IN_ORDER) return right ? TIER_SHUFFLE(HALF_RIGHTS) : TIER_SHUFFLE(HALF_LEFTS);
#endif
  (void)stage;
  return right ? TIER_SHUFFLE(RIGHTS) : TIER_SHUFFLE(LEFTS);
}

/* The inverse: the first or the second vector of pairs, from left children a and right children b. */
TIER_INLINE TIER_WORDS TIER_JOIN(tier_zip, TIER_WIDTH)(int stage, bool second, TIER_WORDS a, TIER_WORDS b) {
#if TIER_VECTOR_BYTES == 32
  if (stage == TIER_JOIN(TIER_STAGES, TIER_WIDTH) - 1)
    return second ? TIER_SHUFFLE(HIGH_HALVES) : TIER_SHUFFLE(LOW_HALVES);
  return second ? TIER_SHUFFLE(HALF_SECONDS) : TIER_SHUFFLE(HALF_FIRSTS);
#else
  (void)stage;
  return second ? TIER_SHUFFLE(SECONDS) : TIER_SHUFFLE(FIRSTS);
#endif
}

#undef TIER_WORDS
#undef TIER_SHUFFLE
#undef TIER_WIDTH
#undef TIER_NUMBER
