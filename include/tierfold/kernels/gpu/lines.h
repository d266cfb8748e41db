/* Template: the kernels for many short lines, which a tile would pad. A thread takes a team of whole lines, and has
 * their counters in registers. */

enum { TIER_OWN(short_level) = TIER_SMALLER(2, TIER_OWN(run_level)) + TIER_COUNTER_LEVELS };

/* Returns whether this thread has a team. */
TIER_DEVICE bool TIER_OWN(find_lines)(const tier_gpu_args *args, tier_task *task) {
  const tier_walk *walk = &args->walk;
  const int64_t block = tier_block_index(TIER_X), within = tier_quotient(block, walk->by_sheets);
  const int64_t team = ((block - within * walk->sheets) * walk->sheet_blocks + within) * TIER_WALKERS + tier_thread();
  const tier_task whole = {0, 0, 0, 0, 0, (int)args->job.items, 0, 0};
  *task = whole;
  tier_form_team(walk, task, team, TIER_OWN(team));
  return team < walk->teams;
}

#ifndef TIER_MIRRORED
TIER_KERNEL_RESIDENT(TIER_OWN(reduce_lines), TIER_OWN(args), own, TIER_WALKERS, TIER_OWN(resident_lines)) {
  enum { COUNT = TIER_OWN(stride) };
  const tier_gpu_args *args = &own->common;
  const tier_job *job = &args->job;
  const int length = (int)job->items;
  tier_task task;
  if (!TIER_OWN(find_lines)(args, &task)) return;
  TIER_ITEM counters[TIER_OWN(team)][TIER_COUNTER_LEVELS] TIER_UNSET;
  TIER_OWN(items) totals TIER_UNSET;
  TIER_NO_UNROLL
  for (int nth = 0, done = 0; done < length; nth++, done += COUNT) {
    const TIER_OWN(indices) indices = TIER_OWN(indices_of)(job, &task, done, tier_fewer(length - done, COUNT), false);
    const TIER_OWN(items) more = TIER_OWN(total_runs)(args, &task, &indices, indices.first);
    TIER_EACH_LINE totals.of[v] =
        length > COUNT ? TIER_OWN(add_run)(totals.of[v], more.of[v], counters[v], TIER_COUNTER_LEVELS, nth)
                       : more.of[v];
  }
  if (job->has_init) {
    const TIER_OWN(items) inits = TIER_OWN(inits_of)(own, &task);
    TIER_EACH_LINE totals.of[v] = TIER_OWN(join)(inits.of[v], totals.of[v]);
  }
  TIER_OWN(output) outputs[TIER_OWN(team)];
  TIER_EACH_LINE outputs[v] = TIER_OWN(output_of)(&job->form, totals.of[v], length);
  TIER_OWN(store_results)(args, &task, outputs);
}
#endif

#ifndef TIER_ONLY_REDUCES
TIER_KERNEL_RESIDENT(TIER_OWN(scan_lines), TIER_OWN(args), own, TIER_WALKERS, TIER_OWN(resident_lines) - 2) {
  enum { COUNT = TIER_OWN(stride) };
  const tier_gpu_args *args = &own->common;
  const tier_job *job = &args->job;
  const int length = (int)job->items;
  tier_task task;
  if (!TIER_OWN(find_lines)(args, &task)) return;
  TIER_ITEM counters[TIER_OWN(team)][TIER_COUNTER_LEVELS] TIER_UNSET;
  TIER_OWN(items) inits TIER_UNSET;
  TIER_OWN(output) before[TIER_OWN(team)];
  if (job->has_init) inits = TIER_OWN(inits_of)(own, &task);
  TIER_EACH_LINE before[v] =
      job->exclusive && job->has_init ? TIER_OWN(output_of)(&job->form, inits.of[v], 0) : TIER_OWN(empty)(own);
  TIER_NO_UNROLL
  for (int nth = 0, done = 0; done < length; nth++, done += COUNT) {
    const TIER_OWN(indices) indices = TIER_OWN(indices_of)(job, &task, done, tier_fewer(length - done, COUNT), false);
    TIER_ITEM y[TIER_OWN(team) * COUNT];
    TIER_OWN(load_runs)(args, &task, &indices, indices.first, y);
    TIER_EACH_LINE {
      TIER_ITEM *run = &y[(ptrdiff_t)v * COUNT];
      TIER_OWN(scan_levels)(run, COUNT, indices.live, COUNT, false);
      if (length > COUNT) TIER_OWN(count_run)(counters[v], TIER_COUNTER_LEVELS, nth, run, COUNT, indices.live, false);
      if (job->has_init) TIER_OWN(join_each)(inits.of[v], run, COUNT, indices.live, false);
    }
    TIER_OWN(store_runs)(args, &task, &indices, y, before);
  }
}
#endif
