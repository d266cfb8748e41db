/* Reduce and scan of one segment, on one thread or several.
 *
 * Threads take aligned blocks, whose totals are pushed onto the segment's carry in order. In a scan
 * a thread totals its block, waits its turn at the carry, and scans the block from its cache. */
#include <sched.h>
#include <stdatomic.h>

#include "cpu/run.h"

enum {
  SCAN_BLOCK_BYTES = 128 * 1024, /* stays in any L2 between a block's two passes */
  MOST_TOTALS_BYTES = 16 * 1024, /* a reduce keeps its blocks' totals on the stack */
  BLOCKS_PER_THREAD = 8,         /* evens out threads that run at different speeds */
  SPINS_BEFORE_YIELD = 2000,     /* about the time that a block takes */
  PREFETCH_BYTES = 1 << 20,      /* shorter arrays and streams are likely in L2, where prefetching only costs */
  BYPASS_CACHE_BYTES = 24 << 20  /* a larger output would be evicted before anyone read it */
};

/* The whole blocks of a segment: `count` of 2^level items, from item `begin`. */
typedef struct blocks {
  const tier_cpu_run *run;
  tier_carry *carry;
  int64_t begin, count;
  int level;
  int64_t segment_begin, segment_end;
  char *totals;
  alignas(64) _Atomic int64_t turn;
} blocks;

static const char *prefix_of(const tier_cpu_run *run, const tier_carry *carry) {
  if (!carry->count && !carry->has_init) return (const char *)run->plan->absent.bytes;
  return tier_slot(tier_single_items(run), carry, tier_prefix_slot(carry->count));
}

/* How many items to take next: all if they are dense, else up to the end of an aligned stage. */
static int64_t next_count(const tier_cpu_run *run, const tier_carry *carry, bool dense, int64_t available) {
  if (dense) return available;
  int64_t room = tier_stage_room(run);
  room -= carry->count & (room - 1);
  return available < room ? available : room;
}

static void reduce_range(const tier_cpu_run *run, tier_carry *carry, int64_t begin, int64_t end) {
  tier_stage stage;
  for (int64_t count; begin < end; begin += count) {
    count = next_count(run, carry, run->job->form.dense_in, end - begin);
    if (run->plan->kernel == TIER_KERNEL_best && count == tier_stage_room(run)) {
      tier_contender best = tier_best_of(run, begin, tier_high_bit(count));
      tier_rows_push(tier_single_items(run), carry, tier_high_bit(count), &best, true);
    } else {
      run->kernel->reduce(run->kernel, carry, tier_load(run, begin, count, &stage), count);
    }
  }
}

static void scan_range(const blocks *segment, tier_carry *carry, int64_t begin, int64_t end) {
  const tier_cpu_run *run = segment->run;
  const tier_job *job = run->job;
  const tier_form *form = &job->form;
  tier_scan_mode mode = {job->exclusive, false, job->first + job->count >= PREFETCH_BYTES / run->size};
  mode.bypass_cache = form->dense_out && job->in.data != job->out.data && job->count >= BYPASS_CACHE_BYTES / run->size;
  tier_stage stage;
  for (int64_t count; begin < end; begin += count) {
    count = next_count(run, carry, form->dense_in && form->dense_out, end - begin);
    char *results = form->dense_out ? job->out.data + begin * run->size : stage.items;
    bool starts_absent = job->exclusive && !carry->count && !carry->has_init;
    run->kernel->scan(run->kernel, carry, tier_load(run, begin, count, &stage), results, count, mode);
    if (starts_absent) memcpy(results, run->plan->absent.bytes, (size_t)run->size);
    if (form->dense_out) continue;
    if (tier_needs_settling(run)) tier_settle(run, results, count, segment->segment_begin, segment->segment_end);
    tier_store(run, results, begin, count);
  }
}

static void total_of_block(const blocks *segment, int64_t index, void *total) {
  const tier_cpu_run *run = segment->run;
  alignas(64) char slots[(2 * segment->level + 3) * run->size];
  tier_carry carry = {slots, 0, 0, false};
  int64_t begin = segment->begin + (index << segment->level);
  reduce_range(run, &carry, begin, begin + ((int64_t)1 << segment->level));
  memcpy(total, prefix_of(run, &carry), (size_t)run->size);
}

static void reduce_block(void *context, int64_t index) {
  const blocks *segment = context;
  total_of_block(segment, index, segment->totals + index * segment->run->size);
}

