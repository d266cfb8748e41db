/* Template: the total of a crew's share of a line of any strides, by way of parts/steps.h. */

enum {
  /* A lane gathers up to 128 bytes at once, if it has the registers for their items. */
  TIER_OWN(gather_level) =
      TIER_SMALLER(TIER_LARGER(1, TIER_LEVEL_FOR(2 * sizeof(TIER_OWN(input)) * (1 + TIER_OWN(takes_second)))),
                   TIER_OWN(regroups) || TIER_OWN(size) <= 4 ? 5 : 4),
  TIER_OWN(gathered) = 1 << TIER_OWN(gather_level),
  TIER_OWN(gathered_run) = TIER_SMALLER(4, TIER_OWN(gathered)),
  TIER_OWN(may_swap) = TIER_OWN(commutes) && !TIER_OWN(takes_places)
};

/* A bit for each of a lane's items. */
TIER_DEVICE uint32_t TIER_OWN(gather_mask)(const TIER_OWN(share) * share, const tier_step *step, tier_crew crew) {
  enum { COUNT = TIER_OWN(gathered), AT_ONCE = TIER_SMALLER(COUNT, TIER_LOCATED_AT_ONCE) };
  const tier_direct_input *mask = &share->folds->mask;
  const int first = (int)step->item;
  const tier_course course = {&mask->items,
                              tier_start_of_line(&mask->array, share->line),
                              first,
                              first + (step->live - 1),
                              mask->items.count,
                              0};
  uint32_t bytes[COUNT], bits = 0;
  TIER_GPU_UNROLL
  for (int done = 0; done < COUNT; done += AT_ONCE) {
    const char *addresses[AT_ONCE];
    tier_locate_items(&course, step, crew, done, addresses, 1, false);
    TIER_GPU_UNROLL
    for (int k = 0; k < AT_ONCE; k++) bytes[done + k] = (uint8_t)*addresses[k];
  }
  TIER_TURN_BACK(uint32_t, bytes, COUNT, crew.level ? 0 : step->turn, TIER_OWN(may_swap))
  TIER_GPU_UNROLL
  for (int k = 0; k < COUNT; k++) bits |= (uint32_t)(bytes[k] != 0) << k;
  return bits;
}

/* In the rest, `size` is that of an input, and mostly a constant. */

/* `is_even` is a constant. */
TIER_DEVICE void TIER_OWN(read_course)(const tier_course *course, const tier_step *step, tier_crew crew,
                                       TIER_OWN(input) * x, int size, bool is_even) {
  enum { COUNT = TIER_OWN(gathered), AT_ONCE = TIER_SMALLER(COUNT, TIER_LOCATED_AT_ONCE) };
  TIER_GPU_UNROLL
  for (int done = 0; done < COUNT; done += AT_ONCE) {
    const char *addresses[AT_ONCE];
    tier_locate_items(course, step, crew, done, addresses, size, is_even);
    TIER_WITH_UNIT(size, TIER_OWN(read_bits)(addresses, unit, AT_ONCE, x + done))
  }
}

TIER_DEVICE void TIER_OWN(read_fold)(const tier_fold_args *folds, const tier_course *course, const tier_step *step,
                                     TIER_OWN(input) * x, int size) {
  enum { COUNT = TIER_OWN(gathered) };
  uint32_t strides[COUNT];
  tier_strides_in_fold(folds, course, step, strides);
  const char *address = course->start;
  TIER_WITH_UNIT(size, {
    TIER_GPU_UNROLL
    for (int k = 0; k < COUNT; k++) {
      address = tier_scaled_address(address, (int32_t)strides[k], unit);
      TIER_OWN(read_bits)(&address, unit, 1, &x[k]);
    }
  })
}

/* `folds` is the constant NULL, unless a lane is a crew by itself and this is a fold's first input. */
TIER_DEVICE void TIER_OWN(gather_bits)(const tier_direct_input *input, const tier_fold_args *folds, const char *line,
                                       const tier_step *step, tier_crew crew, TIER_OWN(input) * x, int size) {
  const tier_course course = tier_course_of(&input->items, line, step, size);
  if (TIER_MOSTLY(!course.crossed))
    TIER_OWN(read_course)(&course, step, crew, x, size, true);
  else if (folds && !tier_vote(step->live < step->count))
    TIER_OWN(read_fold)(folds, &course, step, x, size);
  else
    TIER_OWN(read_course)(&course, step, crew, x, size, false);
}

/* Those of the second input follow the first's. */
TIER_DEVICE void TIER_OWN(gather_inputs)(const TIER_OWN(source) * source, const tier_direct_args *args,
                                         const tier_fold_args *folds, const tier_step *step, tier_crew crew,
                                         TIER_OWN(input) * x, int size) {
  enum { COUNT = TIER_OWN(gathered) };
  TIER_OWN(gather_bits)(&args->in, folds, source->in.start, step, crew, x, size);
  if (source->has_second) {
    TIER_OWN(gather_bits)(&args->second, NULL, source->second.start, step, crew, x + COUNT, size);
    TIER_OWN(widen_bits)(source->type, size, COUNT, x + COUNT);
  } else {
    TIER_OWN(repeat)(source->constant, COUNT, x + COUNT);
  }
  TIER_OWN(widen_bits)(source->type, size, COUNT, x);
}

