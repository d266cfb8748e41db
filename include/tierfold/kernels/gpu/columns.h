/* Template: segments that run across memory. A thread takes a strip of one column, and neighbouring
 * threads take neighbouring columns.
 *
 * Short columns are one strip each. Longer ones take an upward pass, which leaves the total of each
 * whole strip; then the same passes turn those totals into inclusive prefixes; then a downward pass
 * starts each strip from its prefix. A reduce goes down only the last, partial strip. */

typedef struct {
  int64_t outer, column, index;
  int64_t first; /* item */
  int rows;
} TIER_OWN(strip);

TIER_DEVICE void TIER_OWN(fetch_rows)(const tier_gpu_args *args, TIER_OWN(strip) strip, int row, int live,
                                      TIER_TYPE *x) {
  const tier_job *job = &args->job;
  int64_t columns = job->segments.columns;
  int64_t item = strip.first + row * columns;
  if (args->pass.items || job->form.dense_in) {
    const TIER_TYPE *from = (const TIER_TYPE *)(args->pass.items ? args->pass.items : job->in.data) + item;
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_RUN; i++) x[i] = from[i < live ? i * columns : 0];
    return;
  }
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_RUN; i++)
    x[i] = !i || i < live ? TIER_OWN(fetch)(job, item + i * columns, (strip.index << args->pass.strip_level) + row + i)
                          : x[0];
}

TIER_DEVICE void TIER_OWN(put_rows)(const tier_gpu_args *args, TIER_OWN(strip) strip, int row, int live,
                                    const TIER_TYPE *x) {
  const tier_job *job = &args->job;
  int64_t columns = job->segments.columns;
  int64_t item = strip.first + row * columns;
  if (args->pass.items || job->form.dense_out) {
    TIER_TYPE *to = (TIER_TYPE *)(args->pass.items ? args->pass.items : job->out.data) + item;
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_RUN; i++)
      if (i < live) to[i * columns] = TIER_OWN(output)(x[i]);
    return;
  }
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_RUN; i++)
    if (i < live) TIER_OWN(put)(job, item + i * columns, TIER_OWN(settled)(job, x[i], 0, args->pass.length));
}

/* Takes a strip a run at a time. Returns its last prefix; for a whole strip going down, that is `end`. */
TIER_DEVICE TIER_TYPE TIER_OWN(run_strip)(const TIER_OWN(args) * args, TIER_OWN(strip) strip, TIER_PREFIX before,
                                          TIER_TYPE end) {
  const tier_gpu_args *common = &args->common;
  bool writes = common->job.scan && !common->pass.upward;
  TIER_TYPE slots[2 * TIER_MAX_STRIP_LEVEL + 3];
  slots[0] = before.value;
  tier_carry carry = {slots, 0, 0, before.present};
  TIER_TYPE next[TIER_RUN];
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_RUN; i++) next[i] = end;
  TIER_NO_UNROLL
  for (int row = -TIER_RUN; row < strip.rows; row += TIER_RUN) {
    int live = strip.rows - row;
    TIER_TYPE x[TIER_RUN];
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_RUN; i++) x[i] = next[i];
    /* The next run is on its way while this one is worked on. */
    if (live > TIER_RUN) TIER_OWN(fetch_rows)(common, strip, row + TIER_RUN, live - TIER_RUN, next);
    if (row < 0) continue;
    TIER_OWN(run_up)(x, TIER_RUN, live);
    TIER_TYPE after = end;
    if (live >= TIER_RUN && (common->pass.upward || row + TIER_RUN < 1 << common->pass.strip_level)) {
      TIER_OWN(push)(&carry, 0, x[TIER_RUN - 1]);
      after = slots[tier_prefix_slot(carry.count)];
    }
    if (writes || live < TIER_RUN) TIER_OWN(run_down)(x, TIER_RUN, live, before, after);
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_RUN - 1; i++)
      if (i + 1 == live) after = x[i];
    if (writes && common->job.exclusive && !common->pass.items)
      TIER_OWN(run_shift)(x, TIER_OWN(or_absent)(args, before));
    if (writes) TIER_OWN(put_rows)(common, strip, row, live, x);
    before = TIER_OWN(prefix_of)(after, true);
  }
  return before.value;
}

TIER_KERNEL(TIER_OWN(columns), TIER_OWN(args), args, TIER_GPU_THREADS) {
  const tier_job *job = &args->common.job;
  const tier_column_pass *pass = &args->common.pass;
  int64_t columns = job->segments.columns;
  int64_t thread = (int64_t)tier_block_index(TIER_X) * TIER_GPU_THREADS + tier_thread();
  if (thread >= job->segments.count * pass->strips) return;

  int64_t whole_strips = pass->length >> pass->strip_level;
  TIER_OWN(strip) strip;
  strip.column = thread % columns;
  strip.outer = thread / columns / pass->strips;
  strip.index = job->scan || pass->upward ? thread / columns % pass->strips : whole_strips;
  int64_t top = strip.index << pass->strip_level;
  strip.first = (strip.outer * pass->length + top) * columns + strip.column;
  strip.rows = (int)tier_least(pass->length - top, (int64_t)1 << pass->strip_level);

  TIER_TYPE *totals = (TIER_TYPE *)pass->totals;
  int64_t own = (strip.outer * whole_strips + strip.index) * columns + strip.column;
  TIER_PREFIX before = TIER_OWN(prefix_of)(args->init, job->has_init && !pass->upward);
  if (!pass->upward && strip.index) before = TIER_OWN(prefix_of)(totals[own - columns], true);
  TIER_TYPE last = TIER_OWN(run_strip)(args, strip, before,
                                       !pass->upward && strip.index < whole_strips ? totals[own] : args->absent);

  if (pass->upward)
    totals[own] = last;
  else if (!job->scan && pass->items)
    ((TIER_TYPE *)pass->items)[strip.first + (strip.rows - 1) * columns] = last;
  else if (!job->scan)
    TIER_OWN(put_result)(job, strip.outer * columns + strip.column, last, 0, pass->length);
}
