/* The words in which a built-in operator is defined once for both values of TIER_WIDTH, 32 and 64. */
#ifndef TIERFOLD_OPS_WIDTH_H
#define TIERFOLD_OPS_WIDTH_H

#include <tierfold/kernels/table.h>

#include "ops/convert.h"

typedef float tier_float32;
typedef double tier_float64;

#define TIER_FLOAT TIER_JOIN(tier_float, TIER_WIDTH)
#define TIER_SIGNED TIER_JOIN(TIER_JOIN(int, TIER_WIDTH), _t)
#define TIER_UNSIGNED TIER_JOIN(TIER_JOIN(uint, TIER_WIDTH), _t)
#define TIER_LOWEST TIER_JOIN(TIER_JOIN(INT, TIER_WIDTH), _MIN)

/* TIER_F(sum) is tier_sum_f32 or tier_sum_f64, and so on. */
#define TIER_F(name) TIER_JOIN(tier_##name##_f, TIER_WIDTH)
#define TIER_I(name) TIER_JOIN(tier_##name##_i, TIER_WIDTH)
#define TIER_U(name) TIER_JOIN(tier_##name##_u, TIER_WIDTH)

#define TIER_BY_WIDTH(narrow, wide) (TIER_WIDTH == 32 ? (narrow) : (wide))

#endif
