/* What the tests of the endpoints' objects share. */
#ifndef TIERFOLD_TESTS_ENDPOINTS_OBJECTS_SUITE_H
#define TIERFOLD_TESTS_ENDPOINTS_OBJECTS_SUITE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <tierfold/endpoints.h>

#include "support/random.h"

#define OK(call) assert_string_equal((call) == TIER_EP_SUCCESS ? "" : tier_ep_last_error(), "")

/* The call must fail with TIER_EP_ERR_<class>, and with these words in its message. */
#define REFUSED(call, class, words) expect_refusal(call, TIER_EP_ERR_##class, words)
void expect_refusal(int code, int error_class, const char *words);

enum { RANKS = 40 };
extern tier_ep_comm ranks[RANKS]; /* of one communicator, all driven by the main thread */

/* Starts from TIERFOLD_TEST_SEED. */
rng seeded(void);

/* Random bytes, to be freed. */
void *random_bytes(rng *r, int64_t size);

int run_datatype_tests(void);
int run_float_value_tests(void);
int run_group_and_grid_tests(void);
int run_lifetime_tests(void);
int run_operation_tests(void);
int run_refusal_tests(void);

#endif
