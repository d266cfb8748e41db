/* The executor reports each misuse with its block, its threads and its source line, and then works again. */
#include <fnmatch.h>

#include "harness.h"

#include <tierfold/block.h>

static int wave_size;

typedef struct {
  uint64_t *words;
} fault_args;

/* Marks the line that the report must name. */
static int marked_line;
#define MARKED(call) (marked_line = __LINE__, (void)(call))

/* In `pattern`, @ stands for the marked line's place, and * for any text. */
static void assert_fault(const void *kernel, int blocks, int threads, const char *pattern) {
  for (uint64_t seed = 0; seed < 3; seed++) {
    uint64_t words[2] = {0};
    fault_args args = {words};
    tier_lockstep_config config = {.grid = {blocks}, .block = {threads}, .wave_size = wave_size, .seed = seed};
    assert_int_equal(tier_lockstep_launch(kernel, &args, &config), TIER_ERROR_DEVICE);
    char expected[1024];
    int before = (int)strcspn(pattern, "@");
    assert_true(pattern[before]);
    snprintf(expected, sizeof expected, "lockstep: %.*s*faults.c:%d%s", before, pattern, marked_line,
             pattern + before + 1);
    if (fnmatch(expected, tier_last_error(), 0) != 0)
      fail_msg("seed %d\nexpected: %s\n   found: %s", (int)seed, expected, tier_last_error());
  }
}

TIER_KERNEL(rest_return_early, fault_args, args, 256) {
  int i = tier_block_index(TIER_X) * 256 + tier_thread_index(TIER_X);
  if (i >= 1000) return;
  MARKED(tier_block_reduce_sum_i32(tier_this_block(), i));
}

TIER_KERNEL(odd_lanes_skip, fault_args, args, 128) {
  if (tier_thread_rank() < wave_size || tier_lane() % 2 == 0) MARKED(tier_warp_scan_sum_f32(tier_warp_group(4), 1));
  tier_block_barrier();
}

TIER_KERNEL(two_barriers, fault_args, args, 128) {
  if (tier_thread_rank() < 70)
    MARKED(tier_block_barrier());
  else
    tier_block_barrier();
}

TIER_KERNEL(two_ballots, fault_args, args, 8) {
  if (tier_lane() < 3)
    MARKED(tier_ballot(0xff, 1));
  else
    tier_ballot(0xff, 0);
}

TEST(a_call_that_some_skip) {
  assert_fault(TIER_KERNEL_ADDRESS(rest_return_early), 4, 256,
               "block 3: threads 0-231 reached the block barrier at @, but threads 232-255 skipped it and returned");
  assert_fault(
      TIER_KERNEL_ADDRESS(odd_lanes_skip), 1, 2 * wave_size,
      "block 0, wave 1: lanes 0, 2 reached the shuffle at @, but lanes 1, 3 skipped it for the block barrier at *");
  assert_fault(TIER_KERNEL_ADDRESS(two_barriers), 1, 128,
               "block 0: threads 0-69 reached the block barrier at @, but threads 70-127 skipped it for the block *");
  assert_fault(TIER_KERNEL_ADDRESS(two_ballots), 1, 8,
               "block 0, wave 0: lanes 0-2 reached the ballot at @, but lanes 3-7 skipped it for the ballot at *");
}

TIER_KERNEL(reads_outside, fault_args, args, 8) {
  if (tier_lane() < 4) MARKED(tier_shuffle(0xf, 1.0F, tier_lane() + 1));
}

TIER_KERNEL(not_a_member, fault_args, args, 8) { MARKED(tier_wave_barrier(0x7f)); }

TIER_KERNEL(missing_lanes, fault_args, args, 8) { MARKED(tier_warp_reduce_sum_i32(tier_wave(), 1)); }

TEST(a_wrong_mask) {
  assert_fault(
      TIER_KERNEL_ADDRESS(reads_outside), 1, 8,
      "block 0, wave 0: lane 3 makes the shuffle at @ among lanes 0-3, and reads lane 4, which is outside the mask");
  assert_fault(TIER_KERNEL_ADDRESS(not_a_member), 1, 8,
               "block 0, wave 0: lane 7 makes the wave barrier at @ among lanes 0-6, but is not one of them");
  assert_fault(TIER_KERNEL_ADDRESS(missing_lanes), 1, 8,
               "*the shuffle at @ among lanes 0-*, but the wave has only lanes 0-7");
}

TIER_KERNEL(two_widths, fault_args, args, 8) {
  MARKED(tier_warp_reduce_sum_i32(tier_warp_group(tier_lane() == 1 ? 4 : 8), 1));
}

