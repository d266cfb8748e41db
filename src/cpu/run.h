/* The CPU back end's own interfaces: a call in progress, and the steps that make it up. */
#ifndef TIERFOLD_CPU_RUN_H
#define TIERFOLD_CPU_RUN_H

#include "cpu/isa.h"

enum {
  TIER_PREFETCH_BYTES =
      32 << 20, /* shorter arrays and streams are likely in some cache, where prefetching only costs */
  TIER_FEWEST_BYPASSING = 1 << 14 /* items in a chunk that repay the fence after stores that bypass the cache */
};

/* Whether an array or a stream of so many items is worth prefetching. */
static inline bool tier_is_far(int64_t items, int size) { return items > TIER_PREFETCH_BYTES >> tier_high_bit(size); }

/* A run-time callback, as a kernel. */
typedef struct tier_callback_kernel {
  tier_cpu_kernel kernel;
  const tier_operator *custom;
  bool swapped;
} tier_callback_kernel;

typedef struct tier_cpu_run {
  const tier_plan *plan;
  const tier_job *job;
  const tier_isa *isa;
  const tier_cpu_kernel *kernel;     /* NULL for the exact sum */
  const tier_number_kernel *numbers; /* the same, or NULL unless its items are plain numbers */
  int size;                          /* bytes in one of its items */
  int threads;                       /* the most that this call may use */
  bool prefetch;                     /* the input is too large to be in a cache */
  bool folds;                        /* the operator has a fold, and the input has dense runs, forwards */
  tier_callback_kernel callback;
} tier_cpu_run;

/* ---- callback.c ---- */

void tier_callback_kernel_init(tier_callback_kernel *callback, const tier_operator *custom, bool swapped);

/* ---- carry.c: a carry whose slots are rows of `width` items, worked through kernel->combine ---- */

typedef struct tier_rows {
  const tier_cpu_kernel *kernel;
  int64_t width;
  size_t bytes;  /* in a row */
  size_t stride; /* between slots */
} tier_rows;

static inline char *tier_slot(tier_rows rows, const tier_carry *carry, int slot) {
  return (char *)carry->slots + (size_t)slot * rows.stride;
}

/* Appends the total of 2^level rows. Without `with_prefix`, the prefixes are left to be folded at the end. */
void tier_rows_push(tier_rows rows, tier_carry *carry, int level, const void *total, bool with_prefix);

/* Brings the prefixes up to date. */
void tier_rows_fold(tier_rows rows, tier_carry *carry);

static inline tier_rows tier_single_items(const tier_cpu_run *run) {
  return (tier_rows){run->kernel, 1, (size_t)run->size, (size_t)run->size};
}

/* ---- stage.c: items that are not dense pass through a buffer ---- */

typedef struct tier_stage {
  alignas(64) char items[8 * TIER_STAGE_ITEMS];
} tier_stage;

/* The items that fit in a stage: a power of two. */
static inline int64_t tier_stage_room(const tier_cpu_run *run) {
  int64_t room = (int64_t)sizeof(tier_stage) >> tier_high_bit(2 * run->size - 1);
  return room < (int64_t)2 * TIER_STAGE_ITEMS ? room : (int64_t)2 * TIER_STAGE_ITEMS;
}

/* Returns the items [begin, begin + count): where they lie if they are dense, else in the stage. */
const void *tier_load(const tier_cpu_run *run, int64_t begin, int64_t count, tier_stage *stage);

/* Converts as many items of a view, without making pairs of them. */
void tier_load_words(const tier_cpu_run *run, const tier_view *view, int64_t begin, int64_t count, void *words);

/* The address of a view's items if they are dense there, or NULL. */
char *tier_dense_run(const tier_view *view, int64_t begin, int64_t count);

/* Completes results of the segment [begin, end), for the operators that depend on its bounds. */
static inline bool tier_needs_settling(const tier_cpu_run *run) {
  return run->plan->kernel == TIER_KERNEL_best || run->job->form.averages;
}
void tier_settle(const tier_cpu_run *run, void *results, int64_t count, int64_t begin, int64_t end);

