/* The kernel of tier_convert(). */
#ifndef TIERFOLD_GPU_KERNELS_CONVERT_H
#define TIERFOLD_GPU_KERNELS_CONVERT_H

#include <tierfold/kernels/gpu/parts/addresses.h>

#include "gpu/platform.h"
#include "ops/cast.h"

TIER_KERNEL(tier_convert_items, tier_gpu_args, args, TIER_SHARED_THREADS) {
  const tier_job *job = &args->job;
  const int64_t first =
      (int64_t)tier_block_index(TIER_X) * TIER_CONVERTED_AT_ONCE * TIER_SHARED_THREADS + tier_thread();
  uint64_t bits[TIER_CONVERTED_AT_ONCE] = {0};
  TIER_GPU_UNROLL
  for (int64_t i = 0, item = first; i < TIER_CONVERTED_AT_ONCE; i++, item += TIER_SHARED_THREADS)
    if (item < job->items)
      bits[i] = tier_read_bits(job->in.data + tier_offset_at(args, &job->in.items, item), job->in.size);
  TIER_GPU_UNROLL
  for (int64_t i = 0, item = first; i < TIER_CONVERTED_AT_ONCE; i++, item += TIER_SHARED_THREADS)
    if (item < job->items)
      tier_write_bits(job->out.data + tier_offset_at(args, &job->out.items, item), job->out.size,
                      tier_cast(job->in.type, job->out.type, bits[i]));
}

#endif
