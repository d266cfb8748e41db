/* The partition of groups: a stable radix sort of the items' indices, lowest digit first. Each digit takes three
 * kernels, which count it in each tile, scan those counts, and move the items. A last one finds the offsets. */
#ifndef TIERFOLD_GPU_KERNELS_PARTITION_H
#define TIERFOLD_GPU_KERNELS_PARTITION_H

#include <tierfold/kernels/gpu/parts/windows.h>

#include "gpu/platform.h"

enum {
  TIER_SORT_WARPS = TIER_SORT_THREADS / TIER_WARP,
  TIER_SORT_ROWS = TIER_SORT_TILE / TIER_SORT_THREADS,
  TIER_BINS = 1 << TIER_MOST_DIGIT_BITS,
  TIER_BINS_EACH = TIER_BINS / TIER_SORT_THREADS
};

/* Where a thread's item of a row lies in its tile. A warp has rows that follow one another. */
TIER_DEVICE int tier_place_in_tile(int row) {
  return ((tier_thread() >> TIER_WARP_LEVEL) * TIER_SORT_ROWS + row) * TIER_WARP + tier_lane_in_warp();
}

/* Places beyond the end get the largest key. So does a bad group, which refuses the call. */
TIER_DEVICE void tier_read_keys(const tier_sort_pass *pass, int64_t start, uint32_t *keys) {
  uint64_t given[TIER_SORT_ROWS];
  TIER_GPU_UNROLL
  for (int row = 0; row < TIER_SORT_ROWS; row++) {
    const int64_t item = tier_least(start + tier_place_in_tile(row), pass->items - 1);
    given[row] =
        pass->key_size == 8 ? tier_read_bits(pass->keys + item * 8, 8) : tier_read_bits(pass->keys + item * 4, 4);
  }
  TIER_GPU_UNROLL
  for (int row = 0; row < TIER_SORT_ROWS; row++) {
    const int64_t item = start + tier_place_in_tile(row);
    const bool is_bad = given[row] >= (uint64_t)pass->groups;
    if (is_bad && !pass->shift && item < pass->items) tier_atomic_max_u64(&pass->control->bad, ~(uint64_t)item);
    keys[row] = is_bad || item >= pass->items ? UINT32_MAX : (uint32_t)given[row];
  }
}

TIER_DEVICE int tier_digit_of(const tier_sort_pass *pass, uint32_t key) {
  return (int)(key >> pass->shift) & ((1 << pass->bits) - 1);
}

/* The sum of the values of the threads before this one. All threads call it. */
TIER_DEVICE int tier_sum_before(int value, int *of_warps) {
  const int so_far = tier_counts_so_far(value), warp = tier_thread() >> TIER_WARP_LEVEL;
  if (tier_lane_in_warp() == TIER_WARP - 1) of_warps[warp] = so_far;
  tier_block_barrier();
  int before = so_far - value;
  TIER_GPU_UNROLL
  for (int other = 0; other < TIER_SORT_WARPS; other++) before += other < warp ? of_warps[other] : 0;
  tier_block_barrier();
  return before;
}

TIER_KERNEL(tier_count_digits, tier_sort_pass, pass, TIER_SORT_THREADS) {
  TIER_SHARED(uint32_t, counts, TIER_BINS);
  const int64_t tile = tier_block_index(TIER_X), start = tile * TIER_SORT_TILE;
  uint32_t keys[TIER_SORT_ROWS];
  tier_read_keys(pass, start, keys);
  for (int bin = tier_thread(); bin < 1 << pass->bits; bin += TIER_SORT_THREADS) counts[bin] = 0;
  tier_block_barrier();
  TIER_GPU_UNROLL
  for (int row = 0; row < TIER_SORT_ROWS; row++)
    if (start + tier_place_in_tile(row) < pass->items) tier_atomic_add_u32(counts + tier_digit_of(pass, keys[row]), 1);
  tier_block_barrier();
  for (int bin = tier_thread(); bin < 1 << pass->bits; bin += TIER_SORT_THREADS)
    pass->counts[bin * (pass->tiles + 1) + tile] = (int32_t)counts[bin];
}

/* A block takes a bin. Each count becomes that of the earlier tiles, and the total follows them. */
TIER_KERNEL(tier_scan_digits, tier_sort_pass, pass, TIER_SORT_THREADS) {
  TIER_SHARED(int, of_warps, TIER_SORT_WARPS);
  int32_t *counts = pass->counts + tier_block_index(TIER_X) * (pass->tiles + 1);
  const int64_t each = pass->tiles / TIER_SORT_THREADS + 1, first = tier_thread() * each;
  const int64_t end = tier_least(first + each, pass->tiles);
  int own = 0;
  TIER_UNROLL_BY(8)
  for (int64_t tile = first; tile < end; tile++) own += counts[tile];
  int before = tier_sum_before(own, of_warps);
  if (tier_thread() == TIER_SORT_THREADS - 1) counts[pass->tiles] = before + own;
  TIER_UNROLL_BY(8)
  for (int64_t tile = first; tile < end; tile++) {
    const int count = counts[tile];
    counts[tile] = before;
    before += count;
  }
}

typedef struct tier_sort_shared {
  uint32_t keys[TIER_SORT_TILE];
  int32_t indices[TIER_SORT_TILE];
  uint16_t counts[TIER_SORT_WARPS][TIER_BINS]; /* of each warp's digits, and then where they start in the tile */
  int32_t moves[TIER_BINS];                    /* from a place in the sorted tile to one in the array */
  int of_warps[TIER_SORT_WARPS];
} tier_sort_shared;

