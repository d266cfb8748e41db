/* Copies of elements with any strides, and past the cache. */
#include "cpu/simd/vector.h"

enum { ROWS_AHEAD = 24 }; /* of a transposed array, whose stride the hardware does not follow across pages */

typedef float vector __attribute__((vector_size(TIER_VECTOR_BYTES), may_alias));

/* Only a user's element can lie less aligned than its size, so none is taken to be. */
TIER_INLINE void copy_run(char *to, int64_t to_stride, const char *from, int64_t from_stride, int size, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++) {
    typedef uint16_t __attribute__((may_alias, aligned(1))) bits16;
    typedef uint32_t __attribute__((may_alias, aligned(1))) bits32;
    typedef uint64_t __attribute__((may_alias, aligned(1))) bits64;
    const char *source = from + i * from_stride;
    char *target = to + i * to_stride;
    if (size == 1) *target = *source;
    if (size == 2) *(bits16 *)target = *(const bits16 *)source;
    if (size == 4) *(bits32 *)target = *(const bits32 *)source;
    if (size == 8) *(bits64 *)target = *(const bits64 *)source;
  }
}

/* Reversal, constants and the halves of pairs are common enough for vector loops of their own. */
TIER_INLINE void copy_sized(char *to, const int64_t to_strides[2], const char *from, const int64_t from_strides[2],
                            int size, int64_t count, int64_t lines) {
  const int64_t one = size, to_stride = to_strides[0], from_stride = from_strides[0];
  for (int64_t line = 0; line < lines; line++) {
    char *target = to + line * to_strides[1];
    const char *source = from + line * from_strides[1];
    if (to_stride == one && from_stride == -one)
      copy_run(target, one, source, -one, size, count);
    else if (to_stride == -one && from_stride == one)
      copy_run(target - (count - 1) * one, one, source + (count - 1) * one, -one, size, count);
    else if (to_stride == one && from_stride == 0)
      copy_run(target, one, source, 0, size, count);
    else if (to_stride == one && from_stride == 2 * one)
      copy_run(target, one, source, 2 * one, size, count);
    else
      copy_run(target, to_stride, source, from_stride, size, count);
  }
}

typedef uint16_t block_row __attribute__((vector_size(16), may_alias, aligned(1)));

/* Interleaves the first or the second halves of two rows of elements. */
TIER_INLINE block_row zip(int size, bool second, block_row a, block_row b) {
  if (size == 2)
    return second ? __builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15)
                  : __builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
  if (size == 4)
    return second ? __builtin_shufflevector(a, b, 4, 5, 12, 13, 6, 7, 14, 15)
                  : __builtin_shufflevector(a, b, 0, 1, 8, 9, 2, 3, 10, 11);
  return second ? __builtin_shufflevector(a, b, 4, 5, 6, 7, 12, 13, 14, 15)
                : __builtin_shufflevector(a, b, 0, 1, 2, 3, 8, 9, 10, 11);
}

/* Transposes whole square blocks of 16-byte rows. `to` has `lines` rows of `count`. */
TIER_INLINE void transpose(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int size, int64_t count,
                           int64_t lines) {
  const int64_t side = 16 / size;
  for (int64_t i = 0; i < count; i += side) {
    for (int64_t k = 0; lines * size <= (int64_t)2 * TIER_CACHE_LINE && k < side; k++) {
      tier_prefetch(from, (i + k + ROWS_AHEAD) * from_pitch, 1);
      tier_prefetch(from, (i + k + ROWS_AHEAD) * from_pitch + lines * size / 2, 1);
      tier_prefetch(from, (i + k + ROWS_AHEAD) * from_pitch + lines * size - 1, 1);
    }
    for (int64_t line = 0; line < lines; line += side) {
      block_row rows[8], zipped[8];
      TIER_UNROLLED
      for (int64_t k = 0; k < side; k++) rows[k] = *(const block_row *)(from + (i + k) * from_pitch + line * size);
      TIER_UNROLLED
      for (int64_t stage = 1; stage < side; stage *= 2) {
        TIER_UNROLLED
        for (int64_t k = 0; k < side; k++) zipped[k] = zip(size, k & 1, rows[k / 2], rows[(k + side) / 2]);
        TIER_UNROLLED
        for (int64_t k = 0; k < side; k++) rows[k] = zipped[k];
      }
      TIER_UNROLLED
      for (int64_t k = 0; k < side; k++) *(block_row *)(to + (line + k) * to_pitch + i * size) = rows[k];
    }
  }
}

