/* Template: the state that a block carries from tile to tile, and the scan of a tile that starts and ends anywhere.
 * block_calls.h includes it. */

/* A binary counter. Its members are private. */
typedef struct {
  int64_t position;
  TIER_NAMED(prefix) init, total;
  TIER_TYPE blocks[63]; /* one for each set bit of `position` */
} TIER_NAMED(carry);

TIER_DEVICE void TIER_NAMED(carry_start)(tier_block block, TIER_NAMED(carry) * carry, const TIER_TYPE *init) {
  tier_block_barrier_at(block.site, block.valid);
  if (block.rank == 0) {
    TIER_TYPE value;
    __builtin_memset(&value, 0, sizeof value);
    carry->position = 0;
    carry->init = carry->total = TIER_NAMED(prefix_of)(init ? *init : value, init != NULL);
  }
  tier_block_barrier_at(block.site, block.valid);
}

/* The block of 2^level items that ends at `end`: in the counter, or among those that the items after it close. */
TIER_DEVICE TIER_TYPE TIER_NAMED(carry_block)(const TIER_NAMED(carry) * carry, const TIER_TYPE *closed, int64_t end,
                                              int level) {
  return closed && end > carry->position ? closed[end - carry->position - 1] : carry->blocks[level];
}

/* `prefix`, followed by the first `end` items. */
TIER_DEVICE TIER_NAMED(prefix) TIER_NAMED(carry_prefix)(const TIER_NAMED(carry) * carry, const TIER_TYPE *closed,
                                                        TIER_NAMED(prefix) prefix, int64_t end) {
  for (int64_t done = 0; done < end;) {
    int level = tier_high_bit(end - done);
    done += (int64_t)1 << level;
    prefix = TIER_NAMED(append)(prefix, TIER_NAMED(carry_block)(carry, closed, done, level));
  }
  return prefix;
}

/* One thread adds a block whose size is a power of two that divides the position. */
TIER_DEVICE void TIER_NAMED(carry_push)(TIER_NAMED(carry) * carry, TIER_TYPE block, int size) {
  int level = tier_high_bit(size);
  for (; carry->position >> level & 1; level++) block = TIER_COMBINE(carry->blocks[level], block);
  carry->blocks[level] = block;
  carry->position += size;
  carry->total = TIER_NAMED(carry_prefix)(carry, NULL, carry->init, carry->position);
}

/* Turns the items up to `end` into the blocks that they close, one level between barriers. */
TIER_DEVICE void TIER_NAMED(close_blocks)(tier_block block, const TIER_NAMED(carry) * carry, TIER_TYPE *closed,
                                          int64_t end) {
  int64_t start = carry->position;
  for (int level = 1; start >> level != end >> level; level++) {
    for (int64_t i = (start >> level) + 1 + block.rank; i <= end >> level; i += block.threads) {
      TIER_TYPE left = TIER_NAMED(carry_block)(carry, closed, (2 * i - 1) << (level - 1), level - 1);
      TIER_TYPE *right = &closed[(i << level) - start - 1];
      *right = TIER_COMBINE(left, *right);
    }
    tier_block_barrier_at(block.site, block.valid);
  }
}

/* One thread moves the counter on to `end`. */
TIER_DEVICE void TIER_NAMED(carry_advance)(TIER_NAMED(carry) * carry, const TIER_TYPE *closed, int64_t end) {
  for (int64_t at = end; at > carry->position; at &= at - 1)
    carry->blocks[tier_high_bit(at & -at)] = closed[at - carry->position - 1];
  carry->position = end;
  carry->total = TIER_NAMED(carry_prefix)(carry, NULL, carry->init, end);
}

TIER_DEVICE TIER_TYPE TIER_NAMED(carry_result)(const TIER_NAMED(carry) * carry, const TIER_TYPE *closed, int64_t end) {
  TIER_NAMED(prefix) prefix = TIER_NAMED(carry_prefix)(carry, closed, carry->init, end);
  return TIER_NAMED(result)(prefix.value, prefix.present);
}

/* Threads' items need not line up with the tree here, so it is built in shared memory, a chunk at a time. */
TIER_DEVICE void TIER_NAMED(scan_in_shared)(tier_block block, TIER_NAMED(carry) * carry, const TIER_TYPE *items,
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
      if (exclusive) exclusive[i] = TIER_NAMED(carry_result)(carry, closed, start + offset + i);
      if (inclusive) inclusive[i] = TIER_NAMED(carry_result)(carry, closed, start + offset + i + 1);
    }
    tier_block_barrier_at(block.site, block.valid);
    if (block.rank == 0) TIER_NAMED(carry_advance)(carry, closed, start + length);
    tier_block_barrier_at(block.site, block.valid);
  }
  TIER_TYPE total = TIER_NAMED(result)(carry->total.value, carry->total.present);
  for (int i = 0; i < count; i++) {
    if (exclusive && mine + i >= valid) exclusive[i] = total;
    if (inclusive && mine + i >= valid) inclusive[i] = total;
  }
}
