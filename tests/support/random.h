/* Seeded random numbers: SplitMix64, which also defines the golden input. */
#ifndef TIERFOLD_TESTS_RANDOM_H
#define TIERFOLD_TESTS_RANDOM_H

#include <tierfold/detail/compiler.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof(__typeof__(*(array)))))
#define RANDOM_PICK(rng, array) ((array)[random_below(rng, COUNT_OF(array))])

typedef struct rng {
  uint64_t state;
} rng;

/* A hash, which kernels may call too. */
TIER_INLINE uint64_t scramble(uint64_t z) {
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

static inline uint64_t random_bits(rng *r) { return scramble(r->state += 0x9E3779B97F4A7C15); }

/* In [0, bound), or 0 if that is empty. */
static inline int64_t random_below(rng *r, int64_t bound) {
  return bound > 0 ? (int64_t)(random_bits(r) % (uint64_t)bound) : 0;
}

static inline bool one_in(rng *r, int64_t chances) { return random_below(r, chances) == 0; }

/* In [-1, 1). */
static inline double random_f64(rng *r) { return (double)(random_bits(r) >> 11) * 0x1p-52 - 1; }
static inline float random_f32(rng *r) { return (float)(random_bits(r) >> 40) * 0x1p-23F - 1; }

/* A length up to `most`, as likely in one octave as in another, and often next to a power of two. */
static inline int64_t random_length(rng *r, int64_t most) {
  int64_t power = (int64_t)1 << random_below(r, 64 - __builtin_clzll((uint64_t)most | 1));
  int64_t length = one_in(r, 2) ? power - 1 + random_below(r, 3) : power + random_below(r, power);
  return length < most ? length : most;
}

#endif
