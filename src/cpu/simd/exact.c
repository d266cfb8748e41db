/* The exact sum on vectors.
 *
 * Adding a large constant to x rounds it to a multiple of the constant's ulp, and leaves that
 * multiple in the low bits of the sum, where integer additions can total it with no error. What the
 * rounding cut off is exact too, and goes round again with a constant SLICE_BITS smaller. Most data
 * is used up in two or three such slices; any that is not goes to the limbs one value at a time. */
#include "cpu/simd/vector.h"

enum {
  LANES = TIER_VECTOR_BYTES / 8,
  BATCH = 512,     /* values that share their constants: small enough to stay in L1 between slices */
  FEWEST = 16,     /* shorter runs are added sooner one by one */
  SLICE_BITS = 50, /* so that BATCH multiples add up within 63 bits */
  MOST_SLICES = 6  /* about where slices cost more than single values */
};

typedef double doubles __attribute__((vector_size(TIER_VECTOR_BYTES)));
typedef uint64_t words __attribute__((vector_size(TIER_VECTOR_BYTES)));

static void add_each(tier_exact *sum, const double *x, int64_t count) {
  for (int64_t i = 0; i < count; i++) tier_exact_add(sum, tier_bits_f64(x[i]));
}

static int largest_exponent(const double *x, int64_t count) {
  int32_t largest = 0;
  /* Taking the low halves along, masked to nothing, is cheaper than leaving them out. */
  typedef int32_t halves __attribute__((vector_size(TIER_VECTOR_BYTES)));
  halves found = {0};
  for (int64_t i = 0; i < count; i += LANES) {
    words bits;
    memcpy(&bits, x + i, sizeof bits);
    halves exponents = (halves)(bits & 0x7ff0000000000000);
    halves greater = exponents > found;
    found = (exponents & greater) | (found & ~greater);
  }
  for (int lane = 0; lane < 2 * LANES; lane++) largest = found[lane] > largest ? found[lane] : largest;
  return largest >> 20;
}

/* Adds the multiples of 2^(position - 1074) in x, and leaves the rest in `rest`. Says if any is left. */
TIER_INLINE bool add_slice(tier_exact *sum, const double *x, double *rest, int64_t count, int position,
                           const double *next) {
  uint64_t shifter_bits = (uint64_t)(position + 1) << 52 | (uint64_t)1 << 51;
  double shifter = tier_from_bits_f64(shifter_bits);
  words totals = {0};
  words left = {0};
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; i += LANES) {
    doubles values;
    memcpy(&values, x + i, sizeof values);
    if (next) tier_prefetch(next + i, BATCH * sizeof *next, 1);
    doubles shifted = values + shifter;
    values -= shifted - shifter;
    totals += (words)shifted;
    left |= (words)values;
    memcpy(rest + i, &values, sizeof values);
  }
  uint64_t total = -(uint64_t)count * shifter_bits;
  uint64_t any = 0;
  for (int lane = 0; lane < LANES; lane++) {
    total += totals[lane];
    any |= left[lane];
  }
  tier_exact_add_scaled(sum, (int64_t)total, position);
  return any << 1;
}

/* `count` is a multiple of the vector's lanes. */
static void add_batch(tier_exact *sum, const double *x, int64_t count) {
  int exponent = largest_exponent(x, count);
  int position = exponent + 52 - SLICE_BITS;
  /* Zeros must have their signs looked at, and the largest values leave no room for a constant. */
  if (exponent == 0 || position + 2 >= 0x7ff) {
    add_each(sum, x, count);
    return;
  }
  sum->saw |= TIER_SAW_OTHER;
  alignas(TIER_VECTOR_BYTES) double rest[BATCH];
  bool more = add_slice(sum, x, rest, count, position, x);
  for (int slice = 1; more && slice < MOST_SLICES; slice++) {
    position = position > SLICE_BITS ? position - SLICE_BITS : 0;
    more = add_slice(sum, rest, rest, count, position, NULL);
  }
  if (more) add_each(sum, rest, count);
}

void TIER_FOR_ISA(add_exactly)(tier_exact *sum, const double *x, int64_t count) {
  int64_t done = 0;
  while (count - done >= FEWEST) {
    int64_t batch = count - done < BATCH ? (count - done) & -LANES : BATCH;
    add_batch(sum, x + done, batch);
    done += batch;
  }
  add_each(sum, x + done, count - done);
}
