/* Holds the warp and block calls to the sequential definition. One source for the executor, CUDA and HIP. */
#include "subjects.h"
#include "trial.h"

static const subject *const subjects[] = {&subject_interval, &subject_shape, &subject_sum_f32, AND_SPANS};

/* With a third argument, for slow builds, the largest blocks and most groups are left out. */
static bool few;

TEST(every_width_and_valid_with_random_flags) {
  for (int i = 0; i < COUNT_OF(subjects); i++) {
    check_warps(subjects[i], wave_size, few ? 9 : 1);
    check_warps(subjects[i], wave_size + 6, i == 0 && !few ? 1 : 9); /* a whole wave and a partial one */
  }
}

/* ---- Blocks ---- */

static void check_block(const subject *op, const int shape_of_block[3], block_case now, rng *random) {
  int tile_items = shape_of_block[0] * shape_of_block[1] * shape_of_block[2] * now.count, position = 0;
  trial test = start_trial(op, now.tiles * tile_items);
  op->make(test.init, -1, false, random_bits(random));
  for (int at = 0; at < now.tiles * tile_items; at++) {
    bool padding = at % tile_items >= now.valid[at / tile_items];
    op->make(item_at(&test, test.in, at), position, padding, random_bits(random));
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
static int random_valid(rng *random, int threads, int count) {
  int all = threads * count, any = (int)random_below(random, all + 1);
  const int choices[] = {0, all, all, INT32_MAX, any, any, any - any % count, any - any % (wave_size * count)};
  return RANDOM_PICK(random, choices);
}

static void check_blocks(block_form form, const int *counts, int rounds) {
  rng random = {SEED};
  for (int s = 0; s < COUNT_OF(block_shapes); s++) {
    int threads = block_shapes[s][0] * block_shapes[s][1] * block_shapes[s][2];
    for (int round = 0; round < rounds; round++) {
      if (threads * (counts ? counts[round] : 1) > (few ? 600 : 5000)) continue;
      block_case now = {form, counts ? counts[round] : 1, form == TILES ? MAX_TILES : 1, {0}, false};
      for (int i = 0; i < COUNT_OF(subjects); i++) {
        now.has_init = one_in(&random, 2);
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
  rng random = {SEED};
  for (int valid = -1; valid <= shape_of_block[0] + 1; valid++) {
    block_case now = {ONE_ITEM, 1, 1, {valid}, valid % 3 == 0};
    check_block(subjects[valid & 1], shape_of_block, now, &random);
  }
}

TEST(several_items_per_thread) {
  const int counts[] = {4, 1, 2, 3, 12, 8, 16, 19, MAX_COUNT};
  check_blocks(ITEMS, counts, COUNT_OF(counts));
}

TEST(tiles_with_a_carry) {
  const int counts[] = {1, 1, 4, 2, 3};
  check_blocks(TILES, counts, COUNT_OF(counts));
}

int main(int argc, char **argv) {
  wave_size = launch_start(argc, argv);
  few = argc > 3;
  bad_calls = ALLOCATE(int, 1);
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_width_and_valid_with_random_flags),
                                     cmocka_unit_test(blocks_of_any_shape), cmocka_unit_test(a_block_with_every_valid),
                                     cmocka_unit_test(several_items_per_thread), cmocka_unit_test(tiles_with_a_carry)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
