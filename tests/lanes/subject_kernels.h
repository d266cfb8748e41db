/* Template: the kernels that run the cases on one operator, and its `subject`.
 * It takes SUBJECT (the suffix of its calls), ITEM, COMBINE(a, b), MAKE and FINISH.
 * With WARPS_ONLY defined it leaves the block out. */
#define OF(stem) TIER_JOIN(stem##_, SUBJECT)

TIER_DEVICE void OF(store)(ITEM *out, OF(tier_scan) scan, ITEM reduced) {
  out[INCLUSIVE] = scan.inclusive;
  out[EXCLUSIVE] = scan.exclusive;
  out[AGGREGATE] = scan.aggregate;
  out[REDUCED] = reduced;
}

TIER_KERNEL(OF(warp_kernel), case_args, args, 1024) {
  const warp_case *test = &args->warp_cases[tier_block_index(TIER_X)];
  ptrdiff_t at = tier_block_index(TIER_X) * tier_block_threads() + tier_thread_rank();
  ITEM item = ((const ITEM *)args->in)[at], reduced = item;
  tier_group group = group_of_case(test);
  OF(tier_scan) scan = {item, item, item};
  int early = test->diverge && group.first % 3 == 0;
  for (int turn = 0; turn < test->turns; turn++) {
    if (turn != early)
      reduced = OF(tier_warp_reduce)(group, item);
    else if (test->has_init)
      scan = OF(tier_warp_scan_from)(group, item, ((const ITEM *)args->init)[at]);
    else
      scan = OF(tier_warp_scan)(group, item);
  }
  OF(store)((ITEM *)args->out + at * RESULTS, scan, reduced);
}

#ifdef WARPS_ONLY
#define BLOCK_KERNEL NULL
#else
#define BLOCK_KERNEL TIER_KERNEL_ADDRESS(OF(block_kernel))

TIER_KERNEL(OF(block_kernel), case_args, args, 1024) {
  TIER_SHARED(OF(tier_carry), carries, 2);
  const block_case *test = &args->block;
  const ITEM *init = test->has_init ? (const ITEM *)args->init : NULL;
  for (int i = 0; i < 2 && test->form == TILES; i++) OF(tier_carry_start)(tier_this_block(), &carries[i], init);

  for (int tile = 0; tile < test->tiles; tile++) {
    tier_block block = tier_block_first(tier_this_block(), test->valid[tile]);
    int count = test->count;
    ptrdiff_t at = (ptrdiff_t)(tile * block.threads + block.rank) * count;
    const ITEM *items = (const ITEM *)args->in + at;
    ITEM *out = (ITEM *)args->out + at * RESULTS;
    if (test->form == ONE_ITEM) {
      OF(tier_scan) scan = init ? OF(tier_block_scan_from)(block, *items, *init) : OF(tier_block_scan)(block, *items);
      OF(store)(out, scan, OF(tier_block_reduce)(block, *items));
      continue;
    }
    ITEM inclusive[MAX_COUNT], exclusive[MAX_COUNT], aggregate, reduced;
    memcpy(exclusive, items, count * sizeof *items); /* to be scanned in place */
    if (test->form == ITEMS) {
      aggregate = OF(tier_block_scan_items)(block, exclusive, count, init, inclusive, exclusive);
      reduced = OF(tier_block_reduce_items)(block, items, count);
    } else {
      aggregate = OF(tier_block_scan_tile)(block, &carries[0], exclusive, count, inclusive, exclusive);
      reduced = OF(tier_block_reduce_tile)(block, &carries[1], items, count);
    }
    for (ptrdiff_t i = 0; i < count; i++) {
      OF(tier_scan) scan = {inclusive[i], exclusive[i], aggregate};
      OF(store)(out + i * RESULTS, scan, reduced);
    }
  }
}
#endif

static void OF(combine)(void *result, const void *left, const void *right, __attribute__((unused)) void *context) {
  *(ITEM *)result = COMBINE(*(const ITEM *)left, *(const ITEM *)right);
}

static const subject OF(subject) = {
    NAME_OF(SUBJECT), sizeof(ITEM), MAKE, OF(combine), FINISH, TIER_KERNEL_ADDRESS(OF(warp_kernel)), BLOCK_KERNEL};

#undef OF
#undef BLOCK_KERNEL
#undef SUBJECT
#undef ITEM
#undef COMBINE
#undef MAKE
#undef FINISH
