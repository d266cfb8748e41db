/* Kernels that run before a call with heads or keys. The first is the only one to read those, and leaves a bit for each
 * item. The second leaves a mark at the start of each tile, and checks that the output has room. */
#ifndef TIERFOLD_GPU_SURVEY_RUNS_H
#define TIERFOLD_GPU_SURVEY_RUNS_H

#include "gpu/survey.h"

/* They follow the marks. */
TIER_DEVICE tier_tile_heads *tier_heads_of_tiles(const tier_gpu_args *args) {
  return (tier_tile_heads *)(args->marks + args->tiles + 1);
}

/* 32 lanes take a stretch of items at a time. Lane i gets word i of its bits, and the other lanes zero. */
enum { TIER_STRETCH = 32 * TIER_MARKS_AT_ONCE };

TIER_DEVICE uint32_t tier_vote_on_word(bool is_head) {
  const int first_lane = tier_lane() & (TIER_MAX_WAVE - 32);
  return (uint32_t)(tier_ballot(tier_lanes(first_lane, 32), is_head) >> first_lane);
}

/* For a whole stretch that is not the first. The size of a flag or a key is a constant. */
TIER_DEVICE uint32_t tier_heads_of_stretch(const tier_job *job, int64_t first, int size) {
  const int rank = tier_thread() % 32, own = job->reverse ? TIER_MARKS_AT_ONCE - 1 - rank : rank;
  const char *mark =
      job->segments.marks + (job->reverse ? job->count - (first + TIER_STRETCH - 32 + rank) : first + rank) * size;
  /* A flag is read twice and masked to zero, so that both kinds take the same loads. */
  const bool keyed = job->segments.cut == TIER_CUT_KEYS;
  const char *before = keyed ? mark - size : mark;
  bool is_head[TIER_MARKS_AT_ONCE];
  TIER_GPU_UNROLL
  for (ptrdiff_t i = 0; i < TIER_MARKS_AT_ONCE; i++)
    is_head[i] =
        tier_read_bits(mark + 32 * i * size, size) != (tier_read_bits(before + 32 * i * size, size) & -(uint64_t)keyed);
  uint32_t word = 0;
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_MARKS_AT_ONCE; i++) {
    uint32_t votes = tier_vote_on_word(is_head[i]);
    if (i == own) word = votes;
  }
  return word;
}

TIER_DEVICE uint32_t tier_heads_at_edge(const tier_job *job, int64_t first) {
  const int rank = tier_thread() % 32;
  uint32_t word = 0;
  TIER_NO_UNROLL
  for (int i = 0; i < TIER_MARKS_AT_ONCE && first < job->count; i++, first += 32) {
    const int64_t item = first + rank;
    uint32_t votes =
        tier_vote_on_word(!item || (item < job->count && tier_is_head(job, item, job->segments.mark_size,
                                                                      job->segments.cut == TIER_CUT_KEYS)));
    if (i == rank) word = votes;
  }
  return word;
}

TIER_DEVICE uint32_t tier_heads_from(const tier_job *job, int64_t first) {
  switch (first && first + TIER_STRETCH <= job->count ? job->segments.mark_size : 0) {
  case 1: return tier_heads_of_stretch(job, first, 1);
  case 2: return tier_heads_of_stretch(job, first, 2);
  case 4: return tier_heads_of_stretch(job, first, 4);
  case 8: return tier_heads_of_stretch(job, first, 8);
  default: return tier_heads_at_edge(job, first);
  }
}

TIER_KERNEL_RESIDENT(tier_survey_runs, tier_gpu_args, args, TIER_GPU_THREADS, TIER_RESIDENT_SURVEYS) {
  typedef struct {
    uint32_t count, first, last;
  } heads_found;
  TIER_SHARED(heads_found, found, 1);
  const tier_job *job = &args->job;
  const int tile = tier_block_index(TIER_X), rank = tier_thread() % 32, length = 1 << args->tile_level;
  const int64_t begin = (int64_t)tile << args->tile_level;
  heads_found own = {0, UINT32_MAX, 0};
  if (tier_thread() == 0) *found = own;
  tier_block_barrier();
  TIER_NO_UNROLL
  for (int first = (tier_thread() - rank) * TIER_MARKS_AT_ONCE; first < length;
       first += TIER_MARKS_AT_ONCE * TIER_GPU_THREADS) {
    const uint32_t word = tier_heads_from(job, begin + first);
    const int item = first + 32 * rank;
    if (rank >= TIER_MARKS_AT_ONCE || item >= length) continue;
    args->heads[(begin + item) >> 5] = word;
    if (!word) continue;
    if (!own.count) own.first = (uint32_t)(item + tier_lowest_lane(word));
    own.last = (uint32_t)(item + tier_highest_lane(word));
    own.count += (uint32_t)tier_count_lanes(word);
  }
  if (own.count) {
    tier_atomic_add_u32(&found->count, own.count);
    tier_atomic_min_u32(&found->first, own.first);
    tier_atomic_max_u32(&found->last, own.last);
  }
  tier_block_barrier();
  tier_tile_heads inside = {found->count, (uint16_t)found->first, (uint16_t)found->last};
  if (tier_thread() == 0) tier_heads_of_tiles(args)[tile] = inside;
}

