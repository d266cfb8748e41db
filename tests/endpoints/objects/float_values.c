/* The values of docs/order.md, from a thread that rounds upwards and flushes subnormals. */
#include <fenv.h>
#include <float.h>
#include <math.h>

#include "core/float_mode.h"
#include "suite.h"

#ifdef __x86_64__
enum { FLUSH_SUBNORMALS = 0x8040 };
#else
enum { FLUSH_SUBNORMALS = 1 << 24 };
#endif

static void reduce_in_an_odd_mode(const void *left, void *right, int count, tier_ep_datatype type, tier_ep_op op) {
  fenv_t usual;
  fegetenv(&usual);
  fesetround(FE_UPWARD);
  tier_float_mode odd = tier_get_float_mode() | FLUSH_SUBNORMALS;
  tier_set_float_mode(odd);
  int code = tier_ep_reduce_local(left, right, count, type, op), rounding = fegetround();
  tier_float_mode after = tier_get_float_mode();
  fesetenv(&usual);
  OK(code);
  assert_int_equal(rounding, FE_UPWARD);
  assert_int_equal(after | TIER_FLOAT_FLAGS, odd | TIER_FLOAT_FLAGS);
}

static const uint32_t one = 0x3f800000, minus_zero = 0x80000000, infinity = 0x7f800000;
static const uint32_t odd_nan = 0xffa00123, the_nan = 0x7fc00000;

static void floats_have_the_promised_bits(void **state) {
  (void)state;
  const struct {
    tier_ep_op op;
    uint32_t a, b, result;
  } cases[] = {{TIER_EP_SUM, one, 0x30000000, one}, /* rounds to nearest */
               {TIER_EP_SUM, 1, 2, 3},              /* subnormals */
               {TIER_EP_PROD, 0x00800000, 0x3f000000, 0x00400000},
               {TIER_EP_SUM, minus_zero, minus_zero, minus_zero},
               {TIER_EP_SUM, infinity, infinity | minus_zero, the_nan},
               {TIER_EP_SUM, odd_nan, one, the_nan},
               {TIER_EP_PROD, infinity, 0, the_nan},
               {TIER_EP_MAX, odd_nan, infinity, the_nan},
               {TIER_EP_MIN, odd_nan, one, the_nan},
               {TIER_EP_MAX, minus_zero, 0, 0},
               {TIER_EP_MIN, minus_zero, 0, minus_zero},
               {TIER_EP_MAX, minus_zero, minus_zero, minus_zero},
               {TIER_EP_MIN, 0, 0, 0},
               {TIER_EP_MAX, infinity, infinity | minus_zero, infinity},
               {TIER_EP_MAX, 1, 2, 2}};
  enum { LONGEST = 70 };
  for (int c = 0; c < COUNT_OF(cases); c++)
    for (int count = 2; count <= LONGEST; count += 17) {
      uint32_t left[LONGEST], right[LONGEST];
      for (int i = 0; i < count; i++) {
        left[i] = i % 2 ? cases[c].a : cases[c].b;
        right[i] = i % 2 ? cases[c].b : cases[c].a;
      }
      reduce_in_an_odd_mode(left, right, count, TIER_EP_FLOAT, cases[c].op);
      for (int i = 0; i < count; i++) assert_int_equal(right[i], cases[c].result);
    }
}

static void wider_reals_follow_the_same_rules(void **state) {
  (void)state;
  double left[] = {1, -NAN, DBL_TRUE_MIN}, right[] = {0x1p-60, 1, DBL_TRUE_MIN}, sums[] = {1, NAN, 0x1p-1073};
  reduce_in_an_odd_mode(left, right, 3, TIER_EP_DOUBLE, TIER_EP_SUM);
  assert_memory_equal(right, sums, sizeof sums);
  long double long_left[] = {1, -NAN}, long_right[] = {0x1p-200L, 1};
  reduce_in_an_odd_mode(long_left, long_right, 2, TIER_EP_LONG_DOUBLE, TIER_EP_SUM);
  assert_true(long_right[0] == 1 && isnan(long_right[1]) && !signbit(long_right[1]));
}

/* (x + xi)^2 has the real part x*x - x*x, which a fused product leaves at the rounding error of x*x. */
static void complex_products_are_not_fused(void **state) {
  (void)state;
  double left[64], right[64], x = 1 + 0x1p-30;
  for (int i = 0; i < 64; i++) left[i] = right[i] = x;
  reduce_in_an_odd_mode(left, right, 32, TIER_EP_C_DOUBLE_COMPLEX, TIER_EP_PROD);
  for (int i = 0; i < 64; i += 2) assert_true(right[i] == 0 && right[i + 1] == 2 + 0x1p-28);
}

static void a_nan_wins_a_location_and_zeros_tie(void **state) {
  (void)state;
  typedef struct {
    float value;
    int index;
  } pair;
  const pair left[] = {{-NAN, 5}, {1, 1}, {NAN, 7}, {-0.0F, 2}, {0, 9}};
  const pair expected[] = {{NAN, 5}, {NAN, 6}, {NAN, 3}, {-0.0F, 2}, {-0.0F, 4}};
  for (int largest = 0; largest < 2; largest++) {
    pair right[] = {{1, 0}, {-NAN, 6}, {NAN, 3}, {0, 8}, {-0.0F, 4}};
    reduce_in_an_odd_mode(left, right, COUNT_OF(left), TIER_EP_FLOAT_INT, largest ? TIER_EP_MAXLOC : TIER_EP_MINLOC);
    assert_memory_equal(right, expected, sizeof expected);
  }
}

static void a_lone_operand_has_its_nans_put_in_form(void **state) {
  (void)state;
  tier_ep_comm alone = NULL;
  const uint32_t in[] = {odd_nan, minus_zero, 1}, expected[] = {the_nan, minus_zero, 1};
  uint32_t out[3];
  OK(tier_ep_comm_create_endpoints(TIER_EP_NO_MPI, 1, TIER_EP_INFO_NULL, &alone));
  OK(tier_ep_allreduce(in, out, 3, TIER_EP_FLOAT, TIER_EP_PROD, alone));
  assert_memory_equal(out, expected, sizeof out);
  OK(tier_ep_comm_free(&alone));
}

int run_float_value_tests(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(floats_have_the_promised_bits), cmocka_unit_test(wider_reals_follow_the_same_rules),
      cmocka_unit_test(complex_products_are_not_fused), cmocka_unit_test(a_lone_operand_has_its_nans_put_in_form),
      cmocka_unit_test(a_nan_wins_a_location_and_zeros_tie)};
  return cmocka_run_group_tests_name("float values", tests, NULL, NULL);
}
