/* Template: an operator's kernels for the instruction set of TIER_BYTES. */
#include "packs.h"

#include "loads.h"
#include "reduce.h"
#ifdef TIER_ONLY_REDUCES
#define TIER_SCAN_PART(name) NULL
#else
#define TIER_SCAN_PART(name) TIER_PART(name)
#include "scan.h"
#endif
#include "columns.h"
/* Where the order changes nothing, the plan follows memory instead. SSE2 goes without, for the library's size. */
#if (TIER_BYTES > 16 || !defined(__x86_64__)) && defined(TIER_NEUTRAL) && !defined(TIER_TAKES_SECOND) &&               \
    (!defined(TIER_COMMUTES) || !defined(TIER_REGROUPS) || defined(TIER_TAKES_PLACES))
#define TIER_SKEWS
#include "skews.h"
#endif

static const tier_cpu_vectors TIER_PART(vectors) __attribute__((unused)) = {TIER_PADS,
                                                                            TIER_OWN(cpu_lists),
                                                                            TIER_LANES,
                                                                            TIER_PART(half_type),
                                                                            TIER_PART(reduce),
                                                                            TIER_SCAN_PART(scan),
#ifdef TIER_NEUTRAL
                                                                            TIER_PART(reduce_segments),
                                                                            TIER_SCAN_PART(scan_segments),
#else
                                                                            NULL,
                                                                            NULL,
#endif
                                                                            TIER_PART(reduce_columns),
                                                                            TIER_SCAN_PART(scan_columns),
#ifdef TIER_SKEWS
                                                                            TIER_PART(total_blocks),
#else
                                                                            NULL,
#endif
                                                                            TIER_PART(finish_columns),
                                                                            TIER_PART(join_columns)};
#undef TIER_SKEWS
#undef TIER_SCAN_PART
#undef TIER_BYTES
