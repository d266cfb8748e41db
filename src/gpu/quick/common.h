/* The parts of the quick kernels that depend on no operator: their types, teams and tickets, and packed items. */
#ifndef TIERFOLD_GPU_QUICK_COMMON_H
#define TIERFOLD_GPU_QUICK_COMMON_H

#include "gpu/quick/args.h"
#include "gpu/words.h"

/* Sets of input types. An unsigned integer that fills a word goes as a signed one. */
enum {
  TIER_NARROW_INTEGERS = 1 << TIER_I8 | 1 << TIER_U8 | 1 << TIER_I16 | 1 << TIER_U16,
  TIER_NARROW_FLOATS = 1 << TIER_F16 | 1 << TIER_BF16,
  TIER_ALL_F32 = 1 << TIER_F32 | 1 << TIER_F32_SKIPPING,
  TIER_ALL_F64 = 1 << TIER_F64 | 1 << TIER_F64_SKIPPING,
  TIER_NARROW_TYPES = TIER_NARROW_INTEGERS | TIER_NARROW_FLOATS
};

/* See template.h. */
#ifdef TIER_PLATFORM_HIP
enum { TIER_QUICK_TYPES = ~TIER_NARROW_TYPES };
#else
enum { TIER_QUICK_TYPES = ~0 };
#endif

/* Blocks on a multiprocessor: as many as have registers enough. One that spills is far slower. */
enum { TIER_TREE_RESIDENT = 2, TIER_FREE_RESIDENT = 4, TIER_WIDENING_RESIDENT = 6 };

enum { TIER_WIDENED_RUN = 4 }; /* items of a lane, in a step of a widening scan: two chunks of output */

/* Evaluates `call` with the constant `type` equal to `in_type`, which is in the set `types`. */
#define TIER_CASE(value, types, call)                                                                                  \
  case value:                                                                                                          \
    if ((types) >> (value)&1) {                                                                                        \
      enum { type = (value) };                                                                                         \
      call;                                                                                                            \
    }                                                                                                                  \
    break;
// clang-format off
#define TIER_SWITCH_TYPE(in_type, types, call) \
  switch (in_type) { \
    TIER_CASE(TIER_I8, types, call) TIER_CASE(TIER_I16, types, call) TIER_CASE(TIER_I32, types, call) \
    TIER_CASE(TIER_U8, types, call) TIER_CASE(TIER_U16, types, call) TIER_CASE(TIER_U32, types, call) \
    TIER_CASE(TIER_F16, types, call) TIER_CASE(TIER_BF16, types, call) TIER_CASE(TIER_F32, types, call) \
    TIER_CASE(TIER_I64, types, call) TIER_CASE(TIER_F64, types, call) \
    TIER_CASE(TIER_F32_SKIPPING, types, call) TIER_CASE(TIER_F64_SKIPPING, types, call) \
  default: break; \
  }
// clang-format on

TIER_DEVICE int tier_stored_as(int type) {
  return type >= TIER_F32_SKIPPING ? type - TIER_F32_SKIPPING + TIER_F32 : type;
}

TIER_DEVICE int tier_size_of(int type) {
  type = tier_stored_as(type);
  if (type == TIER_I8 || type == TIER_U8) return 1;
  return TIER_NARROW_TYPES >> type & 1 ? 2 : type == TIER_I64 || type == TIER_F64 ? 8 : 4;
}

TIER_DEVICE tier_group tier_team(void) { return tier_full_group(TIER_HERE, TIER_QUICK_TEAM); }

/* The shuffle shows the compiler that all lanes have one number, so that it need not provide for their going apart. */
TIER_DEVICE int tier_team_index(void) { return tier_warp_broadcast(tier_team(), tier_thread() / TIER_QUICK_TEAM, 0); }

enum { TIER_CHUNK_WORDS = TIER_CHUNK / 4 };

TIER_DEVICE void tier_open_chunk(uint32_t *words, tier_chunk chunk) { __builtin_memcpy(words, &chunk, sizeof chunk); }

TIER_DEVICE tier_chunk tier_close_chunk(const uint32_t *words) {
  tier_chunk chunk = {words[0], words[1], words[2], words[3]};
  return chunk;
}

