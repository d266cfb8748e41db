/* Unsorted groups. A counting sort turns them into offsets and an order. Where they are few, each collects its items in
 * a buffer instead, and appends that to its carry whenever it is full. */
#include <stdlib.h>
#include <sys/mman.h>
#include <tierfold/kernels/cpu/cache.h>

#include "core/device.h"
#include "core/error.h"
#include "cpu/run.h"

enum {
  BUFFER = TIER_CPU_GRAIN,      /* items of a group: enough to repay a call of the kernel */
  MOST_BUFFERS_BYTES = 8 << 20, /* of all groups; beyond the cache, buffers are no better than sorting */
  AHEAD = 32,                   /* items whose counters are prefetched; their places are, half as far ahead */
  HUGE_PAGE = 2 << 20
};

/* Sorting writes all over its memory, which in small pages would miss the TLB each time. */
static void *allocate(size_t bytes) {
  if (bytes < (size_t)2 * HUGE_PAGE) return aligned_alloc(TIER_CACHE_LINE, (bytes | (TIER_CACHE_LINE - 1)) + 1);
  bytes = (bytes | (HUGE_PAGE - 1)) + 1;
  void *memory = aligned_alloc(HUGE_PAGE, bytes);
  if (memory) (void)madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

static tier_status refuse_memory(const tier_job *job) {
  return TIER_FAIL(TIER_ERROR_MEMORY, "no memory to sort %lld items into groups", (long long)job->items);
}

static tier_status refuse_group(const tier_cuts *cuts, int64_t item) {
  return tier_refuse_index(false, item, tier_given_offset(cuts, item), cuts->count);
}

/* A negative one is beyond every count. */
TIER_INLINE uint64_t group_of(const char *marks, int mark_size, int64_t item) {
  return tier_read_bits(marks + item * mark_size, mark_size == 8 ? 8 : 4);
}

/* Leaves in starts[g + 1] where group g starts, so that dealing the items out turns `starts` into the offsets. */
static tier_status count_groups(const tier_job *job, int32_t *starts) {
  const tier_cuts cuts = job->cuts;
  memset(starts, 0, (size_t)(cuts.count + 1) * sizeof *starts);
  for (int64_t i = 0, items = job->items; i < items; i++) {
    const uint64_t group = group_of(cuts.marks, cuts.mark_size, i);
    if (group >= (uint64_t)cuts.count) return refuse_group(&cuts, i);
    starts[group + 1]++;
  }
  for (int32_t group = 0, so_far = 0; group < cuts.count; group++) {
    const int32_t count = starts[group + 1];
    starts[group + 1] = so_far;
    so_far += count;
  }
  return TIER_OK;
}

/* Sorts elements of 4 or 8 bytes by group; or with none, the items' indices. The last argument is a constant. */
TIER_INLINE void deal(const tier_job *job, int32_t *starts, const char *from, char *to, int size) {
  const char *marks = job->cuts.marks;
  const int mark_size = job->cuts.mark_size;
  const int64_t items = job->items, stride = job->in.items.stride;
  int32_t *next = starts + 1;
  for (int64_t i = 0; i < items; i++) {
    if (i + AHEAD < items) {
      __builtin_prefetch(next + group_of(marks, mark_size, i + AHEAD), 1);
      __builtin_prefetch(to + (int64_t)next[group_of(marks, mark_size, i + AHEAD / 2)] * size, 1);
    }
    tier_write_bits(to + (int64_t)next[group_of(marks, mark_size, i)]++ * size, size,
                    from ? tier_read_bits(from + i * stride, size) : (uint64_t)i);
  }
}

/* The offsets are the caller's, and must stay as they are if a group is refused. */
tier_status tier_run_partition(const tier_job *job) {
  const size_t bytes = (size_t)(job->cuts.count + 1) * sizeof(int32_t);
  int32_t *starts = allocate(bytes);
  if (!starts) return refuse_memory(job);
  const tier_status status = count_groups(job, starts);
  if (status == TIER_OK) {
    deal(job, starts, NULL, (char *)job->cuts.order, 4);
    memcpy(job->out.data, starts, bytes);
  }
  free(starts);
  return status;
}

/* Where a reduce has one plain line, sorting the elements themselves spares gathering them afterwards. */
static bool sorts_elements(const tier_job *job) {
  return !tier_is_scan(job) && job->outer * job->inner == 1 && !job->second.data && !job->mask.data &&
         !job->in.items.count && job->in.type != TIER_OPAQUE && job->in.size >= 4;
}

static tier_status run_sorted(const tier_cpu_run *run, int threads, int32_t *starts, char *sorted) {
  tier_plan plan;
  memcpy(&plan, run->plan, offsetof(tier_plan, dimensions));
  tier_job *job = &plan.job;
  TIER_TRY(count_groups(job, starts));
  if (!sorts_elements(job))
    deal(job, starts, NULL, sorted, 4);
  else if (job->in.size == 4)
    deal(job, starts, job->in.data, sorted, 4);
  else
    deal(job, starts, job->in.data, sorted, 8);
  job->cuts = (tier_cuts){.kind = TIER_CUT_OFFSETS, TIER_I32, 4, job->cuts.count, .marks = (const char *)starts};
  if (sorts_elements(job)) {
    job->in.data = sorted;
    job->in.items.stride = job->in.size;
  } else if (job->items) {
    job->cuts.order = (int32_t *)sorted;
  }
  const char *name = tier_last_route();
  const tier_status status = tier_run_on_cpu(&plan, threads);
  tier_name_route(name);
  return status;
}

tier_status tier_run_groups(const tier_cpu_run *run, int threads) {
  const tier_job *job = run->job;
  int32_t *starts = allocate((size_t)(job->cuts.count + 1) * sizeof *starts);
  char *sorted = allocate((size_t)job->items * (size_t)(sorts_elements(job) ? job->in.size : 4));
  const tier_status status = starts && sorted ? run_sorted(run, threads, starts, sorted) : refuse_memory(job);
  free(starts);
  free(sorted);
  return status;
}

/* ---- Few groups ---- */

/* A group's memory: its inputs, its second inputs if there are any, and its carry's slots. */
typedef struct buffers {
  const tier_cpu_run *run;
  char *memory;
  int64_t pitch, second, slots; /* bytes to the next group's, and to those two parts */
  uint32_t *counts;
} buffers;

static buffers lay_out(const tier_cpu_run *run) {
  const int64_t inputs = (int64_t)BUFFER * run->input.size, slots = inputs << (run->job->second.data != NULL);
  const int64_t bytes = slots + (int64_t)(tier_high_bit(run->job->items | 1) + 1) * run->plan->item_size;
  /* An odd number of cache lines spreads the buffers over the cache's sets. */
  return (buffers){run, NULL, (tier_parts_in(bytes, TIER_CACHE_LINE) | 1) * TIER_CACHE_LINE, inputs, slots, NULL};
}

bool tier_has_few_groups(const tier_cpu_run *run) {
  const tier_job *job = run->job;
  return !tier_is_scan(job) && job->outer * job->inner == 1 && tier_has_batches(run) && !run->has_own_starts &&
         !tier_is_opaque(run->plan) && job->items >= job->cuts.count * BUFFER &&
         job->cuts.count * lay_out(run).pitch <= MOST_BUFFERS_BYTES;
}

/* Appends the last `count` items that a group has collected, and returns its carry. */
static tier_carry append(const buffers *all, uint64_t group, int64_t count) {
  char *own = all->memory + (int64_t)group * all->pitch;
  tier_carry carry = {own + all->slots, 0, all->counts[group] - count};
  tier_cpu_span span;
  tier_start_span(&span, all->run, (tier_cpu_items){own, own + all->second, NULL, count, carry.count});
  span.closes = false;
  span.distance = TIER_IN_OWN_CACHE;
  all->run->vectors->reduce(&span, &carry);
  return carry;
}

/* Takes the items from `first` on. Returns the first that is in no group, or else -1. `size` is a constant. */
TIER_INLINE int64_t collect(const buffers *all, tier_cpu_items items, int64_t first, int size) {
  const tier_cuts cuts = all->run->job->cuts;
  const buffers own = *all;
  for (int64_t i = 0; i < items.count; i++) {
    const uint64_t group = group_of(cuts.marks, cuts.mark_size, first + i);
    if (group >= (uint64_t)cuts.count) return first + i;
    const int64_t place = own.counts[group]++ % BUFFER;
    char *to = own.memory + (int64_t)group * own.pitch + place * size;
    memcpy(to, items.in + i * size, (size_t)size);
    if (items.second) memcpy(to + own.second, items.second + i * size, (size_t)size);
    if (place == BUFFER - 1) append(all, group, BUFFER);
  }
  return -1;
}

static tier_status reduce_in_buffers(const buffers *all) {
  const tier_cpu_run *run = all->run;
  const tier_job *job = run->job;
  const tier_segment line = tier_line_at(run, 0, 0);
  tier_stage stage;
  for (int64_t first = 0; first < job->items; first += run->tile) {
    tier_cpu_span span;
    tier_read_span(&span, &line, first, tier_least(run->tile, job->items - first), &stage);
    const int64_t bad = run->input.size == 4 ? collect(all, span.items, first, 4) : collect(all, span.items, first, 8);
    if (bad >= 0) return refuse_group(&job->cuts, bad);
  }
  for (int64_t group = 0; group < job->cuts.count; group++) {
    const tier_carry carry = append(all, (uint64_t)group, all->counts[group] % BUFFER);
    tier_put_result(run->plan, &carry, tier_address_of(job, &job->out, 0, group, 0));
  }
  return TIER_OK;
}

tier_status tier_run_few_groups(const tier_cpu_run *run, int threads) {
  (void)threads;
  buffers all = lay_out(run);
  all.memory = allocate((size_t)(run->job->cuts.count * all.pitch));
  all.counts = calloc((size_t)run->job->cuts.count + 1, sizeof *all.counts);
  const tier_status status = all.memory && all.counts ? reduce_in_buffers(&all) : refuse_memory(run->job);
  free(all.memory);
  free(all.counts);
  return status;
}
