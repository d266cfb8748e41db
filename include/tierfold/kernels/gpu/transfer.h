/* Template: moves a tile between the caller's arrays and shared memory, with neighbouring threads
 * on neighbouring addresses, and in chunks where the array is dense and aligned. */

enum { TIER_OWN(chunk_items) = TIER_OWN(per_chunk) != 0 ? (int)TIER_OWN(per_chunk) : 1 };

/* How many of `count` items at `address` can go in chunks. */
TIER_DEVICE int TIER_OWN(in_chunks)(const void *address, int count, tier_spacing spacing) {
  bool can = spacing.padding == TIER_OWN(per_chunk) && TIER_OWN(per_chunk) != 0 && (uintptr_t)address % TIER_CHUNK == 0;
  return can ? count & -TIER_OWN(chunk_items) : 0;
}

/* The items are there after tier_await_copies() and a barrier. */
TIER_DEVICE void TIER_OWN(load_tile)(const tier_job *job, int64_t begin, int count, TIER_TYPE *items,
                                     tier_spacing spacing) {
  enum { STRIDE = TIER_GPU_THREADS * TIER_OWN(chunk_items), SIZE = sizeof(TIER_TYPE) };
  if (!job->form.dense_in) {
    TIER_OWN(gather)(job, begin, count, items, spacing);
    return;
  }
  const TIER_TYPE *from = (const TIER_TYPE *)job->in.data + begin;
  int chunked = TIER_OWN(in_chunks)(from, count, spacing);
  int first = tier_thread() * TIER_OWN(chunk_items);
  if (chunked == TIER_TILE) {
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_TILE; i += STRIDE)
      tier_copy_to_shared(items + tier_spaced(spacing, first) + tier_spaced(spacing, i), from + first + i, TIER_CHUNK);
    return;
  }
  for (int i = first; i < chunked; i += STRIDE)
    tier_copy_to_shared(items + tier_spaced(spacing, i), from + i, TIER_CHUNK);
  TIER_TYPE *to = items + tier_spaced(spacing, chunked + tier_thread());
  for (int i = chunked + tier_thread(); i < count;
       i += TIER_GPU_THREADS, to += tier_spaced(spacing, TIER_GPU_THREADS)) {
    if (SIZE >= 4 && SIZE <= (int)TIER_CHUNK && alignof(TIER_TYPE) == (size_t)SIZE)
      tier_copy_to_shared(to, from + i, SIZE);
    else
      *to = from[i];
  }
}

TIER_DEVICE void TIER_OWN(store_chunk)(TIER_TYPE *to, const TIER_TYPE *from) {
  tier_chunk chunk = *(const tier_chunk *)from;
#ifdef TIER_CANONICAL
  TIER_TYPE results[TIER_OWN(chunk_items)];
  __builtin_memcpy(results, &chunk, sizeof chunk);
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_OWN(chunk_items); i++) results[i] = TIER_CANONICAL(results[i]);
  __builtin_memcpy(&chunk, results, sizeof chunk);
#endif
  tier_store_chunk(to, chunk);
}

TIER_DEVICE void TIER_OWN(store_tile)(const tier_job *job, int64_t begin, int count, const TIER_TYPE *items,
                                      tier_spacing spacing) {
  enum { STRIDE = TIER_GPU_THREADS * TIER_OWN(chunk_items) };
  if (!job->form.dense_out) {
    TIER_OWN(scatter)(job, begin, count, items, spacing);
    return;
  }
  TIER_TYPE *to = (TIER_TYPE *)job->out.data + begin;
  int chunked = TIER_OWN(in_chunks)(to, count, spacing);
  for (int i = tier_thread() * TIER_OWN(chunk_items); i < chunked; i += STRIDE)
    TIER_OWN(store_chunk)(to + i, items + tier_spaced(spacing, i));
  for (int i = chunked + tier_thread(); i < count; i += TIER_GPU_THREADS)
    to[i] = TIER_OWN(output)(items[tier_spaced(spacing, i)]);
}

/* One output, already settled. */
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
