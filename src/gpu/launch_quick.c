/* Gives a job to a quick kernel, where its operator has one for it. */
#include "core/convert.h"
#include "gpu/device.h"

enum {
  FEWEST_STEPS_LEVEL = 4, /* one for each team of a block */
  /* A tree reduce keeps to the blocks that a GPU runs at once, until they have 2^8 steps each. With more work than
   * that, twice as many even out their ends. */
  RESIDENT_BLOCKS = 256,
  RESIDENT_STEPS_LEVEL = 8,
  /* A long scan prefetches a tile to L2 this many tiles before its turn, so that few tiles are late with their
   * totals. Much further, and the tile is evicted first. */
  TILES_AHEAD = 48,
  UNPREFETCHED_TILES = 2048, /* up to so many, much of the input may be in L2 already, and prefetches only cost */
  /* A short scan is the quicker while a GPU has room for all its tiles at once. */
  SHORT_SCAN_TILES = 288,
  /* A team of a widening scan takes from 2^9 to 2^11 items: the most that leave this many tiles. */
  LEAST_WIDENING_LEVEL = 9,
  MOST_WIDENING_LEVEL = 11,
  WIDENING_TILES = 128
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

/* The operator's quick kernels, if the job is one dense vector. Sets the arguments that all of them take. */
static const tier_quick_kernels *begin_plan(const tier_gpu_call *call, tier_quick_launch *launch) {
  const tier_job *job = &call->args.common.job;
  if (call->plan->kernel >= TIER_KERNEL_COUNT || job->segments.cut != TIER_CUT_NONE || !job->count ||
      !tier_view_is_dense(&job->in) || (job->scan && !tier_view_is_dense(&job->out)))
    return NULL;
  *launch = (tier_quick_launch){.threads = TIER_QUICK_THREADS,
                                .args.common = {.in = job->in.data,
                                                .out = job->out.data,
                                                .count = job->count,
                                                .form = job->form,
                                                .in_size = job->in.size,
                                                .out_size = job->out.size,
                                                .exclusive = job->exclusive,
                                                .has_init = job->has_init}};
  memcpy(&launch->args.common.start, call->args.items, sizeof launch->args.common.start);
  return call->gpu->platform->quick_kernels(call->plan->kernel);
}

static int64_t bytes_of(const tier_quick_args *args) { return args->count * args->in_size; }

/* What the long and the widening scan share, once their kernel and blocks are set. */
static bool plan_tiles(tier_quick_launch *launch) {
  launch->threads = TIER_GPU_THREADS;
  launch->args.common.ahead = launch->blocks > UNPREFETCHED_TILES ? TILES_AHEAD : 0;
  return launch->kernel && launch->blocks < 1 << TIER_QUICK_LEVELS;
}

static bool plan_long_scan(const tier_quick_kernels *kernels, tier_quick_launch *launch) {
  launch->kernel = kernels->long_scan;
  launch->blocks = ceil_div(bytes_of(&launch->args.common), TIER_LONG_TILE_BYTES);
  return plan_tiles(launch);
}

static bool plan_scan(const tier_quick_kernels *kernels, tier_quick_launch *launch) {
  if (!tier_choose_quick_type(&launch->args.common.form, kernels->scanned_types)) return false;
  launch->kernel = kernels->short_scan;
  launch->blocks = ceil_div(bytes_of(&launch->args.common), TIER_SHORT_TILE_BYTES);
  int64_t most = kernels->long_scan ? SHORT_SCAN_TILES : TIER_QUICK_THREADS;
  return (launch->kernel && launch->blocks <= most) || plan_long_scan(kernels, launch);
}

static bool plan_widening_scan(const tier_quick_kernels *kernels, tier_quick_launch *launch) {
  const int64_t teams = TIER_GPU_THREADS / TIER_QUICK_TEAM;
  tier_quick_args *args = &launch->args.common;
  args->level = MOST_WIDENING_LEVEL;
  while (args->level > LEAST_WIDENING_LEVEL && args->count >> args->level < WIDENING_TILES * teams) args->level--;
  launch->kernel = kernels->widening_scan;
  launch->blocks = ceil_div(args->count, teams << args->level);
  return plan_tiles(launch) && tier_choose_quick_type(&args->form, kernels->reduced_types & ~kernels->scanned_types);
}

static bool plan_reduce(const tier_quick_kernels *kernels, tier_quick_launch *launch) {
  tier_quick_args *args = &launch->args.common;
  if (!tier_choose_quick_type(&args->form, kernels->reduced_types)) return false;
  int64_t bytes = bytes_of(args);
  if (kernels->free_reduce) {
    launch->kernel = kernels->free_reduce;
    launch->blocks = ceil_div(bytes, (int64_t)TIER_QUICK_THREADS * TIER_QUICK_LOADS * TIER_CHUNK);
    if (launch->blocks > TIER_QUICK_THREADS) launch->blocks = TIER_QUICK_THREADS;
    return true;
  }
  int64_t steps = bytes / TIER_QUICK_STEP_BYTES;
  args->level = FEWEST_STEPS_LEVEL;
  while (args->level < RESIDENT_STEPS_LEVEL && steps > (int64_t)RESIDENT_BLOCKS << args->level) args->level++;
  while (steps > (int64_t)TIER_QUICK_THREADS << args->level) args->level++;
  launch->kernel = kernels->tree_reduce;
  launch->blocks = steps ? ceil_div(steps, (int64_t)1 << args->level) : 1;
  return steps <= (int64_t)TIER_QUICK_THREADS * TIER_QUICK_MOST_STEPS;
}

bool tier_plan_quick(const tier_gpu_call *call, tier_quick_launch *launch) {
  const tier_job *job = &call->args.common.job;
  const tier_quick_kernels *kernels = call->plan->carry ? NULL : begin_plan(call, launch);
  if (!kernels) return false;
  if (!job->scan) return plan_reduce(kernels, launch);
  return job->form.out_type == job->form.in_type ? plan_scan(kernels, launch) : plan_widening_scan(kernels, launch);
}

bool tier_plan_long_scan(const tier_gpu_call *call, tier_quick_launch *launch) {
  const tier_job *job = &call->args.common.job;
  const tier_quick_kernels *kernels =
      job->scan && job->form.dense_in && job->form.dense_out ? begin_plan(call, launch) : NULL;
  return kernels && tier_choose_quick_type(&launch->args.common.form, kernels->scanned_types) &&
         plan_long_scan(kernels, launch);
}
