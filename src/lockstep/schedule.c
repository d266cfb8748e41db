/* Which thread runs next. Waves take turns; in a turn, each ready lane of the wave runs until it has to wait. */
#include "core/splitmix.h"
#include "lockstep/executor.h"

enum {
  /* With a seed, one turn or atomic access in this many hands over to another wave. Long runs let a wave
   * get far ahead of the others, which is what exposes a missing barrier. */
  PREEMPT_ONE_IN = 8,
  /* In a quiet round every wave that can run has paused, while no atomic changed memory and no thread returned.
   * This many in a row are a deadlock. Fewer would mistake a bounded back-off for one. */
  DEADLOCK_ROUNDS = 2000,
  POLLS_PER_PAUSE = 256 /* so that a spin on an atomic that lacks tier_pause() is caught as well */
};

static uint64_t random_below(launch_state *launch, uint64_t bound) {
  return (uint64_t)((unsigned __int128)tier_splitmix(launch->random += TIER_SPLITMIX_STEP) * bound >> 64);
}

static bool by_chance(launch_state *launch, int one_in) {
  return launch->config.seed && random_below(launch, one_in) == 0;
}

static int64_t common_divisor(int64_t a, int64_t b) {
  while (b) {
    int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static void choose_block_order(launch_state *launch) {
  launch->block_stride = 1;
  if (!launch->config.seed) return;
  launch->next_block = (int64_t)random_below(launch, launch->grid_blocks);
  do {
    launch->block_stride = 1 + (int64_t)random_below(launch, launch->grid_blocks);
  } while (common_divisor(launch->block_stride, launch->grid_blocks) != 1);
}

static void start_block(launch_state *launch, block_state *block) {
  const int32_t *grid = launch->config.grid;
  int64_t index = launch->next_block, row = index / grid[0];
  launch->next_block = (int64_t)(((uint64_t)index + launch->block_stride) % launch->grid_blocks);
  launch->started++;
  int32_t place[3] = {(int32_t)(index % grid[0]), (int32_t)(row % grid[1]), (int32_t)(row / grid[1])};
  for (lane_state *lane = block->lanes; lane < block->lanes + launch->block_threads; lane++) {
    for (int axis = 0; axis < 3; axis++) lane->ids.block_index[axis] = place[axis];
    lane->ids.recorded = launch->config.recording && index == 0;
    lane->pause_site = NULL;
  }
  for (wave_state *wave = block->waves; wave < block->waves + launch->block_waves; wave++) {
    wave->ready = wave->present;
    wave->returned = 0;
    wave->paused = false;
  }
  for (const shared_memory *memory = block->shared; memory; memory = memory->next) tier_poison_shared(memory);
  block->running = launch->block_threads;
  if (launch->watcher) launch->watcher->start_block(block->slot, index);
}

static void count_quiet_round(launch_state *launch) {
  wave_state *end = launch->waves + (ptrdiff_t)launch->resident * launch->block_waves;
  for (const wave_state *wave = launch->waves; wave < end; wave++)
    if (wave->ready && !wave->paused) return;
  for (wave_state *wave = launch->waves; wave < end; wave++) wave->paused = false;
  if (++launch->quiet_rounds > DEADLOCK_ROUNDS) tier_report_deadlock(launch);
}

/* Only a block's own threads can release one of them, so a block with none ready is stuck for good. */
static void check_block(launch_state *launch, const block_state *block) {
  if (!block->running) return;
  for (int i = launch->block_waves - 1; i >= 0; i--)
    if (block->waves[i].ready) return;
  tier_report_stall(launch, block);
}

/* The next wave of the block that can run. */
static wave_state *wave_of_block(const launch_state *launch, const block_state *block, int after) {
  for (int i = 1; i <= launch->block_waves; i++)
    if (block->waves[(after + i) % launch->block_waves].ready) return &block->waves[(after + i) % launch->block_waves];
  return NULL;
}

/* NULL when the grid is done. */
static wave_state *another_wave(launch_state *launch, const wave_state *last) {
  if (launch->as_cuda && !launch->config.seed && last && !launch->leave_block) {
    wave_state *wave = wave_of_block(launch, last->block, (int)(last - last->block->waves));
    if (wave) return wave;
  }
  int count = launch->resident * launch->block_waves;
  int at = launch->config.seed ? (int)random_below(launch, count) : last ? (int)(last - launch->waves) + 1 : 0;
  for (int tried = 0; tried < count; tried++, at++) {
    if (at == count) at = 0;
    if (launch->waves[at].ready) return &launch->waves[at];
  }
  return NULL;
}

static wave_state *begin_turn(launch_state *launch, wave_state *wave) {
  if (wave && !wave->ready && wave->converging) tier_converge(launch, wave);
  if (wave && !wave->ready) check_block(launch, wave->block);
  if (!wave || !wave->ready || launch->leave_wave || by_chance(launch, PREEMPT_ONE_IN)) {
    wave = another_wave(launch, wave);
    if (!wave) return NULL;
    count_quiet_round(launch);
  }
  launch->leave_wave = launch->leave_block = false;
  launch->descending = by_chance(launch, 2);
  launch->turn = wave->ready;
  return wave;
}

static tier_fiber *next_fiber(launch_state *launch, wave_state *wave) {
  if (!launch->turn) wave = begin_turn(launch, wave);
  if (!wave) return &launch->host;
  int lane = launch->descending ? 63 - __builtin_clzll(launch->turn) : __builtin_ctzll(launch->turn);
  launch->turn &= ~lane_bit(lane);
  launch->last_wave = wave;
  launch->current = &wave->lanes[lane];
  tier_fiber *fiber = launch->current->fiber;
  if (launch->watcher)
    launch->watcher->resume(wave->block->slot, first_rank(wave) + lane, &launch->current->ids, fiber->stack,
                            fiber->stack_size);
  return fiber;
}

void tier_yield(launch_state *launch) {
  tier_fiber *from = launch->current->fiber, *to = next_fiber(launch, launch->last_wave);
  if (to != from) tier_fiber_switch(from, to);
}

void tier_stop_launch(launch_state *launch, tier_status status) {
  launch->status = status;
  launch->current->in_kernel = true; /* wherever it is, its fiber must start afresh */
  tier_fiber_switch(launch->current->fiber, &launch->host);
  __builtin_unreachable();
}

static void end_block(launch_state *launch, block_state *block) {
  if (launch->watcher) launch->watcher->end_block(block->slot);
  /* Going on from its last wave, the blocks take their turns in order. */
  if (launch->as_cuda) launch->last_wave = &block->waves[launch->block_waves - 1];
  launch->leave_block = true;
  if (launch->started == launch->grid_blocks) return;
  start_block(launch, block);
  launch->leave_wave = true;
}

/* Not inlined: a fiber may wake in a later launch on another host thread, and must look its launch up anew. */
__attribute__((noinline)) static void run_thread(void) {
  launch_state *launch = tier_running_launch;
  lane_state *lane = launch->current;
  lane->in_kernel = true;
  launch->kernel(launch->args);
  lane->in_kernel = false;
  lane->wave->ready &= ~lane_bit(lane->ids.lane);
  lane->wave->returned |= lane_bit(lane->ids.lane);
  launch->quiet_rounds = 0;
  block_state *block = lane->wave->block;
  if (--block->running == 0)
    end_block(launch, block);
  else if (launch->as_cuda)
    tier_stop_waiting_for_returned(launch, lane->wave);
  tier_yield(launch);
}

void tier_run_threads(void) {
  for (;;) run_thread();
}

void tier_run_grid(launch_state *launch) {
  launch->random = launch->config.seed;
  choose_block_order(launch);
  for (int slot = 0; slot < launch->resident; slot++) start_block(launch, &launch->blocks[slot]);
  tier_fiber_switch(&launch->host, next_fiber(launch, NULL));
}

void tier_lockstep_pause(const char *site) {
  launch_state *launch = tier_running_launch;
  lane_state *lane = launch->current;
  if (launch->quiet_rounds > DEADLOCK_ROUNDS / 2) lane->pause_site = site;
  lane->wave->paused = true;
  launch->leave_wave = launch->leave_block = true;
  tier_yield(launch);
}

void tier_lockstep_access(bool changed) {
  launch_state *launch = tier_running_launch;
  if (changed) launch->quiet_rounds = 0;
  if (!changed && ++launch->current->polls % POLLS_PER_PAUSE == 0) {
    tier_lockstep_pause("an atomic, in a loop without tier_pause()");
  } else if (by_chance(launch, PREEMPT_ONE_IN)) {
    launch->leave_wave = true;
    tier_yield(launch);
  }
}
