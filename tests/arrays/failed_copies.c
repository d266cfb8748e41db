/* A stream's call on a GPU that fails, at whichever copy, leaves the stream as it was. */
#include "gpu/device.h"

#include "suite.h"

static const tier_platform *real_platform;
static int copies_left;

static const char *copy_or_fail(void *to, const void *from, size_t size, void *queue) {
  return copies_left-- ? real_platform->copy(to, from, size, queue) : "this copy was made to fail";
}

static tier_residence on_the_host(const void *address, const tier_visit *visit) {
  (void)address, (void)visit;
  return TIER_ON_HOST;
}

static void check_retries(tier_op op, rng *r) {
  enum { CHUNK = 1001 };
  double items[2 * CHUNK], expected = 0, sum = 0;
  for (int i = 0; i < 2 * CHUNK; i++) items[i] = random_f64(r);
  assert_true(succeeded(tier_reduce(NULL, op, tier_vector(items, COUNT_OF(items)), tier_vector(&expected, 1), NULL)));
  tier_options options = {0};
  assert_true(succeeded(tier_stream_create(op, TIER_F64, TIER_F64, 0, NULL, &options.stream)));
  assert_true(succeeded(tier_reduce(NULL, op, tier_vector(items, CHUNK), tier_vector(&sum, 1), &options)));

  tier_gpu *gpu = (tier_gpu *)tested.handle;
  real_platform = gpu->platform;
  tier_platform failing = *real_platform;
  failing.copy = copy_or_fail;
  failing.locate = on_the_host;
  int failures = 0;
  for (;; failures++) {
    copies_left = failures;
    gpu->platform = &failing;
    tier_status status =
        tier_reduce(tested.handle, op, tier_vector(items + CHUNK, CHUNK), tier_vector(&sum, 1), &options);
    gpu->platform = real_platform;
    if (status == TIER_OK) break;
    assert_true(error_names("fail"));
    assert_int_equal(tier_stream_position(options.stream), CHUNK);
  }
  assert_true(failures >= 3); /* the input, the state and the output */
  assert_memory_equal(&sum, &expected, sizeof sum);
  tier_stream_destroy(options.stream);
}

TEST(a_chunk_can_be_fed_again_after_a_failed_copy) { check_retries(TIER_SUM, r); }
TEST(so_can_a_chunk_of_an_exact_sum) { check_retries(TIER_EXACT, r); }
