/* The peers, at -O3 and with the widest vectors that the machine has when it runs them. */
#include "cpu_peers.h"

#include <omp.h>
#include <string.h>

#if defined(__x86_64__)
#define WIDEST __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST
#endif

void plain_scan(const work *w) {
  const float *restrict in = w->in;
  float *restrict out = w->out;
  float sum = 0;
  if (w->exclusive)
    for (int64_t i = 0; i < w->count; i++) out[i] = sum, sum += in[i];
  else
    for (int64_t i = 0; i < w->count; i++) out[i] = sum += in[i];
}

WIDEST static void scan_from(float sum, const float *restrict in, float *restrict out, int64_t count, bool exclusive) {
  if (exclusive) {
#pragma omp simd reduction(inscan, + : sum)
    for (int64_t i = 0; i < count; i++) {
      out[i] = sum;
#pragma omp scan exclusive(sum)
      sum += in[i];
    }
  } else {
#pragma omp simd reduction(inscan, + : sum)
    for (int64_t i = 0; i < count; i++) {
      sum += in[i];
#pragma omp scan inclusive(sum)
      out[i] = sum;
    }
  }
}

void simd_scan(const work *w) { scan_from(0, w->in, w->out, w->count, w->exclusive); }

WIDEST static float sum_of(const float *in, int64_t count) {
  enum { LANES = 64 }; /* four or more vectors, which hides the latency of an addition */
  float lanes[LANES] = {0};
  int64_t i = 0;
  for (; i + LANES <= count; i += LANES)
    for (int lane = 0; lane < LANES; lane++) lanes[lane] += in[i + lane];
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int lane = 0; lane < LANES; lane++) sum += lanes[lane];
  for (; i < count; i++) sum += in[i];
  return sum;
}

void vector_sum(const work *w) { *(float *)w->out = sum_of(w->in, w->count); }

void nested_sums(const work *w) {
  const float *restrict in = w->in;
  float *restrict out = w->out;
  for (int64_t segment = 0; segment < w->segments; segment++) {
    float sum = 0;
    for (int64_t i = w->offsets[segment]; i < w->offsets[segment + 1]; i++) sum += in[i];
    out[segment] = sum;
  }
}

void plain_sum_f64(const work *w) {
  const double *in = w->in;
  double sum = 0;
  for (int64_t i = 0; i < w->count; i++) sum += in[i];
  *(double *)w->out = sum;
}

void copy_items(const work *w) { memcpy(w->out, w->in, (size_t)w->count * sizeof(float)); }

/* This thread's share of the work, in whole cache lines. */
static work own_share(const work *w) {
  int64_t size = (w->count / omp_get_num_threads() + 16) / 16 * 16;
  int64_t first = size * omp_get_thread_num() < w->count ? size * omp_get_thread_num() : w->count;
  return (work){.in = (const float *)w->in + first,
                .out = (float *)w->out + first,
                .count = size < w->count - first ? size : w->count - first};
}

/* The usual two passes: each thread sums its share, then scans it from the sum of those before. */
void parallel_scan(const work *w) {
  float sums[omp_get_max_threads()];
#pragma omp parallel
  {
    work share = own_share(w);
    sums[omp_get_thread_num()] = sum_of(share.in, share.count);
#pragma omp barrier
    scan_from(sum_of(sums, omp_get_thread_num()), share.in, share.out, share.count, w->exclusive);
  }
}

void parallel_sum(const work *w) {
  float sum = 0;
#pragma omp parallel reduction(+ : sum)
  {
    work share = own_share(w);
    sum += sum_of(share.in, share.count);
  }
  *(float *)w->out = sum;
}

void parallel_copy(const work *w) {
#pragma omp parallel
  {
    work share = own_share(w);
    copy_items(&share);
  }
}
