/* Template: how a piece learns the blocks of the pieces before it.
 *
 * Each piece publishes its total. Totals form tiers: 32 of one tier make one of the next, which the
 * last of the 32 publishes. A piece then reads at most 31 totals from each tier, the digits of its
 * index in base 32, and no piece waits for another's prefix. The latest few totals of tier 1 would
 * come late, by a second trip through memory, so a piece makes those from tier 0 for itself.
 *
 * A total travels as 32-bit words, each beside the launch's tag, so it needs no fence and no clearing. */

enum { TIER_OWN(words) = (sizeof(TIER_TYPE) + 3) / 4 };

/* In shared memory. */
typedef struct {
  TIER_TYPE blocks[32];                   /* of the pieces before this one, by level */
  TIER_TYPE recent[TIER_LOOK_BACK_TEAMS]; /* totals of tier 1, from the piece's own backwards */
} TIER_OWN(earlier);

/* The place of a segment's total number `index` in a tier: that of the tile that closes it. */
TIER_DEVICE uint64_t *TIER_OWN(total_at)(const tier_chain *chain, int tier, uint32_t index) {
  int shift = TIER_FAN_LEVEL * tier;
  uint32_t place = tier_totals_before(chain->tiles, tier) + ((chain->first_tile + (1U << shift) - 1) >> shift) + index;
  return chain->totals + (size_t)place * TIER_OWN(words);
}

TIER_DEVICE void TIER_OWN(post_total)(uint64_t *at, uint32_t tag, TIER_TYPE total) {
  uint32_t words[TIER_OWN(words)] = {0};
  __builtin_memcpy(words, &total, sizeof total);
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_OWN(words); i++) tier_store_relaxed(at + i, (uint64_t)tag << 32 | words[i]);
}

TIER_DEVICE void TIER_OWN(publish)(const tier_chain *chain, int tier, TIER_TYPE total) {
  TIER_OWN(post_total)(TIER_OWN(total_at)(chain, tier, chain->index >> TIER_FAN_LEVEL * tier), chain->tag, total);
}

TIER_DEVICE TIER_TYPE TIER_OWN(await_total)(const uint64_t *at, uint32_t tag) {
  uint32_t words[TIER_OWN(words)];
  for (;;) {
    bool complete = true;
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_OWN(words); i++) {
      uint64_t word = tier_load_relaxed(at + i);
      words[i] = (uint32_t)word;
      complete &= word >> 32 == tag;
    }
    if (complete) break;
    tier_pause();
  }
  TIER_TYPE total;
  __builtin_memcpy(&total, words, sizeof total);
  return total;
}

/* In the first `count` lanes of a team, the totals of a tier that start `back` whole fans before the piece's own. */
TIER_DEVICE TIER_TYPE TIER_OWN(await_fan)(const tier_chain *chain, int tier, int back, int count, TIER_TYPE otherwise) {
  int rank = tier_thread() % TIER_FAN;
  if (rank >= count) return otherwise;
  uint32_t first = (chain->index >> TIER_FAN_LEVEL * tier & -(uint32_t)TIER_FAN) - (uint32_t)(back * TIER_FAN);
  return TIER_OWN(await_total)(TIER_OWN(total_at)(chain, tier, first + (uint32_t)rank), chain->tag);
}

/* Leaves a block for each bit of `wanted`, which is the piece's index or its low digits. All threads
 * call it, and it ends with a barrier. It takes a round for tier 0, and rounds for the tiers above:
 *
 *   team       0           1                      2           3
 *   round 0    own fan     the fan before         the next    the next
 *   round 1                tier 1                 tier 2      tier 3
 *   round 2    tier 4      ... */