TIER_DEVICE void tier_open_chunks(uint32_t *words, const tier_chunk *chunks, int count) {
  TIER_GPU_UNROLL
  for (ptrdiff_t i = 0; i < count; i++) tier_open_chunk(words + i * TIER_CHUNK_WORDS, chunks[i]);
}

TIER_DEVICE void tier_close_chunks(tier_chunk *chunks, const uint32_t *words, int count) {
  TIER_GPU_UNROLL
  for (ptrdiff_t i = 0; i < count; i++) chunks[i] = tier_close_chunk(words + i * TIER_CHUNK_WORDS);
}

/* Both take item `index` of those that are packed in words. The second goes through the items in order. */
TIER_DEVICE uint64_t tier_packed_bits(const uint32_t *words, int index, int size) {
  const uint32_t *word = words + index * size / 4;
  if (size == 8) return (uint64_t)word[1] << 32 | word[0];
  return *word >> 8 * (index * size % 4) & ~0U >> (32 - 8 * size);
}

TIER_DEVICE void tier_pack_bits(uint32_t *words, int index, int size, uint64_t bits) {
  uint32_t *word = words + index * size / 4;
  int place = index * size % 4;
  if (size == 8) word[1] = (uint32_t)(bits >> 32);
  *word = place ? (*word & ~(~0U << 8 * place)) | (uint32_t)bits << 8 * place : (uint32_t)bits;
}

/* The word that starts `skew` bytes into the first of two. */
TIER_DEVICE uint32_t tier_skewed_word(uint32_t low, uint32_t high, int skew) {
  return (uint32_t)(((uint64_t)high << 32 | low) >> 8 * skew);
}

TIER_DEVICE uint32_t tier_word_at(const char *address) { return (uint32_t)tier_read_bits(address, 4); }

/* Reads `count` chunks that lie `stride` bytes apart, from an even address. */
TIER_DEVICE void tier_read_chunks(uint32_t *words, int count, const char *from, ptrdiff_t stride, bool has_halves) {
  if ((uintptr_t)from % TIER_CHUNK == 0) {
    TIER_GPU_UNROLL
    for (ptrdiff_t i = 0; i < count; i++)
      tier_open_chunk(words + i * TIER_CHUNK_WORDS, *(const tier_chunk *)(from + i * stride));
  } else if (!has_halves || (uintptr_t)from % 4 == 0) {
    TIER_GPU_UNROLL
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count * TIER_CHUNK_WORDS; i++)
      words[i] = tier_word_at(from + i / TIER_CHUNK_WORDS * stride + i % TIER_CHUNK_WORDS * 4);
  } else {
    TIER_GPU_UNROLL
    for (ptrdiff_t i = 0; i < count; i++, from += stride) {
      const uint32_t around[] = {(uint32_t)tier_read_bits(from, 2) << 16, tier_word_at(from + 2),
                                 tier_word_at(from + 6), tier_word_at(from + 10),
                                 (uint32_t)tier_read_bits(from + 14, 2)};
      TIER_GPU_UNROLL
      for (int j = 0; j < TIER_CHUNK_WORDS; j++)
        words[i * TIER_CHUNK_WORDS + j] = tier_skewed_word(around[j], around[j + 1], 2);
    }
  }
}

/* The larger of two floats, or any NaN. */
TIER_DEVICE float tier_larger_float(float a, float b) {
#if __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
#else
  return tier_max_f32(a, b);
#endif
}

/* `sum` plus the narrow integers in a word. */
TIER_DEVICE uint32_t tier_add_packed(uint32_t sum, int type, uint32_t word) {
  const int size = type == TIER_I8 || type == TIER_U8 ? 1 : 2;
#ifdef __CUDA_ARCH__
  const int ones = 0x01010101;
  if (tier_is_signed(type)) return size == 1 ? __dp4a((int)word, ones, (int)sum) : __dp2a_lo((int)word, ones, (int)sum);
  return size == 1 ? __dp4a(word, (uint32_t)ones, sum) : __dp2a_lo(word, (uint32_t)ones, sum);
#else
  for (int i = 0; i < 4 / size; i++) sum += tier_widen32(type, type, (uint32_t)tier_packed_bits(&word, i, size));
  return sum;
#endif
}

TIER_DEVICE bool tier_compares_as_f32(int type) { return type >= TIER_F16 && type <= TIER_F32; }

