/* The textbook reduction: at each step the lower half of the threads takes in the upper half. First through shared
 * memory, then by shuffles. Halving pairs operands that are not adjacent, so it suits max, and not a float sum. */
#include "launch.h"

enum { COUNT = 8 };

typedef struct {
  int values[COUNT];
  int *largest;
} halving_args;

TIER_DEVICE int larger(int a, int b) { return a > b ? a : b; }

TIER_KERNEL(through_shared_memory, halving_args, args, COUNT) {
  TIER_SHARED(int, partial, COUNT);
  int thread = tier_thread_index(TIER_X);
  partial[thread] = args->values[thread];
  tier_note("load", partial[thread]);
  for (int half = COUNT / 2; half > 0; half /= 2) {
    tier_block_barrier();
    if (thread < half) {
      partial[thread] = larger(partial[thread], partial[thread + half]);
      tier_note("max", partial[thread]);
    }
  }
  if (thread == 0) *args->largest = partial[0];
}

TIER_KERNEL(by_shuffles, halving_args, args, COUNT) {
  int lane = tier_lane(), value = args->values[lane];
  tier_note("load", value);
  for (int half = COUNT / 2; half > 0; half /= 2) {
    /* Every lane takes part in the shuffle. Those with nothing left to do read their own value. */
    value = larger(value, tier_shuffle(tier_lanes(0, COUNT), value, lane < half ? lane + half : lane));
    tier_note_if(lane < half, "max", value);
  }
  if (lane == 0) *args->largest = value;
}

static void run(const char *title, const void *kernel) {
  halving_args args = {{5, 13, 8, 2, 7, 42, 23, 10}, (int *)launch_allocate(sizeof(int))};
  launch(kernel, 1, COUNT, &args);
  printf("%s: %d\n", title, *args.largest);
  launch_print_trace();
  require(*args.largest == 42, "that is not the largest");
  launch_free(args.largest);
}

int main(int argc, char **argv) {
  launch_start(argc, argv);
  launch_record();
  run("Through shared memory", TIER_KERNEL_ADDRESS(through_shared_memory));
  run("By shuffles", TIER_KERNEL_ADDRESS(by_shuffles));
  return 0;
}
