/* The built-in kernels for one instruction set, and its table. */
#include "cpu/cache.h"
#include "cpu/isa.h"

enum {
  /* A scan goes up and down a tile at a time. Larger tiles spread the cost of the top of the tree;
   * the tile, its left children, its output and the prefetched next one must fit in L1. */
  TIER_TILE_BYTES = 8192,
  /* A reduce reads two streams up to this far apart. Nearer ones gain less. */
  TIER_TWIN_BYTES = 16 << 20,
  /* Smaller blocks are totalled sooner without vectors. */
  TIER_VECTOR_LEVEL = 5,
  /* A segment of 2^this vectors or more is scanned sooner in tiles. */
  TIER_SHORT_LEVEL = 5
};

/* One loop of a scan over whole groups: see vector_scan.h. */
typedef struct tier_sweep {
  ptrdiff_t falling; /* groups that come down, from their prefixes to their outputs */
  const void *prefixes;
  void *out;
  ptrdiff_t rising; /* groups that go up, from their inputs to their roots */
  const void *in;
  void *roots;
  void *lefts;
  tier_sender *sender; /* may be NULL */
  bool prefetch;
} tier_sweep;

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
                                         TIER_FOR_ISA(tier_exact_add),
                                         TIER_FOR_ISA(tier_fold)};
