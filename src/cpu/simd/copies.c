/* Copies of elements with any strides, and past the cache; and lists that save a copy. */
#include "cpu/simd/vector.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum {
  ROWS_AHEAD = 24,      /* of a transposed array, whose stride the hardware does not follow across pages */
  NEAR_PITCH = 512,     /* bytes of a stride that it does follow */
  LONG_RUN_BYTES = 2048 /* repay a call of the C library */
};

typedef float vector __attribute__((vector_size(TIER_VECTOR_BYTES), may_alias));
typedef float any_vector __attribute__((vector_size(TIER_VECTOR_BYTES), may_alias, aligned(1)));

/* Only a user's element can lie less aligned than its size, so none is taken to be. */
TIER_INLINE void copy_element(char *to, const char *from, int size) {
  typedef uint16_t __attribute__((may_alias, aligned(1))) bits16;
  typedef uint32_t __attribute__((may_alias, aligned(1))) bits32;
  typedef uint64_t __attribute__((may_alias, aligned(1))) bits64;
  if (size == 1) *to = *from;
  if (size == 2) *(bits16 *)to = *(const bits16 *)from;
  if (size == 4) *(bits32 *)to = *(const bits32 *)from;
  if (size == 8) *(bits64 *)to = *(const bits64 *)from;
}

TIER_INLINE void copy_run(char *to, int64_t to_stride, const char *from, int64_t from_stride, int size, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++) copy_element(to + i * to_stride, from + i * from_stride, size);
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

TIER_INLINE void copy_piece(char *to, const char *from, int bytes) {
  typedef float half_vector __attribute__((vector_size(TIER_VECTOR_BYTES / 2), may_alias, aligned(1)));
  if (bytes == TIER_VECTOR_BYTES)
    *(any_vector *)to = *(const any_vector *)from;
  else if (bytes == TIER_VECTOR_BYTES / 2)
    *(half_vector *)to = *(const half_vector *)from;
  else
    memmove(to, from, (size_t)bytes);
}

/* Runs of `bytes`, which is from `piece` to twice that unless it is a vector. The last piece overlaps the one before.
 */
TIER_INLINE void copy_pieces(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int64_t bytes, int piece,
                             int64_t lines) {
  const bool prefetches = piece < TIER_CACHE_LINE && from_pitch > NEAR_PITCH && lines > ROWS_AHEAD;
  for (; lines > 0; lines--, to += to_pitch, from += from_pitch) {
    if (prefetches) tier_prefetch(from, 2L * TIER_CACHE_LINE, 1);
    copy_piece(to, from, piece);
    for (int64_t at = piece; piece == TIER_VECTOR_BYTES && at < bytes - piece; at += piece)
      copy_piece(to + at, from + at, piece);
    copy_piece(to + bytes - piece, from + bytes - piece, piece);
  }
}

static void copy_runs(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int64_t bytes, int64_t lines) {
  if (bytes >= LONG_RUN_BYTES || bytes < 2)
    for (int64_t line = 0; line < lines; line++) memmove(to + line * to_pitch, from + line * from_pitch, (size_t)bytes);
  else if (TIER_VECTOR_BYTES >= 64 && bytes >= 64)
    copy_pieces(to, to_pitch, from, from_pitch, bytes, 64, lines);
  else if (TIER_VECTOR_BYTES >= 32 && bytes >= 32)
    copy_pieces(to, to_pitch, from, from_pitch, bytes, 32, lines);
  else if (bytes >= 16)
    copy_pieces(to, to_pitch, from, from_pitch, bytes, 16, lines);
  else if (bytes >= 8)
    copy_pieces(to, to_pitch, from, from_pitch, bytes, 8, lines);
  else if (bytes >= 4)
    copy_pieces(to, to_pitch, from, from_pitch, bytes, 4, lines);
  else
    copy_pieces(to, to_pitch, from, from_pitch, bytes, 2, lines);
}

static void copy_unblocked(char *to, const int64_t to_strides[2], const char *from, const int64_t from_strides[2],
                           int size, int64_t count, int64_t lines) {
  if (to_strides[0] == size && from_strides[0] == size) {
    copy_runs(to, to_strides[1], from, from_strides[1], count * size, lines);
    return;
  }
  switch (size) {
  case 1: copy_sized(to, to_strides, from, from_strides, 1, count, lines); break;
  case 2: copy_sized(to, to_strides, from, from_strides, 2, count, lines); break;
  case 4: copy_sized(to, to_strides, from, from_strides, 4, count, lines); break;
  case 8: copy_sized(to, to_strides, from, from_strides, 8, count, lines); break;
  default:
    for (int64_t line = 0; line < lines; line++)
      copy_runs(to + line * to_strides[1], to_strides[0], from + line * from_strides[1], from_strides[0], size, count);
  }
}

