/* Template: how a tile learns the blocks of the tiles before it, without waiting for any tile's prefix.
 *
 * Tiles are counted in a base of up to 32, and a fan is the tiles that differ in one digit. A tile publishes its total,
 * or if it is the last of a fan, the fan's, and so on upwards. For each digit of its own index it then reads that many
 * totals, with a warp to each digit, and makes from them the blocks at the digit's set bits. */

enum { TIER_OWN(words) = (sizeof(TIER_ITEM) + 3) / 4 };

TIER_DEVICE void TIER_OWN(publish)(const tier_ledger *ledger, int64_t slot, uint32_t tag, TIER_ITEM total) {
  uint32_t words[TIER_OWN(words)] = {0};
  __builtin_memcpy(words, (const void *)&total, sizeof total);
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_OWN(words); i++)
    tier_store_relaxed(ledger->totals + slot * TIER_OWN(words) + i, (uint64_t)tag << 32 | words[i]);
}

/* The total in a slot, for the lanes that want one. A warp calls it together and leaves it together, or each of its next
 * shuffles would go the slow way. */
TIER_DEVICE TIER_ITEM TIER_OWN(await)(const tier_ledger *ledger, int64_t slot, uint32_t tag, bool wanted) {
  uint32_t words[TIER_OWN(words)] = {0};
  for (;;) {
    if (wanted) {
      wanted = false;
      TIER_GPU_UNROLL
      for (int i = 0; i < TIER_OWN(words); i++) {
        const uint64_t word = tier_load_relaxed(ledger->totals + slot * TIER_OWN(words) + i);
        words[i] = (uint32_t)word;
        wanted |= !tier_is_published(word, tag);
      }
    }
#ifdef TF_NOWAIT
    break;
#endif
    if (!tier_vote(wanted)) break;
#ifdef TF_SLEEP
    __nanosleep(TF_SLEEP);
#endif
    tier_pause();
  }
  TIER_ITEM total;
  __builtin_memcpy((void *)&total, words, sizeof total);
  return total;
}

/* A warp lists the blocks at the set bits of the digit that starts at bit `shift` of the tile's index. */
TIER_DEVICE void TIER_OWN(read_fan)(const tier_ledger *ledger, const tier_tile *tile, int column_level, int shift,
                                    TIER_ITEM *lefts) {
  const uint32_t index = tile->piece.index;
  const int digit = (int)(index >> shift) & ((1 << tier_fan_level(column_level)) - 1);
  if (!digit) return;
  const int nth = tier_lane_in_warp() >> column_level, column = tier_lane_in_warp() & ((1 << column_level) - 1);
  const uint32_t closer = (((index >> shift) - (uint32_t)(digit - nth - 1)) << shift) - 1;
  const int64_t slot = ((int64_t)(tile->piece.first_total + closer) << column_level) + column;
  const int level = tier_lowest_lane((tier_mask)nth + 1); /* of the block that this lane's total closes */
  const bool is_real = nth < digit && column < tile->lines;
  TIER_ITEM block = TIER_OWN(await)(ledger, slot, tile->tag, is_real), unused[TIER_WARP_LEVEL];
  block = TIER_OWN(climb)(block, column_level, tier_highest_lane((tier_mask)digit), is_real ? (1 << level) - 1 : 0,
                          unused);
  if (digit >> level << level == nth + 1)
    lefts[(tier_count_lanes(index & ((1U << (shift + level)) - 1)) << column_level) + column] = block;
}

/* Publishes what later tiles need, and if `wants_all`, lists in shared memory a block for each set bit of the tile's
 * index, nearest first. All threads call it, and the first of them bring the totals of the columns. It ends with a
 * barrier. */
TIER_DEVICE void TIER_OWN(look_back)(const tier_ledger *ledger, const tier_tile *tile, int column_level, int warp, int warps,
 bool wants_all, TIER_ITEM total, TIER_ITEM *lefts) {
  const uint32_t index = tile->piece.index;
  const int fan_level = tier_fan_level(column_level);
  const int trailing = tile->is_last ? 0 : tier_lowest_lane(~index), closed = trailing - trailing % fan_level;
  const int own = warp * fan_level, column = tier_thread();
  /* The fans that it closes come first, since other tiles are waiting for those. */
  TIER_NO_UNROLL
  for (int round = !closed; round < 2; round++) {
    if (round && !tile->is_last && column < tile->lines)
      TIER_OWN(publish)(ledger, ((int64_t)(tile->piece.first_total + index) << column_level) + column, tile->tag,
                        TIER_OWN(fold)(lefts + column, column_level, closed, total));
    const int end = !round ? closed : wants_all ? tier_highest_lane(2 * index + 1) : 0;
    TIER_NO_UNROLL
    for (int shift = (round ? closed : 0) + own; shift < end; shift += warps * fan_level)
      TIER_OWN(read_fan)(ledger, tile, column_level, shift, lefts);
    tier_block_barrier();
  }
}
