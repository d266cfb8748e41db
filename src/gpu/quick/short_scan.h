/* Template: the quick scan for short vectors, where latency is everything. Each thread keeps one run in registers,
 * and each block reads all earlier totals at once. */

/* Sets the shared prefixes before and after the block. */
TIER_DEVICE void TIER_OWN(short_look_back)(const tier_quick_args *args, TIER_OWN(quick_shared) * shared,
                                           tier_ticket ticket, TIER_TYPE total) {
  int index = (int)ticket.number;
  if (tier_thread() == index) TIER_OWN(post_total)(TIER_OWN(quick_total)(args, index), ticket.epoch + 1, total);
  if (tier_thread() < index)
    total = TIER_OWN(await_total)(TIER_OWN(quick_total)(args, tier_thread()), ticket.epoch + 1);
  tier_block block = tier_block_of(TIER_QUICK_THREADS);
  TIER_OWN(block_tree) tree = TIER_OWN(block_up)(block, &shared->scratch[1], total);
  if (tier_thread() == index) {
    shared->before = TIER_OWN(block_down)(block, &tree, TIER_OWN(quick_first)(args), true).value;
    shared->after = TIER_OWN(block_down_inclusive)(block, &tree, TIER_OWN(quick_first)(args), true);
  }
  tier_block_barrier();
}

TIER_KERNEL(TIER_OWN(short_scan), tier_quick_args, args, TIER_QUICK_THREADS) {
  TIER_SHARED(TIER_OWN(quick_shared), shared, 1);
  TIER_SHARED(tier_chunk, rows, (size_t)TIER_SHORT_TILE_BYTES / TIER_CHUNK / TIER_ROW_CHUNKS * (TIER_ROW_CHUNKS + 1));
  tier_ticket ticket = {0, 0};
  if (args->ledger.control) ticket = tier_share_ticket(tier_draw_ticket(args), &shared->ticket);
  int begin = (int)ticket.number * TIER_SHORT_TILE_BYTES, own = tier_thread() * TIER_SHORT_RUN_BYTES;
  /* Not tier_clamp(): ptxas 13.0 joins a clamp from zero and a test of its result into one wrong instruction. */
  int bytes = tier_min_i32((int)args->count * args->in_size - begin, TIER_SHORT_TILE_BYTES);
  /* A ragged or unaligned tile passes through shared memory. */
  bool is_direct = bytes == TIER_SHORT_TILE_BYTES && ((uintptr_t)args->in | (uintptr_t)args->out) % TIER_CHUNK == 0;
  const tier_tile_layout layout = tier_rows_of(TIER_QUICK_THREADS, TIER_SHORT_TILE_BYTES, false);
  tier_chunk *staged = (tier_chunk *)tier_byte_in_rows((char *)rows, own);
  uint32_t words[TIER_SHORT_RUN_BYTES / 4];
  if (is_direct) {
    tier_open_chunks(words, (const tier_chunk *)(args->in + begin + own), 2);
  } else {
    tier_load_rows(rows, args->in + begin, bytes, layout, TIER_OWN(has_narrow_scans));
    tier_block_barrier();
    tier_open_chunks(words, staged, 2);
  }

  /* A prefix depends on nothing after it, so the tree may run on past the end. */
  TIER_TYPE total = TIER_NEUTRAL;
  TIER_SWITCH_TYPE(args->form.in_type, TIER_OWN(scanned_types),
                   total =
                       TIER_OWN(packed_total)(&args->form, type, words, TIER_SHORT_RUN_BYTES / tier_size_of(type), 0))
  tier_block block = tier_block_of(TIER_QUICK_THREADS);
  TIER_OWN(block_tree) tree = TIER_OWN(block_up)(block, &shared->scratch[0], total);
  TIER_TYPE before = TIER_OWN(quick_first)(args), after = TIER_COMBINE(before, tree.aggregate);
  if (args->ledger.control) {
    TIER_OWN(short_look_back)(args, shared, ticket, tree.aggregate);
    before = shared->before;
    after = shared->after;
  }
  if (tier_thread() < TIER_QUICK_THREADS - 1) after = TIER_OWN(block_down_inclusive)(block, &tree, before, true);
  before = TIER_OWN(block_down)(block, &tree, before, true).value;
  TIER_OWN(around) around = {before, after, begin + own ? before : TIER_OWN(quick_start)(args)};
  TIER_SWITCH_TYPE(args->form.in_type, TIER_OWN(scanned_types),
                   TIER_OWN(scan_packed)(&args->form, type, words, TIER_SHORT_RUN_BYTES / tier_size_of(type), around,
                                         args->exclusive))

  if (is_direct) {
    tier_store_pairs(args->out + begin + own, tier_close_chunk(words), tier_close_chunk(words + TIER_CHUNK_WORDS));
  } else {
    tier_close_chunks(staged, words, 2);
    tier_block_barrier();
    tier_store_rows(args->out + begin, rows, bytes, layout, TIER_OWN(has_narrow_scans));
  }
  tier_return_ticket(args, ticket);
}
