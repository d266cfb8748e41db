/* The row sums of a sparse matrix in CSR form: its row pointers are the offsets of segments.
 * Usage: example_sparse_row_sums [DEVICE], such as cuda. */
#include <stdio.h>
#include <string.h>

#include <tierfold/tierfold.h>

int main(int argc, char **argv) {
  /*  1  .  2  .
   *  .  .  .  .
   *  .  3  4  5
   *  6  .  .  .  */
  const double values[] = {1, 2, 3, 4, 5, 6};
  const int32_t row_starts[] = {0, 2, 2, 5, 6};
  double sums[4];

  tier_device *device = NULL;
  tier_status s = tier_device_open(argc > 1 ? argv[1] : "cpu", &device);
  if (s == TIER_OK)
    s = tier_reduce(device, TIER_SUM, tier_vector(values, 6), tier_vector(sums, 4),
                    &(tier_options){.offsets = tier_vector(row_starts, 5)});
  tier_device_close(device);
  if (s != TIER_OK) {
    fprintf(stderr, "%s\n", tier_last_error());
    return 1;
  }

  for (int row = 0; row < 4; row++) printf("row %d: %g\n", row, sums[row]);
  return memcmp(sums, (double[]){3, 0, 12, 6}, sizeof sums) == 0 ? 0 : 1;
}
