/* The ways in which the CPU's kernels fill their vectors: short rows, narrow inputs, maps, places and chunks. */
#include "suite.h"

#include "chunks.h"
#include "support/values.h"

enum { MOST_ITEMS = 6000 };

static call fresh_scan(tier_op op, tier_type in, tier_type out, int64_t count, rng *r) {
  if (!tested.is_cpu) skip_because("other back ends have no such ways");
  call c = {SCAN, op, tier_typed_vector(in, allocate((size_t)count * size_of(in)), count),
            tier_typed_vector(out, allocate((size_t)count * size_of(out)), count),
            .options = {.exclusive = one_in(r, 2)}};
  fill_values(op, in, c.in.data, count, r);
  return c;
}

static void release(const call *c) {
  free(c->in.data);
  free(c->out.data);
}

TEST(rows_of_every_short_length) {
  const tier_op ops[] = {TIER_SUM, TIER_SUM, TIER_SUM, TIER_PROD, TIER_MAX, TIER_LOGADDEXP};
  for (int64_t length = 1; length <= 300; length++)
    for (int left = length <= 33 ? 6 : 1; left > 0; left--) {
      const int64_t rows = 1 + random_below(r, length <= 33 ? 100 : 40);
      const tier_type type = one_in(r, 2) ? TIER_F32 : TIER_F64;
      const call fresh = fresh_scan(RANDOM_PICK(r, ops), type, type, rows * length, r);
      call c = fresh;
      uint64_t init = 0;
      store_real(type, &init, 0.3);
      c.options.segment_length = length;
      c.options.init = one_in(r, 2) ? &init : NULL;
      assert_true(agrees(&c, r));
      c.out = c.in;
      assert_true(agrees(&c, r));
      c.verb = REDUCE;
      c.options.exclusive = false;
      c.out = tier_typed_vector(type, fresh.out.data, rows);
      assert_true(agrees(&c, r));
      release(&fresh);
    }
}

TEST(scans_into_a_wider_type) {
  for (tier_type in = TIER_I8; in <= TIER_F64; in++)
    for (tier_type out = TIER_I8; out <= TIER_F64; out++) {
      if (in == out || !types_allowed(TIER_SUM, in, out)) continue;
      call c = fresh_scan(TIER_SUM, in, out, 300 + random_below(r, MOST_ITEMS), r);
      assert_true(agrees(&c, r));
      assert_true(agrees_when_run_by(run_in_chunks, tested.handle, &c, r));
      release(&c);
    }
}

/* A costly operator takes groups of groups, where a chunk starts at a multiple of them. */
TEST(long_scans_of_logaddexp) {
  for (int left = 6; left > 0; left--) {
    const tier_type type = left & 1 ? TIER_F32 : TIER_F64;
    call c = fresh_scan(TIER_LOGADDEXP, type, type, 2100 + random_below(r, MOST_ITEMS), r);
    assert_true(agrees(&c, r));
    assert_true(agrees_when_run_by(run_in_chunks, tested.handle, &c, r));
    release(&c);
  }
}

/* Random inputs seldom change the lead. These rise or fall all the way, with ties, and perhaps one NaN. */
TEST(places_whose_lead_keeps_changing) {
  const tier_type types[] = {TIER_F32, TIER_F64, TIER_BF16, TIER_I32, TIER_U32, TIER_I64, TIER_U64};
  for (int left = trials(200); left > 0; left--) {
    const tier_type type = RANDOM_PICK(r, types);
    const int64_t count = 1 + random_below(r, MOST_ITEMS / 2), ties = 1 + random_length(r, 100),
                  step = one_in(r, 2) ? 1 : -1;
    call c = fresh_scan(one_in(r, 2) ? TIER_ARGMIN : TIER_ARGMAX, type, TIER_I64, count, r);
    for (int64_t i = 0, nan = random_below(r, 3 * count); i < count; i++) {
      const int64_t value = (i - count / 2) / ties * step;
      if (type >= TIER_F16)
        store_real(type, item_at(&c, &c.in, i), i == nan ? NAN : (double)value);
      else
        store_bits(type, item_at(&c, &c.in, i), (uint64_t)value);
    }
    assert_true(agrees_when_run_by(run_in_chunks, tested.handle, &c, r));
    c.options.reverse = one_in(r, 3);
    assert_true(agrees(&c, r));
    release(&c);
  }
}

/* Without an initial value there is no prefix for the first factor to multiply, whatever that factor is. */
TEST(maps_that_start_with_an_infinite_factor) {
  for (int left = trials(100); left > 0; left--) {
    const tier_type type = one_in(r, 2) ? TIER_F32 : TIER_F64;
    const int64_t count = 1 + random_below(r, 600);
    call c = fresh_scan(TIER_AFFINE, type, type, count, r);
    c.options.factors = tier_typed_vector(type, allocate((size_t)count * size_of(type)), count);
    for (int64_t i = 0; i < count; i++) {
      store_real(type, item_at(&c, &c.in, i), random_f32(r));
      store_real(type, item_at(&c, &c.options.factors, i), i ? 1 + random_f32(r) / 8 : INFINITY);
    }
    assert_true(agrees(&c, r));
    assert_true(agrees_when_run_by(run_in_chunks, tested.handle, &c, r));
    free(c.options.factors.data);
    release(&c);
  }
}

/* Runs shorter and longer than a stage, in two dimensions and in three. */
TEST(totals_of_transposed_arrays) {
  const tier_op ops[] = {TIER_SUM, TIER_SUM, TIER_PROD, TIER_ARGMAX, TIER_LOGADDEXP};
  for (int left = trials(60); left > 0; left--) {
    const tier_op op = RANDOM_PICK(r, ops);
    const tier_type type = TIER_F16 + random_below(r, 4);
    const int64_t middle = one_in(r, 3) ? 2 + random_below(r, 5) : 1;
    const int64_t shape[] = {2 + random_below(r, left == 1 ? 200 : 40), middle, 1 + random_below(r, 3000 / middle)};
    const int64_t strides[] = {1, shape[0], shape[0] * middle};
    const call fresh = fresh_scan(op, type, op == TIER_ARGMAX ? TIER_I64 : type, strides[2] * shape[2], r);
    call c = {REDUCE, op, tier_typed_strided(type, fresh.in.data, 3, shape, strides), fresh.out, .options = {0}};
    c.options.segment_length = one_in(r, 3) ? 1 + fresh.in.length / 2 : 0;
    c.out.length = c.options.segment_length ? (fresh.in.length - 1) / c.options.segment_length + 1 : 1;
    vary_threads(r);
    assert_true(agrees(&c, r));
    release(&fresh);
  }
}

/* Threads total their blocks before they scan them. */
TEST(scans_of_a_transposed_array_on_threads) {
  if (!tested.is_cpu) skip_because("this is about the CPU's threads");
  const int64_t shape[] = {700, 503}, strides[] = {1, shape[0]};
  call c = fresh_scan(TIER_SUM, TIER_F32, TIER_F32, shape[0] * shape[1], r);
  c.in = tier_typed_strided(TIER_F32, c.in.data, 2, shape, strides);
  assert_true(succeeded(tier_device_set_threads(tested.handle, 3)));
  for (int reverse = 0; reverse < 2; reverse++) {
    c.options.reverse = reverse;
    assert_true(agrees(&c, r));
  }
  release(&c);
}
