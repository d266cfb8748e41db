/* The largest of some numbers of TIER_WIDTH bits, which fill a vector at least. isa_fold.c includes this for each
 * width, with TIER_NUMBER where that width has a float. Reading a number twice changes no maximum, so the last
 * vector overlaps the one before it. */
#define NAMED(name) TIER_JOIN(name, TIER_WIDTH)
#define INTEGER TIER_JOIN(TIER_JOIN(int, TIER_WIDTH), _t)
#define INTEGERS NAMED(integers)
#define LANES_OF NAMED(lanes)
#define LANES (8 * TIER_VECTOR_BYTES / TIER_WIDTH)

typedef INTEGER INTEGERS __attribute__((vector_size(TIER_VECTOR_BYTES)));

typedef union LANES_OF {
  INTEGERS vector;
  INTEGER integers[LANES];
#ifdef TIER_NUMBER
  NAMED(tier_words) float_vector;
  TIER_NUMBER floats[LANES];
#endif
} LANES_OF;

TIER_INLINE INTEGERS NAMED(flipped)(const char *in, uint64_t flip) { return (INTEGERS)load(in) ^ (INTEGER)flip; }

TIER_INLINE INTEGERS NAMED(larger_integers)(INTEGERS a, INTEGERS b) {
  LANES_OF left = {a}, right = {b};
#pragma omp simd simdlen(LANES)
  for (int i = 0; i < LANES; i++)
    left.integers[i] = (INTEGER)(left.integers[i] > right.integers[i] ? left.integers[i] : right.integers[i]);
  return left.vector;
}

TIER_INLINE INTEGER NAMED(largest_lane)(INTEGERS v) {
  LANES_OF all = {v};
  INTEGER largest = v[0];
  for (int i = 0; i < LANES; i++) largest = (INTEGER)(largest > all.integers[i] ? largest : all.integers[i]);
  return largest;
}

/* The bits of the number that is the largest signed integer once `flip` is inverted in it. */
static uint64_t NAMED(pick_integer)(const char *in, int64_t bytes, uint64_t flip, bool prefetch) {
  INTEGERS last = NAMED(flipped)(in + bytes - TIER_VECTOR_BYTES, flip);
  INTEGERS best[WAYS] = {last, last, last, last};
  for (; bytes >= STEP; bytes -= STEP, in += STEP) {
    if (prefetch) tier_read_ahead(in, STEP);
    TIER_UNROLL
    for (ptrdiff_t i = 0; i < WAYS; i++)
      best[i] = NAMED(larger_integers)(best[i], NAMED(flipped)(in + i * TIER_VECTOR_BYTES, flip));
  }
  INTEGERS all =
      NAMED(larger_integers)(NAMED(larger_integers)(best[0], best[1]), NAMED(larger_integers)(best[2], best[3]));
  for (; bytes > TIER_VECTOR_BYTES; bytes -= TIER_VECTOR_BYTES, in += TIER_VECTOR_BYTES)
    all = NAMED(larger_integers)(all, NAMED(flipped)(in, flip));
  return ((uint64_t)NAMED(largest_lane)(all) ^ flip) & (UINT64_MAX >> (64 - TIER_WIDTH));
}

#ifdef TIER_NUMBER

/* Keeps `best` where `other` is a NaN or equal, as one instruction of x86 does. */
TIER_INLINE INTEGERS NAMED(larger_floats)(INTEGERS best, INTEGERS other) {
  NAMED(tier_words) kept = (NAMED(tier_words))best, next = (NAMED(tier_words))other;
  TIER_HOLD(kept);
  TIER_HOLD(next);
  LANES_OF left = {.float_vector = kept}, right = {.float_vector = next};
#pragma omp simd simdlen(LANES)
  for (int i = 0; i < LANES; i++) left.floats[i] = right.floats[i] > left.floats[i] ? right.floats[i] : left.floats[i];
  return left.vector;
}

TIER_INLINE INTEGERS NAMED(either_is_nan)(INTEGERS a, INTEGERS b) {
  LANES_OF left = {a}, right = {b}, masks;
#pragma omp simd simdlen(LANES)
  for (int i = 0; i < LANES; i++) masks.integers[i] = __builtin_isunordered(left.floats[i], right.floats[i]) ? -1 : 0;
  return masks.vector;
}

/* The bits of the number that is the largest float once `flip` is inverted in it. NaNs are skipped, and noted.
 * Of equal zeros it gives either, and with nothing but NaNs it gives the losing infinity. */
static uint64_t NAMED(pick_float)(const char *in, int64_t bytes, uint64_t flip, bool prefetch, bool *has_nan) {
  INTEGERS last = NAMED(flipped)(in + bytes - TIER_VECTOR_BYTES, flip);
  INTEGERS nans = NAMED(either_is_nan)(last, last);
  last = NAMED(larger_floats)((INTEGERS){0} + (INTEGER)NAMED(tier_bits_f)(-INFINITY), last);
  INTEGERS best[WAYS] = {last, last, last, last};
  for (; bytes >= STEP; bytes -= STEP, in += STEP) {
    if (prefetch) tier_read_ahead(in, STEP);
    INTEGERS next[WAYS];
    TIER_UNROLL
    for (ptrdiff_t i = 0; i < WAYS; i++) {
      next[i] = NAMED(flipped)(in + i * TIER_VECTOR_BYTES, flip);
      best[i] = NAMED(larger_floats)(best[i], next[i]);
    }
    nans |= NAMED(either_is_nan)(next[0], next[1]) | NAMED(either_is_nan)(next[2], next[3]);
  }
  INTEGERS all = NAMED(larger_floats)(NAMED(larger_floats)(best[0], best[1]), NAMED(larger_floats)(best[2], best[3]));
  for (; bytes > TIER_VECTOR_BYTES; bytes -= TIER_VECTOR_BYTES, in += TIER_VECTOR_BYTES) {
    INTEGERS next = NAMED(flipped)(in, flip);
    all = NAMED(larger_floats)(all, next);
    nans |= NAMED(either_is_nan)(next, next);
  }
  *has_nan = across_words(OR, (words)nans) != 0;

  /* No NaN is left, so keys order the lanes, and an integer maximum may be taken in any order. */
  INTEGER key = NAMED(largest_lane)(all ^ ((all < 0) & (INTEGER)(UINT64_MAX >> (65 - TIER_WIDTH))));
  return NAMED(tier_bits_f)(NAMED(tier_from_key_f)(key)) ^ flip;
}

#endif

#undef NAMED
#undef INTEGER
#undef INTEGERS
#undef LANES_OF
#undef LANES
#undef TIER_WIDTH
#undef TIER_NUMBER
