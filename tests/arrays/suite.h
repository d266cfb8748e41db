/* What the array tests share. They run on the device that TIERFOLD_TEST_DEVICE names; see main.c. */
#ifndef TIERFOLD_TESTS_SUITE_H
#define TIERFOLD_TESTS_SUITE_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "support/check.h"
#include "support/numbers.h"
#include "support/scenario.h"

typedef struct test_case {
  const char *name;
  void (*run)(rng *r);
  const char *file;
  int line;
} __attribute__((aligned(32))) test_case;

/* Heads a test, which gets its own generator `r`. The linker gathers the entries, so none can be forgotten. */
#define TEST(name)                                                                                                     \
  static void name(rng *r);                                                                                            \
  __attribute__((used, section("test_cases"))) static test_case name##_entry = {#name, name, __FILE__, __LINE__};      \
  static void name(rng *r __attribute__((unused)))

void skip_because(const char *reason);

/* How many random trials to make where a CPU makes `on_cpu`. */
int trials(int on_cpu);

/* A random length that is cheap on this device, and one that spans many tiles or starts threads. */
int64_t modest_length(rng *r);
int64_t long_length(rng *r);

/* Gives a CPU handle 1, 2, 3 or 16 threads. */
void vary_threads(rng *r);

/* Holds random scenarios of this recipe to the model: many of modest length, and a few long ones. */
void check_recipe(recipe wanted, int modest, int long_ones, rng *r);

/* Whether the last error has one of these words, which are separated by spaces; else prints it. */
bool error_names(const char *words);

#endif
