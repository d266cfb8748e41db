/* Template: moves a tile between the caller's arrays and shared memory. The whole block calls these. */

/* Whether a dense array of these items can go as bytes: see move.h. */
TIER_DEVICE bool TIER_OWN(moves_as_bytes)(const void *array, tier_spacing spacing) {
  return TIER_OWN(per_chunk) != 0 && spacing.padding * sizeof(TIER_TYPE) % 4 == 0 &&
         (alignof(TIER_TYPE) >= 4 || (uintptr_t)array % 4 == 0);
}

TIER_DEVICE tier_tile_layout TIER_OWN(in_bytes)(tier_spacing spacing) {
  const int size = sizeof(TIER_TYPE);
  tier_spacing bytes = {spacing.level + (size >= 2) + (size >= 4) + (size >= 8) + (size >= 16), spacing.padding * size};
  tier_tile_layout layout = {bytes, TIER_TILE * size};
  return layout;
}

/* The items are there after tier_await_copies() and a barrier. */
TIER_DEVICE void TIER_OWN(load_tile)(const tier_job *job, int64_t begin, int count, TIER_TYPE *items,
                                     tier_spacing spacing) {
  char *from = job->form.dense_in ? job->in.data + begin * (int64_t)sizeof(TIER_TYPE) : NULL;
  if (job->form.dense_in && TIER_OWN(moves_as_bytes)(from, spacing))
    tier_move_bytes((char *)items, from, count * (int)sizeof(TIER_TYPE), TIER_OWN(in_bytes)(spacing), true);
  else
    TIER_OWN(gather)
  (job, tier_comb_of_tile(begin, count), items + tier_spaced(spacing, tier_thread()),
   tier_spaced(spacing, TIER_GPU_THREADS));
}

/* The items are settled and canonical already. They are used up. */
TIER_DEVICE void TIER_OWN(store_tile)(const tier_job *job, int64_t begin, int count, TIER_TYPE *items,
                                      tier_spacing spacing) {
  char *to = job->form.dense_out ? job->out.data + begin * (int64_t)sizeof(TIER_TYPE) : NULL;
  if (job->form.dense_out && TIER_OWN(moves_as_bytes)(to, spacing))
    tier_move_bytes((char *)items, to, count * (int)sizeof(TIER_TYPE), TIER_OWN(in_bytes)(spacing), false);
  else
    TIER_OWN(scatter)
  (job, tier_comb_of_tile(begin, count), items + tier_spaced(spacing, tier_thread()),
   tier_spaced(spacing, TIER_GPU_THREADS));
}

/* One thread's output, already settled. */
TIER_DEVICE void TIER_OWN(put_output)(const tier_job *job, int64_t index, TIER_TYPE result) {
  if (job->form.dense_out)
    ((TIER_TYPE *)job->out.data)[index] = TIER_OWN(output)(result);
  else
    TIER_OWN(put)(job, index, result);
}

/* The result of reducing the segment [begin, end). */
TIER_DEVICE void TIER_OWN(put_result)(const tier_job *job, int64_t segment, TIER_TYPE result, int64_t begin,
                                      int64_t end) {
  TIER_OWN(put_output)(job, segment, TIER_OWN(settled)(job, result, begin, end));
  tier_put_key(job, segment, begin);
}
