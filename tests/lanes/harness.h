/* What the tests that run on every platform share: cmocka, the launcher and seeded random numbers. */
#ifndef TIERFOLD_TESTS_LANES_HARNESS_H
#define TIERFOLD_TESTS_LANES_HARNESS_H

#include "../../examples/lanes/launch.h"
#include "support/random.h"

#include <setjmp.h>
#include <stdarg.h>

#ifdef __cplusplus
extern "C" {
#endif
#include <cmocka.h>
#ifdef __cplusplus
}
#endif

#define ALLOCATE(type, count) ((type *)launch_allocate(sizeof(type) * (size_t)(count)))
#define TEST(name) static void name(__attribute__((unused)) void **state)

/* The data's seed. A test starts from it, so it fails alike when it runs alone. */
enum { SEED = 20261 };

HOST_FUNCTION int least(int a, int b) { return a < b ? a : b; }
HOST_FUNCTION int within(int value, int low, int high) { return value < low ? low : least(value, high); }

#endif
