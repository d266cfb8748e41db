/* A GPU as a device. */
#include "core/device.h"
#include "core/error.h"

tier_status tier_gpu_open(tier_platform_id platform, int number, tier_device **device) {
  (void)platform, (void)number, (void)device;
  return TIER_FAIL(TIER_ERROR_UNAVAILABLE, "this build has no GPU back end");
}
