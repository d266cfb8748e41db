/* Chooses how a GPU takes a matrix product, and launches its kernels. */
#include <stdlib.h>

#include "core/error.h"
#include "gpu/device.h"
#include "matmul/gpu/args.h"
#include "matmul/plan.h"

enum {
  MOST_FEW_ROWS = 32,   /* each four read b again, but a tile costs as much as if it had all 64 */
  BUSY_TILES = 3,       /* for each multiprocessor; with fewer, k is cut into pieces */
  BUSY_WARPS = 24,      /* the same in the kernels for few rows */
  LONG_PART = 16,       /* steps of a warp that take longer than a second launch */
  MOST_PIECES = 256,    /* that are made for parallelism's sake, since one thread joins them */
  MOST_BLOCKS = 1 << 22 /* in a launch; HIP counts their threads in 32 bits */
};

typedef struct route {
  const char *names[2]; /* with k whole, and in pieces */
  const void *kernel;
  int threads;
} route;

static tier_reading reading_of(const tier_matmul_job *job, int which, int64_t run) {
  const tier_matrix *matrix = &job->matrices[which];
  const int64_t size = tier_size_of(job->in_type);
  int64_t steps = (int64_t)(uintptr_t)matrix->data;
  for (int d = 0; d < TIER_BATCH_AXES; d++) steps |= job->axes[d].strides[which];
  if (matrix->item_stride == size && !((steps | matrix->line_stride) % tier_least(run * size, TIER_CHUNK)))
    return TIER_ALONG_K;
  if (matrix->line_stride == size && !((steps | matrix->item_stride) % tier_least(TIER_PATCH_LINES * size, TIER_CHUNK)))
    return TIER_ALONG_LINES;
  return TIER_BY_ITEMS;
}

/* Sets the counts of tiles, and returns that of all. */
static int64_t cut_output(tier_matmul_args *args, int64_t rows, int64_t columns) {
  args->row_tiles = tier_parts_of(args->job.m, rows);
  args->column_tiles = tier_parts_of(args->job.n, columns);
  return args->job.batches * args->row_tiles * args->column_tiles;
}

/* The longest of `step` times a power of two, up to `most`, that cuts k into `wanted` parts or more. */
static int64_t cut_k(int64_t k, int64_t wanted, int64_t step, int64_t most) {
  while (step < most && step < k && tier_parts_of(k, 2 * step) >= wanted) step *= 2;
  return step;
}

static route by_tiles(tier_matmul_args *args, const tier_matmul_kernels *kernels, int multiprocessors) {
  const int size = tier_size_of(tier_accumulator_of(&args->job));
  const int64_t tiles = cut_output(args, TIER_TILE_ROW_BYTES / size, TIER_TILE_COLUMNS);
  const int64_t wanted = tier_least(tier_parts_of((int64_t)BUSY_TILES * multiprocessors, tiles), MOST_PIECES);
  const int64_t run = TIER_RUN_BYTES / size;
  args->piece = cut_k(args->job.k, wanted, TIER_STAGE_RUNS * run, TIER_PUSHED_RUNS * run << TIER_TILE_LEVELS);
  return (route){{"gpu/matmul-tiles", "gpu/matmul-split-tiles"}, kernels->tiles[size == 8], TIER_TILE_THREADS};
}

