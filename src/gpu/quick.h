/* Template: two lean kernels for the commonest job, one dense, aligned vector of plain numbers.
 * They keep their items in registers and launch at most as many blocks as a block has threads, so
 * that a block reads all earlier totals in one step. The scan is for short vectors, where latency
 * is everything; the reduce takes long ones too. */
#ifndef TIER_NEUTRAL
static const void *const TIER_OWN(quick)[2] = {NULL, NULL};
#else

typedef struct {
  TIER_OWN(block_scratch) scratch[3]; /* one for each tree, which spares the barriers between them */
  TIER_TYPE before, after;
  uint64_t ticket;
} TIER_OWN(quick_shared);

/* Up to a run for each thread, with the tree over them. */
typedef struct {
  TIER_TYPE x[TIER_RUN];
  int live;
  tier_block block;
  TIER_OWN(block_tree) tree;
} TIER_OWN(quick_tile);

TIER_DEVICE TIER_TYPE TIER_OWN(quick_start)(const tier_quick_args *args) {
  TIER_TYPE item;
  __builtin_memcpy(&item, &args->start, sizeof item);
  return item;
}

TIER_DEVICE uint64_t TIER_OWN(quick_ticket)(const tier_quick_args *args, TIER_OWN(quick_shared) * shared) {
  if (!args->ledger.control) return 0;
  if (tier_thread() == 0) shared->ticket = tier_atomic_add_u64(&args->ledger.control->ticket, 1);
  tier_block_barrier();
  return shared->ticket;
}

TIER_DEVICE void TIER_OWN(quick_up)(TIER_OWN(quick_tile) * tile, const TIER_TYPE *from, int count,
                                    TIER_OWN(block_scratch) * scratch) {
  int first = tier_thread() * TIER_RUN;
  tile->live = count - first;
  if (tile->live >= TIER_RUN) {
    TIER_OWN(copy_run)(tile->x, (TIER_TYPE *)from + first, false);
  } else {
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_RUN; i++) tile->x[i] = i < tile->live ? from[first + i] : TIER_NEUTRAL;
  }
  TIER_OWN(run_up)(tile->x, TIER_RUN, TIER_RUN);
  /* A prefix depends on nothing after it, so the tree may run on over the neutral items. */
  tile->block = tier_block_of(TIER_QUICK_THREADS);
  tile->tree = TIER_OWN(block_up)(tile->block, scratch, tile->x[TIER_RUN - 1]);
}

/* Leaves inclusive prefixes in the runs, and returns this thread's exclusive one. */
TIER_DEVICE TIER_TYPE TIER_OWN(quick_down)(TIER_OWN(quick_tile) * tile, TIER_TYPE before, TIER_TYPE after) {
  TIER_PREFIX own = TIER_OWN(block_down)(tile->block, &tile->tree, before, true);
  if (tier_thread() < TIER_QUICK_THREADS - 1)
    after = TIER_OWN(block_down_inclusive)(tile->block, &tile->tree, before, true);
  TIER_OWN(run_down)(tile->x, TIER_RUN, TIER_RUN, own, after);
  return own.value;
}

/* Publishes the block's total. If `waits`, sets the shared prefixes before and after the block. */
TIER_DEVICE void TIER_OWN(quick_look_back)(const tier_quick_args *args, TIER_OWN(quick_shared) * shared,
                                           uint64_t ticket, TIER_TYPE total, bool waits) {
  int index = (int)(uint32_t)ticket;
  uint32_t tag = (uint32_t)(ticket >> 32) + 1;
  uint64_t *own = args->ledger.control ? args->ledger.totals + (ptrdiff_t)tier_thread() * TIER_OWN(words) : NULL;
  if (own && tier_thread() == index) TIER_OWN(post_total)(own, tag, total);
  if (!waits) return;
  if (own && tier_thread() < index) total = TIER_OWN(await_total)(own, tag);
  tier_block block = tier_block_of(TIER_QUICK_THREADS);
  TIER_OWN(block_tree) tree = TIER_OWN(block_up)(block, &shared->scratch[1], total);
  if (tier_thread() == index) {
    shared->before = TIER_OWN(block_down)(block, &tree, TIER_OWN(quick_start)(args), args->has_init).value;
    shared->after = TIER_OWN(block_down_inclusive)(block, &tree, TIER_OWN(quick_start)(args), args->has_init);
  }
  tier_block_barrier();
}