TIER_DEVICE void TIER_OWN(turn_back)(TIER_OWN(input) * x, int turn) {
  enum { COUNT = TIER_OWN(gathered) };
  if (!tier_vote(turn)) return;
  TIER_GPU_UNROLL
  for (ptrdiff_t i = 0; i <= TIER_OWN(takes_second); i++) {
    TIER_TURN_BACK(TIER_OWN(input), x + i * COUNT, COUNT, turn, TIER_OWN(may_swap))
  }
}

/* The total of a constant count of gathered inputs. With a mask, `keeps` has a bit for each. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_kept)(const TIER_OWN(source) * source, TIER_OWN(input) * x, uint32_t keeps,
                                           int count, int live, int64_t place) {
  uint32_t mask[TIER_LONGEST_RUN / 4] = {0};
  TIER_GPU_UNROLL
  for (int k = 0; k < count; k++) tier_pack_bits(mask, k, 1, keeps >> k & 1);
  return TIER_OWN(total_inputs)(source->how, x, x + TIER_OWN(gathered), source->has_mask, mask, count, live, place);
}

/* The step from so many items into a share. Where the share has none left it is the first again. In a fold it starts
 * where a period does, or as many steps from there. */
TIER_DEVICE tier_step TIER_OWN(step_of)(const TIER_OWN(share) * share, tier_crew crew, int done) {
  const tier_fold_args *folds = share->folds;
  const int length = TIER_OWN(gathered) << crew.level, skipped = done < share->live ? done : 0;
  tier_step step = {TIER_OWN(gathered),
                    TIER_OWN(gathered_run),
                    folds != NULL,
                    share->item + skipped,
                    tier_fewer(share->live - skipped, length),
                    0};
  if (!folds || step.live < length) return step;
  const uint32_t item = (uint32_t)step.item,
                 left = (tier_narrow_quotient(item, folds->by_period) + 1) * folds->period - item;
  step.turn = (int)left & (length - (crew.level ? step.run : 1));
  return step;
}

/* `is_alone` is a constant, and says that the crew is one lane. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_steps)(const TIER_OWN(share) * share, tier_crew crew, TIER_OWN(direct_room) * room,
                                            int size, bool is_alone) {
  enum { COUNT = TIER_OWN(gathered), RUN = TIER_OWN(gathered_run) };
  enum { STEPS = TIER_OWN(met_runs) * RUN / COUNT }; /* between meetings */
  const TIER_OWN(source) source = TIER_OWN(source_of)(share);
  TIER_OWN(tally) kept = TIER_OWN(open_tally)(crew, room);
  TIER_NO_UNROLL
  for (int done = 0; tier_vote(done < share->live); done += COUNT << crew.level) {
    const tier_step step = TIER_OWN(step_of)(share, crew, done);
    const int live = done < share->live ? step.live : 0;
    const uint32_t keeps = source.has_mask ? TIER_OWN(gather_mask)(share, &step, crew) : 0;
    TIER_OWN(input) x[2 * COUNT] TIER_UNSET;
    TIER_OWN(gather_inputs)(&source, share->args, is_alone ? share->folds : NULL, &step, crew, x, size);
    if (is_alone) {
      if (step.may_turn) TIER_OWN(turn_back)(x, step.turn);
      const TIER_ITEM total = TIER_OWN(total_kept)(&source, x, keeps, COUNT, step.live, step.item);
      if (live)
        kept.total =
            TIER_OWN(add_run)(kept.total, total, kept.counter, TIER_COUNTER_LEVELS, done >> TIER_OWN(gather_level));
      continue;
    }
    const int steps = done >> (TIER_OWN(gather_level) + crew.level),
              since = (steps & (STEPS - 1)) * (COUNT << crew.level);
    kept.crew.member = tier_unhoisted(crew.member);
    TIER_GPU_UNROLL
    for (int k = 0; k < COUNT; k += RUN) {
      const int first = tier_item_in_step(&step, kept.crew, 0, k);
      if ((TIER_OWN(pads) && TIER_OWN(meets)) || first < live) TIER_OWN(keep_run)
      (&kept, TIER_OWN(total_kept)(&source, x + k, keeps >> k, RUN, live - first, step.item + first),
       (int)((unsigned)(since + first) / RUN), !k && !done);
    }
    if ((steps + 1) & (STEPS - 1) && tier_vote(done + (COUNT << crew.level) < share->live)) continue;
    const int since_then = tier_fewer(share->live - done, COUNT << crew.level) + since;
    TIER_OWN(meet)(&kept, (since_then + RUN - 1) / RUN, (int)((unsigned)steps / STEPS));
  }
  return is_alone ? kept.total : TIER_OWN(close_tally)(&kept, (share->live + RUN - 1) / RUN);
}

TIER_DEVICE TIER_ITEM TIER_OWN(total_sized)(const TIER_OWN(share) * share, tier_crew crew, TIER_OWN(direct_room) * room,
                                            int size) {
  return crew.level ? TIER_OWN(total_steps)(share, crew, room, size, false)
                    : TIER_OWN(total_steps)(share, tier_crew_of(0, false), room, size, true);
}

/* Gives it to the crew's first member. The whole warp calls it. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_gathered)(const TIER_OWN(share) * share, tier_crew crew,
                                               TIER_OWN(direct_room) * room) {
  enum { WHOLE = sizeof(TIER_OWN(input)) };
  const int size = TIER_OWN(narrowest) == (int)WHOLE ? WHOLE : share->args->in.array.size;
  if (size == WHOLE) return TIER_OWN(total_sized)(share, crew, room, WHOLE);
  return TIER_OWN(total_sized)(share, crew, room, 2 * TIER_OWN(narrowest) == WHOLE ? WHOLE / 2 : size);
}
