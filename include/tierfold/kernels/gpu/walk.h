/* Template: the walks, for what tiles do not serve: cuts of many lines, and wide streams. A thread takes a piece of a
 * team through a binary counter.
 *
 * Where segments have several pieces, a first launch totals those. Then a launch for each digit turns the totals into
 * the aligned blocks that end with them, in place, as in a Fenwick tree. parts/tasks.h says who takes what. */

/* Where a line's first word lies in a slot of a wide stream's state, which has a plane for each. */
TIER_DEVICE int64_t TIER_OWN(in_state)(const tier_walk *walk, const tier_task *task, int slot, int line) {
  const int64_t number = task->number + (line < task->lines ? line * walk->steps[TIER_VIEW_LINES] : 0);
  return slot * walk->pitch + number * TIER_OWN(word_size);
}

TIER_DEVICE TIER_ITEM TIER_OWN(read_state)(const tier_walk *walk, const tier_task *task, int slot, int line) {
  enum { SIZE = TIER_OWN(word_size), WORDS = TIER_OWN(size) / SIZE };
  const char *at = walk->old_state + TIER_OWN(in_state)(walk, task, slot, line);
  TIER_ITEM item;
  TIER_GPU_UNROLL
  for (ptrdiff_t w = 0; w < WORDS; w++) {
    const uint64_t word = tier_read_bits(at + w * (walk->pitch / WORDS), SIZE);
    __builtin_memcpy((char *)&item + w * SIZE, &word, SIZE);
  }
  return item;
}

TIER_DEVICE void TIER_OWN(write_state)(const tier_walk *walk, const tier_task *task, int slot, TIER_OWN(items) items) {
  enum { SIZE = TIER_OWN(word_size), WORDS = TIER_OWN(size) / SIZE };
  TIER_EACH_LINE {
    char *at = walk->state + TIER_OWN(in_state)(walk, task, slot, v);
    TIER_GPU_UNROLL
    for (ptrdiff_t w = 0; w < WORDS; w++) {
      uint64_t word = 0;
      __builtin_memcpy(&word, (const char *)&items.of[v] + w * SIZE, SIZE);
      tier_write_bits(at + w * (walk->pitch / WORDS), SIZE, word);
    }
  }
}

/* The blocks of a level that a count has; or at TIER_LEVELS, if it `may_be_init`, the initial values. Those within the
 * piece are in `low`, or in the state if no other thread reads that. */
TIER_DEVICE TIER_OWN(items)
    TIER_OWN(blocks_of)(const TIER_OWN(args) * own, const tier_task *task, const TIER_OWN(items) * low, int64_t count,
                        int level, bool may_be_init) {
  const bool is_init = may_be_init && level == TIER_LEVELS;
  const tier_gpu_args *args = &own->common;
  const tier_job *job = &args->job;
  const tier_walk *walk = &args->walk;
  const int64_t end = count >> level << level;
  TIER_OWN(items) blocks;
  if (is_init ? walk->has_state_inits : walk->state && (!walk->windows || end <= task->origin)) {
    TIER_EACH_LINE blocks.of[v] = TIER_OWN(read_state)(walk, task, tier_fewer(level, TIER_WIDE_LEVELS), v);
  } else if (level < TIER_PIECE_LEVEL) {
    blocks = low[level];
  } else if (!is_init) {
    const int64_t piece = (end >> TIER_PIECE_LEVEL) - (task->origin >> TIER_PIECE_LEVEL);
    const TIER_ITEM *totals = (const TIER_ITEM *)walk->totals + tier_total_before(job, task, piece);
    TIER_EACH_LINE blocks.of[v] = totals[v < task->lines ? v * walk->span : 0];
  } else {
    blocks = TIER_OWN(inits_of)(own, task);
  }
  return blocks;
}

/* The set bits of a count, and one above them all for the initial value. */
TIER_DEVICE int64_t TIER_OWN(lefts_of)(const tier_gpu_args *args, int64_t count) {
  return count | (int64_t)(args->job.has_init || args->walk.has_state_inits) << TIER_LEVELS;
}

/* Sets the outputs for `count` items, of which a reduce has had `inputs`. `totals` may be their last blocks. */
TIER_DEVICE void TIER_OWN(outputs_after)(const TIER_OWN(args) * own, const tier_task *task, const TIER_OWN(items) * low,
                                         int64_t count, bool has_totals, TIER_OWN(items) totals, int64_t inputs,
                                         TIER_OWN(output) * outputs) {
  TIER_NO_UNROLL
  for (int64_t lefts = TIER_OWN(lefts_of)(&own->common, has_totals ? count & (count - 1) : count); lefts;
       lefts &= lefts - 1, has_totals = true) {
    const TIER_OWN(items) blocks = TIER_OWN(blocks_of)(own, task, low, count, tier_low_bit(lefts), true);
    TIER_EACH_LINE totals.of[v] = has_totals ? TIER_OWN(join)(blocks.of[v], totals.of[v]) : blocks.of[v];
  }
  TIER_EACH_LINE outputs[v] =
      has_totals ? TIER_OWN(output_of)(&own->common.job.form, totals.of[v], inputs) : TIER_OWN(empty)(own);
}

