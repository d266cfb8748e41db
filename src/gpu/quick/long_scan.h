/* Template: the quick scan for long vectors. A tile spends most of its life waiting for its prefix, so the speed
 * depends on how many bytes a multiprocessor can hold meanwhile. Each block therefore holds two halves: one in shared
 * memory, as a row for each thread, and one parked in registers. They change places to be worked on. */

enum { TIER_OWN(runs_in_row) = TIER_ROW_CHUNKS / TIER_OWN(run_chunks) };

typedef struct {
  tier_chunk rows[TIER_GPU_THREADS][TIER_ROW_CHUNKS + 1];
  TIER_TYPE runs[2][TIER_OWN(runs_in_row)][TIER_GPU_THREADS]; /* each half's totals, and then prefixes */
  TIER_OWN(block_scratch) scratch;
  TIER_OWN(earlier) earlier;
  tier_ticket ticket;
} TIER_OWN(long_shared);

TIER_DEVICE void TIER_OWN(total_runs)(TIER_OWN(long_shared) * shared, const tier_form *form, int type, int half) {
  const int at_once = tier_runs_at_once(type, false);
  TIER_NO_UNROLL
  for (int r = 0; r < TIER_OWN(runs_in_row); r += at_once) {
    TIER_TYPE totals[TIER_MOST_RUNS_AT_ONCE];
    TIER_GPU_UNROLL
    for (int i = 0; i < at_once; i++) {
      uint32_t words[TIER_OWN(run_words)];
      tier_open_chunks(words, &shared->rows[tier_thread()][(ptrdiff_t)(r + i) * TIER_OWN(run_chunks)],
                       TIER_OWN(run_chunks));
      totals[i] = TIER_OWN(packed_total)(form, type, words, (int)sizeof words / tier_size_of(type), 0);
    }
    TIER_GPU_UNROLL
    for (int i = 0; i < at_once; i++) shared->runs[half][r + i][tier_thread()] = totals[i];
  }
}

TIER_DEVICE void TIER_OWN(scan_runs)(TIER_OWN(long_shared) * shared, const tier_form *form, int type, int half,
                                     TIER_OWN(around) around, bool exclusive) {
  const int at_once = tier_runs_at_once(type, true), count = 4 * TIER_OWN(run_words) / tier_size_of(type);
  TIER_NO_UNROLL
  for (int r = 0; r < TIER_OWN(runs_in_row); r += at_once) {
    tier_chunk *first = &shared->rows[tier_thread()][(ptrdiff_t)r * TIER_OWN(run_chunks)];
    uint32_t words[TIER_MOST_RUNS_AT_ONCE * TIER_OWN(run_words)];
    tier_open_chunks(words, first, at_once * TIER_OWN(run_chunks));
    TIER_GPU_UNROLL
    for (ptrdiff_t i = 0; i < at_once; i++) {
      around.after = shared->runs[half][r + i][tier_thread()];
      TIER_OWN(scan_packed)(form, type, words + i * TIER_OWN(run_words), count, around, exclusive);
      around.before = around.first = around.after;
    }
    tier_close_chunks(first, words, at_once * TIER_OWN(run_chunks));
  }
}

/* The trees over a half's run totals: that of this thread's in `runs`, and that of the block. */
TIER_DEVICE TIER_OWN(block_tree) TIER_OWN(half_up)(TIER_OWN(long_shared) * shared, int half, TIER_TYPE *runs) {
  TIER_GPU_UNROLL
  for (int r = 0; r < TIER_OWN(runs_in_row); r++) runs[r] = shared->runs[half][r][tier_thread()];
  TIER_OWN(run_up)(runs, TIER_OWN(runs_in_row), TIER_OWN(runs_in_row));
  return TIER_OWN(block_up)(tier_block_of(TIER_GPU_THREADS), &shared->scratch, runs[TIER_OWN(runs_in_row) - 1]);
}

/* The next two are calls, so that their code exists once. Both work on the half that is in shared memory. */

