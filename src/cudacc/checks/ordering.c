/* Which accesses come before which. Barriers and meetings of lanes order exactly what they should. Fences and atomics
 * are approximate, and err towards silence: a fence *publishes* the accesses that come before its thread, and a
 * thread that has since read any atomic or volatile word is taken to know of them. */
#include <stdlib.h>

#include "cudacc/checks/checks.h"

/* What a block has published to the device: the accesses of all its threads, and of each. */
typedef struct {
  uint64_t all, of_thread[];
} published;

static published **blocks; /* by id, once there has been a fence */
static size_t block_count;

static uint64_t later(uint64_t a, uint64_t b) { return a > b ? a : b; }

bool tier_learnt_of(const thread_state *thread, access_record earlier) {
  const block_state *block = thread->block;
  int wave_size = tier_launch.config.wave_size;
  bool same_block = earlier.block == block->id;
  if (same_block && (earlier.rank ^ (unsigned)thread->rank) < (unsigned)wave_size &&
      earlier.time < later(thread->met, thread->seen[earlier.rank % wave_size]))
    return true;
  if (earlier.time >= later(thread->acquired, block->acquired)) return false;
  if (is_atomic(earlier.kind) || (same_block && earlier.time < block->threads[earlier.rank].released)) return true;
  const published *theirs = blocks ? blocks[earlier.block] : NULL;
  return theirs && earlier.time < later(theirs->all, theirs->of_thread[earlier.rank]);
}

void tier_acquire(thread_state *thread) { thread->block->arriving = thread->acquired = ++tier_launch.now; }

void tier_order_block(int slot) {
  block_state *block = &tier_launch.blocks[slot];
  tier_settle_write();
  tier_settle_unset(block);
  block->barrier = ++tier_launch.now;
  block->acquired = block->arriving;
}

#define FOR_MEMBERS(lane)                                                                                              \
  for (uint64_t rest = members, lane; rest && ((lane) = __builtin_ctzll(rest), true); rest &= rest - 1)

/* Shuffles and votes count too. CUDA does not promise that they order memory, but on its cards they do. */
void tier_order_lanes(int slot, int first_rank, uint64_t members, bool everyone) {
  thread_state *lanes = &tier_launch.blocks[slot].threads[first_rank];
  uint64_t now = ++tier_launch.now, acquired = 0;
  FOR_MEMBERS(i) acquired = later(acquired, lanes[i].acquired);
  FOR_MEMBERS(i) {
    lanes[i].acquired = acquired;
    if (everyone) lanes[i].met = now;
  }
  if (everyone) return;
  int wave_size = tier_launch.config.wave_size;
  for (int other = 0; other < wave_size; other++) {
    uint64_t seen = members >> other & 1 ? now : 0;
    if (!seen) FOR_MEMBERS(i) seen = later(seen, lanes[i].seen[other]);
    FOR_MEMBERS(i) lanes[i].seen[other] = seen;
  }
}

static published *publications_of(const block_state *block) {
  if (!blocks) {
    const int32_t *grid = tier_launch.config.grid;
    int64_t count = (int64_t)grid[0] * grid[1] * grid[2];
    block_count = (size_t)(count < 1 << BLOCK_BITS ? count : 1 << BLOCK_BITS);
    blocks = tier_must_allocate(block_count * sizeof(published *));
  }
  if (!blocks[block->id])
    blocks[block->id] = tier_must_allocate(sizeof(published) + (size_t)tier_launch.threads * sizeof(uint64_t));
  return blocks[block->id];
}

void tier_release(bool device_wide) {
  thread_state *thread = tier_thread;
  block_state *block = thread->block;
  published *ours = device_wide ? publications_of(block) : NULL;
  if (ours) ours->all = block->barrier;
  uint64_t now = ++tier_launch.now;
  int wave_size = tier_launch.config.wave_size, first = thread->rank - thread->rank % wave_size;
  for (int rank = first; rank < first + wave_size && rank < tier_launch.threads; rank++) {
    uint64_t time = rank == thread->rank ? now : later(thread->met, thread->seen[rank - first]);
    block->threads[rank].released = later(block->threads[rank].released, time);
    if (ours) ours->of_thread[rank] = later(ours->of_thread[rank], time);
  }
}

void tier_forget_releases(void) {
  for (size_t i = 0; blocks && i < block_count; i++) free(blocks[i]);
  free(blocks);
  blocks = NULL;
}
