/* The steps of convert.h that read the same for both widths. It includes this once for each. */
#define TIER_WORDS(name) TIER_JOIN(tier_##name, TIER_WORD_BITS)
#define TIER_FLOATS(name) TIER_JOIN(tier_##name##_f, TIER_WORD_BITS)

/* `lift` repeats form->lift or form->lower, so that a loop can have it as a constant. */
TIER_INLINE TIER_WORD TIER_WORDS(lift)(const tier_form *form, int lift, TIER_WORD number) {
  if (lift == TIER_LIFT_INTEGER) return number ^ (TIER_WORD)form->flip;
  if (lift == TIER_LIFT_FLOAT) return number;
  TIER_NUMBER x = TIER_FLOATS(from_bits)(number);
  if (lift == TIER_LIFT_SKIP_NAN) return TIER_FLOATS(is_nan)(x) ? 0 : number;
  if (lift == TIER_LIFT_RANK && x == 0) x = 0;
  TIER_WORD key = (TIER_WORD)TIER_FLOATS(key)(x) ^ (TIER_WORD)form->flip;
  TIER_WORD nan_key = (TIER_WORD)form->nan_key;
  return TIER_FLOATS(is_nan)(x) ? nan_key : key;
}

TIER_INLINE TIER_WORD TIER_WORDS(lower)(const tier_form *form, int lift, TIER_WORD word) {
  if (lift == TIER_LIFT_INTEGER) return word ^ (TIER_WORD)form->flip;
  if (lift == TIER_LIFT_NONE) return word;
  /* Both values of nan_key are the keys of NaNs. */
  TIER_NUMBER x = lift == TIER_LIFT_KEY ? TIER_FLOATS(from_key)((TIER_SIGNED_WORD)(word ^ (TIER_WORD)form->flip))
                                        : TIER_FLOATS(from_bits)(word);
  return TIER_FLOATS(bits)(TIER_FLOATS(canonical)(x));
}

/* A sum divided by its count, which stays exact beyond 2^24. */
TIER_INLINE TIER_WORD TIER_WORDS(average)(TIER_WORD sum, int64_t count) {
  return TIER_FLOATS(bits)((TIER_NUMBER)((double)TIER_FLOATS(from_bits)(sum) / (double)count));
}

#undef TIER_WORDS
#undef TIER_FLOATS
#undef TIER_WORD_BITS
#undef TIER_WORD
#undef TIER_SIGNED_WORD
#undef TIER_NUMBER
