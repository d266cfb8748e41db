/* How a lane reads 32 bytes of a dense line straight from global memory, at any alignment. It reads aligned chunks, and
 * shifts them. The two that reach out of the line come by way of shared memory, so nothing outside it is touched. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_FEED_H
#define TIERFOLD_KERNELS_GPU_PARTS_FEED_H

#include "words.h"

enum {
  TIER_FEED_CHUNKS = TIER_FEED_BYTES / TIER_CHUNK,
  TIER_FEED_ROWS = 2 /* of a warp's lanes, that are on their way at once */
};

typedef struct tier_feed {
  const tier_chunk *chunks;
  const tier_chunk *edges; /* in shared memory: the line's bytes of the chunks before `begin` and at `end` */
  int skew;                /* the bytes before the first item */
  int begin, end;          /* of the chunks that lie within the line */
} tier_feed;

/* The feed of so many `bytes` from `first`, after which their line has `more`. The whole warp calls it. */
TIER_DEVICE tier_feed tier_open_feed(const char *first, bool starts_line, int bytes, int64_t more, tier_chunk *edges) {
  const int skew = (int)((uintptr_t)first % TIER_CHUNK), all = skew + bytes + (int)tier_least(more, TIER_CHUNK);
  const tier_feed feed = {(const tier_chunk *)tier_as_base(first - skew), edges, skew, starts_line && skew,
                          all / TIER_CHUNK};
  if (TIER_MOSTLY(!feed.begin && (more >= TIER_CHUNK || all % TIER_CHUNK == 0))) return feed;
  const int lane = tier_lane_in_warp(), byte = lane < TIER_CHUNK ? lane : (feed.end - 1) * TIER_CHUNK + lane;
  if (byte >= skew && byte < all) ((char *)edges)[lane] = first[byte - skew];
  tier_meet_warp();
  return feed;
}

/* `words` is the constant skew / 4. */
TIER_DEVICE void tier_shift_rows(tier_chunk rows[TIER_FEED_ROWS][TIER_FEED_CHUNKS + 1], int skew, int words) {
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_FEED_ROWS * TIER_FEED_CHUNKS; k++) {
    tier_chunk *own = &rows[k / TIER_FEED_CHUNKS][k % TIER_FEED_CHUNKS];
    *own = tier_chunk_between(own[0], own[1], words, skew % 4);
  }
}

/* Gives a lane its bytes of the rows from number `row` on. Those past the end of the line may be anything. */
TIER_DEVICE void tier_read_feed(const tier_feed *feed, int row, tier_chunk rows[TIER_FEED_ROWS][TIER_FEED_CHUNKS + 1]) {
  enum { ROW = TIER_WARP * TIER_FEED_CHUNKS, EACH = TIER_FEED_CHUNKS + 1 };
  const int first = row * ROW + tier_lane_in_warp() * TIER_FEED_CHUNKS;
  const bool is_within = row * ROW >= feed->begin && (row + TIER_FEED_ROWS) * ROW + (feed->skew != 0) <= feed->end;
  const tier_chunk *own = feed->chunks + first;
  if (TIER_MOSTLY(is_within)) {
    TIER_GPU_UNROLL
    for (int k = 0; k < TIER_FEED_ROWS * EACH; k++)
      if (k % EACH < TIER_FEED_CHUNKS || feed->skew) rows[k / EACH][k % EACH] = own[k / EACH * ROW + k % EACH];
  } else {
    TIER_GPU_UNROLL
    for (int k = 0; k < TIER_FEED_ROWS * EACH; k++) {
      const int further = k / EACH * ROW + k % EACH, nth = first + further;
      rows[k / EACH][k % EACH] =
          *(nth >= feed->begin && nth < feed->end ? own + further : feed->edges + (nth >= feed->begin));
    }
  }
  if (!TIER_MOSTLY(!feed->skew)) TIER_WITH_WORDS(feed->skew, tier_shift_rows(rows, feed->skew, words))
}

#endif
