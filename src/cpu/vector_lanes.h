/* Vectors of NUMBER, whatever the operator, as a part of vector_template.h. */

typedef NUMBER VECTOR __attribute__((vector_size(TIER_VECTOR_BYTES)));

TIER_INLINE VECTOR TIER_OWN(load)(const void *items, ptrdiff_t index) {
  VECTOR v;
  memcpy(&v, (const char *)items + index * TIER_VECTOR_BYTES, sizeof v);
  return v;
}

TIER_INLINE void TIER_OWN(store)(void *items, ptrdiff_t index, VECTOR v) {
  memcpy((char *)items + index * TIER_VECTOR_BYTES, &v, sizeof v);
}

/* Subtracting +0 keeps a -0, as adding it would not. */
TIER_INLINE VECTOR TIER_OWN(splat)(NUMBER x) { return x - (VECTOR){0}; }

TIER_INLINE MASKS TIER_OWN(lane_numbers)(void) {
  MASKS numbers;
  TIER_UNROLL
  for (int lane = 0; lane < LANES; lane++) numbers[lane] = lane;
  return numbers;
}

/* The lanes of a where the mask is set, and else those of b. */
TIER_INLINE VECTOR TIER_OWN(select)(MASKS mask, VECTOR a, VECTOR b) {
  return (VECTOR)((mask & (MASKS)a) | (~mask & (MASKS)b));
}

TIER_INLINE VECTOR TIER_OWN(outputs)(VECTOR v) {
#if defined(TIER_CANONICAL) || defined(TIER_MAPS)
  v = TIER_OWN(select)((MASKS)(v != v), TIER_OWN(splat)(TIER_JOIN(tier_nan_f, TIER_WIDTH)()), v);
#endif
  return v;
}

/* On the way down: gives the children of node i the prefixes before and after them, from the one between them. */
TIER_INLINE void TIER_OWN(split_node)(int stage, ptrdiff_t i, VECTOR middle, VECTOR *before, VECTOR *after) {
  before[2 * i + 1] = SHUFFLE(zip, stage, true, before[i], middle);
  before[2 * i] = SHUFFLE(zip, stage, false, before[i], middle);
  after[2 * i + 1] = SHUFFLE(zip, stage, true, middle, after[i]);
  after[2 * i] = SHUFFLE(zip, stage, false, middle, after[i]);
}
