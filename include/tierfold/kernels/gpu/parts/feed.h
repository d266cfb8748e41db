/* How a lane reads a run of a dense line straight from global memory, at any alignment. It reads the aligned chunks
 * under the run, and shifts them. Those may hold bytes of other lines, or of the gaps between lines, but never of what
 * lies before or after the array: its two ends come by way of shared memory. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_FEED_H
#define TIERFOLD_KERNELS_GPU_PARTS_FEED_H

#include "../direct_args.h"
#include "words.h"

enum {
  TIER_FEED_CHUNKS = (1 << TIER_FEED_LEVEL) / TIER_CHUNK,
  TIER_FEED_RUNS = 2,                                /* at most, that a lane has on their way at once */
  TIER_FEED_ROOM = TIER_FEED_CHUNKS + TIER_FEED_RUNS /* a skewed run has one chunk more */
};

typedef struct tier_feed {
  const char *start;      /* of item 0 */
  const tier_chunk *ends; /* NULL if no chunk reaches out of the array; else its bytes of the two that may */
  int low, high;          /* the bytes from `start` to the array's ends, if they are near */
} tier_feed;

/* Constants: a lane has `count` runs of a `length` on their way, and an input has that `size`. */
typedef struct tier_run_sizes {
  int count, length, size;
} tier_run_sizes;

TIER_DEVICE int tier_chunks_in(tier_run_sizes sizes) { return (sizes.length * sizes.size - 1) / TIER_CHUNK + 1; }

TIER_DEVICE int tier_skew_of(const char *address) { return (int)((uintptr_t)address % TIER_CHUNK); }

/* Readies a feed of so many bytes of an array. The whole warp calls it. `ends` is shared memory. */
TIER_DEVICE void tier_open_feed(tier_feed *feed, int bytes, const tier_extent *array, tier_chunk *ends) {
  const char *start = feed->start;
  feed->low = INT32_MIN, feed->high = INT32_MAX;
  if (TIER_MOSTLY(!tier_vote(start - tier_skew_of(start) < array->low ||
                             start + bytes > array->high - tier_skew_of(array->high))))
    return;
  const int lane = tier_lane_in_warp();
  const char *end = lane < TIER_CHUNK ? array->low : array->high - 1,
             *byte = end + (lane % TIER_CHUNK - tier_skew_of(end));
  if (byte >= array->low && byte < array->high) ((char *)ends)[lane] = *byte;
  tier_meet_warp();
  feed->ends = ends;
  feed->low = -(int)tier_least(start - array->low, TIER_CHUNK);
  feed->high = (int)tier_least(array->high - start, INT32_MAX);
}

/* Reads a run of `each` chunks, and one more if it is skewed. It starts so many bytes into a feed, and only the chunks
 * under its `live` bytes are read. The last three arguments are constants. */
TIER_DEVICE void tier_read_chunks(const tier_feed *feed, int skipped, int live, tier_chunk *chunks, int each,
                                  bool is_whole, bool has_ends) {
  const int skew = tier_skew_of(feed->start + skipped), end = live > 0 ? skew + live : 0;
  const tier_chunk *own = (const tier_chunk *)(feed->start + (skipped - skew));
  TIER_GPU_UNROLL
  for (int k = 0; k <= each; k++) {
    const int at = skipped - skew + k * TIER_CHUNK;
    const bool is_first = !k && at < feed->low;
    const bool is_last = at + TIER_CHUNK > feed->high;
    if (is_whole && live >= TIER_CHUNK ? k < each || skew : k * TIER_CHUNK < end)
      chunks[k] = has_ends ? *(is_first || is_last ? feed->ends + !is_first : own + k) : tier_load_chunk(own + k);
  }
}

/* A warp that is about to read up to byte `end` asks for those after it, up to a limit, unless it has `asked` for
 * enough. Returns how far it now has. */
TIER_DEVICE int tier_prefetch_next(const char *start, int end, int asked, int limit) {
  enum { BYTES = 64, ALL = TIER_WARP * BYTES }; /* of a lane, and of the warp */
  if (asked - end >= ALL / 2) return asked;
  const int first = asked > end ? asked : end, own = first + tier_lane_in_warp() * BYTES;
  if (own < limit) tier_prefetch_line(start + own);
  return first + ALL;
}

/* Shifts those by a skew. That is a multiple of `alignment`, which is a constant. */
TIER_DEVICE void tier_straighten_chunks(int skew, int alignment, int each, tier_chunk *chunks) {
  uint32_t words[(TIER_FEED_CHUNKS + 1) * TIER_CHUNK_WORDS];
  const int count = each * TIER_CHUNK_WORDS;
  tier_read_words(words, (const char *)chunks, (each + 1) * TIER_CHUNK);
  TIER_GPU_UNROLL
  for (int span = 2; span > 0; span /= 2) {
    TIER_GPU_UNROLL
    for (int i = 0; 4 * span >= alignment && i < count + span; i++)
      words[i] = skew & 4 * span ? words[i + span] : words[i];
  }
  TIER_GPU_UNROLL
  for (int i = 0; alignment < 4 && i < count; i++) words[i] = tier_word_between(words[i], words[i + 1], skew);
  tier_write_words((char *)chunks, words, each * TIER_CHUNK);
}

#endif
