/* How a warp brings a part's inputs to shared memory, and its outputs back. The whole warp makes each call. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_STAGE_H
#define TIERFOLD_KERNELS_GPU_PARTS_STAGE_H

#include "dense.h"
#include "gather.h"

/* `has_columns` is a constant. */
TIER_DEVICE void tier_move_part(const tier_gpu_args *args, tier_move move, tier_part part, bool has_columns) {
  if (!has_columns && TIER_MOSTLY(move.staging->is_dense))
    tier_move_dense(args, move, part);
  else
    tier_gather(args, move, part);
}

/* The part must have live items. They are there after tier_await_part(). */
TIER_DEVICE void tier_load_part(const tier_gpu_args *args, tier_part part, char *shared, bool has_columns, bool takes_second) {
  TIER_NO_UNROLL
  for (int i = 0; i < 1 + (takes_second && args->inputs[1].unit); i++) {
    const tier_move move = {i ? &args->job.second : &args->job.in, &args->inputs[i], shared + args->inputs[i].base, false};
    tier_move_part(args, move, part, has_columns);
  }
}

TIER_DEVICE void tier_await_part(void) {
  tier_await_copies();
  tier_meet_warp();
}

TIER_DEVICE void tier_store_part(const tier_gpu_args *args, tier_part part, char *shared, bool has_columns) {
  const tier_move out = {&args->job.out, &args->out, shared, true};
  tier_meet_warp();
  tier_move_part(args, out, part, has_columns);
  tier_meet_warp();
}

#endif
