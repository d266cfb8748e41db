/* tier_apply() on a GPU or the lockstep executor: the shape of a job's blocks, and its launches. */
#include <tierfold/detail/bits.h>

#include "core/error.h"
#include "functions/call.h"
#include "functions/gpu/args.h"
#include "gpu/device.h"

enum {
  RESIDENT_THREADS = 1024,  /* of a multiprocessor. With fewer than that for each, lines are split */
  SHORTEST_SKEWED = 32,     /* items in a line that are worth aligning */
  BLOCK_COST = 1,           /* of setting a block up and joining its totals, in tiles */
  SPLIT_COST = 1,           /* more for each block of a split line, and for its further launches */
  MAPPED_TILES = 4,         /* of a block, for a function with no pass. They share its setting up */
  LONGEST_WIDE_PANEL = 1024 /* items in columns that fill a warp. Longer ones need its lanes to share their totals */
};

static int64_t divide_up(int64_t count, int64_t by) { return (count + by - 1) / by; }
static int level_to_hold(int64_t count) { return count > 1 ? tier_high_bit(count - 1) + 1 : 0; }
static int lesser(int a, int b) { return a < b ? a : b; }
static int greater(int a, int b) { return a > b ? a : b; }
static int run_level(const tier_function_job *job) { return tier_low_bit(TIER_RUN_BYTES / (job->is_wide ? 8 : 4)); }

static tier_status launch(const tier_gpu_call *call, const void *kernel, int64_t blocks, int thread_level,
                          tier_function_args *args) {
  if (blocks > INT32_MAX) return TIER_REFUSE("x is too large: it needs more blocks than a GPU's grid has");
  tier_launcher *start = call->gpu->platform->function_kernels()->launch;
  return tier_gpu_check(call->gpu, start(kernel, (uint32_t)blocks, 1U << thread_level, args, call->visit.queue, false));
}

/* ---- The kernel of lines.h ---- */

static int thread_level_of(const tier_function_args *args) {
  return greater(TIER_SMALL_BLOCK_LEVEL, args->column_level + args->group_level);
}

static int64_t panels_of(const tier_function_args *args) {
  return tier_ceil_shift(args->job.lines, thread_level_of(args) - args->group_level);
}

static bool has_unaligned_lines(const tier_function_job *job, const tier_operand *array) {
  uint64_t bits = (uintptr_t)array->data;
  for (int d = job->item_rank; d < job->rank; d++) bits |= (uint64_t)array->strides[d];
  return array->is_dense && bits % TIER_CHUNK;
}

static bool is_uniform(const tier_function_job *job) {
  for (int k = 0; k <= TIER_RESULT; k++)
    if (job->operands[k].data && (!job->operands[k].is_dense || job->operands[k].type != job->operands[0].type))
      return false;
  return !job->lies_across;
}

static tier_variant choose_variant(const tier_function_job *job) {
  const tier_traits traits = tier_traits_of(job->function);
  const int size = job->operands[0].size;
  bool is_general = job->is_wide || job->function > TIER_CROSS_ENTROPY_BACKWARD || job->item_rank > 1 || !job->items;
  bool may_hold = traits.passes && is_uniform(job) && job->rank == 2 && !(job->items % (1 << run_level(job)));
  for (int k = 0; k <= TIER_RESULT; k++) {
    const tier_operand *array = &job->operands[k];
    is_general |= array->data && array->size != size && !tier_is_weight(job->function, k);
    may_hold &= !has_unaligned_lines(job, array);
  }
  if (is_general) return tier_general_variant(job->is_wide);
  const int64_t most_held = (int64_t)tier_variant_for(traits, size, true).runs
                            << (run_level(job) + TIER_FUNCTION_LEVEL);
  return tier_variant_for(traits, size, may_hold && job->items <= most_held);
}

/* How many of a line's tiles a block takes: all, or a power of two. It counts the time of each choice in tiles, by the
 * waves of blocks that it needs. */
static int32_t tiles_of_part(int64_t tiles, int32_t most, int64_t panels, int64_t resident, bool has_passes) {
  const int split_cost = has_passes ? SPLIT_COST : 0;
  int32_t best = (int32_t)tiles;
  int64_t least = tiles <= most ? divide_up(panels, resident) * (tiles + BLOCK_COST) : INT64_MAX;
  for (int32_t each = 1; each < tiles && each <= most; each *= 2) {
    const int64_t cost =
        divide_up(panels * divide_up(tiles, each), resident) * (each + BLOCK_COST + split_cost) + split_cost;
    if (cost < least) least = cost, best = each;
  }
  return best;
}

