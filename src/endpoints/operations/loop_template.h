/* Defines ep_loop_<NAME> for items of TYPE. They are integers if there is a SIGNED_TYPE, of which TYPE is the unsigned
 * kind; reals if there is a BITS_TYPE, an integer as wide; and with PAIRS either, each with an int beside it. NARROW
 * says that wider vectors would not help. */
#define OWN(word) TIER_JOIN(word##_, NAME)

typedef TYPE OWN(loose) __attribute__((aligned(1), may_alias));

/* Never, for an integer. */
TIER_INLINE bool OWN(is_nan)(TYPE value) { return isunordered(value, 0.0F); }

TIER_INLINE TYPE OWN(one_nan)(TYPE value) {
  return OWN(is_nan)(value) ? _Generic(value, float : NAN, double : NAN, long double : NAN, default : 0) : value;
}

TIER_INLINE void OWN(store)(OWN(loose) * to, TYPE value) {
  *to = value;
  if (sizeof value == sizeof(long double) && LONG_DOUBLE_PADDING > 0)
    memset((char *)(to + 1) - LONG_DOUBLE_PADDING, 0, LONG_DOUBLE_PADDING);
}

#if defined(SIGNED_TYPE)

TIER_INLINE TYPE OWN(combine)(ep_step step, TYPE a, TYPE b) {
  switch (step) {
  case EP_MAX: return a > b ? a : b;
  case EP_MIN: return a < b ? a : b;
  case EP_SIGNED_MAX: return (SIGNED_TYPE)a > (SIGNED_TYPE)b ? a : b;
  case EP_SIGNED_MIN: return (SIGNED_TYPE)a < (SIGNED_TYPE)b ? a : b;
  case EP_SUM: return a + b;
  case EP_PROD: return 1U * a * b;
  case EP_LAND: return (a != 0) & (b != 0);
  case EP_LOR: return (a | b) != 0;
  case EP_LXOR: return (a != 0) ^ (b != 0);
  case EP_BAND: return a & b;
  case EP_BOR: return a | b;
  case EP_BXOR: return a ^ b;
  default: return b;
  }
}

#elif defined(BITS_TYPE)

/* Between zeros the plain choice is `b`. But a maximum is negative only if `a` is, and a minimum always if `a` is. */
TIER_INLINE TYPE OWN(extreme)(bool largest, TYPE a, TYPE b) {
  union {
    TYPE value;
    BITS_TYPE bits;
  } choice = {(largest ? a > b : a < b) ? a : b}, first = {a}, sign = {-0.0F};
  choice.bits = largest ? choice.bits & (first.bits | ~sign.bits) : choice.bits | (first.bits & sign.bits);
  return isunordered(a, b) ? NAN : choice.value;
}

TIER_INLINE TYPE OWN(combine)(ep_step step, TYPE a, TYPE b) {
  switch (step) {
  case EP_MAX: return OWN(extreme)(true, a, b);
  case EP_MIN: return OWN(extreme)(false, a, b);
  case EP_SUM: return OWN(one_nan)(a + b);
  case EP_PROD: return OWN(one_nan)(a * b);
  default: return OWN(one_nan)(b);
  }
}

TIER_INLINE void OWN(multiply_complex)(OWN(loose) * out, const OWN(loose) * left, const OWN(loose) * right,
                                       int64_t count) {
  INDEPENDENT
  for (int64_t i = 0; i < count; i += 2) {
    TYPE a = left[i], b = left[i + 1], c = right[i], d = right[i + 1];
    OWN(store)(&out[i], OWN(one_nan)(a * c - b * d));
    OWN(store)(&out[i + 1], OWN(one_nan)(a * d + b * c));
  }
}

#endif

#ifdef PAIRS

enum { OWN(INDEX) = (sizeof(TYPE) + sizeof(int) - 1) / sizeof(int) * sizeof(int), OWN(EXTENT) = 2 * OWN(INDEX) };

TIER_INLINE int OWN(index)(const char *pair) { return *(const loose_int *)(pair + OWN(INDEX)); }

