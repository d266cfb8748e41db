/* Template: the state that is carried from tile to tile of a longer array. */

/* A binary counter. Its members are private. */
typedef struct {
  int64_t position;
  bool has_init;
  TIER_TYPE init, total;
  TIER_TYPE blocks[63]; /* one for each set bit of `position` */
} TIER_NAMED(carry);

/* Joins the blocks of the first `position` items to each item, nearest first. */
TIER_CALL void TIER_NAMED(prepend_blocks)(const TIER_TYPE *blocks, int64_t position, TIER_TYPE *items, int count,
                                          int valid) {
  for (; position; position &= position - 1)
    TIER_NAMED(prepend)(false, blocks[tier_low_bit(position)], items, count, valid);
}

/* Adds a block of 2^level items, at a position that is a multiple of that. It writes only the block of a clear bit.
 * A last block that is cut short goes in as if it were whole. Returns the total of all items so far. */
TIER_CALL TIER_TYPE TIER_NAMED(push_block)(TIER_TYPE *blocks, int64_t position, int level, TIER_TYPE block) {
  for (; position >> level & 1; level++) block = TIER_NAMED(combine)(blocks[level], block);
  blocks[level] = block;
  TIER_NAMED(prepend_blocks)(blocks, position >> level << level, &block, 1, 1);
  return block;
}

/* One thread moves the carry on to `position`, where the items so far have this total. */
TIER_CALL void TIER_NAMED(carry_reach)(TIER_NAMED(carry) * carry, int64_t position, TIER_TYPE total) {
  carry->position = position;
  carry->total = carry->has_init ? TIER_NAMED(combine)(carry->init, total) : total;
}
