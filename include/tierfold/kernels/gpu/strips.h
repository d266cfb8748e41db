/* Template: what a lane of a tile kernel does with its strip, a run at a time. A strip may hold several short lines. */

/* The run of `count` items that starts `start` items into a strip, and `in_line` into its line. */
TIER_DEVICE tier_spot TIER_OWN(spot_of)(const TIER_OWN(stage) * stage, const tier_strip *strip, int start, int in_line,
                                        int count) {
  const tier_spot spot = {strip->offset, (start << stage->column_level) + strip->column, strip->live - in_line, count};
  return spot;
}

/* Writes the result of a whole line or segment, or for a stream, the total of a block. */
TIER_DEVICE void TIER_OWN(end_segment)(const TIER_OWN(args) * own, const tier_piece *piece, int64_t line,
                                       TIER_ITEM total, bool may_be_chunk) {
  const tier_gpu_args *args = &own->common;
  if (may_be_chunk && args->source == TIER_FROM_CHUNK) {
    ((TIER_ITEM *)args->blocks)[TIER_LEVELS + piece->segment] = total;
    return;
  }
  char *result = tier_claim_result(args, line, piece->segment, piece->begin);
  const bool has_total = TIER_OWN(join_init)(own, line, piece->segment, piece->length, &total);
  TIER_OWN(put_result)(own, result, has_total, total, piece->length);
}

/* Returns the strip's total, from runs of 2^level items. `level` is a constant. Where a line is no longer than a strip,
 * it writes the results of a reduce. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_strip)(const TIER_OWN(args) * own, const TIER_OWN(stage) * stage,
                                            const tier_piece *piece, int64_t line, const tier_strip *strip, int level,
                                            bool scans) {
  const tier_gpu_args *args = &own->common;
  const bool has_results = !scans && tier_is_within(stage->line_level, args->strip_level);
  TIER_ITEM total = TIER_OWN(blank)(), counter[TIER_COUNTER_LEVELS];
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_COUNTER_LEVELS; k++) counter[k] = total;
  TIER_NO_UNROLL
  for (int start = 0; start < strip->end; start += 1 << level) {
    const int in_line = scans ? start : tier_low_bits(start, stage->line_level);
    const tier_spot spot = TIER_OWN(spot_of)(stage, strip, start, in_line, 1 << level);
    if (spot.live <= 0) continue;
    const TIER_ITEM more =
        TIER_OWN(load_total)(stage, spot, strip->place + (args->job.reverse ? -in_line : in_line), scans);
    total = TIER_OWN(add_run)(total, more, counter, TIER_OWN(strip_level) - level, in_line >> level);
    if (has_results && spot.live <= spot.count)
      TIER_OWN(end_segment)(own, piece, line + (start >> stage->line_level << stage->column_level), total, false);
  }
  return total;
}

/* The blocks on the left of a strip, nearest first: those of its tile, and then a list in shared memory. */
typedef struct {
  TIER_ITEM near[TIER_WARP_LEVEL + 2];
  int near_bits; /* the levels of those that count */
  const TIER_ITEM *listed;
  int count;
} TIER_OWN(lefts);

/* Joins all the blocks to each item. `plain` is a constant. A trip to shared memory queues behind other blocks'
 * traffic, so each listed block is fetched while the last is joined. */
TIER_DEVICE void TIER_OWN(extend_by_all)(const TIER_OWN(lefts) * lefts, int column_level, TIER_ITEM *y, int count,
                                         int live, bool plain) {
  TIER_ITEM next = lefts->count ? *lefts->listed : y[0];
  TIER_GPU_UNROLL
  for (int level = 0; level < TIER_WARP_LEVEL + TIER_OWN(warps_level); level++)
    if (lefts->near_bits >> level & 1) TIER_OWN(join_each)(lefts->near[level], y, count, live, plain);
  TIER_NO_UNROLL
  for (int i = 1; i <= lefts->count; i++) {
    const TIER_ITEM left = next;
    if (i < lefts->count) next = lefts->listed[i << column_level];
    TIER_OWN(join_each)(left, y, count, live, plain);
  }
}

/* Gives the nearest block, if there is any, and drops it. */
TIER_DEVICE bool TIER_OWN(take_nearest)(TIER_OWN(lefts) * lefts, int column_level, TIER_ITEM *nearest) {
  if (lefts->near_bits) {
    TIER_GPU_UNROLL
    for (int level = TIER_WARP_LEVEL + TIER_OWN(warps_level) - 1; level >= 0; level--)
      if (lefts->near_bits >> level & 1) *nearest = lefts->near[level];
    lefts->near_bits &= lefts->near_bits - 1;
  } else if (lefts->count) {
    *nearest = *lefts->listed;
    lefts->listed += 1 << column_level;
    lefts->count--;
  } else {
    return false;
  }
  return true;
}