/* Writes results, which it spoils, to the outputs [index, index + count). */
void tier_store(const tier_cpu_run *run, void *results, int64_t index, int64_t count);
void tier_store_words(const tier_cpu_run *run, void *words, int64_t index, int64_t count);

/* As conversions->lower, for one result. */
static inline void tier_lower_one(const tier_form *form, const void *word, void *out) {
  const int size = tier_size_of(form->out_type);
  tier_write_bits(
      out, size,
      size == 8 ? tier_lower64(form, form->lower, tier_read_bits(word, 8))
                : tier_narrow32(form->out_type, tier_lower32(form, form->lower, (uint32_t)tier_read_bits(word, 4))));
}

/* ---- places.c: argmin and argmax without pairs ---- */

/* The winner among dense inputs that are enough for a fold, with its index as its place. */
tier_contender tier_find_best(const tier_isa *isa, const tier_form *form, const char *in, int64_t count, bool prefetch);

/* The winner among the items [begin, begin + count), which are enough for a fold, and lie dense or fit a stage. */
tier_contender tier_best_of(const tier_cpu_run *run, int64_t begin, int64_t count);

/* As tier_scan_range. Only a stream's carry is read again, so any other is left as it was. */
void tier_scan_places(const tier_cpu_run *run, tier_carry *carry, int64_t begin, int64_t end, int64_t segment_begin,
                      int64_t segment_end);

/* ---- range.c: the items [begin, end) of a segment, on this thread ---- */

/* The prefix of all that a carry holds, or the result of no items. */
const char *tier_prefix_of(const tier_cpu_run *run, const tier_carry *carry);

void tier_reduce_range(const tier_cpu_run *run, tier_carry *carry, int64_t begin, int64_t end);
void tier_scan_range(const tier_cpu_run *run, tier_carry *carry, int64_t begin, int64_t end, int64_t segment_begin,
                     int64_t segment_end);

/* ---- team.c ---- */

/* How many of `most` threads are worth starting for so many items, and safe to start. */
int tier_team_size(const tier_cpu_run *run, int most, int64_t items);

/* Runs task(context, 0 .. tasks - 1) on up to `threads` threads. Tasks start in their order. */
typedef void tier_task(void *context, int64_t index);
void tier_team_run(int threads, int64_t tasks, tier_task *task, void *context);

/* The same in no order, but each thread gets the same tasks every time, and so may find their items in its cache. */
void tier_team_deal(int threads, int64_t tasks, tier_task *task, void *context);

/* Lets tasks take turns in their order. Since they also start in it, none waits for one that has not started. */
typedef struct tier_turns {
  alignas(64) _Atomic int64_t next;
} tier_turns;

void tier_wait_for_turn(tier_turns *turns, int64_t index);

static inline void tier_end_turn(tier_turns *turns, int64_t index) {
  atomic_store_explicit(&turns->next, index + 1, memory_order_release);
}

/* ---- One segment [begin, end) on up to `threads` threads. A reduce writes output `index`. ---- */

void tier_run_segment(const tier_cpu_run *run, int64_t begin, int64_t end, int64_t index, int threads); /* segment.c */
void tier_run_exact_segment(const tier_cpu_run *run, int64_t begin, int64_t end, int64_t index,
                            int threads); /* exact.c */

/* ---- batch.c: `count` consecutive segments on this thread. A reduce writes from output `index`. ---- */

enum { TIER_BATCH_SEGMENTS = 512 };
void tier_run_batch(const tier_cpu_run *run, const int64_t *bounds, int64_t count, int64_t index);

/* Does the first few or all of `count` segments of one length, from dense items to dense results that lie apart from
 * them, and returns how many. */
int64_t tier_run_short_rows(const tier_cpu_run *run, const void *in, void *out, int64_t count, int64_t length);

/* ---- Whole jobs ---- */

tier_status tier_run_segments(const tier_cpu_run *run); /* segments.c */
void tier_run_columns(const tier_cpu_run *run);         /* columns.c */

#endif
