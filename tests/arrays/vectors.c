/* Whole contiguous vectors: the golden values, every operator and pair of types, and every awkward length. */
#include "suite.h"

#include "support/golden.h"
#include "support/values.h"

TEST(golden_values) {
  static const int threads[] = {1, 2, 3, 16};
  for (int i = 0; i < (tested.is_cpu ? COUNT_OF(threads) : 1); i++) {
    if (tested.is_cpu) assert_true(succeeded(tier_device_set_threads(tested.handle, threads[i])));
    assert_true(gives_golden_values(golden_by_library));
  }
}

TEST(every_operator_and_pair_of_types) {
  for (tier_op op = TIER_SUM; op <= TIER_EXACT; op++)
    for (tier_type in = TIER_I8; in <= TIER_BOOL; in++)
      for (tier_type out = TIER_I8; out <= TIER_F64; out++) {
        if (!types_allowed(op, in, out)) continue;
        recipe wanted = {.verb = REDUCE, .op = op, .in_type = in, .out_type = out};
        check_recipe(wanted, 2, 0, r);
        wanted.verb = SCAN;
        if (op != TIER_MEAN && op != TIER_EXACT) check_recipe(wanted, 4, 0, r);
      }
}

/* An empty reduce shows the value of an absent prefix. */
TEST(every_operator_on_nothing) {
  for (tier_op op = TIER_SUM; op <= TIER_EXACT; op++)
    for (tier_type in = TIER_I8; in <= TIER_BOOL; in++)
      for (tier_type out = TIER_I8; out <= TIER_F64; out++) {
        if (!types_allowed(op, in, out)) continue;
        uint64_t nothing = 0;
        uint64_t result = 0x5555555555555555;
        call c = {REDUCE, op, tier_typed_vector(in, &nothing, 0), tier_typed_vector(out, &result, 1), .options = {0}};
        if (op == TIER_AFFINE) c.options.factors = c.in;
        assert_true(agrees(&c, r));
      }
}

TEST(every_short_length) {
  for (int64_t length = 0; length <= 300; length++) {
    assert_true(scenario_agrees((recipe){.op = TIER_SUM, .in_type = TIER_F32, .length = length}, r));
    assert_true(scenario_agrees((recipe){.length = length}, r));
  }
}

TEST(lengths_around_every_power_of_two) {
  int last = tested.is_lockstep ? 18 : 20;
  for (int power = 1; power <= last; power++)
    for (int64_t length = (1L << power) - 1; length <= (1L << power) + 1; length++) {
      vary_threads(r);
      tier_type type = one_in(r, 2) ? TIER_F32 : TIER_F64;
      assert_true(scenario_agrees((recipe){.op = TIER_SUM, .in_type = type, .length = length}, r));
      if (power < 18) assert_true(scenario_agrees((recipe){.length = length}, r));
    }
}

TEST(random_vectors) { check_recipe((recipe){0}, 500, 12, r); }

TEST(long_vectors_of_every_operator) {
  for (tier_op op = TIER_SUM; op <= TIER_EXACT; op++) check_recipe((recipe){.op = op}, 0, 1, r);
}

/* Each 16-bit pattern on its own, so that none hides behind a NaN; then in pairs, which must round. */
/* A processor's own maximum has its own rules for these: a zero or an infinity that wins, and a NaN. */
TEST(extremes_among_zeros_infinities_and_nans) {
  const tier_op ops[] = {TIER_MIN, TIER_MAX, TIER_NANMIN, TIER_NANMAX, TIER_ARGMIN, TIER_ARGMAX};
  const double values[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, -NAN, 1, -1, 2, -2};
  for (int left = trials(1500); left > 0; left--) {
    const tier_type type = TIER_F16 + random_below(r, 4);
    const int64_t count = 32 + random_length(r, left % 10 ? 300 : 24000);
    scenario s = scenario_create((recipe){REDUCE, RANDOM_PICK(r, ops), type, .length = count}, r);
    const call *c = &s.call;
    const double usual = RANDOM_PICK(r, values);
    for (int64_t i = 0; i < count; i++) store_real(type, item_at(c, &c->in, i), usual);
    for (int64_t others = random_below(r, 4); others > 0; others--)
      store_real(type, item_at(c, &c->in, random_below(r, count)), RANDOM_PICK(r, values));
    const bool agreed = agrees(c, r);
    scenario_destroy(&s);
    assert_true(agreed);
  }
}

TEST(every_sixteen_bit_float) {
  enum { COUNT = 1 << 16 };
  static uint16_t in[COUNT];
  static float out[COUNT];
  for (int i = 0; i < COUNT; i++) in[i] = (uint16_t)i;
  for (tier_type type = TIER_F16; type <= TIER_BF16; type++) {
    call c = {SCAN, TIER_SUM, tier_typed_vector(type, in, COUNT), tier_vector(out, COUNT),
              .options = {.segment_length = 1}};
    assert_true(agrees(&c, r));
    c.out.type = type;
    c.options.segment_length = 2;
    assert_true(agrees(&c, r));
  }
}
