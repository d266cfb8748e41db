/* How a warp brings a part's inputs to shared memory, and its outputs back. The whole warp makes each call. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_STAGE_H
#define TIERFOLD_KERNELS_GPU_PARTS_STAGE_H

#include "dense.h"
#include "gather.h"

/* `lie` is a constant. */
TIER_DEVICE_PART tier_skew tier_move_part(const tier_gpu_args *args, tier_move move, tier_part part, tier_lie lie) {
  if (lie == TIER_VECTOR || (lie != TIER_COLUMNS && TIER_MOSTLY(move.staging->is_dense)))
    return tier_move_dense(args, move, part, lie == TIER_VECTOR);
  tier_gather(args, move, part);
  return tier_no_skew();
}

TIER_DEVICE tier_move tier_load_of(const tier_gpu_args *args, int input, char *shared) {
  const tier_job *job = &args->job;
  const tier_view *view = input == TIER_FIRST_INPUT ? &job->in : input == TIER_SECOND_INPUT ? &job->second : &job->mask;
  const tier_move move = {view,
                          view->data,
                          &args->inputs[input],
                          shared + args->inputs[input].base,
                          shared + (TIER_STRIPS_BYTES + input * TIER_CHUNK),
                          false,
                          false};
  return move;
}

TIER_DEVICE void tier_await_part(void) {
  tier_await_copies();
  tier_meet_warp();
}

TIER_DEVICE void tier_load_input(const tier_gpu_args *args, int input, tier_part part, char *shared, tier_lie lie,
                                 bool scans) {
  if (input == TIER_SECOND_INPUT && !args->inputs[input].unit) return;
  tier_move move = tier_load_of(args, input, shared);
  move.bypasses_l1 = scans && lie != TIER_VECTOR;
  const tier_skew skew = tier_move_part(args, move, part, lie);
  if (TIER_MOSTLY(!skew.end)) return;
  tier_await_part();
  tier_straighten(args, move, skew);
}

/* The part must have live items. They are there after tier_await_part(). The first input's are `of_first`. The last
 * four arguments are constants. */
TIER_DEVICE void tier_load_parts(const tier_gpu_args *args, tier_part of_first, tier_part part, char *shared,
                                 tier_lie lie, bool scans, bool takes_second, bool masks) {
  if (scans) {
    if (!takes_second || of_first.live) tier_load_input(args, TIER_FIRST_INPUT, of_first, shared, lie, true);
    if (takes_second) tier_load_input(args, TIER_SECOND_INPUT, part, shared, lie, true);
    return;
  }
  const int count = masks && args->inputs[TIER_MASK_INPUT].unit ? TIER_INPUTS : 1 + takes_second;
  /* So that a reduce has the code of a load once. */
  TIER_NO_UNROLL
  for (int input = takes_second && !of_first.live; input < count; input++)
    tier_load_input(args, input, input ? part : of_first, shared, lie, false);
}

/* The same for a scan whose inputs have one part. */
TIER_DEVICE void tier_load_part(const tier_gpu_args *args, tier_part part, char *shared, tier_lie lie,
                                bool takes_second) {
  tier_load_parts(args, part, part, shared, lie, true, takes_second, false);
}

/* To the job's `out`, or to `data` that lies as that does. It uses the part up. */
TIER_DEVICE void tier_store_part(const tier_gpu_args *args, char *data, tier_part part, char *shared, tier_lie lie) {
  const tier_move out = {&args->job.out, data, &args->out, shared, NULL, true, false};
  tier_meet_warp();
  tier_move_part(args, out, part, lie);
  tier_meet_warp();
}

#endif
