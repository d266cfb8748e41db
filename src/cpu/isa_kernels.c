/* The built-in kernels for one instruction set, and its table. */
#include "cpu/cache.h"
#include "cpu/isa.h"

enum {
  /* An output that bypasses the cache waits in a buffer of this size, whose two ends go through the cache after all. */
  TIER_WAITING_BYTES = 8192,
  /* A reduce reads two streams up to this far apart. Nearer ones gain less. */
  TIER_TWIN_BYTES = 16 << 20,
  /* Smaller blocks are totalled sooner without vectors. */
  TIER_VECTOR_LEVEL = 4
};

#define TIER_TEMPLATE "cpu/vector_template.h"
#include "core/instantiate.h"

#define STRING_(text) #text
#define STRING(text) STRING_(text)
#define KERNEL(name) (const tier_cpu_kernel *)&tier_cpu_of_##name,

const tier_isa TIER_FOR_ISA(tier_isa) = {"CPU with " STRING(TIER_ISA) " vectors",
                                         {TIER_KERNELS(KERNEL)},
                                         &TIER_FOR_ISA(tier_conversions),
                                         &TIER_FOR_ISA(tier_marks),
                                         TIER_FOR_ISA(tier_exact_add),
                                         TIER_FOR_ISA(tier_fold),
                                         TIER_FOR_ISA(tier_scan_places),
                                         {tier_run_maps_of_affine_f32, tier_run_maps_of_affine_f64},
                                         TIER_LOADS_WIDEN};
