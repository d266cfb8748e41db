/* Template: the quick reduce for operators whose grouping cannot change a bit. Threads stride over the aligned
 * chunks, and the block that started last joins the blocks' totals. */

TIER_DEVICE TIER_TYPE TIER_OWN(add_chunks)(const tier_quick_args *args, int type, int head, int64_t chunks,
                                           TIER_TYPE total) {
  enum { AT_ONCE = TIER_QUICK_THREADS * TIER_QUICK_LOADS };
  const int each = TIER_CHUNK / tier_size_of(type);
  const tier_chunk *from = (const tier_chunk *)(args->in + (ptrdiff_t)head * tier_size_of(type));
  TIER_NO_UNROLL
  for (int64_t first = (int64_t)tier_block_index(TIER_X) * AT_ONCE + tier_thread(); first < chunks;
       first += (int64_t)tier_grid_size(TIER_X) * AT_ONCE) {
    int live = (int)tier_least(chunks - first, AT_ONCE);
    uint32_t words[TIER_QUICK_LOADS][TIER_CHUNK_WORDS];
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_QUICK_LOADS; i++)
      tier_open_chunk(words[i], from[first + (i * TIER_QUICK_THREADS < live ? i * TIER_QUICK_THREADS : 0)]);
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_QUICK_LOADS; i++) {
      int64_t place = head + (first + (int64_t)i * TIER_QUICK_THREADS) * each;
      TIER_TYPE more = TIER_COMBINE(total, TIER_OWN(packed_total)(&args->form, type, words[i], each, place));
      if (i * TIER_QUICK_THREADS < live) total = more;
    }
  }
  return total;
}

TIER_KERNEL_RESIDENT(TIER_OWN(free_reduce), tier_quick_args, args, TIER_QUICK_THREADS, TIER_FREE_RESIDENT) {
  TIER_SHARED(TIER_OWN(quick_shared), shared, 1);
  uint64_t drawn = tier_draw_ticket(args);
  int shift = tier_low_bit(args->in_size), thread = tier_thread();
  int head = (int)tier_least((int64_t)(-(uintptr_t)args->in % TIER_CHUNK >> shift), args->count);
  int64_t chunks = ((args->count - head) << shift) / TIER_CHUNK;
  TIER_TYPE total = TIER_OWN(neutral)();
  TIER_SWITCH_TYPE(args->form.in_type, TIER_OWN(reduced_types),
                   total = TIER_OWN(add_chunks)(args, type, head, chunks, total))
  int64_t ragged = thread < head ? thread : thread + (chunks * TIER_CHUNK >> shift);
  if (!tier_block_index(TIER_X) && ragged < args->count)
    total = TIER_COMBINE(total, TIER_OWN(quick_item)(args, ragged));

  tier_ticket ticket = tier_share_ticket(drawn, &shared->ticket);
  TIER_NO_UNROLL
  for (int tree = 0; tree < 2; tree++) {
    total = TIER_OWN(block_up)(tier_block_of(TIER_QUICK_THREADS), &shared->scratch[tree], total).aggregate;
    if (tree || !args->ledger.control) break;
    if (!tier_is_last_ticket(ticket)) {
      if (!thread) TIER_OWN(post_total)(TIER_OWN(quick_total)(args, (int)ticket.number), ticket.epoch + 1, total);
      return;
    }
    if (thread > (int)ticket.number) total = TIER_OWN(neutral)();
    total = TIER_OWN(await_block)(args, ticket, thread, thread < (int)ticket.number, total);
  }
#ifndef TIER_CONTENDERS
  total = TIER_COMBINE(TIER_OWN(quick_first)(args), total);
#endif
  if (!thread) TIER_OWN(quick_put)(args, total);
  tier_return_ticket(args, ticket);
}
