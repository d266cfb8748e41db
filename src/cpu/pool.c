/* One pool of threads, which serves one caller at a time; any other works alone. A caller never waits for a thread to
 * start: it takes back what was not picked up. So a thread that is slow to wake, or was refused, only costs time. */
#include "cpu/pool.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
  MOST_THREADS = 1024,
  SPINS = 1000,     /* between two offers of the core to other threads */
  AWAKE_NS = 200000 /* after its work a thread waits this long for more, since waking it takes a tenth of that */
};

enum { IDLE, ASLEEP, OFFERED, WORKING, DISMISSED };

typedef struct work {
  tier_task *task;
  void *context;
  int64_t tasks;
  int shares;
  _Atomic int64_t *next; /* NULL if tasks are dealt */
} work;

/* Worker 0 is the caller. */
typedef struct worker {
  alignas(64) _Atomic int64_t state;
  work offer;
  pthread_t thread;
  sem_t wake;
} worker;

static struct {
  atomic_bool is_taken;
  int started;
  atomic_int default_threads;
  alignas(64) atomic_int callers; /* that would like threads */
  worker workers[MOST_THREADS];
} pool;

static void relax(int spins) {
  if (spins % SPINS == SPINS - 1) sched_yield();
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

void tier_wait_for(const _Atomic int64_t *word, int64_t value) {
  for (int spins = 0; atomic_load_explicit(word, memory_order_acquire) != value; spins = (spins + 1) % SPINS)
    relax(spins);
}

/* Those of the process's first thread, since the caller may be bound to one. */
static bool read_cpus(cpu_set_t *cpus) { return !sched_getaffinity(getpid(), sizeof *cpus, cpus); }

int tier_default_threads(void) {
  long threads = atomic_load_explicit(&pool.default_threads, memory_order_relaxed);
  if (threads) return (int)threads;
  const char *wanted = getenv("OMP_NUM_THREADS");
  cpu_set_t cpus;
  if (wanted) threads = strtol(wanted, NULL, 10);
  if (threads < 1) threads = read_cpus(&cpus) ? CPU_COUNT(&cpus) : MOST_THREADS;
  if (threads > MOST_THREADS) threads = MOST_THREADS;
  atomic_store_explicit(&pool.default_threads, (int)threads, memory_order_relaxed);
  return (int)threads;
}

/* Each other caller takes the place of one of the pool's threads. */
static int room_among_callers(int threads) {
  const int cores = tier_default_threads();
  return (threads > cores ? threads : cores) + 1 - atomic_load_explicit(&pool.callers, memory_order_relaxed);
}

static void do_share(const work *all, int share) {
  if (!all->next) {
    const int64_t each = all->tasks / all->shares, more = all->tasks % all->shares;
    const int64_t first = each * share + (share < more ? share : more);
    for (int64_t i = 0; i < each + (share < more); i++) all->task(all->context, first + i);
    return;
  }
  while (!share || share < room_among_callers(all->shares)) {
    const int64_t index = atomic_fetch_add_explicit(all->next, 1, memory_order_relaxed);
    if (index >= all->tasks) return;
    all->task(all->context, index);
  }
}

static bool change_state(worker *it, int64_t from, int64_t to) {
  return atomic_compare_exchange_strong(&it->state, &from, to);
}

static void signal_worker(worker *it, int64_t state) {
  if (atomic_exchange(&it->state, state) == ASLEEP) sem_post(&it->wake);
}

static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void wait_for_signal(worker *self) {
  int64_t deadline = 0;
  for (int spins = 0; atomic_load_explicit(&self->state, memory_order_relaxed) == IDLE; spins++) {
    relax(spins);
    if (spins % SPINS != SPINS - 1) continue;
    if (!deadline) deadline = nanoseconds() + AWAKE_NS;
    if (nanoseconds() < deadline || !change_state(self, IDLE, ASLEEP)) continue;
    while (sem_wait(&self->wake)) continue;
    return;
  }
}

/* It keeps the float mode of the call that started it, which is the default one. */
static void *serve(void *argument) {
  worker *self = argument;
  while (atomic_load(&self->state) != DISMISSED) {
    if (change_state(self, OFFERED, WORKING)) {
      do_share(&self->offer, (int)(self - pool.workers));
      atomic_store_explicit(&self->state, IDLE, memory_order_release);
    }
    wait_for_signal(self);
  }
  return NULL;
}

/* The program's signals go to its own threads, but a fault in its operator still reaches its handler. */
static bool start_worker(worker *it) {
  sigset_t blocked, before;
  sigfillset(&blocked);
  static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&blocked, faults[i]);
  atomic_init(&it->state, IDLE);
  sem_init(&it->wake, 0, 0);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  const bool started = !pthread_create(&it->thread, NULL, serve, it);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  cpu_set_t cpus;
  if (started && read_cpus(&cpus)) pthread_setaffinity_np(it->thread, sizeof cpus, &cpus);
  return started;
}

