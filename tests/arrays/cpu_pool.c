/* The CPU's threads, from loading the library to the end of the process. Each test runs in a child of its own, which
 * loads the library first, and says by its status how many threads it then had, or that something was wrong. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <tierfold/tierfold.h>
#include <unistd.h>

enum { COUNT = 1 << 20, WRONG = 100 };

static const char *library_path;
static void *library;
static uint32_t ones[COUNT];
static atomic_int threads_granted = INT32_MAX;

__attribute__((visibility("default"))) int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                                          void *(*start)(void *), void *argument) {
  __typeof__(pthread_create) *real = (__typeof__(pthread_create) *)dlsym(RTLD_NEXT, "pthread_create");
  return threads_granted-- > 0 ? real(thread, attributes, start, argument) : EAGAIN;
}

static int thread_count(void) {
  DIR *tasks = opendir("/proc/self/task");
  if (!tasks) return WRONG;
  int count = 0;
  for (struct dirent *entry; (entry = readdir(tasks));) count += entry->d_name[0] != '.';
  closedir(tasks);
  return count;
}

static void require(bool condition) {
  if (!condition) _exit(WRONG);
}

static int scan_and_count(void) {
  if (!library) library = dlopen(library_path, RTLD_NOW);
  uint32_t *out = malloc(sizeof ones);
  require(library && out);
  __typeof__(tier_scan) *scan = (__typeof__(tier_scan) *)dlsym(library, "tier_scan");
  require(scan(NULL, TIER_SUM, tier_vector(ones, COUNT), tier_vector(out, COUNT), NULL) == TIER_OK);
  for (uint32_t i = 0; i < COUNT; i++) require(out[i] == i + 1);
  free(out);
  return thread_count();
}

/* The alarm turns a hang into a failure. The child ends by exit(), which its threads must not hold up. */
static int status_of(int (*work)(void), const char *default_threads) {
  const pid_t child = fork();
  if (!child) {
    alarm(60);
    require(!(default_threads ? setenv("OMP_NUM_THREADS", default_threads, 1) : unsetenv("OMP_NUM_THREADS")));
    exit(work());
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : WRONG + 1;
}

static int scan_on_one_cpu(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  require(!sched_setaffinity(0, sizeof one, &one));
  return scan_and_count();
}

static void the_default_follows_the_environment_and_the_affinity(void **state) {
  (void)state;
  cpu_set_t allowed;
  assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  const int worthwhile = sizeof ones / (64 << 10),
            cpus = CPU_COUNT(&allowed) < worthwhile ? CPU_COUNT(&allowed) : worthwhile;
  assert_int_equal(status_of(scan_and_count, NULL), cpus);
  assert_int_equal(status_of(scan_and_count, "none"), cpus);
  assert_int_equal(status_of(scan_and_count, "1"), 1);
  assert_int_equal(status_of(scan_and_count, "5,2"), 5);
  assert_int_equal(status_of(scan_on_one_cpu, NULL), 1);
}

static int scan_with_few_threads(void) {
  for (int granted = 0; granted < 2; granted++) {
    threads_granted = granted;
    require(scan_and_count() == 1 + granted);
  }
  threads_granted = 9;
  return scan_and_count();
}

static void a_refused_thread_is_done_without_and_asked_for_again(void **state) {
  (void)state;
  assert_int_equal(status_of(scan_with_few_threads, "4"), 4);
}

static int scan_and_fork_twice(void) {
  static int forks;
  require(scan_and_count() == 3);
  return forks++ < 2 ? status_of(scan_and_fork_twice, "3") : scan_and_count();
}

static void children_start_threads_of_their_own(void **state) {
  (void)state;
  int team = 0;
#pragma omp parallel num_threads(2) reduction(+ : team)
  team++;
  assert_int_equal(team, 2);
  assert_int_equal(status_of(scan_and_fork_twice, "3"), 3);
}

static int scan_and_unload(void) {
  for (int sleeps = 0; sleeps < 2; sleeps++) {
    require(scan_and_count() == 3);
    usleep(sleeps * 20000);
    require(!dlclose(library) && !dlopen(library_path, RTLD_NOW | RTLD_NOLOAD));
    library = NULL;
    while (thread_count() > 1) sched_yield(); /* a joined thread is listed a little longer */
  }
  return thread_count();
}

static void unloading_ends_the_threads(void **state) {
  (void)state;
  assert_int_equal(status_of(scan_and_unload, "3"), 1);
}

static void *scan_for_ever(void *unused) {
  for (;;) scan_and_count();
  return unused;
}

static int scan_beside_another_caller(void) {
  pthread_t other;
  scan_and_count();
  require(!pthread_create(&other, NULL, scan_for_ever, NULL));
  for (int i = 0; i < 10; i++) require(status_of(scan_and_count, "3") == 3 && scan_and_count() == 4);
  return 0;
}

static void callers_share_the_threads_and_may_fork_or_exit_meanwhile(void **state) {
  (void)state;
  assert_int_equal(status_of(scan_beside_another_caller, "3"), 0);
}

int main(int argc, char **argv) {
  if (argc != 2) return WRONG;
  library_path = argv[1];
  for (int i = 0; i < COUNT; i++) ones[i] = 1;
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_default_follows_the_environment_and_the_affinity),
                                     cmocka_unit_test(a_refused_thread_is_done_without_and_asked_for_again),
                                     cmocka_unit_test(children_start_threads_of_their_own),
                                     cmocka_unit_test(unloading_ends_the_threads),
                                     cmocka_unit_test(callers_share_the_threads_and_may_fork_or_exit_meanwhile)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
