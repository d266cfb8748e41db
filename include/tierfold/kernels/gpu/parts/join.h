/* Template: how the tiles of a reduce come to one total.
 *
 * Tiles are counted in a base of up to 1024, which is as many totals of each column as a block can read at once. A fan
 * is the tiles that differ in one digit. Its last tile joins it, and so on upwards, and every other tile publishes what
 * it has by then and is done. */

enum { TIER_OWN(fan_level) = TIER_WARP_LEVEL + TIER_OWN(warps_level) + TIER_OWN(awaited_level) };

/* The total of a line's `count` warps. */
TIER_DEVICE TIER_ITEM TIER_OWN(join_warps)(const TIER_ITEM *warps, int column_level, int count) {
  TIER_ITEM totals[TIER_OWN(warps)];
  TIER_GPU_UNROLL
  for (int w = 0; w < TIER_OWN(warps); w++) totals[w] = warps[(w < count ? w : 0) << column_level];
  return TIER_OWN(total_levels)(totals, TIER_OWN(warps), count, false);
}

/* Gives the first threads the totals of a tile's `lines`. Each has 2^warps_level warps, of which `count` have items. */
TIER_DEVICE TIER_ITEM TIER_OWN(join_lines)(const TIER_ITEM *warps, int column_level, int warps_level, int lines,
                                           int count) {
  const int line = tier_thread(), first = line >> column_level << warps_level;
  if (line >= lines) return TIER_OWN(blank)();
  return TIER_OWN(join_warps)(warps + (first << column_level) + tier_low_bits(line, column_level), column_level, count);
}

/* The first of this thread's totals, among those of its column in a fan. */
TIER_DEVICE int TIER_OWN(first_in_fan)(int column_level) {
  return tier_thread() >> column_level << TIER_OWN(awaited_level);
}

/* Each thread brings its share of a fan of `count` totals, and the first threads get those of the `columns`. `warps` is
 * shared memory that no thread is still reading. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_fan)(TIER_ITEM *totals, int count, int column_level, int columns,
                                          TIER_ITEM *warps) {
  const int column = tier_low_bits(tier_thread(), column_level), nth = tier_lane_in_warp() >> column_level;
  const int live = column < columns ? count - TIER_OWN(first_in_fan)(column_level) : 0,
            levels = TIER_WARP_LEVEL - column_level;
  TIER_ITEM unused[TIER_WARP_LEVEL], total = TIER_OWN(total_levels)(totals, TIER_OWN(awaited), live, false);
  total = TIER_OWN(climb)(total, column_level, levels, live > 0 ? nth : 0, unused);
  if (live > 0 && (live <= TIER_OWN(awaited) || nth + 1 == 1 << levels))
    warps[(tier_thread() >> TIER_WARP_LEVEL << column_level) + column] = total;
  tier_block_barrier();
  if (tier_thread() >= columns) return total;
  return TIER_OWN(join_warps)(warps + column, column_level, ((count - 1) >> (levels + TIER_OWN(awaited_level))) + 1);
}

/* Whether a tile waits for others. */
TIER_DEVICE bool TIER_OWN(joins_fan)(const tier_tile *tile, int column_level) {
  return tile->is_last ? tile->piece.index != 0
                       : !tier_low_bits((int)tile->piece.index + 1, TIER_OWN(fan_level) - column_level);
}

/* All threads call it where the tile joins a fan, and the first of them bring the totals of the tile's columns. Returns
 * whether they now have those of the whole segment. `own` and `warps` are shared memory. */
TIER_DEVICE bool TIER_OWN(join_tiles)(const tier_ledger *ledger, const tier_tile *tile, int column_level,
                                      TIER_ITEM *total, TIER_ITEM *own, TIER_ITEM *warps) {
  const int level = TIER_OWN(fan_level) - column_level, column = tier_low_bits(tier_thread(), column_level);
  const int first = TIER_OWN(first_in_fan)(column_level), columns = tile->lines;
  const int64_t slot = (((int64_t)tile->piece.first_total + tile->piece.index) << column_level) + column;
  int64_t apart = 1 << column_level, last = slot; /* where this tile's fan would publish, were it full */
  TIER_NO_UNROLL
  for (uint32_t rest = tile->piece.index; rest || !tile->is_last; rest >>= level, apart <<= level) {
    const int digit = tier_low_bits((int)rest, level);
    if (!tile->is_last && digit + 1 < 1 << level) {
      if (tier_thread() < columns) TIER_OWN(publish)(ledger, slot, tile->tag, *total);
      return false;
    }
    if (tier_thread() < columns) own[column] = *total;
    tier_block_barrier();
    TIER_ITEM totals[TIER_OWN(awaited)];
    TIER_OWN(await)
    (ledger, last + (first - digit) * apart, apart, tile->tag, column < columns && digit > first, digit - first, totals,
     TIER_OWN(awaited));
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_OWN(awaited); i++)
      if (first + i == digit && column < columns) totals[i] = own[column];
    *total = TIER_OWN(total_fan)(totals, digit + 1, column_level, columns, warps);
    last += ((1 << level) - 1 - digit) * apart;
  }
  return true;
}
