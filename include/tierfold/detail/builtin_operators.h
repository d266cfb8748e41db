/* Includes TIER_TEMPLATE for every built-in operator on one type, and TIER_INDEXED_TEMPLATE, if there is one, for its
 * argmin and argmax. Only floats have a TIER_MINUS_ZERO, and only 32-bit integers a TIER_WORD. */
#define TIER_NAME TIER_JOIN(sum_, TIER_T)
#define TIER_COMBINE(a, b) TIER_JOIN(tier_raw_sum_, TIER_T)(a, b)
#define TIER_REDUX TIER_REDUX_SUM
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
#define TIER_COMBINE(a, b) TIER_JOIN(tier_raw_min_, TIER_T)(a, b)
#define TIER_REDUX TIER_JOIN(TIER_REDUX_MIN_, TIER_WORD)
#define TIER_IDENTITY TIER_HIGHEST
#define TIER_REGROUPS
#include "builtin_one.h"

#define TIER_NAME TIER_JOIN(max_, TIER_T)
#define TIER_COMBINE(a, b) TIER_JOIN(tier_raw_max_, TIER_T)(a, b)
#define TIER_REDUX TIER_JOIN(TIER_REDUX_MAX_, TIER_WORD)
#define TIER_IDENTITY TIER_LOWEST
#define TIER_REGROUPS
#include "builtin_one.h"

#ifdef TIER_MINUS_ZERO
#define TIER_NAME TIER_JOIN(nanmin_, TIER_T)
#define TIER_COMBINE(a, b) TIER_JOIN(tier_skipping_min_, TIER_T)(a, b)
#define TIER_IDENTITY TIER_JOIN(tier_nan_, TIER_T)()
#define TIER_REGROUPS
#include "builtin_one.h"

#define TIER_NAME TIER_JOIN(nanmax_, TIER_T)
#define TIER_COMBINE(a, b) TIER_JOIN(tier_skipping_max_, TIER_T)(a, b)
#define TIER_IDENTITY TIER_JOIN(tier_nan_, TIER_T)()
#define TIER_REGROUPS
#include "builtin_one.h"
#else
#define TIER_NAME TIER_JOIN(and_, TIER_T)
#define TIER_REDUX TIER_REDUX_AND
#define TIER_IDENTITY (~(TIER_NUMBER)0)
#include "builtin_one.h"

#define TIER_NAME TIER_JOIN(or_, TIER_T)
#define TIER_REDUX TIER_REDUX_OR
#define TIER_IDENTITY 0
#include "builtin_one.h"

#define TIER_NAME TIER_JOIN(xor_, TIER_T)
#define TIER_REDUX TIER_REDUX_XOR
#define TIER_IDENTITY 0
#include "builtin_one.h"
#endif

#ifdef TIER_INDEXED_TEMPLATE
#define TIER_NAME TIER_JOIN(argmin_, TIER_T)
#include "builtin_indexed.h"
#define TIER_NAME TIER_JOIN(argmax_, TIER_T)
#include "builtin_indexed.h"
#endif

#undef TIER_T
#undef TIER_NUMBER
#undef TIER_LOWEST
#undef TIER_HIGHEST
#undef TIER_MINUS_ZERO
#undef TIER_WORD
