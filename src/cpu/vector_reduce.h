/* Totals of aligned blocks, as a part of vector_numbers.h.
 *
 * Most cores read two distant streams from RAM a fifth faster than one, so a large block is read as twins. */

TIER_INLINE VECTOR TIER_OWN(root)(const void *group) {
  VECTOR nodes[RADIX];
  TIER_OWN(load_nodes)(STAGES, group, nodes);
  return TIER_OWN(up)(STAGES, nodes, false, NULL);
}

/* The totals of LANES neighbouring blocks of 2^level items, up to level STAGES. */
TIER_INLINE VECTOR TIER_OWN(few_totals)(const void *nodes, int level) {
  if (level == 0) return TIER_OWN(load)(nodes, 0);
  if (level == STAGES) return TIER_OWN(root)(nodes);
  VECTOR left = TIER_OWN(pairs)(TIER_OWN(load)(nodes, 0), TIER_OWN(load)(nodes, 1));
  return level == 1 ? left : TIER_OWN(pairs)(left, TIER_OWN(pairs)(TIER_OWN(load)(nodes, 2), TIER_OWN(load)(nodes, 3)));
}

/* The same up to level 2 * STAGES. */
TIER_OUTLINE VECTOR TIER_OWN(totals)(const TIER_TYPE *x, int level, bool prefetch) {
  VECTOR roots[RADIX];
  const void *nodes = x;
  if (level >= STAGES) {
    level -= STAGES;
    for (int g = 0; g < 1 << level; g++, x += GROUP) {
      if (prefetch) tier_read_ahead(x, GROUP_BYTES);
      roots[g] = TIER_OWN(root)(x);
    }
    nodes = roots;
  }
  return TIER_OWN(few_totals)(nodes, level);
}

#ifdef TIER_CANONICAL

/* The totals of LANES blocks of 2^level items at x, and of as many at x + apart. The level is at least 2 * STAGES. */
TIER_OUTLINE void TIER_OWN(twin_totals)(const TIER_TYPE *x, int64_t apart, int level, bool prefetch, VECTOR totals[2]) {
  if (level > 2 * STAGES) {
    VECTOR rest[2];
    TIER_OWN(twin_totals)(x, apart, level - 1, prefetch, totals);
    TIER_OWN(twin_totals)(x + ((int64_t)LANES << (level - 1)), apart, level - 1, prefetch, rest);
    for (int twin = 0; twin < 2; twin++) totals[twin] = TIER_OWN(pairs)(totals[twin], rest[twin]);
    return;
  }
  VECTOR roots[2][RADIX];
  for (int g = 0; g < RADIX; g++, x += GROUP) {
    TIER_UNROLL
    for (int twin = 0; twin < 2; twin++) {
      if (prefetch) tier_read_ahead(x + twin * apart, GROUP_BYTES);
      roots[twin][g] = TIER_OWN(root)(x + twin * apart);
    }
  }
  for (int twin = 0; twin < 2; twin++) totals[twin] = TIER_OWN(root)(roots[twin]);
}

/* A vector whose tree is that of LANES << level items. */
static VECTOR TIER_OWN(shrink)(const TIER_TYPE *x, int level, bool prefetch) {
  if (level <= 2 * STAGES) return TIER_OWN(totals)(x, level, prefetch);
  int64_t half = (int64_t)LANES << (level - 1);
  VECTOR halves[2];
  if (half * (int64_t)sizeof *x <= TIER_TWIN_BYTES) {
    TIER_OWN(twin_totals)(x, half, level - 1, prefetch, halves);
  } else {
    halves[0] = TIER_OWN(shrink)(x, level - 1, prefetch);
    halves[1] = TIER_OWN(shrink)(x + half, level - 1, prefetch);
  }
  return TIER_OWN(pairs)(halves[0], halves[1]);
}

