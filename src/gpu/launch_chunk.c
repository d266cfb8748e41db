/* Launches a chunk of a stream, and brings the stream's new state back. */
#include "core/error.h"
#include "gpu/device.h"

enum {
  /* A long scan needs scratch for all the tiles of its window up to the chunk's end. It takes no chunk for which those
   * are more than both of these. */
  FEW_WINDOW_TILES = 2048,
  WINDOW_TILES_PER_TILE = 16,
  ROW_BYTES = TIER_QUICK_ROW_CHUNKS * TIER_CHUNK,
  ENDING_BYTES = TIER_ENDING_ITEMS * sizeof(uint64_t) + ROW_BYTES
};

/* Any chunk can go as aligned blocks, one launch each, which pass the carry on in device memory. */
static tier_status launch_blocks(tier_gpu_call *call, const tier_gpu_kernel *own) {
  tier_gpu_args *args = &call->args.common;
  tier_carry *carry = call->plan->carry;
  size_t size = TIER_CARRY_SLOTS * (size_t)call->plan->item_size;
  TIER_TRY(tier_reserve(call->gpu, &call->scratch->plain, size, false));
  args->carry = *carry;
  args->carry.slots = call->state = call->scratch->plain->address;
  TIER_TRY(tier_gpu_copy(call->gpu, call->state, carry->slots, size));
  int64_t count = args->job.count;
  if (!count) return tier_launch_range(call, own, 0, 0);
  for (int64_t done = 0; done < count; done = args->end) {
    args->carry.count = carry->count + done;
    TIER_TRY(
        tier_launch_range(call, own, done, done + ((int64_t)1 << tier_block_level(args->carry.count, count - done))));
  }
  return TIER_OK;
}

static int level_of(const tier_plan *plan, int bytes) { return tier_high_bit(bytes / plan->item_size); }

/* The start of the least aligned block, of a tile or more, that holds the chunk and the position after it. No block
 * that closes within the chunk reaches outside that. */
static int64_t window_start(const tier_plan *plan) {
  int64_t begin = plan->carry->count, end = begin + plan->job.count;
  int level = tier_high_bit((begin ^ end) | TIER_LONG_TILE_BYTES / 2 / plan->item_size) + 1;
  return begin >> level << level;
}

static void copy_slot(uint64_t *to, const tier_plan *plan, int slot) {
  memcpy(to, (const char *)plan->carry->slots + (ptrdiff_t)slot * plan->item_size, (size_t)plan->item_size);
}

/* Makes a long scan go on from the carry, as quick/resume.h describes. Says whether its window is small enough. */
static bool plan_resuming(const tier_plan *plan, tier_quick_launch *launch) {
  tier_long_args *args = &launch->args;
  const int tile_level = level_of(plan, TIER_LONG_TILE_BYTES);
  const int64_t start = window_start(plan);
  args->position = plan->carry->count - start;
  int64_t first_tile = args->position >> tile_level, skipped = args->position - (first_tile << tile_level);
  args->common.count += skipped;
  launch->blocks = (args->common.count >> tile_level) + 1; /* the last may be empty */
  if (first_tile > FEW_WINDOW_TILES && first_tile > WINDOW_TILES_PER_TILE * launch->blocks) return false;
  if (first_tile + launch->blocks >= 1 << TIER_QUICK_LEVELS) return false;

  args->first_tile = (uint32_t)first_tile;
  args->skipped = (int32_t)skipped * plan->item_size;
  args->common.in -= args->skipped;
  args->common.out -= args->skipped;
  args->common.has_init = start || plan->carry->has_init;
  if (args->common.has_init) copy_slot(&args->common.start, plan, tier_prefix_slot(start));
  for (int level = 0; args->position >> level; level++) copy_slot(&args->blocks[level], plan, tier_block_slot(level));
  return true;
}

tier_status tier_launch_chunk(tier_gpu_call *call, const tier_gpu_kernel *own) {
  tier_quick_launch quick;
  if (!tier_plan_long_scan(call, &quick) || !plan_resuming(call->plan, &quick)) return launch_blocks(call, own);
  tier_gpu *gpu = call->gpu;
  const char *error = gpu->ending ? NULL : gpu->platform->allocate_pinned(&gpu->ending, ENDING_BYTES);
  if (error) return TIER_FAIL(TIER_ERROR_MEMORY, "no pinned memory for a stream's state: %s", error);
  quick.args.ending = call->state = gpu->ending;
  return tier_launch_quick(call, own, &quick);
}

/* Takes the carry back to the start of the window, and on from there to the end of the chunk. */
static void push_ending(const tier_plan *plan, const unsigned char *ending) {
  const ptrdiff_t size = plan->item_size;
  const int64_t end = plan->carry->count + plan->job.count;
  const int tile_level = level_of(plan, TIER_LONG_TILE_BYTES);
  tier_carry carry = *plan->carry;
  carry.count = window_start(plan);
  while ((end - carry.count) >> tile_level) {
    int level = tier_high_bit(end - carry.count);
    tier_cpu_push(plan, &carry, level, ending + (TIER_ENDING_TILES + level - tile_level) * size);
  }
  const struct {
    int first, level;
  } tiers[] = {{TIER_ENDING_PARTS, level_of(plan, TIER_PART_BYTES)},
               {TIER_ENDING_ROWS, level_of(plan, ROW_BYTES)},
               {TIER_ENDING_ITEMS, 0}};
  for (size_t tier = 0; tier < sizeof tiers / sizeof *tiers; tier++)
    for (int i = tiers[tier].first; (end - carry.count) >> tiers[tier].level; i++)
      tier_cpu_push(plan, &carry, tiers[tier].level, ending + i * size);
}

tier_status tier_commit_state(const tier_gpu_call *call) {
  const tier_plan *plan = call->plan;
  const tier_gpu *gpu = call->gpu;
  if (call->state == gpu->ending) {
    TIER_TRY(tier_gpu_check(gpu, gpu->platform->wait(gpu->queue)));
    push_ending(plan, gpu->ending);
    return TIER_OK;
  }
  unsigned char state[plan->exact ? sizeof(tier_exact) : TIER_CARRY_SLOTS * (size_t)plan->item_size];
  TIER_TRY(tier_gpu_copy_now(gpu, state, call->state, sizeof state));
  memcpy(plan->exact ? (void *)plan->exact : plan->carry->slots, state, sizeof state);
  if (plan->exact) tier_exact_normalise(plan->exact, false);
  return TIER_OK;
}
