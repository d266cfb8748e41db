/* Template: how the long scan takes a chunk of a stream, whose inputs are items already.
 *
 * It scans an aligned window of the stream, as if each block of the carry were its total followed by neutral items.
 * Those are never read: the first tile makes up what it and the look-back need of them. */

/* The total of an aligned range of that made-up start, which lies within one block of the carry. */
TIER_DEVICE TIER_TYPE TIER_OWN(earlier_total)(const tier_long_args *args, int64_t begin) {
  int level = tier_high_bit(begin ^ args->position);
  return begin & (((int64_t)1 << level) - 1) ? TIER_NEUTRAL : TIER_OWN(item_from)(args->blocks[level]);
}

/* The first tile posts as many totals of each tier as any tile reads. */
TIER_DEVICE void TIER_OWN(post_earlier_totals)(const tier_long_args *args, const tier_quick_chain *chain) {
  TIER_NO_UNROLL
  for (int tier = 0; chain->index >> TIER_FAN_LEVEL * tier; tier++) {
    const int own = (int)(chain->index >> TIER_FAN_LEVEL * tier);
    TIER_NO_UNROLL
    for (int index = own - 1 - tier_thread(); index >= 0 && own - index < (TIER_RECENT_FANS + 1) * TIER_FAN;
         index -= TIER_GPU_THREADS) {
      int64_t begin = ((int64_t)index << TIER_FAN_LEVEL * tier) * (TIER_LONG_TILE_BYTES / (int)sizeof(TIER_TYPE));
      TIER_TYPE total = TIER_OWN(earlier_total)(args, begin);
      TIER_OWN(post_total)(TIER_OWN(tier_total)(chain, tier, (uint32_t)index), chain->tag, total);
    }
  }
}

/* Loads a part that is not direct. */
TIER_DEVICE void TIER_OWN(load_part)(const tier_long_args *args, tier_chunk *rows, tier_part part) {
  const int size = sizeof(TIER_TYPE);
  tier_load_rows(rows, args->common.in + part.offset, part.extent, TIER_QUICK_ROW_CHUNKS);
  if (!part.extent.begin) return;
  int64_t first = args->position - part.extent.begin / size;
  TIER_NO_UNROLL
  for (int i = tier_team().rank; i * size < tier_min_i32(part.extent.begin, TIER_PART_BYTES); i += TIER_QUICK_TEAM)
    *(TIER_TYPE *)tier_byte_in_rows(rows, i * size) = TIER_OWN(earlier_total)(args, first + i);
  tier_wave_barrier(tier_team().members);
}

/* The team whose part the chunk ends in, or just before, fills in the ending. It has not scanned its rows yet. */
TIER_DEVICE void TIER_OWN(leave_ending)(const tier_long_args *args, const TIER_OWN(long_shared) * shared,
                                        tier_chunk *rows, tier_part part, TIER_TYPE row_total) {
  if (!args->ending || part.extent.end < 0 || part.extent.end == TIER_PART_BYTES) return;
  const tier_group team = tier_team();
  TIER_TYPE *ending = (TIER_TYPE *)args->ending;
  if (team.rank < TIER_QUICK_LEVELS) ending[TIER_ENDING_TILES + team.rank] = shared->earlier.blocks[team.rank];
  if (team.rank < TIER_LONG_PARTS) ending[TIER_ENDING_PARTS + team.rank] = shared->parts[team.rank];
  ending[TIER_ENDING_ROWS + team.rank] = row_total;
  if (team.rank < TIER_QUICK_ROW_CHUNKS)
    ((tier_chunk *)(ending + TIER_ENDING_ITEMS))[team.rank] =
        *tier_chunk_in_rows(rows, (part.extent.end / TIER_CHUNK & -TIER_QUICK_ROW_CHUNKS) + team.rank);
  tier_wave_barrier(team.members);
}