static void shape_blocks(const tier_gpu *gpu, tier_function_args *args) {
  const tier_function_job *job = &args->job;
  const tier_traits traits = tier_traits_of(job->function);
  args->variant = choose_variant(job);
  const int own_level = run_level(job) + tier_low_bit(args->variant.runs);
  args->skews = job->items >= SHORTEST_SKEWED &&
                has_unaligned_lines(job, &job->operands[traits.flags & TIER_MAPS ? TIER_RESULT : 0]);
  const int64_t reach = job->items + (args->skews ? TIER_CHUNK / 2 - 1 : 0);

  /* A line that is not held gains from more tiles to a thread, which share its setting up, if the GPU still fills. */
  const int widest = job->items <= LONGEST_WIDE_PANEL ? TIER_WARP_LEVEL : TIER_WARP_LEVEL - 2;
  args->column_level = job->lies_across ? lesser(widest, level_to_hold(job->extents[job->item_rank])) : 0;
  const int64_t resident_threads = (int64_t)gpu->multiprocessors * RESIDENT_THREADS;
  int group_level = level_to_hold(job->items) - own_level;
  if (!args->variant.holds && job->lines >= 4 * resident_threads >> greater(group_level, 0) &&
      group_level != TIER_WARP_LEVEL)
    group_level--;
  const int most_threads = traits.passes ? TIER_FUNCTION_LEVEL : TIER_SMALL_BLOCK_LEVEL;
  args->group_level = lesser(greater(group_level, 0), most_threads - args->column_level);
  const int64_t tiles = reach ? tier_ceil_shift(reach, own_level + args->group_level) : 1;

  const int threads = thread_level_of(args),
            lane_level = lesser(args->group_level, TIER_WARP_LEVEL - args->column_level);
  args->has_whole_tiles = lane_level == TIER_WARP_LEVEL && is_uniform(job);
  const int32_t most_tiles = traits.passes ? TIER_BLOCK_TOTALS >> (threads - lane_level) : MAPPED_TILES;
  args->tiles =
      tiles == 1 ? 1 : tiles_of_part(tiles, most_tiles, panels_of(args), resident_threads >> threads, traits.passes);
  const int64_t parts = divide_up(tiles, args->tiles);
  args->parts = parts > INT32_MAX ? UINT32_MAX : (uint32_t)parts;
}

static size_t partials_size(const tier_function_args *args) {
  if (args->parts == 1 || !tier_traits_of(args->job.function).passes) return 0;
  return (size_t)(TIER_MOST_TOTALS * args->job.lines) * args->parts * (args->job.is_wide ? 8 : 4);
}

static const char *route_of(const tier_function_args *args) {
  if (args->partials) return args->column_level ? "gpu/apply-split-columns" : "gpu/apply-split-rows";
  return args->variant.holds ? "gpu/apply-held-rows" : args->column_level ? "gpu/apply-columns" : "gpu/apply-rows";
}

static tier_status launch_lines(const tier_gpu_call *call, tier_function_args *args) {
  const tier_traits traits = tier_traits_of(args->job.function);
  const void *kernel = call->gpu->platform->function_kernels()->for_lines(args->job.function, args->variant);
  tier_name_route(route_of(args));
  for (args->first_pass = 0; args->first_pass <= (args->partials ? traits.passes : 0); args->first_pass++) {
    const bool only_closes = args->first_pass == traits.passes && !(traits.flags & TIER_MAPS);
    args->block_parts = only_closes ? 1 : args->parts;
    TIER_TRY(launch(call, kernel, panels_of(args) * args->block_parts, thread_level_of(args), args));
  }
  return TIER_OK;
}

static tier_status run_lines(tier_gpu_call *call, const tier_function_job *job) {
  tier_function_args args = {.job = *job};
  shape_blocks(call->gpu, &args);
  if (partials_size(&args)) TIER_TRY(tier_reserve_plain(call, partials_size(&args), &args.partials));
  return launch_lines(call, &args);
}

/* ---- The kernels of weights.h ---- */

