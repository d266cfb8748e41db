/* Template: the quick scan for short vectors, where latency is everything. Each thread keeps one run in registers,
 * and each block reads all earlier totals at once. */

/* Sets the shared prefixes before and after the block. */
TIER_DEVICE void TIER_OWN(short_look_back)(const tier_quick_args *args, TIER_OWN(quick_shared) * shared,
                                           tier_ticket ticket, TIER_TYPE total) {
  int index = (int)ticket.number;
  if (tier_thread() == index) TIER_OWN(post_total)(TIER_OWN(quick_total)(args, index), ticket.epoch + 1, total);
  total = TIER_OWN(await_block)(args, ticket, tier_thread(), tier_thread() < index, total);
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
  enum { PART_BYTES = TIER_QUICK_TEAM * TIER_SHORT_RUN_BYTES, ROOM = TIER_ROOM_FOR(PART_BYTES / TIER_CHUNK) };
  TIER_SHARED(tier_chunk, all_rows, (size_t)TIER_QUICK_THREADS / TIER_QUICK_TEAM * ROOM);
  const tier_group team = tier_team();
  const int index = tier_team_index();
  tier_ticket ticket = {0, 0};
  if (args->ledger.control) ticket = tier_share_ticket(tier_draw_ticket(args), &shared->ticket);
  int begin = (int)ticket.number * TIER_SHORT_TILE_BYTES + index * PART_BYTES, own = team.rank * TIER_SHORT_RUN_BYTES;
  /* A ragged or unaligned part passes through shared memory. */
  const tier_extent extent = tier_extent_at(args, begin, PART_BYTES);
  tier_chunk *rows = all_rows + (ptrdiff_t)index * ROOM, *staged = tier_chunk_in_rows(rows, own / TIER_CHUNK);
  uint32_t words[TIER_SHORT_RUN_BYTES / 4] = {0};
  if (tier_is_whole_and_aligned(args->in, extent, PART_BYTES)) {
    tier_open_chunks(words, (const tier_chunk *)(args->in + begin + own), 2);
  } else if (extent.end > 0) {
    tier_load_rows(rows, args->in + begin, extent, 2);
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

  if (tier_is_whole_and_aligned(args->out, extent, PART_BYTES)) {
    tier_store_pairs(args->out + begin + own, tier_close_chunk(words), tier_close_chunk(words + TIER_CHUNK_WORDS));
  } else if (extent.end > 0) {
    tier_close_chunks(staged, words, 2);
    tier_wave_barrier(team.members);
    tier_store_rows(args->out + begin, rows, extent, 2);
  }
  tier_return_ticket(args, ticket);
}