static void wait_for_turn(const blocks *segment, int64_t index) {
  for (int spins = 0; atomic_load_explicit(&segment->turn, memory_order_acquire) != index; spins++) {
    if (spins < SPINS_BEFORE_YIELD) continue;
    spins = SPINS_BEFORE_YIELD;
    sched_yield(); /* the thread ahead may need this core */
  }
}

static void scan_block(void *context, int64_t index) {
  blocks *segment = context;
  const tier_cpu_run *run = segment->run;
  size_t size = (size_t)run->size;
  tier_item total, after;
  total_of_block(segment, index, total.bytes);

  /* Inside an aligned block, the prefix before it acts as an initial value. */
  alignas(64) char slots[(2 * (size_t)segment->level + 3) * size];
  wait_for_turn(segment, index);
  tier_carry carry = {slots, 0, 0, segment->carry->count || segment->carry->has_init};
  memcpy(slots, prefix_of(run, segment->carry), size);
  tier_rows_push(tier_single_items(run), segment->carry, segment->level, total.bytes, true);
  memcpy(after.bytes, prefix_of(run, segment->carry), size);
  atomic_store_explicit(&segment->turn, index + 1, memory_order_release);

  /* Except for the last inclusive prefix, which may end a larger block. */
  int64_t begin = segment->begin + (index << segment->level);
  int64_t end = begin + ((int64_t)1 << segment->level);
  scan_range(segment, &carry, begin, end);
  if (run->job->exclusive) return;
  if (tier_needs_settling(run)) tier_settle(run, after.bytes, 1, segment->segment_begin, segment->segment_end);
  tier_store(run, after.bytes, end - 1, 1);
}

static void run_range(const blocks *segment, int64_t begin, int64_t end) {
  if (segment->run->job->scan)
    scan_range(segment, segment->carry, begin, end);
  else
    reduce_range(segment->run, segment->carry, begin, end);
}

static void reduce_blocks(blocks *segment, int threads) {
  const tier_cpu_run *run = segment->run;
  alignas(64) char totals[MOST_TOTALS_BYTES];
  segment->totals = totals;
  tier_team_run(threads, segment->count, reduce_block, segment);
  for (int64_t i = 0; i < segment->count; i++)
    tier_rows_push(tier_single_items(run), segment->carry, segment->level, totals + i * run->size, true);
  segment->totals = NULL;
}

static void run_on_threads(blocks *segment, int64_t begin, int64_t end, int threads) {
  const tier_cpu_run *run = segment->run;
  /* Twice the blocks that are aimed for may result, since their size is a power of two. */
  int64_t aim = MOST_TOTALS_BYTES / 2 / run->size;
  if (aim > (int64_t)threads * BLOCKS_PER_THREAD) aim = (int64_t)threads * BLOCKS_PER_THREAD;
  segment->level = tier_high_bit(run->job->scan ? SCAN_BLOCK_BYTES / run->size : (end - begin) / aim);
  segment->begin = begin + (-segment->carry->count & (((int64_t)1 << segment->level) - 1));
  segment->count = (end - segment->begin) >> segment->level;

  run_range(segment, begin, segment->begin);
  if (run->job->scan)
    tier_team_run(threads, segment->count, scan_block, segment);
  else
    reduce_blocks(segment, threads);
  run_range(segment, segment->begin + (segment->count << segment->level), end);
}

void tier_run_segment(const tier_cpu_run *run, int64_t begin, int64_t end, int64_t index, int threads) {
  if (!run->kernel) {
    tier_run_exact_segment(run, begin, end, index, threads);
    return;
  }
  const tier_job *job = run->job;
  alignas(64) char slots[TIER_CARRY_SLOTS * run->size];
  tier_carry own = {slots, 0, 0, job->has_init};
  if (job->has_init) memcpy(slots, run->plan->init.bytes, (size_t)run->size);
  blocks segment = {
      .run = run, .carry = run->plan->carry ? run->plan->carry : &own, .segment_begin = begin, .segment_end = end};

  threads = tier_team_size(run, threads, end - begin);
  if (threads > 1)
    run_on_threads(&segment, begin, end, threads);
  else
    run_range(&segment, begin, end);

  if (job->scan || !job->out.data) return;
  tier_item result;
  memcpy(result.bytes, prefix_of(run, segment.carry), (size_t)run->size);
  if (tier_needs_settling(run)) tier_settle(run, result.bytes, 1, begin, job->first + end);
  tier_store(run, result.bytes, index, 1);
}
