/* The device kernels that depend on no operator, compiled for each platform as kernels.c is. */
#include "gpu/platform.h"
#include "gpu/survey_runs.h"
#include "gpu/exact.h"

const tier_shared_kernels *tier_the_shared_kernels(void) {
  static const tier_shared_kernels kernels = {
      tier_launch_kernel, TIER_KERNEL_ADDRESS(tier_survey_offsets), TIER_KERNEL_ADDRESS(tier_survey_runs),
      TIER_KERNEL_ADDRESS(tier_join_runs), TIER_KERNEL_ADDRESS(tier_exact_tiles)};
  return &kernels;
}
