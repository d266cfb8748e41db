/* Runs the tests whose names start with one of the arguments, or else all that need no job of their own. */
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <unistd.h>

#include "suite.h"

enum { SECONDS_UNTIL_HUNG = 120 };

_Thread_local int this_rank = -1;
static _Thread_local char activity[256];
static test *first, **last = &first;
static const char *current = "";
static const char *skipped;
static int effort = 100;

void add_test(test *it) {
  *last = it;
  last = &it->next;
}

void doing(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(activity, sizeof activity, format, arguments);
  va_end(arguments);
}

void fail_at(const char *file, int line, const char *format, ...) {
  char cause[2048];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  fprintf(stderr, "FAILED %s with TIERFOLD_TEST_SEED=%" PRIu64 ", in process %d of %d, at rank %d\n  %s:%d: %s\n  %s\n",
          current, tested.seed, process, processes, this_rank, file, line, cause, activity);
  job_abort();
}

void check_equal(const char *file, int line, const char *what, int64_t got, int64_t expected) {
  if (got != expected) fail_at(file, line, "%s is %" PRId64 ", not %" PRId64, what, got, expected);
}

void check_class(const char *file, int line, const char *what, int got, int expected, const char *words) {
  const char *message = got ? tier_ep_last_error() : "";
  if (got != expected) fail_at(file, line, "%s gave class %d, not %d. %s", what, got, expected, message);
  if (words && !strstr(message, words)) fail_at(file, line, "the message \"%s\" lacks \"%s\"", message, words);
}

void skip_because(const char *reason) { skipped = reason; }

/* A real MPI spins, so with more processes than cores each step across them can cost a time slice. */
int trials(int on_threads) {
  int count = on_threads * effort / (processes > 1 ? 300 : 100);
  return count > 1 ? count : 1;
}

static void *report_hang(void *signals) {
  sigwait(signals, &(int){0});
  FAIL("it has not ended after %d s", SECONDS_UNTIL_HUNG);
}

/* Before any other thread starts, so that all leave the alarm to this one. */
static void watch_for_hangs(void) {
  static sigset_t signals;
  pthread_t watcher;
  sigaddset(&signals, SIGALRM);
  pthread_sigmask(SIG_BLOCK, &signals, NULL);
  EQUAL(pthread_create(&watcher, NULL, report_hang, &signals), 0);
  pthread_detach(watcher);
}

static bool is_chosen(const test *it, int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    if (it->when == ALWAYS ? !strncmp(it->name, argv[i], strlen(argv[i])) : !strcmp(it->name, argv[i])) return true;
  return argc == 1 && it->when == ALWAYS;
}

int main(int argc, char **argv) {
  const char *percent = getenv("TIERFOLD_TEST_EFFORT");
  if (percent) effort = (int)strtol(percent, NULL, 10);
  watch_for_hangs();
  open_tested_device();
  when level = ALWAYS;
  for (const test *it = first; it; it = it->next)
    if (is_chosen(it, argc, argv) && it->when > WHEN_NAMED) level = it->when;
  job_start(level);

  int count = 0;
  for (const test *it = first; it; it = it->next) {
    if (!is_chosen(it, argc, argv)) continue;
    current = it->name;
    skipped = NULL;
    alarm(SECONDS_UNTIL_HUNG);
    double start = tier_ep_wtime();
    rng r = rng_for(it->name);
    it->run(&r);
    job_barrier();
    if (process == 0 && skipped) printf("skipped %s: %s\n", it->name, skipped);
    if (process == 0 && !skipped) printf("ok %6.2f s  %s\n", tier_ep_wtime() - start, it->name);
    fflush(stdout);
    count++;
  }
  if (!count) FAIL("no test has such a name");
  current = "the end of the job";
  job_finish();
  tier_device_close(tested.handle);
  return EXIT_SUCCESS;
}