/* Writes the outputs of runs that follow `count` items, and returns their totals. */
TIER_DEVICE TIER_OWN(items)
    TIER_OWN(scan_runs_of_team)(const TIER_OWN(args) * own, const tier_task *task, const TIER_OWN(items) * low,
                                int64_t count, const TIER_OWN(indices) * indices, int64_t place,
                                TIER_OWN(output) * before) {
  enum { COUNT = TIER_OWN(stride) };
  const int live = indices->live;
  TIER_OWN(items) totals;
  bool plain[TIER_OWN(team)];
  TIER_ITEM y[TIER_OWN(team) * COUNT];
  TIER_OWN(load_runs)(&own->common, task, indices, place, y);
  TIER_EACH_LINE {
    plain[v] = TIER_OWN(scan_run)(&y[(ptrdiff_t)v * COUNT], COUNT, live, COUNT);
    TIER_GPU_UNROLL
    for (int i = 0; i < COUNT; i++)
      if (!i || i < live) totals.of[v] = y[v * COUNT + i];
  }
  TIER_NO_UNROLL
  for (int64_t lefts = TIER_OWN(lefts_of)(&own->common, count); lefts; lefts &= lefts - 1) {
    const TIER_OWN(items) blocks = TIER_OWN(blocks_of)(own, task, low, count, tier_low_bit(lefts), true);
    TIER_EACH_LINE TIER_OWN(extend)(blocks.of[v], &y[(ptrdiff_t)v * COUNT], COUNT, live, &plain[v]);
  }
  TIER_OWN(store_runs)(&own->common, task, indices, y, before);
  return totals;
}

/* Leaves a stream with `count` items, of which the last blocks are `totals`. */
TIER_DEVICE void TIER_OWN(keep_state)(const TIER_OWN(args) * own, const tier_task *task, const TIER_OWN(items) * low,
                                      int64_t count, TIER_OWN(items) totals) {
  const tier_walk *walk = &own->common.walk;
  TIER_NO_UNROLL
  for (int64_t rest = count;; totals = TIER_OWN(blocks_of)(own, task, low, count, tier_low_bit(rest), false)) {
    TIER_OWN(write_state)(walk, task, tier_low_bit(rest), totals);
    if (!walk->windows || (rest &= rest - 1) <= task->origin) break;
  }
  TIER_EACH_LINE
  if (v < task->lines) *tier_position_in(walk, walk->state, task->number + v * walk->steps[TIER_VIEW_LINES]) = count;
}

/* `scans` is a constant. */
TIER_DEVICE void TIER_OWN(walk_piece)(const TIER_OWN(args) * own, const tier_task *task, int64_t piece, bool scans) {
  enum { COUNT = TIER_OWN(stride) };
  const tier_gpu_args *args = &own->common;
  const tier_job *job = &args->job;
  const tier_walk *walk = &args->walk;
  const bool only_totals = !scans && walk->totals_pieces;
  const int64_t start = ((task->origin >> TIER_PIECE_LEVEL) + piece) << TIER_PIECE_LEVEL,
                all = task->origin + task->length;
  const int64_t end = walk->windows ? tier_least(start + (1 << TIER_PIECE_LEVEL), all) : all;
  int64_t count = piece ? start : task->origin;
  TIER_OWN(items) low[TIER_PIECE_LEVEL] TIER_UNSET, totals;
  TIER_OWN(output) outputs[TIER_OWN(team)];
  TIER_EACH_LINE totals.of[v] = TIER_OWN(blank)(), outputs[v] = TIER_OWN(empty)(own);
  if (scans && job->exclusive) TIER_OWN(outputs_after)(own, task, low, count, false, totals, 0, outputs);
  TIER_NO_UNROLL
  for (int64_t rest = end - count, live; rest;) {
    int level = tier_next_block(count, tier_least(rest, COUNT), !walk->state, &live);
    const TIER_OWN(indices) indices = TIER_OWN(indices_of)(job, task, count - task->origin, (int)live, true);
    const int64_t place = job->position + tier_nth_item(job, task->origin, task->length, count - task->origin);
    totals = scans ? TIER_OWN(scan_runs_of_team)(own, task, low, count, &indices, place, outputs)
                   : TIER_OWN(total_runs)(args, task, &indices, place);
    const int64_t after = count + ((int64_t)1 << level);
    TIER_NO_UNROLL
    for (; count >> level & 1 && (!only_totals || level < TIER_PIECE_LEVEL); level++) {
      const TIER_OWN(items) blocks = TIER_OWN(blocks_of)(own, task, low, count, level, false);
      TIER_EACH_LINE totals.of[v] = TIER_OWN(join)(blocks.of[v], totals.of[v]);
    }
    count = after;
    if (!(rest -= live)) break;
    if (walk->state && !walk->windows)
      TIER_OWN(write_state)(walk, task, level, totals);
    else
      low[level] = totals;
  }

  if (only_totals) {
    TIER_ITEM *to = (TIER_ITEM *)walk->totals + tier_total_before(job, task, piece + 1);
    TIER_EACH_LINE
    if (v < task->lines) to[v * walk->span] = totals.of[v];
    return;
  }
  if (!scans && job->out.data) {
    TIER_OWN(outputs_after)(own, task, low, count, task->length, totals, all, outputs);
    TIER_OWN(store_results)(args, task, outputs);
  }
  if (walk->state && task->length && end == all) TIER_OWN(keep_state)(own, task, low, count, totals);
}