/* The heads in some tiles: how many, the last and the first. */
TIER_INLINE tier_tile_mark tier_join_heads(tier_tile_mark a, tier_tile_mark b) {
  tier_tile_mark both = {a.segments + b.segments, tier_max_i64(a.previous, b.previous), tier_min_i64(a.next, b.next)};
  return both;
}

#define TIER_NAME of_heads
#define TIER_TYPE tier_tile_mark
#define TIER_COMBINE tier_join_heads
#include <tierfold/detail/warp_tree.h>
#include <tierfold/detail/block_tree.h>
#include <tierfold/detail/forget_operator.h>

/* Adds the heads of a tile to a mark that lies after it, or before it. */
TIER_DEVICE tier_tile_mark tier_with_tile(const tier_gpu_args *args, tier_tile_mark mark, int64_t tile,
                                          bool is_earlier) {
  const tier_tile_heads heads = tier_heads_of_tiles(args)[tile];
  const int64_t begin = tile << args->tile_level;
  if (is_earlier) mark.segments += heads.count;
  if (heads.count && is_earlier) mark.previous = tier_max_i64(mark.previous, begin + heads.last);
  if (heads.count && !is_earlier) mark.next = tier_min_i64(mark.next, begin + heads.first);
  return mark;
}

/* Each block has a share of the tiles, and reads all the others' for itself. A thread goes forwards through one stretch
 * of that share, and backwards through its mirror image, so that one scan serves both directions. */
TIER_KERNEL(tier_join_runs, tier_gpu_args, args, TIER_JOIN_THREADS) {
  TIER_SHARED(tier_block_scratch_of_heads, scratch, 2);
  const tier_job *job = &args->job;
  const int64_t tiles = args->tiles, each = tiles / ((int64_t)tier_grid_size(TIER_X) * TIER_JOIN_THREADS) + 1;
  const int64_t low = each * TIER_JOIN_THREADS * tier_block_index(TIER_X), high = low + each * TIER_JOIN_THREADS;
  const int64_t forwards = low + each * tier_thread(), backwards = high - 1 - each * tier_thread();
  const tier_tile_mark none = {0, 0, job->count};
  tier_tile_mark outside = none, own = none;
  TIER_UNROLL_BY(8)
  for (int64_t tile = tier_thread(); tile < tiles; tile += TIER_JOIN_THREADS) {
    tier_tile_mark more = tier_with_tile(args, outside, tile, tile < low);
    if (tile < low || tile >= high) outside = more;
  }
  for (int64_t i = 0; i < each; i++) {
    if (forwards + i < tiles) own = tier_with_tile(args, own, forwards + i, true);
    if (backwards - i < tiles) own = tier_with_tile(args, own, backwards - i, false);
  }
  const tier_block block = tier_block_of(TIER_JOIN_THREADS);
  outside = tier_block_up_of_heads(block, &scratch[0], outside).aggregate;
  tier_block_tree_of_heads tree = tier_block_up_of_heads(block, &scratch[1], own);
  tier_tile_mark mark = tier_block_down_of_heads(block, &tree, outside, true).value;

  bool has_long = false;
  for (int64_t i = 0; i < each; i++) {
    if (backwards - i < tiles) mark = tier_with_tile(args, mark, backwards - i, false);
    if (backwards - i <= tiles) args->marks[backwards - i].next = mark.next;
    if (forwards + i > tiles) continue;
    args->marks[forwards + i].segments = mark.segments;
    args->marks[forwards + i].previous = mark.previous;
    const int64_t previous = mark.previous;
    int64_t end = job->count;
    if (forwards + i < tiles) {
      const tier_tile_heads heads = tier_heads_of_tiles(args)[forwards + i];
      end = heads.count ? ((forwards + i) << args->tile_level) + heads.first : previous;
      mark = tier_with_tile(args, mark, forwards + i, true);
    } else if (mark.segments > job->segments.count) {
      tier_findings(args)->bad = (uint64_t)mark.segments;
    } else if (job->segments.out_count) {
      *job->segments.out_count = mark.segments;
    }
    /* A run that is longer than a tile ends at the first head of one, or with the items. */
    has_long |= end - previous > 1 << args->tile_level;
  }
  if (has_long && tier_has_windows(args)) tier_store_relaxed(&tier_findings(args)->notable, 1);
}

#endif
