/* A user's float operator, compiled for a CPU that can fuse a*b + c, with the compiler's defaults. */
#include "suite.h"

#include <tierfold/kernels/table.h>

#include "chunks.h"

typedef struct rotation {
  float re, im;
} rotation;

TIER_INLINE rotation turn(rotation x, rotation y) {
  return (rotation){x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}

#define TIER_NAME rotation
#define TIER_TYPE rotation
#define TIER_COMBINE turn
#define TIER_CPU_ONLY
#include <tierfold/operator.h>

TIER_HOST_UNFUSED static void turn_by_callback(void *result, const void *left, const void *right, void *context) {
  (void)context;
  *(rotation *)result = turn(*(const rotation *)left, *(const rotation *)right);
}

static void make_rotation(void *item, int64_t place, rng *r) {
  (void)place;
  const float t = random_f32(r);
  const rotation made = {(1 - t * t) / (1 + t * t), 2 * t / (1 + t * t)};
  memcpy(item, &made, sizeof made);
}

static runner *inner_runner;

static tier_status run_inlined(tier_device *device, const call *c, rng *r) {
  tier_operator op = tier_operator_rotation();
  op.absent = c->options.custom->absent;
  call swapped = *c;
  swapped.options.custom = &op;
  return inner_runner(device, &swapped, r);
}

TEST(a_float_operator_has_one_result_on_any_threads_and_chunks) {
  if (!tested.is_cpu) skip_because("this operator is built for the CPU alone");
  const custom_items items = {
      {.item_size = sizeof(rotation), .combine = turn_by_callback}, TIER_OPAQUE, make_rotation, false};
  for (int left = trials(100); left > 0; left--) {
    const bool in_chunks = left % 3 == 0;
    const recipe wanted = {.custom = &items,
                           .length = left % 50 == 2 ? long_length(r) : modest_length(r),
                           .split = in_chunks || left % 50 == 2 ? WHOLE : random_below(r, SPLITS)};
    scenario s = scenario_create(wanted, r);
    vary_threads(r);
    inner_runner = in_chunks ? run_in_chunks : run_plainly;
    assert_true(agrees_when_run_by(run_inlined, tested.handle, &s.call, r));
    scenario_destroy(&s);
  }
}
