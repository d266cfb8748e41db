/* How a warp moves a part that is one stretch of memory, at any alignment and in either direction: as chunks, but for a
 * few elements at each end. It touches nothing outside the part. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_DENSE_H
#define TIERFOLD_KERNELS_GPU_PARTS_DENSE_H

#include "part.h"
#include "words.h"

/* The chunks [begin, end) of a part. Chunk 0 is at the aligned address `start`, and each next one `apart` bytes on. */
TIER_DEVICE void tier_move_aligned(const tier_gpu_args *args, tier_move move, char *start, ptrdiff_t apart, int begin,
                                   int end, int size_level) {
  enum { AT_ONCE = 8 };
  const int lane = tier_lane_in_warp(), level = args->strip_level + size_level - 4; /* of the chunks in a strip */
  const int step = (TIER_WARP >> level) * args->pitch;
  const ptrdiff_t row = TIER_WARP * apart;
  char *shared = move.shared + ((lane >> level) * args->pitch + tier_low_bits(lane, level) * TIER_CHUNK);
  int count = (end - lane + TIER_WARP - 1) >> TIER_WARP_LEVEL;
  start += lane * apart;
  if (lane < begin) start += row, shared += step, count--;
  TIER_NO_UNROLL
  for (; count >= AT_ONCE; count -= AT_ONCE, start += AT_ONCE * row) {
    tier_chunk chunks[AT_ONCE];
    TIER_GPU_UNROLL
    for (ptrdiff_t i = 0; i < AT_ONCE; i++, shared += step) {
      if (move.stores)
        chunks[i] = *(const tier_chunk *)shared;
      else
        tier_copy_to_shared(shared, start + i * row, TIER_CHUNK, move.bypasses_l1);
    }
    TIER_GPU_UNROLL
    for (ptrdiff_t i = 0; move.stores && i < AT_ONCE; i++) tier_store_last(start + i * row, chunks[i]);
  }
  TIER_NO_UNROLL
  for (; count > 0; count--, start += row, shared += step) tier_move_unit(move, start, shared, TIER_CHUNK);
}

/* The first `count` pairs of rows of a part's elements, whose `size` is a constant. A strip has at most a pair. */
TIER_DEVICE void tier_move_pairs(const tier_gpu_args *args, tier_move move, char *start, int count, int size) {
  enum { AT_ONCE = 4, ROWS = 2 * AT_ONCE, PAIR = 2 * TIER_WARP };
  const int lane = tier_lane_in_warp(), step = (PAIR >> args->strip_level) * args->pitch;
  char *shared[2] = {move.shared + tier_place_in_part(args, move, 0, lane),
                     move.shared + tier_place_in_part(args, move, 0, lane + TIER_WARP)};
  start += (ptrdiff_t)lane * size;
  TIER_NO_UNROLL
  for (; count > 0; count -= AT_ONCE, start += (ptrdiff_t)AT_ONCE * PAIR * size) {
    uint64_t bits[ROWS];
    TIER_GPU_UNROLL
    for (ptrdiff_t i = 0; i < ROWS; shared[i++ % 2] += step) {
      if (move.stores)
        bits[i] = tier_read_bits(shared[i % 2], size);
      else
        tier_copy_to_shared(shared[i % 2], start + i * TIER_WARP * size, size, false);
    }
    TIER_GPU_UNROLL
    for (ptrdiff_t i = 0; move.stores && i < ROWS; i++) tier_write_bits(start + i * TIER_WARP * size, size, bits[i]);
  }
}

/* The chunks [begin, end) of a part that is not aligned, or runs backwards. They move as they lie in global memory, and
 * are shifted in shared memory: each takes the bytes that start so many `bytes` into it. */
typedef struct tier_skew {
  int begin, end, bytes;
  bool is_reversed;
} tier_skew;

TIER_DEVICE tier_skew tier_no_skew(void) {
  const tier_skew none = {0, 0, 0, false};
  return none;
}

/* Shifts `count` chunks, which `beyond` follows. `words` is the constant skew.bytes / 4. */
TIER_DEVICE void tier_shift_chunks(tier_move move, tier_skew skew, tier_chunk *chunks, int count, tier_chunk beyond,
                                   int words) {
  const int size = move.view->size;
  tier_chunk own = *chunks;
  if (skew.is_reversed && !move.stores) own = tier_reversed(own, size);
  TIER_UNROLL_BY(2)
  for (; count > 0; count--, chunks++) {
    tier_chunk next = beyond;
    if (count > 1) next = chunks[1];
    if (skew.is_reversed && !move.stores) next = tier_reversed(next, size);
    const tier_chunk shifted = tier_chunk_between(own, next, words, skew.bytes % 4);
    *chunks = skew.is_reversed && move.stores ? tier_reversed(shifted, size) : shifted;
    own = next;
  }
}

