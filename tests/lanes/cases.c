/* Small inputs with known answers, most of them faults that other libraries have had. For any platform. */
#include <math.h>

#include "harness.h"

#include <tierfold/block.h>

/* Each thread writes up to this many numbers. */
enum { SLOTS = 10, MOST_THREADS = 256 };

typedef struct {
  double (*out)[SLOTS];
  const float *in;
  int count;
} io;

static io run(const void *kernel, int threads, const float *in, int count) {
  static double(*out)[SLOTS];
  if (!out) out = (double(*)[SLOTS])launch_allocate(MOST_THREADS * sizeof *out);
  float *copy = ALLOCATE(float, count + 1);
  for (int i = 0; i < count; i++) copy[i] = in[i];
  memset(out, 0xee, MOST_THREADS * sizeof *out);
  io args = {out, copy, count};
  launch(kernel, 1, threads, &args);
  launch_free(copy);
  return args;
}

static void assert_same(double found, double expected) {
  if (tier_bits_f64(found) != tier_bits_f64(expected)) fail_msg("found %a, expected %a", found, expected);
}

TIER_DEVICE int nonzero_sum(int a, int b) { return a && b ? a + b : -1000; }

#define TIER_NAME nonzero
#define TIER_TYPE int
#define TIER_COMBINE nonzero_sum
#include <tierfold/collectives.h>

static int wave_size;

TIER_KERNEL(all_ones, io, args, 64) {
  double *out = args->out[tier_lane()];
  out[0] = tier_warp_reduce_sum_i32(tier_warp_group(7), 1);
  out[1] = tier_warp_reduce_sum_f32(tier_warp_group(1), 1);
  out[2] = tier_warp_scan_nonzero(tier_group_first(tier_wave(), 21), tier_lane() < 21).inclusive;
}

TEST(odd_widths_and_idle_lanes) {
  io result = run(TIER_KERNEL_ADDRESS(all_ones), wave_size, NULL, 0);
  for (int lane = 0; lane < wave_size; lane++) {
    assert_same(result.out[lane][0], lane < wave_size / 7 * 7 ? 7 : wave_size % 7);
    assert_same(result.out[lane][1], 1);
    assert_same(result.out[lane][2], least(lane + 1, 21));
  }
}

TIER_KERNEL(one_to_four, io, args, 4) {
  int lane = tier_lane(), x = lane + 1;
  double *out = args->out[lane];
  out[0] = tier_warp_reduce_sum_i32(tier_group_split_at_heads(tier_warp_group(2), 0), x);
  out[1] = tier_warp_reduce_sum_i32(tier_group_split_at_heads(tier_warp_group(4), lane == 2 ? INT64_MIN : 0), x);
  out[2] = tier_warp_reduce_sum_i32(tier_group_split_at_tails(tier_warp_group(4), lane == 1 ? 0.5 : 0), x);
  tier_scan_i32 scan = tier_warp_scan_from_sum_i32(tier_warp_group(3), x, 10);
  out[3] = scan.exclusive;
  out[4] = scan.inclusive;
  out[5] = scan.aggregate;
  out[6] = tier_warp_reduce_sum_i32(
      tier_group_split_at_heads(tier_group_split_at_heads(tier_warp_group(4), lane == 1), lane == 3), x);
}

TEST(flags_and_an_initial_value) {
  const int expected[][7] = {
      {3, 3, 3, 10, 11, 6, 1}, {3, 3, 3, 11, 13, 6, 5}, {7, 7, 7, 13, 16, 6, 5}, {7, 7, 7, 10, 14, 4, 4}};
  io result = run(TIER_KERNEL_ADDRESS(one_to_four), 4, NULL, 0);
  for (int lane = 0; lane < 4; lane++)
    for (int i = 0; i < 7; i++) assert_same(result.out[lane][i], expected[lane][i]);
}

TIER_KERNEL(nothing_valid, io, args, 1) {
  tier_group none = tier_group_first(tier_warp_group(1), 0);
  double *out = args->out[0];
  out[0] = tier_warp_reduce_sum_f32(none, 5);
  out[1] = tier_warp_reduce_prod_f64(none, 5);
  out[2] = tier_warp_reduce_min_f32(none, 5);
  out[3] = tier_warp_reduce_max_f64(none, 5);
  out[4] = tier_warp_reduce_min_u32(none, 5);
  out[5] = (double)tier_warp_reduce_max_i64(none, 5);
  out[6] = tier_warp_reduce_and_i32(none, 5);
  out[7] = (double)tier_warp_reduce_or_u64(none, 5);
  out[8] = tier_warp_scan_sum_f32(tier_warp_group(1), -0.0F).exclusive;
  out[9] = tier_warp_scan_sum_f32(tier_warp_group(1), -0.0F).inclusive;
}