/* As shrink, from the first item to the last. */
static VECTOR TIER_OWN(shrink_plainly)(const TIER_TYPE *x, int level) {
  if (level <= 2 * STAGES) return TIER_OWN(totals)(x, level, false);
  VECTOR left = TIER_OWN(shrink_plainly)(x, level - 1);
  return TIER_OWN(pairs)(left, TIER_OWN(shrink_plainly)(x + ((int64_t)LANES << (level - 1)), level - 1));
}

#else

/* Integers give the same bits in any order, so they need no shuffles. */
static VECTOR TIER_OWN(shrink)(const TIER_TYPE *x, int level, bool prefetch) {
  enum { WAYS = 4 }; /* running totals, which hide an operation's latency */
  VECTOR total = TIER_OWN(splat)(TIER_NEUTRAL);
  int64_t vectors = (int64_t)1 << level;
  if (vectors <= WAYS) {
    for (int i = 0; i < vectors; i++) total = TIER_OWN(lanewise)(total, TIER_OWN(load)(x, i));
    return total;
  }
  int64_t apart = vectors / 2 < TIER_TWIN_BYTES / TIER_VECTOR_BYTES ? vectors / 2 : TIER_TWIN_BYTES / TIER_VECTOR_BYTES;
  prefetch = prefetch && !tier_reads_plainly(vectors * TIER_VECTOR_BYTES);
  VECTOR ways[WAYS] = {total, total, total, total};
  for (; vectors; vectors -= 2 * apart, x += apart * LANES)
    for (const TIER_TYPE *end = x + apart * LANES; x < end; x += (ptrdiff_t)WAYS * LANES) {
      if (prefetch) tier_read_ahead(x, WAYS * TIER_VECTOR_BYTES);
      if (prefetch) tier_read_ahead(x + apart * LANES, WAYS * TIER_VECTOR_BYTES);
      TIER_UNROLL
      for (int i = 0; i < WAYS; i++)
        ways[i] = TIER_OWN(lanewise)(ways[i], TIER_OWN(lanewise)(TIER_OWN(load)(x, i), TIER_OWN(load)(x, apart + i)));
    }
  return TIER_OWN(lanewise)(TIER_OWN(lanewise)(ways[0], ways[1]), TIER_OWN(lanewise)(ways[2], ways[3]));
}

#endif

/* As shrink, with no call for a few vectors. */
TIER_INLINE VECTOR TIER_OWN(shrink_any)(const TIER_TYPE *x, int level, bool prefetch) {
#ifdef TIER_CANONICAL
  if (level <= STAGES) return TIER_OWN(few_totals)(x, level);
  if (level <= 2 * STAGES) return TIER_OWN(totals)(x, level, prefetch);
  if (prefetch && tier_reads_plainly((int64_t)TIER_VECTOR_BYTES << level)) return TIER_OWN(shrink_plainly)(x, level);
#endif
  return TIER_OWN(shrink)(x, level, prefetch);
}

TIER_INLINE TIER_TYPE TIER_OWN(total_by_vectors)(const TIER_TYPE *x, int level, bool prefetch) {
  VECTOR v = TIER_OWN(shrink_any)(x, level - DEPTH, prefetch);
  TIER_UNROLL
  for (int stage = 0; stage < DEPTH; stage++) v = TIER_OWN(lanewise)(v, PERMUTE(swap, 1 << stage, v));
  return v[0];
}

/* The total of a block of 2^level items. */
TIER_OUTLINE TIER_TYPE TIER_OWN(total)(const TIER_TYPE *x, int level, bool prefetch) {
  return level < TIER_VECTOR_LEVEL ? TIER_OWN(short_total)(x, level) : TIER_OWN(total_by_vectors)(x, level, prefetch);
}

static void TIER_OWN(reduce)(const tier_cpu_kernel *kernel, tier_carry *carry, const void *in, int64_t count,
                             bool prefetch) {
  (void)kernel;
  for (int64_t i = 0; i < count;) {
    int level = tier_block_level(carry->count, count - i);
    TIER_OWN(push)(carry, level, TIER_OWN(total)((const TIER_TYPE *)in + i, level, prefetch));
    i += (int64_t)1 << level;
  }
}
