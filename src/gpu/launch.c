/* Turns a job into launches, in the same way for every platform. */
#include "core/error.h"
#include "gpu/device.h"

enum {
  /* Enough blocks to fill any GPU, where they stride over the empty segments. */
  FULL_GRID = 2048,
  /* A scan prefetches a tile to L2 this many tiles before its turn, which evens out the times that
   * its tiles wait for. Much further, and the tile is evicted first. A reduce only loses by it. */
  TILES_AHEAD = 64,
  /* An exact sum has up to so many tiles, which keeps their last wave short, of up to so many items. */
  EXACT_TILES = 8192,
  LONGEST_EXACT_LEVEL = 24,
  /* Each block of join_runs reads the heads of all tiles, so it takes a good share of them, and there are few. */
  JOINED_TILES = 2 * TIER_JOIN_THREADS,
  JOIN_BLOCKS = 64,
  /* So many columns fill a GPU by themselves, and so take a single pass if they can. */
  MANY_COLUMNS = 1 << 18,
  /* Fewer are cut into about 2^this many strips in all... */
  STRIPS_LEVEL = 19,
  /* ...but long enough that their totals take under 2% of the input. */
  INPUT_PER_SCRATCH = 64
};

static int64_t ceil_shift(int64_t count, int level) { return (count + ((int64_t)1 << level) - 1) >> level; }

static int64_t at_most(int64_t count, int64_t most) { return count < most ? count : most; }

static int64_t blocks_for(int64_t threads) { return (threads + TIER_GPU_THREADS - 1) / TIER_GPU_THREADS; }

static const tier_gpu_kernel *kernel_of(const tier_gpu_call *call) {
  const tier_plan *plan = call->plan;
  if (plan->custom) return ((const tier_custom_kernels *)plan->custom->kernels)->gpu[plan->job.reverse];
  return plan->kernel == TIER_KERNEL_EXACT ? NULL : call->gpu->platform->kernel(plan->kernel);
}

/* Launches one of an operator's kernels, or with no `own` table, a shared one. */
static tier_status launch_with(const tier_gpu_call *call, const tier_gpu_kernel *own, const void *kernel,
                               int64_t blocks, int threads, void *args) {
  const tier_gpu *gpu = call->gpu;
  if (blocks > INT32_MAX) return TIER_REFUSE("in is too large for a GPU: it needs more than 2^31 blocks");
  if (!blocks) return TIER_OK;
  __auto_type start = own ? own->launch : gpu->platform->shared_kernels()->launch;
  return tier_gpu_check(gpu, start(kernel, (uint32_t)blocks, (uint32_t)threads, args, gpu->queue));
}

static tier_status launch(tier_gpu_call *call, const tier_gpu_kernel *own, const void *kernel, int64_t blocks,
                          int threads) {
  return launch_with(call, own, kernel, blocks, threads, &call->args);
}

static tier_status reserve_plain(tier_gpu_call *call, size_t size, char **address) {
  TIER_TRY(tier_reserve(call->gpu, &call->scratch->plain, size, false));
  *address = call->scratch->plain->address;
  return TIER_OK;
}

/* Makes room for what a survey leaves, if the job needs one, and for `more` bytes at *rest. */
static tier_status reserve_marks(tier_gpu_call *call, size_t more, char **rest) {
  tier_gpu_args *args = &call->args.common;
  tier_cut cut = args->job.segments.cut;
  size_t tiles = (size_t)args->tiles;
  size_t marks = cut >= TIER_CUT_OFFSETS ? (tiles + 1) * sizeof(tier_tile_mark) : 0;
  size_t heads = cut >= TIER_CUT_HEADS ? (tiles << args->tile_level) / 8 + sizeof *args->heads : 0;
  if (heads) marks += tiles * sizeof(tier_tile_heads);
  if (!(marks + more)) return TIER_OK;
  char *plain;
  TIER_TRY(reserve_plain(call, marks + more + heads, &plain));
  if (marks) args->marks = (tier_tile_mark *)plain;
  if (more) *rest = plain + marks;
  if (heads) args->heads = (uint32_t *)(plain + marks + more);
  return TIER_OK;
}

