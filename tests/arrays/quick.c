/* The kernels that only long vectors reach, tried on shorter ones by hiding the kernels that would take those, and
 * the widening scan. */
#include "gpu/device.h"

#include "suite.h"

static const tier_platform *real_platform;

static const tier_quick_kernels *without_short_scan(tier_kernel_id id) {
  static tier_quick_kernels kernels;
  kernels = *real_platform->quick_kernels(id);
  kernels.short_scan = NULL;
  return &kernels;
}

static void check_long_scan(tier_op op, tier_type type, int64_t bytes, rng *r) {
  tier_gpu *gpu = (tier_gpu *)tested.handle;
  real_platform = gpu->platform;
  tier_platform hiding = *real_platform;
  hiding.quick_kernels = without_short_scan;
  scenario s = scenario_create((recipe){SCAN, op, type, type, .length = bytes / size_of(type)}, r);
  s.call.options.reverse = false;
  gpu->platform = &hiding;
  bool agreed = agrees(&s.call, r);
  gpu->platform = real_platform;
  scenario_destroy(&s);
  assert_true(agreed);
}

TEST(long_scans_of_every_type) {
  static const tier_op ops[] = {TIER_SUM, TIER_NANSUM, TIER_MIN, TIER_MAX, TIER_NANMAX};
  for (tier_type type = TIER_I8; type <= TIER_F64; type++)
    for (int left = trials(18); left > 0; left--) {
      int64_t bytes = random_below(r, 5) * (TIER_LONG_TILE_BYTES / 2);
      bytes += one_in(r, 2) ? 8 + random_below(r, 16) : 8 + random_below(r, TIER_LONG_TILE_BYTES / 2);
      check_long_scan(left % 2 ? TIER_SUM : RANDOM_PICK(r, ops), type, bytes, r);
    }
}

/* Its last tiles find some totals of the second tier published, and make the others themselves. */
TEST(a_long_scan_of_several_fans_of_tiles) {
  check_long_scan(TIER_SUM, TIER_F64, (int64_t)5 * TIER_FAN * TIER_LONG_TILE_BYTES + 999, r);
}

static void check_widening_scan(tier_type in, tier_type out, int64_t length, rng *r) {
  scenario s = scenario_create((recipe){SCAN, TIER_SUM, in, out, .length = length}, r);
  s.call.options.reverse = false;
  assert_true(agrees(&s.call, r));
  scenario_destroy(&s);
}

TEST(widening_scans_of_every_narrower_integer) {
  static const tier_type types[] = {TIER_I8, TIER_I16, TIER_I32, TIER_U8, TIER_U16, TIER_U32};
  for (int i = 0; i < COUNT_OF(types); i++)
    for (int left = trials(18); left > 0; left--) {
      tier_type out_type = types[i] < TIER_U8 ? TIER_I64 : TIER_U64;
      int64_t length = one_in(r, 3) ? 512 * (1 + random_below(r, 12)) : 1 + random_below(r, 7000);
      check_widening_scan(types[i], out_type, length, r);
    }
}

/* These lengths give a team more items than the least, and take several fans of tiles. */
TEST(long_widening_scans) {
  for (int level = 19; level <= 20; level++) {
    tier_type type = level == 19 ? TIER_I8 : TIER_I32;
    check_widening_scan(type, TIER_I64, (1 << level) + 4321, r);
  }
}
