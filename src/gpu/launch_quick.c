/* Gives a job to a quick kernel, where its operator has one for it. */
#include "core/convert.h"
#include "gpu/device.h"

enum {
  FEWEST_STEPS_LEVEL = 4, /* one for each wave of a block */
  /* A long scan prefetches a tile to L2 this many tiles before its turn, so that few tiles are late with their
   * totals. Much further, and the tile is evicted first. */
  TILES_AHEAD = 48
};

static int64_t ceil_div(int64_t count, int64_t each) { return (count + each - 1) / each; }

/* A NaN becomes zero, or the lowest key, whose low bits are clear. */
static bool skips_nans(const tier_form *form) {
  return form->lift == TIER_LIFT_SKIP_NAN || (form->lift == TIER_LIFT_KEY && !(form->nan_key & 1));
}

bool tier_choose_quick_type(tier_form *form, uint32_t types) {
  uint8_t *type = &form->in_type;
  if (skips_nans(form))
    *type = *type == TIER_F32 ? TIER_F32_SKIPPING : *type == TIER_F64 ? TIER_F64_SKIPPING : TIER_NO_TYPE;
  if (!(types >> *type & 1) && (*type == TIER_U32 || *type == TIER_U64)) *type += TIER_I32 - TIER_U32;
  return types >> *type & 1;
}

/* The operator's quick kernels, if they can read and write this job. Sets the type as which they read it. */
static const tier_quick_kernels *kernels_for(const tier_gpu_call *call, tier_form *form) {
  const tier_job *job = &call->args.common.job;
  if (call->plan->kernel >= TIER_KERNEL_COUNT || call->plan->carry || job->segments.cut != TIER_CUT_NONE ||
      !job->count || !tier_view_is_dense(&job->in))
    return NULL;
  if (job->scan && (!tier_view_is_dense(&job->out) || job->form.out_type != job->form.in_type)) return NULL;
  const tier_quick_kernels *kernels = call->gpu->platform->quick_kernels(call->plan->kernel);
  return tier_choose_quick_type(form, job->scan ? kernels->scanned_types : kernels->reduced_types) ? kernels : NULL;
}

bool tier_plan_quick(const tier_gpu_call *call, tier_quick_launch *launch) {
  const tier_job *job = &call->args.common.job;
  tier_quick_args *args = &launch->args;
  *args = (tier_quick_args){.in = job->in.data,
                            .out = job->out.data,
                            .count = job->count,
                            .form = job->form,
                            .in_size = job->in.size,
                            .out_size = job->out.size,
                            .exclusive = job->exclusive,
                            .has_init = job->has_init};
  const tier_quick_kernels *kernels = kernels_for(call, &args->form);
  if (!kernels) return false;
  memcpy(&args->start, call->args.items, sizeof args->start);
  int64_t bytes = job->count * job->in.size;
  launch->threads = TIER_QUICK_THREADS;

  if (job->scan) {
    launch->kernel = kernels->short_scan;
    launch->blocks = ceil_div(bytes, TIER_SHORT_TILE_BYTES);
    if (launch->kernel && launch->blocks <= TIER_QUICK_THREADS) return true;
    launch->kernel = kernels->long_scan;
    launch->blocks = ceil_div(bytes, TIER_LONG_TILE_BYTES);
    launch->threads = TIER_GPU_THREADS;
    args->ahead = TILES_AHEAD;
    return launch->kernel;
  }
  if (kernels->free_reduce) {
    launch->kernel = kernels->free_reduce;
    launch->blocks = ceil_div(bytes, (int64_t)TIER_QUICK_THREADS * TIER_QUICK_LOADS * TIER_CHUNK);
    if (launch->blocks > TIER_QUICK_THREADS) launch->blocks = TIER_QUICK_THREADS;
    return true;
  }
  int64_t steps = bytes / TIER_QUICK_STEP_BYTES;
  args->level = FEWEST_STEPS_LEVEL;
  while (steps > (int64_t)TIER_QUICK_THREADS << args->level) args->level++;
  launch->kernel = kernels->tree_reduce;
  launch->blocks = steps ? ceil_div(steps, (int64_t)1 << args->level) : 1;
  return steps <= (int64_t)TIER_QUICK_THREADS * TIER_QUICK_MOST_STEPS;
}
