/* The tags on a GPU's published totals come round again after 2^32 launches. No stale one may then be taken for new. */
#include "gpu/device.h"

#include "suite.h"

enum { TILE = TIER_SHORT_TILE_BYTES / sizeof(float), MOST_TILES = 40 };

static void scan_tiles(int64_t tiles, rng *r) {
  static alignas(TIER_CHUNK) float items[MOST_TILES * TILE];
  static float expected[MOST_TILES * TILE];
  for (int64_t i = 0; i < tiles * TILE; i++) items[i] = random_f32(r);
  tier_array in = tier_vector(items, tiles * TILE);
  assert_true(succeeded(tier_scan(NULL, TIER_SUM, in, tier_vector(expected, in.length), NULL)));
  assert_true(succeeded(tier_scan(tested.handle, TIER_SUM, in, in, NULL)));
  assert_memory_equal(items, expected, (size_t)in.length * sizeof *items);
}

static const tier_scratch *scratch(void) {
  if (!tested.is_lockstep) skip_because("only the executor's scratch is in host memory");
  return ((const tier_gpu *)tested.handle)->scratches;
}

static uint64_t *ticket(void) { return &((tier_gpu_control *)scratch()->control->address)->ticket; }

TEST(the_epoch_whose_tag_is_that_of_new_scratch_is_passed_over) {
  scan_tiles(2, r);
  *ticket() = (uint64_t)(UINT32_MAX - 1) << 32;
  scan_tiles(2, r);
  assert_int_equal(*ticket() >> 32, 1);
  scan_tiles(MOST_TILES, r);
}

TEST(each_launch_retags_one_unused_word) {
  scan_tiles(MOST_TILES, r);
  const uint64_t *totals = scratch()->totals->address;
  const uint64_t length = scratch()->totals->size / sizeof *totals;
  const uint64_t unused = MOST_TILES - 2;
  const uint64_t epoch = 5 * length + unused;
  *ticket() = epoch << 32;
  scan_tiles(2, r);
  assert_int_equal(totals[unused] >> 32, epoch);
}
