/* A softmax of each row of a matrix, one block to a row. The carry makes the sum that of the whole row in one
 * order, so the result has the same bits whatever the size of the block. */
#include <math.h>

#include <tierfold/block.h>

#include "launch.h"

enum { ROWS = 6, COLUMNS = 1000, MOST_THREADS = 256 };

typedef struct {
  const float *in;
  float *out;
} softmax_args;

TIER_KERNEL(softmax, softmax_args, args, MOST_THREADS) {
  tier_block block = tier_this_block();
  ptrdiff_t start = (ptrdiff_t)tier_block_index(TIER_X) * COLUMNS;
  const float *in = args->in + start;
  float *out = args->out + start;

  float largest = -INFINITY;
  for (int i = block.rank; i < COLUMNS; i += block.threads) largest = tier_max_f32(largest, in[i]);
  largest = tier_block_reduce_max_f32(block, largest);

  TIER_SHARED(tier_carry_sum_f32, carry, 1);
  tier_carry_start_sum_f32(block, carry, NULL);
  float sum = 0;
  for (int done = 0; done < COLUMNS; done += block.threads) {
    int i = done + block.rank;
    float weight = 0;
    if (i < COLUMNS) weight = out[i] = expf(in[i] - largest);
    sum = tier_block_reduce_tile_sum_f32(tier_block_first(block, COLUMNS - done), carry, &weight, 1);
  }
  for (int i = block.rank; i < COLUMNS; i += block.threads) out[i] /= sum;
}

static void check_row(const float *in, const float *out) {
  double sum = 0;
  for (int i = 0; i < COLUMNS; i++) sum += exp((double)in[i]);
  for (int i = 0; i < COLUMNS; i++) require(fabs(out[i] * sum / exp((double)in[i]) - 1) < 1e-5, "that is no softmax");
}

int main(int argc, char **argv) {
  launch_start(argc, argv);
  size_t bytes = sizeof(float) * ROWS * COLUMNS;
  float *in = (float *)launch_allocate(bytes);
  for (int i = 0; i < ROWS * COLUMNS; i++) in[i] = 100 + (float)(i * 7919 % 1013) / 100; /* expf(100) overflows */

  softmax_args wide = {in, (float *)launch_allocate(bytes)}, narrow = {in, (float *)launch_allocate(bytes)};
  launch(TIER_KERNEL_ADDRESS(softmax), ROWS, MOST_THREADS, &wide);
  launch(TIER_KERNEL_ADDRESS(softmax), ROWS, 96, &narrow);
  for (ptrdiff_t row = 0; row < ROWS; row++) check_row(in + row * COLUMNS, wide.out + row * COLUMNS);
  require(memcmp(wide.out, narrow.out, bytes) == 0, "the size of the block changed the result");
  printf("%d rows of %d: the same bits from blocks of %d and of 96 threads\n", ROWS, COLUMNS, MOST_THREADS);
  launch_free(in);
  launch_free(wide.out);
  launch_free(narrow.out);
  return 0;
}
