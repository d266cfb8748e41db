/* Moves a team's part of an array, at any address, to and from padded rows of shared memory. Memory is read and written
 * in aligned chunks, and no byte outside the array is touched. The whole team makes each call. */
#ifndef TIERFOLD_GPU_QUICK_ROWS_H
#define TIERFOLD_GPU_QUICK_ROWS_H

#include "gpu/quick/common.h"

/* An unused chunk follows each row, and puts the next in other banks. A part needs one more, for an unaligned end. */
#define TIER_ROOM_FOR(chunks) ((chunks) + (chunks) / TIER_QUICK_ROW_CHUNKS + 1)

enum { TIER_STORED_AT_ONCE = 4 }; /* chunks that a lane stores for each trip to shared memory */

/* The bytes [begin, end) of a part that belong to the array. There may be none. */
typedef struct tier_extent {
  int begin, end;
} tier_extent;

/* Of the part of `size` bytes that lies `offset` bytes into the input. */
TIER_DEVICE tier_extent tier_extent_at(const tier_quick_args *args, int64_t offset, int size) {
  tier_extent extent = {0, (int)tier_least(args->count * args->in_size - offset, size)};
  return extent;
}

TIER_DEVICE bool tier_is_whole_and_aligned(const char *part, tier_extent extent, int size) {
  return !extent.begin && extent.end == size && (uintptr_t)part % TIER_CHUNK == 0;
}

TIER_DEVICE tier_chunk *tier_chunk_in_rows(tier_chunk *rows, int chunk) {
  return rows + chunk + (unsigned)chunk / TIER_QUICK_ROW_CHUNKS;
}

TIER_DEVICE char *tier_byte_in_rows(tier_chunk *rows, int byte) {
  return (char *)tier_chunk_in_rows(rows, (int)((unsigned)byte / TIER_CHUNK)) + (unsigned)byte % TIER_CHUNK;
}

/* This lane's chunk in a step, where the team takes neighbouring chunks. */
TIER_DEVICE tier_chunk *tier_chunk_of_step(tier_chunk *rows, int step) {
  return tier_chunk_in_rows(rows, tier_team().rank) + (ptrdiff_t)step * (TIER_ROOM_FOR(TIER_QUICK_TEAM) - 1);
}

/* The chunk that starts `skew` bytes into the first of two. */
TIER_DEVICE tier_chunk tier_skewed_chunk(tier_chunk low, tier_chunk high, int skew) {
  uint32_t words[2 * TIER_CHUNK_WORDS];
  tier_open_chunk(words, low);
  tier_open_chunk(words + TIER_CHUNK_WORDS, high);
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_CHUNK_WORDS + 2; i++) words[i] = skew & 8 ? words[i + 2] : words[i];
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_CHUNK_WORDS + 1; i++) words[i] = skew & 4 ? words[i + 1] : words[i];
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_CHUNK_WORDS; i++) words[i] = tier_skewed_word(words[i], words[i + 1], skew & 3);
  return tier_close_chunk(words);
}

/* An extent as memory has it, counted from the aligned address `skew` bytes before the part: the whole chunks
 * [first, last), and this lane's byte of the ragged ends around them, or -1. */
typedef struct tier_in_memory {
  int skew, first, last, ragged;
} tier_in_memory;

TIER_DEVICE tier_in_memory tier_find_in_memory(const char *part, tier_extent extent) {
  int skew = (int)((uintptr_t)part % TIER_CHUNK), rank = tier_team().rank;
  int begin = extent.begin + skew, end = extent.end + skew;
  int first = (begin + TIER_CHUNK - 1) / TIER_CHUNK, last = tier_max_i32(end / TIER_CHUNK, first);
  int ragged = rank < TIER_CHUNK ? (first - 1) * TIER_CHUNK + rank : (last - 1) * TIER_CHUNK + rank;
  tier_in_memory found = {skew, first, last, ragged >= begin && ragged < end ? ragged : -1};
  return found;
}

/* The next three take rows that hold `each` chunks for a lane, which is a power of two and at most a row. */

/* Once the rows are there as memory has them, moves the bytes from `skew` on to their start. It ends with a barrier. */
TIER_DEVICE void tier_shift_rows(tier_chunk *rows, int skew, int each) {
  const tier_group team = tier_team();
  tier_chunk *own = tier_chunk_in_rows(rows, team.rank * each);
  tier_chunk high = *tier_chunk_in_rows(rows, (team.rank + 1) * each);
  tier_wave_barrier(team.members);
  TIER_UNROLL_BY(4)
  for (int i = each - 1; i >= 0; i--) {
    tier_chunk low = own[i];
    own[i] = tier_skewed_chunk(low, high, skew);
    high = low;
  }
  tier_wave_barrier(team.members);
}

TIER_DEVICE_CALL void tier_load_rows(tier_chunk *rows, const char *from, tier_extent extent, int each) {
  TIER_ASSUME_SHARED(rows);
  const tier_group team = tier_team();
  const tier_in_memory at = tier_find_in_memory(from, extent);
  from -= at.skew;
  TIER_UNROLL_BY(4)
  for (int chunk = team.rank; chunk < at.last; chunk += TIER_QUICK_TEAM)
    if (chunk >= at.first) tier_copy_last_to_shared(tier_chunk_in_rows(rows, chunk), (const tier_chunk *)from + chunk);
  if (at.ragged >= 0) *tier_byte_in_rows(rows, at.ragged) = from[at.ragged];
  tier_await_copies();
  tier_wave_barrier(team.members);
  if (at.skew) tier_shift_rows(rows, at.skew, each);
}

/* The team must have met at a barrier since it wrote the rows. `each` is a constant. */
TIER_DEVICE void tier_store_rows(char *to, tier_chunk *rows, tier_extent extent, int each) {
  const tier_in_memory at = tier_find_in_memory(to, extent);
  const int at_once = tier_min_i32(each, TIER_STORED_AT_ONCE);
  to -= at.skew;
  if (at.ragged >= 0) to[at.ragged] = *tier_byte_in_rows(rows, at.ragged - at.skew);
  if (at.first == at.last) return;
  TIER_NO_UNROLL
  for (int start = 0; start < at.last; start += at_once * TIER_QUICK_TEAM) {
    tier_chunk moved[TIER_STORED_AT_ONCE], *places[TIER_STORED_AT_ONCE];
    /* A lane with no chunk repeats the nearest. With a branch instead, each store would wait for its own loads. */
    TIER_GPU_UNROLL
    for (int i = 0; i < at_once; i++) {
      int chunk = tier_max_i32(tier_min_i32(start + i * TIER_QUICK_TEAM + tier_team().rank, at.last - 1), at.first);
      moved[i] = tier_skewed_chunk(*tier_chunk_in_rows(rows, chunk - (at.skew > 0)), *tier_chunk_in_rows(rows, chunk),
                                   -at.skew & (TIER_CHUNK - 1));
      places[i] = (tier_chunk *)to + chunk;
    }
    TIER_GPU_UNROLL
    for (int i = 0; i < at_once; i++) tier_store_last(places[i], &moved[i], TIER_CHUNK);
  }
}

#endif
