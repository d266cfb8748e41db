/* Moves the bytes of a tile between an array and padded rows of shared memory, with
 * neighbouring threads on neighbouring addresses. The whole block makes each call. No byte outside
 * the array is touched. Here a spacing counts bytes, and its padding is whole words. */
#ifndef TIERFOLD_KERNELS_GPU_MOVE_H
#define TIERFOLD_KERNELS_GPU_MOVE_H

#include "tile.h"

/* Rows in shared memory. All of it is constant. */
typedef struct tier_tile_layout {
  tier_spacing spacing;
  int bytes; /* when it is full */
} tier_tile_layout;

TIER_DEVICE void tier_move_unit(char *tile, char *array, int size, bool in) {
  if (!in)
    tier_store_last(array, tile, size);
  else
    tier_copy_to_shared(tile, array, size);
}

/* Copies the whole units of `size` bytes, and returns how many bytes those are. */
TIER_DEVICE int tier_move_units(char *tile, char *array, int bytes, tier_tile_layout layout, int size, bool in) {
  const ptrdiff_t stride = (ptrdiff_t)TIER_GPU_THREADS * size, spaced_stride = tier_spaced(layout.spacing, (int)stride);
  tile += tier_spaced(layout.spacing, tier_thread() * size);
  array += (ptrdiff_t)tier_thread() * size;
  /* A loop's next turn must wait until memory has taken its addresses, so the commonest case has no loop. */
  if (size == TIER_CHUNK && bytes == layout.bytes && layout.bytes % stride == 0) {
    TIER_GPU_UNROLL
    for (int i = 0; i < layout.bytes / stride; i++)
      tier_move_unit(tile + i * spaced_stride, array + i * stride, size, in);
    return bytes;
  }
  const int at_once = size == TIER_CHUNK ? 2 : 8;
  TIER_NO_UNROLL
  for (int left = (bytes & -size) - tier_thread() * size; left > 0; left -= at_once * (int)stride) {
    TIER_GPU_UNROLL
    for (int i = 0; i < at_once; i++)
      if (i * stride < left) tier_move_unit(tile + i * spaced_stride, array + i * stride, size, in);
    tile += at_once * spaced_stride;
    array += at_once * stride;
  }
  return bytes & -size;
}

/* The array starts on a word. Bytes that go in are there after tier_await_copies() and a barrier. */
TIER_DEVICE void tier_move_bytes(char *tile, char *array, int bytes, tier_tile_layout layout, bool in) {
  bool in_chunks = ((uintptr_t)array | (uintptr_t)layout.spacing.padding) % TIER_CHUNK == 0;
  int ragged = tier_thread() + (in_chunks ? tier_move_units(tile, array, bytes, layout, TIER_CHUNK, in)
                                          : tier_move_units(tile, array, bytes, layout, 4, in));
  if (ragged >= bytes) return;
  tile += tier_spaced(layout.spacing, ragged);
  *(in ? tile : array + ragged) = *(in ? array + ragged : tile);
}

#endif
