/* tier_lockstep_launch(): the checks on a config, and the memory that a launch and its blocks own. */
#include "lockstep/executor.h"

#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/float_mode.h"

enum {
  MAX_GRID_YZ = 65535,  /* as on CUDA */
  DEFAULT_RESIDENT = 4, /* more blocks interleave in more ways, and their stacks fall out of the cache */
  MAX_RESIDENT =
      TIER_LOCKSTEP_MAX_RESIDENT /* a stack takes two mappings, and Linux allows a process 65530 by default */
};

_Thread_local launch_state *tier_running_launch;

static const tier_lockstep_watcher *watcher_of_all;

void tier_lockstep_watch(const tier_lockstep_watcher *watcher) { watcher_of_all = watcher; }

const tier_lockstep_thread *tier_lockstep_self(void) { return &tier_running_launch->current->ids; }

void tier_poison_shared(const shared_memory *memory) {
  uint32_t *words = memory->bytes;
  size_t count = memory->size / sizeof *words;
  for (size_t i = 0; i < count; i++) words[i] = TIER_LOCKSTEP_POISON;
  memset(words + count, 0xa5, memory->size % sizeof *words);
}

/* Each declaration is an allocation of its own, so that AddressSanitizer sees an overrun. */
static void *allocate_shared(const launch_state *launch, const char *key, size_t size, size_t alignment) {
  if (launch->watcher) return launch->watcher->allocate_shared(key, size, alignment);
  void *bytes = NULL;
  return posix_memalign(&bytes, alignment < sizeof bytes ? sizeof bytes : alignment, size) == 0 ? bytes : NULL;
}

void *tier_lockstep_shared(const char *key, size_t size, size_t alignment) {
  launch_state *launch = tier_running_launch;
  block_state *block = launch->current->wave->block;
  size_t total = size;
  for (shared_memory *memory = block->shared; memory; memory = memory->next) {
    if (memory->key == key) return memory->bytes;
    total += memory->size;
  }
  if (total > TIER_LOCKSTEP_MAX_SHARED)
    tier_stop_launch(launch,
                     TIER_FAIL(TIER_ERROR_DEVICE,
                               "lockstep: %s brings a block's shared memory to %zu bytes, and no card has more than %d",
                               key, total, TIER_LOCKSTEP_MAX_SHARED));

  shared_memory *memory = malloc(sizeof *memory);
  void *bytes = memory ? allocate_shared(launch, key, size, alignment) : NULL;
  if (!bytes) {
    free(memory);
    tier_stop_launch(launch, TIER_FAIL(TIER_ERROR_MEMORY, "lockstep: no room for %zu bytes of shared memory", size));
  }
  *memory = (shared_memory){key, bytes, size, block->shared};
  block->shared = memory;
  tier_poison_shared(memory);
  return bytes;
}

static tier_status take_shape(launch_state *launch) {
  int32_t *grid = launch->config.grid, *block = launch->config.block;
  launch->grid_blocks = launch->block_threads = 1;
  for (int axis = 0; axis < 3; axis++) {
    if (grid[axis] < 0 || (axis > 0 && grid[axis] > MAX_GRID_YZ))
      return TIER_REFUSE("config.grid[%d] is %d, outside 0 to %d", axis, grid[axis], axis ? MAX_GRID_YZ : INT32_MAX);
    if (block[axis] < 0 || block[axis] > MAX_BLOCK_THREADS / launch->block_threads)
      return TIER_REFUSE("config.block is %d x %d x %d, but a block has 1 to %d threads", block[0], block[1], block[2],
                         MAX_BLOCK_THREADS);
    if (grid[axis] == 0) grid[axis] = 1;
    if (block[axis] == 0) block[axis] = 1;
    launch->grid_blocks *= grid[axis];
    launch->block_threads *= block[axis];
  }
  return TIER_OK;
}

static tier_status take_config(launch_state *launch) {
  tier_lockstep_config *config = &launch->config;
  for (size_t i = 0; i < sizeof config->reserved / sizeof *config->reserved; i++)
    if (config->reserved[i]) return TIER_REFUSE("config.reserved is not zero");
  if (config->wave_size == 0) config->wave_size = 32;
  if (config->wave_size != 32 && config->wave_size != 64)
    return TIER_REFUSE("config.wave_size is %d, not 32 or 64", config->wave_size);
  if (config->resident_blocks == 0) config->resident_blocks = DEFAULT_RESIDENT;
  if (config->resident_blocks < 0 || config->resident_blocks > MAX_RESIDENT)
    return TIER_REFUSE("config.resident_blocks is %d, outside 1 to %d", config->resident_blocks, MAX_RESIDENT);
  TIER_TRY(take_shape(launch));
  launch->resident = launch->grid_blocks < config->resident_blocks ? (int)launch->grid_blocks : config->resident_blocks;
  launch->block_waves = (launch->block_threads + config->wave_size - 1) / config->wave_size;
  return TIER_OK;
}

