/* Random calls in random layouts, and a shape for each route, against the model. */
#include "trial.h"

static const tier_type types[] = {TIER_F16, TIER_BF16, TIER_F32, TIER_F32, TIER_F64};

static tier_function any_row_function(rng *r) { return TIER_SOFTMAX + random_below(r, TIER_CROSS_ENTROPY_BACKWARD); }

static void check(trial t, rng *r) {
  t.is_aligned |= one_in(r, 2);
  if (!t.type) t.type = RANDOM_PICK(r, types);
  fill_trial(&t, r);
  const bool agree = trial_agrees(&t, r);
  free_trial(&t);
  assert_true(agree);
}

static trial random_shape(tier_function function, int64_t most, rng *r) {
  trial t = {function, 1 + (int)random_below(r, TRIAL_RANK), .is_plain = one_in(r, 3)};
  t.options.axes = one_in(r, 2) ? TIER_AXIS(t.rank - 1) : 1 + (uint64_t)random_below(r, (1 << t.rank) - 1);
  for (int i = 0, first = (int)random_below(r, t.rank); i < t.rank; i++) {
    const int64_t length = one_in(r, 100) ? 0 : 1 + random_length(r, most);
    t.shape[(first + i) % t.rank] = length;
    most /= length + 1;
  }
  return t;
}

TEST(rows_of_any_shape_and_layout) {
  for (int left = trials(600); left > 0; left--) check(random_shape(any_row_function(r), 6000, r), r);
}

TEST(rows_of_no_items) {
  for (tier_function function = TIER_SOFTMAX; function <= TIER_CROSS_ENTROPY_BACKWARD; function++)
    for (int axis = 0; axis < 2; axis++)
      check((trial){function, 2, {axis ? 5 : 0, axis ? 0 : 5}, {.axes = TIER_AXIS(axis)}, .is_plain = true}, r);
}

TEST(rows_that_a_gpu_holds_in_registers) {
  for (int left = trials(120); left > 0; left--) {
    const bool is_alone = one_in(r, 4);
    const int64_t length = is_alone ? 1 + random_length(r, 17000) : 8 + 8 * random_length(r, 1100);
    check((trial){any_row_function(r),
                  2,
                  {is_alone ? 1 : 1 + random_below(r, 1 + 3000 / length), length},
                  {.axes = 2},
                  .is_plain = true,
                  .is_aligned = true},
          r);
  }
}

TEST(single_items_of_any_shape_and_layout) {
  for (int left = trials(150); left > 0; left--)
    check(random_shape(TIER_EXP + random_below(r, TIER_ABSORBING_PRODUCT - TIER_EXP + 1), 4000, r), r);
}

TEST(large_calls_on_any_threads) {
  for (int left = trials(20); left > 0; left--) {
    vary_threads(r);
    trial t = {any_row_function(r), 2, {1 + random_length(r, 300)}, {.axes = 2}, .is_plain = one_in(r, 2)};
    t.shape[1] = (70000 + random_below(r, 50000)) / t.shape[0];
    if (one_in(r, 3))
      t = (trial){t.function, 2, {t.shape[1], t.shape[0]}, {.axes = 1 + one_in(r, 3)}, .is_plain = t.is_plain};
    check(t, r);
  }
}

TEST(weight_gradients_over_many_rows) {
  for (int left = trials(18); left > 0; left--) {
    trial t = {one_in(r, 2) ? TIER_RMS_NORM_BACKWARD : TIER_LAYER_NORM_BACKWARD,
               2,
               {0, 16 + random_length(r, 600)},
               {.axes = 2},
               .is_plain = !one_in(r, 4)};
    t.shape[0] = 33 + random_below(r, 40000 / t.shape[1]);
    check(t, r);
  }
}

TEST(each_route_is_taken) {
  static const struct {
    int64_t rows, columns;
    int axis;
    const char *on_cpu, *on_gpu;
  } shapes[] = {
      {9, 1024, 1, "cpu/apply_lines", "gpu/apply-held-rows"},
      {300, 7, 1, "cpu/apply_panels", "gpu/apply-rows"},
      {50, 70, 0, "cpu/apply_panels", "gpu/apply-columns"},
      {2, 1001, 1, "cpu/apply_lines", "gpu/apply-rows"},
      {60, 40, 0, "cpu/apply_panels", "gpu/apply-columns"},
      {1, 250001, 1, "cpu/apply_split_lines", "gpu/apply-split-rows"},
      {40000, 5, 0, "cpu/apply_split_panels", "gpu/apply-split-columns"},
      {0, 5, 1, "cpu/nothing", "gpu/nothing"},
  };
  if (tested.is_cpu) tier_device_set_threads(tested.handle, 2);
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    trial t = {
        TIER_SOFTMAX,     2, {shapes[i].rows, shapes[i].columns}, {.axes = TIER_AXIS(shapes[i].axis)}, .is_plain = true,
        .type = TIER_BF16};
    t.is_aligned = true;
    check(t, r);
    assert_string_equal(tier_last_route(), tested.is_cpu ? shapes[i].on_cpu : shapes[i].on_gpu);
  }
}
