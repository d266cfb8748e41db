/* Runs the tests of the endpoints' objects. */
#include "suite.h"

tier_ep_comm ranks[RANKS];
static uint64_t seed = 1;

rng seeded(void) { return (rng){seed}; }

void *random_bytes(rng *r, int64_t size) {
  uint64_t *words = malloc(size + sizeof *words);
  if (!words) abort();
  for (int64_t i = 0; i <= size / (int64_t)sizeof *words; i++) words[i] = random_bits(r);
  return words;
}

void expect_refusal(int code, int error_class, const char *words) {
  if (code != error_class || !strstr(tier_ep_last_error(), words))
    fail_msg("expected class %d and \"%s\", but got %d and \"%s\"", error_class, words, code, tier_ep_last_error());
}

int main(void) {
  const char *text = getenv("TIERFOLD_TEST_SEED");
  if (text) seed = strtoull(text, NULL, 0);
  print_message("TIERFOLD_TEST_SEED=%llu\n", (unsigned long long)seed);
  OK(tier_ep_comm_create_endpoints(TIER_EP_NO_MPI, RANKS, TIER_EP_INFO_NULL, ranks));
  int failed = run_datatype_tests() + run_operation_tests() + run_float_value_tests() + run_group_and_grid_tests() +
               run_refusal_tests() + run_lifetime_tests();
  for (int i = 0; i < RANKS; i++) OK(tier_ep_comm_free(&ranks[i]));
  return failed != 0;
}
