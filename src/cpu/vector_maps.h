/* The maps of `affine`, as a part of vector_template.h. They go up and down as numbers do in vector_scan.h, with their
 * values and their factors in separate vectors. Of a prefix only the value is needed.
 *
 * No map is neutral for every other, so `absent` is a mask: all ones where there is no prefix before the first item. */
#define MAPS TIER_OWN(maps)

typedef struct MAPS {
  VECTOR values, factors;
} MAPS;

TIER_INLINE MAPS TIER_OWN(compose)(MAPS left, MAPS right) {
  return (MAPS){right.factors * left.values + right.values, right.factors * left.factors};
}

/* The prefixes after some maps, from those before them. */
TIER_INLINE VECTOR TIER_OWN(apply)(MAPS maps, VECTOR before, MASKS absent) {
  return TIER_OWN(select)(absent, maps.values, maps.factors * before + maps.values);
}

/* Adds a vector of maps, each of 2^unit items, to the carry. Gives the prefixes around each, unless `before` is NULL.
 */
TIER_INLINE void TIER_OWN(run_lanes)(tier_carry *carry, int unit, MAPS maps, MASKS absent, VECTOR *before,
                                     VECTOR *after) {
  const TIER_TYPE *slots = carry->slots;
  MAPS lefts[DEPTH];
  TIER_UNROLL
  for (int stage = 0; stage < DEPTH; stage++) {
    const int bit = 1 << stage;
    MAPS other = {PERMUTE(swap, bit, maps.values), PERMUTE(swap, bit, maps.factors)};
    lefts[stage] = (MAPS){MIX(bit, maps.values, other.values), MIX(bit, maps.factors, other.factors)};
    maps = TIER_OWN(compose)(lefts[stage],
                             (MAPS){MIX(bit, other.values, maps.values), MIX(bit, other.factors, maps.factors)});
  }
  if (before) {
    *before = TIER_OWN(splat)(absent[0] ? 0 : slots[tier_prefix_slot(carry->count)].value);
    TIER_UNROLL
    for (int stage = DEPTH - 1; stage >= 0; stage--)
      *before = MIX(1 << stage, *before,
                    TIER_OWN(apply)(lefts[stage], *before, absent & (TIER_OWN(lane_numbers)() < 2 << stage)));
  }
  TIER_OWN(push)(carry, unit + DEPTH, (TIER_TYPE){maps.values[0], maps.factors[0]});
  if (before) *after = SHIFT(*before, TIER_OWN(splat)(slots[tier_prefix_slot(carry->count)].value));
}

/* Adds 2^stages vectors of maps to the carry, and writes their outputs unless `y` is NULL. */
TIER_INLINE void TIER_OWN(run_tree)(tier_carry *carry, int stages, const NUMBER *values, const NUMBER *factors,
                                    NUMBER *y, bool exclusive) {
  MAPS nodes[RADIX], lefts[RADIX];
  const ptrdiff_t leaves = 1 << stages;
  TIER_UNROLL
  for (int i = 0; i < leaves; i++) nodes[i] = (MAPS){TIER_OWN(load)(values, i), TIER_OWN(load)(factors, i)};
  TIER_UNROLL
  for (int stage = 0; stage < stages; stage++) {
    const ptrdiff_t parents = leaves >> (stage + 1);
    TIER_UNROLL
    for (ptrdiff_t i = 0; i < parents; i++) {
      MAPS a = nodes[2 * i], b = nodes[2 * i + 1];
      MAPS right = {SHUFFLE(unzip, stage, true, a.values, b.values), SHUFFLE(unzip, stage, true, a.factors, b.factors)};
      lefts[parents + i] =
          (MAPS){SHUFFLE(unzip, stage, false, a.values, b.values), SHUFFLE(unzip, stage, false, a.factors, b.factors)};
      nodes[i] = TIER_OWN(compose)(lefts[parents + i], right);
    }
  }
  const MAPS root = {ORDER(stages, false, nodes[0].values), ORDER(stages, false, nodes[0].factors)};
  const MASKS absent = (MASKS){0} - (!carry->count && !carry->has_init);
  VECTOR before[RADIX] = {0}, after[RADIX] = {0};
  TIER_OWN(run_lanes)(carry, stages, root, absent, y ? before : NULL, after);
  if (!y) return;

  before[0] = ORDER(stages, true, before[0]);
  after[0] = ORDER(stages, true, after[0]);
  TIER_UNROLL
  for (int stage = stages - 1; stage >= 0; stage--) {
    const ptrdiff_t parents = leaves >> (stage + 1);
    TIER_UNROLL
    for (ptrdiff_t i = parents - 1; i >= 0; i--) {
      const MASKS is_first = i ? (MASKS){0} : absent & (TIER_OWN(lane_numbers)() == 0);
      VECTOR middle = TIER_OWN(apply)(lefts[parents + i], before[i], is_first);
      TIER_OWN(split_node)(stage, i, middle, before, after);
    }
  }
  if (exclusive) {
    TIER_UNROLL
    for (int i = 0; i < leaves; i++) TIER_OWN(store)(y, i, TIER_OWN(outputs)(before[i]));
  } else {
    TIER_UNROLL
    for (int i = 0; i < leaves; i++) TIER_OWN(store)(y, i, TIER_OWN(outputs)(after[i]));
  }
}

TIER_INLINE void TIER_OWN(run_one)(tier_carry *carry, TIER_TYPE map, NUMBER *y, bool exclusive) {
  TIER_OWN(push)(carry, 0, map);
  if (!y) return;
  const int64_t wanted = carry->count - exclusive; /* a push never overwrites the prefix just before it */
  const TIER_TYPE *prefix = (const TIER_TYPE *)carry->slots + tier_prefix_slot(wanted);
  *y = wanted || carry->has_init ? TIER_JOIN(tier_canonical_f, TIER_WIDTH)(prefix->value) : 0;
}

static void TIER_OWN(run_maps)(tier_carry *carry, const void *values, const void *factors, void *out, int64_t count,
                               bool exclusive) {
  tier_carry local = *carry;
  for (int64_t i = 0; i < count; i = local.count - carry->count) {
    const NUMBER *value = (const NUMBER *)values + i, *factor = (const NUMBER *)factors + i;
    NUMBER *y = out ? (NUMBER *)out + i : NULL;
    const int level = tier_block_level(local.count, count - i);
    if (level >= DEPTH + STAGES)
      TIER_OWN(run_tree)(&local, STAGES, value, factor, y, exclusive);
    else if (level >= DEPTH)
      TIER_OWN(run_tree)(&local, 0, value, factor, y, exclusive);
    else
      TIER_OWN(run_one)(&local, (TIER_TYPE){*value, *factor}, y, exclusive);
  }
  carry->count = local.count;
}

#undef MAPS
