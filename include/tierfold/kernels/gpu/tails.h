/* A batch's segments in shared memory, whichever way the caller gave them: one bit for each item
 * that ends a segment, and enough beside it to find any item's segment in a few instructions. */
#ifndef TIERFOLD_KERNELS_GPU_TAILS_H
#define TIERFOLD_KERNELS_GPU_TAILS_H

#include "tile.h"

enum {
  TIER_TAIL_WORDS = (1 << TIER_MAX_TILE_LEVEL) / 32,
  TIER_MARKS_AT_ONCE = 8, /* loads that a thread has in flight */
  /* With more offsets than this many an item, nearly all are empty, and searching beats reading them. */
  TIER_CROWDED = 16
};

/* How many segments end before a point, and where the segment after them starts. */
typedef struct tier_tally {
  alignas(4) uint16_t segments;
  uint16_t start;
} tier_tally;

TIER_INLINE tier_tally tier_add_tallies(tier_tally a, tier_tally b) {
  tier_tally sum = {(uint16_t)(a.segments + b.segments), b.segments ? b.start : a.start};
  return sum;
}

#define TIER_NAME of_tails
#define TIER_TYPE tier_tally
#define TIER_COMBINE tier_add_tallies
#include "../../detail/warp_tree.h"
#include "../../detail/block_tree.h"
#include "../../detail/forget_operator.h"

typedef struct tier_tail_word {
  alignas(8) uint32_t bits;
  tier_tally before;
} tier_tail_word;

typedef struct tier_tails {
  tier_tail_word words[TIER_TAIL_WORDS];
  tier_block_scratch_of_tails scratch;
} tier_tails;

/* The segment around an item starts after the last of `bits`, the tails before it in its word. */
TIER_DEVICE int tier_start_after(uint32_t bits, int word, tier_tally before) {
  return bits ? 32 * word + tier_highest_lane(bits) + 1 : before.start;
}

TIER_DEVICE int tier_start_in(tier_tail_word word, int item) {
  return tier_start_after(word.bits & ((1U << (item & 31)) - 1), item >> 5, word.before);
}

TIER_DEVICE int tier_start_of(const tier_tails *tails, int item) {
  return tier_start_in(tails->words[item >> 5], item);
}

TIER_DEVICE bool tier_is_tail(const tier_tails *tails, int item) {
  return tails->words[item >> 5].bits >> (item & 31) & 1;
}

TIER_DEVICE int tier_end_of(const tier_tails *tails, int item) {
  int word = item >> 5;
  uint32_t bits = tails->words[word].bits & ~0U << (item & 31);
  while (!bits) bits = tails->words[++word].bits;
  return 32 * word + tier_lowest_lane(bits) + 1;
}

TIER_DEVICE void tier_mark_tail(tier_tails *tails, int item) {
  tier_atomic_or_u32(&tails->words[item >> 5].bits, 1U << (item & 31));
}

TIER_DEVICE unsigned tier_sized_heads(const tier_job *job, int64_t first, int64_t end, int size) {
  unsigned heads = 0;
  bool keyed = job->segments.cut == TIER_CUT_KEYS;
  TIER_GPU_UNROLL
  for (int j = 0; j < TIER_MARKS_AT_ONCE; j++) {
    int64_t item = first + (int64_t)j * TIER_GPU_THREADS;
    heads |= (unsigned)(tier_is_head(job, tier_least(item, end - 1), size, keyed) & (item < end)) << j;
  }
  return heads;
}

/* Bit j says whether item first + j * TIER_GPU_THREADS is a head, and below `end`. `first` is in (0, end). */
TIER_DEVICE unsigned tier_heads_from(const tier_job *job, int64_t first, int64_t end) {
  switch (job->segments.mark_size) {
  case 1: return tier_sized_heads(job, first, end, 1);
  case 2: return tier_sized_heads(job, first, end, 2);
  case 4: return tier_sized_heads(job, first, end, 4);
  default: return tier_sized_heads(job, first, end, 8);
  }
}

/* The last of the inner segments that starts at or before `item`. */
TIER_DEVICE int64_t tier_search_inner(const tier_job *job, tier_inner inner, int item) {
  return tier_search_offsets(job, inner.begin + item + 1, inner.segment, inner.segment + inner.segments) - 1;
}

