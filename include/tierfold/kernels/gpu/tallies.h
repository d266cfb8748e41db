/* Template: what a crew has of its share of a line. The totals of a lane's runs meet in shared memory, where each
 * member then joins as many neighbours. */

enum {
  TIER_OWN(met_runs) = 8, /* of each lane */
  TIER_OWN(meets) = TIER_OWN(is_fed) && !(TIER_OWN(regroups) && TIER_OWN(commutes))
};

typedef struct {
  tier_chunk ends[2][2];
  TIER_ITEM met[TIER_OWN(meets) ? TIER_WARP * (TIER_OWN(met_runs) + 1) : 1]; /* with a gap after each lane's */
} TIER_OWN(direct_room);

/* What a lane has of its crew's part so far. */
typedef struct {
  tier_crew crew;
  TIER_ITEM *met;
  TIER_ITEM total, counter[TIER_COUNTER_LEVELS];
} TIER_OWN(tally);

TIER_DEVICE TIER_OWN(tally) TIER_OWN(open_tally)(tier_crew crew, TIER_OWN(direct_room) * room) {
  TIER_OWN(tally) kept;
  kept.crew = crew, kept.met = room->met, kept.total = TIER_OWN(blank)();
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_COUNTER_LEVELS; k++) kept.counter[k] = kept.total;
  return kept;
}

/* Keeps the total of the crew's run number `nth` since they last met. Where grouping is free, nothing need meet. */
TIER_DEVICE void TIER_OWN(keep_run)(TIER_OWN(tally) * kept, TIER_ITEM total, int nth, bool is_first) {
  if (TIER_OWN(meets)) {
    const unsigned slot = (unsigned)((kept->crew.number << kept->crew.level) * TIER_OWN(met_runs) + nth);
    kept->met[slot + slot / TIER_OWN(met_runs)] = total;
  } else {
    kept->total = is_first ? total : TIER_OWN(join)(kept->total, total);
  }
}

/* Joins so many runs, as the crew's meeting number `nth`. The whole warp calls it. */
TIER_DEVICE void TIER_OWN(meet)(TIER_OWN(tally) * kept, int count, int nth) {
  enum { EACH = TIER_OWN(met_runs) };
  if (!TIER_OWN(meets)) return;
  const tier_crew crew = kept->crew;
  const int live = count - crew.member * EACH;
  TIER_ITEM totals[EACH];
  tier_meet_warp();
  TIER_GPU_UNROLL
  for (int i = 0; i < EACH; i++) totals[i] = kept->met[((crew.number << crew.level) + crew.member) * (EACH + 1) + i];
  tier_meet_warp();
  const TIER_ITEM total = TIER_OWN(total_crew)(TIER_OWN(total_run)(totals, EACH, live), crew.member,
                                               (live + EACH - 1) / EACH, crew.spacing);
  if (!crew.member && count > 0)
    kept->total = TIER_OWN(add_run)(kept->total, total, kept->counter, TIER_COUNTER_LEVELS, nth);
}

/* Gives the crew's first member the total of all its runs, of which there were so many. */
TIER_DEVICE TIER_ITEM TIER_OWN(close_tally)(const TIER_OWN(tally) * kept, int count) {
  if (TIER_OWN(meets)) return kept->total;
  const tier_crew crew = kept->crew;
  return TIER_OWN(total_crew)(kept->total, crew.member, tier_fewer(count, 1 << crew.level) - crew.member, crew.spacing);
}

/* A crew's share. Its items lie in every input as that says, from `line` on. */
typedef struct {
  const tier_direct_args *args;
  const tier_fold_args *folds; /* or the constant NULL */
  uint32_t line;
  int64_t item;
  int live;
} TIER_OWN(share);

TIER_DEVICE TIER_OWN(source) TIER_OWN(source_of)(const TIER_OWN(share) * share) {
  const tier_direct_args *args = share->args;
  const tier_direct_array *second = &args->second.array;
  const bool has_second = TIER_OWN(takes_second) && args->reads_second;
  const TIER_OWN(source) source = {{&args->form, share->folds ? share->folds->masked : NULL, false},
                                   args->in.array.type,
                                   has_second,
                                   TIER_OWN(masks) && share->folds && share->folds->mask.array.data,
                                   TIER_OWN(read_constant)(!has_second, second->type, second->data),
                                   {tier_start_of_line(&args->in.array, share->line), NULL, 0, 0},
                                   {has_second ? tier_start_of_line(second, share->line) : NULL, NULL, 0, 0}};
  return source;
}
