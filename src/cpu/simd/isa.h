/* Loops that are the same for every operator, compiled once for each instruction set. */
#ifndef TIERFOLD_CPU_SIMD_ISA_H
#define TIERFOLD_CPU_SIMD_ISA_H

#include <stdatomic.h>
#include <tierfold/kernels/cpu/kernels.h>

#include "ops/exact.h"

/* Copies count x lines elements of `size` bytes, with the two strides of each side. */
typedef void tier_copy_loop(char *to, const int64_t to_strides[2], const char *from, const int64_t from_strides[2],
                            int size, int64_t count, int64_t lines);

/* Makes `all` offsets of the first `listed`, by adding `step` to those again and again. */
typedef void tier_repeat_offsets_loop(int64_t *offsets, int64_t listed, int64_t all, int64_t step);

/* Lists the offsets from a line of its pieces, for `bytes` that start `skipped` into the first of some runs, and may
 * write a vector more. A piece that has a part of two runs is put together in the room, of which it takes twice its
 * size. */
typedef void tier_list_pieces_loop(const char *line, const int64_t *runs, int64_t length, int64_t skipped,
                                   int64_t bytes, int64_t *offsets, char *room);

/* Others may read the copy only after tier_fence_stores(). */
typedef void tier_copy_past_cache_loop(char *to, const char *from, int64_t bytes);

/* tier_cast() on dense arrays, which are apart or else the same. Unless `is_output`, a NaN may become any NaN. */
typedef void tier_cast_loop(int to_type, char *to, int from_type, const char *from, int64_t count, bool is_output);

/* The first of the offsets [begin, end) that is outside [0, items] or below the one before it; else `end`. */
typedef int64_t tier_find_bad_offset_loop(const tier_cuts *cuts, int64_t items, int64_t begin, int64_t end);

/* Sets a bit for each head among `count` items from `begin`, which is not 0, and returns how many there are. */
typedef int64_t tier_mark_heads_loop(const tier_cuts *cuts, int64_t begin, int64_t count, uint64_t *bits);

typedef void tier_add_exactly_loop(tier_exact *sum, const double *x, int64_t count);

/* Copies inputs of 4, 8 or 16 bytes, with the filler for those whose byte in the mask is 0. With `cleans`, any other
 * NaN becomes the canonical one. `to` may be `from`. */
typedef void tier_mask_loop(char *to, const char *from, const char *mask, int64_t count, int size, const void *filler,
                            bool cleans);

typedef void tier_multiply_loop(double *products, const double *a, const double *b, int64_t count);

typedef enum tier_fold_kind {
  TIER_FOLD_NONE,
  TIER_FOLD_SUM, /* of integers */
  TIER_FOLD_OR,  /* or with `is_least`, and */
  TIER_FOLD_XOR,
  TIER_FOLD_BEST, /* the largest or the least */
  TIER_FOLD_PLACE /* the same, and where it first occurs */
} tier_fold_kind;

/* How a fold prefetches. */
typedef struct tier_lead {
  int distance; /* a tier_distance */
  int64_t gaps; /* bytes to skip, between short runs */
} tier_lead;

typedef struct tier_fold {
  uint8_t kind, type, size;
  bool is_signed, is_least, skips_nan;
} tier_fold;

enum { TIER_FEWEST_FOLDED = 64 }; /* bytes */

/* The bits of the winner, or of the total. A sum has 64. */
typedef uint64_t tier_fold_loop(const tier_fold *fold, tier_lead lead, const char *in, int64_t count, int64_t *index);

// clang-format off
#define TIER_ISA_LOOPS(X) \
  X(fold) X(copy) X(repeat_offsets) X(list_pieces) X(copy_past_cache) X(cast) X(find_bad_offset) X(mark_heads) \
  X(add_exactly) X(mask) X(multiply)
// clang-format on

typedef struct tier_isa {
  const char *description;
  int index;                                        /* in tier_cpu_kernels.vectors */
#define TIER_MEMBER(name) tier_##name##_loop *name; // NOLINT(bugprone-macro-parentheses)
  TIER_ISA_LOOPS(TIER_MEMBER)
} tier_isa;

/* The best that the CPU has and TIERFOLD_ISA allows. NULL, with an error, if that names none. */
const tier_isa *tier_choose_first_isa(void);
extern __attribute__((visibility("hidden"))) const tier_isa *_Atomic tier_chosen_isa;

static inline const tier_isa *tier_choose_isa(void) {
  const tier_isa *isa = atomic_load_explicit(&tier_chosen_isa, memory_order_relaxed);
  return isa ? isa : tier_choose_first_isa();
}

static inline void tier_fence_stores(void) {
#ifdef __x86_64__
  __builtin_ia32_sfence();
#endif
}

#endif
