/* The exact sum by MPFR, which shares nothing with the library's accumulator. */
#include "model.h"

#include <stdlib.h>

#if TIERFOLD_TEST_MPFR
#include <mpfr.h>

double model_exact_sum(const double *values, int64_t count, tier_type type) {
  /* Doubles span 2098 bits, so with 64 more for carries no addition rounds. */
  MPFR_DECL_INIT(sum, 2098 + 64);
  mpfr_set_zero(sum, count > 0 ? -1 : 1);
  for (int64_t i = 0; i < count; i++) mpfr_add_d(sum, sum, values[i], MPFR_RNDN);
  return type == TIER_F32 ? mpfr_get_flt(sum, MPFR_RNDN) : mpfr_get_d(sum, MPFR_RNDN);
}
#else
double model_exact_sum(const double *values, int64_t count, tier_type type) {
  (void)values, (void)count, (void)type;
  fprintf(stderr, "this build has no MPFR, and must not ask the model for an exact sum\n");
  abort();
}
#endif
