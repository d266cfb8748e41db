/* Each of the CPU's routes, reached by the calls that it is for, and held to the model on them. */
#include "suite.h"

#include <pthread.h>

typedef struct example {
  const char *route;
  int threads;
  int64_t shape[2];
  uint64_t axes;
  int64_t segment_length;
} example;

static const example examples[] = {
    {"cpu/vector", 3, {1, 1000}, 0, 0},
    {"cpu/vector", 1, {1, 1 << 19}, 0, 0},
    {"cpu/long_vector", 3, {1, 600001}, 0, 0},
    {"cpu/long_vector", 2, {1, 1100001}, 0, 0},
    {"cpu/short_rows", 1, {500, 7}, TIER_AXIS(1), 0},
    {"cpu/short_rows", 3, {9000, 33}, TIER_AXIS(1), 0},
    {"cpu/short_rows", 1, {1, 4096}, 0, 32},
    {"cpu/long_rows", 1, {5, 3000}, TIER_AXIS(1), 0},
    {"cpu/long_rows", 2, {60, 5000}, TIER_AXIS(1), 0},
    {"cpu/long_rows", 3, {2, 300001}, TIER_AXIS(1), 0},
    {"cpu/columns", 1, {77, 100}, TIER_AXIS(0), 0},
    {"cpu/columns", 2, {29, 10001}, TIER_AXIS(0), 0},
    {"cpu/columns", 3, {20003, 19}, TIER_AXIS(0), 0},
    {"cpu/columns", 2, {300001, 5}, TIER_AXIS(0), 0},
    {"cpu/ragged", 1, {1, 1000}, 0, 33},
    {"cpu/ragged", 3, {1, 700001}, 0, 300000},
};

static void check_example(const example *it, verb v, tier_type type, rng *r) {
  const int64_t count = it->shape[0] * it->shape[1], length = it->segment_length;
  const int64_t results = v == SCAN  ? count
                          : it->axes ? it->shape[it->axes == TIER_AXIS(0)]
                          : length   ? (count + length - 1) / length
                                     : 1;
  call c = {v, TIER_SUM, tier_typed_strided(type, allocate((size_t)count * size_of(type)), 2, it->shape, NULL),
            tier_typed_vector(TIER_F32, allocate((size_t)results * sizeof(float)), results),
            .options = {.axes = it->axes, .segment_length = length, .exclusive = v == SCAN && one_in(r, 2)}};
  for (int64_t i = 0; i < count; i++) store_real(type, (char *)c.in.data + i * size_of(type), random_f32(r));
  assert_true(succeeded(tier_device_set_threads(tested.handle, it->threads)));
  assert_true(agrees(&c, r));
  assert_string_equal(tier_last_route(), it->route);
  free(c.in.data);
  free(c.out.data);
}

TEST(every_route_of_the_cpu_is_taken) {
  if (!tested.is_cpu) skip_because("these routes are the CPU's");
  for (int i = 0; i < COUNT_OF(examples); i++)
    for (verb v = REDUCE; v <= SCAN; v++) check_example(&examples[i], v, one_in(r, 3) ? TIER_BF16 : TIER_F32, r);
}

TEST(a_conversion_names_no_route) {
  if (!tested.is_cpu) skip_because("these routes are the CPU's");
  float in[2] = {1, 2};
  double out[2];
  assert_true(succeeded(tier_scan(tested.handle, TIER_SUM, tier_vector(in, 2), tier_vector(in, 2), NULL)));
  const tier_array from = tier_vector(in, 2), to = tier_vector(out, 2);
  assert_true(succeeded(tier_convert(tested.handle, &from, &to)));
  assert_true(out[1] == 3);
  assert_string_equal(tier_last_route(), "cpu/vector");
}

typedef struct errand {
  tier_device *device;
  const call *call;
  tier_status status;
} errand;

static void *run_errand(void *argument) {
  errand *it = argument;
  it->status = call_library(it->device, it->call);
  return NULL;
}

/* The guard is wider than any frame, so a call that needs more stack crashes. */
static tier_status run_on_the_documented_stack(tier_device *device, const call *c, rng *r) {
  (void)r;
  pthread_attr_t attributes;
  pthread_t thread;
  errand it = {device, c, TIER_ERROR_DEVICE};
  assert_false(pthread_attr_init(&attributes) || pthread_attr_setstacksize(&attributes, 208 << 10) ||
               pthread_attr_setguardsize(&attributes, 1 << 20) ||
               pthread_create(&thread, &attributes, run_errand, &it) || pthread_join(thread, NULL) ||
               pthread_attr_destroy(&attributes));
  return it.status;
}

TEST(calls_keep_to_the_documented_stack) {
  if (!tested.is_cpu) skip_because("this is about the CPU's stack");
#ifdef __SANITIZE_ADDRESS__
  skip_because("AddressSanitizer makes frames larger");
#endif
  for (int left = trials(200); left > 0; left--) {
    const int64_t length = left % 16 == 1 ? long_length(r) : modest_length(r);
    scenario s = scenario_create(
        (recipe){.length = length, .split = one_in(r, 2) ? BY_AXES : random_below(r, SPLITS), .strided = one_in(r, 2)},
        r);
    vary_threads(r);
    assert_true(agrees_when_run_by(run_on_the_documented_stack, tested.handle, &s.call, r));
    scenario_destroy(&s);
  }
}
