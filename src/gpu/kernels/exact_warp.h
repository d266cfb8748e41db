/* How a warp adds values to an exact sum in shared memory.
 *
 * Adding a large constant to a value leaves its leading bits as an integer in the low bits of the
 * result, and the warp totals those with no error. What is left of the values goes round again with
 * a smaller constant, until nothing is: twice for f32 values that span 20 decades, and three times for f64. */
#ifndef TIERFOLD_GPU_KERNELS_EXACT_WARP_H
#define TIERFOLD_GPU_KERNELS_EXACT_WARP_H

#include <tierfold/kernels/gpu/parts/spot.h>
#include <tierfold/warp.h>

#include "ops/convert.h"
#include "ops/exact.h"

enum {
  TIER_EXACT_VALUES = 16,     /* in a lane: more share the cost of the warp's total, and take registers */
  TIER_EXACT_RESIDENT = 6,    /* blocks on a multiprocessor, for which those registers leave room */
  TIER_EXACT_AHEAD = 2,       /* how many of a warp's loads ahead it prefetches */
  TIER_EXACT_STEPS = 1 << 20, /* loads for which the limbs have room */
  TIER_SLICE_BITS = 50,       /* so that a warp's integers add up within 63 bits */
  TIER_HUGE_EXPONENT = 0x7fb, /* from here on a value leaves no room for the constant, or is not finite */
};

/* Other lanes may be adding to the same sum. */
TIER_DEVICE_CALL void tier_add_huge(tier_exact *sum, double value) {
  tier_exact_term term = tier_exact_term_of(tier_bits_f64(value));
  tier_atomic_or_u64(&sum->saw, term.saw);
  for (int digit = 0; digit < 3; digit++)
    tier_atomic_add_i64(&sum->limbs[term.position / 32 + digit], tier_exact_digit(term.mantissa, term.position, digit));
}

/* The exponent, in its place in the high word. */
TIER_DEVICE uint32_t tier_magnitude(double value) { return (uint32_t)(tier_bits_f64(value) >> 32) & 0x7ff00000; }

TIER_DEVICE int tier_largest_exponent(const double *values) {
  uint32_t largest = 0;
  TIER_GPU_UNROLL
  for (int j = 0; j < TIER_EXACT_VALUES; j++) largest = tier_max_u32(largest, tier_magnitude(values[j]));
  return (int)(tier_warp_reduce_max_u32(tier_warp_group(TIER_WARP), largest) >> 20);
}

/* In three parts, since a GPU may add 32-bit integers across a warp in one instruction. */
TIER_DEVICE int64_t tier_total_of_warp(int64_t own) {
  enum { BITS = 20, MASK = (1 << BITS) - 1 };
  int64_t total = tier_warp_reduce_sum_i32(tier_warp_group(TIER_WARP), (int32_t)(own >> 2 * BITS));
  total = total * (1 << BITS) + tier_warp_reduce_sum_i32(tier_warp_group(TIER_WARP), (int32_t)(own >> BITS) & MASK);
  return total * (1 << BITS) + tier_warp_reduce_sum_i32(tier_warp_group(TIER_WARP), (int32_t)own & MASK);
}

/* Takes the multiples of 2^(position - 1074) out of the values. Says whether the warp has anything left. */
TIER_DEVICE bool tier_add_slice(tier_exact *sum, double *values, int position) {
  uint64_t shifter_bits = (uint64_t)(position + 1) << 52 | (uint64_t)1 << 51;
  double shifter = tier_from_bits_f64(shifter_bits);
  uint64_t total = -(TIER_EXACT_VALUES * shifter_bits), left = 0;
  TIER_GPU_UNROLL
  for (int j = 0; j < TIER_EXACT_VALUES; j++) {
    double shifted = values[j] + shifter;
    values[j] -= shifted - shifter;
    total += tier_bits_f64(shifted);
    left |= tier_bits_f64(values[j]);
  }
  int64_t all = tier_total_of_warp((int64_t)total);
  tier_meet_warp();
  /* Each lane works out all three digits, which is quicker than a branch to each. */
  const int64_t low = tier_exact_digit(all, position, 0), middle = tier_exact_digit(all, position, 1),
                high = tier_exact_digit(all, position, 2);
  const int lane = tier_lane_in_warp();
  if (lane < 3) sum->limbs[(unsigned)position / 32 + lane] += lane == 0 ? low : lane == 1 ? middle : high;
  return tier_vote(left << 1);
}

/* A value that is missing is -0. Returns what the warp saw, besides huge values. */
TIER_DEVICE unsigned tier_add_values(tier_exact *sum, double *values) {
  int exponent;
  while ((exponent = tier_largest_exponent(values)) >= TIER_HUGE_EXPONENT) {
    tier_meet_warp();
    TIER_GPU_UNROLL
    for (int j = 0; j < TIER_EXACT_VALUES; j++) {
      if (tier_magnitude(values[j]) >> 20 < TIER_HUGE_EXPONENT) continue;
      tier_add_huge(sum, values[j]);
      values[j] = -0.0;
    }
  }
  if (!exponent) {
    uint64_t others = 0;
    TIER_GPU_UNROLL
    for (int j = 0; j < TIER_EXACT_VALUES; j++) others |= tier_bits_f64(values[j]) ^ tier_bits_f64(-0.0);
    if (!tier_vote(others)) return TIER_SAW_MINUS_ZERO;
  }
  int position = exponent + 52 - TIER_SLICE_BITS;
  TIER_NO_UNROLL
  for (bool more = true; more; position = position > TIER_SLICE_BITS ? position - TIER_SLICE_BITS : 0)
    more = tier_add_slice(sum, values, position);
  return TIER_SAW_OTHER;
}

