/* Template: the GPU kernels of an operator, in the common subset of C, CUDA and HIP. It follows definition.h, and
 * defines TIER_OWN(gpu_kernels). */
#include "parts/agenda.h"
#include "parts/cursor.h"
#include "parts/feed.h"
#include "parts/long_segments.h"
#include "parts/shares.h"
#include "parts/spot.h"
#include "parts/steps.h"
#include "parts/tasks.h"

#define TIER_ITEM TIER_OWN(item)
#define TIER_LARGER(a, b) ((int)(a) > (int)(b) ? (int)(a) : (int)(b))
#define TIER_SMALLER(a, b) ((int)(a) < (int)(b) ? (int)(a) : (int)(b))
/* The level of as many things of a size as a strip has room for. */
#define TIER_LEVEL_FOR(size)                                                                                           \
  (((size) <= 1) + ((size) <= 2) + ((size) <= 4) + ((size) <= 8) + ((size) <= 16) + ((size) <= 32) + ((size) <= 64) +  \
   ((size) <= 128))

#ifdef TIER_NEUTRAL
enum { TIER_OWN(pads) = true };
#else
enum { TIER_OWN(pads) = false };
#endif

#ifdef TIER_HAS_ADJOINT
enum { TIER_OWN(has_adjoint) = true };
#else
enum { TIER_OWN(has_adjoint) = false };
#endif

#ifdef TIER_BUILT_IN
enum { TIER_OWN(masks) = true };
#else
enum { TIER_OWN(masks) = false };
#endif

enum {
  TIER_OWN(size) = sizeof(TIER_ITEM),
  TIER_OWN(staged_size) = TIER_LARGER(sizeof(TIER_OWN(input)), sizeof(TIER_OWN(output))) * (1 + TIER_OWN(takes_second)),
  /* A longer run shares each step's overhead among more items, but takes more registers, and a short line or segment
   * wastes more of it. The usual run is also the least that a line is padded to. */
  TIER_OWN(run_level) = TIER_SMALLER(4, TIER_LEVEL_FOR(TIER_LARGER(TIER_OWN(staged_size), TIER_OWN(size)))),
  TIER_OWN(run) = 1 << TIER_OWN(run_level),
  /* A scan of tiles takes longer ones, which may hold several lines. */
  TIER_OWN(long_run_level) =
      TIER_OWN(run_level) + (TIER_OWN(pads) && TIER_OWN(size) <= 4 && TIER_OWN(staged_size) <= 8),
  TIER_OWN(long_run) = 1 << TIER_OWN(long_run_level),
  /* So does a reduce of long rows, where narrow integers would otherwise be bound by instructions. */
  TIER_OWN(read_level) = TIER_OWN(regroups) && TIER_OWN(pads) && sizeof(TIER_OWN(input)) <= 4
                             ? TIER_LARGER(5, TIER_OWN(run_level))
                             : (int)TIER_OWN(run_level),
  TIER_OWN(longest_run) = 1 << TIER_LARGER(TIER_OWN(long_run_level), TIER_OWN(read_level)),
  TIER_OWN(strip_level) =
      TIER_OWN(regroups) ? 8 : TIER_SMALLER(TIER_OWN(run_level) + TIER_COUNTER_LEVELS, 7 - TIER_OWN(takes_second)),
  /* Large items get fewer warps and columns, so that all fits in 48 KiB of shared memory. */
  TIER_OWN(warps_level) = TIER_OWN(size) > 64 ? 1 : 2,
  TIER_OWN(warps) = 1 << TIER_OWN(warps_level),
  TIER_OWN(threads) = TIER_WARP << TIER_OWN(warps_level),
  TIER_OWN(column_level) = TIER_OWN(size) <= 16   ? 5
                           : TIER_OWN(size) <= 32 ? 4
                           : TIER_OWN(size) <= 64 ? 3
                                                  : 0,
  TIER_OWN(most_lefts) = TIER_LARGER(16 << TIER_OWN(column_level), TIER_LEVELS + 1),
  /* Blocks on a multiprocessor: as many as have registers enough. One that spills is far slower. */
  TIER_OWN(resident_reduces) = TIER_OWN(size) <= 4    ? 6
                               : TIER_OWN(size) <= 16 ? 5
                                                      : 2,
  TIER_OWN(resident_windows) = TIER_OWN(size) <= 4    ? 6
                               : TIER_OWN(size) <= 16 ? 4
                                                      : 2,
  TIER_OWN(resident_scans) = TIER_OWN(size) <= 8    ? 6
                             : TIER_OWN(size) <= 16 ? 4
                                                    : 2,
  TIER_OWN(resident_walks) = TIER_OWN(size) <= 4 && !TIER_OWN(takes_second) ? 5 : 3,
  TIER_OWN(resident_lines) = TIER_OWN(size) <= 4 && !TIER_OWN(takes_second) ? 8
                             : TIER_OWN(size) <= 16                         ? 5
                                                                            : 3,
  TIER_OWN(resident_crews) = TIER_OWN(size) <= 4 && !TIER_OWN(takes_second) ? 8
                             : TIER_OWN(size) <= 16                         ? 5
                                                                            : 3,
  TIER_OWN(resident_feeds) = TIER_OWN(size) <= 8    ? 8 - 2 * TIER_OWN(takes_second)
                             : TIER_OWN(size) <= 16 ? 6 - 2 * TIER_OWN(takes_second)
                                                    : 3,
  TIER_OWN(resident_gathers) = TIER_OWN(size) <= 8 && !TIER_OWN(takes_second)
                                   ? 7 - (TIER_OWN(size) > 4)
                                   : TIER_SMALLER(5, TIER_OWN(resident_feeds)),
  TIER_OWN(value_size) = TIER_LARGER(TIER_OWN(size), sizeof(TIER_OWN(output))) <= TIER_SMALL_VALUE
                             ? (int)TIER_SMALL_VALUE
                             : (int)TIER_MAX_ITEM_SIZE
};

