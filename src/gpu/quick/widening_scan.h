/* Template: the quick scan of narrower integers into 64 bits. A tile waits for its prefix as inputs, which take less
 * room, and its outputs go from registers straight to memory. */

typedef struct {
  tier_chunk rows[TIER_GPU_THREADS / TIER_QUICK_TEAM][TIER_ROOM_FOR(TIER_PART_BYTES / TIER_CHUNK)];
  TIER_OWN(block_scratch) scratch;
  TIER_OWN(tile_blocks) earlier;
  tier_ticket ticket;
} TIER_OWN(widening_shared);

TIER_DEVICE TIER_TYPE TIER_OWN(total_chunks)(const tier_form *form, int type, const tier_chunk *chunks, int count) {
  TIER_TYPE total = TIER_NEUTRAL;
  TIER_UNROLL_BY(4)
  for (int i = 0; i < count; i++) {
    uint32_t words[TIER_CHUNK_WORDS];
    tier_open_chunk(words, chunks[i]);
    total = TIER_COMBINE(total, TIER_OWN(packed_total)(form, type, words, TIER_CHUNK / tier_size_of(type), 0));
  }
  return total;
}

/* Sets the items of the run that starts at input `first`, and lies within one chunk. */
TIER_DEVICE void TIER_OWN(read_run)(const tier_form *form, int type, tier_chunk *rows, int first, TIER_TYPE *x) {
  const int bytes = TIER_WIDENED_RUN * tier_size_of(type);
  const char *from = tier_byte_in_rows(rows, first * tier_size_of(type));
  uint32_t words[TIER_CHUNK_WORDS];
  if (bytes == TIER_CHUNK) {
    tier_open_chunk(words, *(const tier_chunk *)from);
  } else {
    TIER_GPU_UNROLL
    for (ptrdiff_t i = 0; i < bytes / 4; i++) words[i] = tier_word_at(from + 4 * i);
  }
  TIER_OWN(unpack)(*form, type, words, TIER_WIDENED_RUN, x);
}

/* Scans the team's `count` inputs, a run for each lane at a time. */
TIER_DEVICE void TIER_OWN(widen_part)(const tier_quick_args *args, tier_chunk *rows, TIER_TYPE *out, int count,
                                      TIER_TYPE prefix) {
  enum { STEP = TIER_QUICK_TEAM * TIER_WIDENED_RUN };
  const tier_group team = tier_team();
  TIER_NO_UNROLL
  for (int done = 0; done < count; done += STEP) {
    const int first = done + team.rank * TIER_WIDENED_RUN;
    TIER_TYPE x[TIER_WIDENED_RUN] = {0};
    TIER_SWITCH_TYPE(args->form.in_type, TIER_OWN(widened_types), TIER_OWN(read_run)(&args->form, type, rows, first, x))
    TIER_GPU_UNROLL
    for (int i = 1; i < TIER_WIDENED_RUN; i++) x[i] = TIER_COMBINE(x[i - 1], x[i]);
    TIER_OWN(warp_tree) tree = TIER_OWN(warp_up)(team, x[TIER_WIDENED_RUN - 1]);
    TIER_TYPE before = TIER_OWN(warp_down)(team, &tree, prefix, true).value;
    prefix = TIER_COMBINE(prefix, tree.aggregate);
    if (args->exclusive) TIER_OWN(run_shift)(x, TIER_WIDENED_RUN, TIER_NEUTRAL);
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_WIDENED_RUN; i++) x[i] = TIER_COMBINE(before, x[i]);

    if (done + STEP <= count && (uintptr_t)out % TIER_CHUNK == 0) {
      tier_chunk pair[2];
      __builtin_memcpy(pair, x, sizeof pair);
      tier_store_pairs((char *)(out + first), pair[0], pair[1]);
    } else {
      TIER_GPU_UNROLL
      for (int i = 0; i < TIER_WIDENED_RUN; i++)
        if (first + i < count) out[first + i] = x[i];
    }
  }
}

TIER_KERNEL_RESIDENT(TIER_OWN(widening_scan), tier_quick_args, args, TIER_GPU_THREADS, TIER_WIDENING_RESIDENT) {
  TIER_SHARED(TIER_OWN(widening_shared), shared, 1);
  const tier_group team = tier_team();
  const int teams = TIER_GPU_THREADS / TIER_QUICK_TEAM, index = tier_team_index();
  const int part_bytes = args->in_size << args->level, each = part_bytes / (TIER_QUICK_TEAM * TIER_CHUNK);
  tier_prefetch_ahead(args, teams * part_bytes);
  const tier_ticket ticket = tier_share_ticket(tier_draw_ticket(args), &shared->ticket);
  const tier_quick_chain chain = tier_quick_chain_of(args, ticket, 0);
  const int64_t first = ((int64_t)ticket.number * teams + index) << args->level;
  tier_chunk *rows = shared->rows[index];
  tier_load_rows(rows, args->in + first * args->in_size, tier_extent_at(args, first * args->in_size, part_bytes), each);

  TIER_TYPE total = TIER_NEUTRAL;
  TIER_SWITCH_TYPE(args->form.in_type, TIER_OWN(widened_types),
                   total = TIER_OWN(total_chunks)(&args->form, type, tier_chunk_in_rows(rows, team.rank * each), each))
  tier_block block = tier_block_of(TIER_GPU_THREADS);
  TIER_OWN(block_tree) tree = TIER_OWN(block_up)(block, &shared->scratch, total);
  TIER_TYPE before = TIER_OWN(quick_look_back)(args, &chain, &shared->earlier, index, tree.aggregate).before;
  before = tier_warp_broadcast(team, TIER_OWN(block_down)(block, &tree, before, true).value, 0);
  const int count = (int)tier_least(args->count - first, 1 << args->level);
  TIER_OWN(widen_part)(args, rows, (TIER_TYPE *)args->out + first, count, before);
  tier_return_ticket(args, ticket);
}
