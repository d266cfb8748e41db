/* Template: a block reduces or scans many short segments at once, in place in shared memory.
 *
 * The tree goes in stages, each of which joins a run of blocks into one, and leaves it at the item
 * that closes it. Runs are aligned to their segment's start, so one that spans 2^k items holds exactly
 * one multiple of 2^k. Threads take those multiples, and the work is even whatever the lengths.
 * What is left of a segment, one block for each set bit of its length, is its spine, and one thread's.
 *
 *   up      whole runs, stage by stage     [ 8 ][ 8 ][ 8 ] . . . . .
 *   spine   16, 8, 4 and 1 items           [--------][---][-------]|
 *   down    whole runs again, in a scan */

TIER_DEVICE TIER_TYPE *TIER_OWN(batch_item)(TIER_OWN(shared) * shared, int item) {
  return shared->items + tier_spaced(TIER_OWN(batch_spacing)(), item);
}

/* The block of 2^level items that is number `index` from item `first`. */
TIER_DEVICE TIER_TYPE *TIER_OWN(batch_block)(TIER_OWN(shared) * shared, int first, int level, int index) {
  return TIER_OWN(batch_item)(shared, first - 1 + ((index + 1) << level));
}

/* Takes the whole runs of blocks of 2^level items: up to their totals, or down to all their prefixes
 * but the last, which a higher stage has made. Returns whether this thread had any. */
TIER_DEVICE bool TIER_OWN(batch_stage)(const TIER_OWN(args) * args, TIER_OWN(shared) * shared, int count, int level,
                                       bool down) {
  const int span = TIER_RADIX << level, blocks = TIER_RADIX - down;
  bool any = false;
  TIER_NO_UNROLL
  for (int multiple = span * tier_thread(); multiple < count; multiple += span * TIER_GPU_THREADS) {
    int start, first = tier_run_around(&shared->spare.tails, count, multiple, span, &start);
    if (first < 0) continue;
    any = true;
    TIER_TYPE x[TIER_RADIX];
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_RADIX; i++) x[i] = i < blocks ? *TIER_OWN(batch_block)(shared, first, level, i) : x[0];
    TIER_OWN(run_up)(x, TIER_RADIX, blocks);
    if (!down) {
      *TIER_OWN(batch_block)(shared, first, level, TIER_RADIX - 1) = x[TIER_RADIX - 1];
      continue;
    }
    TIER_PREFIX before = TIER_OWN(prefix_of)(args->init, args->common.job.has_init);
    if (first > start) before = TIER_OWN(prefix_of)(*TIER_OWN(batch_item)(shared, first - 1), true);
    TIER_OWN(run_down)(x, TIER_RADIX, blocks, before, x[0]);
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_RADIX - 1; i++) *TIER_OWN(batch_block)(shared, first, level, i) = TIER_OWN(output)(x[i]);
  }
  return any;
}

/* The last items of a segment, which are less than a run. Taking them at once keeps the lanes of a wave together. */
TIER_DEVICE TIER_TYPE TIER_OWN(batch_end)(const TIER_OWN(args) * args, TIER_OWN(shared) * shared, int first, int live,
                                          TIER_PREFIX before) {
  const tier_spacing spacing = TIER_OWN(batch_spacing)();
  const int unpadded = (~first & ((1 << spacing.level) - 1)) + 1;
  TIER_TYPE x[TIER_RADIX], *at = TIER_OWN(batch_item)(shared, first), *past = at + spacing.padding;
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_RADIX; i++)
    x[i] = !i || (i < live && i < TIER_RADIX - 1) ? (i < unpadded ? at : past)[i] : x[0];
  TIER_OWN(run_up)(x, TIER_RADIX, live);
  TIER_OWN(run_down)(x, TIER_RADIX, live, before, x[0]);
  if (!args->common.job.scan) return TIER_OWN(run_item)(x, TIER_RADIX - 1, live - 1);
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_RADIX - 1; i++)
    if (i < live) (i < unpadded ? at : past)[i] = TIER_OWN(output)(x[i]);
  return x[0];
}

