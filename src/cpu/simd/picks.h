/* Template: the largest of some numbers of TIER_WIDTH bits, which fill a vector at least. folds.c includes this for
 * each width, with TIER_NUMBER where that width has a float. Reading a number twice changes no maximum, so the last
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
} LANES_OF;

TIER_INLINE INTEGERS NAMED(flipped)(const char *in, uint64_t flip) {
  return (INTEGERS)tier_load_words(in) ^ (INTEGER)flip;
}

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
static uint64_t NAMED(pick_integer)(const char *in, int64_t bytes, uint64_t flip, tier_lead lead) {
  INTEGERS last = NAMED(flipped)(in + bytes - TIER_VECTOR_BYTES, flip);
  INTEGERS best[WAYS] = {last, last, last, last};
  for (; bytes >= STEP; bytes -= STEP, in += STEP) {
    read_ahead(lead, in);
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

/* The offset of the first number whose bits under `mask` lie in [low, high]; else `bytes`. */
static int64_t NAMED(find)(const char *in, int64_t bytes, uint64_t mask, uint64_t low, uint64_t high) {
  typedef TIER_JOIN(u, INTEGER) number;
  typedef number numbers __attribute__((vector_size(TIER_VECTOR_BYTES)));
  for (int64_t next = 0; next < bytes; next += TIER_VECTOR_BYTES) {
    const int64_t at = next < bytes - TIER_VECTOR_BYTES ? next : bytes - TIER_VECTOR_BYTES;
    const numbers above = ((numbers)tier_load_words(in + at) & (number)mask) - (number)low;
    const uint64_t found = tier_bits_of_bytes((tier_bytes)(above <= (number)(high - low)));
    if (found) return at + __builtin_ctzll(found);
  }
  return bytes;
}

#ifdef TIER_NUMBER
#define FLOATS NAMED(floats)
#define LANE_SET NAMED(lane_set)

typedef TIER_NUMBER FLOATS __attribute__((vector_size(TIER_VECTOR_BYTES)));

/* Keeps `best` where `other` is a NaN or equal, as one instruction of x86 does. */
TIER_INLINE FLOATS NAMED(better_floats)(bool least, FLOATS best, FLOATS other) {
#ifdef __x86_64__
  return least ? TIER_X86(TIER_JOIN(min_, TIER_SUFFIX))(other, best)
               : TIER_X86(TIER_JOIN(max_, TIER_SUFFIX))(other, best);
#else
  const INTEGERS wins = (INTEGERS)(least ? other < best : other > best);
  return (FLOATS)((wins & (INTEGERS)other) | (~wins & (INTEGERS)best));
#endif
}

/* Those of the lanes `clean` in which neither is a NaN. AVX-512 keeps them in a mask, with one instruction. */
#if TIER_VECTOR_BYTES == 64
#if TIER_WIDTH == 32 /* Any other type would take a trip through a general register at each step. */
typedef __mmask16 LANE_SET;
#else
typedef __mmask8 LANE_SET;
#endif

TIER_INLINE LANE_SET NAMED(without_nans)(LANE_SET clean, FLOATS a, FLOATS b) {
  return TIER_JOIN(TIER_X86(TIER_JOIN(mask_cmp_, TIER_SUFFIX)), _mask)(clean, a, b, _CMP_ORD_Q);
}

TIER_INLINE bool NAMED(lacks_a_lane)(LANE_SET set) { return set != (1 << LANES) - 1; }
#else
typedef INTEGERS LANE_SET;

TIER_INLINE LANE_SET NAMED(without_nans)(LANE_SET clean, FLOATS a, FLOATS b) {
  union {
    FLOATS vector;
    TIER_NUMBER floats[LANES];
  } left = {a}, right = {b};
  LANES_OF nans;
#pragma omp simd simdlen(LANES)
  for (int i = 0; i < LANES; i++) nans.integers[i] = __builtin_isunordered(left.floats[i], right.floats[i]) ? -1 : 0;
  return clean & ~nans.vector;
}

TIER_INLINE bool NAMED(lacks_a_lane)(LANE_SET set) { return tier_bits_of_bytes((tier_bytes)~set); }
#endif

/* The bits of the least or the largest float. NaNs are skipped, and noted. Of equal zeros it gives either, and with
 * nothing but NaNs it gives the losing infinity. */
TIER_INLINE uint64_t NAMED(pick_float_as)(bool least, const char *in, int64_t bytes, tier_lead lead, bool *has_nan) {
  FLOATS last = (FLOATS)tier_load_words(in + bytes - TIER_VECTOR_BYTES);
  LANE_SET clean = NAMED(without_nans)((LANE_SET) ~(LANE_SET){0}, last, last), also_clean = clean;
  last = NAMED(better_floats)(least, (FLOATS){0} + (TIER_NUMBER)(least ? INFINITY : -INFINITY), last);
  FLOATS best[WAYS] = {last, last, last, last};
  for (; bytes >= STEP; bytes -= STEP, in += STEP) {
    read_ahead(lead, in);
    FLOATS next[WAYS];
    TIER_UNROLL
    for (ptrdiff_t i = 0; i < WAYS; i++) {
      next[i] = (FLOATS)tier_load_words(in + i * TIER_VECTOR_BYTES);
#ifdef __x86_64__
      __asm__("" : "+v"(next[i])); /* or it would be loaded for each of its uses */
#endif
      best[i] = NAMED(better_floats)(least, best[i], next[i]);
    }
    clean = NAMED(without_nans)(clean, next[0], next[1]);
    also_clean = NAMED(without_nans)(also_clean, next[2], next[3]);
  }
  FLOATS all = NAMED(better_floats)(least, best[0], best[1]);
  all = NAMED(better_floats)(least, all, NAMED(better_floats)(least, best[2], best[3]));
  for (; bytes > TIER_VECTOR_BYTES; bytes -= TIER_VECTOR_BYTES, in += TIER_VECTOR_BYTES) {
    FLOATS next = (FLOATS)tier_load_words(in);
    all = NAMED(better_floats)(least, all, next);
    clean = NAMED(without_nans)(clean, next, next);
  }
  *has_nan = NAMED(lacks_a_lane)(clean & also_clean);
  /* With no NaN left, floats sort as these integers do. */
  const INTEGER magnitude = TIER_JOIN(TIER_JOIN(INT, TIER_WIDTH), _MAX), flip = least ? -1 : 0;
  const INTEGERS keys = (INTEGERS)all ^ ((INTEGERS)all >> (TIER_WIDTH - 1) & magnitude) ^ flip;
  return NAMED(tier_bits_f)(NAMED(tier_from_key_f)(NAMED(largest_lane)(keys) ^ flip));
}

static uint64_t NAMED(pick_float)(bool least, const char *in, int64_t bytes, tier_lead lead, bool *has_nan) {
  return least ? NAMED(pick_float_as)(true, in, bytes, lead, has_nan)
               : NAMED(pick_float_as)(false, in, bytes, lead, has_nan);
}

#undef FLOATS
#undef LANE_SET
#endif

#undef NAMED
#undef INTEGER
#undef INTEGERS
#undef LANES_OF
#undef LANES
#undef TIER_WIDTH
#undef TIER_NUMBER
#undef TIER_SUFFIX
