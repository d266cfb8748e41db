/* Permuted and sliced arrays, in the shapes around which the CPU changes how it reads them. */
#include "arrangement.h"

/* `order` has the axes from the one that is fastest in memory, and axis `sliced` leaves `gap` of its indices out, if
 * there is such an axis. */
static arrangement lay_out(const int64_t shape[RANK], const int order[RANK], int sliced, int64_t gap) {
  arrangement it = {0};
  for (int64_t i = 0, stride = 1; i < RANK; i++) {
    const int axis = order[i];
    it.shape[axis] = shape[axis];
    it.strides[axis] = stride;
    stride *= shape[axis] + (axis == sliced ? gap : 0);
  }
  return it;
}

static const int row_major[RANK] = {3, 2, 1, 0}, column_major[RANK] = {0, 1, 2, 3};

/* Half are sums of floats, which have the most ways. */
static scenario draw_values(verb v, int64_t count, rng *r) {
  if (!tested.is_cpu) skip_because("other back ends have no such ways");
  const tier_op sums[] = {TIER_SUM, TIER_NANSUM, TIER_NORM2, TIER_ARGMAX};
  recipe wanted = {v, .length = count, .maps = v == REDUCE};
  if (one_in(r, 2))
    wanted = (recipe){v, v == SCAN ? TIER_SUM : RANDOM_PICK(r, sums), TIER_BF16 + random_below(r, 3), .length = count};
  return scenario_create(wanted, r);
}

/* Holds a call to the model, and uses it up. Outputs are in row-major order. */
static void check_values(scenario s, arrangement it, uint64_t axes, rng *r) {
  it.axes = axes;
  call *c = &s.call;
  const int64_t outputs = results_of(&it, c->verb);
  arrange(&c->in, &it, false);
  arrange(&c->options.factors, &it, false);
  void *out = calloc((size_t)outputs, (size_t)size_of(c->out.type));
  c->out = tier_typed_vector(c->out.type, out, outputs);
  c->options.axes = axes;
  vary_threads(r);
  const bool agreed = agrees(c, r);
  free(out);
  scenario_destroy(&s);
  assert_true(agreed);
}

static void check_layout(verb v, arrangement it, uint64_t axes, rng *r) {
  check_values(draw_values(v, span_of(&it), r), it, axes, r);
}

/* Up to about `most`, and often with many factors of two. */
static int64_t draw_extent(int64_t most, rng *r) {
  const int64_t some = 2 + random_length(r, most);
  return one_in(r, 2) ? some
                      : (1 + 2 * random_below(r, 3)) * ((int64_t)1 << random_below(r, 64 - __builtin_clzll(some)));
}

/* Runs of one or two dimensions, whose blocks are aligned or skewed, in panels that are narrow, wide or in turns. */
TEST(totals_of_column_major_arrays) {
  for (int left = trials(400); left > 0; left--) {
    const int64_t most = left % 40 ? 20000 : 400000, first = draw_extent(one_in(r, 2) ? 12 : 600, r),
                  second = one_in(r, 2) ? 1 : draw_extent(40, r);
    const int64_t shape[RANK] = {first, second, one_in(r, 4) ? 2 : 1, draw_extent(most / first / second + 100, r)};
    const arrangement it = lay_out(shape, column_major, (int)random_below(r, 12), 2);
    check_layout(REDUCE, it, one_in(r, 4) ? 11 : 0, r);
  }
}

/* Panels follow each other, and start anywhere in a block. */
TEST(totals_of_wide_transposed_arrays) {
  for (int left = trials(12); left > 0; left--) {
    const int64_t length = one_in(r, 2) ? 96 + random_below(r, 200) : 8 + 8 * random_below(r, 12);
    const arrangement it =
        lay_out((int64_t[RANK]){2, 1, 150000 / length, length}, (int[RANK]){2, 3, 1, 0}, 2, random_below(r, 2));
    check_layout(REDUCE, it, 0, r);
  }
}

/* Such runs are too wide for the cache, so they take turns. */
TEST(totals_of_transposed_images) {
  for (int left = trials(20); left > 0; left--) {
    const int64_t shape[RANK] = {1 + random_below(r, 2), 2 + random_below(r, 60), 2100 + random_below(r, 2000),
                                 2 + random_below(r, 2)};
    check_layout(REDUCE, lay_out(shape, (int[RANK]){3, 1, 2, 0}, (int)random_below(r, 8), 1), one_in(r, 3) ? 14 : 0, r);
  }
}

/* Runs that are copied, listed, or folded where they lie. */
TEST(totals_of_sliced_rows) {
  const uint64_t axes[] = {0, 9, 11, 12, 13};
  for (int left = trials(400); left > 0; left--) {
    const int64_t length = draw_extent(1500, r), rows = draw_extent((left % 40 ? 5000 : 100000) / length + 2, r);
    const arrangement it = lay_out((int64_t[RANK]){1 + random_below(r, 3), 1 + random_below(r, 3), rows, length},
                                   row_major, 3, 1 + random_below(r, 20));
    check_layout(REDUCE, it, RANDOM_PICK(r, axes), r);
  }
}

