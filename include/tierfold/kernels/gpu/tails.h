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

TIER_DEVICE int tier_end_of(const tier_tails *tails, int item) {
  int word = item >> 5;
  uint32_t bits = tails->words[word].bits & ~0U << (item & 31);
  while (!bits) bits = tails->words[++word].bits;
  return 32 * word + tier_lowest_lane(bits) + 1;
}

TIER_DEVICE void tier_mark_tail(tier_tails *tails, int item) {
  tier_atomic_or_u32(&tails->words[item >> 5].bits, 1U << (item & 31));
}

/* The last of the inner segments that starts at or before `item`. */
TIER_DEVICE_CALL int64_t tier_search_inner(const tier_job *job, tier_inner inner, int item) {
  return tier_search_offsets(job, inner.begin + item + 1, 0, inner.segment, inner.segment + inner.segments) - 1;
}

/* Where inner segment s starts in its batch: at origin + scale * (s, or the low word of its offset). */
typedef struct tier_bounds {
  const char *offsets; /* NULL for a fixed length */
  int stride, count;
  uint32_t origin, scale;
} tier_bounds;

TIER_DEVICE bool tier_has_bounds(const tier_job *job, tier_inner inner) {
  return !tier_is_surveyed_by_runs(job) && inner.segments <= (int64_t)TIER_CROWDED * inner.count;
}

TIER_DEVICE tier_bounds tier_bounds_of(const tier_job *job, tier_inner inner) {
  const tier_segments *segments = &job->segments;
  int size = segments->mark_size;
  if (segments->cut == TIER_CUT_FIXED) {
    tier_bounds fixed = {NULL, 0, inner.count,
                         (uint32_t)(inner.segment * segments->length - segments->shortfall - inner.begin),
                         (uint32_t)segments->length};
    return fixed;
  }
  tier_bounds forwards = {segments->marks + inner.segment * size, size, inner.count, (uint32_t)-inner.begin, 1};
  tier_bounds mirrored = {segments->marks + (segments->count - inner.segment) * size, -size, inner.count,
                          (uint32_t)(job->count - inner.begin), UINT32_MAX};
  if (job->reverse) return mirrored;
  return forwards;
}

TIER_DEVICE int tier_fixed_bound(tier_bounds bounds, int s) {
  return tier_clamp((int)(bounds.origin + bounds.scale * (uint32_t)s), 0, bounds.count);
}

TIER_DEVICE int tier_read_bound(tier_bounds bounds, int s) {
  return (int)(bounds.origin +
               bounds.scale * (uint32_t)tier_read_bits(bounds.offsets + (ptrdiff_t)s * bounds.stride, 4));
}

TIER_DEVICE void tier_mark_bounds(tier_bounds bounds, int segments, tier_tails *tails) {
  /* Many offsets take several rounds, of which only the first need wait for memory. */
  if (bounds.offsets && bounds.stride > 0 && !tier_thread())
    tier_prefetch_range(bounds.offsets, bounds.offsets + (ptrdiff_t)segments * bounds.stride, false);
  TIER_NO_UNROLL
  for (int s = tier_thread() + 1; !bounds.offsets && s < segments; s += TIER_GPU_THREADS)
    tier_mark_tail(tails, tier_fixed_bound(bounds, s) - 1);
  TIER_NO_UNROLL
  for (int s = tier_thread(); bounds.offsets && s < segments; s += TIER_MARKS_AT_ONCE * TIER_GPU_THREADS) {
    int heads[TIER_MARKS_AT_ONCE];
    TIER_GPU_UNROLL
    for (int j = 0; j < TIER_MARKS_AT_ONCE; j++)
      heads[j] = s + j * TIER_GPU_THREADS < segments ? tier_read_bound(bounds, s + j * TIER_GPU_THREADS) : 0;
    TIER_GPU_UNROLL
    for (int j = 0; j < TIER_MARKS_AT_ONCE; j++)
      if (heads[j]) tier_mark_tail(tails, heads[j] - 1);
  }
}

/* The tails among 32 items of a batch. Each is the item before a head, or the last. */
TIER_DEVICE uint32_t tier_tails_of_runs(const uint32_t *heads, tier_inner inner, int word) {
  int left = inner.count - 32 * word;
  if (left <= 0) return 0;
  heads += (inner.begin >> 5) + word;
  uint32_t bits = (uint32_t)(((uint64_t)heads[1] << 32 | heads[0]) >> ((inner.begin & 31) + 1));
  return left > 32 ? bits : (bits | 1U << (left - 1)) & ~0U >> (32 - left);
}

TIER_DEVICE void tier_mark_tails(const tier_job *job, tier_inner inner, tier_tails *tails) {
  if (!tier_thread()) tier_mark_tail(tails, inner.count - 1);
  if (tier_has_bounds(job, inner)) {
    tier_mark_bounds(tier_bounds_of(job, inner), (int)inner.segments, tails);
    return;
  }
  TIER_NO_UNROLL
  for (int i = tier_thread() + 1; i < inner.count; i += TIER_GPU_THREADS)
    if (tier_offset(job, tier_search_inner(job, inner, i)) == inner.begin + i) tier_mark_tail(tails, i - 1);
}

/* All threads call it, and it ends with a barrier. */
TIER_DEVICE_STEP void tier_find_tails(const tier_gpu_args *args, tier_inner inner, tier_tails *tails) {
  enum { EACH = TIER_TAIL_WORDS / TIER_GPU_THREADS };
  int first = tier_thread() * EACH;
  for (int w = first; w < first + EACH; w++)
    tails->words[w].bits = args->heads ? tier_tails_of_runs(args->heads, inner, w) : 0;
  if (!args->heads) {
    tier_block_barrier();
    tier_mark_tails(&args->job, inner, tails);
    tier_block_barrier();
  }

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

/* The first item of the aligned run of `span` items around `multiple`, or -1 if its segment ends before the run does.
 * Sets *start to that of the segment. */
TIER_DEVICE int tier_run_around(const tier_tails *tails, int count, int multiple, int span, int *start) {
  tier_tail_word word = tails->words[multiple >> 5];
  *start = tier_start_in(word, multiple);
  int ahead = (*start - 1 - multiple) & (span - 1);
  int last = multiple + ahead;
  /* The batch's last item is a tail, so a run that ends in this word needs no other test. */
  bool is_whole = span <= 32 ? !(word.bits >> (multiple & 31) & ((1U << ahead) - 1))
                             : last < count && tier_start_of(tails, last) == *start;
  return is_whole ? last + 1 - span : -1;
}

#endif
