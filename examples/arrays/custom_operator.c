/* An operator of one's own: the running product of 2 x 2 matrices, which gives the Fibonacci numbers.
 * Compiled as C it runs on the CPU and the lockstep executor; compiled by nvcc, on the CPU and CUDA. */
#include <inttypes.h>
#include <stdio.h>

#include <tierfold/tierfold.h>

struct matrix {
  uint64_t a, b, c, d;
};

TIER_INLINE struct matrix multiply(struct matrix x, struct matrix y) {
  struct matrix product = {x.a * y.a + x.b * y.c, x.a * y.b + x.b * y.d, x.c * y.a + x.d * y.c, x.c * y.b + x.d * y.d};
  return product;
}

#define TIER_NAME matrix
#define TIER_TYPE struct matrix
#define TIER_COMBINE multiply
#include <tierfold/operator.h>

enum { COUNT = 90 };

int main(void) {
  struct matrix powers[COUNT];
  for (int i = 0; i < COUNT; i++) powers[i] = (struct matrix){1, 1, 1, 0};

  tier_operator product = tier_operator_matrix();
  tier_array in_place = tier_vector(powers, COUNT);
  if (tier_scan(NULL, TIER_CUSTOM, in_place, in_place, &(tier_options){.custom = &product}) != TIER_OK) {
    fprintf(stderr, "%s\n", tier_last_error());
    return 1;
  }

  printf("F(%d) = %" PRIu64 "\n", COUNT, powers[COUNT - 1].b);
  return powers[COUNT - 1].b == 2880067194370816120 ? 0 : 1;
}
