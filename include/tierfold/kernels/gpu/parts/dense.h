/* How a warp moves a part that is one stretch of memory, at any alignment and in either direction: as chunks, but for a
 * few elements at each end. It touches nothing outside the part. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_DENSE_H
#define TIERFOLD_KERNELS_GPU_PARTS_DENSE_H

#include "part.h"
#include "words.h"

/* The chunks [begin, end) of a part that starts at the aligned address `start`. */
TIER_DEVICE void tier_move_aligned(const tier_gpu_args *args, tier_move move, char *start, int begin, int end,
                                   int size_level) {
  enum { AT_ONCE = 8, ROW = TIER_WARP * TIER_CHUNK };
  const int lane = tier_lane_in_warp(), level = args->strip_level + size_level - 4; /* of the chunks in a strip */
  const int step = (TIER_WARP >> level) * args->pitch;
  char *shared = move.shared + ((lane >> level) * args->pitch + tier_low_bits(lane, level) * TIER_CHUNK);
  int count = (end - lane + TIER_WARP - 1) >> TIER_WARP_LEVEL;
  start += (ptrdiff_t)lane * TIER_CHUNK;
  if (lane < begin) start += ROW, shared += step, count--;
  TIER_NO_UNROLL
  for (; count >= AT_ONCE; count -= AT_ONCE, start += (ptrdiff_t)AT_ONCE * ROW) {
    tier_chunk chunks[AT_ONCE];
    TIER_GPU_UNROLL
    for (ptrdiff_t i = 0; i < AT_ONCE; i++, shared += step) {
      if (move.stores)
        chunks[i] = *(const tier_chunk *)shared;
      else
        tier_copy_last_to_shared(shared, start + i * ROW);
    }
    TIER_GPU_UNROLL
    for (ptrdiff_t i = 0; move.stores && i < AT_ONCE; i++) tier_store_last(start + i * ROW, chunks[i]);
  }
  TIER_NO_UNROLL
  for (; count > 0; count--, start += ROW, shared += step) {
    if (move.stores)
      tier_store_last(start, *(const tier_chunk *)shared);
    else
      tier_copy_last_to_shared(shared, start);
  }
}

/* The elements [begin, end) of a part that is not aligned, or runs backwards, and whose element 0 is at `start`. The
 * side that is written is aligned, and each of its chunks is made of two from the other side. */
TIER_DEVICE void tier_move_skewed(const tier_gpu_args *args, tier_move move, char *start, int step, int begin, int end,
                                  int size_level) {
  enum { AT_ONCE = 4 };
  const int each = TIER_CHUNK >> size_level, size = 1 << size_level;
  if (step < 0) start += size - TIER_CHUNK;
  const int skew = move.stores ? (begin << size_level) % TIER_CHUNK : (int)((uintptr_t)start % TIER_CHUNK);
  if (!move.stores && !tier_lane_in_warp()) /* since these loads wait for one another */
    tier_prefetch_range(start + (ptrdiff_t)(step < 0 ? end - each : begin) * step,
                        start + (ptrdiff_t)(step < 0 ? begin - each : end) * step, false);
  TIER_NO_UNROLL
  for (int first = begin + tier_lane_in_warp() * each; first < end; first += AT_ONCE * TIER_WARP * each) {
    uint32_t words[AT_ONCE][2 * TIER_CHUNK_WORDS];
    TIER_GPU_UNROLL
    for (int k = 0; k < AT_ONCE; k++) {
      const int element = first + k * TIER_WARP * each < end ? first + k * TIER_WARP * each : first;
      TIER_GPU_UNROLL
      for (int half = 0; half < 2; half++) {
        const int next = skew ? half : 0;
        tier_read_words(words[k] + (ptrdiff_t)half * TIER_CHUNK_WORDS,
                        move.stores ? tier_shared_address(args, move, 0, (element & -each) + next * each)
                                    : start + (element * step - skew + next * TIER_CHUNK),
                        TIER_CHUNK);
      }
    }
    TIER_GPU_UNROLL
    for (int k = 0; k < AT_ONCE; k++) {
      const int element = first + k * TIER_WARP * each;
      if (element >= end) break;
      if (skew) tier_realign(words[k], skew);
      const tier_chunk chunk = step < 0 ? tier_reversed(words[k], size) : tier_chunk_of(words[k]);
      if (move.stores)
        tier_store_last(start + (ptrdiff_t)element * step, chunk);
      else
        *(tier_chunk *)tier_shared_address(args, move, 0, element) = chunk;
    }
  }
}

/* `is_vector` is a constant. */
TIER_DEVICE void tier_move_dense(const tier_gpu_args *args, tier_move move, tier_part part, bool is_vector) {
  const tier_job *job = &args->job;
  const tier_view *view = move.view;
  const int size = view->size, size_level = tier_lowest_lane((tier_mask)size), each = TIER_CHUNK >> size_level;
  const int stride = is_vector ? size : (int)view->items.stride, step = !is_vector && job->reverse ? -stride : stride,
            end = part.lines * part.live;
  char *start = view->data + (is_vector ? 0 : tier_offset_of(job, &view->outer, part.line)) + part.item * stride;
  const int skew = (int)((step < 0 ? -(uintptr_t)start - (uintptr_t)size : (uintptr_t)start) % TIER_CHUNK);
  int low = part.skipped ? (part.skipped + each - 1) & -each : 0,
      high = end & -each; /* the elements between them move as chunks */
  if (TIER_MOSTLY(is_vector || (!skew && step > 0))) {
    tier_move_aligned(args, move, start, low >> (4 - size_level), end >> (4 - size_level), size_level);
  } else {
    /* A skewed load reads on both sides of its chunk. */
    const int margin = skew && !move.stores ? each : 0, phase = move.stores ? skew >> size_level : 0;
    low = ((part.skipped + margin + phase + each - 1) & -each) - phase;
    high = ((end - margin + phase) & -each) - phase;
    if (low < high) tier_move_skewed(args, move, start, step, low, high, size_level);
  }
  const int between = low < high ? high - low : 0;
  TIER_NO_UNROLL
  for (int k = part.skipped + tier_lane_in_warp(); k + between < end; k += TIER_WARP) {
    const int element = k < low ? k : k + between;
    tier_move_unit(start + (ptrdiff_t)element * step, tier_shared_address(args, move, 0, element), size, move.stores);
  }
}

#endif