/* How many earlier items of this warp have the digit. The whole warp calls it, for one row after another. */
TIER_DEVICE int tier_rank_in_warp(const tier_sort_pass *pass, uint16_t *counts, int digit) {
  uint32_t peers = UINT32_MAX;
  TIER_GPU_UNROLL
  for (int bit = 0; bit < TIER_MOST_DIGIT_BITS; bit++) {
    if (bit >= pass->bits) break;
    const uint32_t ones = tier_vote(digit >> bit & 1);
    peers &= digit >> bit & 1 ? ones : ~ones;
  }
  const int before = counts[digit], lower = tier_count_lanes(peers & ((1U << tier_lane_in_warp()) - 1));
  tier_meet_warp();
  if (!lower) counts[digit] = (uint16_t)(before + tier_count_lanes(peers));
  tier_meet_warp();
  return before + lower;
}

/* Turns the warps' counts into places in the tile, and finds the moves. All threads call it. */
TIER_DEVICE void tier_place_bins(const tier_sort_pass *pass, tier_sort_shared *shared) {
  const int first = tier_thread() * TIER_BINS_EACH, end = tier_fewer(first + TIER_BINS_EACH, 1 << pass->bits);
  int in_tile = 0, in_array = 0;
  for (int bin = first; bin < end; bin++) {
    for (int warp = 0; warp < TIER_SORT_WARPS; warp++) in_tile += shared->counts[warp][bin];
    in_array += pass->counts[bin * (pass->tiles + 1) + pass->tiles];
  }
  in_tile = tier_sum_before(in_tile, shared->of_warps);
  in_array = tier_sum_before(in_array, shared->of_warps);
  for (int bin = first; bin < end; bin++) {
    const int32_t *counts = pass->counts + bin * (pass->tiles + 1);
    shared->moves[bin] = in_array + counts[tier_block_index(TIER_X)] - in_tile;
    in_array += counts[pass->tiles];
    for (int warp = 0; warp < TIER_SORT_WARPS; warp++) {
      const int count = shared->counts[warp][bin];
      shared->counts[warp][bin] = (uint16_t)in_tile;
      in_tile += count;
    }
  }
}

/* A tile is sorted in shared memory first, so that it leaves in runs. */
TIER_KERNEL_RESIDENT(tier_move_by_digit, tier_sort_pass, pass, TIER_SORT_THREADS, 4) {
  TIER_SHARED(tier_sort_shared, shared, 1);
  if (pass->control->bad) return;
  const int64_t start = (int64_t)tier_block_index(TIER_X) * TIER_SORT_TILE;
  const int live = (int)tier_least(pass->items - start, TIER_SORT_TILE);
  uint16_t *counts = shared->counts[tier_thread() >> TIER_WARP_LEVEL];
  uint32_t keys[TIER_SORT_ROWS];
  int places[TIER_SORT_ROWS];
  tier_read_keys(pass, start, keys);
  if (pass->indices && !tier_thread())
    tier_prefetch_range((const char *)(pass->indices + start), (const char *)(pass->indices + start + live));
  for (int bin = tier_lane_in_warp(); bin < 1 << pass->bits; bin += TIER_WARP) counts[bin] = 0;
  tier_meet_warp();
  TIER_GPU_UNROLL
  for (int row = 0; row < TIER_SORT_ROWS; row++)
    places[row] = tier_rank_in_warp(pass, counts, tier_digit_of(pass, keys[row]));
  tier_block_barrier();
  tier_place_bins(pass, shared);
  tier_block_barrier();
  TIER_GPU_UNROLL
  for (int row = 0; row < TIER_SORT_ROWS; row++) {
    places[row] += counts[tier_digit_of(pass, keys[row])];
    shared->keys[places[row]] = keys[row];
  }
  TIER_GPU_UNROLL
  for (int row = 0; row < TIER_SORT_ROWS; row++) {
    const int64_t item = start + tier_fewer(tier_place_in_tile(row), live - 1);
    if (pass->indices)
      tier_copy_to_shared(&shared->indices[places[row]], pass->indices + item, 4, false);
    else
      shared->indices[places[row]] = (int32_t)item;
  }
  tier_await_copies();
  tier_block_barrier();
  TIER_UNROLL_BY(4)
  for (int place = tier_thread(); place < live; place += TIER_SORT_THREADS) {
    const uint32_t key = shared->keys[place];
    const int64_t to = (int64_t)shared->moves[tier_digit_of(pass, key)] + place;
    pass->sorted_keys[to] = key;
    pass->sorted_indices[to] = shared->indices[place];
  }
}

/* A thread searches the sorted keys for its group. */
TIER_KERNEL(tier_find_offsets, tier_sort_pass, pass, TIER_SORT_THREADS) {
  const int64_t group = (int64_t)tier_block_index(TIER_X) * TIER_SORT_THREADS + tier_thread();
  if (pass->control->bad && pass->spoils_offsets && group <= pass->groups) pass->offsets[group] = -1;
  if (group > pass->groups || pass->control->bad) return;
  uint32_t low = 0;
  TIER_NO_UNROLL
  for (uint32_t high = (uint32_t)pass->items; low < high;) {
    const uint32_t middle = (low + high) / 2;
    if (pass->sorted_keys[middle] < (uint32_t)group)
      low = middle + 1;
    else
      high = middle;
  }
  pass->offsets[group] = (int32_t)low;
}

#endif
