/* The kernel of an operator on plain numbers, as a part of vector_template.h. All of these operators commute, and have
 * a neutral item. */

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

/* The totals of the neighbouring pairs in a and b, in order. */
TIER_INLINE VECTOR TIER_OWN(pairs)(VECTOR a, VECTOR b) {
  VECTOR totals = TIER_OWN(lanewise)(SHUFFLE(unzip, 0, false, a, b), SHUFFLE(unzip, 0, true, a, b));
  return ORDER(1, false, totals);
}

TIER_INLINE void TIER_OWN(load_nodes)(int stages, const void *group, VECTOR nodes[RADIX]) {
  const int leaves = 1 << stages;
  TIER_UNROLL
  for (int i = 0; i < leaves; i++) {
    nodes[i] = TIER_OWN(load)(group, i);
    TIER_HOLD(nodes[i]);
  }
}

TIER_INLINE void TIER_OWN(store_nodes)(int stages, void *group, const VECTOR nodes[RADIX]) {
  const int leaves = 1 << stages;
  TIER_UNROLL
  for (int i = 0; i < leaves; i++) TIER_OWN(store)(group, i, nodes[i]);
}

/* Folds 2^stages vectors to their root. A scan passes `lefts`, which receives the left children as a heap: the root's
 * at 1. */
TIER_INLINE VECTOR TIER_OWN(up)(int stages, VECTOR nodes[RADIX], bool scan, VECTOR *lefts) {
  TIER_UNROLL
  for (int stage = 0; stage < stages; stage++) {
    ptrdiff_t parents = 1 << stages >> (stage + 1);
    TIER_UNROLL
    for (ptrdiff_t i = 0; i < parents; i++) {
      VECTOR a = nodes[2 * i], b = nodes[2 * i + 1];
      VECTOR left = scan ? SHUFFLE(unzip, stage, false, a, b) : SHUFFLE(split, stage, false, a, b);
      if (scan) lefts[parents + i] = left;
      nodes[i] = TIER_OWN(lanewise)(left, scan ? SHUFFLE(unzip, stage, true, a, b) : SHUFFLE(split, stage, true, a, b));
    }
  }
  return ORDER(stages, false, nodes[0]);
}

static void TIER_OWN(combine)(const tier_cpu_kernel *kernel, const void *left, const void *right, void *out,
                              int64_t count) {
  (void)kernel;
  for (int64_t i = 0; i < count / LANES; i++)
    TIER_OWN(store)(out, i, TIER_OWN(lanewise)(TIER_OWN(load)(left, i), TIER_OWN(load)(right, i)));
  for (int64_t i = count & -LANES; i < count; i++)
    ((TIER_TYPE *)out)[i] = TIER_COMBINE(((const TIER_TYPE *)left)[i], ((const TIER_TYPE *)right)[i]);
}

#include "cpu/vector_reduce.h"
#include "cpu/vector_scan.h"
#include "cpu/vector_strip.h"

#include "cpu/vector_rows.h"

#include "cpu/vector_segments.h"

static const tier_number_kernel TIER_OWN(cpu) = {
    {TIER_OWN(combine), TIER_OWN(reduce), NULL, TIER_OWN(reduce_batch), TIER_OWN(scan_batch)},
    TIER_OWN(scan),
    TIER_OWN(run_strip),
    TIER_OWN(run_short_rows),
    TIER_OWN(reduce_whole),
    TIER_OWN(scan_whole)};
