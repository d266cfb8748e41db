/* What the tests that run on every platform share: cmocka, the launcher and seeded random numbers. */
#ifndef TIERFOLD_TESTS_LANES_HARNESS_H
#define TIERFOLD_TESTS_LANES_HARNESS_H

#include "../../examples/lanes/launch.h"

#include <setjmp.h>
#include <stdarg.h>

#ifdef __cplusplus
extern "C" {
#endif
#include <cmocka.h>
#ifdef __cplusplus
}
#endif

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof(__typeof__(*(array)))))
#define ALLOCATE(type, count) ((type *)launch_allocate(sizeof(type) * (size_t)(count)))
#define TEST(name) static void name(__attribute__((unused)) void **state)

/* The data's seed. A test starts from it, so it fails alike when it runs alone. */
enum { SEED = 20261 };

TIER_INLINE uint64_t mix(uint64_t z) {
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

HOST_FUNCTION uint64_t next_random(uint64_t *random) { return mix(*random += 0x9E3779B97F4A7C15); }
HOST_FUNCTION int random_below(uint64_t *random, int bound) { return (int)(next_random(random) % (uint64_t)bound); }
HOST_FUNCTION int least(int a, int b) { return a < b ? a : b; }
HOST_FUNCTION int within(int value, int low, int high) { return value < low ? low : least(value, high); }

#endif