/* Each run of 1 KiB or more leaves one input, and the kernels total those. */
TEST(folds_of_long_runs_with_gaps) {
  if (!tested.is_cpu) skip_because("other back ends have no such ways");
  const tier_op ops[] = {TIER_SUM, TIER_MIN, TIER_MAX, TIER_NANMAX, TIER_AND, TIER_XOR, TIER_ANY, TIER_ALL};
  for (int i = 0; i < COUNT_OF(ops); i++)
    for (tier_type in = TIER_I8; in <= TIER_F64; in++)
      for (tier_type out = TIER_I8; out <= TIER_F64; out++) {
        if (!types_allowed(ops[i], in, out)) continue;
        const int64_t shape[RANK] = {1, 2, 2 + random_below(r, 20), (1024 + random_below(r, 200)) / size_of(in)};
        const arrangement it = lay_out(shape, row_major, 3, 3);
        check_values(scenario_create((recipe){REDUCE, ops[i], in, out, .length = span_of(&it)}, r), it, 0, r);
      }
}

/* Few columns are staged as rows, or gathered from several panels. Rows of two dimensions are listed. */
TEST(narrow_columns) {
  for (int left = trials(400); left > 0; left--) {
    const int64_t width = 2 + random_below(r, one_in(r, 2) ? 3 : 16), rows = draw_extent(one_in(r, 2) ? 20 : 1500, r);
    const int64_t shape[RANK] = {draw_extent(300 / rows + 1, r), rows, one_in(r, 2) ? 1 : draw_extent(6, r), width};
    const arrangement it = lay_out(shape, row_major, (int)random_below(r, 8), 1);
    check_layout(one_in(r, 3) ? SCAN : REDUCE, it, one_in(r, 4) ? 3 : 2, r);
  }
}

/* Panels that are alike share one start, as long as no slice comes between them. */
TEST(many_small_panels) {
  for (int left = trials(200); left > 0; left--) {
    const int64_t shape[RANK] = {draw_extent(5, r), draw_extent(20, r), draw_extent(12, r), draw_extent(70, r)};
    check_layout(one_in(r, 4) ? SCAN : REDUCE, lay_out(shape, row_major, (int)random_below(r, 8), 1), 4, r);
  }
}

/* Stages move boxes of several sides, and results lie in another order than their columns. */
TEST(any_order_of_four_axes) {
  for (int left = trials(600); left > 0; left--) {
    int64_t shape[RANK];
    int order[RANK];
    shuffle_axes(order, r);
    for (int64_t d = 0, room = 10000; d < RANK; room = room / shape[d++] + 1)
      shape[d] = draw_extent(room < 40 ? room : 40, r);
    const arrangement it = lay_out(shape, order, (int)random_below(r, 8), 2);
    check_layout(one_in(r, 4) ? SCAN : REDUCE, it, (uint64_t)random_below(r, 1 << RANK), r);
  }
}

/* The kernels widen bf16 and i32 themselves, and must read nothing after a row's last. Longer rows are folded. */
TEST(rows_and_columns_of_halves) {
  if (!tested.is_cpu) skip_because("other back ends have no such ways");
  const tier_op ops[] = {TIER_SUM, TIER_SUM, TIER_MAX, TIER_MIN};
  for (int64_t length = 1; length <= 300; length++)
    for (int axis = 0; axis < 2; axis++) {
      const bool is_float = !one_in(r, 3);
      const int64_t shape[] = {1 + random_below(r, 40), length};
      const tier_type in = is_float ? TIER_BF16 : TIER_I32, out = is_float ? TIER_F32 : TIER_I64;
      scenario s = scenario_create((recipe){REDUCE, RANDOM_PICK(r, ops), in, out, .length = shape[0] * length}, r);
      int64_t results[300];
      s.call.in = tier_typed_strided(in, s.call.in.data, 2, shape, NULL);
      s.call.out = tier_typed_vector(out, memset(results, 0, sizeof results), shape[!axis]);
      s.call.options.axes = TIER_AXIS(axis);
      assert_true(agrees(&s.call, r));
      scenario_destroy(&s);
    }
}

/* Two chunks, of which the second is the array, and so starts anywhere in a block. */
TEST(permuted_and_sliced_chunks_of_a_stream) {
  if (!tested.is_cpu) skip_because("other back ends have no such ways");
  for (int left = trials(60); left > 0; left--) {
    const int64_t head = random_length(r, 3000), shape[RANK] = {draw_extent(40, r), 1, 1, 64 + draw_extent(500, r)};
    const int64_t count = shape[0] * shape[3];
    const arrangement it = lay_out(shape, one_in(r, 2) ? column_major : row_major, 3, 1);
    float *dense = allocate((size_t)(head + count) * sizeof *dense),
          *spread = allocate((size_t)span_of(&it) * sizeof *spread);
    for (int64_t i = 0; i < head + count; i++) dense[i] = random_f32(r);
    for (int64_t i = 0; i < count; i++)
      spread[i / shape[3] * it.strides[0] + i % shape[3] * it.strides[3]] = dense[head + i];
    float whole, streamed;
    tier_stream *stream;
    assert_true(succeeded(tier_stream_create(TIER_SUM, TIER_F32, TIER_F32, 0, NULL, &stream)));
    const tier_options options = {.stream = stream};
    assert_true(succeeded(
        tier_reduce(tested.handle, TIER_SUM, tier_vector(dense, head + count), tier_vector(&whole, 1), NULL)));
    assert_true(
        succeeded(tier_reduce(tested.handle, TIER_SUM, tier_vector(dense, head), tier_vector(&streamed, 1), &options)));
    assert_true(
        succeeded(tier_reduce(tested.handle, TIER_SUM, tier_typed_strided(TIER_F32, spread, RANK, shape, it.strides),
                              tier_vector(&streamed, 1), &options)));
    assert_memory_equal(&whole, &streamed, sizeof whole);
    tier_stream_destroy(stream);
    free(dense);
    free(spread);
  }
}
