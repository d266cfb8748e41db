/* exit() and atexit() for a rank. The process ends when all its ranks have, or the job when one fails. */
#include "../images/image.h"

#include <stdarg.h>
#include <time.h>
#include <unistd.h>

/* How long a failing rank waits for the others to stop. Often they all fail, and only one prints the reason. */
enum { GRACE_MILLISECONDS = 200 };

typedef struct exit_handler {
  void (*run)(void *);
  void *argument;
  struct exit_handler *next;
} exit_handler;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t all_counted = PTHREAD_COND_INITIALIZER;
static int stopped_ranks, finished_ranks;
static atomic_int first_bad_status;
static bool watching;
_Thread_local bool exit_ends_process;

/* atexit() and the destructors of C++ statics come here, with an address in the image that they belong to. */
REPLACES_LIBC int __cxa_atexit(void (*run)(void *), void *argument, void *owner) {
  rank *self = this_rank;
  if (!watching || exit_ends_process || !original_at(self, owner)) return LIBC(__cxa_atexit)(run, argument, owner);
  exit_handler *handler = malloc(sizeof *handler);
  if (!handler) return -1;
  *handler = (exit_handler){run, argument, self->exit_handlers};
  while (!atomic_compare_exchange_weak(&self->exit_handlers, &handler->next, handler)) continue;
  return 0;
}

/* libc would destroy a thread's C++ thread-locals when it ends or calls the real exit(). A rank's thread does neither.
 */
static _Thread_local exit_handler *thread_handlers;

static void run_thread_handlers(void *unused) {
  (void)unused;
  for (exit_handler *handler; (handler = thread_handlers); free(handler)) {
    thread_handlers = handler->next;
    handler->run(handler->argument);
  }
}

REPLACES_LIBC int __cxa_thread_atexit_impl(void (*run)(void *), void *argument, void *owner) {
  if (!watching || !original_at(this_rank, owner)) return LIBC(__cxa_thread_atexit_impl)(run, argument, owner);
  if (!thread_handlers) LIBC(__cxa_thread_atexit_impl)(run_thread_handlers, NULL, &lock);
  exit_handler *handler = allocate(sizeof *handler);
  *handler = (exit_handler){run, argument, thread_handlers};
  thread_handlers = handler;
  return 0;
}

static void run_exit_handlers(void) {
  rank *self = this_rank;
  run_thread_handlers(NULL);
  for (exit_handler *handler; (handler = self->exit_handlers);) {
    if (!atomic_compare_exchange_strong(&self->exit_handlers, &handler, handler->next)) continue;
    handler->run(handler->argument);
    free(handler);
  }
  destroy_images();
  flush_output(self);
}

/* errx() and its like reach libc's exit() directly, and so end the process. */
static void end_process(void) {
  if (!exit_ends_process) run_exit_handlers();
  if (getpid() == job.pid) spill_output();
}

void watch_for_the_end(void) {
  watching = true;
  if (atexit(end_process) != 0) give_up("out of memory");
}

/* A thread whose rank has ended must not unwind, as pthread_exit() would make it. */
static _Noreturn void sleep_for_ever(void) {
  for (;;) pause();
}

static void count_rank(int *counter) {
  pthread_mutex_lock(&lock);
  if (++*counter == job.count) pthread_cond_broadcast(&all_counted);
  pthread_mutex_unlock(&lock);
}

/* Without a deadline it waits for ever. */
static void wait_for_all(const int *counter, const struct timespec *deadline) {
  pthread_mutex_lock(&lock);
  while (*counter < job.count)
    if (deadline ? pthread_cond_timedwait(&all_counted, &lock, deadline) : pthread_cond_wait(&all_counted, &lock))
      break;
  pthread_mutex_unlock(&lock);
}

/* Whether this is the first of the rank's threads to stop it. */
static bool stop_rank(void) {
  if (atomic_exchange(&this_rank->stopped, true)) return false;
  flush_output(this_rank);
  count_rank(&stopped_ranks);
  return true;
}

void prepare_to_fail(void) {
  static atomic_flag failing = ATOMIC_FLAG_INIT;
  bool first = !atomic_flag_test_and_set(&failing);
  stop_rank();
  if (!first) sleep_for_ever();
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_nsec += GRACE_MILLISECONDS * 1000000L;
  deadline.tv_sec += deadline.tv_nsec / 1000000000;
  deadline.tv_nsec %= 1000000000;
  wait_for_all(&stopped_ranks, &deadline);
}

void fail_job(int status, const char *format, ...) {
  char reason[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reason, sizeof reason, format, arguments);
  va_end(arguments);
  prepare_to_fail();
  spill_output();
  dprintf(STDERR_FILENO, "tierfold-mpirun: rank %d %s\n", this_rank->number, reason);
  if (job.count < job.world_size) tier_ep_abort(TIER_EP_COMM_WORLD, status);
  fcloseall();
  _exit(status);
}

void end_rank(int status) {
  run_exit_handlers();
  if (getpid() != job.pid) LIBC(exit)(status); /* a child that the rank has forked */
  int initialized = 0, finalized = 0;
  tier_ep_initialized(&initialized);
  tier_ep_finalized(&finalized);
  status &= 0xff;
  if (!finalized && (initialized || status != 0))
    fail_job(status ? status : EXIT_FAILURE, "ended with status %d%s", status,
             initialized ? ", without calling MPI_Finalize" : "");
  atomic_compare_exchange_strong(&first_bad_status, &(int){0}, status);
  if (!stop_rank()) sleep_for_ever();
  if (!initialized) { /* the others' MPI_Finalize waits for this rank's */
    tier_ep_init(NULL, NULL);
    tier_ep_finalize();
  }
  count_rank(&finished_ranks);
  if (this_rank != job.ranks[0]) sleep_for_ever();
  wait_for_all(&finished_ranks, NULL);
  exit_ends_process = true;
  leave_processes();
  LIBC(exit)(first_bad_status);
  __builtin_unreachable();
}

REPLACES_LIBC void exit(int status) {
  if (watching && !exit_ends_process) end_rank(status);
  LIBC(exit)(status);
  __builtin_unreachable();
}
