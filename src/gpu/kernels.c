/* The device kernels of the built-in operators. This file is compiled as C for the lockstep
 * executor, as CUDA and as HIP. */
#include "gpu/direct/panel.h"
#include "gpu/direct/pass.h"
#include "gpu/direct/window.h"
#include "gpu/platform.h"
#include "gpu/quick/parts.h"

#define TIER_CONVERSIONS "gpu/conversions.h"
#define TIER_MORE_KERNELS "gpu/direct/template.h"
#define TIER_TEMPLATE "tierfold/kernels/gpu/template.h"
#include "core/instantiate.h"

#define KERNEL(name) &tier_gpu_of_##name,

const tier_gpu_kernel *tier_built_in_kernel(tier_kernel_id id) {
  static const tier_gpu_kernel *const kernels[] = {TIER_KERNELS(KERNEL)};
  return kernels[id];
}

#define QUICK(name) &tier_quick_of_##name,

const tier_quick_kernels *tier_built_in_quick(tier_kernel_id id) {
  static const tier_quick_kernels *const kernels[] = {TIER_KERNELS(QUICK)};
  return kernels[id];
}

#define DIRECT(name) &tier_direct_of_##name,

const tier_direct_kernels *tier_built_in_direct(tier_kernel_id id) {
  static const tier_direct_kernels *const kernels[] = {TIER_KERNELS(DIRECT)};
  return kernels[id];
}
