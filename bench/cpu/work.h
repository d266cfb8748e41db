/* What the parts of the CPU benchmark share: a piece of work, and those who contend at it. */
#ifndef TIERFOLD_BENCH_CPU_WORK_H
#define TIERFOLD_BENCH_CPU_WORK_H

#include <tierfold/tierfold.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct work work;
typedef void contender(const work *w);

typedef struct peer {
  const char *name;
  contender *run;
} peer;

enum { MOST_PEERS = 3 };

/* Running totals of so many bytes are four vectors or more, which hide the latency of an addition. */
enum { WAYS_BYTES = 256 };

/* Fewer items are made and checked on one thread, since idle threads would still spin while a short row is timed. */
enum { PARALLEL_ITEMS = 1 << 20 };

/* An operator on a pair of types, with what a C programmer would write in place of tierfold. */
typedef struct job {
  const char *figure, *name;
  bool scan;
  tier_op op;
  tier_type in_type, out_type;
  contender *reference; /* gives the right bits; NULL where the peers do */
  peer peers[MOST_PEERS];
  bool exclusive, reverse;
  bool is_rough;               /* the reference gives only about the right values */
  const tier_operator *custom; /* for TIER_CUSTOM */
} job;

struct work {
  const job *job;
  const void *in;
  void *out;
  int64_t count;
  tier_device *device; /* NULL: all cores */
  /* At most one of these. */
  const int32_t *offsets;
  int64_t row_length; /* each row is a segment */
  int64_t columns;    /* each column is */
  int64_t chunk;      /* a stream is fed so many at a time */
  int64_t segments;
  int64_t position; /* where that stream starts */
};

/* The loops, built for one instruction set. */
typedef struct loops {
  const char *isa;
  const job *vectors; /* up to one with no name; the first two are the sum and the scan of f32 */
  job all_core_sum, all_core_scan, row_sums, row_scans, column_sums, column_scans, offset_sums, exact_sum;
  contender *plain_sum, *read, *copy, *all_core_read, *all_core_copy;
  float (*sum_f32)(const float *in, int64_t count);
  float (*scan_f32)(float sum, const float *in, float *out, int64_t count);
} loops;

extern const loops loops_baseline, loops_avx2, loops_avx512, loops_neon;

/* Those of the instruction set that the library has chosen. */
extern const loops *peer_loops;

contender tbb_sum, tbb_scan;

#ifdef __cplusplus
}
#endif

#endif
