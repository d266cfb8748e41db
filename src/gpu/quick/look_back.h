/* Template: how the quick kernels read other blocks' totals. It is the method of kernels/gpu/look_back.h, and its
 * scratch. With a neutral item and a limit on the tiles, it takes one trip to memory and one barrier: each team reads
 * one tier. */

/* In shared memory: the blocks of the tiles before this one, by level, and neutral items at the other levels. */
typedef struct {
  alignas(TIER_CHUNK) TIER_TYPE blocks[TIER_QUICK_LEVELS];
} TIER_OWN(tile_blocks);

/* Replaces item i with the total at places[i], if bit i of `wanted` is set. `count` is a constant. A team's lanes call
 * it together and leave it together, or each of their next shuffles would go the slow way. */
TIER_DEVICE void TIER_OWN(await_totals)(const uint64_t *const *places, unsigned wanted, int count, uint32_t tag,
                                        TIER_TYPE *items) {
  uint32_t words[TIER_RECENT_FANS + 1][TIER_OWN(words)], tags[TIER_RECENT_FANS + 1][TIER_OWN(words)];
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) {
    __builtin_memcpy(words[i], &items[i], sizeof *items);
    TIER_GPU_UNROLL
    for (int j = 0; j < TIER_OWN(words); j++) tags[i][j] = tag - (wanted >> i & 1);
  }
  for (;;) {
    bool is_missing = false;
    TIER_GPU_UNROLL
    for (int k = 0; k < count * TIER_OWN(words); k++) {
      const int i = k / TIER_OWN(words), j = k % TIER_OWN(words);
      uint64_t word = (uint64_t)tags[i][j] << 32 | words[i][j];
      if (tags[i][j] != tag) word = tier_load_relaxed(places[i] + j);
      words[i][j] = (uint32_t)word;
      tags[i][j] = (uint32_t)(word >> 32);
    }
    TIER_GPU_UNROLL
    for (int k = 0; k < count * TIER_OWN(words); k++)
      is_missing |= tags[k / TIER_OWN(words)][k % TIER_OWN(words)] != tag;
    if (!tier_ballot(tier_team().members, is_missing)) break;
    tier_pause();
  }
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) __builtin_memcpy(&items[i], words[i], sizeof *items);
}

/* The total of block `index` if that is wanted, or else `otherwise`. */
TIER_DEVICE TIER_TYPE TIER_OWN(await_block)(const tier_quick_args *args, tier_ticket ticket, int index, bool wanted,
                                            TIER_TYPE otherwise) {
  const uint64_t *place = TIER_OWN(quick_total)(args, index);
  TIER_OWN(await_totals)(&place, wanted, 1, ticket.epoch + 1, &otherwise);
  return otherwise;
}

#ifdef TIER_NEUTRAL
TIER_DEVICE uint64_t *TIER_OWN(tier_total)(const tier_quick_chain *chain, int tier, uint32_t index) {
  return chain->totals + (size_t)(tier_totals_before(chain->tiles, tier) + index) * TIER_OWN(words);
}

/* In each lane of tier 1's team, the total of the fan with its rank. The latest few would come late, by a second trip
 * through memory, so the team makes those from tier 0. */
TIER_DEVICE TIER_TYPE TIER_OWN(await_fans)(const tier_quick_chain *chain, int count) {
  const int rank = tier_team().rank, oldest = count - TIER_RECENT_FANS;
  const uint32_t first = (chain->index >> TIER_FAN_LEVEL) - (uint32_t)count;
  const uint64_t *places[TIER_RECENT_FANS + 1];
  TIER_TYPE items[TIER_RECENT_FANS + 1];
  unsigned wanted = (unsigned)(rank < oldest) << TIER_RECENT_FANS;
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_RECENT_FANS; i++) {
    int fan = oldest + ((i - oldest) & (TIER_RECENT_FANS - 1)); /* so that its lane is among those that get step i */
    places[i] = TIER_OWN(tier_total)(chain, 0, (first + (uint32_t)tier_max_i32(fan, 0)) * TIER_FAN + (uint32_t)rank);
    items[i] = TIER_NEUTRAL;
    wanted |= (unsigned)(fan >= 0) << i;
  }
  places[TIER_RECENT_FANS] = TIER_OWN(tier_total)(chain, 1, first + (uint32_t)rank);
  items[TIER_RECENT_FANS] = TIER_NEUTRAL;
  TIER_OWN(await_totals)(places, wanted, TIER_RECENT_FANS + 1, chain->tag, items);
  TIER_TYPE recent = TIER_OWN(step_totals)(items, TIER_RECENT_FANS);
  return rank < oldest ? items[TIER_RECENT_FANS] : recent;
}

/* Publishes the tile's total, and returns the prefixes around the tile. All threads call it. */
TIER_DEVICE TIER_OWN(around) TIER_OWN(quick_look_back)(const tier_quick_args *args, const tier_quick_chain *chain,
                                                       TIER_OWN(tile_blocks) * shared, int tier, TIER_TYPE total) {
  const tier_group team = tier_team();
  const bool publishes = chain->index + 1 < chain->tiles;
  const uint32_t own = chain->index >> TIER_FAN_LEVEL * tier;
  const int count = (int)(own % TIER_FAN);
  if (publishes && !tier_thread()) TIER_OWN(post_total)(TIER_OWN(tier_total)(chain, 0, own), chain->tag, total);
  TIER_TYPE item = total;
  if (tier == 1) {
    item = TIER_OWN(await_fans)(chain, count);
  } else if (count) {
    const uint64_t *place = TIER_OWN(tier_total)(chain, tier, own - (uint32_t)count + (uint32_t)team.rank);
    TIER_OWN(await_totals)(&place, team.rank < count, 1, chain->tag, &item);
  }
  TIER_OWN(warp_tree) tree;
  TIER_OWN(warp_climb)(team, item, &tree);
  if (team.rank == count) {
    /* The first tier closes at once, or each fan of tiles would wait for the last. */
    if (publishes && !tier && count == TIER_FAN - 1)
      TIER_OWN(post_total)(TIER_OWN(tier_total)(chain, 1, own / TIER_FAN), chain->tag, tree.own);
    TIER_GPU_UNROLL
    for (int k = 0; k < TIER_FAN_LEVEL; k++)
      shared->blocks[TIER_FAN_LEVEL * tier + k] = count >> k & 1 ? tree.left[k] : TIER_NEUTRAL;
  }
  tier_block_barrier();

  const int merged = tier_lowest_lane(~chain->index);
  TIER_NO_UNROLL
  for (int level = 1; level <= merged; level++) {
    total = TIER_COMBINE(shared->blocks[level - 1], total);
    if (level > TIER_FAN_LEVEL && level % TIER_FAN_LEVEL == 0 && publishes && !tier_thread()) TIER_OWN(post_total)
    (TIER_OWN(tier_total)(chain, level / TIER_FAN_LEVEL, chain->index >> level), chain->tag, total);
  }
  TIER_TYPE prefix = TIER_OWN(quick_first)(args), before_merged = prefix;
  TIER_GPU_UNROLL
  for (int level = TIER_QUICK_LEVELS - 1; level >= 0; level--) {
    prefix = TIER_COMBINE(prefix, shared->blocks[level]);
    before_merged = level >= merged ? prefix : before_merged;
  }
  TIER_OWN(around) found = {prefix, TIER_COMBINE(before_merged, total), prefix};
  return found;
}
#endif
