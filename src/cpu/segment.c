/* Reduce and scan of one segment, on one thread or several.
 *
 * Threads take aligned blocks, whose totals are pushed onto the segment's carry in order. In a scan a thread totals
 * its block, waits its turn at the carry, and scans the block from its cache. Where all the blocks fit in the threads'
 * caches, the turns would take longer than the work, so all are totalled first, and then all are scanned. */
#include "cpu/run.h"

enum {
  SCAN_BLOCK_BYTES = 256 * 1024, /* stays in L2 between a block's two passes, and makes turns rare */
  MOST_TOTALS_BYTES = 16 * 1024, /* the totals of all blocks are kept on the stack */
  CACHED_BYTES = 1 << 20,        /* a thread's share up to this size is likely to stay in its L2 */
  BLOCKS_PER_THREAD = 8          /* evens out threads that run at different speeds; in cache, half as many do */
};

/* The whole blocks of a segment: `count` of 2^level items, from item `begin`. */
typedef struct blocks {
  const tier_cpu_run *run;
  tier_carry *carry;
  int64_t begin, count;
  int level;
  int64_t segment_begin, segment_end;
  bool is_cached;
  bool has_prefix;  /* before the first block */
  char *totals;     /* of each block; a scan then replaces them with the prefixes around each */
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

/* Inside an aligned block, the prefix before it acts as an initial value; except for the last inclusive prefix, which
 * may end a larger block. */
static void scan_between(const blocks *segment, int64_t index, const void *before, const void *after) {
  const tier_cpu_run *run = segment->run;
  size_t size = (size_t)run->size;
  alignas(64) char slots[(2 * (size_t)segment->level + 3) * size];
  memcpy(slots, before, size);
  tier_carry carry = {slots, 0, 0, index || segment->has_prefix};
  int64_t begin = segment->begin + (index << segment->level);
  int64_t end = begin + ((int64_t)1 << segment->level);
  tier_scan_range(run, &carry, begin, end, segment->segment_begin, segment->segment_end);
  if (run->job->exclusive) return;
  tier_item last;
  memcpy(last.bytes, after, size);
  if (tier_needs_settling(run)) tier_settle(run, last.bytes, 1, segment->segment_begin, segment->segment_end);
  tier_store(run, last.bytes, end - 1, 1);
}

/* Appends a block to the segment's carry, and replaces its total with the prefix before it. */
static void push_block(const blocks *segment, void *total) {
  const tier_cpu_run *run = segment->run;
  const char *before = tier_prefix_of(run, segment->carry); /* which the push leaves alone */
  tier_rows_push(tier_single_items(run), segment->carry, segment->level, total, true);
  memcpy(total, before, (size_t)run->size);
}

static void scan_in_turn(void *context, int64_t index) {
  blocks *segment = context;
  tier_item before, after;
  total_of_block(segment, index, before.bytes);
  tier_wait_for_turn(&segment->turns, index);
  push_block(segment, before.bytes);
  memcpy(after.bytes, tier_prefix_of(segment->run, segment->carry), (size_t)segment->run->size);
  tier_end_turn(&segment->turns, index);
  scan_between(segment, index, before.bytes, after.bytes);
}

static void scan_totalled(void *context, int64_t index) {
  const blocks *segment = context;
  const char *before = segment->totals + index * segment->run->size;
  scan_between(segment, index, before, before + segment->run->size);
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
  alignas(64) char slots[(2 * segment->level + 3) * run->size];
  tier_carry tail = {slots, 0, 0, false};
  segment->tail = &tail;
  const bool is_ragged = segment->count << segment->level < segment->segment_end - segment->segment_begin;
  (segment->is_cached ? tier_team_deal : tier_team_run)(threads, segment->count + (is_ragged ? 2 : 0), reduce_part,
                                                        segment);
  segment->tail = NULL;
  for (int64_t i = 0; i < segment->count; i++) push_block(segment, segment->totals + i * run->size);
  for (int level = segment->level - 1; level >= 0; level--)
    if (tail.count >> level & 1)
      tier_rows_push(rows, segment->carry, level, tier_slot(rows, &tail, tier_block_slot(level)), true);
}

static void scan_blocks(blocks *segment, int threads) {
  const tier_cpu_run *run = segment->run;
  const int64_t begin = segment->segment_begin, end = segment->segment_end;
  tier_scan_range(run, segment->carry, begin, segment->begin, begin, end);
  segment->has_prefix = segment->carry->count || segment->carry->has_init;
  if (segment->is_cached) {
    tier_team_deal(threads, segment->count, reduce_part, segment);
    for (int64_t i = 0; i < segment->count; i++) push_block(segment, segment->totals + i * run->size);
    memcpy(segment->totals + segment->count * run->size, tier_prefix_of(run, segment->carry), (size_t)run->size);
    tier_team_deal(threads, segment->count, scan_totalled, segment);
  } else {
    tier_team_run(threads, segment->count, scan_in_turn, segment);
  }
  tier_scan_range(run, segment->carry, segment->begin + (segment->count << segment->level), end, begin, end);
}

static void run_on_threads(const tier_cpu_run *run, tier_carry *carry, int64_t begin, int64_t end, int threads) {
  alignas(64) char totals[MOST_TOTALS_BYTES + TIER_MAX_ITEM_SIZE];
  blocks segment = {.run = run, .carry = carry, .segment_begin = begin, .segment_end = end, .totals = totals};
  segment.is_cached = (end - begin) / threads <= CACHED_BYTES / run->job->in.size;
  /* Twice the blocks that are aimed for may result, since their size is a power of two. */
  int64_t aim = (int64_t)threads * (segment.is_cached ? BLOCKS_PER_THREAD / 2 : BLOCKS_PER_THREAD);
  if (aim > MOST_TOTALS_BYTES / 2 / run->size) aim = MOST_TOTALS_BYTES / 2 / run->size;
  bool takes_turns = run->job->scan && !segment.is_cached;
  segment.level = tier_high_bit(takes_turns ? SCAN_BLOCK_BYTES / run->size : (end - begin) / aim);
  /* Larger blocks leave fewer totals to join, so they are taken where they share the work as evenly. */
  while (segment.is_cached && !((carry->count | (end - begin)) & (((int64_t)2 << segment.level) - 1)) &&
         ((end - begin) >> (segment.level + 1)) % threads == 0)
    segment.level++;
  segment.begin = begin + (-carry->count & (((int64_t)1 << segment.level) - 1));
  segment.count = (end - segment.begin) >> segment.level;
  (run->job->scan ? scan_blocks : reduce_blocks)(&segment, threads);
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
    run_on_threads(run, carry, begin, end, threads);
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