TIER_KERNEL(two_valids, fault_args, args, 8) {
  MARKED(tier_warp_reduce_sum_i32(tier_group_first(tier_warp_group(8), tier_lane() < 6 ? 5 : 8), 1));
}

TIER_KERNEL(two_block_valids, fault_args, args, 128) {
  MARKED(tier_block_scan_sum_i32(tier_block_first(tier_this_block(), tier_thread_rank() < 64 ? 100 : 90), 1));
}

TIER_KERNEL(broken_promise, fault_args, args, 128) { MARKED(tier_block_reduce_sum_i32(tier_block_of(128), 1)); }

TIER_KERNEL(too_wide, fault_args, args, 64) { MARKED(tier_warp_reduce_sum_i32(tier_warp_group(2 * wave_size), 1)); }

TIER_KERNEL(a_mebibyte, fault_args, args, 1) {
  marked_line = __LINE__ + 1;
  TIER_SHARED(char, bytes, 1 << 20);
  bytes[0] = 0;
}

TEST(more_than_a_card_has) {
  assert_fault(TIER_KERNEL_ADDRESS(a_mebibyte), 1, 1, "bytes at @ brings a block's shared memory to 1048576 bytes*");
  assert_fault(TIER_KERNEL_ADDRESS(too_wide), 1, 64, "*at @: the width of a group must be from 1 to the wave size");
}

TEST(members_that_disagree) {
  assert_fault(TIER_KERNEL_ADDRESS(two_widths), 1, 8,
               "*lanes 0, 2-7 reached the shuffle at @, but lane 1 disagreed on the width or mask, with lanes 0-3 "
               "against lanes 0-7");
  assert_fault(TIER_KERNEL_ADDRESS(two_valids), 1, 8,
               "*lanes 0-5 reached the shuffle at @, but lanes 6-7 disagreed on valid, with 8 against 5");
  assert_fault(TIER_KERNEL_ADDRESS(two_block_valids), 1, 128,
               "block 0: threads 0-63 reached the block barrier at @, but threads 64-127 disagreed on valid, with 90 "
               "against 100");
  assert_fault(TIER_KERNEL_ADDRESS(broken_promise), 1, 96,
               "*at @: tier_block_of() was promised another shape of block");
}

TIER_KERNEL(grid_barrier, fault_args, args, 128) {
  if (tier_thread_rank() == 0) {
    tier_atomic_add_u64(args->words, 1);
    while (tier_load_relaxed(args->words) < (uint64_t)tier_grid_size(TIER_X)) MARKED(tier_pause());
  }
  tier_block_barrier();
}

TIER_KERNEL(waits_through_barriers, fault_args, args, 128) {
  while (!args->words[0]) {
    if (tier_thread_rank() == 1) MARKED(tier_pause());
    tier_ballot(tier_all_lanes(), 1);
    tier_block_barrier();
  }
}

TIER_KERNEL(spins_without_a_pause, fault_args, args, 2) {
  while (tier_atomic_cas_u64(args->words, 0, 1) != 0) continue;
}

TEST(a_deadlock) {
  assert_fault(TIER_KERNEL_ADDRESS(grid_barrier), 9, 128,
               "deadlock, with 5 of 9 blocks not started; block ?: thread 0 kept waiting at @; block *");
  assert_fault(TIER_KERNEL_ADDRESS(waits_through_barriers), 2, 128,
               "deadlock, with 0 of 2 blocks not started; block ?: thread 1 kept waiting at @; block *");

  uint64_t word = 0;
  fault_args args = {&word};
  tier_lockstep_config config = {.block = {2}, .wave_size = wave_size};
  assert_int_equal(tier_lockstep_launch(TIER_KERNEL_ADDRESS(spins_without_a_pause), &args, &config), TIER_ERROR_DEVICE);
  assert_non_null(strstr(tier_last_error(), "thread 1 kept waiting at an atomic"));

  /* With room for all of its blocks the first kernel is sound, on stacks that the faults left in disorder. */
  word = 0;
  config = (tier_lockstep_config){.grid = {9}, .block = {128}, .wave_size = wave_size, .resident_blocks = 9, .seed = 1};
  assert_int_equal(tier_lockstep_launch(TIER_KERNEL_ADDRESS(grid_barrier), &args, &config), TIER_OK);
  assert_int_equal(word, 9);
}

int main(int argc, char **argv) {
  wave_size = launch_start(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_call_that_some_skip), cmocka_unit_test(a_wrong_mask),
                                     cmocka_unit_test(members_that_disagree), cmocka_unit_test(a_deadlock),
                                     cmocka_unit_test(more_than_a_card_has)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
