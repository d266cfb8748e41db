/* Template: what a lane of a tile kernel does with its strip, a run at a time. A strip may hold several short lines. */

/* The run that starts `start` items into a strip, and `in_line` into its line. */
TIER_DEVICE tier_spot TIER_OWN(spot_of)(const TIER_OWN(stage) * stage, const tier_strip *strip, int start, int in_line) {
  const tier_spot spot = {strip->offset, (start << stage->column_level) + strip->column, strip->live - in_line};
  return spot;
}

/* Writes the result of a whole line or segment, or for a stream, the total of a block. */
TIER_DEVICE void TIER_OWN(end_segment)(const TIER_OWN(args) * own, const tier_piece *piece, int64_t line,
 TIER_ITEM total, bool may_be_chunk) {
  const tier_gpu_args *args = &own->common;
  if (may_be_chunk && args->source == TIER_FROM_CHUNK)
    ((TIER_ITEM *)args->blocks)[TIER_LEVELS + piece->segment] = total;
  else
    TIER_OWN(put_result)(own, tier_claim_result(&args->job, line, piece->segment, piece->begin), total, piece->length);
}

/* Returns the strip's total. Where a line is no longer than a strip, it writes the results of a reduce. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_strip)(const TIER_OWN(args) * own, const TIER_OWN(stage) * stage,
                                            const tier_piece *piece, int64_t line, const tier_strip *strip, bool scans) {
  const tier_gpu_args *args = &own->common;
  const bool has_results = !scans && args->line_level <= args->strip_level;
  TIER_ITEM total = TIER_OWN(blank)(), counter[TIER_OWN(counter_levels)];
  TIER_GPU_UNROLL
  for (int level = 0; level < TIER_OWN(counter_levels); level++) counter[level] = total;
  TIER_NO_UNROLL
  for (int start = 0; start < strip->end; start += TIER_OWN(run)) {
    const int in_line = scans ? start : tier_low_bits(start, args->line_level);
    const tier_spot spot = TIER_OWN(spot_of)(stage, strip, start, in_line);
    if (spot.live <= 0) continue;
    TIER_ITEM more = TIER_OWN(load_total)(stage, spot, strip->place + (args->job.reverse ? -in_line : in_line));
    bool plain = false;
    if (!TIER_OWN(regroups))
      TIER_OWN(count_run)(counter, TIER_OWN(counter_levels), in_line >> TIER_OWN(run_level), &more, 1, 1, &plain);
    total = TIER_OWN(regroups) && in_line ? TIER_OWN(join)(total, more) : more;
    if (has_results && spot.live <= TIER_OWN(run))
      TIER_OWN(end_segment)(own, piece, line + (start >> args->line_level << stage->column_level), total, false);
  }
  return total;
}

/* The blocks on the left of a strip, nearest first: those in its warp's share, other warps', and then a list. */
typedef struct {
  TIER_ITEM near[TIER_WARP_LEVEL + 1];
  int near_bits;          /* the levels of those that count */
  const TIER_ITEM *warps; /* of this column and line: entry w has the largest block that warp w closes */
  int warp;
  const TIER_ITEM *listed;
  int count;
} TIER_OWN(lefts);

TIER_DEVICE void TIER_OWN(extend_by_all)(const TIER_OWN(lefts) * lefts, int column_level, TIER_ITEM *y, int count,
                                         int live, bool plain) {
  TIER_GPU_UNROLL
  for (int level = 0; level < TIER_WARP_LEVEL + TIER_OWN(parks); level++)
    if (lefts->near_bits >> level & 1) TIER_OWN(extend)(lefts->near[level], y, count, live, &plain);
  TIER_NO_UNROLL
  for (int warp = lefts->warp; warp; warp &= warp - 1)
    TIER_OWN(extend)(lefts->warps[(warp - 1) << column_level], y, count, live, &plain);
  TIER_NO_UNROLL
  for (int i = 0; i < lefts->count; i++) TIER_OWN(extend)(lefts->listed[i << column_level], y, count, live, &plain);
}

