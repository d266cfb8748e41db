/* The executor's promises about grids, schedules, shared memory and its host. */
#include <fenv.h>
#include <math.h>
#include <pthread.h>

#include "harness.h"

#include <tierfold/block.h>

typedef struct {
  int32_t *cells;
  int32_t *counter;
} cell_args;

static void must_launch(const void *kernel, cell_args args, tier_lockstep_config config) {
  if (tier_lockstep_launch(kernel, &args, &config) != TIER_OK)
    fail_msg("seed %d: %s", (int)config.seed, tier_last_error());
}

TIER_KERNEL(take_tickets, cell_args, args, 1024) {
  int block = 0;
  for (int axis = TIER_Z; axis >= TIER_X; axis--) block = block * tier_grid_size(axis) + tier_block_index(axis);
  if (tier_lane() != tier_thread_rank() % tier_wave_size()) return;
  args->cells[block * tier_block_threads() + tier_thread_rank()] += 1 + tier_atomic_add_i32(args->counter, 1);
}

enum { TICKETS = 3 * 2 * 4 * 5 * 3 * 7 };

static void draw_tickets(int32_t *tickets, uint64_t seed, int wave_size) {
  int32_t counter = 0;
  memset(tickets, 0, TICKETS * sizeof *tickets);
  tier_lockstep_config config = {.grid = {3, 2, 4}, .block = {5, 3, 7}, .wave_size = wave_size, .seed = seed};
  must_launch(TIER_KERNEL_ADDRESS(take_tickets), (cell_args){tickets, &counter}, config);
  assert_int_equal(counter, TICKETS);
  for (int i = 0; i < TICKETS; i++) assert_in_range(tickets[i], 1, TICKETS);
}

TEST(each_thread_runs_once_in_an_order_that_the_seed_sets) {
  static int32_t first[TICKETS], again[TICKETS];
  for (int wave_size = 32; wave_size <= 64; wave_size += 32) {
    draw_tickets(first, 0, wave_size);
    for (int i = 0; i < 4 * 105; i++) assert_int_equal(first[i], i + 1);
    for (uint64_t seed = 1; seed < 6; seed++) {
      draw_tickets(again, seed, wave_size);
      assert_memory_not_equal(first, again, sizeof first);
      draw_tickets(first, seed, wave_size);
      assert_memory_equal(first, again, sizeof first);
    }
  }
}

/* Each thread reads what an earlier one wrote, with no barrier: right in index order, and only by luck. */
TIER_KERNEL(racy, cell_args, args, 64) {
  TIER_SHARED(int32_t, slots, 64);
  int rank = tier_thread_rank(), distance = *args->counter;
  slots[rank] = rank;
  if (rank >= distance && slots[rank - distance] != rank - distance) args->cells[0]++;
}

TEST(a_seed_exposes_races_between_lanes_and_between_waves) {
  for (int32_t distance = 1; distance <= 32; distance += 31) {
    int32_t wrong = 0;
    for (uint64_t seed = 0; seed < 10; seed++) {
      must_launch(TIER_KERNEL_ADDRESS(racy), (cell_args){&wrong, &distance},
                  (tier_lockstep_config){.block = {distance == 1 ? 32 : 64}, .seed = seed});
      if (seed == 0) assert_int_equal(wrong, 0);
    }
    assert_int_not_equal(wrong, 0);
  }
}

typedef struct {
  alignas(128) float value;
} aligned_float;

TIER_KERNEL(own_memory, cell_args, args, 64) {
  TIER_SHARED(aligned_float, slot, 1);
  bool fresh = isnan(slot->value) && (uintptr_t)slot % 128 == 0;
  tier_block_barrier();
  if (tier_thread_rank() == 0) slot->value = (float)tier_block_index(TIER_X);
  tier_block_barrier();
  tier_pause();
  if (fresh && slot->value == (float)tier_block_index(TIER_X)) tier_atomic_add_i32(args->counter, 1);
}

TEST(shared_memory_is_private_aligned_and_poisoned) {
  int32_t right = 0;
  must_launch(TIER_KERNEL_ADDRESS(own_memory), (cell_args){NULL, &right},
              (tier_lockstep_config){.grid = {20}, .block = {64}, .seed = 3});
  assert_int_equal(right, 20 * 64);
}

/* The first wave waits for the second, which shuffles for longer than a deadlock takes to call. */
TIER_KERNEL(slow_producer, cell_args, args, 64) {
  if (tier_thread_rank() >= 32) {
    int x = tier_lane();
    for (int round = 0; round < 20000; round++) x = tier_shuffle(tier_all_lanes(), x, (tier_lane() + 3) % 32);
    tier_atomic_add_i32(args->counter, x);
  }
  while (tier_atomic_add_i32(args->counter, 0) < 31 * 32 / 2) tier_pause();
}