/* Gives the kernel tickets, and room for the totals of all its tiers. */
static tier_status use_ledger(tier_gpu_call *call) {
  tier_gpu_args *args = &call->args.common;
  tier_scratch *scratch = call->scratch;
  int64_t words =
      (int64_t)tier_totals_before((uint32_t)args->tiles, 32 / TIER_FAN_LEVEL + 1) * ((call->plan->item_size + 3) / 4);
  TIER_TRY(tier_reserve(call->gpu, &scratch->totals, (size_t)words * sizeof(uint64_t), true));
  args->ledger.control = scratch->control->address;
  args->fault = &args->ledger.control->faults[call->waits];
  args->ledger.totals = scratch->totals->address;
  args->ledger.length = (int64_t)(scratch->totals->size / sizeof(uint64_t));
  return TIER_OK;
}

static tier_status survey(tier_gpu_call *call) {
  const tier_gpu_args *args = &call->args.common;
  const tier_shared_kernels *shared = call->gpu->platform->shared_kernels();
  if (args->job.segments.cut == TIER_CUT_OFFSETS) {
    int64_t blocks = blocks_for(args->tiles + 1) + blocks_for(args->job.segments.count / TIER_OFFSETS_AT_ONCE + 1);
    return launch(call, NULL, shared->survey_offsets, blocks, TIER_GPU_THREADS);
  }
  TIER_TRY(launch(call, NULL, shared->survey_runs, args->tiles, TIER_GPU_THREADS));
  int64_t blocks = args->tiles / JOINED_TILES + 1;
  return launch(call, NULL, shared->join_runs, at_most(blocks, JOIN_BLOCKS), TIER_JOIN_THREADS);
}

static void set_range(tier_gpu_args *args, int64_t begin, int64_t end) {
  args->begin = begin;
  args->end = end;
  args->tiles = ceil_shift(end - begin, args->tile_level);
}

/* Runs the tile kernel, or the exact sum's, on the range that `args` gives. */
static tier_status launch_tiles(tier_gpu_call *call, const tier_gpu_kernel *own) {
  tier_gpu_args *args = &call->args.common;
  const tier_job *job = &args->job;
  const tier_segments *segments = &job->segments;
  int64_t longest = segments->cut == TIER_CUT_FIXED ? segments->length : args->end - args->begin;
  args->ledger.control = NULL;
  if (args->marks || (own && longest > (int64_t)1 << args->tile_level)) TIER_TRY(use_ledger(call));
  if (args->marks) TIER_TRY(survey(call));

  /* Empty segments have no items to bring them to a tile, so any number of them may need blocks. */
  int64_t blocks = args->tiles;
  if (!job->scan && (segments->cut == TIER_CUT_OFFSETS || !job->count)) {
    int64_t for_empties = at_most(ceil_shift(segments->count, args->tile_level), FULL_GRID);
    if (blocks < for_empties) blocks = for_empties;
  }
  if (args->marks && !blocks) blocks = 1; /* to report what the survey found */
  return launch(call, own, own ? own->tiles : call->gpu->platform->shared_kernels()->exact, blocks, TIER_GPU_THREADS);
}

tier_status tier_launch_range(tier_gpu_call *call, const tier_gpu_kernel *own, int64_t begin, int64_t end) {
  set_range(&call->args.common, begin, end);
  return launch_tiles(call, own);
}

static tier_status launch_exact(tier_gpu_call *call, tier_shared_sum *sums, size_t size) {
  tier_exact *state = call->plan->exact;
  call->args.exact.sums = sums;
  TIER_TRY(tier_gpu_check(call->gpu, call->gpu->platform->clear(sums, size, call->gpu->queue)));
  if (state) {
    call->state = &sums->sum;
    TIER_TRY(tier_gpu_copy(call->gpu, call->state, state, sizeof *state));
  }
  return launch_tiles(call, NULL);
}

/* The tiles of a whole array all meet in one sum, so they are few. A batch of segments needs short ones. */
static int exact_tile_level(const tier_job *job) {
  int level = TIER_MAX_TILE_LEVEL;
  while (job->segments.cut == TIER_CUT_NONE && level < LONGEST_EXACT_LEVEL && job->count >> level > EXACT_TILES)
    level++;
  return level;
}

static tier_status launch_rows(tier_gpu_call *call, const tier_gpu_kernel *own) {
  tier_gpu_args *args = &call->args.common;
  tier_cut cut = args->job.segments.cut;
  args->tile_level = own ? own->tile_level : exact_tile_level(&args->job);
  args->tiles_ahead = args->job.scan ? TILES_AHEAD : 0;
  set_range(args, 0, args->job.count);
  if (call->plan->carry) return tier_launch_chunk(call, own);

  size_t sums = own ? 0 : (cut == TIER_CUT_NONE ? 1 : (size_t)args->tiles + 1) * sizeof(tier_shared_sum);
  char *rest = NULL;
  TIER_TRY(reserve_marks(call, sums, &rest));
  return own ? launch_tiles(call, own) : launch_exact(call, (tier_shared_sum *)rest, sums);
}

