/* How a lane reads a few chunks of a dense line straight from global memory, at any alignment. It reads aligned chunks,
 * and shifts them. The two that reach out of the line come by way of shared memory, so nothing outside it is touched.
 */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_FEED_H
#define TIERFOLD_KERNELS_GPU_PARTS_FEED_H

#include "words.h"

enum {
  TIER_FEED_CHUNKS = TIER_FEED_BYTES / TIER_CHUNK,
  TIER_FEED_ROOM = TIER_FEED_CHUNKS + 2 /* for a skewed feed, which has one more in each of up to two rows */
};

typedef struct tier_feed {
  const tier_chunk *chunks;
  const tier_chunk *edges; /* in shared memory: the line's bytes of the chunks before `begin` and at `end` */
  int skew;                /* the bytes before the first item */
  int begin, end;          /* of the chunks that lie within the line */
} tier_feed;

/* The feed of so many `bytes` from `first`, after which their line has `more`. The whole warp calls it. */
TIER_DEVICE tier_feed tier_open_feed(const char *first, bool starts_line, int bytes, int more, tier_chunk *edges) {
  const int skew = (int)((uintptr_t)first % TIER_CHUNK), all = skew + bytes + tier_fewer(more, TIER_CHUNK);
  const tier_feed feed = {(const tier_chunk *)tier_as_base(first - skew), edges, skew, starts_line && skew,
                          all / TIER_CHUNK};
  if (TIER_MOSTLY(!feed.begin && (more >= TIER_CHUNK || all % TIER_CHUNK == 0))) return feed;
  const int lane = tier_lane_in_warp(), byte = lane < TIER_CHUNK ? lane : (feed.end - 1) * TIER_CHUNK + lane;
  if (byte >= skew && byte < all) ((char *)edges)[lane] = first[byte - skew];
  tier_meet_warp();
  return feed;
}

/* In the rest, a lane has `each` chunks of a row, and the warp takes so many `rows`. Both are constants. */

TIER_DEVICE void tier_straighten_rows(const tier_feed *feed, int rows, int each, tier_chunk *chunks) {
  if (TIER_MOSTLY(!feed->skew)) return;
  TIER_WITH_WORDS(feed->skew, {
    TIER_GPU_UNROLL
    for (int k = 0; k < rows * each; k++) {
      tier_chunk *own = &chunks[k + k / each];
      *own = tier_chunk_between(own[0], own[1], words, feed->skew % 4);
    }
  })
}

/* Gives a lane its chunks of the rows from number `row` on, with one more after each row's. They lie within the line.
 */
TIER_DEVICE void tier_read_rows(const tier_feed *feed, int row, int rows, int each, tier_chunk *chunks) {
  const tier_chunk *own = feed->chunks + (ptrdiff_t)((row * TIER_WARP + tier_lane_in_warp()) * each);
  TIER_GPU_UNROLL
  for (int k = 0; k < rows * (each + 1); k++)
    if (k % (each + 1) < each || feed->skew) chunks[k] = own[k / (each + 1) * TIER_WARP * each + k % (each + 1)];
}

/* The same for one row that may not. Bytes past the end of the line may be anything. */
TIER_DEVICE void tier_read_edge_row(const tier_feed *feed, int row, int each, tier_chunk *chunks) {
  TIER_GPU_UNROLL
  for (int k = 0, nth = (row * TIER_WARP + tier_lane_in_warp()) * each; k <= each; k++, nth++)
    chunks[k] = *(nth >= feed->begin && nth < feed->end ? feed->chunks + nth : feed->edges + (nth >= feed->begin));
}

/* How many rows, from the first on, end within the line. */
TIER_DEVICE int tier_inner_rows(const tier_feed *feed, int each) {
  return (int)((unsigned)(feed->end - (feed->skew && feed->end)) / (unsigned)(TIER_WARP * each));
}

#endif
