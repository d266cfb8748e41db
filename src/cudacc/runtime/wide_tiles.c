/* Barriers for cooperative groups that are wider than a wave: tiles of several waves, and the grid. */
#include <string.h>

#include "cudacc/runtime/runtime.h"

typedef struct {
  int64_t arrived;
  uint64_t openings;
} barrier;

/* To the checks, it is a fence and an atomic counter. */
static void wait_at(barrier *all, int64_t count, bool device_wide, const char *site) {
  uint64_t openings = all->openings;
  tier_release(device_wide);
  if (++all->arrived == count) *all = (barrier){0, openings + 1};
  tier_lockstep_access(true);
  while (all->openings == openings) tier_lockstep_pause(site);
  tier_acquire(tier_thread);
}

/* Tiles are aligned powers of two, so the rank in the middle of one tells it from all others. */
void tier_cuda_sync_tile(int size, const char *site) {
  static barrier tiles[TIER_LOCKSTEP_MAX_RESIDENT][TIER_LOCKSTEP_MAX_THREADS / 32];
  int middle = (tier_thread->rank & -size) + size / 2;
  wait_at(&tiles[tier_thread->block->slot][middle / 32], size, false, site);
}

void tier_cuda_shuffle_tile(int size, void *value, size_t bytes, int source, const char *site) {
  static unsigned char offered[TIER_LOCKSTEP_MAX_RESIDENT][TIER_LOCKSTEP_MAX_THREADS][TIER_CUDA_TILE_BYTES];
  int slot = tier_thread->block->slot, rank = tier_thread->rank;
  memcpy(offered[slot][rank], value, bytes);
  tier_cuda_sync_tile(size, site);
  memcpy(value, offered[slot][(rank & -size) + (source & (size - 1))], bytes);
  tier_cuda_sync_tile(size, site);
}

void tier_cuda_sync_grid(const char *site) {
  static barrier grid;
  if (!tier_launch.cuda || !tier_launch.cuda->is_cooperative)
    tier_lockstep_fail(site, "a grid can synchronise only in a cooperative launch");
  const int32_t *size = tier_launch.config.grid;
  tier_lockstep_block_barrier(site, -1);
  if (tier_thread->rank == 0) wait_at(&grid, (int64_t)size[0] * size[1] * size[2], true, site);
  tier_lockstep_block_barrier(site, -1);
}