/* The prefix before a strip, if there is anything on its left: the nearest block, and all the others joined to that. */
TIER_DEVICE bool TIER_OWN(find_prefix)(TIER_OWN(lefts) lefts, int column_level, TIER_ITEM *prefix) {
  if (lefts.near_bits) {
    TIER_GPU_UNROLL
    for (int level = TIER_WARP_LEVEL - 1 + TIER_OWN(parks); level >= 0; level--)
      if (lefts.near_bits >> level & 1) *prefix = lefts.near[level];
    lefts.near_bits &= lefts.near_bits - 1;
  } else if (lefts.warp) {
    *prefix = lefts.warps[(lefts.warp - 1) << column_level];
    lefts.warp &= lefts.warp - 1;
  } else if (lefts.count) {
    *prefix = *lefts.listed;
    lefts.listed += 1 << column_level;
    lefts.count--;
  } else {
    return false;
  }
  TIER_OWN(extend_by_all)(&lefts, column_level, prefix, 1, 1, false);
  return true;
}

/* Replaces the strip's inputs with its outputs. The whole warp calls it. */
TIER_DEVICE void TIER_OWN(scan_strip)(const TIER_OWN(args) * own, const TIER_OWN(stage) * stage, const tier_strip *strip,
                                      const TIER_OWN(lefts) * lefts) {
  const tier_gpu_args *args = &own->common;
  const tier_job *job = &args->job;
  TIER_ITEM prefix = TIER_OWN(blank)(), counter[TIER_OWN(counter_levels)];
  TIER_GPU_UNROLL
  for (int level = 0; level < TIER_OWN(counter_levels); level++) counter[level] = prefix;
  const bool has_prefix = (TIER_OWN(regroups) || job->exclusive) && strip->end > 0 &&
                          TIER_OWN(find_prefix)(*lefts, stage->column_level, &prefix);
  TIER_OWN(output) first = TIER_OWN(empty)(own);
  if (has_prefix && job->exclusive) first = TIER_OWN(output_of)(job, prefix, 0);
  TIER_OWN(output) before = first;
  TIER_ITEM last = prefix;
  /* Among columns, outputs of another size cover other lanes' inputs, so the lanes keep in step. */
  const bool keeps_step = stage->lie == TIER_COLUMNS && job->in.size != job->out.size;
  TIER_NO_UNROLL
  for (int start = 0; start < (keeps_step ? 1 << args->strip_level : strip->end); start += TIER_OWN(run)) {
    const int in_line = tier_low_bits(start, args->line_level);
    const tier_spot spot = TIER_OWN(spot_of)(stage, strip, start, in_line);
    const bool is_live = start < strip->end && spot.live > 0;
    TIER_ITEM y[TIER_OWN(run)];
    if (is_live) TIER_OWN(load_run)(stage, spot, strip->place + (job->reverse ? -in_line : in_line), y);
    if (keeps_step) tier_meet_warp();
    if (!is_live) continue;
    if (!in_line) before = first, last = prefix;
    if (TIER_OWN(regroups)) {
      if (in_line || has_prefix) y[0] = TIER_OWN(join)(last, y[0]);
      TIER_GPU_UNROLL
      for (int i = 1; i < TIER_OWN(run); i++)
        if (TIER_OWN(pads) || i < spot.live) y[i] = TIER_OWN(join)(y[i - 1], y[i]);
      last = y[TIER_OWN(run) - 1];
    } else {
      bool plain = TIER_OWN(scan_run)(y, TIER_OWN(run), spot.live);
      TIER_OWN(count_run)(counter, TIER_OWN(counter_levels), in_line >> TIER_OWN(run_level), y, TIER_OWN(run), spot.live, &plain);
      TIER_OWN(extend_by_all)(lefts, stage->column_level, y, TIER_OWN(run), spot.live, plain);
    }
    TIER_OWN(store_run)(stage, spot, y, &before);
  }
}
