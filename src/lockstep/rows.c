/* Lines the threads' events up into the steps that a lockstep machine would take: the two sides of a branch one
 * after the other, and what follows it together again. The result does not depend on the schedule. */
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "lockstep/drawing.h"

typedef struct {
  const tier_recording *recording;
  int *taken; /* by thread: how many of its events have a row */
} progress;

static const event *upcoming(const progress *state, int thread, int ahead) {
  const thread_log *log = &state->recording->logs[thread];
  return state->taken[thread] + ahead < log->count ? &log->events[state->taken[thread] + ahead] : NULL;
}

static bool same_step(const event *a, const event *b) {
  return a && b && a->kind == b->kind && strcmp(a->label, b->label) == 0 &&
         (a->site == b->site || strcmp(a->site, b->site) == 0);
}

/* Whether everyone that this thread's next event needs has come to it. */
static bool can_go(const progress *state, int thread) {
  const event *step = upcoming(state, thread, 0);
  int wave_size = state->recording->wave_size;
  for (int other = 0; other < state->recording->threads && step->kind != EVENT_NOTE; other++) {
    bool member = other / wave_size == thread / wave_size && (step->members >> other % wave_size & 1);
    if ((member || step->kind == EVENT_BARRIER) && !same_step(step, upcoming(state, other, 0))) return false;
  }
  return true;
}

/* Whether a thread makes this event on its side of a branch, while `other` is on the other side. */
static bool leaves_out(const progress *state, const event *made, int thread, int other) {
  int wave_size = state->recording->wave_size;
  bool same_wave = thread / wave_size == other / wave_size;
  return made->kind == EVENT_NOTE ||
         (made->kind != EVENT_BARRIER && same_wave && !(made->members >> other % wave_size & 1));
}

/* Whether some thread will reach the `step` of `owner`, once it has made the events that leave the owner out. */
static bool is_awaited(const progress *state, const event *step, int owner) {
  for (int thread = 0; thread < state->recording->threads; thread++) {
    const event *next = upcoming(state, thread, 0);
    if (same_step(step, next)) continue;
    for (int ahead = 1; next && leaves_out(state, next, thread, owner); ahead++) {
      next = upcoming(state, thread, ahead);
      if (same_step(step, next)) return true;
    }
  }
  return false;
}

/* NULL when all events have a row. After a fault there may be none that can go. */
static const event *choose_step(const progress *state) {
  const event *any = NULL, *possible = NULL, *tried = NULL;
  for (int thread = 0; thread < state->recording->threads; thread++) {
    const event *step = upcoming(state, thread, 0);
    if (!step || (same_step(step, tried) && step->members == tried->members)) continue;
    tried = step;
    if (!any) any = step;
    if (!can_go(state, thread)) continue;
    if (!is_awaited(state, step, thread)) return step;
    if (!possible) possible = step;
  }
  return possible ? possible : any;
}

/* The note that every thread in a shuffle makes next, if there is one. */
static const event *shared_note(const progress *state, const event *step) {
  const event *note = NULL;
  for (int thread = 0; thread < state->recording->threads && step->kind == EVENT_SHUFFLE; thread++) {
    if (!same_step(step, upcoming(state, thread, 0))) continue;
    const event *after = upcoming(state, thread, 1);
    if (!note) note = after;
    if (!same_step(note, after) || note->kind != EVENT_NOTE) return NULL;
  }
  return note;
}

static void fill_row(progress *state, const event *step, row *made) {
  const event *note = shared_note(state, step);
  made->heading = note ? note : step;
  for (int thread = 0; thread < state->recording->threads; thread++) {
    const event *own = upcoming(state, thread, 0);
    made->cells[thread] = (cell){NULL, NO_SOURCE, false};
    if (!same_step(step, own)) continue;
    const event *shown = note ? own + 1 : own;
    bool only_kept = shown->size == 0 && own->source != NO_SOURCE;
    made->cells[thread] = (cell){only_kept ? own : shown->size ? shown : NULL, own->source, only_kept};
    state->taken[thread] += note ? 2 : 1;
  }
}

void tier_free_rows(row *rows) {
  for (row *next; rows; rows = next) {
    next = rows->next;
    free(rows);
  }
}

/* The caller frees the rows, also after a failure. */
tier_status tier_line_up(const tier_recording *recording, row **rows) {
  size_t threads = (size_t)recording->threads;
  progress state = {recording, calloc(threads, sizeof *state.taken)};
  bool enough_memory = state.taken != NULL;
  for (const event *step; enough_memory && (step = choose_step(&state));) {
    *rows = calloc(1, sizeof **rows + threads * sizeof(cell));
    enough_memory = *rows != NULL;
    if (!enough_memory) break;
    fill_row(&state, step, *rows);
    rows = &(*rows)->next;
  }
  free(state.taken);
  return enough_memory ? TIER_OK : TIER_FAIL(TIER_ERROR_MEMORY, "no room to draw the recording");
}
