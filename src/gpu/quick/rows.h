/* Moves bytes between an array at any address and padded rows of shared memory. The whole block makes each call. */
#ifndef TIERFOLD_GPU_QUICK_ROWS_H
#define TIERFOLD_GPU_QUICK_ROWS_H

#include "gpu/quick/common.h"

/* An unused chunk follows each row. */
enum { TIER_ROW_BYTES_LEVEL = 8, TIER_ROW_CHUNKS = (1 << TIER_ROW_BYTES_LEVEL) / TIER_CHUNK };

TIER_DEVICE tier_spacing tier_row_spacing(void) {
  tier_spacing spacing = {TIER_ROW_BYTES_LEVEL, TIER_CHUNK};
  return spacing;
}

TIER_DEVICE tier_tile_layout tier_rows_of(int threads, int bytes, bool was_held) {
  tier_tile_layout layout = {tier_row_spacing(), threads, bytes, was_held};
  return layout;
}

TIER_DEVICE char *tier_byte_in_rows(char *rows, int byte) { return rows + tier_spaced(tier_row_spacing(), byte); }

/* For an array that starts `head` bytes before a word, and was copied from that word on: moves this thread's `each`
 * bytes into place. It holds a barrier. */
TIER_DEVICE_CALL void tier_shift_rows(char *rows, const char *from, int bytes, int head, int each) {
  TIER_ASSUME_SHARED(rows);
  const int first = tier_thread() * each;
  uint32_t before = 0;
  TIER_GPU_UNROLL
  for (int i = 0; i < 3; i++)
    if (i < head && first + i < bytes) before |= (uint32_t)tier_read_bits(from + first + i, 1) << 8 * (4 - head + i);
  tier_await_copies();
  tier_block_barrier();
  tier_chunk *own = (tier_chunk *)tier_byte_in_rows(rows, first);
  TIER_UNROLL_BY(2)
  for (int i = 0; i < each / TIER_CHUNK; i++) {
    uint32_t words[TIER_CHUNK_WORDS];
    tier_open_chunk(words, own[i]);
    TIER_GPU_UNROLL
    for (int j = 0; j < TIER_CHUNK_WORDS; j++) {
      uint32_t word = words[j];
      words[j] = tier_skewed_word(before, word, 4 - head);
      before = word;
    }
    own[i] = tier_close_chunk(words);
  }
}

/* For an array that does not start on a word. */
TIER_DEVICE_CALL void tier_shift_out(char *to, char *rows, int bytes, int threads) {
  TIER_ASSUME_SHARED(rows);
  const int skew = (int)(-(uintptr_t)to % 4);
  int end = bytes < skew ? 0 : (bytes - skew) & -4;
  const int stride = 4 * threads, spaced_stride = tier_spaced(tier_row_spacing(), stride);
  const char *low = tier_byte_in_rows(rows, 4 * tier_thread()), *high = tier_byte_in_rows(rows, 4 * tier_thread() + 4);
  TIER_UNROLL_BY(8)
  for (int i = 4 * tier_thread(); i < end; i += stride, low += spaced_stride, high += spaced_stride)
    tier_write_bits(to + skew + i, 4, tier_skewed_word(tier_word_at(low), tier_word_at(high), skew));
  int ragged = tier_thread() < skew ? tier_thread() : end + tier_thread();
  if (ragged < bytes) to[ragged] = *tier_byte_in_rows(rows, ragged);
}

/* The last two arguments of both are constants. The bytes are there after a barrier. */
TIER_DEVICE void tier_load_rows(tier_chunk *rows, const char *from, int bytes, tier_tile_layout layout,
                                bool may_be_narrow) {
  int head = may_be_narrow ? (int)(-(uintptr_t)from % 4) : 0;
  tier_move_bytes((char *)rows, (char *)from + head, bytes > head ? bytes - head : 0, layout, true);
  if (head) tier_shift_rows((char *)rows, from, bytes, head, layout.bytes / layout.threads);
  tier_await_copies();
}

TIER_DEVICE void tier_store_rows(char *to, tier_chunk *rows, int bytes, tier_tile_layout layout, bool may_be_narrow) {
  if (may_be_narrow && (uintptr_t)to % 4)
    tier_shift_out(to, (char *)rows, bytes, layout.threads);
  else
    tier_move_bytes((char *)rows, to, bytes, layout, false);
}

#endif
