/* Template: the total of a crew's share of a dense line. */

TIER_DEVICE void TIER_OWN(open_feed)(tier_feed *feed, const tier_direct_input *input, const TIER_OWN(share) * share,
                                     tier_chunk *ends) {
  const int size = input->array.size;
  feed->start += tier_narrow_offset(&input->items, share->item) * size;
  tier_open_feed(feed, share->live * size, &input->extent, ends);
}

/* Keeps the totals of a step, whose first run is number `done` of the share. `is_whole` is a constant. */
TIER_DEVICE void TIER_OWN(take_fed_step)(const TIER_OWN(source) * source, const TIER_OWN(share) * share,
                                         TIER_OWN(tally) * kept, int done, tier_run_sizes sizes, bool is_whole) {
  const tier_crew crew = kept->crew;
  const int own = (done & ((TIER_OWN(met_runs) << crew.level) - 1)) + crew.member;
  TIER_OWN(lane_run) runs[TIER_FEED_RUNS] TIER_UNSET;
  TIER_ITEM totals[TIER_FEED_RUNS] TIER_UNSET;
  TIER_GPU_UNROLL
  for (int r = 0; r < sizes.count; r++) {
    runs[r].first = (done + crew.member + (r << crew.level)) * sizes.length;
    runs[r].live = share->live - runs[r].first;
  }
  TIER_OWN(total_fed_runs)(source, runs, sizes, is_whole, share->item, totals);
  TIER_GPU_UNROLL
  for (int r = 0; r < sizes.count; r++)
    if (is_whole || runs[r].live > 0) TIER_OWN(keep_run)(kept, totals[r], own + (r << crew.level), !r && !done);
}

/* `size` is that of an input, and a constant. A lane has two runs on their way, of one input or of two, since with
 * longer ones neighbouring lanes would reach too far apart. But for large items it pays to have fewer. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_feeds)(const TIER_OWN(source) * source, const TIER_OWN(share) * share,
                                            TIER_OWN(tally) * kept, int size) {
  if (!TIER_OWN(may_feed)(size)) return kept->total;
  const int runs = TIER_OWN(size) > 8 && size >= 4 ? 1 : TIER_FEED_RUNS, at_once = TIER_OWN(takes_second) ? 1 : runs;
  const tier_run_sizes sizes = {at_once, (1 << TIER_FEED_LEVEL) / runs / size, size};
  const int level = kept->crew.level;
  const int all = (int)((unsigned)(share->live - 1) / (unsigned)sizes.length) + 1, step = at_once << level;
  const int whole = TIER_OWN(has_ends)(source) ? 0 : (int)((unsigned)share->live / (unsigned)sizes.length) & -step;
  TIER_NO_UNROLL
  for (int done = 0, nth = 0; done < all; nth++) {
    const int met = done, end = tier_fewer(all, met + (TIER_OWN(met_runs) << level));
    TIER_NO_UNROLL
    for (; done < tier_fewer(end, whole); done += step) TIER_OWN(take_fed_step)(source, share, kept, done, sizes, true);
    TIER_NO_UNROLL
    for (; done < end; done += step) TIER_OWN(take_fed_step)(source, share, kept, done, sizes, false);
    TIER_OWN(meet)(kept, end - met, nth);
  }
  return TIER_OWN(close_tally)(kept, all);
}

/* Gives it to the crew's first member. The whole warp calls it. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_dense)(const TIER_OWN(share) * share, tier_crew crew,
                                            TIER_OWN(direct_room) * room) {
  TIER_OWN(source) source = TIER_OWN(source_of)(share);
  TIER_OWN(tally) kept = TIER_OWN(open_tally)(crew, room);
  TIER_OWN(open_feed)(&source.in, &share->args->in, share, room->ends[0]);
  if (source.has_second) TIER_OWN(open_feed)(&source.second, &share->args->second, share, room->ends[1]);
  TIER_WITH_UNIT(share->args->in.array.size, return TIER_OWN(total_feeds)(&source, share, &kept, unit))
}
