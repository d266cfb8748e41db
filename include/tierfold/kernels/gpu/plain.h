/* Template: moves items that need no conversion, for arrays of any strides. */

/* `place` counts the items of a segment, from any origin. */
TIER_DEVICE TIER_TYPE TIER_OWN(fetch)(const tier_job *job, int64_t item, int64_t place) {
  (void)place;
  return *(const TIER_TYPE *)tier_view_at(&job->in, item);
}

/* Completes a result of the segment [begin, end). Where that does nothing, a kernel can skip a pass. */
enum { TIER_OWN(needs_settling) = false };

TIER_DEVICE TIER_TYPE TIER_OWN(settled)(const tier_job *job, TIER_TYPE result, int64_t begin, int64_t end) {
  (void)job, (void)begin, (void)end;
  return result;
}

TIER_DEVICE void TIER_OWN(put)(const tier_job *job, int64_t index, TIER_TYPE result) {
  *(TIER_TYPE *)tier_view_at(&job->out, index) = result;
}

/* The whole block calls these two. */
TIER_DEVICE void TIER_OWN(gather)(const tier_job *job, int64_t begin, int count, TIER_TYPE *items,
                                  tier_spacing spacing) {
  for (int i = tier_thread(); i < count; i += TIER_GPU_THREADS)
    items[tier_spaced(spacing, i)] = TIER_OWN(fetch)(job, begin + i, 0);
}

TIER_DEVICE void TIER_OWN(scatter)(const tier_job *job, int64_t begin, int count, const TIER_TYPE *items,
                                   tier_spacing spacing) {
  for (int i = tier_thread(); i < count; i += TIER_GPU_THREADS)
    TIER_OWN(put)(job, begin + i, items[tier_spaced(spacing, i)]);
}
