/* Template: the direct kernels of a built-in operator, and their table TIER_OWN(direct). Like the quick kernels, whose
 * parts they use, they have code for each type of input, which takes time to compile. So only sums and extremes have
 * them, and only for the types that gain the most. HIP, where no gain has been measured, has none. */
#include "gpu/quick/template.h"

#define TIER_DIRECT_REDUCE NULL, 0
#define TIER_DIRECT_SCAN NULL, 0
#define TIER_DIRECT_COLUMNS NULL, 0

#if TIER_JOIN(TIER_IS_COMMON_, TIER_NAME) && !defined(TIER_PLATFORM_HIP)
#include "gpu/direct/bytes.h"
#include "gpu/direct/lanes.h"
#include "gpu/direct/reduce.h"
#undef TIER_DIRECT_REDUCE
#define TIER_DIRECT_REDUCE TIER_KERNEL_ADDRESS(TIER_OWN(direct_reduce)), TIER_OWN(reduced_types)

#if TIER_WIDTH == 32
#include "gpu/direct/scan.h"
#undef TIER_DIRECT_SCAN
#define TIER_DIRECT_SCAN TIER_KERNEL_ADDRESS(TIER_OWN(direct_scan)), TIER_OWN(direct_scan_types)

#include "gpu/direct/columns.h"
#undef TIER_DIRECT_COLUMNS
#define TIER_DIRECT_COLUMNS TIER_KERNEL_ADDRESS(TIER_OWN(direct_columns)), TIER_OWN(direct_column_types)
#endif
#endif

static const tier_direct_kernels TIER_OWN(direct) = {{TIER_DIRECT_REDUCE}, {TIER_DIRECT_SCAN}, {TIER_DIRECT_COLUMNS}};

#undef TIER_DIRECT_REDUCE
#undef TIER_DIRECT_SCAN
#undef TIER_DIRECT_COLUMNS
