/* Carries out a route as launches, in the same way for every platform. */
#include "core/error.h"
#include "gpu/device.h"

/* A longer segment is worth a block, and would make one warp late. */
enum { LONGEST_IN_WINDOW = 4096 };

/* Blocks for each multiprocessor that join the pieces of those. Each takes a ticket, even if there are none. */
enum { RESIDENT_JOINS = 4 };

tier_status tier_check_blocks(int64_t blocks) {
  return blocks <= INT32_MAX ? TIER_OK : TIER_REFUSE("in is too large for a GPU: it needs more than 2^31 blocks");
}

/* A graph's launches follow one another closely as it is. */
static tier_status launch(tier_gpu_call *call, tier_launcher *launcher, const void *kernel, int64_t blocks,
                          uint32_t threads, void *args) {
  const bool follows = call->follows && !call->visit.is_capturing;
  call->follows = false;
  TIER_TRY(tier_check_blocks(blocks));
  if (!blocks) return TIER_OK;
  return tier_gpu_check(call->gpu, launcher(kernel, (uint32_t)blocks, threads, args, call->visit.queue, follows));
}

tier_status tier_launch_shared(tier_gpu_call *call, const void *kernel, int64_t blocks) {
  return launch(call, call->gpu->platform->shared_kernels()->launch, kernel, blocks, TIER_SHARED_THREADS, &call->args);
}

tier_status tier_launch_with(tier_gpu_call *call, const void *kernel, int64_t blocks, uint32_t threads, void *args) {
  const tier_gpu_kernels *kernels = call->kernels;
  const tier_plan *plan = call->plan;
  char *values = (char *)args - (ptrdiff_t)2 * kernels->value_size;
  memcpy(values, plan->init.bytes, (size_t)kernels->value_size);
  memcpy(values + kernels->value_size, plan->empty.bytes, (size_t)kernels->value_size);
  return launch(call, kernels->launch, kernel, blocks, threads, values);
}

tier_status tier_launch_own(tier_gpu_call *call, const void *kernel, int64_t blocks, uint32_t threads) {
  return tier_launch_with(call, kernel, blocks, threads, &call->args);
}

static tier_status launch_own(tier_gpu_call *call, const void *kernel, int64_t blocks, bool stages) {
  if (stages && call->plan->id != TIER_ID_EXACT)
    tier_plan_staging(&call->args);
  else
    tier_plan_feeding(&call->args, call->kernels->narrowest_fed);
  return tier_launch_own(call, kernel, blocks, TIER_WARP << call->kernels->warps_level);
}

static void set_strips(tier_gpu_args *args, int column_level, int strip_level) {
  args->column_level = column_level;
  args->strip_level = strip_level;
  args->part_level = (strip_level + TIER_WARP_LEVEL - column_level);
}

static tier_status launch_windows(tier_gpu_call *call, const tier_route *route) {
  tier_gpu_args *args = &call->args;
  set_strips(args, 0, route->window_strip_level);
  args->line_level = args->part_level;
  return launch_own(call, call->kernels->windows[args->job.verb],
                    tier_ceil_shift(args->window_count, call->kernels->warps_level), args->job.verb == TIER_VERB_SCAN);
}

/* `tiles` is the most that there can be. */
static tier_status launch_tiles(tier_gpu_call *call, const tier_route *route, int64_t tiles) {
  tier_gpu_args *args = &call->args;
  const tier_gpu_kernels *kernels = call->kernels;
  const int64_t resident = (int64_t)kernels->resident[args->job.verb] * call->gpu->multiprocessors;
  set_strips(args, route->column_level, route->strip_level);
  args->line_level = route->line_level;
  const void *kernel =
      route->is_vector ? kernels->vector : (route->column_level ? kernels->columns : kernels->rows)[args->job.verb];
  return launch_own(call, kernel, args->source == TIER_FROM_LIST ? tier_least(tiles, resident) : tiles, true);
}

tier_status tier_reserve_totals(tier_gpu_call *call, int64_t totals, int column_level, size_t size) {
  const int64_t slots = totals + (totals >> tier_fan_level(column_level)) + 1;
  TIER_TRY(tier_reserve_ledger(call, (slots << column_level) * (int64_t)((size + 3) / 4)));
  call->args.ledger.fans = totals;
  return TIER_OK;
}

/* The bytes for the exact sums of the segments that span tiles. */
static size_t shared_sums_size(const tier_gpu_call *call, bool is_one_segment) {
  const tier_job *job = &call->args.job;
  const int64_t sums = is_one_segment     ? 1
                       : call->plan->wide ? job->cuts.count
                                          : (job->items >> call->args.tile_level) + 1;
  return call->plan->id == TIER_ID_EXACT ? (size_t)sums * sizeof(tier_shared_sum) : 0;
}

static tier_status clear_shared_sums(tier_gpu_call *call, char *sums, size_t size) {
  call->args.blocks = sums;
  return size ? tier_gpu_check(call->gpu, call->gpu->platform->clear(sums, size, call->visit.queue)) : TIER_OK;
}