/* The f32 bits of the winner among `count` packed floats, in a third of the instructions that their keys would take. */
TIER_DEVICE uint32_t tier_extreme_float(const tier_form *form, int type, const uint32_t *words, int count) {
  const int size = type == TIER_F32 ? 4 : 2;
  uint32_t signs = (uint32_t)form->flip & (size == 2 ? 0x80008000 : 0x80000000);
  float largest = 0;
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) {
    uint32_t word = words[i * size / 4] ^ signs;
    float x = tier_from_bits_f32(tier_widen32(type, type, (uint32_t)tier_packed_bits(&word, i % (4 / size), size)));
    largest = i ? tier_larger_float(largest, x) : x;
  }
  return tier_bits_f32(largest) ^ (signs & 0x80000000);
}

/* `a` in the lanes whose rank has `bit`, and `b` in the others. Given a choice in place of this mask, nvcc sends the
 * two kinds of lane apart, and their shuffles and stores with them. */
TIER_DEVICE uint64_t tier_by_rank(int bit, uint64_t a, uint64_t b) {
  const uint64_t mask = -(uint64_t)(tier_team().rank / bit & 1);
  return (a & mask) | (b & ~mask);
}

TIER_DEVICE tier_chunk tier_chunk_if_odd(tier_chunk odd, tier_chunk even) {
  uint32_t a[TIER_CHUNK_WORDS], b[TIER_CHUNK_WORDS];
  tier_open_chunk(a, odd);
  tier_open_chunk(b, even);
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_CHUNK_WORDS; i++) a[i] = (uint32_t)tier_by_rank(1, a[i], b[i]);
  return tier_close_chunk(a);
}

/* Every lane of a team stores two chunks, after those of the lane before. Neighbours trade chunks first, so that each
 * store fills whole 32-byte sectors. */
TIER_DEVICE void tier_store_pairs(char *to, tier_chunk first, tier_chunk second) {
  tier_chunk *own = (tier_chunk *)to - (tier_lane() & 1);
  tier_chunk traded = tier_shuffle(tier_team().members, tier_chunk_if_odd(first, second), tier_lane() ^ 1);
  own[0] = tier_chunk_if_odd(traded, first);
  own[2] = tier_chunk_if_odd(second, traded);
}

/* A block's place in the order in which blocks start, and the launch's tag. */
typedef struct tier_ticket {
  alignas(8) uint32_t number;
  uint32_t epoch;
} tier_ticket;

/* Only the first thread gets the ticket. It need not wait for it before tier_share_ticket(). */
TIER_DEVICE uint64_t tier_draw_ticket(const tier_quick_args *args) {
  if (!args->ledger.control || tier_thread()) return 0;
  /* The lane is 0, but hides that from ptxas, which would share the result out among lanes, and so wait for it here. */
  return tier_atomic_add_u64(&args->ledger.control->ticket + tier_lane(), 1);
}

TIER_DEVICE tier_ticket tier_share_ticket(uint64_t drawn, tier_ticket *shared) {
  tier_ticket ticket = {(uint32_t)drawn, (uint32_t)(drawn >> 32)};
  if (tier_thread() == 0) *shared = ticket;
  tier_block_barrier();
  return *shared;
}

TIER_DEVICE bool tier_is_last_ticket(tier_ticket ticket) { return (int)ticket.number + 1 == tier_grid_size(TIER_X); }

/* A tile among those of a scan: see look_back.h. */
typedef struct tier_quick_chain {
  uint64_t *totals;
  uint32_t tag, tiles, index;
} tier_quick_chain;

enum { TIER_RECENT_FANS = 4 }; /* that a tile totals for itself */

/* The launch's blocks take the tiles from `first_tile` on. */
TIER_DEVICE tier_quick_chain tier_quick_chain_of(const tier_quick_args *args, tier_ticket ticket, uint32_t first_tile) {
  tier_quick_chain chain = {args->ledger.totals, ticket.epoch + 1, first_tile + (uint32_t)tier_grid_size(TIER_X),
                            first_tile + ticket.number};
  return chain;
}

/* Every block with a ticket calls this last. It takes a thread with little else to do. */
TIER_DEVICE void tier_return_ticket(const tier_quick_args *args, tier_ticket ticket) {
  if (args->ledger.control && tier_thread() + 1 == tier_block_size(TIER_X) && tier_is_last_ticket(ticket))
    tier_end_epoch(args->ledger, ticket.epoch);
}

#endif
