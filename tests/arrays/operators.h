/* Users' operators for the tests, as functions of two values that C and CUDA can both inline. */
#ifndef TIERFOLD_TESTS_OPERATORS_H
#define TIERFOLD_TESTS_OPERATORS_H

#include <tierfold/tierfold.h>

typedef enum operator_kind { INTERVAL, SHAPE, KEEP_LAST, MATRIX, SHAPES, OPERATOR_KINDS, TALLY } operator_kind;

/* Item i is [i, i + 1), and only touching intervals may meet: this catches a swapped, repeated, dropped
 * or invented operand, even where its result is thrown away. */
typedef struct interval {
  uint32_t first, end;
} interval;

#ifdef __cplusplus
extern "C" {
#endif

/* How often two intervals have met that should not have, in host code and on the GPU. */
extern int host_strangers;
int gpu_strangers(void);

/* The operator as <tierfold/operator.h> makes it, compiled as C and by nvcc. */
tier_operator inlined_for_cpu(operator_kind kind);
tier_operator inlined_for_cuda(operator_kind kind);

#ifdef __cplusplus
}
#endif

#ifdef __CUDACC__
static __device__ int device_strangers;
#endif

TIER_INLINE interval join_intervals(interval left, interval right) {
  if (left.end != right.first || left.first >= left.end || right.first >= right.end) {
#ifdef __CUDA_ARCH__
    atomicAdd(&device_strangers, 1);
#else
    __atomic_fetch_add(&host_strangers, 1, __ATOMIC_RELAXED);
#endif
  }
  interval joined = {left.first, right.end};
  return joined;
}

/* Neither commutative nor associative, so it matches the definition only if the whole tree is the same. */
TIER_INLINE uint64_t hash_words(uint64_t left, uint64_t right) {
  uint64_t z = left * 0x9E3779B97F4A7C15 + right + 1;
  return (z ^ z >> 29) * 0xBF58476D1CE4E5B9;
}

/* The shape of a tree, in an item that fills no whole word and has no alignment. */
typedef struct shape {
  uint8_t bytes[7];
} shape;

TIER_INLINE shape hash_shapes(shape left, shape right) {
  uint64_t a = 0;
  uint64_t b = 0;
  __builtin_memcpy(&a, &left, sizeof left);
  __builtin_memcpy(&b, &right, sizeof right);
  a = hash_words(a, b);
  __builtin_memcpy(&left, &a, sizeof left);
  return left;
}

/* The same in an item too large for a GPU's usual blocks. */
typedef struct shapes {
  uint64_t words[17];
} shapes;

TIER_INLINE shapes hash_all_shapes(shapes left, shapes right) {
  for (int i = 0; i < 17; i++) left.words[i] = hash_words(left.words[i], right.words[i]);
  return left;
}

/* The sum of 16-bit integers in 64 bits, by a detour on which input, item and output all differ. */
typedef struct tally {
  int64_t raised_sum;
  int32_t count;
} tally;

TIER_INLINE tally tally_of(int16_t x) {
  tally one = {x + 7, 1};
  return one;
}

TIER_INLINE tally add_tallies(tally left, tally right) {
  tally both = {left.raised_sum + right.raised_sum, left.count + right.count};
  return both;
}

TIER_INLINE int64_t sum_of_tally(tally all) { return all.raised_sum - 7 * (int64_t)all.count; }

TIER_INLINE int32_t keep_last(int32_t left, int32_t right) { return right ? right : left; }

typedef struct matrix {
  uint32_t a, b, c, d;
} matrix;

TIER_INLINE matrix identity_matrix(void) {
  matrix identity = {1, 0, 0, 1};
  return identity;
}

TIER_INLINE matrix multiply_matrices(matrix x, matrix y) {
  matrix product = {x.a * y.a + x.b * y.c, x.a * y.b + x.b * y.d, x.c * y.a + x.d * y.c, x.c * y.b + x.d * y.d};
  return product;
}

#endif
