/* Template: the quick kernels of a built-in operator, and their table TIER_OWN(quick).
 *
 * They read the caller's bytes in chunks, and convert them in registers, with code of its own for each type of
 * input. That takes time to compile, so only sums and extremes take narrower types, and have a long scan. Only the
 * sum of 64-bit integers has a widening scan. HIP, where no gain has been measured, gets just their other kernels, for
 * wide types. */
#define TIER_IS(kernel) (TIER_JOIN(TIER_KERNEL_, TIER_NAME) == TIER_KERNEL_##kernel)
#define TIER_IS_COMMON_sum_u32 1
#define TIER_IS_COMMON_sum_u64 1
#define TIER_IS_COMMON_sum_f32 1
#define TIER_IS_COMMON_sum_f64 1
#define TIER_IS_COMMON_max_i32 1
#define TIER_IS_COMMON_max_i64 1

#define TIER_WIDENS_sum_u64 1

#define TIER_TREE_REDUCE NULL
#define TIER_FREE_REDUCE NULL
#define TIER_SHORT_SCAN NULL
#define TIER_LONG_SCAN NULL
#define TIER_WIDENING_SCAN NULL

#if defined(TIER_MAPS) || defined(TIER_COSTLY) || (defined(TIER_PLATFORM_HIP) && !TIER_JOIN(TIER_IS_COMMON_, TIER_NAME))
enum { TIER_OWN(scanned_types), TIER_OWN(reduced_types) = 0 };
#else
#include "gpu/quick/items.h"

#include "gpu/quick/look_back.h"

#ifdef TIER_CANONICAL
#include "gpu/quick/tree_reduce.h"
#undef TIER_TREE_REDUCE
#define TIER_TREE_REDUCE TIER_KERNEL_ADDRESS(TIER_OWN(tree_reduce))
#else
#include "gpu/quick/free_reduce.h"
#undef TIER_FREE_REDUCE
#define TIER_FREE_REDUCE TIER_KERNEL_ADDRESS(TIER_OWN(free_reduce))
#endif

#ifdef TIER_NEUTRAL
#include "gpu/quick/short_scan.h"
#undef TIER_SHORT_SCAN
#define TIER_SHORT_SCAN TIER_KERNEL_ADDRESS(TIER_OWN(short_scan))
#endif

#if TIER_JOIN(TIER_IS_COMMON_, TIER_NAME) && !defined(TIER_PLATFORM_HIP)
#include "gpu/quick/long_scan.h"
#undef TIER_LONG_SCAN
#define TIER_LONG_SCAN TIER_KERNEL_ADDRESS(TIER_OWN(long_scan))
#if TIER_JOIN(TIER_WIDENS_, TIER_NAME)
#include "gpu/quick/widening_scan.h"
#undef TIER_WIDENING_SCAN
#define TIER_WIDENING_SCAN TIER_KERNEL_ADDRESS(TIER_OWN(widening_scan))
#endif
#endif
#endif

static const tier_quick_kernels TIER_OWN(quick) = {TIER_TREE_REDUCE,       TIER_FREE_REDUCE,   TIER_SHORT_SCAN,
                                                   TIER_LONG_SCAN,         TIER_WIDENING_SCAN, TIER_OWN(reduced_types),
                                                   TIER_OWN(scanned_types)};

#undef TIER_TREE_REDUCE
#undef TIER_FREE_REDUCE
#undef TIER_SHORT_SCAN
#undef TIER_LONG_SCAN
#undef TIER_WIDENING_SCAN
