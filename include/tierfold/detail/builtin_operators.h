/* Includes TIER_TEMPLATE for every built-in operator on one type. Only floats have a TIER_MINUS_ZERO. */
#define TIER_NAME TIER_JOIN(sum_, TIER_T)
#define TIER_ABSENT 0
#ifdef TIER_MINUS_ZERO
#define TIER_IDENTITY TIER_MINUS_ZERO
#else
#define TIER_IDENTITY 0
#endif
#include "builtin_one.h"

#define TIER_NAME TIER_JOIN(prod_, TIER_T)
#define TIER_IDENTITY 1
#include "builtin_one.h"

#define TIER_NAME TIER_JOIN(min_, TIER_T)
#define TIER_IDENTITY TIER_HIGHEST
#include "builtin_one.h"

#define TIER_NAME TIER_JOIN(max_, TIER_T)
#define TIER_IDENTITY TIER_LOWEST
#include "builtin_one.h"

#ifndef TIER_MINUS_ZERO
#define TIER_NAME TIER_JOIN(and_, TIER_T)
#define TIER_IDENTITY (~(TIER_NUMBER)0)
#include "builtin_one.h"

#define TIER_NAME TIER_JOIN(or_, TIER_T)
#define TIER_IDENTITY 0
#include "builtin_one.h"

#define TIER_NAME TIER_JOIN(xor_, TIER_T)
#define TIER_IDENTITY 0
#include "builtin_one.h"
#endif

#undef TIER_T
#undef TIER_NUMBER
#undef TIER_LOWEST
#undef TIER_HIGHEST
#undef TIER_MINUS_ZERO