/* Sets the counts of tiles. A tile has 2^lines_level lines. */
static tier_status count_tiles(tier_gpu_args *args, int lines_level) {
  const tier_job *job = &args->job;
  const int64_t across = job->cuts.kind == TIER_CUT_NONE ? tier_ceil_shift(job->outer, lines_level) : job->cuts.count;
  const int64_t each = tier_ceil_shift(job->cuts.length, args->tile_level);
  args->across = (uint32_t)across;
  args->tiles_of_line = (uint32_t)each;
  args->by_across = tier_divisor_of(across);
  args->tiles = (uint32_t)(across * each);
  return tier_check_blocks(across * each);
}

static tier_status run_tiles(tier_gpu_call *call, const tier_route *route) {
  tier_gpu_args *args = &call->args;
  TIER_TRY(count_tiles(args, route->column_level + route->tile_level - route->line_level));
  if (call->plan->id == TIER_ID_EXACT && (args->tiles_of_line > 1 || tier_is_streamed(call->plan))) {
    const size_t size = shared_sums_size(call, args->across == 1);
    char *sums;
    TIER_TRY(tier_reserve_plain(call, size, &sums));
    TIER_TRY(clear_shared_sums(call, sums, size));
  } else if (args->tiles_of_line > 1) {
    TIER_TRY(tier_reserve_totals(call, args->tiles, route->column_level, (size_t)call->plan->item_size));
  }
  return launch_tiles(call, route, args->tiles);
}

/* The second launch of a reduce of folds. Its tiles are fans of their strips. */
static tier_status join_strips(tier_gpu_call *call, const tier_route *route) {
  tier_gpu_args *args = &call->args;
  const tier_gpu_kernels *kernels = call->kernels;
  args->strip_level = route->part_level;
  args->tile_level = args->line_level = route->part_level + kernels->fan_level;
  TIER_TRY(count_tiles(args, 0));
  if (args->tiles_of_line > 1) TIER_TRY(tier_reserve_totals(call, args->tiles, 0, (size_t)call->plan->item_size));
  call->follows = true;
  return tier_launch_own(call, kernels->strips, args->tiles, TIER_WARP << kernels->warps_level);
}

static tier_status run_chunk(tier_gpu_call *call, const tier_route *route) {
  tier_gpu_args *args = &call->args;
  const tier_job *job = &args->job;
  int64_t tiles = 0;
  for (int64_t done = 0, length; done < job->items; done += length) {
    length = (int64_t)1 << tier_block_level(job->position + done, job->items - done);
    tiles += tier_ceil_shift(length, route->tile_level);
  }
  TIER_TRY(tier_check_blocks(tiles));
  args->source = TIER_FROM_CHUNK;
  args->tiles = (uint32_t)tiles;
  TIER_TRY(tier_reserve_totals(call, tiles + TIER_CARRY_SLOTS, 0, (size_t)call->plan->item_size));
  TIER_TRY(tier_send_state(call));
  return launch_tiles(call, route, tiles);
}

static tier_status run_windows(tier_gpu_call *call, const tier_route *route) {
  const tier_cuts *cuts = &call->args.job.cuts;
  const int64_t each = ((int64_t)1 << route->window_level) / (cuts->length + TIER_SEGMENT_WEIGHT);
  call->args.window_count = (cuts->count + each - 1) / each;
  return launch_windows(call, route);
}

/* Whether the windows take long segments too, in pieces. */
static bool takes_pieces(const tier_gpu_call *call) {
  return call->args.job.verb == TIER_VERB_REDUCE && call->kernels->strips;
}

/* Makes room for what a survey leaves. */
static tier_status reserve_findings(tier_gpu_call *call, bool has_heads) {
  tier_gpu_args *args = &call->args;
  const size_t windows = (size_t)(args->window_count + 1) * sizeof(tier_window),
               list = args->tiles * sizeof(tier_piece);
  const size_t heads = has_heads ? (size_t)args->window_count << (TIER_HEADS_LEVEL - 3) : 0;
  const size_t sums = shared_sums_size(call, false), size = (size_t)call->plan->item_size;
  const size_t pieces = takes_pieces(call) ? ((size_t)args->window_count * 2 * size + 255) & ~(size_t)255 : 0;
  const size_t dropped = pieces ? (size_t)args->window_count * sizeof(tier_piece) : 0;
  char *plain;
  TIER_TRY(tier_reserve_plain(call, pieces + dropped + heads + windows + list + sums, &plain));
  args->totals = plain;
  args->dropped = dropped ? (tier_piece *)(plain + pieces) : NULL;
  plain += pieces + dropped;
  args->heads = (uint64_t *)plain;
  args->windows = (tier_window *)(plain + heads);
  args->list = (tier_piece *)(plain + heads + windows);
  TIER_TRY(clear_shared_sums(call, plain + heads + windows + list, sums));
  /* The survey of heads has fewer totals than the tiles, or else one. */
  TIER_TRY(
      tier_reserve_totals(call, args->tiles + 1, 0, size > sizeof(tier_heads_seen) ? size : sizeof(tier_heads_seen)));
  return tier_reserve_fault(call);
}