TIER_DEVICE void TIER_OWN(quick_leave)(const tier_quick_args *args, uint64_t ticket) {
  /* A thread with little else to do. */
  if (args->ledger.control && tier_thread() == TIER_QUICK_THREADS - 1 &&
      (int)(uint32_t)ticket + 1 == tier_grid_size(TIER_X))
    tier_end_epoch(args->ledger, (uint32_t)(ticket >> 32));
}

/* Stores every thread's run. Neighbours trade chunks first, so that each store fills whole 32-byte sectors. */
TIER_DEVICE void TIER_OWN(quick_store)(TIER_TYPE *to, const TIER_TYPE *run) {
  enum { CHUNKS = TIER_RUN / TIER_OWN(per_chunk) };
  int odd = tier_lane() & 1;
  tier_chunk *pair = (tier_chunk *)to + (odd ? 1 - CHUNKS : 0);
  TIER_GPU_UNROLL
  for (int i = 0; i < CHUNKS; i += 2) {
    tier_chunk own[2];
    __builtin_memcpy(own, (const char *)run + (ptrdiff_t)i * TIER_CHUNK, sizeof own);
    tier_chunk traded = tier_shuffle(tier_all_lanes(), odd ? own[0] : own[1], tier_lane() ^ 1);
    pair[i] = odd ? traded : own[0];
    pair[i + CHUNKS] = odd ? own[1] : traded;
  }
}

TIER_KERNEL(TIER_OWN(quick_scan), tier_quick_args, args, TIER_QUICK_THREADS) {
  TIER_SHARED(TIER_OWN(quick_shared), shared, 1);
  uint64_t ticket = TIER_OWN(quick_ticket)(args, shared);
  int64_t begin = (int64_t)(uint32_t)ticket << TIER_QUICK_TILE_LEVEL;
  TIER_OWN(quick_tile) tile;
  TIER_OWN(quick_up)(&tile, (const TIER_TYPE *)args->in + begin, (int)(args->count - begin), &shared->scratch[0]);
  TIER_OWN(quick_look_back)(args, shared, ticket, tile.tree.aggregate, true);
  TIER_TYPE first = TIER_OWN(quick_down)(&tile, shared->before, shared->after);
  bool is_whole = (args->count - begin) >> TIER_QUICK_TILE_LEVEL;
  begin += (int64_t)tier_thread() * TIER_RUN;
  if (args->exclusive) TIER_OWN(run_shift)(tile.x, begin ? first : TIER_OWN(quick_start)(args));

  TIER_TYPE *to = (TIER_TYPE *)args->out + begin;
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_RUN; i++) {
    tile.x[i] = TIER_OWN(output)(tile.x[i]);
    if (!is_whole && i < tile.live) to[i] = tile.x[i];
  }
  if (is_whole) TIER_OWN(quick_store)(to, tile.x);
  TIER_OWN(quick_leave)(args, ticket);
}

/* The total of one step's items, in all 32 lanes. Each of its loads is a dense 512 bytes. */
TIER_DEVICE TIER_TYPE TIER_OWN(quick_step)(tier_group lanes, const TIER_TYPE *from) {
  enum { EACH = TIER_OWN(per_chunk), LOADS = TIER_QUICK_STEP_BYTES / TIER_CHUNK / 32 };
  tier_chunk chunks[LOADS];
  TIER_GPU_UNROLL
  for (int i = 0; i < LOADS; i++) chunks[i] = ((const tier_chunk *)from)[32 * i + lanes.rank];
  TIER_TYPE totals[TIER_RUN];
  TIER_GPU_UNROLL
  for (int i = 0; i < LOADS; i++) {
    TIER_TYPE x[TIER_RUN];
    __builtin_memcpy(x, &chunks[i], TIER_CHUNK);
    TIER_OWN(run_up)(x, EACH, EACH);
    TIER_OWN(warp_tree) tree;
    TIER_OWN(warp_climb)(lanes, x[EACH - 1], &tree);
    totals[i] = tree.own;
  }
  TIER_OWN(run_up)(totals, LOADS, LOADS);
  return TIER_OWN(warp_last)(lanes, totals[LOADS - 1]);
}

