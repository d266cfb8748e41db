/* Gives kernels the dimensions of a job, with the reciprocals by which they divide: see kernels/gpu/parts/addresses.h.
 */
#include <stdlib.h>

#include "core/error.h"
#include "gpu/device.h"

tier_divisor tier_divisor_of(int64_t count) {
  if (count <= 1) return (tier_divisor){((uint64_t)1 << 63) + 1, 0};
  const int level = tier_ceil_log2(count);
  return (tier_divisor){(uint64_t)((__extension__(unsigned __int128) 1 << (63 + level)) / (uint64_t)count) + 1, level};
}

static void describe_steps(const tier_job *job, const tier_steps *steps, tier_gpu_dimension *all) {
  for (int d = steps->first, end = d + steps->count; d < end; d++) {
    const tier_dimension own = job->dimensions[d];
    const int64_t next_stride = d + 1 < end ? job->dimensions[d + 1].stride : steps->stride;
    all[d] = (tier_gpu_dimension){tier_divisor_of(own.extent), own.stride,
                                  (uint64_t)next_stride - (uint64_t)own.extent * (uint64_t)own.stride};
  }
}

tier_narrow_steps tier_narrow_steps_of(tier_dimension *all, int count, int size) {
  int merged = 0;
  for (int d = 0; d < count; d++) {
    if (merged && all[d].stride == all[merged - 1].stride * all[merged - 1].extent)
      all[merged - 1].extent *= all[d].extent;
    else
      all[merged++] = all[d];
  }
  if (merged < 2) return (tier_narrow_steps){.stride = merged ? all[0].stride / size : 0};
  int64_t span = 0, extent = 1;
  for (int d = 0; d < merged; extent *= all[d++].extent) span += llabs(all[d].stride) * (all[d].extent - 1);
  if (extent > INT32_MAX || span / size > INT32_MAX || merged > TIER_NARROW_DIMENSIONS + 1)
    return (tier_narrow_steps){.count = -1};
  tier_narrow_steps narrow = {.stride = all[0].stride / size, .count = (int8_t)(merged - 1)};
  extent = 1;
  for (int d = 0; d < narrow.count; d++) {
    extent *= all[d].extent;
    const int level = tier_ceil_log2(extent);
    narrow.shifts[d] = (uint8_t)(level - 1);
    narrow.dimensions[d].reciprocal = (uint32_t)(((uint64_t)1 << (31 + level)) / (uint64_t)extent + 1);
    narrow.dimensions[d].jump = (uint32_t)((all[d + 1].stride - all[d].extent * all[d].stride) / size);
  }
  return narrow;
}

static void describe_all(tier_job *job, tier_gpu_dimension *all) {
  for (int i = 0; job->dimension_count && i < TIER_VIEWS; i++) {
    describe_steps(job, &tier_view_at(job, i)->outer, all);
    describe_steps(job, &tier_view_at(job, i)->items, all);
  }
}

static tier_status send_many(tier_gpu_call *call) {
  static_assert(TIER_MOST_DIMENSIONS % TIER_DIMENSIONS_AT_ONCE == 0, "the last launch would reach too far");
  const tier_shared_kernels *shared = call->gpu->platform->shared_kernels();
  tier_gpu_dimension all[TIER_MOST_DIMENSIONS] = {0};
  describe_all(&call->args.job, all);
  TIER_TRY(tier_reserve_dimensions(call));
  for (int done = 0; done < call->args.job.dimension_count; done += TIER_DIMENSIONS_AT_ONCE) {
    tier_many_dimensions many = {.to = call->args.many_dimensions + done};
    memcpy(many.all, all + done, sizeof many.all);
    TIER_TRY(tier_gpu_check(call->gpu, shared->launch(shared->set_dimensions, 1, TIER_DIMENSIONS_AT_ONCE, &many,
                                                      call->visit.queue, false)));
  }
  return TIER_OK;
}

tier_status tier_send_dimensions(tier_gpu_call *call) {
  if (call->args.job.dimension_count > TIER_FEW_DIMENSIONS) return send_many(call);
  describe_all(&call->args.job, call->args.few_dimensions);
  return TIER_OK;
}
