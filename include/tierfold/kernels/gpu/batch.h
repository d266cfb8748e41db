/* Template: a block reduces or scans many short segments at once, in place in shared memory.
 *
 * Going up leaves at each item the aligned block that it closes within its own segment. At a level
 * whose blocks have 2^k items, at most one ends in each window of 2^k items, and it belongs to the
 * segment that holds the window's first item. So threads take windows, and the work is even
 * whatever the lengths. Going down turns the blocks into prefixes in the same way. */

TIER_DEVICE bool TIER_OWN(sweep_windows)(TIER_OWN(shared) * shared, tier_spacing spacing, int count, int span,
                                         bool down, bool in_word) {
  const tier_tails *tails = &shared->spare.tails;
  bool any = false;
  for (int window = 2 * span * tier_thread(); window < count; window += 2 * span * TIER_GPU_THREADS) {
    tier_tail_word word = tails->words[window >> 5];
    int start = tier_start_in(word, window);
    int ahead = (start + (down ? span : 0) - 1 - window) & (2 * span - 1);
    int item = window + ahead;
    /* The batch's last item is a tail, so a window inside one word needs no other test. */
    bool same_segment = in_word ? !(word.bits >> (window & 31) & ((1U << ahead) - 1))
                                : item < count && tier_start_of(tails, item) == start;
    if (!same_segment || (down && item - span < start)) continue;
    TIER_TYPE *right = shared->items + tier_spaced(spacing, item);
    *right = TIER_COMBINE(shared->items[tier_spaced(spacing, item - span)], *right);
    any = true;
  }
  return any;
}

/* Sweeps one level. Going up, it joins the item `span` before to each that ends an aligned pair of
 * spans; going down, to each that ends the first span of a pair. Returns whether this thread did any. */
TIER_DEVICE bool TIER_OWN(sweep)(TIER_OWN(shared) * shared, tier_spacing spacing, int count, int span, bool down) {
  if (span <= 16) return TIER_OWN(sweep_windows)(shared, spacing, count, span, down, true);
  return TIER_OWN(sweep_windows)(shared, spacing, count, span, down, false);
}

/* Returns how many levels there were. */
TIER_DEVICE int TIER_OWN(batch_up)(TIER_OWN(shared) * shared, tier_spacing spacing, int count) {
  TIER_NO_UNROLL
  for (int level = 0;; level++) {
    if (TIER_OWN(sweep)(shared, spacing, count, 1 << level, false))
      tier_atomic_or_u32(&shared->level_is_used[level], 1);
    tier_block_barrier();
    if (!shared->level_is_used[level]) return level;
  }
}

TIER_DEVICE void TIER_OWN(reduce_inner)(const TIER_OWN(args) * args, TIER_OWN(shared) * shared, tier_spacing spacing,
                                        tier_inner inner) {
  const tier_job *job = &args->common.job;
  const tier_tails *tails = &shared->spare.tails;
  for (int w = tier_thread(); 32 * w < inner.count; w += TIER_GPU_THREADS) {
    for (uint32_t bits = tails->words[w].bits; bits; bits &= bits - 1) {
      tier_piece whole = tier_inner_segment(job, &shared->tile, inner, tails, w, bits);
      TIER_PREFIX prefix = TIER_OWN(prefix_of)(args->init, job->has_init);
      TIER_NO_UNROLL
      for (int done = (int)(whole.begin - inner.begin), end = (int)(whole.end - inner.begin); done < end;) {
        done += 1 << tier_highest_lane((uint32_t)(end - done));
        prefix = TIER_OWN(append)(prefix, shared->items[tier_spaced(spacing, done - 1)]);
      }
      TIER_OWN(put_result)(job, whole.segment, prefix.value, whole.begin, whole.end);
    }
  }
}

TIER_DEVICE void TIER_OWN(scan_inner)(const TIER_OWN(args) * args, TIER_OWN(shared) * shared, tier_spacing spacing,
                                      tier_inner inner, int levels) {
  const tier_job *job = &args->common.job;
  const tier_tails *tails = &shared->spare.tails;
  if (job->has_init) { /* it joins the blocks that start their segment */
    for (int i = tier_thread(); i < inner.count; i += TIER_GPU_THREADS) {
      TIER_TYPE *item = shared->items + tier_spaced(spacing, i);
      if (tier_is_power_of_two(i + 1 - tier_start_of(tails, i))) *item = TIER_COMBINE(args->init, *item);
    }
    tier_block_barrier();
  }
  TIER_NO_UNROLL
  for (int level = levels - 1; level >= 0; level--) {
    TIER_OWN(sweep)(shared, spacing, inner.count, 1 << level, true);
    tier_block_barrier();
  }

  /* An exclusive scan is stored one item later, so a segment's last item makes way for the next one's first. */
  TIER_TYPE empty = job->has_init ? args->init : args->absent;
  for (int i = tier_thread(); (job->exclusive || TIER_OWN(needs_settling)) && i < inner.count; i += TIER_GPU_THREADS) {
    TIER_TYPE *item = shared->items + tier_spaced(spacing, i);
    if (job->exclusive && tier_is_tail(tails, i)) *item = empty;
    if (TIER_OWN(needs_settling))
      *item = TIER_OWN(settled)(job, *item, inner.begin + tier_start_of(tails, i),
                                job->reverse ? inner.begin + tier_end_of(tails, i) : 0);
  }
  /* Each thread stores the items that it has just changed, so no barrier is needed. */
  TIER_OWN(store_tile)(job, inner.begin + job->exclusive, inner.count - job->exclusive, shared->items, spacing);
  if (job->exclusive && tier_thread() == 0) TIER_OWN(put_output)(job, inner.begin, TIER_OWN(settled)(job, empty, 0, 0));
}

TIER_DEVICE void TIER_OWN(run_batch)(const TIER_OWN(args) * args, TIER_OWN(shared) * shared, tier_inner inner) {
  /* The sweeps stride by powers of two, which one unused item in each line of banks spreads out. */
  const tier_spacing spacing = {TIER_OWN(row_level) - (TIER_OWN(padding) > 1), TIER_OWN(padding) > 0};
  const tier_job *job = &args->common.job;
  TIER_OWN(load_tile)(job, inner.begin, inner.count, shared->items, spacing);
  if (tier_thread() <= TIER_MAX_TILE_LEVEL) shared->level_is_used[tier_thread()] = 0;
  tier_find_tails(job, inner, &shared->spare.tails);
  tier_await_copies();
  tier_block_barrier();
  int levels = TIER_OWN(batch_up)(shared, spacing, inner.count);
  if (job->scan)
    TIER_OWN(scan_inner)(args, shared, spacing, inner, levels);
  else
    TIER_OWN(reduce_inner)(args, shared, spacing, inner);
}
