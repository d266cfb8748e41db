/* Threads: when to start them, and how they share out tasks. */
#include <pthread.h>
#include <sched.h>

#include "core/float_mode.h"
#include "cpu/run.h"

/* About the time that a task takes. */
enum { SPINS_BEFORE_YIELD = 2000 };

#ifdef _OPENMP
#include <omp.h>

/* Waking threads costs some microseconds, so they start only for this much, and each then gets at least that much. */
enum { BYTES_FOR_THREADS = 1 << 20, BYTES_PER_THREAD = 64 * 1024 };

/* OpenMP's threads do not survive a fork, and GCC's runtime would wait for them for ever. */
static bool forked;

static void note_fork(void) { forked = true; }

__attribute__((constructor)) static void watch_for_forks(void) { pthread_atfork(NULL, NULL, note_fork); }

int tier_team_size(const tier_cpu_run *run, int most, int64_t items) {
  int size = run->folds && !run->job->scan ? run->job->in.size : run->size < 8 ? 4 : 8; /* what an item costs */
  int64_t worthwhile = items >> (tier_high_bit(BYTES_PER_THREAD) - tier_high_bit(size));
  if (worthwhile < BYTES_FOR_THREADS / BYTES_PER_THREAD || most == 1 || forked ||
      omp_get_active_level() >= omp_get_max_active_levels())
    return 1;
  if (!most) most = omp_get_max_threads();
  return worthwhile < most ? (int)worthwhile : most;
}

/* Not inlined, since clang starts its OpenMP runtime on entry to any function with a parallel region. */
__attribute__((noinline)) static void run_in_parallel(int threads, int64_t tasks, bool dealt, tier_task *task,
                                                      void *context) {
  _Atomic int64_t next = 0;
#pragma omp parallel num_threads(threads)
  {
    tier_float_mode mode = tier_enter_float_mode();
    if (dealt) {
#pragma omp for schedule(static) nowait
      for (int64_t index = 0; index < tasks; index++) task(context, index);
    } else {
      for (int64_t index; (index = atomic_fetch_add_explicit(&next, 1, memory_order_relaxed)) < tasks;)
        task(context, index);
    }
    tier_leave_float_mode(mode);
  }
}
#else
int tier_team_size(const tier_cpu_run *run, int most, int64_t items) {
  (void)run, (void)most, (void)items;
  return 1;
}
#endif

static void run_tasks(int threads, int64_t tasks, bool dealt, tier_task *task, void *context) {
#ifdef _OPENMP
  if (threads > 1) {
    run_in_parallel(threads, tasks, dealt, task, context);
    return;
  }
#endif
  (void)threads, (void)dealt;
  for (int64_t index = 0; index < tasks; index++) task(context, index);
}

void tier_team_run(int threads, int64_t tasks, tier_task *task, void *context) {
  run_tasks(threads, tasks, false, task, context);
}

void tier_team_deal(int threads, int64_t tasks, tier_task *task, void *context) {
  run_tasks(threads, tasks, true, task, context);
}

void tier_wait_for_turn(tier_turns *turns, int64_t index) {
  for (int spins = 0; atomic_load_explicit(&turns->next, memory_order_acquire) != index; spins++) {
    if (spins < SPINS_BEFORE_YIELD) continue;
    spins = SPINS_BEFORE_YIELD;
    sched_yield(); /* the thread ahead may need this core */
  }
}
