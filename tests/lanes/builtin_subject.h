/* Template: the subject for one built-in operator, or with SUBJECT_TABLE defined, its entry in the table. */
#ifdef SUBJECT_TABLE
&TIER_JOIN(subject_, TIER_NAME),
#else

/* Odd integers keep a product from reaching 0. Floats lie near 1, with a few of every awkward kind. */
static void TIER_NAMED(make)(void *item, __attribute__((unused)) int index, __attribute__((unused)) bool padding,
                             uint64_t random) {
#ifdef TIER_MINUS_ZERO
  const double awkward[] = {-NAN, INFINITY, -INFINITY, 0.0, -0.0, 1e-41, -1e-310};
  size_t pick = scramble(random) % 300;
  *(TIER_TYPE *)item =
      (TIER_TYPE)(pick < sizeof awkward / sizeof *awkward ? awkward[pick] : (double)(int64_t)random * 0x1p-62);
#else
  *(TIER_TYPE *)item = (TIER_TYPE)(random | 1);
#endif
}

static void TIER_NAMED(finish)(void *result, const void *prefix) {
  *(TIER_TYPE *)result = prefix ? TIER_OUTPUT(*(const TIER_TYPE *)prefix) : TIER_ABSENT;
}

#define SUBJECT TIER_NAME
#define ITEM TIER_TYPE
#define COMBINE TIER_COMBINE
#define MAKE TIER_NAMED(make)
#define FINISH TIER_NAMED(finish)
#include "subject_kernels.h"
#endif
