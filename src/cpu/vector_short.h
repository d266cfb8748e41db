/* Short scans, as a part of vector_template.h. They have no tiles to set up: each vector is scanned
 * by itself, as the lanes of a warp are, and the binary counter holds vectors whose lanes are all equal. */

/* The lanes of v whose number has `bit`, and neutral items in the others. */
TIER_INLINE VECTOR TIER_OWN(where_set)(int bit, VECTOR v) {
  typedef __typeof__(v != (VECTOR){0}) masks;
  masks mask;
  TIER_UNROLL
  for (int lane = 0; lane < LANES; lane++) mask[lane] = lane & bit ? -1 : 0;
  return (VECTOR)((mask & (masks)v) | (~mask & (masks)TIER_OWN(splat)(TIER_NEUTRAL)));
}

/* Scans fewer than 2^TIER_SHORT_LEVEL vectors, and returns the prefix after them. `last_block` receives the total of
 * their last aligned block. */
TIER_OUTLINE TIER_TYPE TIER_OWN(scan_vectors)(TIER_TYPE start, const TIER_TYPE *x, TIER_TYPE *y, int64_t vectors,
                                              bool exclusive, TIER_TYPE *last_block) {
  VECTOR blocks[TIER_SHORT_LEVEL], prefixes[TIER_SHORT_LEVEL]; /* each block, and the prefix before it */
  VECTOR prefix = TIER_OWN(splat)(start);
  for (int64_t i = 0; i < vectors; i++) {
    VECTOR total = TIER_OWN(load)(x, i), before = prefix, siblings[DEPTH];
    TIER_UNROLL
    for (int stage = 0; stage < DEPTH; stage++) {
      siblings[stage] = PERMUTE(swap, 1 << stage, total);
      total = TIER_OWN(lanewise)(total, siblings[stage]);
    }
    TIER_UNROLL
    for (int stage = DEPTH - 1; stage >= 0; stage--)
      before = TIER_OWN(lanewise)(before, TIER_OWN(where_set)(1 << stage, siblings[stage]));

    int level = 0;
    for (; i >> level & 1; level++) {
      total = TIER_OWN(lanewise)(blocks[level], total);
      prefix = prefixes[level];
    }
    blocks[level] = total;
    *last_block = total[0];
    prefixes[level] = prefix;
    prefix = TIER_OWN(lanewise)(prefix, total);
    VECTOR after = (VECTOR)TIER_JOIN(tier_shift, TIER_WIDTH)((WORDS)before, (WORDS)prefix);
    TIER_OWN(store)(y, i, TIER_OWN(outputs)(exclusive ? before : after));
  }
  return prefix[0];
}

/* As scalar_scan, for fewer items than two groups. */
TIER_INLINE void TIER_OWN(ragged_scan)(tier_carry *carry, int unit, const TIER_TYPE *x, TIER_TYPE *y, int64_t count,
                                       bool exclusive) {
  enum { FEWEST = 16 }; /* items in a block that is worth vectors */
  const TIER_TYPE *slots = carry->slots;
  for (int64_t part; count; count -= part, x += part, y += part) {
    int level = tier_block_level(carry->count >> unit, count);
    part = (int64_t)1 << level;
    if (part < FEWEST) {
      part = FEWEST - (carry->count >> unit) % FEWEST;
      if (part > count) part = count;
      TIER_OWN(scalar_scan)(carry, unit, x, y, part, exclusive);
      continue;
    }
    TIER_TYPE total = TIER_NEUTRAL;
    TIER_OWN(scan_vectors)(slots[tier_prefix_slot(carry->count)], x, y, part / LANES, exclusive, &total);
    TIER_OWN(push)(carry, unit + level, total);
    if (!exclusive) y[part - 1] = TIER_OWN(output)(slots[tier_prefix_slot(carry->count)]);
  }
}