/* Whether the job's lines are the columns of two dense matrices, with statistics that need no widening. */
static bool suits_weight_parts(const tier_function_job *job) {
  const tier_operand *in = job->operands;
  return job->function == TIER_WEIGHT_TOTALS && job->rank == 2 && job->items > 1 << TIER_WARP_LEVEL &&
         job->lines >= TIER_CHUNK && in[2].size != 2 && in[3].size != 2 && in[0].type == in[1].type &&
         in[0].strides[1] == in[0].size && in[1].strides[1] == in[1].size;
}

static tier_function_job by_rows(const tier_function_job *columns) {
  tier_function_job rows = *columns;
  rows.items = rows.extents[0] = columns->lines;
  rows.lines = rows.extents[1] = columns->items;
  for (int k = 0; k < TIER_MOST_INPUTS; k++) {
    tier_operand *array = &rows.operands[k < 2 ? k : k - 2 + TIER_FIRST_STAT];
    *array = columns->operands[k];
    array->strides[0] = columns->operands[k].strides[1];
    array->strides[1] = columns->operands[k].strides[0];
    array->is_dense = k < 2;
  }
  return rows;
}

static tier_status run_weight_parts(tier_gpu_call *call, const tier_function_job *job) {
  const int multiprocessors = call->gpu->multiprocessors, size = job->is_wide ? 8 : 4;
  tier_function_args first = {.job = by_rows(job)};
  first.column_level = lesser(TIER_WARP_LEVEL, level_to_hold(job->lines) - run_level(job));
  first.group_level = TIER_WEIGHT_LEVEL - first.column_level;
  const int64_t panels = tier_ceil_shift(job->lines, first.column_level + run_level(job));
  const int64_t each =
      tier_ceil_shift(job->items, first.group_level); /* the rows of a thread, if there were one part */
  first.tiles = 1 << TIER_WEIGHT_ROWS_LEVEL;
  while (first.tiles > 4 &&
         (first.tiles >= 2 * each || 2 * panels * divide_up(each, first.tiles) < (int64_t)multiprocessors * 3))
    first.tiles /= 2;
  const int64_t parts = divide_up(each, first.tiles), bytes = parts * job->lines * size;
  first.parts = (uint32_t)parts;
  first.block_parts = (uint32_t)panels;

  first.skews = has_unaligned_lines(&first.job, &first.job.operands[0]) ||
                has_unaligned_lines(&first.job, &first.job.operands[1]);
  TIER_TRY(tier_reserve_plain(call, (size_t)(TIER_MOST_TOTALS * bytes), &first.partials));
  const tier_function_kernels *kernels = call->gpu->platform->function_kernels();
  TIER_TRY(launch(call, kernels->weight_parts[job->operands[0].size / 4], panels * parts, TIER_WEIGHT_LEVEL, &first));

  tier_function_args second = {.column_level = 2,
                               .group_level = TIER_WARP_LEVEL - 2,
                               .parts = first.parts,
                               .block_parts = TIER_MOST_TOTALS,
                               .partials = first.partials,
                               .job = *job};
  TIER_TRY(launch(call, kernels->weight_totals[job->is_wide], panels_of(&second) * TIER_MOST_TOTALS,
                  TIER_SMALL_BLOCK_LEVEL, &second));
  tier_name_route("gpu/apply-weights");
  return TIER_OK;
}

static tier_status stage_and_launch(tier_gpu_call *call, void *work) {
  tier_function_call *checked = work;
  for (int place = 0; place < TIER_ARGUMENTS; place++)
    if (checked->types[place])
      TIER_TRY(
          tier_stage_layout(call, &checked->layouts[place], checked->outputs >> place & 1 ? TIER_OUTPUT : TIER_INPUT));
  tier_function_jobs jobs;
  TIER_TRY(tier_plan_function(checked, &jobs));
  if (!jobs.count) tier_name_route("gpu/nothing");
  for (const tier_function_job *job = jobs.each; job < jobs.each + jobs.count; job++)
    TIER_TRY(suits_weight_parts(job) ? run_weight_parts(call, job) : run_lines(call, job));
  return TIER_OK;
}

tier_status tier_apply_on_gpu(tier_device *device, tier_function_call *call) {
  return tier_call_on_gpu(device, stage_and_launch, call);
}
