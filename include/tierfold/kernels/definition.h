/* Template: turns the macros that define an operator into the types, functions and traits that all kernels use.
 * operator.h explains those for users. The built-in operators have a few more:
 *
 *   TIER_LOAD_WITH(form, x, second, place)   in place of TIER_LOAD. `second` is from the other input, if
 *                                            TIER_TAKES_SECOND; `place` is the item's index in its segment, in array
 *                                            order, if TIER_TAKES_PLACES
 *   TIER_FINISH_WITH(form, item, count)      in place of TIER_FINISH; `count` is the segment's, and 0 in a scan
 *   TIER_IN_TYPES, TIER_OUT_TYPES            the sets of types that arrays may have. Kernels convert from and to them,
 *                                            with TIER_WIDEN(type, bits) and TIER_NARROW(type, output)
 *   TIER_ONLY_REDUCES                        leaves the scans' kernels out
 *   TIER_HAS_ADJOINT                         gives the scans of tiles the steps of gpu/adjoint.h
 *   TIER_LOAD_TOTAL(form, x, count, place)   a cheaper way to the total of a constant count of neighbouring inputs
 *   TIER_LOAD_PAIR(x, has_x, y, has_y), TIER_KEEPS(form, x)
 *                                            a cheaper way to the total of two, if they count; and whether one does,
 *                                            as all do unless the form skips NaNs. Whole pairs are plain together
 *   TIER_ARE_PLAIN(a, b), TIER_PLAIN_COMBINE(a, b)
 *                                            a cheaper combine with the same bits, for items that are plain together.
 *                                            That must be symmetric and transitive, and hold for their result too;
 *                                            in a reduce, among the results of one level
 *   TIER_PLAIN_IS_RIGHT(a, b, plain)         whether the plain combine gave the right result for other items as well
 *   TIER_RULES_OUT_NAN(item)                 true of a prefix only if no output up to it is a NaN */
#include "table.h"

typedef TIER_TYPE TIER_OWN(item);
#ifdef TIER_IN_TYPE
typedef TIER_IN_TYPE TIER_OWN(input);
#else
typedef TIER_TYPE TIER_OWN(input);
#endif
#ifdef TIER_OUT_TYPE
typedef TIER_OUT_TYPE TIER_OWN(output);
#else
typedef TIER_TYPE TIER_OWN(output);
#endif

#ifdef TIER_COMMUTES
enum { TIER_OWN(commutes) = true };
#else
enum { TIER_OWN(commutes) = false };
#endif
#ifdef TIER_REGROUPS
enum { TIER_OWN(regroups) = true };
#else
enum { TIER_OWN(regroups) = false };
#endif
#ifdef TIER_TAKES_SECOND
enum { TIER_OWN(takes_second) = true };
#else
enum { TIER_OWN(takes_second) = false };
#endif
#ifdef TIER_TAKES_PLACES
enum { TIER_OWN(takes_places) = true };
#else
enum { TIER_OWN(takes_places) = false };
#endif
#ifdef TIER_ONLY_REDUCES
enum { TIER_OWN(only_reduces) = true };
#else
enum { TIER_OWN(only_reduces) = false };
#endif

/* A built-in item may be aligned to more than its words, for the GPU's loads. */
enum {
#ifdef TIER_NARROW
  TIER_OWN(word_size) = sizeof(TIER_OWN(output))
#else
  TIER_OWN(word_size) = sizeof(TIER_OWN(item)) % 4     ? 1
                        : alignof(TIER_OWN(item)) >= 8 ? 8
                                                       : 4
#endif
};

TIER_INLINE TIER_OWN(item)
    TIER_OWN(load)(const tier_form *form, TIER_OWN(input) x, TIER_OWN(input) second, int64_t place) {
  (void)form, (void)second, (void)place;
#if defined(TIER_LOAD_WITH)
  return TIER_LOAD_WITH(form, x, second, place);
#elif defined(TIER_LOAD)
  return TIER_LOAD(x);
#else
  return x;
#endif
}

TIER_INLINE TIER_OWN(item) TIER_OWN(combine)(TIER_OWN(item) left, TIER_OWN(item) right) {
#ifdef TIER_MIRRORED
  return TIER_COMBINE(right, left);
#else
  return TIER_COMBINE(left, right);
#endif
}

TIER_INLINE TIER_OWN(output) TIER_OWN(finish)(const tier_form *form, TIER_OWN(item) item, int64_t count) {
  (void)form, (void)count;
#if defined(TIER_FINISH_WITH)
  return TIER_FINISH_WITH(form, item, count);
#elif defined(TIER_FINISH)
  return TIER_FINISH(item);
#else
  return item;
#endif
}

TIER_HOST_UNFUSED static inline void TIER_OWN(load_one)(const tier_form *form, const void *input, const void *other,
                                                        void *item) {
  TIER_OWN(input) second;
  __builtin_memset((void *)&second, 0, sizeof second);
  if (TIER_OWN(takes_second) && other) second = *(const TIER_OWN(input) *)other;
  *(TIER_OWN(item) *)item = TIER_OWN(load)(form, *(const TIER_OWN(input) *)input, second, 0);
}

TIER_HOST_UNFUSED static inline void TIER_OWN(combine_one)(const void *left, const void *right, void *result) {
  *(TIER_OWN(item) *)result = TIER_OWN(combine)(*(const TIER_OWN(item) *)left, *(const TIER_OWN(item) *)right);
}

TIER_HOST_UNFUSED static inline void TIER_OWN(finish_one)(const tier_form *form, const void *item, int64_t count,
                                                          void *output) {
  *(TIER_OWN(output) *)output = TIER_OWN(finish)(form, *(const TIER_OWN(item) *)item, count);
}

static inline __attribute__((unused)) const tier_definition *TIER_OWN(definition)(void) {
  static const tier_definition definition = {
      sizeof(TIER_OWN(input)),   sizeof(TIER_OWN(item)), sizeof(TIER_OWN(output)), alignof(TIER_OWN(input)),
      alignof(TIER_OWN(output)), TIER_OWN(word_size),    TIER_OWN(commutes),       TIER_OWN(regroups),
      TIER_OWN(takes_second),    TIER_OWN(takes_places), TIER_OWN(only_reduces),   TIER_OWN(load_one),
      TIER_OWN(combine_one),     TIER_OWN(finish_one)};
  return &definition;
}
