/* Holds the warp and block calls to the sequential definition. One source for the executor, CUDA and HIP. */
#include "subjects.h"

static const subject *const subjects[] = {&subject_interval, &subject_shape, &subject_sum_f32};
static int wave_size;

/* The arrays of one launch, and the case being checked. */
typedef struct {
  const subject *op;
  char *in, *init, *out;
  char description[160];
} trial;

static trial start_trial(const subject *op, int items) {
  trial test = {op, ALLOCATE(char, op->size *items), ALLOCATE(char, op->size *items),
                ALLOCATE(char, op->size *items *RESULTS), ""};
  return test;
}

static void end_trial(trial *test) {
  if (*bad_calls) fail_msg("the operator was called on padding, or on operands that do not touch (seed %d)", SEED);
  launch_free(test->in);
  launch_free(test->init);
  launch_free(test->out);
}

static char *item_at(const trial *test, char *array, int index) { return array + index * test->op->size; }

static void expect(const trial *test, int index, int which, const definition *state) {
  static const char *const names[] = {"inclusive prefix", "exclusive prefix", "aggregate", "reduce"};
  definition_item expected;
  test->op->finish(&expected, definition_prefix(state));
  if (memcmp(&expected, item_at(test, test->out, index * RESULTS + which), test->op->size) != 0)
    fail_msg("%s: wrong %s at item %d; %s (seed %d)", test->op->name, names[which], index, test->description, SEED);
}

/* The definition, with and without the initial value. */
static definition with_init, without_init;

static void start_definitions(const trial *test, const void *init) {
  definition_start(&with_init, test->op->size, test->op->combine, NULL, init);
  definition_start(&without_init, test->op->size, test->op->combine, NULL, NULL);
}

/* Checks `count` items from `first`, of which `valid` are operands. */
static void check_run(const trial *test, int first, int count, int valid, const definition *totals) {
  for (int i = first; i < first + count; i++) {
    expect(test, i, EXCLUSIVE, &with_init);
    if (i - first < valid) {
      definition_push(&with_init, item_at(test, test->in, i));
      definition_push(&without_init, item_at(test, test->in, i));
    }
    expect(test, i, INCLUSIVE, &with_init);
  }
  for (int i = first; i < first + count; i++) {
    expect(test, i, AGGREGATE, totals);
    expect(test, i, REDUCED, totals);
  }
}

/* ---- Warps ---- */

typedef struct {
  int lanes, size;
} expected_group;

/* The group that starts at a thread, worked out one lane at a time. */
static expected_group group_from(const warp_case *test, int thread, int threads) {
  int lane = thread % wave_size, width = within(test->width, 1, wave_size), first = lane - lane % width;
  int end = least(first + width, least(wave_size, threads - (thread - lane)));
  int operands_end = within(first + test->valid, first, end);
  for (int next = lane + 1; next < operands_end && test->split != NO_SPLIT; next++)
    if (test->flags >> (test->split == AT_HEADS ? next : next - 1) & 1) end = operands_end = next;
  expected_group group = {end - lane, operands_end - lane};
  return group;
}

static int list_warp_cases(warp_case *cases, uint64_t *random) {
  int count = 0;
  for (int width = 0; width <= wave_size + 1; width++) {
    for (int valid = -1; valid <= width + 1; valid++) {
      for (int split = NO_SPLIT; split <= AT_TAILS; split++) {
        uint64_t flags = ~(uint64_t)0;
        for (int thinning = random_below(random, 5); thinning > 0; thinning--) flags &= next_random(random);
        /* Every width meets both kinds of scan with all of its lanes valid. */
        bool has_init = valid >= width ? valid > width : random_below(random, 2);
        warp_case test = {width, valid, (split_kind)split, flags, has_init, random_below(random, 2) == 0};
        cases[count++] = test;
      }
    }
  }
  return count;
}

static void check_warps(const subject *op) {
  const int shape_of_block[3] = {wave_size / 2 + 3, 2, 1}, threads = wave_size + 6; /* a whole wave and a partial one */
  uint64_t random = SEED;
  warp_case *cases = ALLOCATE(warp_case, 3 * (wave_size + 4) * (wave_size + 4));
  int count = list_warp_cases(cases, &random);
  trial test = start_trial(op, count * threads);
  for (int at = 0; at < count * threads;) {
    expected_group group = group_from(&cases[at / threads], at % threads, threads);
    uint64_t init = next_random(&random);
    for (int rank = 0; rank < group.lanes; rank++, at++) {
      op->make(item_at(&test, test.in, at), rank, rank >= group.size, next_random(&random));
      op->make(item_at(&test, test.init, at), -1, false, init);
    }
  }

  case_args args = {cases, {ONE_ITEM, 0, 0, {0}, false}, test.in, test.init, test.out};
  launch_3d(op->warp_kernel, count, shape_of_block, &args);

  for (int at = 0; at < count * threads;) {
    const warp_case *now = &cases[at / threads];
    expected_group group = group_from(now, at % threads, threads);
    snprintf(test.description, sizeof test.description, "width %d, valid %d, split %d, flags %llx, from thread %d",
             now->width, now->valid, (int)now->split, (unsigned long long)now->flags, at % threads);
    start_definitions(&test, now->has_init ? item_at(&test, test.init, at) : NULL);
    check_run(&test, at, group.lanes, group.size, &without_init);
    at += group.lanes;
  }
  end_trial(&test);
  launch_free(cases);
}

