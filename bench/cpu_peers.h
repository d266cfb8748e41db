/* Two of the CPU benchmark's loops on f32, for other benchmarks. They use the widest vectors that the machine has. */
#ifndef TIERFOLD_BENCH_CPU_PEERS_H
#define TIERFOLD_BENCH_CPU_PEERS_H

#include "cpu/work.h"

contender vector_sum, simd_scan;

#endif