typedef struct {
  alignas(64) char values[2][TIER_OWN(value_size)];
  tier_gpu_args common;
} TIER_OWN(args);

TIER_DEVICE TIER_OWN(output) TIER_OWN(empty)(const TIER_OWN(args) * own) {
  return *(const TIER_OWN(output) *)own->values[1];
}

#include "parts/tree.h"

#include "parts/publish.h"

#include "parts/join.h"
#include "parts/look_back.h"
#include "parts/run.h"

#include "strips.h"
#include "teams.h"

#include "adjoint.h"
#include "lines.h"
#include "ragged.h"
#include "tiles.h"
#include "walk.h"

#include "fed.h"
#include "tallies.h"

#include "dense_shares.h"
#include "gathered_shares.h"

#include "crews.h"
#include "direct.h"
#include "folds.h"
#include "totals.h"

/* Only scans are mirrored, and the totals of a cluster's pieces for a reverse scan. */
#ifdef TIER_MIRRORED
#define TIER_UNMIRRORED(name) NULL
#else
#define TIER_UNMIRRORED(name) TIER_KERNEL_ADDRESS(TIER_OWN(name))
#endif
#ifdef TIER_ONLY_REDUCES
#define TIER_SCANNING(address) NULL
#else
#define TIER_SCANNING(address) address
#endif

static inline __attribute__((unused)) const tier_gpu_kernels *TIER_OWN(gpu_kernels)(void) {
  static const tier_gpu_kernels kernels = {
      TIER_THIS_PLATFORM,
      TIER_OWN(warps_level),
      TIER_OWN(run_level),
      TIER_OWN(team),
      {TIER_OWN(run_level), TIER_OWN(long_run_level)},
      TIER_OWN(strip_level),
      TIER_OWN(column_level),
      TIER_OWN(narrowest_fed),
      TIER_OWN(gather_level),
      {TIER_OWN(resident_gathers), TIER_OWN(resident_feeds)},
      TIER_OWN(short_level),
      TIER_OWN(fan_level),
      {TIER_OWN(resident_reduces), TIER_OWN(resident_scans)},
      TIER_OWN(most_lefts),
      TIER_OWN(value_size),
      tier_launch_kernel,
      {TIER_KERNEL_ADDRESS(TIER_OWN(reduce_rows)), TIER_SCANNING(TIER_KERNEL_ADDRESS(TIER_OWN(scan_rows)))},
      {TIER_UNMIRRORED(reduce_columns), TIER_SCANNING(TIER_KERNEL_ADDRESS(TIER_OWN(scan_columns)))},
      {TIER_UNMIRRORED(reduce_windows), TIER_SCANNING(TIER_KERNEL_ADDRESS(TIER_OWN(scan_windows)))},
      {TIER_KERNEL_ADDRESS(TIER_OWN(reduce_walks)), TIER_SCANNING(TIER_KERNEL_ADDRESS(TIER_OWN(scan_walks)))},
      {TIER_UNMIRRORED(reduce_lines), TIER_SCANNING(TIER_KERNEL_ADDRESS(TIER_OWN(scan_lines)))},
      TIER_SCANNING(TIER_UNMIRRORED(scan_vector)),
      {TIER_UNMIRRORED(reduce_gathered), TIER_UNMIRRORED(reduce_dense)},
      TIER_UNMIRRORED(reduce_folds),
      TIER_KERNEL_ADDRESS(TIER_OWN(join_fans)),
      TIER_UNMIRRORED(join_strips)};
  return &kernels;
}

#undef TIER_UNMIRRORED
#undef TIER_SCANNING
#undef TIER_EACH_LINE
#undef TIER_ITEM
#undef TIER_LARGER
#undef TIER_SMALLER
#undef TIER_LEVEL_FOR
#undef TIER_READ
#undef TIER_SIZE_OF
#undef TIER_WITH_IN_TYPE
#undef TIER_WITH_SIZED_TYPE
#undef TIER_WITH_OUT_TYPE
