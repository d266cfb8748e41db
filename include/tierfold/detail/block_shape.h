/* The threads of a block, as its collectives see them. */
#ifndef TIERFOLD_DETAIL_BLOCK_SHAPE_H
#define TIERFOLD_DETAIL_BLOCK_SHAPE_H

#include "group.h"

/* Every thread of the block makes each call, with the same `valid`. Kernels may read `threads` and `rank`. */
typedef struct tier_block {
  int threads;
  int rank;
  int valid;      /* how many items there are, from the first; INT32_MAX: as many as the threads hold */
  tier_site site; /* where it was made, for the executor's reports */
} tier_block;

/* The calling thread's block, of any shape. */
#define tier_this_block() tier_block_at(TIER_HERE, tier_block_threads(), tier_thread_rank())

/* The same for a one-dimensional block of exactly `threads` threads. A constant makes shorter code. */
#define tier_block_of(threads) tier_block_at(TIER_HERE, threads, tier_thread_index(TIER_X))

/* Only the first `valid` items count. Threads without one still make the calls, and get the results. */
#define tier_block_first(block, valid) tier_block_first_at(TIER_HERE, block, valid)

enum {
  TIER_BLOCK_LEVELS = 5,    /* of the tree over a block's waves */
  TIER_FEW_LEVELS = 3,      /* up to 8 waves, each thread builds that tree itself: more adds, one barrier fewer */
  TIER_FEW_BYTES = 16,      /* for items up to this size, beyond which it takes too many registers */
  TIER_REGISTER_LEVELS = 4, /* of the tree over one thread's items, if it is to stay in registers */
  TIER_REGISTER_ITEMS = 1 << TIER_REGISTER_LEVELS,
  TIER_RAKE_WAVES = 8, /* the first wave does the work of up to this many: beyond, the others wait too long */
  TIER_RAKE_BYTES = 8, /* for items up to this size, since shared memory holds them all twice */
  TIER_RAKE_SLOTS = TIER_RAKE_WAVES * TIER_MAX_WAVE / 32 * 36 + 4,
  TIER_CHUNK_BYTES = 4096 /* of shared memory for other tiles: more would save barriers and cost occupancy */
};

TIER_DEVICE tier_block tier_block_at(tier_site site, int threads, int rank) {
  tier_require(site, threads == tier_block_threads() && rank == tier_thread_rank(),
               "tier_block_of() was promised another shape of block");
  tier_block block = {threads, rank, INT32_MAX, site};
  return block;
}

TIER_DEVICE tier_block tier_block_first_at(tier_site site, tier_block block, int valid) {
  block.valid = tier_clamp(valid, 0, block.valid);
  block.site = site;
  return block;
}

/* How many items count, when each thread holds `count`. */
TIER_DEVICE int tier_block_items(tier_block block, int count) {
  return block.valid < block.threads * count ? block.valid : block.threads * count;
}

/* Whether there are items, and each thread's are all absent or one aligned block that registers can hold. */
TIER_DEVICE bool tier_fits_registers(tier_block block, int count) {
  int valid = tier_block_items(block, count);
  return tier_is_power_of_two(count) && count <= TIER_REGISTER_ITEMS && valid > 0 && (valid & (count - 1)) == 0;
}

/* How many whole waves `threads` threads fill. */
TIER_DEVICE int tier_whole_waves(int threads) { return (int)((unsigned)threads / (unsigned)tier_wave_size()); }

TIER_DEVICE bool tier_can_rake(tier_block block, size_t item_size) {
  return item_size <= TIER_RAKE_BYTES && block.valid >= block.threads && tier_is_power_of_two(block.threads) &&
         block.threads > tier_wave_size() && block.threads <= TIER_RAKE_WAVES * tier_wave_size();
}

/* Four unused slots after every 32 keep the lanes' 16-byte accesses out of one another's banks. */
TIER_DEVICE int tier_rake_slot(int index) { return index + (index >> 5 << 2); }

/* This thread's wave, when each thread holds one item. The tests fold away where the block's size is a constant. */
TIER_DEVICE tier_group tier_block_wave(tier_block block) {
  int wave = tier_wave_size(), start = tier_whole_waves(block.rank) * wave;
  int lanes = block.threads % wave ? tier_clamp(block.threads - start, 1, wave) : wave;
  tier_group group = tier_group_of_lanes(block.site, 0, lanes, wave);
  group.narrowed = block.valid < block.threads;
  if (group.narrowed) group.size = tier_clamp(block.valid - start, 0, lanes);
  return group;
}

#endif