TIER_DEVICE void tier_mark_tails(const tier_job *job, tier_inner inner, tier_tails *tails) {
  int thread = tier_thread();
  if (!thread) tier_mark_tail(tails, inner.count - 1);
  if (job->segments.cut == TIER_CUT_FIXED) {
    for (int s = thread + 1; s < inner.segments; s += TIER_GPU_THREADS)
      tier_mark_tail(tails, (int)(tier_fixed_offset(job, inner.segment + s) - inner.begin) - 1);
  } else if (tier_is_surveyed_by_runs(job)) {
    for (int i = thread + 1; i < inner.count; i += TIER_MARKS_AT_ONCE * TIER_GPU_THREADS)
      for (unsigned heads = tier_heads_from(job, inner.begin + i, inner.begin + inner.count); heads; heads &= heads - 1)
        tier_mark_tail(tails, i + tier_lowest_lane(heads) * TIER_GPU_THREADS - 1);
  } else if (inner.segments > (int64_t)TIER_CROWDED * inner.count) {
    for (int i = thread + 1; i < inner.count; i += TIER_GPU_THREADS)
      if (tier_offset(job, tier_search_inner(job, inner, i)) == inner.begin + i) tier_mark_tail(tails, i - 1);
  } else {
    for (int s = thread; s < inner.segments; s += TIER_MARKS_AT_ONCE * TIER_GPU_THREADS) {
      int heads[TIER_MARKS_AT_ONCE];
      TIER_GPU_UNROLL
      for (int j = 0; j < TIER_MARKS_AT_ONCE; j++) {
        int own = s + j * TIER_GPU_THREADS;
        heads[j] = own < inner.segments ? (int)(tier_offset(job, inner.segment + own) - inner.begin) : 0;
      }
      TIER_GPU_UNROLL
      for (int j = 0; j < TIER_MARKS_AT_ONCE; j++)
        if (heads[j]) tier_mark_tail(tails, heads[j] - 1);
    }
  }
}

/* All threads call it, and it ends with a barrier. */
TIER_DEVICE_CALL void tier_find_tails(const tier_job *job, tier_inner inner, tier_tails *tails) {
  enum { EACH = TIER_TAIL_WORDS / TIER_GPU_THREADS };
  int first = tier_thread() * EACH;
  for (int w = first; w < first + EACH; w++) tails->words[w].bits = 0;
  tier_block_barrier();
  tier_mark_tails(job, inner, tails);
  tier_block_barrier();

  tier_tally own[EACH];
  tier_tally none = {0, 0};
  tier_tally total = none;
  TIER_GPU_UNROLL
  for (int i = 0; i < EACH; i++) {
    uint32_t bits = tails->words[first + i].bits;
    own[i].segments = (uint16_t)tier_count_lanes(bits);
    own[i].start = (uint16_t)tier_start_after(bits, first + i, none);
    total = tier_add_tallies(total, own[i]);
  }
  tier_block block = tier_block_of(TIER_GPU_THREADS);
  tier_block_tree_of_tails tree = tier_block_up_of_tails(block, &tails->scratch, total);
  tier_tally before = tier_block_down_of_tails(block, &tree, none, true).value;
  TIER_GPU_UNROLL
  for (int i = 0; i < EACH; i++) {
    tails->words[first + i].before = before;
    before = tier_add_tallies(before, own[i]);
  }
  tier_block_barrier();
}

/* The segment that the lowest of `bits` ends, where `bits` are the tails of word `w` not yet taken. */
TIER_DEVICE tier_piece tier_inner_segment(const tier_job *job, const tier_tile *tile, tier_inner inner,
                                          const tier_tails *tails, int w, uint32_t bits) {
  tier_tail_word word = tails->words[w];
  int start = tier_start_after(word.bits ^ bits, w, word.before);
  tier_piece whole = {inner.segment + word.before.segments + tier_count_lanes(word.bits ^ bits), inner.begin + start,
                      inner.begin + (32 * w + tier_lowest_lane(bits) + 1), 0};
  if (tile->has_empties) whole.segment = tier_search_inner(job, inner, start);
  return whole;
}

#endif
