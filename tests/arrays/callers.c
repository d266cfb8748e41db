/* Whatever state the caller is in: another floating-point mode, many threads, a parallel region, a fork. */
#include "suite.h"

#include <fenv.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "chunks.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
enum { FLUSH_SUBNORMALS = 0x8040, STICKY_FLAGS = 0x3f };
static unsigned float_mode(void) { return _mm_getcsr() & ~(unsigned)STICKY_FLAGS; }
static void set_float_mode(unsigned mode) { _mm_setcsr(mode); }
#else
enum { FLUSH_SUBNORMALS = 1 << 24 };
static unsigned float_mode(void) {
  uint64_t mode;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return (unsigned)mode;
}
static void set_float_mode(unsigned mode) { __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)mode)); }
#endif

enum { POOL_THREADS = 3 };
static runner *runner_in_mode;

/* LLVM's OpenMP puts the first thread's mode back at the end of a region, so that one is set outside it. */
static void set_mode_in_all_threads(unsigned mode) {
  set_float_mode(mode);
#pragma omp parallel num_threads(POOL_THREADS)
  set_float_mode(mode);
}

/* OpenMP's pool is the caller's too, so its threads are put in the same mode, and must keep it. */
static tier_status run_in_another_mode(tier_device *device, const call *c, rng *r) {
  static const int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  unsigned usual = float_mode();
  int rounding = RANDOM_PICK(r, roundings);
  fesetround(rounding);
  unsigned mode = float_mode() | (rounding == FE_TONEAREST || one_in(r, 2) ? FLUSH_SUBNORMALS : 0);
  set_mode_in_all_threads(mode);

  tier_status status = runner_in_mode(device, c, r);

  int changed = fegetround() != rounding;
#pragma omp parallel num_threads(POOL_THREADS) reduction(+ : changed)
  changed += float_mode() != mode;
  fesetround(FE_TONEAREST);
  set_mode_in_all_threads(usual);
  assert_int_equal(changed, 0);
  return status;
}

TEST(the_callers_float_mode_is_ignored_and_kept) {
  if (tested.is_cpu) assert_true(succeeded(tier_device_set_threads(tested.handle, POOL_THREADS)));
  for (int left = trials(160); left > 0; left--) {
    recipe wanted = {.in_type = TIER_F16 + random_below(r, 4), .split = random_below(r, SPLITS)};
    wanted.length = left % 40 == 39 ? long_length(r) : modest_length(r);
    runner_in_mode = run_plainly;
    if (left % 4 == 0) {
      wanted = (recipe){REDUCE, one_in(r, 2) ? TIER_SUM : TIER_MEAN, wanted.in_type, .length = wanted.length};
      runner_in_mode = run_in_merged_pieces;
    }
    scenario s = scenario_create(wanted, r);
    assert_true(agrees_when_run_by(run_in_another_mode, tested.handle, &s.call, r));
    scenario_destroy(&s);
  }
}

/* No assertion here: cmocka's work in the main thread alone. */
static bool work_for_a_while(rng *r) {
  bool agreed = tested.is_lockstep || scenario_agrees((recipe){SCAN, TIER_SUM, TIER_F64, .length = 300000}, r);
  for (int left = trials(16); left > 0; left--)
    agreed &= scenario_agrees((recipe){.split = random_below(r, SPLITS), .length = modest_length(r)}, r);
  return agreed;
}

static void *work_and_fail(void *generator) {
  float item = 0;
  bool agreed = work_for_a_while(generator);
  bool clean = tier_last_error()[0] == 0;
  bool refused = tier_scan(tested.handle, 0, tier_vector(&item, 1), tier_vector(&item, 1), NULL) != TIER_OK;
  return agreed && clean && refused && error_names("op") ? generator : NULL;
}

TEST(many_threads_share_a_handle_but_not_a_message) {
  pthread_t threads[6];
  rng generators[COUNT_OF(threads)];
  assert_int_equal(tier_device_set_threads(NULL, 1), TIER_ERROR_ARGUMENT);
  char own_message[1024];
  snprintf(own_message, sizeof own_message, "%s", tier_last_error());
  for (int i = 0; i < COUNT_OF(threads); i++) {
    generators[i].state = random_bits(r);
    assert_int_equal(pthread_create(&threads[i], NULL, work_and_fail, &generators[i]), 0);
  }
  int failed = 0;
  for (int i = 0; i < COUNT_OF(threads); i++) {
    void *result = NULL;
    failed += pthread_join(threads[i], &result) != 0 || !result;
  }
  assert_int_equal(failed, 0);
  assert_string_equal(tier_last_error(), own_message);
}

static void need_cpu_threads(int threads) {
  if (!tested.is_cpu) skip_because("this is about the CPU's threads");
  assert_true(succeeded(tier_device_set_threads(tested.handle, threads)));
}

TEST(inside_a_parallel_region) {
  need_cpu_threads(4);
  uint64_t seed = random_bits(r);
  int failed = 0;
#pragma omp parallel for num_threads(3) reduction(+ : failed)
  for (uint64_t i = 0; i < 3; i++) failed += !work_for_a_while(&(rng){seed ^ i});
  assert_int_equal(failed, 0);
}

/* The parent has used its threads, which the child lacks. The alarm turns a hang into a failure. */
TEST(in_a_child_after_fork) {
  need_cpu_threads(4);
  assert_true(work_for_a_while(r));
  pid_t child = fork();
  assert_true(child >= 0);
  if (child == 0) {
    alarm(120);
    _exit(work_for_a_while(r) ? 0 : 1);
  }
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
}

TEST(far_more_threads_than_cores) {
  need_cpu_threads(200);
  assert_true(scenario_agrees((recipe){SCAN, TIER_SUM, TIER_F64, .length = 2000003}, r));
  assert_true(scenario_agrees((recipe){.in_type = TIER_F64, .length = 500000, .split = BY_OFFSETS}, r));
}
