/* The tree on vectors, for one operator on plain numbers. cpu_template.h includes this.
 *
 * A group of RADIX vectors goes up to one vector, whose lanes are the totals of RADIX items each.
 * A scan keeps the left children on the way, scans those totals as a shorter array, and comes down. */
#define VECTOR TIER_OWN(vector)
#define WORDS TIER_JOIN(tier_words, TIER_WIDTH)
#define LANES TIER_JOIN(TIER_LANES, TIER_WIDTH)
#define STAGES TIER_JOIN(TIER_STAGES, TIER_WIDTH)
#define RADIX (1 << STAGES)
#define GROUP ((ptrdiff_t)RADIX * LANES)
#define UNZIP(stage, right, a, b) (VECTOR) TIER_JOIN(tier_unzip, TIER_WIDTH)(stage, right, (WORDS)(a), (WORDS)(b))
#define ZIP(stage, second, a, b) (VECTOR) TIER_JOIN(tier_zip, TIER_WIDTH)(stage, second, (WORDS)(a), (WORDS)(b))

typedef TIER_TYPE VECTOR __attribute__((vector_size(TIER_VECTOR_BYTES)));

TIER_INLINE VECTOR TIER_OWN(load)(const void *items, ptrdiff_t index) {
  VECTOR v;
  memcpy(&v, (const char *)items + index * TIER_VECTOR_BYTES, sizeof v);
  return v;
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
  TIER_TYPE left[LANES], right[LANES];
  memcpy(left, &a, sizeof a);
  memcpy(right, &b, sizeof b);
#pragma omp simd simdlen(LANES)
  for (int i = 0; i < LANES; i++) left[i] = TIER_OPERATOR(left[i], right[i]);
  return TIER_OWN(load)(left, 0);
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
  for (int64_t i = 0; i < count / LANES; i++) {
    VECTOR both = TIER_OWN(lanewise)(TIER_OWN(load)(left, i), TIER_OWN(load)(right, i));
    memcpy((char *)out + i * TIER_VECTOR_BYTES, &both, sizeof both);
  }
  return count & -LANES;
}

/* The totals of the neighbouring pairs in a and b, in order. */
TIER_INLINE VECTOR TIER_OWN(pairs)(VECTOR a, VECTOR b) {
  return TIER_OWN(lanewise)(UNZIP(TIER_IN_ORDER, false, a, b), UNZIP(TIER_IN_ORDER, true, a, b));
}

/* Folds a group. `lefts`, unless NULL, receives the left children as a heap: the root's at 1. */
TIER_INLINE VECTOR TIER_OWN(up)(const void *group, VECTOR *lefts) {
  VECTOR nodes[RADIX];
  TIER_UNROLL
  for (int i = 0; i < RADIX; i++) nodes[i] = TIER_OWN(load)(group, i);
  TIER_UNROLL
  for (int stage = 0; stage < STAGES; stage++) {
    ptrdiff_t parents = RADIX >> (stage + 1);
    TIER_UNROLL
    for (ptrdiff_t i = 0; i < parents; i++) {
      VECTOR left = UNZIP(stage, false, nodes[2 * i], nodes[2 * i + 1]);
      if (lefts) lefts[parents + i] = left;
      nodes[i] = TIER_OWN(lanewise)(left, UNZIP(stage, true, nodes[2 * i], nodes[2 * i + 1]));
    }
  }
  return nodes[0];
}

/* Writes a group's outputs, from the prefixes before and after each lane of its root. A node's
 * left child ends where its right child begins, so both kinds of scan take one operation a node. */
TIER_INLINE void TIER_OWN(down)(const TIER_TYPE *prefixes, const VECTOR *lefts, TIER_TYPE *y, bool exclusive) {
  VECTOR before[RADIX] = {TIER_OWN(load)(prefixes, 0)};
  VECTOR after[RADIX] = {TIER_OWN(load)(prefixes + 1, 0)};
  TIER_UNROLL
  for (int stage = STAGES - 1; stage >= 0; stage--) {
    ptrdiff_t parents = RADIX >> (stage + 1);
    TIER_UNROLL
    for (ptrdiff_t i = parents - 1; i >= 0; i--) {
      VECTOR middle = TIER_OWN(lanewise)(before[i], lefts[parents + i]);
      before[2 * i + 1] = ZIP(stage, true, before[i], middle);
      before[2 * i] = ZIP(stage, false, before[i], middle);
      after[2 * i + 1] = ZIP(stage, true, middle, after[i]);
      after[2 * i] = ZIP(stage, false, middle, after[i]);
    }
  }
  TIER_UNROLL
  for (ptrdiff_t i = 0; i < RADIX; i++) {
    VECTOR result = TIER_OWN(outputs)(exclusive ? before[i] : after[i]);
    memcpy(y + i * LANES, &result, sizeof result);
  }
}

