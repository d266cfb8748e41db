/* How the threads of a walk find their work.
 *
 * A segment is cut into pieces at the multiples of their length, as it or its stream counts. The items are cut into
 * windows of that length too. No window has the start of two pieces, first pieces aside, so a task is a segment's first
 * piece or a window's, and no list of them is needed. A window also keeps the total of the piece before its own. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_TASKS_H
#define TIERFOLD_KERNELS_GPU_PARTS_TASKS_H

#include "pieces.h"

typedef struct tier_task {
  int64_t line, number; /* of the team's first, in the job and in a wide stream */
  int lines;
  int64_t segment, begin, length;
  int64_t origin; /* how many items its stream had before */
  int64_t piece;
} tier_task;

/* A thread's turns, each of which is a task and a team of lines. */
typedef struct tier_turns {
  int64_t index, step, count;
  int64_t segments, tasks;
} tier_turns;

/* Each of the last two arguments says whether there is a task for each such thing. */
TIER_DEVICE tier_turns tier_first_turn(const tier_gpu_args *args, bool segments, bool windows) {
  const tier_walk *walk = &args->walk;
  tier_turns turns = {(int64_t)tier_block_index(TIER_X) * TIER_WALKERS + tier_thread(),
                      (int64_t)tier_grid_size(TIER_X) * TIER_WALKERS, 0,
                      walk->found ? *walk->found : args->job.cuts.count, 0};
  turns.tasks = (segments ? turns.segments : 0) + (windows ? walk->windows : 0);
  const bool is_refused = args->ledger.control && args->ledger.control->bad;
  if (!is_refused) turns.count = turns.tasks * walk->teams;
  return turns;
}

/* Returns the number of the turn's task, and sets its team. */
TIER_DEVICE int64_t tier_open_turn(const tier_walk *walk, const tier_turns *turns, int64_t *team) {
  const int64_t number = tier_quotient(turns->index, walk->by_teams);
  *team = turns->index - number * walk->teams;
  return number;
}

/* The last of so many segments that starts before a window, or -1. */
TIER_DEVICE int64_t tier_search_owner(const tier_gpu_args *args, int64_t segments, int64_t window) {
  const tier_cuts *cuts = &args->job.cuts;
  const int64_t start = window << TIER_PIECE_LEVEL;
  if (cuts->kind == TIER_CUT_NONE) return 0;
  if (cuts->kind == TIER_CUT_LENGTH)
    return start ? tier_least(tier_quotient(start - 1, args->walk.by_length), segments - 1) : -1;
  int64_t low = 0;
  TIER_NO_UNROLL
  for (int64_t high = segments; low < high;) {
    const int64_t middle = low + (high - low) / 2;
    if (tier_given_offset(cuts, middle) < start)
      low = middle + 1;
    else
      high = middle;
  }
  return low - 1;
}

/* The task of a segment's first piece, or with `window` not -1, of the piece that starts there. */
TIER_DEVICE tier_task tier_task_of(const tier_job *job, int64_t segment, int64_t window) {
  const tier_cuts *cuts = &job->cuts;
  tier_task task = {0, 0, 0, segment, 0, 0, 0, 0};
  if (cuts->kind == TIER_CUT_OFFSETS) {
    task.begin = tier_given_offset(cuts, segment);
    task.length = tier_given_offset(cuts, segment + 1) - task.begin;
  } else {
    task.begin = segment * cuts->length;
    task.length = tier_least(cuts->length, job->items - task.begin);
  }
  if (window >= 0) task.piece = window - (task.begin >> TIER_PIECE_LEVEL);
  return task;
}

TIER_DEVICE int64_t *tier_position_in(const tier_walk *walk, const char *state, int64_t number) {
  return (int64_t *)(state + (TIER_WIDE_LEVELS + 1) * walk->pitch) + number;
}

/* Gives a task its lines, of which a team has at most `most`. */
TIER_DEVICE void tier_form_team(const tier_walk *walk, tier_task *task, int64_t team, int most) {
  const int64_t block = tier_quotient(team, walk->by_span), within = team - block * walk->span;
  task->line = block * walk->block + within;
  task->lines = 1;
  TIER_GPU_UNROLL
  for (int v = 1; v < most; v++) task->lines += within + v * walk->span < walk->block;
}

/* The same, and their place in a stream. Replays of a graph can take that past its limit, where it has no more slots:
 * then this leaves a position that the host will refuse, and returns false. */
TIER_DEVICE bool tier_enter_team(const tier_gpu_args *args, tier_task *task, int64_t team, int most) {
  const tier_walk *walk = &args->walk;
  tier_form_team(walk, task, team, most);
  if (!walk->state) return true;
  task->number = tier_offset_at(args, &args->job.lines.outer, task->line);
  task->origin = *tier_position_in(walk, walk->old_state, task->number);
  if (task->origin + task->length <= (int64_t)1 << (TIER_WIDE_LEVELS - 1)) return true;
  *tier_position_in(walk, walk->state, task->number) = (int64_t)1 << TIER_WIDE_LEVELS;
  return false;
}

TIER_DEVICE int64_t tier_last_piece(const tier_walk *walk, const tier_task *task) {
  if (!walk->windows || !task->length) return 0;
  return ((task->origin + task->length - 1) >> TIER_PIECE_LEVEL) - (task->origin >> TIER_PIECE_LEVEL);
}

/* Whether the task of a window has a piece in its line. */
TIER_DEVICE bool tier_has_piece(const tier_walk *walk, const tier_task *task) {
  return task->piece > 0 && task->piece <= tier_last_piece(walk, task);
}

/* Where the total lies that ends at the start of a piece, for the team's first line. */
TIER_DEVICE int64_t tier_total_before(const tier_job *job, const tier_task *task, int64_t piece) {
  return ((task->begin >> TIER_PIECE_LEVEL) + piece) * job->outer + task->line;
}

#endif
