/* The tree on vectors, for one operator on plain numbers. cpu_template.h includes this.
 *
 * A group of RADIX vectors goes up to one vector, whose lanes are the totals of RADIX items each.
 * All the operators here commute. */
#define VECTOR TIER_OWN(vector)
#define WORDS TIER_JOIN(tier_words, TIER_WIDTH)
#define LANES TIER_JOIN(TIER_LANES, TIER_WIDTH)
#define DEPTH ((LANES > 1) + (LANES > 2) + (LANES > 4) + (LANES > 8)) /* of the tree in one vector */
#define STAGES TIER_STAGES
#define RADIX (1 << STAGES)
#define GROUP ((ptrdiff_t)RADIX * LANES)
#define GROUP_BYTES (RADIX * TIER_VECTOR_BYTES)
#define PERMUTE(name, how, a) (VECTOR) TIER_JOIN(tier_##name, TIER_WIDTH)(how, (WORDS)(a))
#define SHUFFLE(name, stage, which, a, b)                                                                              \
  (VECTOR) TIER_JOIN(tier_##name, TIER_WIDTH)(stage, which, (WORDS)(a), (WORDS)(b))

typedef TIER_TYPE VECTOR __attribute__((vector_size(TIER_VECTOR_BYTES)));

TIER_INLINE VECTOR TIER_OWN(load)(const void *items, ptrdiff_t index) {
  VECTOR v;
  memcpy(&v, (const char *)items + index * TIER_VECTOR_BYTES, sizeof v);
  return v;
}

TIER_INLINE void TIER_OWN(store)(void *items, ptrdiff_t index, VECTOR v) {
  memcpy((char *)items + index * TIER_VECTOR_BYTES, &v, sizeof v);
}

#ifdef TIER_COSTLY
TIER_OUTLINE
#else
TIER_INLINE
#endif
VECTOR TIER_OWN(lanewise)(VECTOR a, VECTOR b) {
#ifdef TIER_INFIX
  return a TIER_INFIX b;
#else
  union {
    VECTOR vector;
    TIER_TYPE lanes[LANES];
  } left = {a}, right = {b};
#pragma omp simd simdlen(LANES)
  for (int i = 0; i < LANES; i++) left.lanes[i] = TIER_OPERATOR(left.lanes[i], right.lanes[i]);
  return left.vector;
#endif
}

TIER_INLINE VECTOR TIER_OWN(outputs)(VECTOR v) {
#ifdef TIER_CANONICAL
  __auto_type is_nan = v != v;
  __auto_type nan = TIER_JOIN(tier_key_f, TIER_WIDTH)(TIER_CANONICAL(NAN)); /* its bits, as a signed integer */
  v = (VECTOR)((is_nan & nan) | (~is_nan & (__typeof__(is_nan))v));
#endif
  return v;
}

/* Combines two rows as far as whole vectors reach, and returns how far that is. */
TIER_INLINE int64_t TIER_OWN(vector_combine)(const void *left, const void *right, void *out, int64_t count) {
  for (int64_t i = 0; i < count / LANES; i++)
    TIER_OWN(store)(out, i, TIER_OWN(lanewise)(TIER_OWN(load)(left, i), TIER_OWN(load)(right, i)));
  return count & -LANES;
}

/* The totals of the neighbouring pairs in a and b, in order. */
TIER_INLINE VECTOR TIER_OWN(pairs)(VECTOR a, VECTOR b) {
  VECTOR totals = TIER_OWN(lanewise)(SHUFFLE(unzip, 0, false, a, b), SHUFFLE(unzip, 0, true, a, b));
  return PERMUTE(order, 0, totals);
}

TIER_INLINE VECTOR TIER_OWN(splat)(TIER_TYPE x) {
  VECTOR v;
  for (int lane = 0; lane < LANES; lane++) v[lane] = x;
  return v;
}

/* Folds a group. A scan passes `lefts`, which receives the left children as a heap: the root's at 1. */
TIER_INLINE VECTOR TIER_OWN(up)(const void *group, bool scan, VECTOR *lefts) {
  VECTOR nodes[RADIX];
  TIER_UNROLL
  for (int i = 0; i < RADIX; i++) {
    nodes[i] = TIER_OWN(load)(group, i);
    TIER_HOLD(nodes[i]);
  }
  TIER_UNROLL
  for (int stage = 0; stage < STAGES; stage++) {
    ptrdiff_t parents = RADIX >> (stage + 1);
    TIER_UNROLL
    for (ptrdiff_t i = 0; i < parents; i++) {
      VECTOR a = nodes[2 * i], b = nodes[2 * i + 1];
      VECTOR left = scan ? SHUFFLE(unzip, stage, false, a, b) : SHUFFLE(split, stage, false, a, b);
      if (scan) lefts[parents + i] = left;
      nodes[i] = TIER_OWN(lanewise)(left, scan ? SHUFFLE(unzip, stage, true, a, b) : SHUFFLE(split, stage, true, a, b));
    }
  }
  return PERMUTE(order, STAGES - 1, nodes[0]);
}

#include "cpu/vector_reduce.h"
#include "cpu/vector_short.h"

#include "cpu/vector_scan.h"
#include "cpu/vector_strip.h"

#undef VECTOR
#undef WORDS
#undef LANES
#undef DEPTH
#undef STAGES
#undef RADIX
#undef GROUP
#undef GROUP_BYTES
#undef PERMUTE
#undef SHUFFLE
