/* Template: a pass over the caller's columns, in place of that of kernels/gpu/columns.h. A thread takes a strip of a
 * panel, TIER_PANEL_BYTES of neighbouring columns, and so has as many bytes in flight whatever their type. */

enum {
  TIER_OWN(direct_column_types) =
      TIER_OWN(scanned_types) & (TIER_NARROW_FLOATS | 1 << TIER_F32 | TIER_IS(sum_u32) << TIER_I32)
};

/* For each column of each thread's panel, a binary counter of runs of rows. */
typedef struct {
  TIER_TYPE blocks[TIER_OWN(rows_level) + TIER_STRIP_RUNS_LEVEL - TIER_PANEL_ROWS_LEVEL + 1][TIER_WIDEST_PANEL]
                  [TIER_GPU_THREADS];
} TIER_OWN(panel_counters);

TIER_DEVICE void TIER_OWN(count_panel)(const tier_form *form, int type, TIER_OWN(panel_counters) * counters,
                                       const tier_panel *panel, int run) {
  const int width = TIER_PANEL_BYTES / tier_size_of(type);
  TIER_TYPE totals[TIER_WIDEST_PANEL];
  TIER_GPU_UNROLL
  for (int c = 0; c < width; c++) totals[c] = TIER_OWN(packed_total)(form, type, panel->columns[c], TIER_PANEL_ROWS, 0);
  int level = 0;
  TIER_NO_UNROLL
  for (; run >> level & 1; level++) {
    TIER_GPU_UNROLL
    for (int c = 0; c < width; c++) totals[c] = TIER_COMBINE(counters->blocks[level][c][tier_thread()], totals[c]);
  }
  TIER_GPU_UNROLL
  for (int c = 0; c < width; c++) counters->blocks[level][c][tier_thread()] = totals[c];
}

/* Sets the prefixes after so many runs, from those before the strip. */
TIER_DEVICE void TIER_OWN(after_runs)(const TIER_OWN(panel_counters) * counters, int width, const TIER_TYPE *first,
                                      uint32_t runs, TIER_TYPE *after) {
  TIER_GPU_UNROLL
  for (int c = 0; c < width; c++) after[c] = first[c];
  TIER_NO_UNROLL
  while (runs) {
    const int level = tier_highest_lane(runs);
    TIER_GPU_UNROLL
    for (int c = 0; c < width; c++) after[c] = TIER_COMBINE(after[c], counters->blocks[level][c][tier_thread()]);
    runs ^= 1U << level;
  }
}

/* A pass that writes no outputs on its way leaves each column's last prefix in its lowest block. */
TIER_DEVICE void TIER_OWN(run_panel)(const TIER_OWN(args) * args, int type, TIER_OWN(panel_counters) * counters,
                                     tier_column_strip strip) {
  const tier_job *job = &args->common.job;
  const bool upward = args->common.pass.upward, writes = job->scan && !upward;
  const int size = tier_size_of(type), width = TIER_PANEL_BYTES / size;
  const int64_t stride = job->segments.columns * size;
  const TIER_TYPE *totals = (const TIER_TYPE *)args->common.pass.totals + strip.total;
  TIER_TYPE first[TIER_WIDEST_PANEL], before[TIER_WIDEST_PANEL], after[TIER_WIDEST_PANEL];
  const TIER_TYPE start = job->has_init && !upward ? args->init : TIER_NEUTRAL;
  TIER_GPU_UNROLL
  for (int c = 0; c < width; c++)
    first[c] = before[c] = strip.top && !upward ? totals[c - job->segments.columns] : start;

  tier_panel panel = {{{0}}};
  TIER_NO_UNROLL
  for (int64_t run = 0, at = strip.first * size;; run++, at += TIER_PANEL_ROWS * stride) {
    const int left = strip.rows - (int)run * TIER_PANEL_ROWS;
    tier_read_panel(&panel, size, job->in.data + at, stride, left);
    if (left >= TIER_PANEL_ROWS) TIER_OWN(count_panel)(&job->form, type, counters, &panel, (int)run);
    if (!writes && left > TIER_PANEL_ROWS) continue;
    TIER_OWN(after_runs)(counters, width, first, (uint32_t)run + (left >= TIER_PANEL_ROWS), after);
    if (!writes) break;
    TIER_GPU_UNROLL
    for (int c = 0; c < width; c++) {
      if (left == TIER_PANEL_ROWS && strip.is_whole) after[c] = totals[c];
      const TIER_OWN(around) around = {before[c], after[c], run || strip.top ? before[c] : args->init};
      TIER_OWN(scan_packed)(&job->form, type, panel.columns[c], TIER_PANEL_ROWS, around, job->exclusive);
      before[c] = after[c];
    }
    tier_write_panel(&panel, size, job->out.data + at, stride, left);
    if (left <= TIER_PANEL_ROWS) return;
  }
  const int ragged = (strip.rows & (TIER_PANEL_ROWS - 1)) * size;
  TIER_GPU_UNROLL
  for (int c = 0; c < width; c++)
    counters->blocks[0][c][tier_thread()] =
        TIER_OWN(append_bytes)(&job->form, type, after[c], panel.columns[c], ragged, TIER_PANEL_ROWS * size);
}

TIER_KERNEL_RESIDENT(TIER_OWN(direct_columns), TIER_OWN(args), args, TIER_GPU_THREADS, TIER_RESIDENT_PANELS) {
  TIER_SHARED(TIER_OWN(panel_counters), counters, 1);
  const tier_job *job = &args->common.job;
  const tier_column_pass *pass = &args->common.pass;
  const int width = TIER_PANEL_BYTES >> tier_low_bit(job->in.size);
  const int64_t number = ((int64_t)tier_block_index(TIER_X) * TIER_GPU_THREADS + tier_thread()) * width;
  if (number >= job->segments.count * pass->strips) return;
  const tier_column_strip strip = tier_find_strip(&args->common, number);
  TIER_SWITCH_TYPE(job->form.in_type, TIER_OWN(direct_column_types), TIER_OWN(run_panel)(args, type, counters, strip))
  if (job->scan && !pass->upward) return;
  TIER_NO_UNROLL
  for (int c = 0; c < width; c++) {
    const TIER_TYPE last = counters->blocks[0][c][tier_thread()];
    if (pass->upward)
      ((TIER_TYPE *)pass->totals)[number + c] = last;
    else
      TIER_OWN(put_result)(job, number + c, last, 0, pass->length);
  }
}
