/* Lanes run the same instructions, each on its own data. At a branch the two sides take turns, with the other
 * lanes idle, and after it all go on together. */
#include <math.h>

#include "launch.h"

enum { LANES = 8 };

typedef struct {
  float a[LANES], b[LANES];
  float *out;
} lane_args;

TIER_KERNEL(same_code, lane_args, args, LANES) {
  int lane = tier_lane();
  float a = args->a[lane], b = args->b[lane];
  tier_note("a", a);
  tier_note("b", b);
  float x = a + b;
  tier_note("x = a + b", x);
  x = x / b;
  tier_note("x = x / b", x);
  if (x > 2) {
    x = fmaf(x, a, 1);
    tier_note("if x > 2: x * a + 1", x);
  } else {
    x = fmaf(x, b, -1);
    tier_note("else: x * b - 1", x);
  }
  x = fmaf(x, 2, a);
  tier_note("x = x * 2 + a", x);
  args->out[lane] = x;
}

int main(int argc, char **argv) {
  launch_start(argc, argv);
  launch_record();
  lane_args args = {
      {6, 1, 3, 8, 5, 2, 7, 4}, {2, 2, 4, 4, 1, 8, 2, 4}, (float *)launch_allocate(LANES * sizeof(float))};
  launch(TIER_KERNEL_ADDRESS(same_code), 1, LANES, &args);
  launch_print_trace();

  const float expected[LANES] = {56, 5, 15, 58, 67, 20, 72, 18};
  for (int lane = 0; lane < LANES; lane++) require(args.out[lane] == expected[lane], "a lane has the wrong result");
  launch_free(args.out);
  return 0;
}