/* As `totals` below, for x and for x + apart at once: a core reads two distant streams from RAM a
 * fifth faster than one. `level` is at least 2 * STAGES. */
static void TIER_OWN(twin_totals)(const TIER_TYPE *x, int64_t apart, int level, VECTOR totals[2]) {
  if (level > 2 * STAGES) {
    VECTOR rest[2];
    TIER_OWN(twin_totals)(x, apart, level - 1, totals);
    TIER_OWN(twin_totals)(x + ((int64_t)LANES << (level - 1)), apart, level - 1, rest);
    for (int twin = 0; twin < 2; twin++) totals[twin] = TIER_OWN(pairs)(totals[twin], rest[twin]);
    return;
  }
  VECTOR roots[2][RADIX];
  for (int g = 0; g < 2 * RADIX; g++) {
    const TIER_TYPE *group = x + (g & 1 ? apart : 0) + (g >> 1) * GROUP;
    tier_prefetch(group, TIER_REDUCE_AHEAD, RADIX * TIER_VECTOR_BYTES);
    roots[g & 1][g >> 1] = TIER_OWN(up)(group, NULL);
  }
  for (int twin = 0; twin < 2; twin++) totals[twin] = TIER_OWN(up)(roots[twin], NULL);
}

/* The totals of LANES neighbouring blocks of 2^level items. */
static VECTOR TIER_OWN(totals)(const TIER_TYPE *x, int level) {
  if (level == 0) return TIER_OWN(load)(x, 0);
  if (level == 1) return TIER_OWN(pairs)(TIER_OWN(load)(x, 0), TIER_OWN(load)(x, 1));
  if (level == STAGES) return TIER_OWN(up)(x, NULL);
  int64_t half = (int64_t)LANES << (level - 1);
  VECTOR halves[2];
  if (level > 2 * STAGES && half * (int64_t)sizeof *x <= TIER_TWIN_BYTES) {
    TIER_OWN(twin_totals)(x, half, level - 1, halves);
  } else {
    halves[0] = TIER_OWN(totals)(x, level - 1);
    halves[1] = TIER_OWN(totals)(x + half, level - 1);
  }
  return TIER_OWN(pairs)(halves[0], halves[1]);
}

static TIER_TYPE TIER_OWN(vector_total)(const TIER_TYPE *x, int level) {
  VECTOR v = TIER_OWN(totals)(x, level - tier_low_bit(LANES));
  TIER_UNROLL
  for (int lanes = LANES; lanes > 1; lanes /= 2) v = TIER_OWN(pairs)(v, v);
  return v[0];
}

/* Reduces a vector of segments at a time, if all are one block of the same short length, as the rows
 * of an array often are. Returns how many it did. */
static int64_t TIER_OWN(vector_batch)(const tier_batch *batch, const TIER_TYPE *x, TIER_TYPE *y) {
  const int64_t *bounds = batch->bounds;
  int64_t count = batch->count & -LANES;
  int64_t length = bounds[1] - bounds[0];
  if (!count || length < 1 || length > 1 << 2 * STAGES || length & (length - 1) ||
      bounds[count] - bounds[0] != count * length)
    return 0;
  int64_t differences = 0;
#pragma omp simd reduction(| : differences)
  for (int64_t s = 0; s < count; s++) differences |= bounds[s + 1] - bounds[s] - length;
  if (differences) return 0;

  VECTOR init;
  for (int lane = 0; lane < LANES; lane++) init[lane] = batch->init ? *(const TIER_TYPE *)batch->init : TIER_NEUTRAL;
  for (int64_t s = 0; s < count; s += LANES) {
    VECTOR results =
        TIER_OWN(outputs)(TIER_OWN(lanewise)(init, TIER_OWN(totals)(x + s * length, tier_low_bit(length))));
    memcpy(y + s, &results, sizeof results);
  }
  return count;
}

static void TIER_OWN(vector_scan)(tier_carry *carry, int unit, const TIER_TYPE *x, TIER_TYPE *y, int64_t count,
                                  tier_scan_mode mode);

/* To bypass the cache, results first take the place of their group's left children. They go out a
 * group later, as whole lines however the output is aligned; only a tile's two ragged ends do not. */
