/* The exact sum's kernels. A job is made one line, unless it is for a walk. A warp sums a window's segments one after
 * another. A tile is shared out among its warps; the tiles of a long segment meet in global memory, and the last one
 * rounds. */
#ifndef TIERFOLD_GPU_KERNELS_EXACT_H
#define TIERFOLD_GPU_KERNELS_EXACT_H

#include <tierfold/kernels/gpu/parts/tasks.h>
#include <tierfold/kernels/gpu/parts/windows.h>

#include "gpu/kernels/exact_warp.h"
#include "gpu/platform.h"

typedef struct tier_exact_args {
  alignas(64) uint64_t values[2][TIER_SMALL_VALUE / sizeof(uint64_t)];
  tier_gpu_args common;
} tier_exact_args;

typedef struct tier_exact_shared {
  tier_exact sums[TIER_SHARED_WARPS];
  tier_turn turn;
  bool is_last;
} tier_exact_shared;

/* One thread rounds a segment's sum and writes it. */
TIER_DEVICE_CALL void tier_put_sum(const tier_exact_args *own, tier_exact *sum, int64_t line, int64_t segment,
                                   int64_t begin) {
  const tier_job *job = &own->common.job;
  const tier_view *inits = &job->inits;
  uint64_t init = own->values[0][0];
  if (inits->data)
    init = tier_bits_f64(tier_widen_f64(
        inits->type, tier_read_bits(tier_global_address(&own->common, inits, line, segment), inits->size)));
  if (job->has_init) tier_exact_add(sum, init);
  tier_write_bits(tier_claim_result(&own->common, line, segment, begin), job->out.size,
                  tier_exact_round(sum, job->out.size));
}

/* Adds the block's sum to its segment's. The last block to do so gets the whole in its place. */
TIER_DEVICE bool tier_share_sum(tier_exact_shared *shared, tier_shared_sum *whole, uint64_t pieces) {
  tier_exact *own = &shared->sums[0];
  int limb = tier_thread();
  /* One step of carrying leaves room for 2^30 pieces. The top limb keeps its sign. */
  int64_t digit =
      limb < TIER_EXACT_LIMBS ? (int64_t)(uint32_t)own->limbs[limb] + (limb ? own->limbs[limb - 1] >> 32 : 0) : 0;
  if (limb == TIER_EXACT_LIMBS - 1) digit = own->limbs[limb] + (own->limbs[limb - 1] >> 32);
  if (digit) tier_atomic_add_i64(&whole->sum.limbs[limb], digit);
  if (limb == 0) tier_atomic_or_u64(&whole->sum.saw, own->saw);
  tier_device_fence();
  tier_block_barrier();
  if (limb == 0) shared->is_last = tier_atomic_add_u64(&whole->pieces_done, 1) + 1 == pieces;
  tier_block_barrier();
  if (!shared->is_last) return false;
  tier_device_fence();
  if (limb < TIER_EXACT_LIMBS) own->limbs[limb] = (int64_t)tier_load_relaxed((const uint64_t *)&whole->sum.limbs[limb]);
  if (limb == 0) own->saw = tier_load_relaxed(&whole->sum.saw);
  tier_block_barrier();
  return true;
}

/* With no output, the job is a stream's chunk, and the host takes each segment's sum from global memory. */
TIER_DEVICE void tier_sum_piece(const tier_exact_args *own, tier_exact_shared *shared, const tier_piece *piece) {
  const tier_gpu_args *args = &own->common;
  const int warp = tier_warp_in_block();
  const int64_t share = ((int64_t)1 << args->tile_level) / TIER_SHARED_WARPS, end = piece->begin + piece->length;
  const int64_t begin = piece->begin + ((int64_t)piece->index << args->tile_level) + warp * share;
  tier_sum_range(args, 0, tier_least(begin, end), tier_least(begin + share, end), &shared->sums[warp]);
  tier_block_barrier();
  for (int other = 1; other < TIER_SHARED_WARPS && tier_thread() < TIER_EXACT_LIMBS; other++) {
    shared->sums[0].limbs[tier_thread()] += shared->sums[other].limbs[tier_thread()];
    if (tier_thread() == 0) shared->sums[0].saw |= shared->sums[other].saw;
  }
  tier_block_barrier();

  const uint64_t pieces = (uint64_t)tier_ceil_shift(piece->length, args->tile_level);
  const bool has_output = args->job.out.data != NULL;
  const int64_t place = has_output ? piece->begin >> args->tile_level : piece->segment;
  if ((pieces > 1 || !has_output) && !tier_share_sum(shared, (tier_shared_sum *)args->blocks + place, pieces)) return;
  if (has_output && tier_thread() == 0) tier_put_sum(own, &shared->sums[0], 0, piece->segment, piece->begin);
}

TIER_KERNEL_RESIDENT(tier_exact_tiles, tier_exact_args, own, TIER_SHARED_THREADS, TIER_EXACT_RESIDENT) {
  TIER_SHARED(tier_exact_shared, shared, 1);
  const tier_gpu_args *args = &own->common;
  const bool takes_turns = tier_takes_turns(args);
  for (uint64_t drawn = tier_draw_first(args, &shared->turn, takes_turns);
       tier_open_tile(args, &shared->turn, drawn, takes_turns, false); drawn = tier_draw_ticket(&args->ledger)) {
    if (shared->turn.tile.live) tier_sum_piece(own, shared, &shared->turn.tile.piece);
    if (!takes_turns) return;
    tier_block_barrier();
  }
}

TIER_KERNEL_RESIDENT(tier_exact_windows, tier_exact_args, own, TIER_SHARED_THREADS, TIER_EXACT_RESIDENT) {
  TIER_SHARED(tier_exact, sums, TIER_SHARED_WARPS);
  const tier_gpu_args *args = &own->common;
  const int warp = tier_warp_in_block();
  tier_segments segments = tier_open_window(args, (int64_t)tier_block_index(TIER_X) * TIER_SHARED_WARPS + warp);
  if (!segments.count) return;
  int64_t begin = tier_bound_window(args, &segments).low;
  for (int nth = 0; nth < segments.count; nth++) {
    const int64_t end = tier_segment_start(&args->job, &segments, nth + 1);
    tier_sum_range(args, 0, begin, end, &sums[warp]);
    if (!tier_lane_in_warp()) tier_put_sum(own, &sums[warp], 0, segments.first + nth, begin);
    begin = end;
  }
}

/* In place of a walk: a warp takes a segment of a line. The launch has a team for each of its lanes. */
TIER_KERNEL_RESIDENT(tier_exact_lines, tier_exact_args, own, TIER_WALKERS, TIER_EXACT_RESIDENT) {
  TIER_SHARED(tier_exact, sums, TIER_WALKERS / TIER_WARP);
  const tier_gpu_args *args = &own->common;
  tier_exact *sum = &sums[tier_warp_in_block()];
  for (tier_turns turns = tier_first_turn(args, true, false); turns.index < turns.count; turns.index += turns.step) {
    int64_t team;
    const tier_task task = tier_task_of(&args->job, tier_open_turn(&args->walk, &turns, &team), -1);
    tier_sum_range(args, team / TIER_WARP, task.begin, task.begin + task.length, sum);
    if (!tier_lane_in_warp()) tier_put_sum(own, sum, team / TIER_WARP, task.segment, task.begin);
  }
}

#endif
