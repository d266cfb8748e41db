/* Template: an operator's kernels for the instruction set of TIER_BYTES. */
#include "packs.h"

#include "reduce.h"
#include "scan.h"
#include "columns.h"

static const tier_cpu_vectors TIER_PART(vectors) __attribute__((unused)) = {TIER_PADS,
                                                                            TIER_PART(reduce),
                                                                            TIER_PART(scan),
#ifdef TIER_NEUTRAL
                                                                            TIER_PART(reduce_segments),
                                                                            TIER_PART(scan_segments),
#else
                                                                            NULL,
                                                                            NULL,
#endif
                                                                            TIER_PART(reduce_columns),
                                                                            TIER_PART(scan_columns),
                                                                            TIER_PART(finish_columns),
                                                                            TIER_PART(push_columns)};
#undef TIER_BYTES
