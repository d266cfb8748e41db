/* Instantiates the loops of the predefined operations. Signed and unsigned integers of one width share theirs. */
#include "endpoints/operations/loops.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include <tierfold/detail/compiler.h>

#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 2")
#endif

enum {
  WIDE_BYTES = 128, /* from here on, wider vectors pay for a second call */
  /* The bytes after an x87 number are cleared, so that equal results have equal bits. */
  LONG_DOUBLE_PADDING = LDBL_MANT_DIG == 64 ? sizeof(long double) - 10 : 0
};

typedef int loose_int __attribute__((aligned(1), may_alias));

#define NAME 8
#define TYPE uint8_t
#define SIGNED_TYPE int8_t
#include "endpoints/operations/loop_template.h"

#define NAME 16
#define TYPE uint16_t
#define SIGNED_TYPE int16_t
#include "endpoints/operations/loop_template.h"

#define NAME 32
#define TYPE uint32_t
#define SIGNED_TYPE int32_t
#include "endpoints/operations/loop_template.h"

#define NAME 64
#define TYPE uint64_t
#define SIGNED_TYPE int64_t
#include "endpoints/operations/loop_template.h"

#define NAME float
#define TYPE float
#define BITS_TYPE uint32_t
#include "endpoints/operations/loop_template.h"

#define NAME double
#define TYPE double
#define BITS_TYPE uint64_t
#include "endpoints/operations/loop_template.h"

#define NARROW

#define NAME long_double
#define TYPE long double
#define BITS_TYPE unsigned __int128
#include "endpoints/operations/loop_template.h"

#define PAIRS

#define NAME short_int
#define TYPE short
#include "endpoints/operations/loop_template.h"

#define NAME int_int
#define TYPE int
#include "endpoints/operations/loop_template.h"

#define NAME long_int
#define TYPE long
#include "endpoints/operations/loop_template.h"

#define NAME float_int
#define TYPE float
#include "endpoints/operations/loop_template.h"

#define NAME double_int
#define TYPE double
#include "endpoints/operations/loop_template.h"

#define NAME long_double_int
#define TYPE long double
#include "endpoints/operations/loop_template.h"
