/* What every call must give, worked out from docs/order.md on top of the sequential definition. */
#ifndef TIERFOLD_TESTS_MODEL_H
#define TIERFOLD_TESTS_MODEL_H

#include "call.h"

/* Carries out a valid call on host arrays. It knows no streams. */
void model_run(const call *c);

/* The real sum of `count` values, rounded once to f32 or f64. A build without MPFR has none. */
double model_exact_sum(const double *values, int64_t count, tier_type type);

#endif