TEST(every_width_and_valid_with_random_flags) {
  for (int i = 0; i < COUNT_OF(subjects); i++) check_warps(subjects[i]);
}

/* ---- Blocks ---- */

static void check_block(const subject *op, const int shape_of_block[3], block_case now, uint64_t *random) {
  int tile_items = shape_of_block[0] * shape_of_block[1] * shape_of_block[2] * now.count, position = 0;
  trial test = start_trial(op, now.tiles * tile_items);
  op->make(test.init, -1, false, next_random(random));
  for (int at = 0; at < now.tiles * tile_items; at++) {
    bool padding = at % tile_items >= now.valid[at / tile_items];
    op->make(item_at(&test, test.in, at), position, padding, next_random(random));
    position += !padding;
  }

  case_args args = {NULL, now, test.in, test.init, test.out};
  launch_3d(op->block_kernel, 1, shape_of_block, &args);

  start_definitions(&test, now.has_init ? test.init : NULL);
  for (int tile = 0; tile < now.tiles; tile++) {
    snprintf(test.description, sizeof test.description, "block %d x %d x %d, form %d, count %d, tile %d, valid %d",
             shape_of_block[0], shape_of_block[1], shape_of_block[2], (int)now.form, now.count, tile, now.valid[tile]);
    check_run(&test, tile * tile_items, tile_items, now.valid[tile], now.form == TILES ? &with_init : &without_init);
  }
  end_trial(&test);
}

static const int block_shapes[][3] = {{1, 1, 1}, {7, 1, 1},   {32, 1, 1},  {11, 3, 1},  {4, 4, 4},
                                      {5, 5, 4}, {128, 1, 1}, {96, 2, 1},  {16, 16, 1}, {257, 1, 1},
                                      {8, 8, 8}, {9, 9, 7},   {993, 1, 1}, {32, 8, 4}};

/* Mostly the counts at which the code changes course: none, all, too many, whole waves, whole threads. */
static int random_valid(uint64_t *random, int threads, int count) {
  int all = threads * count, any = random_below(random, all + 1);
  const int choices[] = {0, all, all, INT32_MAX, any, any, any - any % count, any - any % (wave_size * count)};
  return choices[random_below(random, COUNT_OF(choices))];
}

static void check_blocks(block_form form, const int *counts, int rounds) {
  uint64_t random = SEED;
  for (int s = 0; s < COUNT_OF(block_shapes); s++) {
    int threads = block_shapes[s][0] * block_shapes[s][1] * block_shapes[s][2];
    for (int round = 0; round < rounds; round++) {
      block_case now = {form, counts ? counts[round] : 1, form == TILES ? MAX_TILES : 1, {0}, false};
      for (int i = 0; i < COUNT_OF(subjects); i++) {
        now.has_init = random_below(&random, 2);
        for (int tile = 0; tile < now.tiles; tile++) {
          bool full = round == 0 || (form == TILES && round % 2 == 0 && tile < MAX_TILES - 1);
          now.valid[tile] = full ? INT32_MAX : random_valid(&random, threads, now.count);
        }
        check_block(subjects[i], block_shapes[s], now, &random);
      }
    }
  }
}

TEST(blocks_of_any_shape) { check_blocks(ONE_ITEM, NULL, 12); }

TEST(a_block_with_every_valid) {
  const int shape_of_block[3] = {3 * wave_size + 5, 1, 1};
  uint64_t random = SEED;
  for (int valid = -1; valid <= shape_of_block[0] + 1; valid++) {
    block_case now = {ONE_ITEM, 1, 1, {valid}, valid % 3 == 0};
    check_block(subjects[valid & 1], shape_of_block, now, &random);
  }
}

TEST(several_items_per_thread) {
  const int counts[] = {4, 1, 2, 3, 4, 8, 16, MAX_COUNT};
  check_blocks(ITEMS, counts, COUNT_OF(counts));
}

TEST(tiles_with_a_carry) {
  const int counts[] = {1, 1, 4, 2, 3};
  check_blocks(TILES, counts, COUNT_OF(counts));
}

int main(int argc, char **argv) {
  wave_size = launch_start(argc, argv);
  bad_calls = ALLOCATE(int, 1);
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_width_and_valid_with_random_flags),
                                     cmocka_unit_test(blocks_of_any_shape), cmocka_unit_test(a_block_with_every_valid),
                                     cmocka_unit_test(several_items_per_thread), cmocka_unit_test(tiles_with_a_carry)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