tier_status tier_survey_heads(tier_gpu_call *call) {
  const tier_gpu_args *args = &call->args;
  const tier_shared_kernels *shared = call->gpu->platform->shared_kernels();
  TIER_TRY(tier_launch_shared(call, shared->find_heads, (args->window_count - 1) / TIER_SHARED_WARPS + 1));
  call->follows = true;
  return tier_launch_shared(call, shared->count_heads, (args->window_count - 1) / TIER_SHARED_THREADS + 1);
}

tier_status tier_survey_offsets_of(tier_gpu_call *call) {
  const tier_gpu_args *args = &call->args;
  const tier_shared_kernels *shared = call->gpu->platform->shared_kernels();
  const int64_t each = (int64_t)TIER_OFFSETS_AT_ONCE * TIER_SHARED_THREADS;
  if (call->plan->job.cuts.order)
    TIER_TRY(tier_launch_shared(call, shared->check_order, (args->job.items + each - 1) / each));
  return tier_launch_shared(call, shared->survey_offsets,
                            args->window_count / TIER_SHARED_THREADS + args->job.cuts.count / each + 2);
}

static tier_status run_survey(tier_gpu_call *call, const tier_route *route) {
  tier_gpu_args *args = &call->args;
  const tier_job *job = &args->job;
  const bool has_heads = job->cuts.kind != TIER_CUT_OFFSETS;
  const int64_t work = has_heads ? job->items - (job->items > 0) : job->items + TIER_SEGMENT_WEIGHT * job->cuts.count;
  const int64_t few_pieces = (int64_t)1 << (route->tile_level - TIER_WARP_LEVEL - call->kernels->warps_level);
  args->unlisted = takes_pieces(call) && few_pieces > args->longest ? few_pieces : args->longest;
  const int64_t most_tiles = job->items / (args->unlisted + 1) + (job->items >> route->tile_level);
  TIER_TRY(tier_check_blocks(most_tiles));
  args->source = TIER_FROM_LIST;
  args->tiles = (uint32_t)most_tiles;
  args->window_count = (work >> route->window_level) + 1;
  TIER_TRY(reserve_findings(call, has_heads));
  TIER_TRY(has_heads ? tier_survey_heads(call) : tier_survey_offsets_of(call));
  const bool follows = call->plan->id != TIER_ID_EXACT;
  call->follows = follows;
  TIER_TRY(launch_windows(call, route));
  call->follows = follows;
  if (!takes_pieces(call)) return launch_tiles(call, route, most_tiles + 1);
  args->strip_level = route->window_level;
  return tier_launch_own(call, call->kernels->strips,
                         tier_least(most_tiles + 1, (int64_t)RESIDENT_JOINS * call->gpu->multiprocessors),
                         TIER_WARP << call->kernels->warps_level);
}

tier_status tier_launch_job(tier_gpu_call *call) {
  tier_gpu_args *args = &call->args;
  if (args->job.verb == TIER_VERB_CONVERT) {
    const int64_t each = (int64_t)TIER_CONVERTED_AT_ONCE * TIER_SHARED_THREADS;
    tier_merge_all(call);
    TIER_TRY(tier_send_dimensions(call));
    return tier_launch_shared(call, call->gpu->platform->shared_kernels()->convert,
                              (args->job.items + each - 1) / each);
  }
  if (args->job.cuts.kind == TIER_CUT_GROUPS) TIER_TRY(tier_partition_groups(call));
  if (args->job.verb == TIER_VERB_PARTITION) return TIER_OK;
  const tier_route route = tier_choose_gpu_route(call);
  tier_name_route(route.name);
  if (route.schedule == TIER_DO_NOTHING) return TIER_OK;
  if (route.schedule == TIER_DO_DIRECT) return tier_run_direct(call, &route);
  if (route.schedule == TIER_DO_FOLDS) TIER_TRY(tier_total_folds(call, &route));
  if (route.is_flat)
    tier_merge_all(call);
  else
    tier_merge_lines(call);
  TIER_TRY(tier_send_dimensions(call));
  args->tile_level = route.tile_level;
  args->window_level = route.window_level;
  args->ahead = route.ahead;
  args->longest = LONGEST_IN_WINDOW;
  switch (route.schedule) {
  case TIER_DO_TILES: return run_tiles(call, &route);
  case TIER_DO_WINDOWS: return run_windows(call, &route);
  case TIER_DO_SURVEY: return run_survey(call, &route);
  case TIER_DO_FOLDS: return join_strips(call, &route);
  case TIER_DO_LINES: return tier_run_lines(call);
  case TIER_DO_WALK: return tier_run_walk(call);
  default: return run_chunk(call, &route);
  }
}
