/* Permuted and sliced arrays that are large enough for the ways in which a GPU gathers and folds them. */
#include "arrangement.h"

/* A second array lies as the first does, or in row-major order. */
static void check(recipe wanted, const arrangement *it, rng *r) {
  wanted.length = span_of(it);
  scenario s = scenario_create(wanted, r);
  call *c = &s.call;
  void *out = calloc((size_t)wanted.length, (size_t)size_of(c->out.type));
  c->out = tier_typed_vector(c->out.type, out, results_of(it, c->verb));
  arrange(&c->in, it, false);
  arrange(&c->options.factors, it, one_in(r, 3));
  arrange(&c->where, it, one_in(r, 3));
  if (c->verb == SCAN) arrange(&c->out, it, one_in(r, 3));
  c->options.axes = it->axes;
  const bool agreed = agrees(c, r);
  free(out);
  scenario_destroy(&s);
  assert_true(agreed);
}

/* About 2^level items. Half of the extents are powers of two, and some axes have gaps. */
static arrangement random_arrangement(int level, rng *r) {
  arrangement it = {.axes = 1 + random_below(r, (1 << RANK) - 1)};
  int levels[RANK] = {0}, order[RANK];
  shuffle_axes(order, r);
  for (int d = 0; d < RANK; level -= levels[order[d++]])
    levels[order[d]] = d + 1 < RANK ? (int)random_below(r, level + 1) : level;
  int64_t stride = one_in(r, 8) ? 2 : 1;
  for (int left = RANK, d = (int)random_below(r, RANK); left--; d = (d + 1) % RANK) {
    const int axis = order[d];
    it.shape[axis] = (1 << levels[axis]) - (one_in(r, 2) ? random_below(r, (1 << levels[axis]) / 2 + 1) : 0);
    it.strides[axis] = stride;
    stride *= it.shape[axis] + (it.shape[axis] > 4 && one_in(r, 4) ? 1 + random_below(r, 4) : 0);
  }
  if (one_in(r, 3)) it.axes = (1 << RANK) - 1;
  return it;
}

TEST(permuted_and_sliced_arrays_along_any_axes) {
  for (int left = trials(1500); left > 0; left--) {
    const arrangement it = random_arrangement(10 + (int)random_below(r, 6), r);
    const bool scans = one_in(r, 4), maps = !scans && one_in(r, 2);
    check((recipe){scans ? SCAN : REDUCE, one_in(r, 2) ? TIER_SUM : 0, .maps = maps, .masked = maps && one_in(r, 3)},
          &it, r);
  }
}

TEST(transposed_arrays_count_in_index_order) {
  static const tier_type types[] = {TIER_F16, TIER_BF16, TIER_F32, TIER_F32, TIER_F64};
  for (int left = trials(400); left > 0; left--) {
    const int64_t rows = 3 + random_below(r, one_in(r, 2) ? 7 : 70),
                  columns = one_in(r, 2) ? 64 * (9 + random_below(r, 4)) : 513 + random_below(r, 300);
    const arrangement it = {
        {1 + random_below(r, 2), 1, rows, columns}, {rows * columns, 0, 1, rows}, one_in(r, 2) ? 12 : 15};
    const tier_op op = one_in(r, 3) ? TIER_ARGMAX : TIER_SUM;
    check((recipe){REDUCE, op, RANDOM_PICK(r, types), .masked = op == TIER_SUM && one_in(r, 4)}, &it, r);
    if (!tested.is_cpu && rows * columns >= 4096) assert_string_equal(tier_last_route(), "gpu/folds");
  }
}

TEST(transposed_images_with_a_few_channels) {
  for (int left = trials(60); left > 0; left--) {
    const int64_t channels = 2 + random_below(r, 2), height = 20 + random_below(r, 50),
                  width = 600 + random_below(r, 50);
    const arrangement swapped = {{1, height, width, channels}, {0, channels, height * channels, 1}, 15};
    const arrangement reversed = {{1, channels, height, width}, {0, 1, channels, height * channels}, 15};
    check((recipe){REDUCE, TIER_SUM, .in_type = one_in(r, 2) ? TIER_F32 : TIER_BF16},
          one_in(r, 2) ? &swapped : &reversed, r);
    if (!tested.is_cpu) assert_string_equal(tier_last_route(), "gpu/folds");
  }
}

/* By their length, these go to crews, to lanes that are alone, or to a gather. */
TEST(few_folds_of_any_length) {
  for (int left = trials(120); left > 0; left--) {
    const int64_t few = 2 + random_below(r, 3), length = 60 + random_length(r, 3000), many = 1 + 5000 / (few * length);
    const arrangement it = {{2, many, few, length}, {many * few * length, few * length, 1, few}, 14 + one_in(r, 2)};
    check((recipe){REDUCE, one_in(r, 2) ? TIER_SUM : 0, .maps = true}, &it, r);
  }
}

/* Items that are neighbours in memory count a few apart. */
TEST(short_axes_that_are_swapped) {
  for (int left = trials(200); left > 0; left--) {
    const int64_t few = 2 + random_below(r, 4), some = 2 + random_below(r, 12), many = 20 + random_below(r, 300);
    const arrangement it = {{2, many, few, some}, {many * few * some, few * some, 1, few}, one_in(r, 2) ? 14 : 15};
    check((recipe){REDUCE, one_in(r, 2) ? TIER_SUM : 0, .maps = true}, &it, r);
  }
}

/* A GPU's lanes keep to the rows of the fastest dimension, where those are long or a transposed array has few. */
TEST(rows_of_several_dimensions) {
  for (int left = trials(450); left > 0; left--) {
    const int64_t few = 9 + random_below(r, 120),
                  many = one_in(r, 3) ? 1024 * (1 + random_below(r, 2)) : 380 + random_below(r, 2500);
    const int64_t rows = 2 + random_below(r, 7), pitch = many + random_below(r, 9);
    const arrangement sliced = {{1, 2, rows, many}, {0, rows * pitch + 8, pitch, 1}, one_in(r, 2) ? 12 : 14};
    const arrangement transposed = {{1, 1, many / 4, few}, {0, 0, 1, many / 4}, 12};
    check((recipe){one_in(r, 4) ? SCAN : REDUCE, .op = TIER_SUM}, one_in(r, 2) ? &sliced : &transposed, r);
  }
}

/* A GPU's blocks then take turns at the lines, in another order. */
TEST(short_lines_whose_results_lie_across_them) {
  const arrangement it = {{1, 2, 4200, 9}, {0, 4200L * 9, 1, 4200}, 2};
  check((recipe){REDUCE, TIER_SUM, TIER_F32, .out_type = TIER_F32}, &it, r);
  if (!tested.is_cpu) assert_string_equal(tier_last_route(), "gpu/short-lines");
}

/* The second kernel has more than one block for each line, and so does a fan of narrow columns. */
TEST(totals_of_several_fans) {
  const arrangement folded = {{2, 1, 37, 1999}, {37L * 1999, 0, 1, 37}, 12},
                    columns = {{1, 1, 4300, 33}, {0, 0, 33, 1}, 4};
  check((recipe){REDUCE, TIER_SUM, TIER_F64, .out_type = TIER_F64}, &folded, r);
  check((recipe){REDUCE, TIER_SUM, TIER_F64, .out_type = TIER_F64}, &columns, r);
}