TEST(results_without_an_operand) {
  const double expected[] = {0, 1, INFINITY, -INFINITY, UINT32_MAX, -0x1p63, -1, 0, 0.0, -0.0};
  io result = run(TIER_KERNEL_ADDRESS(nothing_valid), 1, NULL, 0);
  for (int i = 0; i < COUNT_OF(expected); i++) assert_same(result.out[0][i], expected[i]);
}

#if defined(TIER_PLATFORM_LOCKSTEP) && defined(__x86_64__)
#define MAY_FUSE __attribute__((target("fma"), flatten))
#define CAN_RUN_FUSED __builtin_cpu_supports("fma")
#else
#define MAY_FUSE
#define CAN_RUN_FUSED true
#endif

MAY_FUSE TIER_DEVICE float sum_of_products(float a, float b) {
  return tier_warp_reduce_sum_f32(tier_warp_group(2), a * b);
}

TIER_KERNEL(products, io, args, 2) { args->out[tier_lane()][0] = sum_of_products(args->in[0], args->in[tier_lane()]); }

TEST(a_product_is_not_fused_into_the_sum) {
  if (!CAN_RUN_FUSED) {
    print_message("this processor has no fused multiply-add\n");
    skip();
  }
  /* The two products cancel exactly once they are rounded, and only then. */
  const float in[] = {1 + 0x1p-12F, -1 - 0x1p-12F};
  io result = run(TIER_KERNEL_ADDRESS(products), 2, in, 2);
  for (int lane = 0; lane < 2; lane++) assert_same(result.out[lane][0], 0);
}

typedef struct {
  float a, y;
} complex_number;

/* As under -march=native. */
#if defined(TIER_PLATFORM_LOCKSTEP) && defined(__x86_64__) && defined(__clang__)
#pragma clang attribute push(__attribute__((target("fma"))), apply_to = function)
#elif defined(TIER_PLATFORM_LOCKSTEP) && defined(__x86_64__)
#pragma GCC push_options
#pragma GCC target("fma")
#endif

TIER_DEVICE complex_number complex_of(float a, float y) {
  complex_number made = {a, y};
  return made;
}

// NOLINTBEGIN(bugprone-macro-parentheses): as users write it
#define TIER_NAME turns
#define TIER_TYPE complex_number
#define TIER_COMBINE(p, q) complex_of(p.a *q.a - p.y * q.y, p.a * q.y + p.y * q.a)
// NOLINTEND(bugprone-macro-parentheses)
#include <tierfold/collectives.h>

MAY_FUSE TIER_DEVICE void turn(const float *in, double *out) {
  tier_block block = tier_this_block();
  complex_number item = complex_of(in[block.rank], in[block.rank + 32]), pair[2];
  for (int i = 0; i < 2; i++) pair[i] = complex_of(in[(2 * block.rank + i) % 32], in[(2 * block.rank + i) % 32 + 32]);
  out[0] = tier_warp_reduce_turns(tier_warp_group(32), item).y;
  out[1] = tier_warp_scan_turns(tier_warp_group(32), item).aggregate.y;
  out[2] = tier_block_reduce_turns(block, item).y;
  out[3] = tier_block_reduce_items_turns(tier_block_first(block, 32), pair, 2).y;
}

#if defined(TIER_PLATFORM_LOCKSTEP) && defined(__x86_64__) && defined(__clang__)
#pragma clang attribute pop
#elif defined(TIER_PLATFORM_LOCKSTEP) && defined(__x86_64__)
#pragma GCC pop_options
#endif

TIER_KERNEL(complex_products, io, args, 32) { turn(args->in, args->out[tier_lane()]); }

TEST(a_float_operator_of_the_user_has_one_result) {
  if (!CAN_RUN_FUSED) {
    print_message("this processor has no fused multiply-add\n");
    skip();
  }
  float in[64];
  rng random = {SEED};
  for (int round = 0; round < 20; round++) {
    for (int i = 0; i < COUNT_OF(in); i++) in[i] = random_f32(&random);
    io result = run(TIER_KERNEL_ADDRESS(complex_products), 32, in, COUNT_OF(in));
    for (int i = 0; i < 32 * 4; i++) assert_same(result.out[i / 4][i % 4], result.out[0][0]);
#ifdef TIER_PLATFORM_LOCKSTEP
    for (int span = 1; span < 32; span *= 2) {
      for (float *p = in, *q = in + span; p < in + 32; p = q + span, q = p + span) {
        float real = tier_sum_f32(tier_prod_f32(p[0], q[0]), -tier_prod_f32(p[32], q[32]));
        p[32] = tier_sum_f32(tier_prod_f32(p[0], q[32]), tier_prod_f32(p[32], q[0]));
        p[0] = real;
      }
    }
    assert_same(result.out[0][0], in[32]);
#endif
  }
}