/* A block's warps share k out first. Only if that leaves each a long part do more blocks pay for a second launch. */
static route by_few_rows(tier_matmul_args *args, const tier_matmul_kernels *kernels, int multiprocessors) {
  const tier_matmul_job *job = &args->job;
  const tier_matrix *b = &job->matrices[TIER_B];
  const bool sweeps = b->line_stride && llabs(b->line_stride) < llabs(b->item_stride);
  const int level = sweeps ? TIER_SWEEP_LEVEL : TIER_DOTS_LEVEL, type = job->in_type - TIER_F16;
  const int64_t step = (int64_t)tier_strip_items(job->in_type) << level;
  const int64_t tiles = cut_output(args, TIER_PATCH_LINES, TIER_PATCH_LINES * TIER_WARP >> level);
  const int64_t wanted = tier_parts_of((int64_t)BUSY_WARPS * multiprocessors, tiles);
  args->part =
      cut_k(job->k, tier_least(wanted, (int64_t)MOST_PIECES * TIER_FEW_ROWS_WARPS), step, step << TIER_FEW_ROWS_LEVELS);
  while (args->part * TIER_FEW_ROWS_WARPS < job->k && args->part < LONG_PART * step) args->part *= 2;
  args->piece = args->part * TIER_FEW_ROWS_WARPS;
  const int threads = TIER_WARP * (int)tier_least(tier_parts_of(job->k, args->part), TIER_FEW_ROWS_WARPS);
  return sweeps ? (route){{"gpu/matmul-sweep", "gpu/matmul-split-sweep"}, kernels->sweep[type], threads}
                : (route){{"gpu/matmul-dots", "gpu/matmul-split-dots"}, kernels->dots[type], threads};
}

static route choose(tier_matmul_args *args, const tier_matmul_kernels *kernels, int multiprocessors) {
  const tier_matmul_job *job = &args->job;
  const int64_t run = TIER_RUN_BYTES / tier_size_of(tier_accumulator_of(job));
  for (int which = TIER_A; which <= TIER_B; which++) args->readings[which] = reading_of(job, which, run);
  const bool has_few_rows = job->m <= MOST_FEW_ROWS && (job->in_type == TIER_F64) == (job->out_type == TIER_F64);
  const route chosen = (has_few_rows ? by_few_rows : by_tiles)(args, kernels, multiprocessors);
  args->pieces = tier_parts_of(job->k, args->piece);
  return chosen;
}

static tier_status launch(const tier_gpu_call *call, const void *kernel, int64_t blocks, int threads,
                          tier_matmul_args *args) {
  tier_launcher *launcher = call->gpu->platform->matmul_kernels()->launch;
  for (args->first_block = 0; args->first_block < blocks; args->first_block += MOST_BLOCKS) {
    const uint32_t some = (uint32_t)tier_least(blocks - args->first_block, MOST_BLOCKS);
    TIER_TRY(tier_gpu_check(call->gpu, launcher(kernel, some, (uint32_t)threads, args, call->visit.queue, false)));
  }
  return TIER_OK;
}

static tier_status run_job(void *back_end, const tier_matmul_job *job) {
  tier_gpu_call *call = back_end;
  const tier_matmul_kernels *kernels = call->gpu->platform->matmul_kernels();
  tier_matmul_args args = {.job = *job};
  const route chosen = choose(&args, kernels, call->gpu->multiprocessors);
  tier_name_route(chosen.names[args.pieces > 1]);

  const int64_t outputs = job->batches * job->m * job->n, size = tier_size_of(tier_accumulator_of(job));
  if (args.pieces > 1) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(outputs, args.pieces * size, &bytes))
      return TIER_FAIL(TIER_ERROR_MEMORY, "no device memory for the partial sums of so large a product");
    TIER_TRY(tier_reserve_plain(call, bytes, &args.totals));
  }
  const int64_t blocks = job->batches * args.row_tiles * args.column_tiles * args.pieces;
  TIER_TRY(launch(call, chosen.kernel, blocks, chosen.threads, &args));
  if (args.pieces == 1) return TIER_OK;
  return launch(call, kernels->join[size == 8], tier_parts_of(outputs, TIER_JOIN_THREADS), TIER_JOIN_THREADS, &args);
}

static tier_status stage_and_run(tier_gpu_call *call, void *work) {
  tier_matmul_call *product = work;
  for (int which = 0; which < TIER_MATRICES; which++)
    TIER_TRY(tier_stage_layout(call, &product->arrays[which], which == TIER_OUT ? TIER_OUTPUT : TIER_INPUT));
  return tier_plan_matmul(product, run_job, call);
}

tier_status tier_matmul_on_gpu(tier_device *device, tier_matmul_call *call) {
  return tier_call_on_gpu(device, stage_and_run, call);
}