/* Each lane shifts its strip, which is there for the whole warp to see. A load has the chunk after the last as its
 * spare. */
TIER_DEVICE void tier_straighten(const tier_gpu_args *args, tier_move move, tier_skew skew) {
  if (skew.begin >= skew.end) return;
  const int level = args->strip_level + tier_lowest_lane((tier_mask)move.view->size) - 4, lane = tier_lane_in_warp();
  const int first = lane << level > skew.begin ? lane << level : skew.begin,
            end = tier_fewer((lane + 1) << level, skew.end);
  tier_chunk *chunks = (tier_chunk *)(move.shared + (ptrdiff_t)(lane * args->pitch)) + (first - (lane << level));
  const char *after = move.shared + ((end >> level) * args->pitch + tier_low_bits(end, level) * TIER_CHUNK);
  tier_chunk beyond = {0, 0, 0, 0};
  if (first < end && skew.bytes) beyond = *(const tier_chunk *)(end == skew.end && !move.stores ? move.spare : after);
  tier_meet_warp();
  if (first >= end) return;
  TIER_WITH_WORDS(skew.bytes, tier_shift_chunks(move, skew, chunks, end - first, beyond, words))
}

/* `is_vector` is a constant. Returns what a load leaves for tier_straighten(). A store uses the part up. */
TIER_DEVICE tier_skew tier_move_dense(const tier_gpu_args *args, tier_move move, tier_part part, bool is_vector) {
  const tier_view *view = move.view;
  const int size = view->size, size_level = tier_lowest_lane((tier_mask)size), each = TIER_CHUNK >> size_level;
  const int stride = is_vector ? size : (int)view->items.stride,
            step = !is_vector && args->job.reverse ? -stride : stride, end = part.lines * part.live;
  char *start = move.data + (is_vector ? 0 : tier_offset_at(args, &view->outer, part.line)) + part.item * stride;
  const bool falls = !is_vector && step < 0;
  /* The bytes by which element 0 is past the start of a chunk, in its direction. */
  const int past = (int)((falls ? -(uintptr_t)start - (uintptr_t)size : (uintptr_t)start) % TIER_CHUNK);
  if (past && !falls && size >= 4 && !part.skipped && end % (8 * TIER_WARP) == 0) {
    if (size == 4)
      tier_move_pairs(args, move, start, end / (2 * TIER_WARP), 4);
    else
      tier_move_pairs(args, move, start, end / (2 * TIER_WARP), 8);
    return tier_no_skew();
  }
  /* The elements [low, high) move as chunks. A skewed load reads on both sides of those. */
  const int margin = past && !move.stores ? each : 0, phase = move.stores ? past >> size_level : 0;
  const int low = ((part.skipped + margin + phase + each - 1) & -each) - phase,
            high = ((end - margin + phase) & -each) - phase;
  const int between = low < high ? high - low : 0;
  const tier_skew skew = {low >> (4 - size_level), high >> (4 - size_level),
                          (move.stores ? -past : past) & (TIER_CHUNK - 1), falls};
  const bool is_skewed = between && (past || falls);
  const ptrdiff_t apart = falls ? -TIER_CHUNK : TIER_CHUNK, shift = move.stores ? skew.bytes : -past;
  char *chunks = falls ? start + size - TIER_CHUNK - shift : start + shift;
  if (!move.stores && between) tier_move_aligned(args, move, chunks, apart, skew.begin, skew.end, size_level);
  if (!move.stores && between && past && !tier_lane_in_warp())
    tier_copy_to_shared(move.spare, chunks + skew.end * apart, TIER_CHUNK, move.bypasses_l1);
  TIER_NO_UNROLL
  for (int k = part.skipped + tier_lane_in_warp(); k + between < end; k += TIER_WARP) {
    const int element = k < low ? k : k + between;
    tier_move_unit(move, start + (ptrdiff_t)element * step, move.shared + tier_place_in_part(args, move, 0, element),
                   size);
  }
  if (move.stores && !TIER_MOSTLY(!is_skewed)) {
    tier_straighten(args, move, skew);
    tier_meet_warp();
  }
  if (move.stores && between) tier_move_aligned(args, move, chunks, apart, skew.begin, skew.end, size_level);
  return is_skewed ? skew : tier_no_skew();
}

#endif
