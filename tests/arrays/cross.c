/* The golden values and random calls of every kind, with no test framework, for a cross build under qemu. */
#include <stdlib.h>

#include "support/check.h"
#include "support/golden.h"
#include "support/scenario.h"

int main(void) {
  open_tested_device();
  int checks = 0;
  int failed = 0;
  static const int threads[] = {1, 3};
  for (int i = 0; i < COUNT_OF(threads); i++, checks++)
    failed += !succeeded(tier_device_set_threads(tested.handle, threads[i])) || !gives_golden_values(golden_by_library);

  rng r = rng_for("cross");
  for (; checks < 1500 && failed == 0; checks++) {
    recipe wanted = {.length = random_length(&r, 20000), .strided = one_in(&r, 8)};
    if (one_in(&r, 2)) wanted.split = random_below(&r, SPLITS);
    failed += !scenario_agrees(wanted, &r);
  }
  tier_device_close(tested.handle);
  printf("%d passed, %d failed\n", checks - failed, failed);
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