/* A scan has a task for every piece. A reduce has one for each segment's last, or before that, for each of the others.
 */
TIER_DEVICE void TIER_OWN(take_turns)(const TIER_OWN(args) * own, bool scans) {
  const tier_gpu_args *args = &own->common;
  const tier_walk *walk = &args->walk;
  const bool only_totals = !scans && walk->totals_pieces;
  TIER_NO_UNROLL
  for (tier_turns turns = tier_first_turn(args, !only_totals, scans || only_totals); turns.index < turns.count;
       turns.index += turns.step) {
    int64_t team, segment = tier_open_turn(walk, &turns, &team);
    const int64_t window = only_totals ? segment : segment < turns.segments ? -1 : segment - turns.segments;
    if (only_totals) segment = tier_search_owner(args, turns.segments, window);
    if (only_totals && !team) walk->owners[window] = segment;
    if (scans && window >= 0) segment = walk->owners[window];
    if (segment < 0) continue;
    tier_task task = tier_task_of(&args->job, segment, window);
    if (tier_enter_team(args, &task, team, TIER_OWN(team)) && (window < 0 || tier_has_piece(walk, &task)))
      TIER_OWN(walk_piece)
    (own, &task, scans ? task.piece : only_totals ? task.piece - 1 : tier_last_piece(walk, &task), scans);
  }
}

/* The thread of the first total in a fan joins all of them. A stream's earlier ones are in its state, as blocks. */
TIER_DEVICE void TIER_OWN(join_fan)(const tier_gpu_args *args, const tier_task *task) {
  enum { FAN = 1 << TIER_WALK_FAN_LEVEL };
  const tier_walk *walk = &args->walk;
  const int level = walk->fan_level;
  const int64_t before = task->origin >> TIER_PIECE_LEVEL, own = (before + task->piece) >> level;
  const int64_t base = (own - 1) & -FAN, last = (before + tier_last_piece(walk, task)) >> level;
  if (own << level != before + task->piece || (own != base + 1 && own != (before >> level) + 1)) return;
  const int first = (int)(own - base), count = (int)tier_least(last - base, FAN);
  TIER_ITEM *totals = (TIER_ITEM *)walk->totals + tier_total_before(&args->job, task, task->piece);
  const int64_t apart = args->job.outer << level;
  TIER_ITEM blocks[FAN + 1] TIER_UNSET;
  TIER_GPU_UNROLL
  for (int i = 1; i <= FAN; i++) {
    blocks[i] = TIER_OWN(blank)();
    if (i >= first && i <= count) blocks[i] = totals[(i - first) * apart];
    if (i < first && i + (i & -i) >= first)
      blocks[i] = TIER_OWN(read_state)(walk, task, TIER_PIECE_LEVEL + level + tier_low_bit(i), 0);
  }
  TIER_GPU_UNROLL
  for (int i = 2; i <= FAN; i += 2) {
    if (i < first || i > count) continue;
    TIER_GPU_UNROLL
    for (int span = 1; span < FAN; span *= 2)
      if (span < (i & -i)) blocks[i] = TIER_OWN(join)(blocks[i - span], blocks[i]);
    totals[(i - first) * apart] = blocks[i];
  }
}

/* Here a team is one line. */
TIER_KERNEL(TIER_OWN(join_fans), TIER_OWN(args), own, TIER_WALKERS) {
  const tier_gpu_args *args = &own->common;
  TIER_NO_UNROLL
  for (tier_turns turns = tier_first_turn(args, false, true); turns.index < turns.count; turns.index += turns.step) {
    int64_t team;
    const int64_t window = tier_open_turn(&args->walk, &turns, &team), segment = args->walk.owners[window];
    if (segment < 0) continue;
    tier_task task = tier_task_of(&args->job, segment, window);
    if (tier_enter_team(args, &task, team, 1) && tier_has_piece(&args->walk, &task)) TIER_OWN(join_fan)(args, &task);
  }
}

TIER_KERNEL_RESIDENT(TIER_OWN(reduce_walks), TIER_OWN(args), own, TIER_WALKERS, TIER_OWN(resident_walks)) {
  TIER_OWN(take_turns)(own, false);
}

#ifndef TIER_ONLY_REDUCES
TIER_KERNEL_RESIDENT(TIER_OWN(scan_walks), TIER_OWN(args), own, TIER_WALKERS, TIER_OWN(resident_walks) - 1) {
  TIER_OWN(take_turns)(own, true);
}
#endif
