/* Loops over offsets, head flags and keys, with their type as a constant so that they vectorise. */
#include "cpu/simd/vector.h"

/* Offsets are tested in bulk this many at a time, and one by one only where the test finds something. */
enum { OFFSET_STRETCH = 4096 };

/* Whether any of the offsets [begin, end) is below the one before it. They are compared in their own width. */
TIER_INLINE bool any_decrease(const char *marks, int type, int64_t begin, int64_t end) {
  const int size = type == TIER_I64 ? 8 : 4;
  int any = 0;
#pragma omp simd reduction(| : any)
  for (int64_t i = begin; i < end; i++) {
    const uint64_t offset = tier_read_bits(marks + i * size, size),
                   before = tier_read_bits(marks + (i - 1) * size, size);
    any |= type == TIER_I64   ? (int64_t)offset < (int64_t)before
           : type == TIER_I32 ? (int32_t)offset < (int32_t)before
                              : (uint32_t)offset < (uint32_t)before;
  }
  return any;
}

int64_t TIER_FOR_ISA(find_bad_offset)(const tier_cuts *cuts, int64_t items, int64_t begin, int64_t end) {
  if (begin == 0 && end > 0) {
    const int64_t first = tier_given_offset(cuts, begin++);
    if (first < 0 || first > items) return 0;
  }
  for (; begin < end; begin += OFFSET_STRETCH) {
    const int64_t stop = end - begin < OFFSET_STRETCH ? end : begin + OFFSET_STRETCH;
    const bool is_suspect = cuts->mark_size == 8          ? any_decrease(cuts->marks, TIER_I64, begin, stop)
                            : cuts->mark_type == TIER_I32 ? any_decrease(cuts->marks, TIER_I32, begin, stop)
                                                          : any_decrease(cuts->marks, TIER_U32, begin, stop);
    if (!is_suspect && tier_given_offset(cuts, stop - 1) <= items) continue;
    for (int64_t i = begin; i < stop; i++) {
      const int64_t offset = tier_given_offset(cuts, i);
      if (offset < tier_given_offset(cuts, i - 1) || offset > items) return i;
    }
  }
  return end;
}

TIER_INLINE void flag_heads(const char *marks, int size, bool has_keys, uint64_t infinity, int count, uint8_t *flags) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++) {
    const uint64_t mark = tier_read_bits(marks + i * size, size);
    flags[i] =
        has_keys ? !tier_keys_match(mark, tier_read_bits(marks + (i - 1) * size, size), size, infinity) : mark != 0;
  }
}

TIER_INLINE void flag_sized(const tier_cuts *cuts, int size, int64_t begin, int count, uint8_t *flags) {
  const char *marks = cuts->marks + begin * size;
  const uint64_t infinity = tier_infinity_bits(cuts->mark_type);
  if (cuts->kind == TIER_CUT_HEADS)
    flag_heads(marks, size, false, 0, count, flags);
  else if (size == 1 || !infinity)
    flag_heads(marks, size, true, 0, count, flags);
  else
    flag_heads(marks, size, true, infinity, count, flags);
}

int64_t TIER_FOR_ISA(mark_heads)(const tier_cuts *cuts, int64_t begin, int64_t count, uint64_t *bits) {
  int64_t found = 0;
  for (int64_t at = 0; at < count; at += 64) {
    alignas(64) uint8_t flags[64] = {0};
    const int part = count - at < 64 ? (int)(count - at) : 64;
    switch (cuts->mark_size) {
    case 1: flag_sized(cuts, 1, begin + at, part, flags); break;
    case 2: flag_sized(cuts, 2, begin + at, part, flags); break;
    case 4: flag_sized(cuts, 4, begin + at, part, flags); break;
    default: flag_sized(cuts, 8, begin + at, part, flags);
    }
    uint64_t word = 0;
    TIER_UNROLL
    for (int i = 0; i < 64; i += TIER_VECTOR_BYTES)
      word |= tier_bits_of_bytes(-(tier_bytes)tier_load_words(flags + i)) << i;
    bits[at / 64] = word;
    found += __builtin_popcountll(word);
  }
  return found;
}