TIER_KERNEL(extremes, io, args, 70) {
  tier_block block = tier_this_block();
  float x = args->in[block.rank];
  double *out = args->out[block.rank];
  tier_indexed_f32 item = tier_with_index_f32(x, block.rank);
  out[0] = (double)tier_warp_reduce_argmax_f32(tier_warp_group(4), item).index;
  out[1] = (double)tier_warp_reduce_argmin_f32(tier_warp_group(4), item).index;
  out[2] = (double)tier_block_reduce_argmax_f32(block, item).index;
  out[3] = (double)tier_warp_scan_argmax_f32(tier_warp_group(4), item).exclusive.index;
  out[4] = tier_warp_reduce_nanmax_f32(tier_warp_group(4), x);
  out[5] = tier_block_reduce_nanmin_f64(block, x);
  out[6] = tier_warp_reduce_max_f32(tier_warp_group(4), x);
  out[7] = (double)tier_block_reduce_argmin_i32(block, tier_with_index_i32(block.rank % 3, 100 - block.rank)).index;
}

TEST(indices_and_extremes_that_skip_nan) {
  const float in[70] = {3, 7, 7, -1, -0.0F, 0, -0.0F, 0, 2, NAN, 9, NAN, NAN, NAN, NAN, NAN};
  const double expected[][8] = {{1, 3, 9, 1, 7, -1, 7, 31},
                                {4, 4, 9, 4, 0, -1, 0, 31},
                                {9, 9, 9, 9, 9, -1, NAN, 31},
                                {12, 12, 9, 12, NAN, -1, NAN, 31}};
  io result = run(TIER_KERNEL_ADDRESS(extremes), 70, in, 70);
  for (int group = 0; group < 4; group++)
    for (int i = 0; i < 8; i++) assert_same(result.out[4 * group + 3][i], expected[group][i]);
  assert_same(result.out[0][3], -1);
}

TIER_KERNEL(halves, io, args, 64) {
  float x = tier_thread_rank() ? 1 : 2048;
  double *out = args->out[tier_thread_rank()];
  out[0] = tier_widen_f16(tier_warp_reduce_sum_f16(tier_warp_group(8), tier_round_f16(x)));
  out[1] = tier_widen_bf16(tier_block_reduce_sum_bf16(tier_this_block(), tier_round_bf16(x)));
  out[2] = tier_widen_f16(tier_block_scan_reverse_sum_f16(tier_this_block(), tier_round_f16(x)).inclusive);
  out[3] = tier_widen_bf16(tier_warp_scan_max_bf16(tier_warp_group(8), tier_round_bf16(x)).exclusive);
}

/* In 16 bits, 2048 + 1 is 2048. */
TEST(halves_round_once) {
  const double expected[] = {2056, 2112, 2112, -INFINITY};
  io result = run(TIER_KERNEL_ADDRESS(halves), 64, NULL, 0);
  for (int i = 0; i < COUNT_OF(expected); i++) assert_same(result.out[0][i], expected[i]);
  assert_same(result.out[1][2], 63);
}

TIER_KERNEL(golden_sums, io, args, MOST_THREADS) {
  tier_block block = tier_this_block();
  double *out = args->out[block.rank];
  TIER_SHARED(tier_carry_sum_f32, carry, 1);
  tier_carry_start_sum_f32(block, carry, NULL);
  for (int done = 0; done < args->count; done += block.threads) {
    float x = done + block.rank < args->count ? args->in[done + block.rank] : NAN;
    out[2] = tier_block_reduce_tile_sum_f32(tier_block_first(block, args->count - done), carry, &x, 1);
  }
  out[0] = tier_warp_reduce_sum_f32(tier_warp_group(7), args->in[block.rank]);
  out[1] = tier_block_reduce_sum_f32(tier_block_first(block, 37), args->in[block.rank]);
}

