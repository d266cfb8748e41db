/* A kernel in the words of simt.h, with the fault that the argument numbers. */
#include "../../examples/lanes/launch.h"

typedef struct {
  int *out;
  long fault;
} job;

TIER_KERNEL(mirror, job, args, 64) {
  TIER_SHARED(int, slots, 64);
  int rank = tier_thread_rank();
  if (args->fault != 2 || rank != 7) slots[rank + (args->fault == 3)] = rank;
  if (args->fault != 0) tier_block_barrier();
  args->out[args->fault == 1 ? 0 : rank] = slots[63 - rank];
}

int main(int argc, char **argv) {
  int out[64];
  launch(TIER_KERNEL_ADDRESS(mirror), 1, 64, &(job){out, argc > 1 ? strtol(argv[1], NULL, 10) : 0});
  return out[0] != 63;
}
