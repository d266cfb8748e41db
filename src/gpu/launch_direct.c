/* Gives rows, segments and columns to a direct kernel, where their operator has one for them. */
#include "gpu/device.h"

enum {
  /* A team of the reduce has a window of at least 2^this many bytes, so that opening it costs little... */
  SHORTEST_WINDOW_LEVEL = 13,
  /* ...and at most 2^this many, a step for each lane... */
  LONGEST_WINDOW_LEVEL = 16,
  /* ...as long as that leaves 2^this many windows, which even out the last teams' times. */
  WINDOWS_LEVEL = 13,
  /* Segments of so many bytes on average are worth windows twice as long, since each cut costs tickets and a wait. */
  LONG_SEGMENT_BYTES = 1 << 13,
  /* The share of a team of the scan is chosen as a window is, between these levels. A longer row is one share... */
  LEAST_SHARE_LEVEL = 11,
  LARGEST_SHARE_LEVEL = 13,
  /* ...and those keep memory busy only if there are so many. */
  MANY_ROWS = 1024
};

static int clamped(int value, int low, int high) { return value < low ? low : value > high ? high : value; }

static const tier_direct_kernels *kernels_for(const tier_gpu_call *call) {
  static const tier_direct_kernels none;
  const tier_job *job = &call->args.common.job;
  if (call->plan->kernel >= TIER_KERNEL_COUNT || !job->count || !job->out.data || !tier_view_is_dense(&job->in))
    return &none;
  if (job->scan && (!tier_view_is_dense(&job->out) || job->form.out_type != job->form.in_type)) return &none;
  return call->gpu->platform->direct_kernels(call->plan->kernel);
}

/* The kernel's address if it can read the input, whose type it then sets to the one as which it does. */
static const void *adopt(tier_form *form, tier_direct_kernel kernel) {
  tier_form chosen = *form;
  if (!tier_choose_quick_type(&chosen, kernel.types)) return NULL;
  *form = chosen;
  return kernel.address;
}

/* See direct/window.h. Where ends take no positions, one more gives a window to an empty last piece. */
static void plan_reduce(tier_gpu_args *args) {
  const tier_job *job = &args->job;
  bool has_heads = job->segments.cut >= TIER_CUT_HEADS;
  args->end = job->count + (has_heads ? 1 : TIER_END_POSITIONS * job->segments.count);
  int level = tier_high_bit(args->end * job->in.size) - WINDOWS_LEVEL;
  if (job->count * job->in.size / LONG_SEGMENT_BYTES >= job->segments.count) level++;
  args->tile_level = clamped(level, SHORTEST_WINDOW_LEVEL, LONGEST_WINDOW_LEVEL) - tier_low_bit(job->in.size);
  if (has_heads && args->tile_level > TIER_MAX_TILE_LEVEL) args->tile_level = TIER_MAX_TILE_LEVEL;
  args->tiles = ((args->end - 1) >> args->tile_level) + 1;
}

/* Whether all lines of so many items start on a multiple of `unit` bytes. */
static bool is_aligned(const tier_job *job, int64_t line, int unit) {
  uintptr_t out = job->scan ? (uintptr_t)job->out.data : 0;
  return ((uintptr_t)job->in.data | out | (uintptr_t)(line * job->in.size)) % (uintptr_t)unit == 0;
}

static bool can_scan(const tier_job *job) {
  const tier_segments *rows = &job->segments;
  if (rows->cut != TIER_CUT_FIXED || !job->count || job->count % rows->length ||
      !is_aligned(job, rows->length, TIER_CHUNK))
    return false;
  int64_t bytes = rows->length * job->in.size;
  return bytes <= 1 << LARGEST_SHARE_LEVEL || (rows->count >= MANY_ROWS && bytes <= INT32_MAX);
}

static void plan_scan(tier_gpu_args *args) {
  const tier_segments *rows = &args->job.segments;
  int size = args->job.in.size;
  int level = clamped(tier_high_bit(args->job.count * size) - WINDOWS_LEVEL, LEAST_SHARE_LEVEL, LARGEST_SHARE_LEVEL);
  args->tile_level = clamped(level - tier_high_bit(rows->length * size), 0, level);
  args->tiles = ((rows->count - 1) >> args->tile_level) + 1;
}

const void *tier_plan_direct(tier_gpu_call *call) {
  tier_gpu_args *args = &call->args.common;
  tier_job *job = &args->job;
  const tier_direct_kernels *kernels = kernels_for(call);
  if (job->segments.cut == TIER_CUT_NONE || job->segments.cut == TIER_CUT_COLUMNS) return NULL;
  if (job->scan && !can_scan(job)) return NULL;
  const void *kernel = adopt(&job->form, job->scan ? kernels->scan : kernels->reduce);
  if (kernel) (job->scan ? plan_scan : plan_reduce)(args);
  return kernel;
}

const void *tier_plan_direct_columns(tier_gpu_call *call) {
  tier_job *job = &call->args.common.job;
  if (!is_aligned(job, job->segments.columns, TIER_PANEL_BYTES)) return NULL;
  return adopt(&job->form, kernels_for(call)->columns);
}