TEST(a_long_wait_is_no_deadlock) {
  for (uint64_t seed = 0; seed < 2; seed++) {
    int32_t sum = 0;
    must_launch(TIER_KERNEL_ADDRESS(slow_producer), (cell_args){NULL, &sum},
                (tier_lockstep_config){.block = {64}, .seed = seed});
    assert_int_equal(sum, 31 * 32 / 2);
  }
}

TIER_KERNEL(rounds_a_sum, cell_args, args, 1) {
  volatile float tiny = 0x1p-30F;
  args->cells[0] = 1 + tiny == 1;
}

TEST(kernels_run_in_the_default_float_mode) {
  int32_t nearest = 0;
  cell_args args = {&nearest, NULL};
  fesetround(FE_UPWARD);
  tier_status status = tier_lockstep_launch(TIER_KERNEL_ADDRESS(rounds_a_sum), &args, &(tier_lockstep_config){0});
  volatile float tiny = 0x1p-30F, after = 1 + tiny;
  fesetround(FE_TONEAREST);
  assert_int_equal(status, TIER_OK);
  assert_true(nearest);
  assert_true(after > 1);
}

TIER_KERNEL(block_sums, cell_args, args, 128) {
  int32_t sum = tier_block_reduce_sum_i32(tier_this_block(), tier_thread_rank());
  if (tier_thread_rank() == 5) tier_atomic_add_i32(args->counter, sum);
}

static void *launch_often(void *counter) {
  cell_args args = {NULL, counter};
  for (uint64_t seed = 0; seed < 100; seed++)
    tier_lockstep_launch(TIER_KERNEL_ADDRESS(block_sums), &args,
                         &(tier_lockstep_config){.grid = {3}, .block = {100}, .seed = seed});
  return NULL;
}

TEST(several_host_threads_launch_at_once) {
  int32_t counter = 0;
  pthread_t threads[4];
  for (int i = 0; i < COUNT_OF(threads); i++)
    assert_int_equal(pthread_create(&threads[i], NULL, launch_often, &counter), 0);
  for (int i = 0; i < COUNT_OF(threads); i++) assert_int_equal(pthread_join(threads[i], NULL), 0);
  assert_int_equal(counter, 4 * 100 * 3 * 4950);
}

TIER_KERNEL(launches_another, cell_args, args, 1) {
  *args->counter = tier_lockstep_launch(TIER_KERNEL_ADDRESS(block_sums), args, &(tier_lockstep_config){0});
}

TEST(bad_launches_are_refused) {
  const struct {
    tier_lockstep_config config;
    const char *named;
  } bad[] = {{{.grid = {-1}}, "config.grid[0]"},           {{.grid = {1, 1, 65536}}, "config.grid[2]"},
             {{.block = {1025}}, "config.block"},          {{.block = {64, INT32_MAX, 4}}, "config.block"},
             {{.block = {1, -1}}, "config.block"},         {{.wave_size = 16}, "config.wave_size"},
             {{.resident_blocks = 17}, "resident_blocks"}, {{.reserved = {0, 0, 0, 1}}, "config.reserved"}};
  int32_t counter = 0;
  cell_args args = {NULL, &counter};
  const void *kernel = TIER_KERNEL_ADDRESS(block_sums);
  for (int i = 0; i < COUNT_OF(bad); i++) {
    assert_int_equal(tier_lockstep_launch(kernel, &args, &bad[i].config), TIER_ERROR_ARGUMENT);
    assert_non_null(strstr(tier_last_error(), bad[i].named));
  }
  assert_int_equal(tier_lockstep_launch(NULL, &args, &(tier_lockstep_config){0}), TIER_ERROR_ARGUMENT);
  assert_int_equal(tier_lockstep_launch(kernel, &args, NULL), TIER_ERROR_ARGUMENT);
  assert_int_equal(tier_lockstep_launch(kernel, &args, &(tier_lockstep_config){.block = {129}}), TIER_ERROR_DEVICE);
  assert_non_null(strstr(tier_last_error(), "larger than the kernel allows"));
  assert_int_equal(counter, 0);
  must_launch(TIER_KERNEL_ADDRESS(launches_another), args, (tier_lockstep_config){0});
  assert_int_equal(counter, TIER_ERROR_ARGUMENT);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_thread_runs_once_in_an_order_that_the_seed_sets),
                                     cmocka_unit_test(a_seed_exposes_races_between_lanes_and_between_waves),
                                     cmocka_unit_test(shared_memory_is_private_aligned_and_poisoned),
                                     cmocka_unit_test(a_long_wait_is_no_deadlock),
                                     cmocka_unit_test(kernels_run_in_the_default_float_mode),
                                     cmocka_unit_test(several_host_threads_launch_at_once),
                                     cmocka_unit_test(bad_launches_are_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
