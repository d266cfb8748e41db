/* How a wave adds values to an exact sum in shared memory.
 *
 * Adding a large constant to a value leaves its leading bits as an integer in the low bits of the
 * result, and the wave totals those with no error. What is left of the values goes round again with
 * a smaller constant, until nothing is: twice for f32 values that span 20 decades, and three times for f64. */
#ifndef TIERFOLD_GPU_EXACT_WAVE_H
#define TIERFOLD_GPU_EXACT_WAVE_H

#include <tierfold/warp.h>

#include "core/exact.h"
#include "gpu/words.h"

enum {
  TIER_EXACT_VALUES = 16,     /* in a lane: more share the cost of the wave's total, and take registers */
  TIER_EXACT_RESIDENT = 6,    /* blocks on a multiprocessor, for which those registers leave room */
  TIER_EXACT_AHEAD = 2,       /* how many of a wave's loads ahead it prefetches */
  TIER_SLICE_BITS = 50,       /* so that a wave's integers add up within 63 bits */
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
  return (int)(tier_warp_reduce_max_u32(tier_wave(), largest) >> 20);
}

/* In three parts, since a GPU may add 32-bit integers across a wave in one instruction. */
TIER_DEVICE int64_t tier_wave_total(int64_t own) {
  enum { BITS = 20, MASK = (1 << BITS) - 1 };
  int64_t total = tier_warp_reduce_sum_i32(tier_wave(), (int32_t)(own >> 2 * BITS));
  total = total * (1 << BITS) + tier_warp_reduce_sum_i32(tier_wave(), (int32_t)(own >> BITS) & MASK);
  return total * (1 << BITS) + tier_warp_reduce_sum_i32(tier_wave(), (int32_t)own & MASK);
}

/* Takes the multiples of 2^(position - 1074) out of the values. Says whether the wave has anything left. */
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
  int64_t all = tier_wave_total((int64_t)total);
  tier_wave_barrier(tier_all_lanes());
  /* Each lane works out all three digits, which is quicker than a branch to each. */
  const int64_t low = tier_exact_digit(all, position, 0), middle = tier_exact_digit(all, position, 1),
                high = tier_exact_digit(all, position, 2);
  const int lane = tier_lane();
  if (lane < 3) sum->limbs[(unsigned)position / 32 + lane] += lane == 0 ? low : lane == 1 ? middle : high;
  return tier_ballot(tier_all_lanes(), left << 1);
}

/* A value that is missing is -0. Returns what the wave saw, besides huge values. */
TIER_DEVICE unsigned tier_add_values(tier_exact *sum, double *values) {
  int exponent;
  while ((exponent = tier_largest_exponent(values)) >= TIER_HUGE_EXPONENT) {
    tier_wave_barrier(tier_all_lanes());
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
    if (!tier_ballot(tier_all_lanes(), others)) return TIER_SAW_MINUS_ZERO;
  }
  int position = exponent + 52 - TIER_SLICE_BITS;
  TIER_NO_UNROLL
  for (bool more = true; more; position = position > TIER_SLICE_BITS ? position - TIER_SLICE_BITS : 0)
    more = tier_add_slice(sum, values, position);
  return TIER_SAW_OTHER;
}

/* A wave's whole load of a dense array. `size` is a constant. */
TIER_DEVICE void tier_read_dense_values(double *values, const char *from, bool prefetches, int size) {
  const ptrdiff_t row = (ptrdiff_t)tier_wave_size() * size;
  if (prefetches)
    tier_prefetch_line(from + (TIER_EXACT_AHEAD * row + (ptrdiff_t)tier_lane() * size) * TIER_EXACT_VALUES);
  from += (ptrdiff_t)tier_lane() * size;
  TIER_GPU_UNROLL
  for (int j = 0; j < TIER_EXACT_VALUES; j++)
    values[j] = size == 4 ? ((const float *)(from + j * row))[0] : ((const double *)(from + j * row))[0];
}

/* The wave's next load, of the `left` items from `begin` on. */
TIER_DEVICE void tier_read_values(const tier_job *job, int64_t begin, int left, double *values) {
  TIER_SHARED(uint64_t, staged, (size_t)TIER_EXACT_VALUES * TIER_GPU_THREADS);
  const tier_view *in = &job->in;
  const int wave = tier_wave_size(), step = TIER_EXACT_VALUES * wave;
  bool is_whole = left >= step && tier_view_is_dense(in), prefetches = left >= (TIER_EXACT_AHEAD + 1) * step;
  if (is_whole && in->size == 4) {
    tier_read_dense_values(values, in->data + begin * 4, prefetches, 4);
  } else if (is_whole && in->size == 8) {
    tier_read_dense_values(values, in->data + begin * 8, prefetches, 8);
  } else {
    tier_comb comb = {begin + tier_lane(), wave,
                      tier_clamp(tier_whole_waves(left + wave - 1 - tier_lane()), 0, TIER_EXACT_VALUES)};
    uint64_t *own = staged + tier_thread();
    tier_start_gather64(in, comb, own, TIER_GPU_THREADS);
    tier_finish_gather64(&job->form, in->size, comb.count, own, TIER_GPU_THREADS);
    tier_await_copies();
    TIER_GPU_UNROLL
    for (int j = 0; j < TIER_EXACT_VALUES; j++)
      values[j] = j < comb.count ? tier_from_bits_f64(own[(ptrdiff_t)j * TIER_GPU_THREADS]) : -0.0;
  }
}

/* A wave sets `sum` to that of the items [begin, end), at most a tile of them. Its first lane has the result. */
TIER_DEVICE void tier_sum_range(const tier_job *job, int64_t begin, int64_t end, tier_exact *sum) {
  const int wave = tier_wave_size(), step = TIER_EXACT_VALUES * wave;
  tier_wave_barrier(tier_all_lanes());
  for (int limb = tier_lane(); limb < TIER_EXACT_LIMBS; limb += wave) sum->limbs[limb] = 0;
  if (tier_lane() == 0) sum->saw = 0;
  unsigned saw = 0;
  TIER_NO_UNROLL
  for (int left = (int)(end - begin); left > 0; left -= step, begin += step) {
    double values[TIER_EXACT_VALUES];
    tier_read_values(job, begin, left, values);
    saw |= tier_add_values(sum, values);
  }
  tier_wave_barrier(tier_all_lanes());
  if (tier_lane() == 0) sum->saw |= saw;
}

#endif
