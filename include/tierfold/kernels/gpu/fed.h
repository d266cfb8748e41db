/* Template: the totals of a lane's runs of a dense line, by way of parts/feed.h. */

enum {
  TIER_OWN(is_fed) =
      TIER_CHUNK % sizeof(TIER_OWN(input)) == 0 && TIER_OWN(size) <= (sizeof(TIER_OWN(input)) < 4 ? 16 : 32),
  /* Each width of inputs has the code of a total, so only a cheap operator takes the narrowest. */
  TIER_OWN(is_cheap) = TIER_OWN(regroups) && !TIER_OWN(takes_places) && !TIER_OWN(takes_second),
  TIER_OWN(narrowest_fed) =
      !TIER_OWN(is_fed) ? 0 : TIER_LARGER(TIER_OWN(narrowest), TIER_OWN(is_cheap) ? 1 : sizeof(TIER_OWN(input)) / 2)
};

/* What a lane reads, as its feeds or else by their `start`. */
typedef struct {
  tier_loading how;
  int type;
  bool has_second, has_mask;
  TIER_OWN(input) constant;
  tier_feed in, second;
} TIER_OWN(source);

/* A run of a lane. */
typedef struct {
  int first;
  int live; /* items from there on, which may be more than the run has, or none */
} TIER_OWN(lane_run);

TIER_DEVICE bool TIER_OWN(has_ends)(const TIER_OWN(source) * source) {
  return source->in.ends || (source->has_second && source->second.ends);
}

TIER_DEVICE bool TIER_OWN(may_feed)(int size) {
  return TIER_OWN(is_fed) && size >= TIER_OWN(narrowest_fed) && size <= (int)sizeof(TIER_OWN(input));
}

/* The last three arguments are constants. A feed that is not `wanted` is passed over load by load, since a branch would
 * let the compiler use registers that the first feed's loads have yet to fill. */
TIER_DEVICE void TIER_OWN(read_runs_of)(const tier_feed *feed, bool wanted, const TIER_OWN(lane_run) * runs,
                                        tier_chunk *chunks, tier_run_sizes sizes, bool are_whole, bool has_ends) {
  const int each = tier_chunks_in(sizes);
  TIER_GPU_UNROLL
  for (ptrdiff_t r = 0; r < sizes.count; r++) {
    const int live = !wanted ? 0 : are_whole ? sizes.length : tier_fewer(runs[r].live, sizes.length);
    tier_read_chunks(feed, runs[r].first * sizes.size, live * sizes.size, chunks + r * (each + 1), each, are_whole,
                     has_ends);
  }
}

TIER_DEVICE void TIER_OWN(straighten_runs)(const tier_feed *feed, int first, tier_run_sizes sizes, tier_chunk *chunks) {
  const int skew = tier_skew_of(feed->start + (ptrdiff_t)first * sizes.size), each = tier_chunks_in(sizes);
  if (!tier_vote(skew)) return;
  TIER_GPU_UNROLL
  for (ptrdiff_t r = 0; r < sizes.count; r++)
    tier_straighten_chunks(skew, tier_fewer(sizes.size, alignof(TIER_OWN(input))), each, chunks + r * (each + 1));
}

/* A run that has come into registers. */
typedef struct {
  const tier_chunk *in, *second;
  int live;
  int64_t place;
} TIER_OWN(fed_run);

TIER_DEVICE TIER_ITEM TIER_OWN(total_chunks)(const TIER_OWN(source) * source, int type, TIER_OWN(fed_run) run,
                                             tier_run_sizes sizes) {
  TIER_OWN(input) x[TIER_LONGEST_RUN] TIER_UNSET, second[TIER_LONGEST_RUN] TIER_UNSET;
  TIER_OWN(open_chunks)(type, run.in, sizes.size, sizes.length, x);
  if (source->has_second)
    TIER_OWN(open_chunks)(type, run.second, sizes.size, sizes.length, second);
  else
    TIER_OWN(repeat)(source->constant, sizes.length, second);
  return TIER_OWN(total_inputs)(source->how, x, second, false, NULL, sizes.length, run.live, run.place);
}

/* Sets the total of each run that has items. They are whole chunks apart. `place` is that of item 0. `are_whole` is a
 * constant, and says too that the feeds have no ends. The whole warp calls it. */
TIER_DEVICE void TIER_OWN(total_fed_runs)(const TIER_OWN(source) * source, const TIER_OWN(lane_run) * runs,
                                          tier_run_sizes sizes, bool are_whole, int64_t place, TIER_ITEM *totals) {
  if (!TIER_OWN(is_fed)) return;
  const int each = tier_chunks_in(sizes);
  tier_chunk chunks[2 * TIER_FEED_ROOM] TIER_UNSET, *others = chunks + TIER_FEED_ROOM;
  if (are_whole || TIER_MOSTLY(!TIER_OWN(has_ends)(source))) {
    TIER_OWN(read_runs_of)(&source->in, true, runs, chunks, sizes, are_whole, false);
    TIER_OWN(read_runs_of)(&source->second, source->has_second, runs, others, sizes, are_whole, false);
  } else {
    TIER_OWN(read_runs_of)(&source->in, true, runs, chunks, sizes, false, true);
    TIER_OWN(read_runs_of)(&source->second, source->has_second, runs, others, sizes, false, true);
  }
  TIER_OWN(straighten_runs)(&source->in, runs->first, sizes, chunks);
  if (source->has_second) TIER_OWN(straighten_runs)(&source->second, runs->first, sizes, others);
  TIER_GPU_UNROLL
  for (ptrdiff_t r = 0; r < sizes.count; r++) {
    if (!are_whole && !TIER_OWN(pads) && runs[r].live <= 0) continue;
    const TIER_OWN(fed_run) run = {chunks + r * (each + 1), others + r * (each + 1),
                                   are_whole ? sizes.length : runs[r].live, place + runs[r].first};
    /* Each type of bytes has a total of its own, since a run of them would fill the registers once it is widened. */
    if (sizes.size == 1)
      TIER_WITH_SIZED_TYPE(source->type, 1, totals[r] = TIER_OWN(total_chunks)(source, type, run, sizes))
    else
      totals[r] = TIER_OWN(total_chunks)(source, source->type, run, sizes);
  }
}
