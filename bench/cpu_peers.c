/* The loops of cpu/sums.h, with the instruction set chosen when the program starts. */
#include "cpu_peers.h"

#ifdef __x86_64__
#define WIDEST __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST
#endif

#define LOOP TIER_INLINE
#define NAME f32
#define ITEM float
#define TOTAL float
#include "cpu/sums.h"

WIDEST static void widest_sum(const work *w) { vector_sum_f32(w); }
WIDEST static void widest_scan(const work *w) { simd_scan_f32(w); }

void vector_sum(const work *w) { widest_sum(w); }
void simd_scan(const work *w) { widest_scan(w); }
