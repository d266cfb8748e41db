/* Timing a piece of work beside its peers, and checking what each wrote. */
#ifndef TIERFOLD_BENCH_CPU_RACE_H
#define TIERFOLD_BENCH_CPU_RACE_H

#include "report.h"
#include "work.h"

/* The targets of a row: against each of its peers, and against a copy or a read, which then gets a line too. */
typedef struct aims {
  target peers[MOST_PEERS];
  target memory;
} aims;

/* Allocates the arrays, and returns the level of the most f32 items that they hold: 30, if memory is plentiful. */
int race_start(void);

/* Random items of a type, `shift` items after the start of a page. */
const void *race_input(tier_type type, int64_t count, int shift);

/* Sets the output, and prints the row that report_wants() named. */
void race(work w, aims aim);

/* ---- calls.c ---- */

static inline int64_t results_of(const work *w) { return w->job->scan ? w->count : w->segments; }

contender *tierfold_for(const work *w);

/* The whole of a stream's vector, which starts before `in`; and tierfold on that. */
work as_one_call(work w);
contender run_tierfold;

/* An addition of f32 through operator.h, with nothing declared of it; and the built-in one on the same work. */
tier_operator users_add(void);
contender run_built_in_sum;

#endif
