/* Template: a block's carry, and the scan of a tile that starts and ends anywhere. */

/* A tile that is an aligned block of 2^level items in a longer array. Without a `carry` it stands alone. */
typedef struct {
  TIER_NAMED(carry) * carry;
  int level;
} TIER_NAMED(tile);

/* What a sweep gives a thread besides its items: the prefix before them, and the aggregate. */
typedef struct {
  TIER_TYPE before, aggregate;
} TIER_NAMED(ends);

TIER_CALL TIER_NAMED(tile) TIER_NAMED(tile_of)(TIER_NAMED(carry) * carry, int level) {
  TIER_NAMED(tile) tile = {carry, level};
  return tile;
}

/* One thread does this between a sweep's barriers. The blocks that the others read afterwards stay as they are. */
TIER_CALL void TIER_NAMED(push_tile)(TIER_NAMED(tile) tile, TIER_TYPE aggregate) {
  if (!tile.carry) return;
  int64_t position = tile.carry->position;
  TIER_TYPE total = TIER_NAMED(push_block)(tile.carry->blocks, position, tile.level, aggregate);
  TIER_NAMED(carry_reach)(tile.carry, position + ((int64_t)1 << tile.level), total);
}

TIER_CALL void TIER_NAMED(carry_start)(tier_block block, TIER_NAMED(carry) * carry, const TIER_TYPE *init) {
  tier_block_barrier_at(block.site, block.valid);
  if (block.rank == 0) {
    carry->position = 0;
    carry->has_init = init != NULL;
    carry->init = carry->total = init ? *init : TIER_NAMED(nothing)();
  }
  tier_block_barrier_at(block.site, block.valid);
}

TIER_CALL TIER_TYPE TIER_NAMED(carry_result)(const TIER_NAMED(carry) * carry) {
  return TIER_NAMED(result)(carry->total, carry->has_init || carry->position > 0);
}

/* The block of 2^level items that ends at `end`: in the counter, or among those that the items after it close. */
TIER_CALL TIER_TYPE TIER_NAMED(carry_block)(const TIER_NAMED(carry) * carry, const TIER_TYPE *closed, int64_t end,
                                            int level) {
  return closed && end > carry->position ? closed[end - carry->position - 1] : carry->blocks[level];
}

/* The total of the first `end` items, of which there is at least one. */
TIER_CALL TIER_TYPE TIER_NAMED(carry_prefix)(const TIER_NAMED(carry) * carry, const TIER_TYPE *closed, int64_t end) {
  TIER_TYPE total = TIER_NAMED(carry_block)(carry, closed, end, tier_low_bit(end));
  while ((end &= end - 1) != 0)
    total = TIER_NAMED(combine)(TIER_NAMED(carry_block)(carry, closed, end, tier_low_bit(end)), total);
  return total;
}

TIER_CALL TIER_TYPE TIER_NAMED(prefix_result)(const TIER_NAMED(carry) * carry, const TIER_TYPE *closed, int64_t end) {
  if (end == carry->position) return TIER_NAMED(carry_result)(carry);
  TIER_TYPE total = TIER_NAMED(carry_prefix)(carry, closed, end);
  return TIER_NAMED(result)(carry->has_init ? TIER_NAMED(combine)(carry->init, total) : total, true);
}

/* Turns the items up to `end` into the blocks that they close, one level between barriers. */
TIER_CALL void TIER_NAMED(close_blocks)(tier_block block, const TIER_NAMED(carry) * carry, TIER_TYPE *closed,
                                        int64_t end) {
  int64_t start = carry->position;
  for (int level = 1; start >> level != end >> level; level++) {
    for (int64_t i = (start >> level) + 1 + block.rank; i <= end >> level; i += block.threads) {
      TIER_TYPE left = TIER_NAMED(carry_block)(carry, closed, (2 * i - 1) << (level - 1), level - 1);
      TIER_TYPE *right = &closed[(i << level) - start - 1];
      *right = TIER_NAMED(combine)(left, *right);
    }
    tier_block_barrier_at(block.site, block.valid);
  }
}

/* One thread moves the counter on to `end`. */
TIER_CALL void TIER_NAMED(carry_advance)(TIER_NAMED(carry) * carry, const TIER_TYPE *closed, int64_t end) {
  for (int64_t at = end; at > carry->position; at &= at - 1)
    carry->blocks[tier_low_bit(at)] = closed[at - carry->position - 1];
  TIER_NAMED(carry_reach)(carry, end, TIER_NAMED(carry_prefix)(carry, NULL, end));
}

/* Threads' items need not line up with the tree here, so it is built in shared memory, a chunk at a time. */
TIER_CALL void TIER_NAMED(scan_in_shared)(tier_block block, TIER_NAMED(carry) * carry, const TIER_TYPE *items,
                                          int count, TIER_TYPE *inclusive, TIER_TYPE *exclusive) {
  enum { CHUNK = TIER_CHUNK_BYTES / sizeof(TIER_TYPE) + 1 };
  TIER_SHARED(TIER_TYPE, closed, CHUNK);
  int valid = tier_block_items(block, count), mine = block.rank * count;
  for (int done = 0; done < valid; done += CHUNK) {
    int length = tier_clamp(valid - done, 0, CHUNK), offset = mine - done;
    int64_t start = carry->position;
    for (int i = 0; i < count; i++)
      if (offset + i >= 0 && offset + i < length) closed[offset + i] = items[i];
    tier_block_barrier_at(block.site, block.valid);
    TIER_NAMED(close_blocks)(block, carry, closed, start + length);
    for (int i = 0; i < count; i++) {
      if (offset + i < 0 || offset + i >= length) continue;
      if (exclusive) exclusive[i] = TIER_NAMED(prefix_result)(carry, closed, start + offset + i);
      if (inclusive) inclusive[i] = TIER_NAMED(prefix_result)(carry, closed, start + offset + i + 1);
    }
    tier_block_barrier_at(block.site, block.valid);
    if (block.rank == 0) TIER_NAMED(carry_advance)(carry, closed, start + length);
    tier_block_barrier_at(block.site, block.valid);
  }
  TIER_TYPE total = TIER_NAMED(carry_result)(carry);
  for (int i = 0; i < count; i++) {
    if (exclusive && mine + i >= valid) exclusive[i] = total;
    if (inclusive && mine + i >= valid) inclusive[i] = total;
  }
}
