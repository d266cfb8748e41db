/* Includes TIER_TEMPLATE for every built-in operator on one type. Only floats have a TIER_MINUS_ZERO,
 * and only 32-bit integers a TIER_PTX_SIGN. */
#define TIER_NAME TIER_JOIN(sum_, TIER_T)
#define TIER_INSTRUCTION "add" TIER_PTX_SIGN
#define TIER_ABSENT 0
#ifdef TIER_MINUS_ZERO
#define TIER_IDENTITY TIER_MINUS_ZERO
#else
#define TIER_IDENTITY 0
#define TIER_UNDO(total, x) ((TIER_NUMBER)((uint64_t)(total) - (uint64_t)(x)))
#endif
#include "builtin_one.h"

#define TIER_NAME TIER_JOIN(prod_, TIER_T)
#define TIER_IDENTITY 1
#include "builtin_one.h"

#define TIER_NAME TIER_JOIN(min_, TIER_T)
#define TIER_INSTRUCTION "min" TIER_PTX_SIGN
#define TIER_IDENTITY TIER_HIGHEST
#include "builtin_one.h"

#define TIER_NAME TIER_JOIN(max_, TIER_T)
#define TIER_INSTRUCTION "max" TIER_PTX_SIGN
#define TIER_IDENTITY TIER_LOWEST
#include "builtin_one.h"

#ifndef TIER_MINUS_ZERO
#define TIER_NAME TIER_JOIN(and_, TIER_T)
#define TIER_INSTRUCTION "and.b32"
#define TIER_IDENTITY (~(TIER_NUMBER)0)
#include "builtin_one.h"

#define TIER_NAME TIER_JOIN(or_, TIER_T)
#define TIER_INSTRUCTION "or.b32"
#define TIER_IDENTITY 0
#include "builtin_one.h"

#define TIER_NAME TIER_JOIN(xor_, TIER_T)
#define TIER_INSTRUCTION "xor.b32"
#define TIER_IDENTITY 0
#include "builtin_one.h"
#endif

#undef TIER_T
#undef TIER_NUMBER
#undef TIER_LOWEST
#undef TIER_HIGHEST
#undef TIER_MINUS_ZERO
#undef TIER_PTX_SIGN
