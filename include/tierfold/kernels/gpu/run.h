/* Template: the tree over a run, the few items that one thread holds in registers.
 * `length` is a constant power of two, and only the first `live` items are real. */

/* Leaves at each position the aligned block that it closes. */
TIER_DEVICE void TIER_OWN(run_up)(TIER_TYPE *x, int length, int live) {
#ifdef TIER_NEUTRAL
  live = length;
#endif
  TIER_GPU_UNROLL
  for (int span = 1; span < length; span *= 2) {
    TIER_GPU_UNROLL
    for (int i = 2 * span - 1; i < length; i += 2 * span)
      if (i < live) x[i] = TIER_COMBINE(x[i - span], x[i]);
  }
}

/* Turns those blocks into inclusive prefixes, but for the last position: its block may have
 * siblings outside the run, so its prefix comes from the tier above. */
TIER_DEVICE void TIER_OWN(run_down)(TIER_TYPE *x, int length, int live, TIER_PREFIX before, TIER_TYPE after) {
#ifdef TIER_NEUTRAL
  live = length;
#endif
  TIER_GPU_UNROLL
  for (int i = 0; i < length - 1; i++) {
    int earlier = i & (i + 1); /* the items before the block that i closes */
    if (i < live) x[i] = earlier ? TIER_COMBINE(x[earlier - 1], x[i]) : TIER_OWN(append)(before, x[i]).value;
  }
  x[length - 1] = after;
}

/* From inclusive prefixes to exclusive ones. */
TIER_DEVICE void TIER_OWN(run_shift)(TIER_TYPE *x, int length, TIER_TYPE first) {
  TIER_GPU_UNROLL
  for (int i = length - 1; i > 0; i--) x[i] = x[i - 1];
  x[0] = first;
}

/* x[index], in a way that leaves the run in registers. */
TIER_DEVICE TIER_TYPE TIER_OWN(run_item)(const TIER_TYPE *x, int length, int index) {
  TIER_TYPE item = x[0];
  TIER_GPU_UNROLL
  for (int i = 1; i < length; i++)
    if (i == index) item = x[i];
  return item;
}

enum { TIER_OWN(chunk_items) = TIER_OWN(per_chunk) != 0 ? (int)TIER_OWN(per_chunk) : 1 };

/* Copies a run to or from its place in a row of shared memory. */
TIER_DEVICE void TIER_OWN(copy_run)(TIER_TYPE *run, TIER_TYPE *in_row, bool to_row) {
  if (TIER_OWN(per_chunk) != 0 && TIER_RUN >= TIER_OWN(per_chunk)) {
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_RUN; i += TIER_OWN(chunk_items)) {
      tier_chunk chunk;
      const size_t bytes = TIER_OWN(per_chunk) != 0 && TIER_RUN >= TIER_OWN(per_chunk) ? sizeof chunk : 0;
      if (to_row) {
        __builtin_memcpy(&chunk, run + i, bytes);
        *(tier_chunk *)(in_row + i) = chunk;
      } else {
        chunk = *(const tier_chunk *)(in_row + i);
        __builtin_memcpy(run + i, &chunk, bytes);
      }
    }
  } else {
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_RUN; i++) *(to_row ? in_row + i : run + i) = *(to_row ? run + i : in_row + i);
  }
}
