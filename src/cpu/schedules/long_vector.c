/* One segment on several threads, which take its aligned blocks. In a scan, a thread totals its block, waits its turn
 * at the carry, and then scans the block from its cache, so RAM is read once. */
#include "cpu/pool.h"
#include "cpu/run.h"

enum {
  SCAN_BLOCK_BYTES = 256 << 10, /* stays in L2 between a block's two passes, and makes turns rare */
  CACHED_BYTES = 1 << 20,       /* a thread's share up to this size is likely to stay in its L2 */
  BLOCKS_PER_THREAD = 8,        /* in a reduce, so that threads end together */
  TOTALS_BYTES = 32 << 10       /* of stack, for a reduce's blocks */
};

/* Task 0 has the items before the first block, and the last task those after the last block. */
typedef struct blocks {
  const tier_segment *segment;
  tier_carry *carry;
  int level;
  int64_t first, count; /* where the first one starts, and how many there are */
  char *totals;         /* of a reduce's blocks */
  tier_carry tail;      /* and its items after those */
  alignas(64) _Atomic int64_t turn;
} blocks;

static int64_t start_of(const blocks *all, int64_t task) {
  return task > all->count + 1 ? all->segment->count : task ? all->first + ((task - 1) << all->level) : 0;
}

static void total_block(const blocks *all, int64_t task, char *total) {
  const int64_t size = all->segment->slot_size;
  alignas(64) char slots[(all->level + 1) * size];
  tier_carry carry = {slots, 0, 0};
  tier_advance(all->segment, &carry, start_of(all, task), start_of(all, task + 1), false);
  memcpy(total, slots + tier_low_bit(carry.count) * size, (size_t)size);
}

static void reduce_task(void *context, int64_t task) {
  blocks *all = context;
  if (task && task <= all->count)
    total_block(all, task, all->totals + (task - 1) * all->segment->slot_size);
  else
    tier_advance(all->segment, task ? &all->tail : all->carry, start_of(all, task), start_of(all, task + 1), false);
}

static void reduce_blocks(blocks *all, int threads, bool is_cached) {
  const tier_segment *segment = all->segment;
  const int64_t size = segment->slot_size;
  alignas(64) char totals[(all->count + all->level + 1) * size];
  char *tail = totals + all->count * size;
  all->totals = totals;
  all->tail = (tier_carry){tail, 0, 0};
  (is_cached ? tier_deal_tasks : tier_run_tasks)(threads, all->count + 2, reduce_task, all);
  for (int64_t i = 0; i < all->count; i++) tier_push_slot(segment, all->carry, all->level, totals + i * size);
  for (int level = all->level - 1; level >= 0; level--)
    if (all->tail.count >> level & 1) tier_push_slot(segment, all->carry, level, tail + level * size);
  all->totals = all->tail.slots = NULL;
}

static void scan_task(void *context, int64_t task) {
  blocks *all = context;
  const tier_segment *segment = all->segment;
  const int64_t size = segment->slot_size, from = start_of(all, task), to = start_of(all, task + 1);
  if (!task || task > all->count) {
    tier_wait_for(&all->turn, task);
    tier_advance(segment, all->carry, from, to, true);
    atomic_store_explicit(&all->turn, task + 1, memory_order_release);
    return;
  }
  alignas(64) char total[size];
  total_block(all, task, total);
  const int levels = tier_high_bit(segment->run->job->position + to) + 1;
  alignas(64) char slots[levels * size];

  tier_wait_for(&all->turn, task);
  tier_carry before = {slots, 0, all->carry->count};
  for (int64_t bits = before.count; bits; bits &= bits - 1)
    memcpy(slots + tier_low_bit(bits) * size, (char *)all->carry->slots + tier_low_bit(bits) * size, (size_t)size);
  tier_push_slot(segment, all->carry, all->level, total);
  atomic_store_explicit(&all->turn, task + 1, memory_order_release);

  tier_advance(segment, &before, from, to, true);
}

void tier_advance_on_threads(const tier_segment *segment, tier_carry *carry, int threads) {
  const tier_job *job = segment->run->job;
  const int64_t share = segment->count / threads, row_bytes = segment->lines * job->in.size;
  /* Twice the blocks that are aimed for may result, since their size is a power of two. */
  const int64_t aim = tier_least((int64_t)threads * BLOCKS_PER_THREAD, TOTALS_BYTES / 2 / segment->slot_size);
  const int64_t block = tier_is_scan(job) ? tier_least(share / 2, SCAN_BLOCK_BYTES / row_bytes) : segment->count / aim;
  blocks all = {.segment = segment, .carry = carry, .level = tier_high_bit(block | TIER_CPU_GROUP)};
  all.first = tier_least(-carry->count & (((int64_t)1 << all.level) - 1), segment->count);
  all.count = (segment->count - all.first) >> all.level;
  if (tier_is_scan(job))
    tier_run_tasks(threads, all.count + 2, scan_task, &all);
  else
    reduce_blocks(&all, threads, share <= CACHED_BYTES / row_bytes);
}