static void copy_unblocked(char *to, const int64_t to_strides[2], const char *from, const int64_t from_strides[2],
                           int size, int64_t count, int64_t lines) {
  if (to_strides[0] == size && from_strides[0] == size) {
    for (int64_t line = 0; line < lines; line++)
      memmove(to + line * to_strides[1], from + line * from_strides[1], (size_t)(count * size));
    return;
  }
  switch (size) {
  case 1: copy_sized(to, to_strides, from, from_strides, 1, count, lines); break;
  case 2: copy_sized(to, to_strides, from, from_strides, 2, count, lines); break;
  case 4: copy_sized(to, to_strides, from, from_strides, 4, count, lines); break;
  case 8: copy_sized(to, to_strides, from, from_strides, 8, count, lines); break;
  default:
    for (int64_t line = 0; line < lines; line++)
      for (int64_t i = 0; i < count; i++)
        memcpy(to + line * to_strides[1] + i * to_strides[0], from + line * from_strides[1] + i * from_strides[0],
               (size_t)size);
  }
}

/* What whole blocks have left, with its longer side as the inner loop. */
static void copy_edge(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int size, int64_t count,
                      int64_t lines) {
  if (count >= lines)
    copy_unblocked(to, (int64_t[]){size, to_pitch}, from, (int64_t[]){from_pitch, size}, size, count, lines);
  else
    copy_unblocked(to, (int64_t[]){to_pitch, size}, from, (int64_t[]){size, from_pitch}, size, lines, count);
}

static void copy_transposed(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int size, int64_t count,
                            int64_t lines) {
  const int64_t side = 16 >> tier_low_bit(size), done = count & -side, lines_done = lines & -side;
  if (size == 2) transpose(to, to_pitch, from, from_pitch, 2, lines_done ? done : 0, lines_done);
  if (size == 4) transpose(to, to_pitch, from, from_pitch, 4, lines_done ? done : 0, lines_done);
  if (size == 8) transpose(to, to_pitch, from, from_pitch, 8, lines_done ? done : 0, lines_done);
  copy_edge(to + done * size, to_pitch, from + done * from_pitch, from_pitch, size, count - done, lines_done);
  copy_edge(to + lines_done * to_pitch, to_pitch, from + lines_done * size, from_pitch, size, count,
            lines - lines_done);
}

void TIER_FOR_ISA(copy)(char *to, const int64_t to_strides[2], const char *from, const int64_t from_strides[2],
                        int size, int64_t count, int64_t lines) {
  const bool has_blocks = lines > 1 && (size == 2 || size == 4 || size == 8);
  if (has_blocks && to_strides[0] == size && from_strides[1] == size)
    copy_transposed(to, to_strides[1], from, from_strides[0], size, count, lines);
  else if (has_blocks && to_strides[1] == size && from_strides[0] == size)
    copy_transposed(to, to_strides[0], from, from_strides[1], size, lines, count);
  else
    copy_unblocked(to, to_strides, from, from_strides, size, count, lines);
}

TIER_INLINE void store_past_cache(char *to, const char *from) {
  vector part;
  memcpy(&part, from, sizeof part);
#if !defined(__x86_64__)
  memcpy(to, &part, sizeof part); /* Arm cores notice a stream of stores by themselves. */
#elif defined(__clang__)
  __builtin_nontemporal_store(part, (vector *)to);
#elif TIER_VECTOR_BYTES == 64
  __builtin_ia32_movntps512((float *)to, part);
#elif TIER_VECTOR_BYTES == 32
  __builtin_ia32_movntps256((float *)to, part);
#else
  __builtin_ia32_movntps((float *)to, part);
#endif
}

/* The two ragged ends go through the cache. */
void TIER_FOR_ISA(copy_past_cache)(char *to, const char *from, int64_t bytes) {
  const int64_t head = (int64_t)(-(uintptr_t)to % TIER_CACHE_LINE);
  int64_t done = head < bytes ? head : bytes;
  if (done) memcpy(to, from, (size_t)done);
  for (; done + TIER_CACHE_LINE <= bytes; done += TIER_CACHE_LINE) {
    TIER_UNROLL
    for (int i = 0; i < TIER_CACHE_LINE; i += TIER_VECTOR_BYTES) store_past_cache(to + done + i, from + done + i);
  }
  if (done < bytes) memcpy(to + done, from + done, (size_t)(bytes - done));
}
