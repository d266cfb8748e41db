/* tier_logaddexp_f32 and tier_logaddexp_f64: log(exp(a) + exp(b)) from basic IEEE operations, so
 * that the bits are the same on every machine. The constants below are part of those bits. */
#ifndef TIERFOLD_KERNELS_LOGADDEXP_H
#define TIERFOLD_KERNELS_LOGADDEXP_H

#include "../detail/arithmetic.h"

/* LN2_HIGH has so few bits that its product with any exponent is exact. Below FLOOR, exp is no
 * longer a normal number. The series are Taylor's, cut where the next term is under 0.1 ulp. */

#define TIER_T f32
#define TIER_NUMBER float
#define TIER_FRACTION_BITS 23
#define TIER_LN2_HIGH 0x1.62e4p-1F
#define TIER_LN2_LOW 0x1.7f7d1cp-20F
#define TIER_FLOOR (-87.0F)
#define TIER_EXP_TERMS 7
#define TIER_LOG_TERMS 4
#include "logaddexp_float.h"

#define TIER_T f64
#define TIER_NUMBER double
#define TIER_FRACTION_BITS 52
#define TIER_LN2_HIGH 0x1.62e42feep-1
#define TIER_LN2_LOW 0x1.a39ef35793c76p-33
#define TIER_FLOOR (-708.0)
#define TIER_EXP_TERMS 13
#define TIER_LOG_TERMS 10
#include "logaddexp_float.h"

#endif