static void share_out(work *all, int threads) {
  while (pool.started + 1 < threads && start_worker(&pool.workers[pool.started + 1])) pool.started++;
  all->shares = pool.started + 1 < threads ? pool.started + 1 : threads;
  for (int share = 1; share < all->shares; share++) {
    pool.workers[share].offer = *all;
    signal_worker(&pool.workers[share], OFFERED);
  }
  do_share(all, 0);
  for (int share = 1; share < all->shares; share++) {
    worker *it = &pool.workers[share];
    if (atomic_load_explicit(&it->state, memory_order_relaxed) == OFFERED && change_state(it, OFFERED, IDLE))
      do_share(all, share);
  }
  for (int share = 1; share < all->shares; share++)
    for (int spins = 0; atomic_load(&pool.workers[share].state) == WORKING; spins = (spins + 1) % SPINS) relax(spins);
}

static void run(int threads, work all) {
  if (threads < 2 || all.tasks < 2) {
    for (int64_t i = 0; i < all.tasks; i++) all.task(all.context, i);
    return;
  }
  atomic_fetch_add_explicit(&pool.callers, 1, memory_order_relaxed);
  const int room = room_among_callers(threads);
  if (threads > room) threads = room;
  if (threads > all.tasks) threads = (int)all.tasks;
  if (threads > 1 && !atomic_exchange(&pool.is_taken, true)) {
    share_out(&all, threads);
    atomic_store_explicit(&pool.is_taken, false, memory_order_release);
  } else {
    do_share(&all, 0);
  }
  atomic_fetch_sub_explicit(&pool.callers, 1, memory_order_relaxed);
}

void tier_run_tasks(int threads, int64_t tasks, tier_task *task, void *context) {
  alignas(64) _Atomic int64_t next = 0;
  run(threads, (work){task, context, tasks, 1, &next});
}

void tier_deal_tasks(int threads, int64_t tasks, tier_task *task, void *context) {
  run(threads, (work){task, context, tasks, 1, NULL});
}

/* A child has only the thread that forked, and starts others when it needs them. */
static void forget_threads(void) {
  pool.started = 0;
  pool.callers = pool.default_threads = 0;
  pool.is_taken = false;
}

__attribute__((constructor)) static void watch_for_forks(void) { pthread_atfork(NULL, NULL, forget_threads); }

/* No thread may be left in the library when it is unloaded. If one is in a call, the process is exiting, and need not
 * wait. The pool stays taken, so that later calls work alone. */
__attribute__((destructor)) static void dismiss_threads(void) {
  if (atomic_exchange(&pool.is_taken, true)) return;
  for (int i = 1; i <= pool.started; i++) signal_worker(&pool.workers[i], DISMISSED);
  for (int i = 1; i <= pool.started; i++) pthread_join(pool.workers[i].thread, NULL);
}
