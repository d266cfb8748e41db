/* The direct kernels take the rows, segments and columns of a dense array straight from global memory, and convert them
 * in registers, as the quick kernels do for a vector. This is what they share with their launcher. */
#ifndef TIERFOLD_GPU_DIRECT_ARGS_H
#define TIERFOLD_GPU_DIRECT_ARGS_H

#include <tierfold/kernels/gpu/args.h>

enum {
  /* A block of the reduce or the scan is one team of lanes, so that nothing waits at a barrier. */
  TIER_TEAM_LEVEL = 5,
  TIER_TEAM = 1 << TIER_TEAM_LEVEL,
  TIER_LANE_CHUNKS = 4, /* that a lane has in flight */
  TIER_LANE_BYTES = TIER_LANE_CHUNKS * TIER_CHUNK,
  TIER_STEP_BYTES = TIER_TEAM * TIER_LANE_BYTES,
  TIER_END_POSITIONS = 16, /* the end of a segment takes about the time of so many items: see window.h */
  TIER_PANEL_BYTES = 8     /* of each row, that a thread takes along columns */
};

/* It takes the arguments of its operator's tile kernel. */
typedef struct tier_direct_kernel {
  const void *address;
  uint32_t types; /* as in tier_quick_kernels; none, if the operator lacks the kernel */
} tier_direct_kernel;

typedef struct tier_direct_kernels {
  tier_direct_kernel reduce, scan, columns;
} tier_direct_kernels;

#endif
