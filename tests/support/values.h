/* Random data on which a wrong grouping, a lost item or a mishandled special value shows. */
#ifndef TIERFOLD_TESTS_VALUES_H
#define TIERFOLD_TESTS_VALUES_H

#include <tierfold/tierfold.h>

#include "random.h"

/* Fills a vector, in one of several styles, with values that keep `op` from settling early. */
void fill_values(tier_op op, tier_type type, void *items, int64_t count, rng *r);

/* One value that is often an extreme, a zero, a subnormal or a NaN with a payload. */
void store_special(tier_type type, void *to, rng *r);

void fill_bytes(void *bytes, size_t size, rng *r);

#endif