TIER_DEVICE int64_t tier_index_of(const tier_job *job, int64_t item) {
  return job->cuts.order ? job->cuts.order[item] : item;
}

/* A warp's whole load of a dense array. `type` is a constant. */
TIER_DEVICE void tier_read_dense_values(double *values, const char *from, bool prefetches, int type) {
  const ptrdiff_t size = tier_size_of(type), row = TIER_WARP * size, own = tier_lane_in_warp() * size;
  if (prefetches) tier_prefetch_line(from + (TIER_EXACT_AHEAD * row + own) * TIER_EXACT_VALUES);
  TIER_GPU_UNROLL
  for (int j = 0; j < TIER_EXACT_VALUES; j++)
    values[j] = tier_widen_f64(type, tier_read_bits(from + own + j * row, (int)size));
}

/* The warp's next load of an array, of the `left` items from `begin` on. */
TIER_DEVICE void tier_read_array(const tier_gpu_args *args, const tier_view *view, int64_t line, int64_t begin,
                                 int left, double *values) {
  const tier_job *job = &args->job;
  enum { STEP = TIER_EXACT_VALUES * TIER_WARP };
  const char *start = view->data + tier_offset_at(args, &view->outer, line);
  if (left >= STEP && tier_has_stride(&view->items, view->size) && !job->cuts.order) {
    const bool prefetches = left >= (TIER_EXACT_AHEAD + 1) * STEP;
    TIER_WITH_TYPE(view->type, TIER_FLOATS_TO_64,
                   tier_read_dense_values(values, start + begin * view->size, prefetches, type))
    return;
  }
  uint64_t bits[TIER_EXACT_VALUES] = {0};
  TIER_GPU_UNROLL
  for (int j = 0, i = tier_lane_in_warp(); j < TIER_EXACT_VALUES; j++, i += TIER_WARP)
    if (i < left)
      bits[j] = tier_read_bits(start + tier_offset_at(args, &view->items, tier_index_of(job, begin + i)), view->size);
  TIER_GPU_UNROLL
  for (int j = 0, i = tier_lane_in_warp(); j < TIER_EXACT_VALUES; j++, i += TIER_WARP) {
    values[j] = -0.0;
    if (i < left) TIER_WITH_TYPE(view->type, TIER_FLOATS_TO_64, values[j] = tier_widen_f64(type, bits[j]))
  }
}

/* Multiplies such a load by its factors, and masks it. */
TIER_DEVICE void tier_map_values(const tier_gpu_args *args, int64_t line, int64_t begin, int left, double *values) {
  const tier_job *job = &args->job;
  const char *factors = job->second.data + tier_offset_at(args, &job->second.outer, line);
  const char *mask = job->mask.data + tier_offset_at(args, &job->mask.outer, line);
  TIER_GPU_UNROLL
  for (int j = 0, i = tier_lane_in_warp(); j < TIER_EXACT_VALUES; j++, i += TIER_WARP) {
    if (i >= left) continue;
    const int64_t index = tier_index_of(job, begin + i);
    if (job->second.data) {
      const uint64_t bits = tier_read_bits(factors + tier_offset_at(args, &job->second.items, index), job->second.size);
      TIER_WITH_TYPE(job->second.type, TIER_FLOATS_TO_64,
                     values[j] = tier_prod_f64(values[j], tier_widen_f64(type, bits)))
    }
    if (job->mask.data && !mask[tier_offset_at(args, &job->mask.items, index)]) values[j] = 0;
  }
}

TIER_DEVICE_CALL void tier_make_room(tier_exact *sum) { tier_exact_normalise(sum, false); }

/* A warp sets `sum` to that of a line's items [begin, end). Its first lane has the result. */
TIER_DEVICE void tier_sum_range(const tier_gpu_args *args, int64_t line, int64_t begin, int64_t end, tier_exact *sum) {
  const tier_job *job = &args->job;
  const int step = TIER_EXACT_VALUES * TIER_WARP;
  tier_meet_warp();
  for (int limb = tier_lane_in_warp(); limb < TIER_EXACT_LIMBS; limb += TIER_WARP) sum->limbs[limb] = 0;
  if (tier_lane_in_warp() == 0) sum->saw = 0;
  unsigned saw = 0;
  TIER_NO_UNROLL
  for (uint32_t steps = 1; begin < end; begin += step, steps++) {
    const int left = (int)tier_least(end - begin, INT32_MAX);
    double values[TIER_EXACT_VALUES];
    tier_read_array(args, &job->in, line, begin, left, values);
    if (!TIER_MOSTLY(!job->second.data && !job->mask.data)) tier_map_values(args, line, begin, left, values);
    saw |= tier_add_values(sum, values);
    if (steps % TIER_EXACT_STEPS) continue;
    tier_meet_warp();
    if (!tier_lane_in_warp()) tier_make_room(sum);
  }
  tier_meet_warp();
  if (tier_lane_in_warp() == 0) sum->saw |= saw;
}

#endif
