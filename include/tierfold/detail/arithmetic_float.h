/* The operators on one float type. arithmetic.h includes this once per type. */
#define TIER_OF(name) TIER_JOIN(tier_##name##_, TIER_T)
#define TIER_MAGNITUDE ((TIER_BITS)-1 >> 1)
#define TIER_INFINITY (TIER_MAGNITUDE >> TIER_FRACTION_BITS << TIER_FRACTION_BITS)

TIER_INLINE TIER_BITS TIER_OF(bits)(TIER_NUMBER x) {
  TIER_BITS bits;
  __builtin_memcpy(&bits, &x, sizeof bits);
  return bits;
}

TIER_INLINE TIER_NUMBER TIER_OF(from_bits)(TIER_BITS bits) {
  TIER_NUMBER x;
  __builtin_memcpy(&x, &bits, sizeof x);
  return x;
}

TIER_INLINE TIER_NUMBER TIER_OF(nan)(void) {
  return TIER_OF(from_bits)(TIER_INFINITY | (TIER_BITS)1 << (TIER_FRACTION_BITS - 1));
}

TIER_INLINE bool TIER_OF(is_nan)(TIER_NUMBER x) {
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
  return (TIER_OF(bits)(x) & TIER_MAGNITUDE) > TIER_INFINITY;
#else
  return x != x;
#endif
}

TIER_INLINE TIER_NUMBER TIER_OF(canonical)(TIER_NUMBER x) { return TIER_OF(is_nan)(x) ? TIER_OF(nan)() : x; }

/* Hides a value from the optimiser, so that the caller's flags can neither fuse nor regroup the
 * operations on its two sides. The library is built with safe flags, and needs its loops vectorised. */
TIER_INLINE TIER_NUMBER TIER_OF(fenced)(TIER_NUMBER x) {
#if defined(__HIP_DEVICE_COMPILE__)
  __asm__("" : "+v"(x));
#elif defined(TIER_STRICT_FLOAT_FLAGS) || defined(TIER_PTX)
#elif defined(__x86_64__)
  __asm__("" : "+x"(x));
#elif defined(__aarch64__)
  __asm__("" : "+w"(x));
#else
  __asm__("" : "+m"(x));
#endif
  return x;
}

/* In PTX an explicit .rn is never fused, and unlike __fadd_rn it keeps subnormals under -ftz=true. */
TIER_INLINE TIER_NUMBER TIER_OF(sum)(TIER_NUMBER a, TIER_NUMBER b) {
#ifdef TIER_PTX
  __asm__("add.rn" TIER_PTX_TYPE " %0, %0, %1;" : "+" TIER_PTX_REGISTER(a) : TIER_PTX_REGISTER(b));
  return a;
#else
  return TIER_OF(fenced)(TIER_OF(fenced)(a) + TIER_OF(fenced)(b));
#endif
}

TIER_INLINE TIER_NUMBER TIER_OF(prod)(TIER_NUMBER a, TIER_NUMBER b) {
#ifdef TIER_PTX
  __asm__("mul.rn" TIER_PTX_TYPE " %0, %0, %1;" : "+" TIER_PTX_REGISTER(a) : TIER_PTX_REGISTER(b));
  return a;
#else
  return TIER_OF(fenced)(TIER_OF(fenced)(a) * TIER_OF(fenced)(b));
#endif
}

/* A signed integer that sorts as the float does, with -0 below +0 and NaNs beyond both infinities. */
TIER_INLINE TIER_KEY TIER_OF(key)(TIER_NUMBER x) {
  TIER_KEY bits = (TIER_KEY)TIER_OF(bits)(x);
  return bits < 0 ? bits ^ (TIER_KEY)TIER_MAGNITUDE : bits;
}

TIER_INLINE TIER_NUMBER TIER_OF(from_key)(TIER_KEY key) {
  return TIER_OF(from_bits)((TIER_BITS)(key < 0 ? key ^ (TIER_KEY)TIER_MAGNITUDE : key));
}

TIER_INLINE TIER_NUMBER TIER_OF(min)(TIER_NUMBER a, TIER_NUMBER b) {
  if (TIER_OF(is_nan)(a) || TIER_OF(is_nan)(b)) return TIER_OF(nan)();
  return TIER_OF(key)(b) < TIER_OF(key)(a) ? b : a;
}

TIER_INLINE TIER_NUMBER TIER_OF(max)(TIER_NUMBER a, TIER_NUMBER b) {
  if (TIER_OF(is_nan)(a) || TIER_OF(is_nan)(b)) return TIER_OF(nan)();
  return TIER_OF(key)(b) > TIER_OF(key)(a) ? b : a;
}

#undef TIER_OF
#undef TIER_MAGNITUDE
#undef TIER_INFINITY
#undef TIER_T
#undef TIER_NUMBER
#undef TIER_BITS
#undef TIER_KEY
#undef TIER_FRACTION_BITS
#undef TIER_PTX_TYPE
#undef TIER_PTX_REGISTER