/* The values of docs/order.md. */
TEST(a_warp_a_block_and_tiles_give_the_golden_sums) {
  static float in[4097];
  rng random = {0};
  for (int i = 0; i < COUNT_OF(in); i++) in[i] = random_f32(&random);
  const int sizes[] = {37, 100, 256};
  for (int i = 0; i < COUNT_OF(sizes); i++) {
    io result = run(TIER_KERNEL_ADDRESS(golden_sums), sizes[i], in, COUNT_OF(in));
    assert_same(result.out[6][0], tier_from_bits_f32(0xbf948ee3));
    assert_same(result.out[36][1], tier_from_bits_f32(0x4029446c));
    assert_same(result.out[36][2], tier_from_bits_f32(0xc265a148));
  }
}

typedef struct {
  uint8_t bytes[7];
} odd_sized;

TIER_KERNEL(broadcasts, io, args, 64) {
  odd_sized mine;
  for (int i = 0; i < 7; i++) mine.bytes[i] = (uint8_t)(tier_lane() + 10 * i);
  tier_group group = tier_warp_group(5);
  odd_sized theirs = tier_warp_broadcast(group, mine, group.lanes - 1);
  for (int i = 0; i < 7; i++) args->out[tier_lane()][i] = theirs.bytes[i];
  args->out[tier_lane()][7] = tier_warp_broadcast(group, tier_lane() / 3.0, group.rank / 2);
}

TEST(broadcast_of_any_type_from_any_lane) {
  io result = run(TIER_KERNEL_ADDRESS(broadcasts), wave_size, NULL, 0);
  for (int lane = 0; lane < wave_size; lane++) {
    int first = lane - lane % 5, source = first + lane % 5 / 2;
    for (int i = 0; i < 7; i++) assert_same(result.out[lane][i], least(first + 4, wave_size - 1) + 10 * i);
    assert_same(result.out[lane][7], source / 3.0);
  }
}

/* Block-shared, since a GPU's atomics on host memory depend on the bus. */
typedef struct {
  int64_t sum, least;
  uint64_t bits, most;
  int32_t swapped, most_signed;
  uint32_t least_unsigned;
} tally;

TIER_KERNEL(vocabulary, io, args, MOST_THREADS) {
  TIER_SHARED(tally, all, 1);
  int rank = tier_thread_rank();
  const tally start = {0, 0, 0, 0, 0, -1000, UINT32_MAX};
  if (rank == 0) *all = start;
  tier_block_barrier();
  tier_atomic_add_i64(&all->sum, -((int64_t)rank << 32));
  tier_atomic_min_i64(&all->least, 5 - rank);
  tier_atomic_or_u64(&all->bits, (uint64_t)1 << (rank % 10 + 40));
  tier_atomic_max_u64(&all->most, (uint64_t)rank << 57);
  tier_atomic_max_i32(&all->most_signed, 5 - rank);
  tier_atomic_min_u32(&all->least_unsigned, (uint32_t)(rank - 50));
  for (int32_t seen = 0, found; (found = tier_atomic_cas_i32(&all->swapped, seen, seen + 2)) != seen;) seen = found;
  tier_device_fence();
  tier_block_barrier();
  tier_mask members = tier_warp_group(8).members;
  tier_wave_barrier(members);
  const double found[] = {(double)all->sum,
                          (double)all->least,
                          (double)all->bits,
                          (double)all->most,
                          (double)all->most_signed,
                          (double)all->least_unsigned,
                          (double)all->swapped,
                          (double)tier_ballot(members, rank % 4 == 1),
                          (double)tier_grid_size(TIER_X)};
  for (int i = 0; i < COUNT_OF(found); i++) args->out[rank][i] = found[i];
}

TEST(atomics_and_votes) {
  const double expected[] = {-4950 * 0x1p32, -94, 1023 * 0x1p40, 99 * 0x1p57, 5, 0, 200, 0x2200, 1};
  io result = run(TIER_KERNEL_ADDRESS(vocabulary), 100, NULL, 0);
  for (int i = 0; i < COUNT_OF(expected); i++) assert_same(result.out[9][i], expected[i]);
}

int main(int argc, char **argv) {
  wave_size = launch_start(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(odd_widths_and_idle_lanes),
                                     cmocka_unit_test(flags_and_an_initial_value),
                                     cmocka_unit_test(results_without_an_operand),
                                     cmocka_unit_test(a_product_is_not_fused_into_the_sum),
                                     cmocka_unit_test(a_warp_a_block_and_tiles_give_the_golden_sums),
                                     cmocka_unit_test(broadcast_of_any_type_from_any_lane),
                                     cmocka_unit_test(atomics_and_votes),
                                     cmocka_unit_test(a_float_operator_of_the_user_has_one_result),
                                     cmocka_unit_test(indices_and_extremes_that_skip_nan),
                                     cmocka_unit_test(halves_round_once)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