TIER_INLINE void OWN(store_pair)(char *to, TYPE value, const char *source) {
  OWN(store)((OWN(loose) *)to, value);
  *(loose_int *)(to + OWN(INDEX)) = OWN(index)(source);
}

/* A NaN wins, and of equals the lower index. */
TIER_INLINE void OWN(each)(ep_step step, char *out, const char *left, const char *right, int64_t count) {
  for (; count > 0; count--, out += OWN(EXTENT), left += OWN(EXTENT), right += OWN(EXTENT)) {
    TYPE a = *(const OWN(loose) *)left, b = *(const OWN(loose) *)right;
    if (step == EP_MAXLOC ? a > b : a < b)
      OWN(store_pair)(out, a, left);
    else if (step == EP_MAXLOC ? b > a : b < a)
      OWN(store_pair)(out, b, right);
    else if (OWN(is_nan)(a) == OWN(is_nan)(b) ? OWN(index)(left) <= OWN(index)(right) : OWN(is_nan)(a))
      OWN(store_pair)(out, OWN(one_nan)(a), left);
    else
      OWN(store_pair)(out, OWN(one_nan)(b), right);
  }
}

#else

TIER_INLINE void OWN(each)(ep_step step, OWN(loose) * out, const OWN(loose) * left, const OWN(loose) * right,
                           int64_t count) {
  INDEPENDENT
  for (int64_t i = 0; i < count; i++) OWN(store)(&out[i], OWN(combine)(step, left[i], right[i]));
}

#endif

/* Each case has its step as a constant, and so a loop of its own. */
TIER_INLINE void OWN(any_step)(ep_step step, void *out, const void *left, const void *right, int64_t count) {
  switch (step) {
#ifdef PAIRS
  case EP_MAXLOC: OWN(each)(EP_MAXLOC, out, left, right, count); break;
  case EP_MINLOC: OWN(each)(EP_MINLOC, out, left, right, count); break;
#else
  case EP_MAX: OWN(each)(EP_MAX, out, left, right, count); break;
  case EP_MIN: OWN(each)(EP_MIN, out, left, right, count); break;
  case EP_SUM: OWN(each)(EP_SUM, out, left, right, count); break;
  case EP_PROD: OWN(each)(EP_PROD, out, left, right, count); break;
#endif
#if defined(SIGNED_TYPE)
  case EP_SIGNED_MAX: OWN(each)(EP_SIGNED_MAX, out, left, right, count); break;
  case EP_SIGNED_MIN: OWN(each)(EP_SIGNED_MIN, out, left, right, count); break;
  case EP_LAND: OWN(each)(EP_LAND, out, left, right, count); break;
  case EP_LOR: OWN(each)(EP_LOR, out, left, right, count); break;
  case EP_LXOR: OWN(each)(EP_LXOR, out, left, right, count); break;
  case EP_BAND: OWN(each)(EP_BAND, out, left, right, count); break;
  case EP_BOR: OWN(each)(EP_BOR, out, left, right, count); break;
  case EP_BXOR: OWN(each)(EP_BXOR, out, left, right, count); break;
#elif defined(BITS_TYPE)
  case EP_COMPLEX_PROD: OWN(multiply_complex)(out, left, right, count); break;
#endif
  default: OWN(each)(EP_COPY, out, right, right, count);
  }
}

#if defined(__x86_64__) && !defined(NARROW)
__attribute__((target("avx2"))) static void OWN(with_avx2)(ep_step step, void *out, const void *left, const void *right,
                                                           int64_t count) {
  OWN(any_step)(step, out, left, right, count);
}
#endif

void OWN(ep_loop)(ep_step step, void *out, const void *left, const void *right, int64_t count) {
#if defined(__x86_64__) && !defined(NARROW)
  if (count * (int64_t)sizeof(TYPE) >= WIDE_BYTES && __builtin_cpu_supports("avx2")) {
    OWN(with_avx2)(step, out, left, right, count);
    return;
  }
#endif
  OWN(any_step)(step, out, left, right, count);
}

#undef OWN
#undef NAME
#undef TYPE
#undef SIGNED_TYPE
#undef BITS_TYPE