static tier_status launch_direct(tier_gpu_call *call, const tier_gpu_kernel *own, const void *kernel) {
  tier_gpu_args *args = &call->args.common;
  TIER_TRY(reserve_marks(call, 0, NULL));
  bool cuts_rows = !args->job.scan && args->job.segments.length > (int64_t)1 << args->tile_level;
  if (args->marks || cuts_rows) TIER_TRY(use_ledger(call));
  if (args->marks) TIER_TRY(survey(call));
  return launch(call, own, kernel, args->tiles, TIER_TEAM);
}

/* The strips for columns of `length` rows, whose items take `size` bytes. One longer than that is the only one. */
static int strip_level(const tier_gpu_call *call, int longest, int64_t length, int size) {
  int64_t columns = call->args.common.job.segments.count;
  if (columns >= MANY_COLUMNS) return longest;
  int level = tier_high_bit(length) + tier_high_bit(columns) - STRIPS_LEVEL;
  int shortest = tier_high_bit(((int64_t)INPUT_PER_SCRATCH * call->plan->item_size - 1) / size) + 1;
  return (int)at_most(level > shortest ? level : shortest, longest);
}

static tier_status launch_pass(tier_gpu_call *call, const tier_gpu_kernel *own) {
  tier_gpu_args *args = &call->args.common;
  int64_t threads = args->job.segments.count * args->pass.strips;
  const tier_form form = args->job.form;
  const void *direct = args->pass.items ? NULL : tier_plan_direct_columns(call);
  if (direct) threads /= TIER_PANEL_BYTES / args->job.in.size;
  tier_status status = launch(call, own, direct ? direct : own->columns, blocks_for(threads), TIER_GPU_THREADS);
  args->job.form = form;
  return status;
}

/* Up through ever shorter arrays of totals, and down again: see kernels/gpu/columns.h. */
static tier_status launch_columns(tier_gpu_call *call, const tier_gpu_kernel *own) {
  enum { MOST_TIERS = 12 };
  tier_gpu_args *args = &call->args.common;
  const tier_job *job = &args->job;
  int size = call->plan->item_size;
  tier_column_pass passes[MOST_TIERS];
  size_t offsets[MOST_TIERS + 1] = {0};
  int tiers = 0;
  for (int64_t length = job->segments.length; length; tiers++) {
    int level = strip_level(call, own->strip_level, length, tiers ? size : job->in.size);
    passes[tiers] = (tier_column_pass){.length = length, .strips = length >> level, .strip_level = level};
    length >>= level;
    offsets[tiers + 1] = offsets[tiers] + (size_t)(length * job->segments.count) * (size_t)size;
  }
  char *totals;
  TIER_TRY(reserve_plain(call, offsets[tiers], &totals));

  for (int step = 0; step < 2 * tiers; step++) {
    int tier = step < tiers ? step : 2 * tiers - 1 - step;
    tier_column_pass *pass = &args->pass;
    *pass = passes[tier];
    pass->items = tier ? totals + offsets[tier - 1] : NULL;
    pass->totals = totals + offsets[tier];
    pass->upward = step < tiers;
    if (!pass->upward) pass->strips = job->scan ? ceil_shift(pass->length, pass->strip_level) : 1;
    TIER_TRY(launch_pass(call, own));
  }
  return TIER_OK;
}

tier_status tier_launch_quick(tier_gpu_call *call, const tier_gpu_kernel *own, tier_quick_launch *quick) {
  call->args.common.tiles = quick->args.first_tile + quick->blocks;
  if (quick->blocks > 1) TIER_TRY(use_ledger(call));
  quick->args.common.ledger = call->args.common.ledger;
  return launch_with(call, own, quick->kernel, quick->blocks, quick->threads, &quick->args);
}

tier_status tier_launch_job(tier_gpu_call *call) {
  const tier_gpu_kernel *own = kernel_of(call);
  tier_quick_launch quick;
  if (tier_plan_quick(call, &quick)) return tier_launch_quick(call, own, &quick);
  const void *direct = tier_plan_direct(call);
  if (direct) return launch_direct(call, own, direct);
  return own && call->args.common.job.segments.cut == TIER_CUT_COLUMNS ? launch_columns(call, own)
                                                                       : launch_rows(call, own);
}
