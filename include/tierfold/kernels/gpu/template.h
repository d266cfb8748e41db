/* Template: the GPU kernels of an operator, in the common subset of C, CUDA and HIP. It follows definition.h, and
 * defines TIER_OWN(gpu_kernels). */
#include "parts/cursor.h"
#include "parts/shares.h"
#include "parts/spot.h"

#ifndef TF_RES
#define TF_RES 4
#endif
#ifndef TF_PARKS
#define TF_PARKS 1
#endif
#define TIER_ITEM TIER_OWN(item)
#define TIER_LARGER(a, b) ((int)(a) > (int)(b) ? (int)(a) : (int)(b))
#define TIER_LEVEL_OF(n) ((n) >= 16 ? 4 : (n) >= 8 ? 3 : (n) >= 4 ? 2 : (n) >= 2 ? 1 : 0)

enum {
  TIER_OWN(size) = sizeof(TIER_ITEM),
  TIER_OWN(staged_size) = TIER_LARGER(sizeof(TIER_OWN(input)), sizeof(TIER_OWN(output))) * (1 + TIER_OWN(takes_second)),
  /* A longer run shares the cost of each block among more items, and takes more registers. */
  TIER_OWN(run_level) = TIER_LEVEL_OF(
      TIER_STRIP_BYTES / TIER_LARGER(TIER_OWN(staged_size), TIER_OWN(regroups) ? TIER_OWN(size) : TIER_OWN(size) * 4 / 3)),
  TIER_OWN(run) = 1 << TIER_OWN(run_level),
  TIER_OWN(counter_levels) = 3, /* of runs in a strip */
  /* Large items get fewer warps and columns, so that all fits in 48 KiB of shared memory. */
  TIER_OWN(warps_level) = TIER_OWN(size) > 64 ? 1 : 2,
  TIER_OWN(warps) = 1 << TIER_OWN(warps_level),
  TIER_OWN(threads) = TIER_WARP << TIER_OWN(warps_level),
  TIER_OWN(column_level) = TIER_OWN(size) <= 16 ? 5 : TIER_OWN(size) <= 32 ? 4 : TIER_OWN(size) <= 64 ? 3 : 0,
  TIER_OWN(most_lefts) = TIER_LARGER(16 << TIER_OWN(column_level), TIER_LEVELS + 1),
  TIER_OWN(parks) = TF_PARKS && TIER_OWN(size) <= TIER_OWN(staged_size) && TIER_OWN(staged_size) <= 8,
  /* Blocks on a multiprocessor: as many as have registers enough. One that spills is far slower. */
  TIER_OWN(resident_reduces) = TIER_OWN(size) <= 4 ? 6 : TIER_OWN(size) <= 16 ? 4 : 2,
  TIER_OWN(resident_scans) = TIER_OWN(size) <= 12 ? TF_RES : 2,
  TIER_OWN(resident_column_scans) = TIER_OWN(size) <= 4 ? 6 : TIER_OWN(size) <= 12 ? 4 : 2,
  TIER_OWN(value_size) =
      TIER_LARGER(TIER_OWN(size), sizeof(TIER_OWN(output))) <= TIER_SMALL_VALUE ? (int)TIER_SMALL_VALUE : (int)TIER_MAX_ITEM_SIZE
};

typedef struct {
  alignas(64) char values[2][TIER_OWN(value_size)];
  tier_gpu_args common;
} TIER_OWN(args);

TIER_DEVICE TIER_ITEM TIER_OWN(init)(const TIER_OWN(args) * own) { return *(const TIER_ITEM *)own->values[0]; }

TIER_DEVICE TIER_OWN(output) TIER_OWN(empty)(const TIER_OWN(args) * own) {
  return *(const TIER_OWN(output) *)own->values[1];
}

#include "parts/tree.h"

#include "parts/look_back.h"
#include "parts/run.h"

#include "strips.h"

#include "ragged.h"
#include "tiles.h"

static inline __attribute__((unused)) const tier_gpu_kernels *TIER_OWN(gpu_kernels)(void) {
  static const tier_gpu_kernels kernels = {
      TIER_THIS_PLATFORM,
      TIER_OWN(warps_level),
      TIER_OWN(run_level),
      TIER_OWN(run_level) + TIER_OWN(counter_levels) + TIER_OWN(regroups),
      TIER_OWN(column_level),
      TIER_OWN(parks),
      TIER_OWN(most_lefts),
      TIER_OWN(value_size),
      tier_launch_kernel,
#ifdef TIER_MIRRORED /* which only scans are, and the totals of a cluster's pieces for a reverse scan */
      {TIER_KERNEL_ADDRESS(TIER_OWN(reduce_rows)), TIER_KERNEL_ADDRESS(TIER_OWN(scan_rows))},
      {NULL, TIER_KERNEL_ADDRESS(TIER_OWN(scan_columns))},
      {NULL, TIER_KERNEL_ADDRESS(TIER_OWN(scan_windows))}};
#else
      {TIER_KERNEL_ADDRESS(TIER_OWN(reduce_rows)), TIER_KERNEL_ADDRESS(TIER_OWN(scan_rows))},
      {TIER_KERNEL_ADDRESS(TIER_OWN(reduce_columns)), TIER_KERNEL_ADDRESS(TIER_OWN(scan_columns))},
      {TIER_KERNEL_ADDRESS(TIER_OWN(reduce_windows)), TIER_KERNEL_ADDRESS(TIER_OWN(scan_windows))}};
#endif
  return &kernels;
}

#undef TIER_ITEM
#undef TIER_LARGER
#undef TIER_LEVEL_OF
