/* Includes TIER_TEMPLATE for one operator of arithmetic.h, given its TIER_NAME and TIER_IDENTITY. */
#define TIER_TYPE TIER_NUMBER
#define TIER_COMBINE(a, b) TIER_JOIN(tier_, TIER_NAME)(a, b)
#define TIER_OUTPUT(x) TIER_JOIN(tier_canonical_, TIER_T)(x)
#define TIER_SCAN_RESULT TIER_JOIN(tier_scan_, TIER_T)
#define TIER_COMMUTATIVE
#ifndef TIER_ABSENT
#define TIER_ABSENT TIER_IDENTITY
#endif
#if defined(TIER_PTX_SIGN) && defined(TIER_INSTRUCTION) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define TIER_PTX_OP TIER_INSTRUCTION
#endif

#include TIER_TEMPLATE
#include "forget_operator.h"
#undef TIER_INSTRUCTION
#undef TIER_UNDO
