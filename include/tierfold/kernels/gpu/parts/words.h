/* Bytes in registers: moving them in the widest accesses that their alignment allows, and realigning them. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_WORDS_H
#define TIERFOLD_KERNELS_GPU_PARTS_WORDS_H

#include "platform.h"

enum { TIER_CHUNK_WORDS = TIER_CHUNK / 4 };

/* The widest access to things of so many bytes that lie side by side. */
TIER_DEVICE int tier_unit_of(int bytes) { return (bytes | TIER_CHUNK) & -(bytes | TIER_CHUNK); }

TIER_DEVICE tier_chunk tier_chunk_of(const uint32_t *words) {
  tier_chunk chunk = {words[0], words[1], words[2], words[3]};
  return chunk;
}

/* Both take value `index` of those of `size` bytes that are packed in words. The second goes through them in order. */
TIER_DEVICE uint64_t tier_packed_bits(const uint32_t *words, int index, int size) {
  const uint32_t *word = words + index * size / 4;
  if (size == 8) return (uint64_t)word[1] << 32 | word[0];
  return *word >> 8 * (index * size % 4) & ~0U >> (32 - 8 * size);
}

TIER_DEVICE void tier_pack_bits(uint32_t *words, int index, int size, uint64_t bits) {
  uint32_t *word = words + index * size / 4;
  const int place = index * size % 4;
  if (size == 8) word[1] = (uint32_t)(bits >> 32);
  *word = place ? (*word & ~(~0U << 8 * place)) | (uint32_t)bits << 8 * place : (uint32_t)bits;
}

/* Whether byte `index` of a mask is set. */
TIER_DEVICE bool tier_keeps(const uint32_t *mask, int index) { return (mask[index / 4] & 0xffU << index % 4 * 8) != 0; }

/* In both, `bytes` is a constant, and the address is aligned to its tier_unit_of(). */
TIER_DEVICE void tier_read_words(uint32_t *words, const char *from, int bytes) {
  const int unit = tier_unit_of(bytes);
  TIER_GPU_UNROLL
  for (int i = 0; i < bytes / unit; i++, from += unit) {
    if (unit < TIER_CHUNK) {
      tier_pack_bits(words, i, unit, tier_read_bits(from, unit));
    } else {
      const tier_chunk chunk = *(const tier_chunk *)from;
      __builtin_memcpy(words + (ptrdiff_t)i * TIER_CHUNK_WORDS, &chunk, sizeof chunk);
    }
  }
}

TIER_DEVICE void tier_write_words(char *to, const uint32_t *words, int bytes) {
  const int unit = tier_unit_of(bytes);
  TIER_GPU_UNROLL
  for (int i = 0; i < bytes / unit; i++, to += unit) {
    if (unit < TIER_CHUNK)
      tier_write_bits(to, unit, tier_packed_bits(words, i, unit));
    else
      *(tier_chunk *)to = tier_chunk_of(words + (ptrdiff_t)i * TIER_CHUNK_WORDS);
  }
}

/* The word that starts so many bytes, modulo 4, into `lower`. */
TIER_DEVICE uint32_t tier_word_between(uint32_t lower, uint32_t upper, int bytes) {
  return (uint32_t)(((uint64_t)upper << 32 | lower) >> 8 * (bytes & 3));
}

/* The chunk that starts so many words, which is a constant, and bytes into `lower`. */
TIER_DEVICE tier_chunk tier_chunk_between(tier_chunk lower, tier_chunk upper, int skipped, int bytes) {
  uint32_t both[2 * TIER_CHUNK_WORDS], words[TIER_CHUNK_WORDS];
  __builtin_memcpy(both, &lower, sizeof lower);
  __builtin_memcpy(both + TIER_CHUNK_WORDS, &upper, sizeof upper);
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_CHUNK_WORDS; i++)
    words[i] = tier_word_between(both[skipped + i], both[skipped + i + 1], bytes);
  return tier_chunk_of(words);
}

/* Both run a statement with a constant: `unit`, which is a power of two of bytes up to a chunk; or the whole `words` in
 * less than a chunk of bytes. */
// NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot stand in parentheses
#define TIER_AS(name, value, statement)                                                                                \
  {                                                                                                                    \
    enum { name = (value) };                                                                                           \
    statement;                                                                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)
// clang-format off
#define TIER_WITH_UNIT(bytes, statement) { \
  if ((bytes) == 4) TIER_AS(unit, 4, statement) else if ((bytes) == 16) TIER_AS(unit, 16, statement) \
  else if ((bytes) == 8) TIER_AS(unit, 8, statement) else if ((bytes) == 2) TIER_AS(unit, 2, statement) \
  else TIER_AS(unit, 1, statement) }
#define TIER_WITH_WORDS(bytes, statement) { \
  if ((bytes) < 4) TIER_AS(words, 0, statement) else if ((bytes) < 8) TIER_AS(words, 1, statement) \
  else if ((bytes) < 12) TIER_AS(words, 2, statement) else TIER_AS(words, 3, statement) }
// clang-format on

/* A chunk with its elements of `size` bytes in the opposite order. */
TIER_DEVICE tier_chunk tier_reversed(tier_chunk chunk, int size) {
  uint32_t words[TIER_CHUNK_WORDS], turned[TIER_CHUNK_WORDS];
  __builtin_memcpy(words, &chunk, sizeof chunk);
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_CHUNK_WORDS; i++)
    turned[i] = tier_reversed_word(size == TIER_CHUNK ? words[i] : size == 8 ? words[i ^ 2] : words[i ^ 3], size);
  return tier_chunk_of(turned);
}

#endif
