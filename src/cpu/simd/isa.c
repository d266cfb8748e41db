/* The table of one instruction set. */
#include "cpu/simd/vector.h"

#define STRING_(text) #text
#define STRING(text) STRING_(text)
#define LIST(name) TIER_FOR_ISA(name),

const tier_isa TIER_FOR_ISA(isa) = {"CPU with " STRING(TIER_ISA) " vectors", TIER_VECTOR_BYTES / 32,
                                    TIER_ISA_LOOPS(LIST)};