/* The inclusive prefix of a tile's `count` items, from the shared prefix, which it replaces. */
TIER_DEVICE void TIER_OWN(quick_fold)(TIER_OWN(quick_shared) * shared, TIER_OWN(quick_tile) * tile) {
  TIER_TYPE before = shared->before;
  tier_block_barrier();
  TIER_OWN(quick_down)(tile, before, TIER_COMBINE(before, tile->tree.aggregate));
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_RUN; i++)
    if (i + 1 == tile->live) shared->before = tile->x[i];
  tier_block_barrier();
}

/* Waves leave the total of each step in shared memory, with no barrier between steps. Those totals
 * are a tile; in the last block, the items after the last whole step are another. */
TIER_KERNEL_RESIDENT(TIER_OWN(quick_reduce), tier_quick_args, args, TIER_QUICK_THREADS, TIER_QUICK_RESIDENT) {
  enum { STEP = TIER_QUICK_STEP_BYTES / sizeof(TIER_TYPE) };
  TIER_SHARED(TIER_OWN(quick_shared), shared, 1);
  TIER_SHARED(tier_chunk, step_chunks, (sizeof(TIER_TYPE) << TIER_QUICK_TILE_LEVEL) / TIER_CHUNK);
  TIER_TYPE *step_totals = (TIER_TYPE *)step_chunks;
  uint64_t ticket = TIER_OWN(quick_ticket)(args, shared);
  int64_t begin = (int64_t)(uint32_t)ticket << args->level;
  const TIER_TYPE *from = (const TIER_TYPE *)args->in + begin;
  int count = (int)tier_least(args->count - begin, (int64_t)1 << args->level);
  int steps = count / STEP;
  tier_group lanes = tier_group_of_lanes(TIER_HERE, tier_lane() & -32, 32, 32);
  TIER_NO_UNROLL
  for (int step = tier_thread() / 32; step < steps; step += TIER_QUICK_THREADS / 32) {
    TIER_TYPE total = TIER_OWN(quick_step)(lanes, from + (ptrdiff_t)step * STEP);
    /* With the same lane each time, nvcc would give that lane a loop of its own, and every shuffle would diverge. */
    if (lanes.rank == step % 32) step_totals[step] = total;
  }
  tier_block_barrier();

  /* A whole block has a power of two of steps, whose total the neutral items leave as it is. */
  TIER_OWN(quick_tile) tile;
  TIER_OWN(quick_up)(&tile, step_totals, steps, &shared->scratch[0]);
  bool is_last = begin + count == args->count;
  TIER_OWN(quick_look_back)(args, shared, ticket, tile.tree.aggregate, is_last);
  if (!is_last) return;
  bool is_whole = count >> args->level;
  if (!is_whole) {
    TIER_OWN(quick_fold)(shared, &tile);
    TIER_OWN(quick_up)(&tile, from + (ptrdiff_t)steps * STEP, count % STEP, &shared->scratch[2]);
    TIER_OWN(quick_fold)(shared, &tile);
  }
  if (tier_thread() == 0) *(TIER_TYPE *)args->out = TIER_OWN(output)(is_whole ? shared->after : shared->before);
  TIER_OWN(quick_leave)(args, ticket);
}

static const void *const TIER_OWN(quick)[2] = {TIER_KERNEL_ADDRESS(TIER_OWN(quick_reduce)),
                                               TIER_KERNEL_ADDRESS(TIER_OWN(quick_scan))};
#endif
