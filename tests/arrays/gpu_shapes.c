/* Dense rows, segments and columns, in the shapes around which a GPU changes how it moves or groups them. */
#include <stdio.h>

#include "suite.h"

static const tier_op ops[] = {TIER_SUM, TIER_SUM, TIER_NANSUM, TIER_MIN, TIER_MAX, TIER_PROD};

/* A call on a vector, which the caller goes on to cut. */
static scenario plain_call(verb v, tier_type type, int64_t length, rng *r) {
  return scenario_create((recipe){v, RANDOM_PICK(r, ops), type, type, .length = length}, r);
}

/* Uses the scenario up. A reduce gets room for so many results. */
static void check(scenario *s, int64_t results, rng *r) {
  call *c = &s->call;
  void *out = calloc((size_t)results, (size_t)size_of(c->out.type));
  if (c->verb == REDUCE) c->out = tier_typed_vector(c->out.type, out, results);
  bool agreed = agrees(c, r);
  free(out);
  scenario_destroy(s);
  assert_true(agreed);
}

TEST(reduced_rows_of_every_type_around_powers_of_two) {
  for (tier_type type = TIER_I8; type <= TIER_F64; type++)
    for (int left = trials(45); left > 0; left--) {
      int64_t length = ((int64_t)16 << random_below(r, 11)) / size_of(type) * (1 + random_below(r, 3));
      length += random_below(r, 3) - 1;
      int64_t rows = 1 + random_below(r, length < 200 ? 100 : 3);
      scenario s = plain_call(REDUCE, type, rows * length - (one_in(r, 3) ? random_below(r, length) : 0), r);
      s.call.options.segment_length = length;
      check(&s, rows, r);
    }
}

TEST(reduced_segments_of_every_type) {
  for (tier_type type = TIER_I8; type <= TIER_F64; type++)
    for (split kind = BY_OFFSETS; kind <= BY_KEYS; kind++)
      check_recipe((recipe){REDUCE, RANDOM_PICK(r, ops), type, .split = kind}, 9, 0, r);
}

/* A segment's length decides whether a lane, a crew or several warps take it. Some arrays go on past both ends. */
TEST(reduced_segments_of_mixed_lengths) {
  enum { MOST_SEGMENTS = 100 };
  for (int left = trials(300); left > 0; left--) {
    const int count = 1 + (int)random_below(r, MOST_SEGMENTS), usual = (int)random_below(r, 9);
    int32_t offsets[MOST_SEGMENTS + 1] = {(int32_t)random_below(r, 5)};
    for (int i = 0; i < count; i++) {
      const int32_t round = 1 << (one_in(r, 8) ? random_below(r, 13) : usual);
      offsets[i + 1] = offsets[i] + (int32_t)(one_in(r, 2) ? round - 1 + random_below(r, 3) : random_below(r, round));
    }
    const int64_t length = offsets[count] + 1 + random_below(r, 4);
    scenario s = scenario_create((recipe){REDUCE, one_in(r, 2) ? TIER_SUM : 0, .length = length, .maps = true}, r);
    s.call.options.offsets = tier_vector(offsets, count + 1);
    check(&s, count, r);
  }
}

/* A window lists its heads in several turns, and its long segments wait until they fill a warp, or the window ends. */
TEST(long_segments_among_thousands_of_short_ones) {
  enum { LENGTH = 9000 };
  for (int left = trials(60); left > 0; left--) {
    const int64_t rarity = (int64_t)2 << random_below(r, 9), longest = 9 + random_below(r, one_in(r, 2) ? 8 : 600);
    int32_t offsets[LENGTH + 1] = {0};
    uint8_t heads[LENGTH] = {0};
    int count = 0;
    for (int64_t at = 0; at < LENGTH; offsets[++count] = (int32_t)(at < LENGTH ? at : LENGTH)) {
      heads[at] = 1;
      at += 1 + (one_in(r, rarity) ? random_below(r, longest) : one_in(r, 4));
    }
    scenario s = scenario_create((recipe){REDUCE, one_in(r, 2) ? TIER_SUM : 0, .length = LENGTH, .maps = true}, r);
    if (one_in(r, 2))
      s.call.options.offsets = tier_vector(offsets, count + 1);
    else
      s.call.options.heads = tier_vector(heads, LENGTH);
    check(&s, count, r);
  }
}

