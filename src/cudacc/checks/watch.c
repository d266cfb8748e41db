/* Follows the executor's launches. They share one state, so they run one at a time. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "cudacc/runtime/runtime.h"

launch_state tier_launch;
_Thread_local thread_state *tier_thread;
tier_cuda_indices tier_cuda_ids;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; // NOLINT(misc-non-copyable-objects)

void tier_lock(void) { pthread_mutex_lock(&lock); }
void tier_unlock(void) { pthread_mutex_unlock(&lock); }

static void start_launch(const tier_lockstep_config *config) {
  tier_lock();
  tier_catch_crashes();
  tier_launch.config = *config;
  tier_launch.threads = config->block[0] * config->block[1] * config->block[2];
  tier_launch.serial++;
  tier_launch.checks_races = tier_setting("TIERFOLD_LOCKSTEP_RACES", 1);
  tier_launch.checks_unset = tier_setting("TIERFOLD_LOCKSTEP_UNSET", 1);
  memcpy(&tier_cuda_ids.block_size, config->block, sizeof config->block);
  memcpy(&tier_cuda_ids.grid_size, config->grid, sizeof config->grid);
}

static void end_launch(void) {
  tier_thread = NULL;
  tier_clear_shadow();
  tier_forget_releases();
  tier_unlock();
}

/* Time runs on from launch to launch, so whatever a slot holds of earlier blocks lies in the past. */
static void start_block(int slot, int64_t index) {
  block_state *block = &tier_launch.blocks[slot];
  block->slot = slot;
  block->id = (uint32_t)index % (1U << BLOCK_BITS);
  block->started = block->barrier = ++tier_launch.now;
  block->acquired = block->arriving = 0;
  block->unset.where = NULL;
  for (int rank = 0; rank < tier_launch.threads; rank++) block->threads[rank].acquired = 0;
}

static void end_block(int slot) {
  tier_order_block(slot);
  tier_launch.blocks[slot].started = 0;
}

static void resume(int slot, int rank, const tier_lockstep_thread *ids, const void *stack, size_t stack_size) {
  tier_settle_write();
  thread_state *thread = &tier_launch.blocks[slot].threads[rank];
  thread->block = &tier_launch.blocks[slot];
  thread->rank = rank;
  thread->ids = ids;
  thread->stack = (uintptr_t)stack;
  thread->stack_size = stack_size;
  tier_thread = thread;
  memcpy(&tier_cuda_ids.thread_index, ids->thread_index, sizeof ids->thread_index);
  memcpy(&tier_cuda_ids.block_index, ids->block_index, sizeof ids->block_index);
}

__attribute__((constructor)) static void watch(void) {
  static const tier_lockstep_watcher watcher = {.start_launch = start_launch,
                                                .end_launch = end_launch,
                                                .start_block = start_block,
                                                .end_block = end_block,
                                                .resume = resume,
                                                .open_barrier = tier_order_block,
                                                .meet = tier_order_lanes,
                                                .fence = tier_release,
                                                .converge = tier_choose_converged,
                                                .allocate_shared = tier_allocate_shared,
                                                .free_shared = tier_free_shared};
  tier_lockstep_watch(&watcher);
}