TIER_DEVICE bool TIER_OWN(are_all_plain)(const TIER_OWN(lefts) * lefts, int column_level, TIER_ITEM first) {
  bool plain = TIER_OWN(are_plain)(first, &first, 1);
  TIER_GPU_UNROLL
  for (int level = 0; level < TIER_WARP_LEVEL + TIER_OWN(warps_level); level++)
    plain &= !(lefts->near_bits >> level & 1) | TIER_OWN(are_plain)(first, &lefts->near[level], 1);
  TIER_NO_UNROLL
  for (int i = 0; plain && i < lefts->count; i++)
    plain = TIER_OWN(are_plain)(first, &lefts->listed[i << column_level], 1);
  return plain;
}

/* Turns run number `nth` of a strip into its prefixes. `plain` is a constant. */
TIER_DEVICE void TIER_OWN(finish_run)(const TIER_OWN(stage) * stage, const TIER_OWN(lefts) * lefts, TIER_ITEM *counter,
                                      int nth, TIER_ITEM *y, int live, bool plain) {
  enum { COUNT = TIER_OWN(long_run) };
  TIER_OWN(scan_levels)(y, COUNT, live, 1 << stage->line_level, plain);
  TIER_OWN(count_run)(counter, TIER_OWN(strip_level) - TIER_OWN(long_run_level), nth, y, COUNT, live, plain);
  TIER_OWN(extend_by_all)(lefts, stage->column_level, y, COUNT, live, plain);
}

/* Replaces the strip's inputs with its outputs. The whole warp calls it. */
TIER_DEVICE void TIER_OWN(scan_strip)(const TIER_OWN(args) * own, const TIER_OWN(stage) * stage,
                                      const tier_strip *strip, const TIER_OWN(lefts) * lefts) {
  enum { COUNT = TIER_OWN(long_run) };
  const tier_gpu_args *args = &own->common;
  const tier_job *job = &args->job;
  TIER_ITEM prefix = TIER_OWN(blank)(), counter[TIER_COUNTER_LEVELS];
  TIER_GPU_UNROLL
  for (int level = 0; level < TIER_COUNTER_LEVELS; level++) counter[level] = prefix;
  TIER_OWN(lefts) rest = *lefts;
  const bool has_prefix = (TIER_OWN(regroups) || job->exclusive) && strip->end > 0 &&
                          TIER_OWN(take_nearest)(&rest, stage->column_level, &prefix);
  if (has_prefix) TIER_OWN(extend_by_all)(&rest, stage->column_level, &prefix, 1, 1, false);
  const TIER_OWN(output) first =
      has_prefix && job->exclusive ? TIER_OWN(output_of)(&job->form, prefix, 0) : TIER_OWN(empty)(own);
  TIER_OWN(output) before = first;
  TIER_ITEM last = prefix; /* the output before a run, or where grouping matters, the line's first item */
  bool plain = true;
  /* Among columns, outputs of another size cover other lanes' inputs, so the lanes keep in step. */
  const bool keeps_step = stage->lie == TIER_COLUMNS && job->in.size != job->out.size;
  TIER_NO_UNROLL
  for (int start = 0; start < (keeps_step ? 1 << args->strip_level : strip->end); start += COUNT) {
    const int in_line = tier_low_bits(start, stage->line_level);
    const tier_spot spot = TIER_OWN(spot_of)(stage, strip, start, in_line, COUNT);
    const bool is_live = TIER_OWN(pads) || (start < strip->end && spot.live > 0);
    TIER_ITEM y[COUNT] TIER_UNSET;
    if (is_live) TIER_OWN(load_run)(stage, spot, strip->place + (job->reverse ? -in_line : in_line), y);
    if (keeps_step) tier_meet_warp();
    if (!is_live) continue;
    if (TIER_OWN(regroups)) {
      TIER_OWN(scan_levels)(y, COUNT, spot.live, 1 << stage->line_level, false);
      if (in_line || has_prefix) TIER_OWN(join_each)(in_line ? last : prefix, y, COUNT, spot.live, false);
      last = y[COUNT - 1];
    } else {
      if (!in_line) last = y[0], plain = TIER_OWN(are_all_plain)(lefts, stage->column_level, last);
      plain &= TIER_OWN(are_plain)(last, y, COUNT);
      if (TIER_MOSTLY(plain))
        TIER_OWN(finish_run)(stage, lefts, counter, in_line >> TIER_OWN(long_run_level), y, spot.live, true);
      else
        TIER_OWN(finish_run)(stage, lefts, counter, in_line >> TIER_OWN(long_run_level), y, spot.live, false);
    }
    if (!in_line) before = first;
    TIER_OWN(store_run)(stage, spot, y, &before);
  }
}
