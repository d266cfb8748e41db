/* Template: segments that run across memory. A thread takes a strip of one column, and neighbouring
 * threads take neighbouring columns.
 *
 * Short columns are one strip each. Longer ones take an upward pass, which leaves the total of each
 * whole strip; then the same passes turn those totals into inclusive prefixes; then a downward pass
 * starts each strip from its prefix. A reduce goes down only the last, partial strip. */

enum {
  /* Rows that a thread has in flight, and blocks on a multiprocessor: together they keep memory busy. */
  TIER_OWN(rows_level) = sizeof(TIER_TYPE) <= 4    ? 4
                         : TIER_OWN(row_level) < 3 ? TIER_OWN(row_level)
                                                   : 3,
  TIER_OWN(resident_strips) = sizeof(TIER_TYPE) <= 4    ? 6
                              : sizeof(TIER_TYPE) <= 8  ? 5
                              : sizeof(TIER_TYPE) <= 16 ? 4
                                                        : 1
};
#define TIER_ROWS (1 << TIER_OWN(rows_level))

/* Both take a comb of up to TIER_ROWS rows. Items that are not dense pass through `staged`, this thread's column of
 * shared memory. */
TIER_DEVICE void TIER_OWN(fetch_rows)(const tier_gpu_args *args, tier_comb comb, int64_t row, TIER_TYPE *staged,
                                      TIER_TYPE *x) {
  const tier_job *job = &args->job;
  if (args->pass.items || job->form.dense_in) {
    const TIER_TYPE *from = (const TIER_TYPE *)(args->pass.items ? args->pass.items : job->in.data) + comb.first;
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_ROWS; i++) {
      x[i] = *from;
      if (i + 1 < comb.count) from += comb.step;
    }
    return;
  }
  TIER_OWN(gather)(job, comb, staged, TIER_GPU_THREADS);
  tier_await_copies();
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_ROWS; i++) x[i] = TIER_OWN(placed)(job, staged[(ptrdiff_t)i * TIER_GPU_THREADS], row + i);
}

TIER_DEVICE void TIER_OWN(put_rows)(const tier_gpu_args *args, tier_comb comb, TIER_TYPE *staged, const TIER_TYPE *x) {
  const tier_job *job = &args->job;
  if (args->pass.items || job->form.dense_out) {
    TIER_TYPE *to = (TIER_TYPE *)(args->pass.items ? args->pass.items : job->out.data) + comb.first;
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_ROWS; i++) {
      if (i < comb.count) *to = TIER_OWN(output)(x[i]);
      if (i + 1 < comb.count) to += comb.step;
    }
    return;
  }
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_ROWS; i++)
    staged[(ptrdiff_t)i * TIER_GPU_THREADS] =
        TIER_OWN(needs_settling) && i < comb.count ? TIER_OWN(settled)(job, x[i], 0, args->pass.length) : x[i];
  TIER_OWN(scatter)(job, comb, staged, TIER_GPU_THREADS);
}

/* Adds the total of run number `index` to a binary counter of blocks that stays in registers. Returns the prefix after
 * it. */
TIER_DEVICE TIER_TYPE TIER_OWN(push_run)(TIER_TYPE *blocks, TIER_PREFIX prefix, int index, TIER_TYPE total) {
  unsigned merged = tier_merged_levels(index);
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_STRIP_RUNS_LEVEL; k++) {
    if (merged >> k & 1) total = TIER_COMBINE(blocks[k], total);
    if (merged + 1 == 1U << k) blocks[k] = total;
  }
  TIER_GPU_UNROLL
  for (int k = TIER_STRIP_RUNS_LEVEL - 1; k > 0; k--)
    if (((unsigned)index ^ merged) >> k & 1) prefix = TIER_OWN(append)(prefix, blocks[k]);
  return TIER_OWN(append)(prefix, total).value;
}

/* Takes a strip a run at a time. Returns its last prefix; for a whole strip going down, that is `end`. */
TIER_DEVICE TIER_TYPE TIER_OWN(run_strip)(const TIER_OWN(args) * args, tier_column_strip strip, TIER_PREFIX first,
                                          TIER_TYPE end) {
  TIER_SHARED(TIER_TYPE, staged, (size_t)TIER_ROWS * TIER_GPU_THREADS);
  const tier_gpu_args *common = &args->common;
  bool writes = common->job.scan && !common->pass.upward;
  TIER_TYPE blocks[TIER_STRIP_RUNS_LEVEL];
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_STRIP_RUNS_LEVEL; k++) blocks[k] = end;
  TIER_PREFIX before = first;
  tier_comb comb = {strip.first, common->job.segments.columns, 0};
  TIER_NO_UNROLL
  for (int row = 0; row < strip.rows; row += TIER_ROWS, comb.first += TIER_ROWS * comb.step) {
    int live = comb.count = tier_clamp(strip.rows - row, 1, TIER_ROWS);
    TIER_TYPE x[TIER_ROWS];
    TIER_OWN(fetch_rows)(common, comb, strip.top + row, staged + tier_thread(), x);
    TIER_OWN(run_up)(x, TIER_ROWS, live);
    TIER_TYPE after = end;
    if (live == TIER_ROWS && (common->pass.upward || row + TIER_ROWS < 1 << common->pass.strip_level))
      after = TIER_OWN(push_run)(blocks, first, row >> TIER_OWN(rows_level), x[TIER_ROWS - 1]);
    if (writes || live < TIER_ROWS) {
      TIER_OWN(run_down)(x, TIER_ROWS, live, before, after);
      if (live < TIER_ROWS) after = TIER_OWN(run_item)(x, TIER_ROWS, live - 1);
      if (common->job.exclusive && !common->pass.items)
        TIER_OWN(run_shift)(x, TIER_ROWS, TIER_OWN(or_absent)(args, before));
      if (writes) TIER_OWN(put_rows)(common, comb, staged + tier_thread(), x);
    }
    before = TIER_OWN(prefix_of)(after, true);
  }
  return before.value;
}

TIER_KERNEL_RESIDENT(TIER_OWN(columns), TIER_OWN(args), args, TIER_GPU_THREADS, TIER_OWN(resident_strips)) {
  const tier_job *job = &args->common.job;
  const tier_column_pass *pass = &args->common.pass;
  int64_t columns = job->segments.columns;
  int64_t thread = (int64_t)tier_block_index(TIER_X) * TIER_GPU_THREADS + tier_thread();
  if (thread >= job->segments.count * pass->strips) return;

  const tier_column_strip strip = tier_find_strip(&args->common, thread);
  TIER_TYPE *totals = (TIER_TYPE *)pass->totals;
  TIER_PREFIX before = TIER_OWN(prefix_of)(args->init, job->has_init && !pass->upward);
  if (!pass->upward && strip.top) before = TIER_OWN(prefix_of)(totals[strip.total - columns], true);
  TIER_TYPE *result = pass->upward ? totals + strip.total : (TIER_TYPE *)pass->items;
  if (!pass->upward && result) result += strip.first + (strip.rows - 1) * columns;
  TIER_TYPE last =
      TIER_OWN(run_strip)(args, strip, before, !pass->upward && strip.is_whole ? totals[strip.total] : args->absent);

  if (job->scan && !pass->upward) return;
  if (result)
    *result = last;
  else
    TIER_OWN(put_result)(job, thread, last, 0, pass->length);
}

#undef TIER_ROWS
