/* How long the lockstep executor takes to scan 2^20 values, and to make a small launch. */
#include <time.h>

#include <tierfold/block.h>

#include "../../examples/lanes/launch.h"

enum { COUNT = 1 << 20, THREADS = 256, LAUNCHES = 2000 };

typedef struct {
  float *values;
  int count;
} scan_args;

/* One value per thread and tile: the most switches between threads that a scan can make. */
TIER_KERNEL(scan, scan_args, args, THREADS) {
  tier_block block = tier_block_of(THREADS);
  TIER_SHARED(tier_carry_sum_f32, carry, 1);
  tier_carry_start_sum_f32(block, carry, NULL);
  for (float *mine = args->values + block.rank; mine < args->values + args->count; mine += THREADS)
    tier_block_scan_tile_sum_f32(block, carry, mine, 1, mine, NULL);
}

static double seconds_for(int launches, scan_args args) {
  for (int i = 0; i < args.count; i++) args.values[i] = 1;
  clock_t start = clock();
  for (int i = 0; i < launches; i++) launch(TIER_KERNEL_ADDRESS(scan), 1, THREADS, &args);
  return (double)(clock() - start) / CLOCKS_PER_SEC;
}

int main(int argc, char **argv) {
  if (argc > 1 && !strstr("lockstep executor", argv[1])) return 0;
  float *values = launch_allocate(COUNT * sizeof *values);
  launch_config.seed = 1;
  for (launch_config.wave_size = 32; launch_config.wave_size <= 64; launch_config.wave_size *= 2) {
    double long_scan = seconds_for(1, (scan_args){values, COUNT});
    require(values[COUNT - 1] == COUNT, "the scan is wrong");
    double one_tile = seconds_for(LAUNCHES, (scan_args){values, THREADS}) / LAUNCHES;
    printf("lockstep executor, wave %d: scan of 2^20 in %.2f s (target 2 s); a launch that scans %d in %.0f us\n",
           launch_config.wave_size, long_scan, THREADS, one_tile * 1e6);
  }
  launch_free(values);
  return 0;
}
