/* The threads that calls on the CPU share. */
#ifndef TIERFOLD_CPU_POOL_H
#define TIERFOLD_CPU_POOL_H

#include <stdatomic.h>
#include <stdint.h>

typedef void tier_task(void *context, int64_t index);

/* OMP_NUM_THREADS, or else the CPUs that the process may run on. */
int tier_default_threads(void);

/* Both run tasks 0 to `tasks` - 1 on this thread and up to `threads` - 1 others, and cannot fail. The first starts them
 * in order, so a task may wait for an earlier one. The second gives each thread the same neighbouring tasks in every
 * call, whose data may still be in its cache. */
void tier_run_tasks(int threads, int64_t tasks, tier_task *task, void *context);
void tier_deal_tasks(int threads, int64_t tasks, tier_task *task, void *context);

/* Returns once another thread has stored `value` there. */
void tier_wait_for(const _Atomic int64_t *word, int64_t value);

#endif