static tier_status build_block(launch_state *launch, ptrdiff_t slot) {
  const tier_lockstep_config *config = &launch->config;
  block_state *block = &launch->blocks[slot];
  block->slot = (int)slot;
  block->lanes = launch->lanes + slot * launch->block_threads;
  block->waves = launch->waves + slot * launch->block_waves;
  tier_lockstep_thread ids = {.wave_size = config->wave_size};
  memcpy(ids.block_size, config->block, sizeof ids.block_size);
  memcpy(ids.grid_size, config->grid, sizeof ids.grid_size);

  wave_state *wave = block->waves;
  for (lane_state *lane = block->lanes; lane < block->lanes + launch->block_threads; lane++) {
    if (ids.lane == 0) *wave = (wave_state){.lanes = lane, .block = block};
    wave->present |= lane_bit(ids.lane);
    lane->wave = wave;
    lane->ids = ids;
    lane->fiber = tier_fiber_take(tier_run_threads);
    if (!lane->fiber) return TIER_FAIL(TIER_ERROR_MEMORY, "lockstep: no room for the threads' stacks");
    for (int axis = 0; axis < 3 && ++ids.thread_index[axis] == ids.block_size[axis]; axis++) ids.thread_index[axis] = 0;
    if (++ids.lane == ids.wave_size) {
      ids.lane = 0;
      wave++;
    }
  }
  return TIER_OK;
}

static tier_status build(launch_state *launch) {
  size_t resident = (size_t)launch->resident;
  launch->blocks = calloc(resident, sizeof *launch->blocks);
  launch->waves = calloc(resident * launch->block_waves, sizeof *launch->waves);
  launch->lanes = calloc(resident * launch->block_threads, sizeof *launch->lanes);
  if (!launch->blocks || !launch->waves || !launch->lanes)
    return TIER_FAIL(TIER_ERROR_MEMORY, "lockstep: no room for the threads' state");
  for (int slot = 0; slot < launch->resident; slot++) TIER_TRY(build_block(launch, slot));
  return launch->config.recording ? tier_record_start(launch) : TIER_OK;
}

static void release(launch_state *launch) {
  /* Last first, so that the next launch gives each thread the stack that is still in the cache. */
  for (int i = launch->resident * launch->block_threads - 1; launch->lanes && i >= 0; i--)
    if (launch->lanes[i].fiber) tier_fiber_give_back(launch->lanes[i].fiber, launch->lanes[i].in_kernel);
  for (int slot = 0; launch->blocks && slot < launch->resident; slot++) {
    for (shared_memory *memory = launch->blocks[slot].shared, *next; memory; memory = next) {
      next = memory->next;
      (launch->watcher ? launch->watcher->free_shared : free)(memory->bytes);
      free(memory);
    }
  }
  free(launch->blocks);
  free(launch->waves);
  free(launch->lanes);
}

static tier_status launch_kernel(const void *kernel, const void *args, const tier_lockstep_config *config,
                                 bool as_cuda) {
  if (!kernel || !config) return TIER_REFUSE("%s is NULL", kernel ? "config" : "kernel");
  if (tier_running_launch) return TIER_REFUSE("a kernel cannot launch another");
  launch_state launch = {.kernel = (void (*)(const void *))kernel,
                         .args = args,
                         .config = *config,
                         .as_cuda = as_cuda,
                         .watcher = watcher_of_all};
  TIER_TRY(take_config(&launch));
  if (launch.watcher) launch.watcher->start_launch(&launch.config);
  launch.status = build(&launch);
  if (launch.status == TIER_OK) {
    tier_float_mode float_mode = tier_enter_float_mode();
    tier_running_launch = &launch;
    tier_run_grid(&launch);
    tier_running_launch = NULL;
    tier_leave_float_mode(float_mode);
  }
  release(&launch);
  if (launch.watcher) launch.watcher->end_launch();
  return launch.status;
}

tier_status tier_lockstep_launch(const void *kernel, const void *args, const tier_lockstep_config *config) {
  return launch_kernel(kernel, args, config, false);
}

tier_status tier_lockstep_launch_as_cuda(const void *kernel, const void *args, const tier_lockstep_config *config) {
  return launch_kernel(kernel, args, config, true);
}
