/* A stretch of one segment, on one thread: whole if its items are dense, and else a stage at a time. */
#include "cpu/run.h"

enum {
  BYPASS_CACHE_BYTES = 24 << 20, /* a larger output would be evicted before anyone read it */
  FOLD_LEVEL = 6                 /* smaller blocks are staged together sooner than they are folded one by one */
};

const char *tier_prefix_of(const tier_cpu_run *run, const tier_carry *carry) {
  if (!carry->count && !carry->has_init) return (const char *)run->plan->absent.bytes;
  return tier_slot(tier_single_items(run), carry, tier_prefix_slot(carry->count));
}

/* How many items to take next, up to a multiple of `room`, which is a power of two. */
static int64_t up_to(int64_t room, const tier_carry *carry, int64_t available) {
  room -= carry->count & (room - 1);
  return available < room ? available : room;
}

/* Appends the largest aligned block that needs no stage, and returns its length, or 0. */
static int64_t fold_block(const tier_cpu_run *run, tier_carry *carry, int64_t begin, int64_t available) {
  const tier_job *job = run->job;
  bool finds_place = run->plan->kernel == TIER_KERNEL_best;
  int level = tier_block_level(carry->count, available);
  while (level >= FOLD_LEVEL && !(run->folds && tier_dense_run(&job->in, begin, (int64_t)1 << level)) &&
         !(finds_place && (int64_t)1 << level <= TIER_STAGE_ITEMS))
    level--;
  if (level < FOLD_LEVEL) return 0;

  int64_t count = (int64_t)1 << level;
  tier_contender total;
  if (finds_place)
    total = tier_best_of(run, begin, count);
  else
    tier_write_bits(&total, run->size,
                    run->isa->fold(run->plan->kernel, &job->form, tier_view_at(&job->in, begin), count, run->prefetch));
  tier_rows_push(tier_single_items(run), carry, level, &total, true);
  return count;
}

/* The same for a sum of bf16. */
static int64_t add_bf16_block(const tier_cpu_run *run, tier_carry *carry, int64_t begin, int64_t available) {
  alignas(64) float sums[2 * TIER_STAGE_ITEMS], total;
  int level = tier_block_level(carry->count | (int64_t)4 * TIER_STAGE_ITEMS, available);
  int64_t count = (int64_t)1 << level;
  const char *in = level < FOLD_LEVEL ? NULL : tier_dense_run(&run->job->in, begin, count);
  if (!in) return 0;
  run->isa->conversions->add_bf16_pairs(in, sums, count / 2);
  run->numbers->reduce_whole(sums, &total, count / 2);
  tier_rows_push(tier_single_items(run), carry, level, &total, true);
  return count;
}

/* Where a view's numbers lie as a kernel takes them: in place, or else in the stage. */
static const void *load_numbers(const tier_cpu_run *run, const tier_view *view, int64_t begin, int64_t count,
                                tier_stage *stage) {
  const char *dense = run->job->form.in_type == run->job->form.number_type ? tier_dense_run(view, begin, count) : NULL;
  if (!dense) tier_load_words(run, view, begin, count, stage->items);
  return dense ? dense : stage->items;
}

static void run_maps(const tier_cpu_run *run, tier_carry *carry, int64_t begin, int64_t end, bool scan) {
  const tier_job *job = run->job;
  tier_stage values, factors;
  for (int64_t count; begin < end; begin += count) {
    count = up_to(TIER_STAGE_ITEMS, carry, end - begin);
    char *dense = scan && job->form.out_type == job->form.number_type ? tier_dense_run(&job->out, begin, count) : NULL;
    run->isa->run_maps[run->plan->kernel - TIER_KERNEL_affine_f32](
        carry, load_numbers(run, &job->in, begin, count, &values),
        load_numbers(run, &job->factors, begin, count, &factors), scan && !dense ? values.items : dense, count,
        job->exclusive);
    if (scan && !dense) tier_store_words(run, values.items, begin, count);
  }
}

void tier_reduce_range(const tier_cpu_run *run, tier_carry *carry, int64_t begin, int64_t end) {
  const tier_job *job = run->job;
  if (job->form.dense_in) {
    if (begin < end)
      run->kernel->reduce(run->kernel, carry, job->in.data + begin * run->size, end - begin, run->prefetch);
    return;
  }
  if (tier_has_maps(run->plan->kernel)) {
    run_maps(run, carry, begin, end, false);
    return;
  }
  bool folds = run->folds || run->plan->kernel == TIER_KERNEL_best;
  bool adds_bf16 =
      run->plan->kernel == TIER_KERNEL_sum_f32 && job->form.in_type == TIER_BF16 && job->form.lift == TIER_LIFT_FLOAT;
  tier_stage stage;
  for (int64_t count; begin < end; begin += count) {
    count = folds       ? fold_block(run, carry, begin, end - begin)
            : adds_bf16 ? add_bf16_block(run, carry, begin, end - begin)
                        : 0;
    if (count) continue;
    bool is_ragged = folds && carry->count & ((1 << FOLD_LEVEL) - 1);
    count = up_to(is_ragged ? 1 << FOLD_LEVEL : tier_stage_room(run), carry, end - begin);
    run->kernel->reduce(run->kernel, carry, tier_load(run, begin, count, &stage), count, false);
  }
}

void tier_scan_range(const tier_cpu_run *run, tier_carry *carry, int64_t begin, int64_t end, int64_t segment_begin,
                     int64_t segment_end) {
  const tier_job *job = run->job;
  const tier_form *form = &job->form;
  if (tier_has_maps(run->plan->kernel)) {
    run_maps(run, carry, begin, end, true);
    return;
  }
  if (run->plan->kernel == TIER_KERNEL_best) {
    tier_scan_places(run, carry, begin, end, segment_begin, segment_end);
    return;
  }
  const bool widens = tier_widens(run->isa, run->plan->kernel, form) && tier_view_is_dense(&job->in);
  const bool dense = widens || (form->dense_in && form->dense_out);
  tier_scan_mode mode = {job->exclusive, false, run->prefetch && (form->dense_in || form->dense_out),
                         widens ? form : NULL};
  mode.bypass_cache = form->dense_out && job->in.data != job->out.data && job->count >= TIER_FEWEST_BYPASSING &&
                      run->plan->adjoining + job->count >= BYPASS_CACHE_BYTES >> tier_high_bit(run->size);
  tier_stage stage;
  for (int64_t count; begin < end; begin += count) {
    count = dense ? end - begin : up_to(tier_stage_room(run), carry, end - begin);
    char *results = form->dense_out ? job->out.data + begin * run->size : stage.items;
    bool starts_absent = job->exclusive && !carry->count && !carry->has_init;
    const void *items = widens ? tier_view_at(&job->in, begin) : tier_load(run, begin, count, &stage);
    if (run->numbers)
      run->numbers->scan(carry, items, results, count, mode);
    else
      run->kernel->scan(run->kernel, carry, items, results, count, job->exclusive);
    if (starts_absent) memcpy(results, run->plan->absent.bytes, (size_t)run->size);
    if (!form->dense_out) tier_store(run, results, begin, count);
  }
}