/* A piece is 8 KiB here. The long segment has three tiers of totals, and the marks of heads take several blocks. */
TEST(a_segment_of_over_a_thousand_pieces) {
  enum { PIECE = 1024, BEFORE = 35 * PIECE + 5, LONG = (1024 + 32 + 3) * PIECE, ITEMS = BEFORE + LONG + 2 * PIECE };
  int32_t offsets[] = {0, BEFORE, BEFORE + LONG, ITEMS};
  uint8_t *heads = calloc(ITEMS, 1);
  heads[offsets[1]] = heads[offsets[2]] = 1;
  for (int by_heads = 0; by_heads < 2; by_heads++) {
    scenario s = scenario_create((recipe){REDUCE, TIER_SUM, TIER_F64, TIER_F64, .length = ITEMS}, r);
    for (int i = 0; i < ITEMS; i++) ((double *)s.call.in.data)[i] = random_f64(r) / 3;
    if (by_heads) s.call.options.heads = tier_vector(heads, ITEMS);
    if (!by_heads) s.call.options.offsets = tier_vector(offsets, COUNT_OF(offsets));
    check(&s, COUNT_OF(offsets) - 1, r);
  }
  free(heads);
}

TEST(scanned_rows_of_whole_chunks) {
  static const tier_type types[] = {TIER_I8, TIER_U8, TIER_I16, TIER_U16, TIER_F16, TIER_BF16, TIER_F16, TIER_BF16};
  for (int left = trials(360); left > 0; left--) {
    tier_type type = RANDOM_PICK(r, types);
    int64_t chunks = one_in(r, 2) ? 1 << random_below(r, 10) : 1 + random_length(r, 511);
    int64_t length = chunks * 16 / size_of(type), rows = 1 + random_below(r, 3 + 300 / chunks);
    scenario s = plain_call(SCAN, type, rows * length, r);
    s.call.options.segment_length = length;
    check(&s, rows, r);
  }
}

TEST(columns_in_whole_panels) {
  static const tier_type types[] = {TIER_F16, TIER_BF16, TIER_F32, TIER_F32, TIER_I32};
  for (int left = trials(360); left > 0; left--) {
    int64_t rows = one_in(r, 2) ? 8 << random_below(r, 8) : 2 + random_length(r, 1000);
    const int64_t shape[] = {1 + random_below(r, 2), rows, 4 + 4 * random_length(r, 2000 / rows)};
    scenario s = plain_call(one_in(r, 2) ? SCAN : REDUCE, RANDOM_PICK(r, types), shape[0] * rows * shape[2], r);
    call *c = &s.call;
    c->in = tier_typed_strided(c->in.type, c->in.data, 3, shape, NULL);
    if (c->verb == SCAN) c->out = tier_typed_strided(c->out.type, c->out.data, 3, shape, NULL);
    c->options.axes = TIER_AXIS(1);
    check(&s, shape[0] * shape[2], r);
  }
}

/* A block of the survey checks 1024 offsets. Each refusal must also leave the next call unharmed. */
TEST(the_first_of_two_bad_offsets_is_named_wherever_it_is) {
  enum { SEGMENTS = 2100, EACH = 2 };
  static const int places[] = {1, 127, 128, 1023, 1024, 1025, 2048, SEGMENTS - 1};
  static float in[SEGMENTS * EACH], out[SEGMENTS];
  static int32_t offsets[SEGMENTS + 1];
  for (int i = 0; i < SEGMENTS * EACH; i++) in[i] = random_f32(r);
  for (int s = 0; s <= SEGMENTS; s++) offsets[s] = s * EACH;
  call c = {REDUCE, TIER_SUM, tier_vector(in, COUNT_OF(in)), tier_vector(out, SEGMENTS), .options = {0}};
  c.options.offsets = tier_vector(offsets, SEGMENTS + 1);
  for (int i = 0; i < COUNT_OF(places); i++) {
    const int bad = places[i];
    offsets[bad] = i % 2 ? INT32_MIN : offsets[bad - 1] - 1;
    offsets[SEGMENTS] = COUNT_OF(in) + 1;
    memset(out, 0, sizeof out);
    assert_int_equal(run_plainly(tested.handle, &c, r), TIER_ERROR_ARGUMENT);
    char index[16];
    snprintf(index, sizeof index, "%d", bad);
    assert_true(error_names(index));
    for (int s = 0; s < SEGMENTS; s++) assert_true(out[s] == 0);
    offsets[bad] = bad * EACH;
    offsets[SEGMENTS] = COUNT_OF(in);
    assert_true(agrees(&c, r));
  }
}
