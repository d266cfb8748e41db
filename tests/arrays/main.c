/* Runs the tests that are linked in, or those whose name or file contains the argument.
 *
 *   TIERFOLD_TEST_DEVICE    cpu, lockstep:32, lockstep:64, cuda, hip
 *   TIERFOLD_TEST_SEED      other random cases
 *   TIERFOLD_TEST_EFFORT    the number of random cases, in percent
 *   TIERFOLD_TEST_VERBOSE   prints each call before it is made, to find one that crashes */
#include <ctype.h>

#include "suite.h"

extern test_case __start_test_cases[], __stop_test_cases[];

void skip_because(const char *reason) {
  print_message("# skipped: %s\n", reason);
  skip();
}

int trials(int on_cpu) {
  const char *effort = getenv("TIERFOLD_TEST_EFFORT");
  long percent = effort ? strtol(effort, NULL, 10) : 100;
  long count = on_cpu * percent / (tested.is_lockstep ? 300 : tested.is_cpu ? 100 : 200);
  return count > 0 || on_cpu == 0 ? (int)count : 1;
}

/* A GPU tile holds 8192 items of 4 bytes, and 32 tiles close a level. CPU threads start near 1 MiB. */
int64_t modest_length(rng *r) {
  if (one_in(r, 2)) return random_below(r, tested.is_cpu ? 10000 : 20000);
  return random_length(r, tested.is_cpu || tested.is_lockstep ? 20000 : 70000);
}

int64_t long_length(rng *r) {
  if (tested.is_lockstep) return 270000 + random_below(r, 20000);
  return one_in(r, 3) ? (1 << 19) - 1 + random_below(r, 3) : 270000 + random_below(r, 600000);
}

void vary_threads(rng *r) {
  static const int counts[] = {1, 2, 3, 16};
  if (tested.is_cpu) assert_true(succeeded(tier_device_set_threads(tested.handle, RANDOM_PICK(r, counts))));
}

void check_recipe(recipe wanted, int modest, int long_ones, rng *r) {
  for (int left = trials(modest); left > 0; left--) {
    wanted.length = modest_length(r);
    assert_true(scenario_agrees(wanted, r));
  }
  for (int left = trials(long_ones); left > 0; left--) {
    wanted.length = long_length(r);
    vary_threads(r);
    assert_true(scenario_agrees(wanted, r));
  }
}

static bool in_word(char letter) { return isalnum((unsigned char)letter) || letter == '_'; }

bool error_names(const char *words) {
  const char *message = tier_last_error();
  for (const char *word = words; *word; word += strspn(word, " ")) {
    size_t length = strcspn(word, " ");
    for (const char *at = message; *at; at++)
      if ((at == message || !in_word(at[-1])) && strncmp(at, word, length) == 0 && !in_word(at[length])) return true;
    word += length;
  }
  print_error("the message names none of (%s): %s\n", words, message);
  return false;
}

static void run_case(void **state) {
  const test_case *test = *state;
  rng r = rng_for(test->name);
  if (tested.is_cpu) tier_device_set_threads(tested.handle, 0);
  test->run(&r);
}

static int by_place_in_source(const void *left, const void *right) {
  const test_case *a = left;
  const test_case *b = right;
  int files = strcmp(a->file, b->file);
  return files ? files : a->line - b->line;
}

int main(int argc, char **argv) {
  const char *wanted = argc > 1 ? argv[1] : "";
  size_t total = (size_t)(__stop_test_cases - __start_test_cases);
  qsort(__start_test_cases, total, sizeof(test_case), by_place_in_source);
  setenv("TIERFOLD_TEST_DEVICE", DEFAULT_DEVICE, 0);
  open_tested_device();

  struct CMUnitTest *chosen = allocate(total * sizeof *chosen);
  size_t count = 0;
  for (test_case *test = __start_test_cases; test < __stop_test_cases; test++)
    if (strstr(test->name, wanted) || strstr(strrchr(test->file, '/'), wanted))
      chosen[count++] = (struct CMUnitTest){.name = test->name, .test_func = run_case, .initial_state = test};

  cmocka_set_message_output(CM_OUTPUT_TAP);
  int failed = _cmocka_run_group_tests(tested.name, chosen, count, NULL, NULL);
  printf("# %s: %d of %zu failed\n", tested.name, failed, count);
  free(chosen);
  tier_device_close(tested.handle);
  return failed > 0 || count == 0;
}