/* A reduce gets the total of the segment [start, end). A scan leaves the prefixes along its spine. */
TIER_DEVICE TIER_TYPE TIER_OWN(batch_spine)(const TIER_OWN(args) * args, TIER_OWN(shared) * shared, int start,
                                            int end) {
  enum { MOST = TIER_RADIX / 2 };
  TIER_PREFIX prefix = TIER_OWN(prefix_of)(args->init, args->common.job.has_init);
  TIER_NO_UNROLL
  while (end - start >= TIER_RADIX) {
    unsigned bit = (unsigned)tier_highest_lane((uint32_t)(end - start));
    int level = (int)(bit / TIER_OWN(radix_level) * TIER_OWN(radix_level));
    int live = 1 << (bit - (unsigned)level);
    TIER_TYPE x[MOST];
    TIER_GPU_UNROLL
    for (int i = 0; i < MOST; i++) x[i] = !i || i < live ? *TIER_OWN(batch_block)(shared, start, level, i) : x[0];
    TIER_OWN(run_up)(x, MOST, live);
    TIER_PREFIX before = prefix;
    prefix = TIER_OWN(append)(before, TIER_OWN(run_item)(x, MOST, live - 1));
    if (args->common.job.scan) {
      TIER_OWN(run_down)(x, MOST, live, before, prefix.value);
      TIER_GPU_UNROLL
      for (int i = 0; i < MOST; i++)
        if (i < live) *TIER_OWN(batch_block)(shared, start, level, i) = TIER_OWN(output)(x[i]);
    }
    start += 1 << bit;
  }
  return start < end ? TIER_OWN(batch_end)(args, shared, start, end - start, prefix) : prefix.value;
}

/* An exclusive scan is stored one item later, so a segment's last item makes way for the next one's first. */
TIER_DEVICE void TIER_OWN(batch_spines)(const TIER_OWN(args) * args, TIER_OWN(shared) * shared, tier_inner inner,
                                        TIER_TYPE empty) {
  const tier_job *job = &args->common.job;
  TIER_NO_UNROLL
  for (tier_walk walk = tier_start_walk(job, inner, &shared->spare.tails); tier_walk_on(&walk, &shared->spare.tails);) {
    if (walk.start == walk.end) continue;
    TIER_TYPE total = TIER_OWN(batch_spine)(args, shared, walk.start, walk.end);
    if (job->exclusive) *TIER_OWN(batch_item)(shared, walk.end - 1) = TIER_OWN(output)(empty);
    if (!job->scan) TIER_OWN(put_result)
    (job, tier_walked_segment(job, inner, &walk), total, inner.begin + walk.start, inner.begin + walk.end);
  }
}

/* Items that need settling never move as bytes, so each thread goes on to store those that it changes here. */
TIER_DEVICE void TIER_OWN(batch_settle)(const tier_job *job, TIER_OWN(shared) * shared, tier_inner inner) {
  const tier_tails *tails = &shared->spare.tails;
  for (int i = tier_thread(); i < inner.count; i += TIER_GPU_THREADS)
    *TIER_OWN(batch_item)(shared, i) =
        TIER_OWN(settled)(job, *TIER_OWN(batch_item)(shared, i), inner.begin + tier_start_of(tails, i),
                          job->reverse ? inner.begin + tier_end_of(tails, i) : 0);
}

TIER_DEVICE void TIER_OWN(run_batch)(const TIER_OWN(args) * args, TIER_OWN(shared) * shared, tier_inner inner) {
  const tier_job *job = &args->common.job;
  TIER_OWN(load_tile)(job, inner.begin, inner.count, shared->items, TIER_OWN(batch_spacing)());
  if (tier_thread() <= TIER_MAX_TILE_LEVEL) shared->level_is_used[tier_thread()] = 0;
  tier_find_tails(&args->common, inner, &shared->spare.tails);
  tier_await_copies();
  tier_block_barrier();

  int level = 0;
  TIER_NO_UNROLL
  for (; TIER_RADIX << level <= inner.count; level += TIER_OWN(radix_level)) {
    if (TIER_OWN(batch_stage)(args, shared, inner.count, level, false))
      tier_atomic_or_u32(&shared->level_is_used[level], 1);
    tier_block_barrier();
    if (!shared->level_is_used[level]) break;
  }
  TIER_TYPE empty = job->has_init ? args->init : args->absent;
  TIER_OWN(batch_spines)(args, shared, inner, empty);
  if (!job->scan) return;
  tier_block_barrier();
  TIER_NO_UNROLL
  while ((level -= TIER_OWN(radix_level)) >= 0) {
    TIER_OWN(batch_stage)(args, shared, inner.count, level, true);
    tier_block_barrier();
  }

  if (TIER_OWN(needs_settling)) TIER_OWN(batch_settle)(job, shared, inner);
  TIER_OWN(store_tile)
  (job, inner.begin + job->exclusive, inner.count - job->exclusive, shared->items, TIER_OWN(batch_spacing)());
  if (job->exclusive && tier_thread() == 0) TIER_OWN(put_output)(job, inner.begin, TIER_OWN(settled)(job, empty, 0, 0));
}
