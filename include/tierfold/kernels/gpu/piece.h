/* Template: a block reduces or scans one piece of a segment. The tree has four tiers: items in a
 * run, runs in a thread's row, threads in the block, and pieces in the segment. */

/* Leaves the row's runs as run_up does, so that the last is the row's total. */
TIER_DEVICE void TIER_OWN(row_up)(TIER_TYPE *row, int live, TIER_TYPE *runs) {
  TIER_GPU_UNROLL
  for (int r = 0; r < TIER_ROW / TIER_RUN; r++) {
    TIER_TYPE x[TIER_RUN];
    TIER_OWN(copy_run)(x, row + (ptrdiff_t)r * TIER_RUN, false);
    TIER_OWN(run_up)(x, TIER_RUN, live - r * TIER_RUN);
    runs[r] = x[TIER_RUN - 1];
  }
  TIER_OWN(run_up)(runs, TIER_ROW / TIER_RUN, live / TIER_RUN);
}

/* Replaces the row's items with their prefixes. */
TIER_DEVICE void TIER_OWN(row_down)(const TIER_OWN(args) * args, TIER_TYPE *row, int live, TIER_TYPE *runs,
                                    TIER_PREFIX before, TIER_TYPE after) {
  TIER_OWN(run_down)(runs, TIER_ROW / TIER_RUN, live / TIER_RUN, before, after);
  TIER_GPU_UNROLL
  for (int r = 0; r < TIER_ROW / TIER_RUN; r++) {
    TIER_TYPE x[TIER_RUN];
    TIER_OWN(copy_run)(x, row + (ptrdiff_t)r * TIER_RUN, false);
    TIER_OWN(run_up)(x, TIER_RUN, live - r * TIER_RUN < TIER_RUN ? live - r * TIER_RUN : TIER_RUN - 1);
    TIER_OWN(run_down)(x, TIER_RUN, live - r * TIER_RUN, before, runs[r]);
    if (args->common.job.exclusive) TIER_OWN(run_shift)(x, TIER_RUN, TIER_OWN(or_absent)(args, before));
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_RUN; i++) x[i] = TIER_OWN(output)(x[i]);
    TIER_OWN(copy_run)(x, row + (ptrdiff_t)r * TIER_RUN, true);
    before = TIER_OWN(prefix_of)(runs[r], true);
  }
}

/* Pushes the launch's items, an aligned block, onto a stream's carry. One thread calls it, with
 * the block's total if that covers a row or more. Returns the prefix after the block. */
TIER_DEVICE TIER_TYPE TIER_OWN(push_launch)(const tier_gpu_args *args, TIER_TYPE *row, TIER_TYPE total) {
  int64_t count = args->end - args->begin;
  if (count < TIER_ROW) { /* the rest of the row has room for the tree, a level after a level */
    TIER_NO_UNROLL
    for (int64_t i = 0; i < count - 1; i++) row[count + i] = TIER_COMBINE(row[2 * i], row[2 * i + 1]);
    total = row[2 * count - 2];
  }
  tier_carry carry = args->carry;
  TIER_OWN(push)(&carry, tier_high_bit(count), total);
  return ((const TIER_TYPE *)carry.slots)[tier_prefix_slot(carry.count)];
}

TIER_DEVICE void TIER_OWN(run_piece)(const TIER_OWN(args) * args, TIER_OWN(shared) * shared, tier_piece piece) {
  const tier_job *job = &args->common.job;
  const tier_spacing spacing = {TIER_OWN(row_level), TIER_OWN(padding)};
  const int tile = TIER_TILE;
  int64_t begin = piece.begin + (int64_t)piece.index * tile;
  bool is_last = piece.end - begin <= tile;
  int count = is_last ? (int)(piece.end - begin) : tile;
  TIER_OWN(load_tile)(job, begin, count, shared->items, spacing);
  tier_await_copies();
  tier_block_barrier();

  int first = tier_thread() * TIER_ROW;
  int live = tier_clamp(count - first, 0, TIER_ROW);
  TIER_TYPE *row = shared->items + tier_spaced(spacing, first);
  TIER_TYPE runs[TIER_ROW / TIER_RUN];
  runs[TIER_ROW / TIER_RUN - 1] = args->absent;
  if (live) TIER_OWN(row_up)(row, live, runs);
  tier_block block = tier_block_first(tier_block_of(TIER_GPU_THREADS), count / TIER_ROW);
  TIER_OWN(block_tree) tree = TIER_OWN(block_up)(block, &shared->spare.scratch, runs[TIER_ROW / TIER_RUN - 1]);
  tier_chain chain = {args->common.ledger.totals,
                      shared->tile.tag,
                      (uint32_t)args->common.tiles,
                      (uint32_t)shared->tile.index - piece.index,
                      piece.index,
                      job->scan,
                      count == tile,
                      is_last};
  TIER_OWN(surroundings)
  found = TIER_OWN(look_back)(&chain, &shared->spare.earlier, TIER_OWN(first_prefix)(args), tree.aggregate);

  bool holds_end = is_last && live && first + live == count;
  if (job->scan ? live > 0 : holds_end) {
    TIER_PREFIX before = TIER_OWN(block_down)(block, &tree, found.before.value, found.before.present);
    TIER_TYPE after = found.after;
    if (first + TIER_ROW < tile)
      after = TIER_OWN(block_down_inclusive)(block, &tree, found.before.value, found.before.present);
    bool pushes = holds_end && args->common.carry.slots;
    if (pushes) after = TIER_OWN(push_launch)(&args->common, row, found.closed);
    bool ends_in_row = live < TIER_ROW && !pushes; /* so that its last prefix is not `after` */
    if (job->scan || ends_in_row) TIER_OWN(row_down)(args, row, live, runs, before, after);
    if (pushes && job->scan && !job->exclusive) row[live - 1] = TIER_OWN(output)(after);

    /* A stream's launch is only a part of its segment, which starts at 0. */
    int64_t origin = job->segments.cut == TIER_CUT_NONE ? 0 : piece.begin;
    if (!job->scan && ends_in_row) after = row[live - 1];
    if (!job->scan && job->out.data) TIER_OWN(put_result)(job, piece.segment, after, origin, piece.end);
    TIER_NO_UNROLL
    for (int i = 0; TIER_OWN(needs_settling) && job->scan && i < live; i++)
      row[i] = TIER_OWN(settled)(job, row[i], origin, piece.end);
  }
  if (!job->scan) return;
  tier_block_barrier();
  TIER_OWN(store_tile)(job, begin, count, shared->items, spacing);
}
