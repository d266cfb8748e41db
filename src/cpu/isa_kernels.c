/* The built-in kernels for one instruction set, and its table. */
#include "cpu/isa.h"
#include "cpu/vector.h"

enum {
  /* A scan goes up and down a tile at a time. Larger tiles spread the cost of the top of the tree;
   * the tile, its left children, its output and the prefetched next one must fit in L1. */
  TIER_TILE_BYTES = 8192,
  /* A reduce reads two streams up to this far apart; much further apart, the gain is lost. */
  TIER_TWIN_BYTES = 512 * 1024,
  /* It prefetches across pages, which the hardware does not. */
  TIER_REDUCE_AHEAD = 8192,
  /* Smaller blocks are totalled sooner without vectors. */
  TIER_VECTOR_LEVEL = 5
};

#define TIER_VECTORS "cpu/vector_template.h"
#define TIER_TEMPLATE "tierfold/kernels/cpu_template.h"
#include "core/instantiate.h"

#define STRING_(text) #text
#define STRING(text) STRING_(text)
#define KERNEL(name) &tier_cpu_of_##name,

const tier_isa TIER_FOR_ISA(tier_isa) = {"CPU with " STRING(TIER_ISA) " vectors",
                                         {TIER_KERNELS(KERNEL)},
                                         &TIER_FOR_ISA(tier_conversions),
                                         &TIER_FOR_ISA(tier_marks),
                                         TIER_FOR_ISA(tier_exact_add)};