/* ---- Transposing: `to` gets `lines` rows of `count` ---- */

/* A vector has a row of each of one or two square blocks, whose rows are 16 bytes. */
typedef uint16_t block_row __attribute__((vector_size(16), may_alias, aligned(1)));
#ifdef __AVX2__
typedef __m256i block_rows;
#else
typedef block_row block_rows;
#endif
enum { BLOCKS = sizeof(block_rows) / 16 };

/* Interleaves the first or the second halves of two rows of elements. */
TIER_INLINE block_rows zip(int size, bool second, block_rows a, block_rows b) {
#ifdef __AVX2__ /* GCC would take permutes that are three times as dear. */
  if (size == 2) return second ? _mm256_unpackhi_epi16(a, b) : _mm256_unpacklo_epi16(a, b);
  if (size == 4) return second ? _mm256_unpackhi_epi32(a, b) : _mm256_unpacklo_epi32(a, b);
  return second ? _mm256_unpackhi_epi64(a, b) : _mm256_unpacklo_epi64(a, b);
#else
  if (size == 2)
    return second ? __builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15)
                  : __builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
  if (size == 4)
    return second ? __builtin_shufflevector(a, b, 4, 5, 12, 13, 6, 7, 14, 15)
                  : __builtin_shufflevector(a, b, 0, 1, 8, 9, 2, 3, 10, 11);
  return second ? __builtin_shufflevector(a, b, 4, 5, 6, 7, 12, 13, 14, 15)
                : __builtin_shufflevector(a, b, 0, 1, 2, 3, 8, 9, 10, 11);
#endif
}

TIER_INLINE block_rows load_block_rows(const char *first, int64_t apart, int blocks) {
#ifdef __AVX2__
  const __m256i rows = _mm256_castsi128_si256(_mm_loadu_si128((const __m128i *)first));
  return blocks > 1 ? _mm256_inserti128_si256(rows, _mm_loadu_si128((const __m128i *)(first + apart)), 1) : rows;
#else
  (void)apart, (void)blocks;
  return *(const block_row *)first;
#endif
}

/* Transposes blocks that lie one below the other. */
TIER_INLINE void transpose_stack(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int size,
                                 int blocks) {
  const int64_t side = 16 / size;
  block_rows rows[8], zipped[8];
  TIER_UNROLLED
  for (int64_t k = 0; k < side; k++) rows[k] = load_block_rows(from + k * from_pitch, side * from_pitch, blocks);
  TIER_UNROLLED
  for (int64_t stage = 1; stage < side; stage *= 2) {
    TIER_UNROLLED
    for (int64_t k = 0; k < side; k++) zipped[k] = zip(size, k & 1, rows[k / 2], rows[(k + side) / 2]);
    TIER_UNROLLED
    for (int64_t k = 0; k < side; k++) rows[k] = zipped[k];
  }
  TIER_UNROLLED
  for (int64_t k = 0; k < side; k++) copy_piece(to + k * to_pitch, (const char *)&rows[k], 16 * blocks);
}

/* The last blocks in each direction overlap those before them. The inner loop is the longer one. */
TIER_INLINE void transpose_blocks(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int size,
                                  int blocks, int64_t count, int64_t lines) {
  const int64_t side = 16 / size, band = blocks * side;
  const bool is_tall = from_pitch > 0 && from_pitch <= TIER_CACHE_LINE,
             prefetches = count > ROWS_AHEAD && lines * size <= (int64_t)2 * TIER_CACHE_LINE && from_pitch > NEAR_PITCH;
  const int64_t outer = is_tall ? lines - side : count - band, outer_step = is_tall ? side : band,
                inner = is_tall ? count - band : lines - side, inner_step = is_tall ? band : side;
  const int64_t to_strides[] = {is_tall ? to_pitch : size, is_tall ? size : to_pitch},
                from_strides[] = {is_tall ? size : from_pitch, is_tall ? from_pitch : size};
  for (int64_t next = 0; next < outer + outer_step; next += outer_step) {
    const int64_t i = next < outer ? next : outer;
    char *target = to + i * to_strides[0], *last = target + inner * to_strides[1];
    const char *source = from + i * from_strides[0], *last_source = source + inner * from_strides[1];
    for (int64_t k = ROWS_AHEAD; prefetches && k < ROWS_AHEAD + band; k++) {
      tier_prefetch(source, k * from_pitch, 1);
      tier_prefetch(source, k * from_pitch + lines * size - 1, 1);
    }
    for (int64_t left = inner; left > -inner_step; left -= inner_step) {
      if (left <= 0) target = last, source = last_source;
      transpose_stack(target, to_pitch, source, from_pitch, size, blocks);
      target += inner_step * to_strides[1], source += inner_step * from_strides[1];
    }
  }
}

