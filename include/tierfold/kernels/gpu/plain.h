/* Template: moves items that need no conversion, for arrays of any strides. */

/* Tells an item its place in its segment, counted from any origin. */
TIER_DEVICE TIER_TYPE TIER_OWN(placed)(const tier_job *job, TIER_TYPE item, int64_t place) {
  (void)job, (void)place;
  return item;
}

/* Completes a result of the segment [begin, end). Where that does nothing, a kernel can skip a pass. */
enum { TIER_OWN(needs_settling) = false };

TIER_DEVICE TIER_TYPE TIER_OWN(settled)(const tier_job *job, TIER_TYPE result, int64_t begin, int64_t end) {
  (void)job, (void)begin, (void)end;
  return result;
}

TIER_DEVICE void TIER_OWN(put)(const tier_job *job, int64_t index, TIER_TYPE result) {
  *(TIER_TYPE *)tier_item_address(&job->out, index) = result;
}

/* These two move one thread's comb, whose items lie `apart` in shared memory. They are there after
 * tier_await_copies(). */
TIER_DEVICE void TIER_OWN(gather)(const tier_job *job, tier_comb comb, TIER_TYPE *items, int apart) {
  enum { SIZE = sizeof(TIER_TYPE) };
  TIER_NO_UNROLL
  for (ptrdiff_t i = 0; i < comb.count; i++) {
    const char *from = tier_item_address(&job->in, comb.first + i * comb.step);
    if (alignof(TIER_TYPE) < 4) items[i * apart] = *(const TIER_TYPE *)from;
    for (int word = 0; alignof(TIER_TYPE) >= 4 && word < SIZE; word += 4)
      tier_copy_to_shared((char *)(items + i * apart) + word, from + word, 4);
  }
}

TIER_DEVICE void TIER_OWN(scatter)(const tier_job *job, tier_comb comb, const TIER_TYPE *items, int apart) {
  TIER_NO_UNROLL
  for (ptrdiff_t i = 0; i < comb.count; i++)
    *(TIER_TYPE *)tier_item_address(&job->out, comb.first + i * comb.step) = items[i * apart];
}
