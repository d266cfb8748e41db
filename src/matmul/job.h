/* A batch of matrix products as the back ends see it. Both factors are lines of k items: the rows of a, and the columns
 * of b. So the two can change places, which changes no bit. */
#ifndef TIERFOLD_MATMUL_JOB_H
#define TIERFOLD_MATMUL_JOB_H

#include <tierfold/kernels/job.h>

#include "ops/convert.h"

enum { TIER_A, TIER_B, TIER_BIAS, TIER_OUT, TIER_MATRICES };

enum { TIER_BATCH_AXES = 3 }; /* in a job; a call with more that do not merge makes several jobs */

typedef struct tier_matrix {
  char *data;                       /* NULL for an absent bias */
  int64_t line_stride, item_stride; /* in bytes; the lines of the bias and the output are their rows */
} tier_matrix;

typedef struct tier_batch_axis {
  int64_t extent, strides[TIER_MATRICES];
} tier_batch_axis;

typedef struct tier_matmul_job {
  int64_t batches, m, n, k; /* only k may be 0 */
  int32_t in_type, out_type;
  tier_matrix matrices[TIER_MATRICES];
  tier_batch_axis axes[TIER_BATCH_AXES]; /* fastest first */
} tier_matmul_job;

TIER_INLINE int tier_accumulator_of(const tier_matmul_job *job) {
  return job->out_type == TIER_F64 ? TIER_F64 : TIER_F32;
}

TIER_INLINE int64_t tier_parts_of(int64_t count, int64_t part) { return (count + part - 1) / part; }

TIER_DIVIDES int64_t tier_divide(int64_t index, int64_t by) { return (int64_t)((uint64_t)index / (uint64_t)by); }

/* Takes the fastest digit, of that base, off an index. */
TIER_INLINE int64_t tier_take_digit(int64_t *index, int64_t base) {
  const int64_t whole = *index;
  *index = whole < base ? 0 : base == 1 ? whole : tier_divide(whole, base);
  return whole - *index * base;
}

/* The bytes from each matrix of the first product to that of another. */
TIER_INLINE void tier_find_batch(const tier_matmul_job *job, int64_t batch, int64_t offsets[TIER_MATRICES]) {
  for (int which = 0; which < TIER_MATRICES; which++) offsets[which] = 0;
  for (int d = 0; batch; d++) {
    const int64_t digit = tier_take_digit(&batch, job->axes[d].extent);
    for (int which = 0; which < TIER_MATRICES; which++) offsets[which] += digit * job->axes[d].strides[which];
  }
}

/* The order's binary counter is a stack, with the total of a block for each set bit of the count. These are the bits
 * whose totals the next item takes off it. The last item takes them all. */
TIER_INLINE uint64_t tier_bits_joined(uint64_t count, bool is_last) { return is_last ? count : count & ~(count + 1); }

#endif