/* Between `ways` rows and one in which their elements take turns. The compiler has the shuffles. */
TIER_INLINE void interleave(bool joins, int ways, int size, char *to, const char *from, int64_t pitch, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++) {
    TIER_UNROLLED
    for (int64_t k = 0; k < ways; k++) {
      const int64_t joined = (i * ways + k) * size, apart = k * pitch + i * size;
      copy_element(to + (joins ? joined : apart), from + (joins ? apart : joined), size);
    }
  }
}

TIER_INLINE void transpose(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int size, int64_t count,
                           int64_t lines) {
  const int64_t side = 16 / size, joins = to_pitch == count * size ? count : 0,
                splits = from_pitch == lines * size ? lines : 0;
  if (joins == 2)
    interleave(true, 2, size, to, from, from_pitch, lines);
  else if (joins == 3)
    interleave(true, 3, size, to, from, from_pitch, lines);
  else if (joins == 4 && size == 2)
    interleave(true, 4, size, to, from, from_pitch, lines);
  else if (splits == 2)
    interleave(false, 2, size, to, from, to_pitch, count);
  else if (splits == 3)
    interleave(false, 3, size, to, from, to_pitch, count);
  else if (splits == 4)
    interleave(false, 4, size, to, from, to_pitch, count);
  else if (BLOCKS > 1 && lines >= side && count >= 2 * side)
    transpose_blocks(to, to_pitch, from, from_pitch, size, 2, count, lines);
  else if (lines >= side && count >= side)
    transpose_blocks(to, to_pitch, from, from_pitch, size, 1, count, lines);
  else if (count >= lines)
    copy_unblocked(to, (int64_t[]){size, to_pitch}, from, (int64_t[]){from_pitch, size}, size, count, lines);
  else
    copy_unblocked(to, (int64_t[]){to_pitch, size}, from, (int64_t[]){size, from_pitch}, size, lines, count);
}

static void copy_transposed(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int size, int64_t count,
                            int64_t lines) {
  if (size == 2) transpose(to, to_pitch, from, from_pitch, 2, count, lines);
  if (size == 4) transpose(to, to_pitch, from, from_pitch, 4, count, lines);
  if (size == 8) transpose(to, to_pitch, from, from_pitch, 8, count, lines);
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

/* Each round doubles them. */
void TIER_FOR_ISA(repeat_offsets)(int64_t *offsets, int64_t listed, int64_t all, int64_t step) {
  for (int64_t more; listed < all; listed += more, step *= 2) {
    more = listed < all - listed ? listed : all - listed;
#pragma omp simd
    for (int64_t i = 0; i < more; i++) offsets[listed + i] = offsets[i] + step;
  }
}

/* The two moves into the room are of whole pieces, and spill into the gaps. */
void TIER_FOR_ISA(list_pieces)(const char *line, const int64_t *runs, int64_t length, int64_t skipped, int64_t bytes,
                               int64_t *offsets, char *room) {
  enum { PIECE = TIER_CPU_PIECE, LANES = TIER_VECTOR_BYTES / 8 };
  tier_words ramp;
  for (int i = 0; i < LANES; i++) ramp[i] = (uint64_t)i * PIECE;
  for (const int64_t *end = offsets + bytes / PIECE;; runs++) {
    const int64_t own = length - skipped, rest = own & (PIECE - 1);
    int64_t *next = own / PIECE < end - offsets ? offsets + own / PIECE : (int64_t *)end;
    for (tier_words some = ramp + (uint64_t)(*runs + skipped); offsets < next; offsets += LANES) {
      memcpy(offsets, &some, sizeof some);
      some += (uint64_t)LANES * PIECE;
    }
    if (next == end) return;
    offsets = next;
    skipped = -rest & (PIECE - 1);
    if (!rest) continue;
    for (int at = 0; at < PIECE; at += TIER_VECTOR_BYTES) {
      copy_piece(room + rest + at, line + runs[0] + length - PIECE + at, TIER_VECTOR_BYTES);
      copy_piece(room + rest + PIECE + at, line + runs[1] + at, TIER_VECTOR_BYTES);
    }
    *offsets++ = (int64_t)((uintptr_t)room + PIECE - (uintptr_t)line);
    room += (ptrdiff_t)2 * PIECE;
    if (offsets == end) return;
  }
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
