/* The loops of the predefined operations. */
#ifndef TIERFOLD_ENDPOINTS_OPERATIONS_LOOPS_H
#define TIERFOLD_ENDPOINTS_OPERATIONS_LOOPS_H

#include <stdint.h>

/* What a loop does to each item. The first are the predefined operations, by the numbers of their handles. */
typedef enum {
  EP_COPY, /* of the right operand, with NaNs in their one form */
  EP_MAX,
  EP_MIN,
  EP_SUM,
  EP_PROD,
  EP_LAND,
  EP_BAND,
  EP_LOR,
  EP_BOR,
  EP_LXOR,
  EP_BXOR,
  EP_MAXLOC,
  EP_MINLOC,
  EP_REPLACE,
  EP_NO_OP,
  EP_SIGNED_MAX,
  EP_SIGNED_MIN,
  EP_COMPLEX_PROD,
  EP_USER_STEP
} ep_step;

/* The pointers need no alignment. `out` is one of the others, or overlaps neither. A complex number counts as two. */
typedef void ep_loop(ep_step step, void *out, const void *left, const void *right, int64_t count);

ep_loop ep_loop_8, ep_loop_16, ep_loop_32, ep_loop_64, ep_loop_float, ep_loop_double, ep_loop_long_double;
ep_loop ep_loop_short_int, ep_loop_int_int, ep_loop_long_int, ep_loop_float_int, ep_loop_double_int,
    ep_loop_long_double_int;

#endif
