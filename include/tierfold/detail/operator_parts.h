/* Template: turns the parameters of collectives.h into the functions and traits that the other templates use.
 * collectives.hpp has the same for a functor. The built-in operators have these parameters too:
 *
 *   TIER_BUILT_IN        made of arithmetic.h, which no compiler fuses
 *   TIER_REDUX           its tier_redux
 *   TIER_UNDO(total, x)  takes the last operand out again
 *   TIER_SCAN_RESULT     a type for tier_scan_NAME that the type's operators share */
#include "template.h"

#ifdef TIER_BUILT_IN
TIER_DEVICE TIER_TYPE TIER_NAMED(admit)(TIER_TYPE item) { return item; }
TIER_DEVICE TIER_TYPE TIER_NAMED(combine)(TIER_TYPE a, TIER_TYPE b) { return TIER_COMBINE(a, b); }
#else
TIER_DEVICE TIER_TYPE TIER_NAMED(admit)(TIER_TYPE item) { return tier_sealed(item); }

/* A single word is not both a product and a term of the next call's sum, so it needs no seal. */
TIER_UNFUSED_DEVICE TIER_TYPE TIER_NAMED(combine)(TIER_TYPE a, TIER_TYPE b) {
  TIER_TYPE left = tier_renewed(a);
  TIER_TYPE right = tier_renewed(b);
  TIER_TYPE joined = TIER_COMBINE(left, right);
  return sizeof joined > 4 ? TIER_NAMED(admit)(joined) : joined;
}
#endif

/* Turns a raw value, or none, into a result. */
TIER_DEVICE TIER_TYPE TIER_NAMED(result)(TIER_TYPE value, bool present) {
#ifdef TIER_ABSENT
  if (!present) value = TIER_ABSENT;
#else
  if (!present) __builtin_memset((void *)&value, 0, sizeof value);
#endif
#ifdef TIER_OUTPUT
  value = TIER_OUTPUT(value);
#endif
  return value;
}

TIER_DEVICE TIER_TYPE TIER_NAMED(undo)(TIER_TYPE total, __attribute__((unused)) TIER_TYPE item) {
#ifdef TIER_UNDO
  total = TIER_UNDO(total, item);
#endif
  return total;
}

TIER_DEVICE tier_traits TIER_NAMED(traits)(void) {
  tier_traits traits = {false, false, false, false, TIER_NO_REDUX};
#ifdef TIER_COMMUTATIVE
  traits.commutes = true;
#endif
#ifdef TIER_REGROUPS
  traits.regroups = true;
#endif
#ifdef TIER_IDENTITY
  traits.takes_anything = true;
#endif
#ifdef TIER_UNDO
  traits.undoes = true;
#endif
#ifdef TIER_REDUX
  traits.redux = TIER_REDUX;
#endif
  return traits;
}

#ifdef TIER_SCAN_RESULT
typedef TIER_SCAN_RESULT TIER_NAMED(scan);
#else
typedef struct {
  TIER_TYPE inclusive, exclusive, aggregate;
} TIER_NAMED(scan);
#endif