TIER_INLINE void TIER_OWN(down_groups)(const TIER_TYPE *prefixes, VECTOR *lefts, const TIER_TYPE *x, TIER_TYPE *y,
                                       ptrdiff_t groups, tier_scan_mode mode) {
  enum { GROUP_BYTES = RADIX * TIER_VECTOR_BYTES };
  TIER_TYPE *results = mode.bypass_cache ? (TIER_TYPE *)lefts : y;
  ptrdiff_t head = (ptrdiff_t)(-(uintptr_t)y % TIER_CACHE_LINE);
  ptrdiff_t sent = head;
  for (ptrdiff_t g = 0; g < groups; g++) {
    if (mode.prefetch) tier_prefetch(x + g * GROUP, TIER_TILE_BYTES, GROUP_BYTES);
    TIER_OWN(down)(prefixes + g * LANES, lefts + g * RADIX, results + g * GROUP, mode.exclusive);
    if (!mode.bypass_cache) continue;
    for (ptrdiff_t ready = (g + 1 < groups ? g : groups) * GROUP_BYTES; sent + TIER_CACHE_LINE <= ready;
         sent += TIER_CACHE_LINE)
      tier_store_past_cache((char *)y + sent, (const char *)results + sent);
  }
  if (!mode.bypass_cache || !head) return;
  memcpy(y, results, (size_t)head);
  memcpy((char *)y + sent, (const char *)results + sent, (size_t)(groups * GROUP_BYTES - sent));
}

static void TIER_OWN(scan_tile)(tier_carry *carry, int unit, const TIER_TYPE *x, TIER_TYPE *y, ptrdiff_t groups,
                                tier_scan_mode mode) {
  VECTOR lefts[groups * RADIX];
  alignas(TIER_VECTOR_BYTES) TIER_TYPE prefixes[groups * LANES + 1];
  if (mode.bypass_cache && (uintptr_t)y % TIER_CACHE_LINE) tier_prefetch(y + groups * GROUP, 0, 1);
  for (ptrdiff_t g = 0; g < groups; g++) {
    /* The way up only reads, so it is the time to fetch the lines that the way down will write. */
    if (mode.prefetch && !mode.bypass_cache) tier_prefetch(y + g * GROUP, 0, RADIX * TIER_VECTOR_BYTES);
    VECTOR root = TIER_OWN(up)(x + g * GROUP, lefts + g * RADIX);
    memcpy(prefixes + g * LANES, &root, sizeof root);
  }
  TIER_OWN(vector_scan)(carry, unit + STAGES, prefixes, prefixes, groups * LANES, (tier_scan_mode){true, false, false});
  prefixes[groups * LANES] = ((const TIER_TYPE *)carry->slots)[tier_prefix_slot(carry->count)];

  /* One loop for each kind of scan, with the kind as a constant. */
  if (mode.exclusive)
    TIER_OWN(down_groups)(prefixes, lefts, x, y, groups, (tier_scan_mode){true, mode.bypass_cache, mode.prefetch});
  else
    TIER_OWN(down_groups)(prefixes, lefts, x, y, groups, (tier_scan_mode){false, mode.bypass_cache, mode.prefetch});
}

/* As scalar_scan, which it uses for what lies outside whole, aligned groups. */
static void TIER_OWN(vector_scan)(tier_carry *carry, int unit, const TIER_TYPE *x, TIER_TYPE *y, int64_t count,
                                  tier_scan_mode mode) {
  const int64_t tile = TIER_TILE_BYTES / (int64_t)sizeof *x;
  int64_t done = -(carry->count >> unit) & (GROUP - 1);
  if (count - done < GROUP) {
    TIER_OWN(scalar_scan)(carry, unit, x, y, count, mode.exclusive);
    return;
  }
  if (done) TIER_OWN(scalar_scan)(carry, unit, x, y, done, mode.exclusive);

  while (count - done >= GROUP) {
    int64_t rest_of_tile = tile - ((carry->count >> unit) & (tile - 1));
    ptrdiff_t groups = (count - done < rest_of_tile ? count - done : rest_of_tile) / GROUP;
    TIER_OWN(scan_tile)(carry, unit, x + done, y + done, groups, mode);
    done += groups * GROUP;
  }
  if (mode.bypass_cache) tier_fence_stores();
  if (done < count) TIER_OWN(scalar_scan)(carry, unit, x + done, y + done, count - done, mode.exclusive);
}

#undef VECTOR
#undef WORDS
#undef LANES
#undef STAGES
#undef RADIX
#undef GROUP
#undef UNZIP
#undef ZIP
