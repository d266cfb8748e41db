/* Template: the direct scan of rows that are whole, aligned chunks. In each pass, a group of lanes takes a chunk each
 * of one row. Short rows take one pass, several at a time; a long one has the team to itself, from start to end, so no
 * team waits for another. A team has 2^tile_level rows. */

/* The tile kernel is as fast on wider ones. */
enum { TIER_OWN(direct_scan_types) = TIER_OWN(scanned_types) & TIER_NARROW_TYPES };

/* A binary counter of a row's passes. Lane k has the block of level k, and the prefix before it. */
typedef struct {
  TIER_TYPE block, before;
} TIER_OWN(pass_counter);

/* Adds the total of pass `index`, and returns the prefix after it. */
TIER_DEVICE TIER_TYPE TIER_OWN(count_pass)(TIER_OWN(pass_counter) * counter, uint32_t index, TIER_TYPE before,
                                           TIER_TYPE total) {
  int level = 0;
  TIER_NO_UNROLL
  for (; index >> level & 1; level++) total = TIER_COMBINE(tier_from_lane(counter->block, level), total);
  if (level) before = tier_from_lane(counter->before, level - 1);
  const TIER_OWN(pass_counter) closed = {total, before};
  if (tier_thread() == level) *counter = closed;
  return TIER_COMBINE(before, total);
}

TIER_KERNEL_RESIDENT(TIER_OWN(direct_scan), TIER_OWN(args), args, TIER_TEAM, TIER_RESIDENT_TEAMS) {
  const tier_job *job = &args->common.job;
  const int chunks = (int)(job->segments.length * job->in.size / TIER_CHUNK);
  const int64_t top = (int64_t)tier_block_index(TIER_X) << args->common.tile_level;
  const int rows = (int)tier_least(job->segments.count - top, 1 << args->common.tile_level);
  const tier_chunk *in = (const tier_chunk *)job->in.data + top * chunks;
  tier_chunk *out = (tier_chunk *)job->out.data + top * chunks;
  const TIER_TYPE first = job->has_init ? args->init : TIER_NEUTRAL;
  tier_pass pass = tier_first_pass(chunks);
  TIER_OWN(pass_counter) counter = {first, first};
  TIER_TYPE carried = first;
  TIER_NO_UNROLL
  while (pass.top < rows) {
    tier_chunk loaded[TIER_LANE_CHUNKS];
    tier_pass later = pass;
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_LANE_CHUNKS; i++, tier_next_pass(&later))
      loaded[i] = in[tier_is_in_rows(later, rows) ? tier_chunk_of(later) : 0];

    TIER_NO_UNROLL
    for (int i = 0; i < TIER_LANE_CHUNKS && pass.top < rows; i++, tier_next_pass(&pass)) {
      uint32_t words[TIER_CHUNK_WORDS];
      tier_open_chunk(words, loaded[0]);
      TIER_GPU_UNROLL
      for (int j = 1; j < TIER_LANE_CHUNKS; j++) loaded[j - 1] = loaded[j];
      TIER_TYPE total = TIER_NEUTRAL, left[TIER_TEAM_LEVEL + 1];
      TIER_SWITCH_TYPE(job->form.in_type, TIER_OWN(direct_scan_types),
                       total = TIER_OWN(packed_total)(&job->form, type, words, TIER_CHUNK / tier_size_of(type), 0))
      /* A prefix depends on nothing after it, so the tree may run on past the end. */
      TIER_OWN(climb_lanes)(total, pass.rank, left);
      const TIER_TYPE before = pass.done ? carried : first;
      carried = TIER_OWN(count_pass)(&counter, (uint32_t)pass.done / TIER_TEAM, before, left[TIER_TEAM_LEVEL]);
      TIER_OWN(around) around;
      around.before = TIER_OWN(after_lanes)(before, left, pass.rank);
      around.after = pass.rank == TIER_TEAM - 1 ? carried : TIER_OWN(after_lanes)(before, left, pass.rank + 1);
      around.first = pass.done + pass.rank ? around.before : args->init;
      TIER_SWITCH_TYPE(
          job->form.in_type, TIER_OWN(direct_scan_types),
          TIER_OWN(scan_packed)(&job->form, type, words, TIER_CHUNK / tier_size_of(type), around, job->exclusive))
      const tier_chunk scanned = tier_close_chunk(words);
      if (tier_is_in_rows(pass, rows)) tier_store_last(out + tier_chunk_of(pass), &scanned, TIER_CHUNK);
    }
  }
}
