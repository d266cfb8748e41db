/* The kernels that `tierfold trace` records: one warp call, for each built-in operator and type. */
#ifndef TIERFOLD_COMMAND_TRACE_KERNELS_H
#define TIERFOLD_COMMAND_TRACE_KERNELS_H

#include <tierfold/tierfold.h>

enum { TRACE_MAX_LANES = 64 };

/* Each number lies in the first bytes of its slot. */
typedef struct trace_args {
  uint64_t values[TRACE_MAX_LANES], init;
  bool scan, exclusive, has_init;
  int width;
} trace_args;

/* NULL where warp.h lacks the operator or the type. */
const void *trace_kernel_for(tier_op op, tier_type type);

#endif
