/* The kernels that depend on no operator, and the table of those that do. Like those, this file is compiled as C for
 * the lockstep executor, as CUDA and as HIP. */
#include "gpu/kernels/convert.h"
#include "gpu/kernels/exact.h"
#include "gpu/kernels/partition.h"
#include "gpu/kernels/survey_heads.h"
#include "gpu/kernels/survey_offsets.h"
#include "gpu/kernels/survey_walk.h"

TIER_KERNEL(tier_set_dimensions, tier_many_dimensions, many, TIER_DIMENSIONS_AT_ONCE) {
  many->to[tier_thread()] = many->all[tier_thread()];
}

const tier_shared_kernels *tier_the_shared_kernels(void) {
  static const tier_shared_kernels kernels = {tier_launch_kernel,
                                              TIER_KERNEL_ADDRESS(tier_survey_offsets),
                                              TIER_KERNEL_ADDRESS(tier_find_heads),
                                              TIER_KERNEL_ADDRESS(tier_count_heads),
                                              TIER_KERNEL_ADDRESS(tier_convert_items),
                                              TIER_KERNEL_ADDRESS(tier_set_dimensions),
                                              TIER_KERNEL_ADDRESS(tier_list_heads),
                                              TIER_KERNEL_ADDRESS(tier_check_order),
                                              TIER_KERNEL_ADDRESS(tier_end_survey),
                                              TIER_KERNEL_ADDRESS(tier_count_digits),
                                              TIER_KERNEL_ADDRESS(tier_scan_digits),
                                              TIER_KERNEL_ADDRESS(tier_move_by_digit),
                                              TIER_KERNEL_ADDRESS(tier_find_offsets)};
  return &kernels;
}

#define LIST(name) tier_gpu_kernels_##name##32, tier_gpu_kernels_##name##64,

const tier_gpu_kernels *tier_built_in_kernels(tier_operator_id id) {
  static const tier_gpu_kernels *(*const tables[])(void) = {TIER_OPERATORS(LIST)};
  static const tier_gpu_kernels exact = {TIER_THIS_PLATFORM,
                                         2,
                                         0,
                                         1,
                                         {0, 0},
                                         0,
                                         0,
                                         0,
                                         0,
                                         {0, 0},
                                         0,
                                         0,
                                         {TIER_EXACT_RESIDENT, 0},
                                         0,
                                         TIER_SMALL_VALUE,
                                         tier_launch_kernel,
                                         {TIER_KERNEL_ADDRESS(tier_exact_tiles), NULL},
                                         {NULL, NULL},
                                         {TIER_KERNEL_ADDRESS(tier_exact_windows), NULL},
                                         {TIER_KERNEL_ADDRESS(tier_exact_lines), NULL},
                                         {NULL, NULL},
                                         NULL,
                                         {NULL, NULL},
                                         NULL,
                                         NULL,
                                         NULL};
  return id == TIER_ID_EXACT ? &exact : tables[id]();
}
