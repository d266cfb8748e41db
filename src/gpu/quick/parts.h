/* How a team of the long scan moves its two parts of a tile. The whole team makes each call. */
#ifndef TIERFOLD_GPU_QUICK_PARTS_H
#define TIERFOLD_GPU_QUICK_PARTS_H

#include "gpu/quick/rows.h"

enum { TIER_LONG_RESIDENT = 4 }; /* a parked part takes 64 registers of each thread, and this leaves it as many again */

/* A thread reads several runs at once where its registers allow, since each trip to shared memory queues behind the
 * other blocks' traffic. Narrow items have work enough in one. */
enum { TIER_MOST_RUNS_AT_ONCE = 4 };

TIER_DEVICE int tier_runs_at_once(int type, bool scans) {
  int size = tier_size_of(type);
  return size < 4 ? 1 : TIER_MOST_RUNS_AT_ONCE / (size / 4) / (scans ? 2 : 1);
}

/* One thread asks for a later tile. The ticket will be near the block's index, and whichever block gets that tile needs
 * it soon. */
TIER_DEVICE void tier_prefetch_ahead(const tier_quick_args *args, int tile_bytes) {
  if (tier_thread() != TIER_GPU_THREADS - 1 || !args->ahead) return;
  int64_t begin = ((int64_t)tier_block_index(TIER_X) + args->ahead) * tile_bytes;
  int64_t end = tier_least(begin + tile_bytes, args->count * args->in_size);
  if (begin < end) tier_prefetch_range(args->in + begin, args->in + end, true);
}

/* A tile of a long scan, and one team's place in it. */
typedef struct tier_long_tile {
  int64_t offset; /* in the arrays, in bytes */
  tier_extent extent;
  int team;
} tier_long_tile;

TIER_DEVICE tier_long_tile tier_long_tile_of(const tier_long_args *args, tier_ticket ticket) {
  int64_t offset = (int64_t)ticket.number * TIER_LONG_TILE_BYTES;
  tier_long_tile tile = {offset, tier_extent_at(&args->common, offset, TIER_LONG_TILE_BYTES), tier_team_index()};
  if (!ticket.number) tile.extent.begin = args->skipped;
  return tile;
}

typedef struct tier_part {
  int index;
  int64_t offset;
  tier_extent extent;
} tier_part;

TIER_DEVICE tier_part tier_part_of(tier_long_tile tile, int half) {
  const int index = 2 * tile.team + half, begin = index * TIER_PART_BYTES;
  tier_part part = {
      index,
      tile.offset + begin,
      {tier_max_i32(tile.extent.begin - begin, 0), tier_min_i32(tile.extent.end - begin, TIER_PART_BYTES)}};
  return part;
}

TIER_DEVICE bool tier_is_direct(const char *array, tier_part part) {
  return tier_is_whole_and_aligned(array, part.extent, TIER_PART_BYTES);
}

/* The next two load a direct part. It is in the rows after tier_await_copies() and a barrier. */
TIER_DEVICE void tier_start_part(tier_chunk *rows, const char *from) {
  const tier_chunk *own = (const tier_chunk *)from + tier_team().rank;
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_QUICK_ROW_CHUNKS; i++)
    tier_copy_last_to_shared(tier_chunk_of_step(rows, i), own + (ptrdiff_t)i * TIER_QUICK_TEAM);
}

TIER_DEVICE void tier_park_part(tier_chunk *parked, const char *from) {
  const tier_chunk *own = (const tier_chunk *)from + tier_team().rank;
  TIER_GPU_UNROLL
  for (ptrdiff_t i = 0; i < TIER_QUICK_ROW_CHUNKS; i++) parked[i] = tier_load_last(own + i * TIER_QUICK_TEAM);
}

/* Both come between barriers. */
TIER_DEVICE void tier_park_rows(tier_chunk *parked, tier_chunk *rows) {
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_QUICK_ROW_CHUNKS; i++) parked[i] = *tier_chunk_of_step(rows, i);
}

TIER_DEVICE void tier_unpark(tier_chunk *rows, const tier_chunk *parked) {
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_QUICK_ROW_CHUNKS; i++) *tier_chunk_of_step(rows, i) = parked[i];
}

/* As a call, which keeps its addresses out of the kernel's registers. */
TIER_DEVICE_CALL void tier_store_any_part(char *to, tier_chunk *rows, tier_extent extent) {
  TIER_ASSUME_SHARED(rows);
  tier_store_rows(to, rows, extent, TIER_QUICK_ROW_CHUNKS);
}

TIER_DEVICE void tier_store_part(char *array, tier_chunk *rows, tier_part part) {
  if (!tier_is_direct(array, part)) {
    tier_store_any_part(array + part.offset, rows, part.extent);
    return;
  }
  tier_chunk *own = (tier_chunk *)(array + part.offset) + tier_team().rank;
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_QUICK_ROW_CHUNKS; i++)
    tier_store_last(own + (ptrdiff_t)i * TIER_QUICK_TEAM, tier_chunk_of_step(rows, i), TIER_CHUNK);
}

#endif
