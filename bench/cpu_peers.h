/* What a C programmer would write in place of tierfold. Each may add in any order that it likes. */
#ifndef TIERFOLD_BENCH_CPU_PEERS_H
#define TIERFOLD_BENCH_CPU_PEERS_H

#include <tierfold/tierfold.h>

typedef struct work {
  const void *in; /* f32, except for the exact sum's f64 */
  void *out;
  int64_t count;
  bool exclusive;
  const int32_t *offsets;
  int64_t segments;
  int64_t chunk;
  tier_device *device;
} work;

typedef void contender(const work *w);

contender plain_scan, simd_scan, vector_sum, nested_sums, plain_sum_f64, copy_items;

/* On all cores. */
contender parallel_scan, parallel_sum, parallel_copy;

#endif
