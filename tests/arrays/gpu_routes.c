/* Each of a GPU's routes, reached by the calls that it is for, and held to the model on them. */
#include "suite.h"

typedef struct example {
  const char *routes[2]; /* of a reduce and of a scan */
  tier_op op;
  int64_t shape[2];
  uint64_t axes;
  split split;
} example;

static const example examples[] = {
    {{"gpu/nothing", "gpu/nothing"}, TIER_SUM, {0, 5}, TIER_AXIS(1), WHOLE},
    {{"gpu/direct-rows", "gpu/rows"}, TIER_SUM, {40, 512}, TIER_AXIS(1), WHOLE},
    {{"gpu/direct-rows", "gpu/long-rows"}, TIER_SUM, {2, 20001}, TIER_AXIS(1), WHOLE},
    {{"gpu/rows", "gpu/packed-rows"}, TIER_SUM, {3000, 9}, TIER_AXIS(1), WHOLE},
    {{"gpu/short-lines", "gpu/short-lines"}, TIER_SUM, {3000, 3}, TIER_AXIS(1), WHOLE},
    {{"gpu/short-lines", "gpu/short-lines"}, TIER_SUM, {13, 700}, TIER_AXIS(0), WHOLE},
    {{"gpu/packed-rows", "gpu/packed-rows"}, TIER_SUM, {1, 5010}, 0, BY_LENGTH},
    {{"gpu/direct-columns", "gpu/columns"}, TIER_SUM, {50, 100}, TIER_AXIS(0), WHOLE},
    {{"gpu/direct-columns", "gpu/long-columns"}, TIER_SUM, {900, 40}, TIER_AXIS(0), WHOLE},
    {{"gpu/direct-columns", "gpu/long-columns"}, TIER_SUM, {20000, 2}, TIER_AXIS(0), WHOLE},
    {{"gpu/offsets", "gpu/offsets"}, TIER_SUM, {1, 5000}, 0, BY_OFFSETS},
    {{"gpu/heads", "gpu/heads"}, TIER_SUM, {1, 5000}, 0, BY_KEYS},
    {{"gpu/exact-tiles", NULL}, TIER_EXACT, {1, 5000}, 0, WHOLE},
};

enum { SEGMENT = 50, MOST_ITEMS = 41000 };

static alignas(256) float in[MOST_ITEMS], out[MOST_ITEMS];

static void check_example(const example *it, verb v, rng *r) {
  static int32_t marks[MOST_ITEMS];
  const int64_t count = it->shape[0] * it->shape[1];
  const int64_t results = v == SCAN            ? count
                          : it->axes           ? it->shape[it->axes == TIER_AXIS(0)]
                          : it->split != WHOLE ? (count + SEGMENT - 1) / SEGMENT
                                               : 1;
  call c = {v, it->op, tier_strided(in, 2, it->shape, NULL), tier_vector(out, results), .options = {.axes = it->axes}};
  for (int i = 0; i < count; i++) {
    in[i] = random_f32(r);
    marks[i] = it->split == BY_KEYS ? i / SEGMENT : i * SEGMENT;
  }
  if (it->split == BY_LENGTH) c.options.segment_length = SEGMENT;
  if (it->split == BY_OFFSETS) c.options.offsets = tier_vector(marks, count / SEGMENT + 1);
  if (it->split == BY_KEYS) c.options.keys = tier_vector(marks, count);
  assert_true(agrees(&c, r));
  assert_string_equal(tier_last_route(), it->routes[v == SCAN]);
}

TEST(every_route_of_a_gpu_is_taken) {
  if (tested.is_cpu) skip_because("these routes are a GPU's");
  for (int i = 0; i < COUNT_OF(examples); i++) {
    check_example(&examples[i], REDUCE, r);
    if (examples[i].op != TIER_EXACT) check_example(&examples[i], SCAN, r);
  }
}

/* agrees() places arrays at any alignment, and this route depends on that. */
static void check_vector(const char *route, const tier_options *options, rng *r) {
  static float expected[MOST_ITEMS];
  for (int i = 0; i < MOST_ITEMS; i++) in[i] = random_f32(r);
  const tier_array items = tier_vector(in, MOST_ITEMS);
  assert_true(succeeded(tier_scan(NULL, TIER_SUM, items, tier_vector(expected, MOST_ITEMS), NULL)));
  assert_true(succeeded(tier_scan(tested.handle, TIER_SUM, items, tier_vector(out, MOST_ITEMS), options)));
  assert_string_equal(tier_last_route(), route);
  assert_memory_equal(out, expected, sizeof out);
}

TEST(vectors_and_chunks_have_their_routes_on_a_gpu) {
  if (tested.is_cpu) skip_because("these routes are a GPU's");
  tier_options options = {0};
  check_vector("gpu/vector", &options, r);
  assert_true(succeeded(tier_stream_create(TIER_SUM, TIER_F32, TIER_F32, 0, NULL, &options.stream)));
  check_vector("gpu/chunk", &options, r);
  tier_stream_destroy(options.stream);
}
