/* The exact sum on a GPU. A block shares out a piece among its waves, or gives each wave whole inner
 * segments; the pieces of a long segment meet in global memory, and the last one rounds. */
#ifndef TIERFOLD_GPU_EXACT_H
#define TIERFOLD_GPU_EXACT_H

#include "gpu/exact_wave.h"
#include "gpu/platform.h"

enum { TIER_MOST_WAVES = TIER_GPU_THREADS / 32 };

typedef struct tier_exact_shared {
  tier_exact sums[TIER_MOST_WAVES];
  tier_tails tails;
  tier_tile tile;
  bool is_last;
} tier_exact_shared;

/* One thread rounds a segment's sum and writes it. */
TIER_DEVICE_CALL void tier_put_sum(const tier_exact_args *args, tier_exact *sum, int64_t segment, int64_t begin) {
  const tier_job *job = &args->common.job;
  if (!job->out.data) return;
  if (job->has_init) tier_exact_add(sum, args->init);
  tier_write_bits(tier_address_of(&job->out, segment), job->out.size, tier_exact_round(sum, job->out.size));
  tier_put_key(job, segment, begin);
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

TIER_DEVICE void tier_sum_piece(const tier_exact_args *args, tier_exact_shared *shared, tier_piece piece) {
  const tier_gpu_args *common = &args->common;
  int waves = tier_whole_waves(TIER_GPU_THREADS);
  int wave = tier_whole_waves(tier_thread());
  int64_t share = ((int64_t)1 << common->tile_level) / waves;
  int64_t begin = piece.begin + ((int64_t)piece.index << common->tile_level) + wave * share;
  tier_sum_range(&common->job, begin, tier_least(begin + share, piece.end), &shared->sums[wave]);
  tier_block_barrier();
  for (int other = 1; other < waves && tier_thread() < TIER_EXACT_LIMBS; other++) {
    shared->sums[0].limbs[tier_thread()] += shared->sums[other].limbs[tier_thread()];
    if (tier_thread() == 0) shared->sums[0].saw |= shared->sums[other].saw;
  }
  tier_block_barrier();

  /* A whole array always goes through global memory, where a stream's state may be waiting. */
  uint64_t pieces = (uint64_t)((piece.end - piece.begin - 1) >> common->tile_level) + 1;
  tier_shared_sum *whole = args->sums + (piece.begin >> common->tile_level);
  bool alone = pieces == 1 && common->job.segments.cut != TIER_CUT_NONE;
  if ((alone || tier_share_sum(shared, whole, pieces)) && tier_thread() == 0)
    tier_put_sum(args, &shared->sums[0], piece.segment, piece.begin);
  tier_block_barrier();
}

TIER_DEVICE void tier_sum_inner(const tier_exact_args *args, tier_exact_shared *shared, tier_inner inner) {
  const tier_job *job = &args->common.job;
  int wave = tier_whole_waves(tier_thread());
  tier_find_tails(&args->common, inner, &shared->tails);
  bool may_skip = shared->tile.has_empties;
  for (int index = wave; index < tier_count_tails(&shared->tails); index += tier_whole_waves(TIER_GPU_THREADS)) {
    int last = tier_nth_tail(&shared->tails, index), start = tier_start_of(&shared->tails, last);
    tier_sum_range(job, inner.begin + start, inner.begin + last + 1, &shared->sums[wave]);
    if (tier_lane() == 0)
      tier_put_sum(args, &shared->sums[wave], may_skip ? tier_search_inner(job, inner, start) : inner.segment + index,
                   inner.begin + start);
  }
}

TIER_DEVICE_CALL void tier_put_empty_sums(const tier_exact_args *args) {
  const tier_gpu_args *common = &args->common;
  for (int64_t s = -1; (s = tier_next_empty(common, s)) >= 0;) {
    tier_exact sum = {{0}, 0};
    if (common->job.segments.cut == TIER_CUT_NONE) sum = args->sums->sum;
    tier_put_sum(args, &sum, s, 0);
  }
}

TIER_KERNEL_RESIDENT(tier_exact_tiles, tier_exact_args, args, TIER_GPU_THREADS, TIER_EXACT_RESIDENT) {
  TIER_SHARED(tier_exact_shared, shared, 1);
  const tier_gpu_args *common = &args->common;
  tier_take_tile(common, &shared->tile);
  tier_inner inner;
  int steps = tier_plan_tile(common, &shared->tile, &inner);
  for (int step = 0; step < steps; step++) {
    tier_piece piece;
    if (tier_find_piece(common, &shared->tile, step, steps, &piece)) tier_sum_piece(args, shared, piece);
  }
  if (inner.count) tier_sum_inner(args, shared, inner);
  if (tier_writes_empties(common, &shared->tile)) tier_put_empty_sums(args);
  tier_leave_tile(common, &shared->tile);
}

#endif
