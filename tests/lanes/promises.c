/* What docs/order.md promises, of the warp and block calls: its golden values, that trailing zeros change nothing,
 * and that a running sum of non-negative items never steps down. */
#include <math.h>

#include "harness.h"

#include <tierfold/block.h>

#include "support/golden.h"

typedef enum { WARP, WARP_RANGE, BLOCK, BLOCK_ITEMS, BLOCK_TILES, BLOCK_RANGE, FORMS } form;
enum { THREADS = 96, MOST_COUNT = 12, LONGEST = THREADS * MOST_COUNT };

typedef struct {
  form form;
  int64_t length;
  const void *in;
  void *scan, *sum;
} job;

/* For the forms that hold items in threads, the arrays are LONGEST items long. */
TIER_KERNEL(sums_f32, job, args, THREADS) {
  const float *in = args->in;
  float *scan = args->scan, sum = 0;
  int length = (int)args->length, rank = tier_thread_rank();
  tier_block block = tier_block_first(tier_this_block(), length);
  ptrdiff_t first = (ptrdiff_t)rank * MOST_COUNT;
  if (args->form <= WARP_RANGE && rank >= tier_wave_size()) return;
  switch (args->form) {
  case WARP:
    scan[rank] = tier_warp_scan_sum_f32(tier_group_first(tier_wave(), length), in[rank]).inclusive;
    sum = tier_warp_reduce_sum_f32(tier_group_first(tier_wave(), length), in[rank]);
    break;
  case WARP_RANGE:
    tier_warp_scan_range_sum_f32(tier_wave(), in, length, scan);
    sum = tier_warp_reduce_range_sum_f32(tier_wave(), in, length);
    break;
  case BLOCK:
    scan[rank] = tier_block_scan_sum_f32(block, in[rank]).inclusive;
    sum = tier_block_reduce_sum_f32(block, in[rank]);
    break;
  case BLOCK_ITEMS: sum = tier_block_scan_items_sum_f32(block, in + first, MOST_COUNT, NULL, scan + first, NULL); break;
  case BLOCK_TILES: {
    TIER_SHARED(tier_carry_sum_f32, carry, 1);
    tier_carry_start_sum_f32(block, carry, NULL);
    for (int done = 0; done < length; done += THREADS) {
      tier_block tile = tier_block_first(block, length - done);
      sum = tier_block_scan_tile_sum_f32(tile, carry, in + done + rank, 1, scan + done + rank, NULL);
    }
    break;
  }
  default:
    tier_block_scan_range_sum_f32(block, in, length, scan);
    sum = tier_block_reduce_range_sum_f32(block, in, length);
  }
  if (rank == 0) *(float *)args->sum = sum;
}

TIER_KERNEL(sums_f64, job, args, THREADS) {
  tier_warp_scan_range_sum_f64(tier_warp_group(32), args->in, args->length, args->scan);
  double sum = tier_warp_reduce_range_sum_f64(tier_warp_group(32), args->in, args->length);
  if (tier_lane() == 0) *(double *)args->sum = sum;
}

/* f32 by a block, and f64 by a warp. */
static bool by_ranges(tier_array in, tier_array scan, tier_array sum) {
  job args = {BLOCK_RANGE, in.length, in.data, scan.data, sum.data};
  if (in.type == TIER_F32)
    launch(TIER_KERNEL_ADDRESS(sums_f32), 1, THREADS, &args);
  else
    launch(TIER_KERNEL_ADDRESS(sums_f64), 1, 32, &args);
  return true;
}

TEST(the_golden_values) { assert_true(gives_golden_values(by_ranges)); }

TEST(zeros_change_nothing_and_a_sum_never_steps_down) {
  static float in[LONGEST], scan[LONGEST], padded[LONGEST];
  const int longest[FORMS] = {32, LONGEST, THREADS, LONGEST, LONGEST, LONGEST};
  rng random = {SEED};
  for (int round = 0; round < 40 * FORMS; round++) {
    form now = (form)(round % FORMS);
    int length = 1 + (int)random_below(&random, longest[now] - 1);
    for (int i = 0; i < LONGEST; i++) in[i] = i >= length || one_in(&random, 3) ? 0 : fabsf(random_f32(&random)) / 3;
    float sum, padded_sum;
    launch(TIER_KERNEL_ADDRESS(sums_f32), 1, THREADS, &(job){now, length, in, scan, &sum});
    launch(TIER_KERNEL_ADDRESS(sums_f32), 1, THREADS, &(job){now, longest[now], in, padded, &padded_sum});
    assert_true(sum == padded_sum && sum == scan[length - 1]);
    assert_memory_equal(scan, padded, length * sizeof *scan);
    for (int i = 1; i < longest[now]; i++)
      if (in[i] == 0 ? padded[i] != padded[i - 1] : padded[i] < padded[i - 1])
        fail_msg("round %d: item %d takes the sum from %a to %a", round, i, padded[i - 1], padded[i]);
  }
}

int main(int argc, char **argv) {
  launch_start(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_golden_values),
                                     cmocka_unit_test(zeros_change_nothing_and_a_sum_never_steps_down)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
