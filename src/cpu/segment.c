/* Reduce and scan of one segment, on one thread or several.
 *
 * Threads take aligned blocks, whose totals are pushed onto the segment's carry in order. In a scan
 * a thread totals its block, waits its turn at the carry, and scans the block from its cache. */
#include "cpu/run.h"

enum {
  SCAN_BLOCK_BYTES = 128 * 1024, /* stays in any L2 between a block's two passes */
  MOST_TOTALS_BYTES = 16 * 1024, /* a reduce keeps its blocks' totals on the stack */
  BLOCKS_PER_THREAD = 8          /* evens out threads that run at different speeds */
};

/* The whole blocks of a segment: `count` of 2^level items, from item `begin`. */
typedef struct blocks {
  const tier_cpu_run *run;
  tier_carry *carry;
  int64_t begin, count;
  int level;
  int64_t segment_begin, segment_end;
  char *totals;
  tier_carry *tail; /* in a reduce, the items after the last block */
  tier_turns turns;
} blocks;

static void total_of_block(const blocks *segment, int64_t index, void *total) {
  const tier_cpu_run *run = segment->run;
  alignas(64) char slots[(2 * segment->level + 3) * run->size];
  tier_carry carry = {slots, 0, 0, false};
  int64_t begin = segment->begin + (index << segment->level);
  tier_reduce_range(run, &carry, begin, begin + ((int64_t)1 << segment->level));
  memcpy(total, tier_prefix_of(run, &carry), (size_t)run->size);
}

static void scan_block(void *context, int64_t index) {
  blocks *segment = context;
  const tier_cpu_run *run = segment->run;
  size_t size = (size_t)run->size;
  tier_item total, after;
  total_of_block(segment, index, total.bytes);

  /* Inside an aligned block, the prefix before it acts as an initial value. */
  alignas(64) char slots[(2 * (size_t)segment->level + 3) * size];
  tier_wait_for_turn(&segment->turns, index);
  tier_carry carry = {slots, 0, 0, segment->carry->count || segment->carry->has_init};
  memcpy(slots, tier_prefix_of(run, segment->carry), size);
  tier_rows_push(tier_single_items(run), segment->carry, segment->level, total.bytes, true);
  memcpy(after.bytes, tier_prefix_of(run, segment->carry), size);
  tier_end_turn(&segment->turns, index);

  /* Except for the last inclusive prefix, which may end a larger block. */
  int64_t begin = segment->begin + (index << segment->level);
  int64_t end = begin + ((int64_t)1 << segment->level);
  tier_scan_range(run, &carry, begin, end, segment->segment_begin, segment->segment_end);
  if (run->job->exclusive) return;
  if (tier_needs_settling(run)) tier_settle(run, after.bytes, 1, segment->segment_begin, segment->segment_end);
  tier_store(run, after.bytes, end - 1, 1);
}

/* After the whole blocks, the two ragged ends are tasks too. Only the first of them touches the segment's carry. */
static void reduce_part(void *context, int64_t index) {
  const blocks *segment = context;
  const tier_cpu_run *run = segment->run;
  if (index < segment->count)
    total_of_block(segment, index, segment->totals + index * run->size);
  else if (index == segment->count)
    tier_reduce_range(run, segment->carry, segment->segment_begin, segment->begin);
  else
    tier_reduce_range(run, segment->tail, segment->begin + (segment->count << segment->level), segment->segment_end);
}

static void reduce_blocks(blocks *segment, int threads) {
  const tier_cpu_run *run = segment->run;
  const tier_rows rows = tier_single_items(run);
  alignas(64) char totals[MOST_TOTALS_BYTES], slots[(2 * segment->level + 3) * run->size];
  tier_carry tail = {slots, 0, 0, false};
  segment->totals = totals;
  segment->tail = &tail;
  tier_team_run(threads, segment->count + 2, reduce_part, segment);
  for (int64_t i = 0; i < segment->count; i++)
    tier_rows_push(rows, segment->carry, segment->level, totals + i * run->size, true);
  for (int level = segment->level - 1; level >= 0; level--)
    if (tail.count >> level & 1)
      tier_rows_push(rows, segment->carry, level, tier_slot(rows, &tail, tier_block_slot(level)), true);
  segment->totals = NULL;
  segment->tail = NULL;
}

static void run_on_threads(blocks *segment, int threads) {
  const tier_cpu_run *run = segment->run;
  const int64_t begin = segment->segment_begin, end = segment->segment_end;
  /* Twice the blocks that are aimed for may result, since their size is a power of two. */
  int64_t aim = MOST_TOTALS_BYTES / 2 / run->size;
  if (aim > (int64_t)threads * BLOCKS_PER_THREAD) aim = (int64_t)threads * BLOCKS_PER_THREAD;
  segment->level = tier_high_bit(run->job->scan ? SCAN_BLOCK_BYTES / run->size : (end - begin) / aim);
  segment->begin = begin + (-segment->carry->count & (((int64_t)1 << segment->level) - 1));
  segment->count = (end - segment->begin) >> segment->level;

  if (!run->job->scan) {
    reduce_blocks(segment, threads);
    return;
  }
  tier_scan_range(run, segment->carry, begin, segment->begin, begin, end);
  tier_team_run(threads, segment->count, scan_block, segment);
  tier_scan_range(run, segment->carry, segment->begin + (segment->count << segment->level), end, begin, end);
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
  tier_carry *carry = run->plan->carry ? run->plan->carry : &own;

  threads = tier_team_size(run, threads, end - begin);
  if (threads > 1)
    run_on_threads(&(blocks){.run = run, .carry = carry, .segment_begin = begin, .segment_end = end}, threads);
  else if (job->scan)
    tier_scan_range(run, carry, begin, end, begin, end);
  else
    tier_reduce_range(run, carry, begin, end);

  if (job->scan || !job->out.data) return;
  tier_item result;
  memcpy(result.bytes, tier_prefix_of(run, carry), (size_t)run->size);
  if (tier_needs_settling(run)) tier_settle(run, result.bytes, 1, begin, job->first + end);
  tier_store(run, result.bytes, index, 1);
}
