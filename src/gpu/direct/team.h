/* A block that is one team of lanes, and how a lane reads its bytes from any address. */
#ifndef TIERFOLD_GPU_DIRECT_TEAM_H
#define TIERFOLD_GPU_DIRECT_TEAM_H

#include "gpu/direct/args.h"
#include "gpu/quick/common.h"

/* Teams on a multiprocessor: all that it takes, which leaves a lane 64 registers. */
enum { TIER_RESIDENT_TEAMS = 32 };

#define TIER_WHOLE_TEAM tier_lanes(0, TIER_TEAM)
#define tier_from_lane(value, lane) tier_shuffle(TIER_WHOLE_TEAM, value, lane)

TIER_DEVICE uint32_t tier_votes(bool vote) { return (uint32_t)tier_ballot(TIER_WHOLE_TEAM, vote); }

/* A place in the input, and the bytes around it, [low, high), that may be read. */
typedef struct tier_source {
  const char *origin;
  int low, high;
} tier_source;

/* The part of an aligned chunk that may be read. */
TIER_DEVICE_CALL tier_chunk tier_read_edge(tier_source source, int first) {
  uint64_t halves[2] = {0, 0};
  TIER_NO_UNROLL
  for (int i = first + TIER_CHUNK - 1; i >= first; i--) {
    halves[1] = halves[1] << 8 | halves[0] >> 56;
    halves[0] = halves[0] << 8 | (i >= source.low && i < source.high ? tier_read_bits(source.origin + i, 1) : 0);
  }
  tier_chunk chunk;
  __builtin_memcpy(&chunk, halves, sizeof chunk);
  return chunk;
}

enum { TIER_LANE_WORDS = TIER_LANE_BYTES / 4, TIER_LANE_ROOM = TIER_LANE_WORDS + TIER_CHUNK_WORDS };

/* Moves the first `count` words down by `bytes`, which is a constant. Less than a word leaves its high bytes empty. */
TIER_DEVICE void tier_drop_bytes(uint32_t *words, int count, int bytes) {
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) words[i] = words[i + bytes / 4] >> 8 * (bytes % 4);
}

/* Reads from 1 to TIER_LANE_BYTES bytes by way of the aligned chunks around them, into TIER_LANE_ROOM words. */
TIER_DEVICE void tier_read_lane(tier_source source, int first, int bytes, uint32_t *words, bool may_be_narrow) {
  const int skew = (int)((uintptr_t)(source.origin + first) % TIER_CHUNK);
  first -= skew;
  bytes += skew;
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_LANE_ROOM; i++) words[i] = 0;
  if (first >= source.low && first + TIER_LANE_BYTES + TIER_CHUNK <= source.high) {
    const tier_chunk *chunks = (const tier_chunk *)(source.origin + first);
    TIER_GPU_UNROLL
    for (ptrdiff_t i = 0; i <= TIER_LANE_CHUNKS; i++)
      if (!i || (int)i * TIER_CHUNK < bytes) tier_open_chunk(words + i * TIER_CHUNK_WORDS, chunks[i]);
  } else {
    TIER_NO_UNROLL
    for (int i = (bytes - 1) & -TIER_CHUNK; i >= 0; i -= TIER_CHUNK) {
      TIER_GPU_UNROLL
      for (int j = TIER_LANE_ROOM - 1; j >= TIER_CHUNK_WORDS; j--) words[j] = words[j - TIER_CHUNK_WORDS];
      tier_open_chunk(words, tier_read_edge(source, first + i));
    }
  }
  if (!skew) return;
  if (skew & 8) tier_drop_bytes(words, TIER_LANE_WORDS + 2, 8);
  if (skew & 4) tier_drop_bytes(words, TIER_LANE_WORDS + 1, 4);
  if (!may_be_narrow || skew % 4 == 0) return;
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_LANE_WORDS; i++) words[i] = tier_skewed_word(words[i], words[i + 1], skew % 4);
}

/* Short pieces leave few bytes in flight. So after a turn of up to TIER_FEW_LINES, which began at `first`, a team asks
 * for as many lines before it. For longer turns, that only crowds L2. */
enum { TIER_LINE = 128, TIER_FEW_LINES = 8 };

TIER_DEVICE void tier_prefetch_before(tier_source source, int first, int bytes) {
  first -= TIER_LINE * tier_thread() + 1;
  if (bytes <= TIER_FEW_LINES * TIER_LINE && tier_thread() < TIER_FEW_LINES && first >= source.low)
    tier_prefetch_line(source.origin + first);
}

#endif
