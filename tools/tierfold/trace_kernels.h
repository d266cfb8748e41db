/* The kernels that `tierfold trace` records: a warp call or a textbook pattern, for each built-in operator and type. */
#ifndef TIERFOLD_COMMAND_TRACE_KERNELS_H
#define TIERFOLD_COMMAND_TRACE_KERNELS_H

#include <tierfold/tierfold.h>

enum { TRACE_MAX_LANES = 64 };

typedef enum { TRACE_REDUCE, TRACE_SCAN, TRACE_HALVING, TRACE_BRANCH, TRACE_SUBJECTS } trace_subject;

/* Each number lies in the first bytes of its slot. */
typedef struct trace_args {
  trace_subject subject;
  uint64_t values[TRACE_MAX_LANES], init; /* a branch's limit too */
  bool exclusive, has_init;
  int width;
} trace_args;

/* NULL where warp.h lacks the operator or the type. */
const void *trace_kernel_for(tier_op op, tier_type type);

#endif
