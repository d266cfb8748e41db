/* Holds every built-in operator's warp calls to the sequential definition, on any platform. */
#include <math.h>

#include "trial.h"

#define WARPS_ONLY
#define TIER_TEMPLATE "lanes/builtin_subject.h"
#include <tierfold/detail/builtin_types.h>

static const subject *const subjects[] = {
#define SUBJECT_TABLE
#define TIER_TEMPLATE "lanes/builtin_subject.h"
#include <tierfold/detail/builtin_types.h>
};

TEST(every_operator_on_every_type) {
  assert_int_equal(COUNT_OF(subjects), 4 * 7 + 2 * 6);
  for (int i = 0; i < COUNT_OF(subjects); i++) {
    check_warps(subjects[i], wave_size, wave_size);
    check_warps(subjects[i], wave_size + 6, 2 * wave_size);
  }
}

int main(int argc, char **argv) {
  wave_size = launch_start(argc, argv);
  bad_calls = ALLOCATE(int, 1);
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_operator_on_every_type)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
