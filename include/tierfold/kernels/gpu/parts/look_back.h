/* Template: how a tile of a scan learns the blocks of the tiles before it, without waiting for any tile's prefix.
 *
 * Tiles are counted in a base of up to 32, and a fan is the tiles that differ in one digit. A tile publishes its total,
 * or if it is the last of a fan, the fan's, and so on upwards. For each digit of its own index it then reads that many
 * totals, with a warp to each digit, and makes from them the blocks at the digit's set bits. */

/* The latest fans' totals would come late, by a second trip through memory, so a tile makes so many itself. */
enum { TIER_OWN(recent) = TIER_OWN(words) <= 3 ? 4 : 0 };

/* Where a tile publishes its own total, or that of the largest fan that it closes. */
TIER_DEVICE int64_t TIER_OWN(slot_of)(const tier_ledger *ledger, const tier_tile *tile, int column_level,
                                      uint32_t index, bool is_fan) {
  const uint32_t number = tile->piece.first_total + index;
  return (int64_t)(is_fan ? ledger->fans + (number >> tier_fan_level(column_level)) : number) << column_level;
}

/* The total of the fan that is `back` before the tile's own, from 1 to 4, of `count` that there are. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_recent)(const tier_ledger *ledger, const tier_tile *tile, int count, int back) {
  enum { EACH = 4, LANES = TIER_WARP / EACH }; /* totals of a lane, and lanes of a fan */
  const int lane = tier_lane_in_warp();
  const bool is_real = TIER_OWN(recent) - lane / LANES <= count;
  const uint32_t index = (tile->piece.index & -(uint32_t)TIER_WARP) - (uint32_t)(EACH * (TIER_WARP - lane));
  TIER_ITEM totals[EACH], unused[TIER_WARP_LEVEL];
  TIER_OWN(await)
  (ledger, TIER_OWN(slot_of)(ledger, tile, 0, index, false), 1, tile->tag, is_real, EACH, totals, TIER_OWN(recent));
  if (is_real) TIER_OWN(total_levels)(totals, EACH, EACH, false);
  return tier_from_lane(TIER_OWN(climb)(totals[0], 0, 3, is_real ? lane : 0, unused),
                        TIER_WARP - 1 - LANES * (back - 1));
}

/* A warp lists the blocks at the set bits of the digit that starts at bit `shift` of the tile's index. */
TIER_DEVICE void TIER_OWN(read_fan)(const tier_ledger *ledger, const tier_tile *tile, int column_level, int shift,
                                    TIER_ITEM *lefts) {
  const uint32_t index = tile->piece.index;
  const int digit = tier_low_bits((int)(index >> shift), tier_fan_level(column_level));
  const int nth = tier_lane_in_warp() >> column_level, column = tier_low_bits(tier_lane_in_warp(), column_level);
  const uint32_t closer = (((index >> shift) - (uint32_t)(digit - nth - 1)) << shift) - 1;
  const int level = tier_lowest_lane((tier_mask)nth + 1); /* of the block that this lane's total closes */
  const int recent = !column_level && shift == TIER_WARP_LEVEL ? TIER_OWN(recent) : 0;
  const bool is_real = nth < digit && column < tile->lines;
  if (!digit) return;
  TIER_ITEM block, unused[TIER_WARP_LEVEL];
  TIER_OWN(await)
  (ledger, TIER_OWN(slot_of)(ledger, tile, column_level, closer, shift) + column, 0, tile->tag,
   is_real && nth < digit - recent, 1, &block, 1);
  if (recent) {
    const TIER_ITEM made = TIER_OWN(total_recent)(ledger, tile, digit, digit - nth);
    if (nth >= digit - recent) block = made;
  }
  block = TIER_OWN(climb)(block, column_level, TIER_WARP_LEVEL - column_level, is_real ? (1 << level) - 1 : 0, unused);
  if (digit >> level << level == nth + 1)
    lefts[(tier_count_lanes(index & ((1U << (shift + level)) - 1)) << column_level) + column] = block;
}

/* Publishes what later tiles need, and lists in shared memory a block for each set bit of the tile's
 * index, nearest first. All threads call it, and the first of them bring the totals of the columns. It ends with a
 * barrier. */
TIER_DEVICE void TIER_OWN(look_back)(const tier_ledger *ledger, const tier_tile *tile, int column_level, int warp,
                                     int warps, TIER_ITEM total, TIER_ITEM *lefts) {
  const uint32_t index = tile->piece.index;
  const int fan_level = tier_fan_level(column_level), column = tier_thread();
  const int trailing = tile->is_last ? 0 : tier_lowest_lane(~index), closed = trailing - trailing % fan_level;
  const bool publishes = !tile->is_last && column < tile->lines;
  /* The fans that it closes come first, since other tiles are waiting for those. */
  TIER_NO_UNROLL
  for (int low = 0, high = closed;; low = high, high = 0) {
    if (publishes) TIER_OWN(publish)
    (ledger, TIER_OWN(slot_of)(ledger, tile, column_level, index, low) + column, tile->tag,
     TIER_OWN(fold)(lefts + column, column_level, low, total));
    const int end = high ? high : tier_highest_lane(2 * index + 1);
    TIER_NO_UNROLL
    for (int shift = low + warp * fan_level; shift < end; shift += warps * fan_level)
      TIER_OWN(read_fan)(ledger, tile, column_level, shift, lefts);
    tier_block_barrier();
    if (!high) return;
  }
}