TIER_OWN_CALL TIER_TYPE TIER_OWN(half_total)(TIER_OWN(long_shared) * shared, tier_form form, int half) {
  TIER_ASSUME_SHARED(shared);
  tier_block_barrier();
  TIER_SWITCH_TYPE(form.in_type, TIER_OWN(scanned_types), TIER_OWN(total_runs)(shared, &form, type, half))
  TIER_TYPE runs[TIER_OWN(runs_in_row)];
  return TIER_OWN(half_up)(shared, half, runs).aggregate;
}

TIER_OWN_CALL void TIER_OWN(half_scan)(TIER_OWN(long_shared) * shared, tier_form form, int half,
                                       TIER_OWN(around) around, bool exclusive) {
  TIER_ASSUME_SHARED(shared);
  TIER_TYPE runs[TIER_OWN(runs_in_row)];
  TIER_OWN(block_tree) tree = TIER_OWN(half_up)(shared, half, runs);
  tier_block block = tier_block_of(TIER_GPU_THREADS);
  if (tier_thread() < TIER_GPU_THREADS - 1)
    around.after = TIER_OWN(block_down_inclusive)(block, &tree, around.before, true);
  TIER_PREFIX own = TIER_OWN(block_down)(block, &tree, around.before, true);
  TIER_OWN(run_down)(runs, TIER_OWN(runs_in_row), TIER_OWN(runs_in_row), own, around.after);
  TIER_GPU_UNROLL
  for (int r = 0; r < TIER_OWN(runs_in_row); r++) shared->runs[half][r][tier_thread()] = runs[r];

  around.before = own.value;
  if (tier_thread()) around.first = own.value;
  TIER_SWITCH_TYPE(form.in_type, TIER_OWN(scanned_types),
                   TIER_OWN(scan_runs)(shared, &form, type, half, around, exclusive))
  tier_block_barrier();
}

TIER_KERNEL_RESIDENT(TIER_OWN(long_scan), tier_quick_args, args, TIER_GPU_THREADS, TIER_LONG_RESIDENT) {
  TIER_SHARED(TIER_OWN(long_shared), shared, 1);
  tier_chunk *rows = (tier_chunk *)shared->rows;
  const bool narrow = TIER_OWN(has_narrow_scans);
  if (tier_thread() == TIER_GPU_THREADS - 1) tier_prefetch_long_tile(args);
  const tier_ticket *ticket = &shared->ticket;
  tier_share_ticket(tier_draw_ticket(args), &shared->ticket);

  /* As in the short scan, the tree runs on over whatever lies past the end. */
  tier_chunk parked[TIER_ROW_CHUNKS];
  tier_park(parked, args, ticket);
  tier_load_half(rows, args, ticket, 0, narrow);
  TIER_TYPE first_half = TIER_OWN(half_total)(shared, args->form, 0);
  tier_swap_parked(parked, rows);
  if (!tier_can_park(args, ticket)) {
    tier_block_barrier();
    tier_load_half(rows, args, ticket, 1, narrow);
  }
  TIER_TYPE total = TIER_COMBINE(first_half, TIER_OWN(half_total)(shared, args->form, 1));

  tier_chain chain = {
      args->ledger.totals,         ticket->epoch + 1, (uint32_t)tier_grid_size(TIER_X), 0, ticket->number, true, true,
      tier_is_last_ticket(*ticket)};
  TIER_OWN(surroundings)
  found = TIER_OWN(look_back)(&chain, &shared->earlier, TIER_OWN(prefix_of)(TIER_OWN(quick_first)(args), true), total);
  TIER_TYPE middle = TIER_COMBINE(found.before.value, first_half);

  tier_block_barrier();
  TIER_OWN(around) second = {middle, found.after, middle};
  TIER_OWN(half_scan)(shared, args->form, 1, second, args->exclusive);
  tier_store_half(rows, args, ticket, 1, narrow);
  tier_block_barrier();
  tier_swap_parked(parked, rows);
  TIER_OWN(around)
  first = {found.before.value, middle, ticket->number ? found.before.value : TIER_OWN(quick_start)(args)};
  TIER_OWN(half_scan)(shared, args->form, 0, first, args->exclusive);
  tier_store_half(rows, args, ticket, 0, narrow);
  tier_return_ticket(args, *ticket);
}
