/* The calls that have quicker ways of their own on the CPU, which random options seldom leave open. */
#include <math.h>

#include "suite.h"

#include "support/values.h"

static void only_on_the_cpu(void) {
  if (!tested.is_cpu) skip_because("other back ends take these calls as they take any");
}

static bool plain_call_agrees(verb action, tier_op op, tier_type in, tier_type out, int64_t count, rng *r) {
  void *items = allocate((size_t)count * 8), *results = allocate((size_t)count * 8);
  fill_values(op, in, items, count, r);
  call c = {action,
            op,
            tier_typed_vector(in, items, count),
            tier_typed_vector(out, results, action == SCAN ? count : 1),
            {.exclusive = action == SCAN && one_in(r, 2)}};
  bool right = agrees(&c, r);
  c.options.reverse = action == SCAN && one_in(r, 2);
  c.options.init =
      !c.options.reverse && in == out && op != TIER_MEAN && op != TIER_ARGMIN && op != TIER_ARGMAX ? items : NULL;
  if (c.options.reverse || c.options.init) right = right && agrees(&c, r);
  free(items);
  free(results);
  return right;
}

TEST(whole_vectors_with_few_options) {
  only_on_the_cpu();
  for (tier_op op = TIER_SUM; op <= TIER_LOGADDEXP; op++)
    for (tier_type in = TIER_I8; in <= TIER_F64; in++)
      for (tier_type out = TIER_I8; out <= TIER_F64; out++)
        for (int left = op != TIER_AFFINE && types_allowed(op, in, out) ? trials(8) : 0; left > 0; left--) {
          assert_true(plain_call_agrees(REDUCE, op, in, out, 1 + random_length(r, left == 1 ? 40000 : 2000), r));
          if (op != TIER_MEAN) assert_true(plain_call_agrees(SCAN, op, in, out, 1 + random_length(r, 1100), r));
        }
}

/* Vector instructions tell neither the zeros apart, nor a skipped NaN from an infinity that loses. */
TEST(one_special_float_among_others) {
  only_on_the_cpu();
  enum { COUNT = 333 };
  const double specials[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, -NAN, 1, -1};
  const tier_op ops[] = {TIER_MIN, TIER_MAX, TIER_NANMIN, TIER_NANMAX, TIER_ARGMIN, TIER_ARGMAX};
  for (tier_type type = TIER_F16; type <= TIER_F64; type++)
    for (int pair = 0; pair < COUNT_OF(specials) * COUNT_OF(specials); pair++) {
      uint64_t items[COUNT], result;
      for (int64_t i = 0, odd = random_below(r, COUNT); i < COUNT; i++)
        store_real(type, (char *)items + i * size_of(type),
                   specials[i == odd ? pair % COUNT_OF(specials) : pair / COUNT_OF(specials)]);
      for (int i = 0; i < COUNT_OF(ops); i++) {
        call c = {REDUCE,
                  ops[i],
                  tier_typed_vector(type, items, COUNT),
                  tier_typed_vector(ops[i] >= TIER_ARGMIN ? TIER_I64 : type, &result, 1),
                  {0}};
        assert_true(agrees(&c, r));
      }
    }
}

/* Narrow integers are totalled several to a word, where the largest of them come nearest to overflowing. */
TEST(sums_of_the_largest_narrow_integers) {
  enum { BYTES = 40004 };
  static uint32_t items[BYTES / 4];
  const tier_type types[] = {TIER_U8, TIER_U16, TIER_U32, TIER_I8, TIER_I16, TIER_I32};
  for (int i = 0; i < COUNT_OF(types); i++) {
    int64_t count = BYTES / size_of(types[i]);
    for (int64_t at = 0; at < count; at++)
      store_bits(types[i], (char *)items + at * size_of(types[i]), largest_integer(types[i]));
    uint64_t sum;
    call c = {REDUCE,
              TIER_SUM,
              tier_typed_vector(types[i], items, count),
              tier_typed_vector(i < 3 ? TIER_U64 : TIER_I64, &sum, 1),
              {0}};
    assert_true(agrees(&c, r));
  }
}

/* Rows that are shorter than a vector, or end inside one, and threads that share the rows of one panel. */
TEST(a_few_tall_columns) {
  only_on_the_cpu();
  const tier_op ops[] = {TIER_SUM, TIER_SUM, TIER_SUM, TIER_MAX, TIER_ARGMIN};
  for (int left = trials(60); left > 0; left--) {
    const int64_t width = 2 + random_length(r, 200), items = left % 4 ? 30000 : 600000;
    const int64_t shape[] = {items / width - random_below(r, 20), width}, count = shape[0] * width;
    const tier_op op = RANDOM_PICK(r, ops);
    const tier_type type = one_in(r, 4) ? TIER_BF16 : one_in(r, 2) ? TIER_F32 : TIER_F64;
    const bool scan = one_in(r, 2), in_place = scan && op != TIER_ARGMIN && one_in(r, 3);
    void *in = allocate((size_t)count * 8), *out = allocate((size_t)count * 8);
    fill_values(op, type, in, count, r);
    uint64_t init = 0;
    store_real(type, &init, 0.3);
    call c = {scan ? SCAN : REDUCE,
              op,
              tier_typed_strided(type, in, 2, shape, NULL),
              tier_typed_vector(op == TIER_ARGMIN ? TIER_I64 : type, out, scan ? count : width),
              {.exclusive = scan && one_in(r, 2),
               .init = op == TIER_SUM && one_in(r, 2) ? &init : NULL,
               .axes = TIER_AXIS(0)}};
    if (in_place) c.out = c.in;
    vary_threads(r);
    assert_true(agrees(&c, r));
    free(in);
    free(out);
  }
}
