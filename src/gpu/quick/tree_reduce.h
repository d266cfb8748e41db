/* Template: the quick reduce for floats. Teams leave the total of each step in shared memory, with no barrier
 * between steps. The block that started last then folds three arrays, each an aligned part of the tree:
 *
 *   [ the totals of whole blocks ][ the steps of its own block, if that is not whole ][ the items after them ] */

typedef struct {
  alignas(TIER_CHUNK) TIER_TYPE steps[TIER_QUICK_MOST_STEPS];
  alignas(TIER_CHUNK) TIER_TYPE others[TIER_QUICK_STEP_BYTES / 2]; /* the blocks' totals, and then the last items */
  TIER_OWN(quick_shared) common;
  tier_ticket early;
} TIER_OWN(tree_shared);

/* The total of one step's items, in all of a team. Each of its loads is a dense 512 bytes. */
TIER_DEVICE TIER_TYPE TIER_OWN(step_total)(const tier_quick_args *args, const char *from) {
  uint32_t words[TIER_QUICK_LOADS * TIER_CHUNK_WORDS];
  tier_read_chunks(words, TIER_QUICK_LOADS, from + (ptrdiff_t)tier_team().rank * TIER_CHUNK,
                   (ptrdiff_t)TIER_QUICK_TEAM * TIER_CHUNK, TIER_OWN(has_narrow_scans));
  TIER_TYPE totals[TIER_QUICK_LOADS] = {0};
  TIER_SWITCH_TYPE(args->form.in_type, TIER_OWN(reduced_types),
                   TIER_OWN(chunk_totals)(&args->form, type, words, TIER_QUICK_LOADS, totals))
  return TIER_OWN(team_total)(totals, TIER_QUICK_LOADS);
}

/* `before`, followed by `count` items of shared memory, of which there are some. It ends with a barrier. */
TIER_OWN_CALL TIER_TYPE TIER_OWN(fold)(TIER_OWN(quick_shared) * shared, TIER_TYPE before, TIER_TYPE *items, int count) {
  TIER_ASSUME_SHARED(shared);
  TIER_ASSUME_SHARED(items);
  int live = count - tier_thread() * TIER_RUN;
  TIER_TYPE x[TIER_RUN] = {0}, after;
  /* A prefix depends on nothing after it, so the tree may run on over whatever lies there. */
  if (live > 0) TIER_OWN(copy_run)(x, items + (ptrdiff_t)tier_thread() * TIER_RUN, false);
  TIER_OWN(run_up)(x, TIER_RUN, TIER_RUN);
  TIER_PREFIX own;
  if (count <= TIER_QUICK_TEAM * TIER_RUN) { /* the first team has them all */
    TIER_OWN(warp_tree) tree;
    TIER_OWN(warp_climb)(tier_team(), x[TIER_RUN - 1], &tree);
    own = TIER_OWN(warp_down)(tier_team(), &tree, before, true);
    after = TIER_OWN(warp_down_inclusive)(tier_team(), &tree, before, true);
  } else {
    tier_block block = tier_block_of(TIER_QUICK_THREADS);
    TIER_OWN(block_tree) tree = TIER_OWN(block_up)(block, &shared->scratch[0], x[TIER_RUN - 1]);
    own = TIER_OWN(block_down)(block, &tree, before, true);
    after = TIER_OWN(block_down_inclusive)(block, &tree, before, true);
  }
  if (live > 0 && live <= TIER_RUN) {
    TIER_OWN(run_down)(x, TIER_RUN, TIER_RUN, own, after);
    shared->after = TIER_OWN(run_item)(x, TIER_RUN, live - 1);
  }
  tier_block_barrier();
  return shared->after;
}

/* Sets the totals of `count` steps. */
TIER_DEVICE void TIER_OWN(take_steps)(const tier_quick_args *args, int64_t first, int count, TIER_TYPE *totals) {
  TIER_NO_UNROLL
  for (int step = tier_team_index(); step < count; step += TIER_QUICK_THREADS / TIER_QUICK_TEAM) {
    TIER_TYPE total = TIER_OWN(step_total)(args, args->in + (first + step) * TIER_QUICK_STEP_BYTES);
    /* With the same lane each time, nvcc would give that lane a loop of its own, and every shuffle would diverge. */
    if (tier_team().rank == step % TIER_QUICK_TEAM) totals[step] = total;
  }
}

TIER_KERNEL_RESIDENT(TIER_OWN(tree_reduce), tier_quick_args, args, TIER_QUICK_THREADS, TIER_TREE_RESIDENT) {
  TIER_SHARED(TIER_OWN(tree_shared), shared, 1);
  TIER_OWN(quick_shared) *common = &shared->common;
  int64_t all_steps = args->count * args->in_size / TIER_QUICK_STEP_BYTES;
  int whole_blocks = args->ledger.control ? (int)(all_steps >> args->level) : 0;
  /* Where all blocks are whole, any can take any share, and need not wait for its ticket to start. */
  uint64_t drawn = tier_draw_ticket(args);
  int index = tier_block_index(TIER_X);
  if (whole_blocks && whole_blocks < tier_grid_size(TIER_X))
    index = (int)tier_share_ticket(drawn, &shared->early).number;
  int64_t first = (int64_t)index << args->level;
  int steps = (int)tier_least(all_steps - first, 1 << args->level);
  TIER_OWN(take_steps)(args, first, steps, shared->steps);
  tier_ticket ticket = tier_share_ticket(drawn, &common->ticket);

  TIER_TYPE total = TIER_NEUTRAL;
  if (index < whole_blocks) total = TIER_OWN(fold)(common, total, shared->steps, steps);
  if (!tier_is_last_ticket(ticket)) {
    if (!tier_thread()) TIER_OWN(post_total)(TIER_OWN(quick_total)(args, index), ticket.epoch + 1, total);
    return;
  }
  TIER_TYPE prefix = TIER_OWN(quick_first)(args);
  if (whole_blocks) {
    total = TIER_OWN(await_block)(args, ticket, tier_thread(), tier_thread() < whole_blocks && tier_thread() != index,
                                  total);
    shared->others[tier_thread()] = total;
    tier_block_barrier();
    prefix = TIER_OWN(fold)(common, prefix, shared->others, whole_blocks);
  }
  if (index >= whole_blocks && steps) prefix = TIER_OWN(fold)(common, prefix, shared->steps, steps);
  int64_t done = all_steps * TIER_QUICK_STEP_BYTES >> tier_low_bit(args->in_size);
  if (done < args->count) {
    TIER_NO_UNROLL
    for (int i = tier_thread(); done + i < args->count; i += TIER_QUICK_THREADS)
      shared->others[i] = TIER_OWN(quick_item)(args, done + i);
    tier_block_barrier();
    prefix = TIER_OWN(fold)(common, prefix, shared->others, (int)(args->count - done));
  }
  if (!tier_thread()) TIER_OWN(quick_put)(args, prefix);
  tier_return_ticket(args, ticket);
}