TIER_DEVICE void TIER_OWN(gather_blocks)(const tier_chain *chain, TIER_OWN(earlier) * earlier, uint32_t wanted,
                                         bool is_urgent, TIER_TYPE total) {
  tier_group lanes = tier_group_of_lanes(TIER_HERE, tier_lane() & -TIER_FAN, TIER_FAN, TIER_FAN);
  int team = tier_thread() / TIER_FAN;
  int recent = is_urgent ? tier_clamp(tier_digit(wanted, 1), 0, TIER_LOOK_BACK_TEAMS - 1) : 0;
  /* The older totals are there already, so they are read while the newer ones are on their way. */
  TIER_TYPE older = total;
  if (team) older = TIER_OWN(await_fan)(chain, team, 0, tier_digit(wanted, team) - (team == 1 ? recent : 0), total);
  int highest = tier_highest_lane(wanted) / TIER_FAN_LEVEL;
  TIER_NO_UNROLL
  for (int round = 0; round <= (highest ? 1 + highest / TIER_LOOK_BACK_TEAMS : 0); round++) {
    int tier = round ? TIER_LOOK_BACK_TEAMS * (round - 1) + team : 0;
    int back = round ? 0 : team;
    int count = back ? TIER_FAN * (back <= recent) : round && !tier ? 0 : tier_digit(wanted, tier);
    TIER_TYPE item = round == 1 ? older : TIER_OWN(await_fan)(chain, tier, back, count, total);
    if (tier == 1 && lanes.rank < count && lanes.rank >= count - recent) item = earlier->recent[count - lanes.rank];
    /* The first tier closes at once, or each fan of pieces would wait for the last. */
    bool closes = !round && count == TIER_FAN - 1 && !chain->is_last;
    tier_wave_barrier(lanes.members); /* lanes that left their waits apart would take each shuffle the slow way */
    TIER_OWN(warp_tree) tree;
    TIER_OWN(warp_climb)(tier_group_first(lanes, count + closes), item, &tree);
    if (count == TIER_FAN && lanes.rank == TIER_FAN - 1) earlier->recent[back] = tree.own;
    if (lanes.rank == count) {
      if (closes) TIER_OWN(publish)(chain, 1, tree.own);
      TIER_GPU_UNROLL
      for (int k = 0; k < TIER_FAN_LEVEL; k++)
        if (count >> k & 1) earlier->blocks[TIER_FAN_LEVEL * tier + k] = tree.left[k];
    }
    tier_block_barrier();
  }
}

/* Appends the blocks at the set bits of `levels`, largest first. */
TIER_DEVICE TIER_PREFIX TIER_OWN(append_blocks)(TIER_PREFIX prefix, const TIER_TYPE *blocks, uint32_t levels) {
  TIER_NO_UNROLL
  while (levels) {
    int level = tier_highest_lane(levels);
    prefix = TIER_OWN(append)(prefix, blocks[level]);
    levels ^= 1U << level;
  }
  return prefix;
}

typedef struct {
  TIER_PREFIX before;
  TIER_TYPE closed; /* for a whole piece: the aligned block that it closes, and the prefix after that */
  TIER_TYPE after;
} TIER_OWN(surroundings);

/* All threads call it, and `earlier` may lie where their last tree did. `first` is the prefix before the
 * segment. In a reduce, only the last piece gets its prefixes. */
TIER_DEVICE TIER_OWN(surroundings)
    TIER_OWN(look_back)(const tier_chain *chain, TIER_OWN(earlier) * earlier, TIER_PREFIX first, TIER_TYPE total) {
  if (!chain->is_last && tier_thread() == 0) TIER_OWN(publish)(chain, 0, total);
  int merged = tier_lowest_lane(~chain->index);
  bool needs_prefix = chain->scans || chain->is_last;
  if (!needs_prefix) merged -= merged % TIER_FAN_LEVEL;
  uint32_t lower = (1U << merged) - 1;
  uint32_t wanted = needs_prefix ? chain->index : lower;
  if (wanted) {
    tier_block_barrier();
    TIER_OWN(gather_blocks)(chain, earlier, wanted, needs_prefix, total);
  }

  TIER_OWN(surroundings) found = {first, total, total};
  TIER_NO_UNROLL
  for (int level = 1; level <= merged && chain->is_whole; level++) {
    found.closed = TIER_COMBINE(earlier->blocks[level - 1], found.closed);
    if (level > TIER_FAN_LEVEL && level % TIER_FAN_LEVEL == 0 && !chain->is_last && tier_thread() == 0)
      TIER_OWN(publish)(chain, level / TIER_FAN_LEVEL, found.closed);
  }
  if (!needs_prefix) return found;
  found.before = TIER_OWN(append_blocks)(found.before, earlier->blocks, wanted & ~lower);
  if (chain->is_whole) found.after = TIER_OWN(append)(found.before, found.closed).value;
  found.before = TIER_OWN(append_blocks)(found.before, earlier->blocks, lower);
  return found;
}
