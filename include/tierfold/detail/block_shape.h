/* The threads of a block, as its collectives see them. */
#ifndef TIERFOLD_DETAIL_BLOCK_SHAPE_H
#define TIERFOLD_DETAIL_BLOCK_SHAPE_H

#include "group.h"

/* Every thread of the block makes each call, with the same `valid`. Kernels may read `threads` and `rank`. */
typedef struct tier_block {
  int threads;
  int rank;
  int valid;      /* how many items there are, from the first; INT32_MAX: as many as the threads hold */
  bool mirrored;  /* whether the operands stand in reverse order */
  tier_site site; /* where it was made, for the executor's reports */
} tier_block;

/* The calling thread's block, of any shape. */
#define tier_this_block() tier_block_at(TIER_HERE, tier_block_threads(), tier_thread_rank())

/* The same for a one-dimensional block of exactly `threads` threads. A constant makes shorter code. */
#define tier_block_of(threads) tier_block_at(TIER_HERE, threads, tier_thread_index(TIER_X))

/* Only the first `valid` items count. Threads without one still make the calls, and get the results. */
#define tier_block_first(block, valid) tier_block_first_at(TIER_HERE, block, valid)

enum {
  TIER_BLOCK_WAVES = 32, /* at most */
  TIER_RAKE_ITEMS = 8,   /* the first wave does the work of up to this many: beyond, the others wait too long */
  TIER_RAKE_BYTES = 8,   /* for items up to this size, since shared memory holds them all twice */
  TIER_RAKE_SLOTS = TIER_RAKE_ITEMS * TIER_MAX_WAVE / 8 * 9,
  TIER_STAGE_BYTES = 16384, /* of items that are dealt out anew: more would serve larger tiles and cost occupancy */
  TIER_CHUNK_BYTES = 4096   /* of shared memory for all other tiles: more would save barriers */
};

TIER_DEVICE tier_block tier_block_at(tier_site site, int threads, int rank) {
  tier_require(site, threads == tier_block_threads() && rank == tier_thread_rank(),
               "tier_block_of() was promised another shape of block");
  tier_block block = {threads, rank, INT32_MAX, false, site};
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

/* How many of this thread's `count` items are operands. Plain `count` to the compiler unless it was narrowed. */
TIER_DEVICE int tier_own_items(tier_block block, int count) {
  return block.valid >= block.threads * count ? count : tier_clamp(block.valid - block.rank * count, 0, count);
}

/* The same block, for one item from each thread that holds an operand among its `count`. */
TIER_DEVICE tier_block tier_block_by_thread(tier_block block, int count) {
  block.valid = block.valid >= block.threads * count ? INT32_MAX : (block.valid + count - 1) / count;
  return block;
}

/* How many whole waves `threads` threads fill, and how many they touch. */
TIER_DEVICE int tier_whole_waves(int threads) { return (int)((unsigned)threads / (unsigned)tier_wave_size()); }
TIER_DEVICE int tier_waves_of(int threads) { return tier_whole_waves(threads + tier_wave_size() - 1); }

TIER_DEVICE bool tier_can_rake(tier_block block, size_t item_size) {
  return item_size <= TIER_RAKE_BYTES && block.valid >= block.threads && block.threads % tier_wave_size() == 0 &&
         block.threads > tier_wave_size() && block.threads <= TIER_RAKE_ITEMS * tier_wave_size();
}

/* Four unused slots after every 32 keep the lanes' 16-byte accesses out of one another's banks. */
TIER_DEVICE int tier_padded_slot(int index) { return index + (index >> 5 << 2); }

/* This thread's wave, when each thread holds one item. The tests fold away where the block's size is a constant. */
TIER_DEVICE tier_group tier_block_wave(tier_block block) {
  int wave = tier_wave_size(), start = tier_whole_waves(block.rank) * wave;
  int lanes = block.threads % wave ? tier_clamp(block.threads - start, 1, wave) : wave;
  tier_group group = tier_group_of_lanes(block.site, 0, lanes, wave);
  group.callers = tier_callers(group.members, tier_all_lanes());
  group.full = block.threads % wave == 0 && block.valid >= block.threads;
  group.narrowed = block.valid < block.threads;
  group.mirrored = block.mirrored;
  if (group.narrowed) group.size = tier_clamp(block.valid - start, 0, lanes);
  return group;
}

/* The first wave, when its first `size` lanes hold an operand. `most` bounds the size, and sets the rounds. */
TIER_DEVICE tier_group tier_first_wave(tier_block block, int size, int most) {
  tier_group group = tier_block_wave(block);
  group.size = size;
  group.width = most;
  group.full = size == tier_wave_size();
  group.narrowed = !group.full;
  return group;
}

TIER_DEVICE tier_group tier_raking_lanes(tier_block block) {
  return tier_first_wave(block, block.threads / TIER_RAKE_ITEMS, tier_wave_size());
}

TIER_DEVICE bool tier_can_stage(tier_block block, int count, size_t item_size, size_t alignment) {
  return count <= TIER_REGISTER_ITEMS && (size_t)block.threads * (size_t)count * item_size <= TIER_STAGE_BYTES &&
         alignment <= 16;
}

/* The least level at which `waves` aligned blocks cover a range, but no less than that of a wave's row. */
TIER_DEVICE int tier_share_level(int64_t length, int waves) {
  int level = tier_high_bit((int64_t)tier_wave_size() * TIER_RANGE_ITEMS);
  while (((int64_t)(waves > 0 ? waves : 1) << level) < length) level++;
  return level;
}

/* One buffer serves all operators, since each use of it ends in a barrier. */
TIER_DEVICE void *tier_block_stage(void) {
  typedef struct {
    alignas(16) unsigned char bytes[TIER_STAGE_BYTES / 8 * 9];
  } stage_memory;
  TIER_SHARED(stage_memory, stage, 1);
  return stage;
}

#endif
