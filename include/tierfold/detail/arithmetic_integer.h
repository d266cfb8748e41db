/* The operators on one integer type. arithmetic.h includes this once per type. */
#define TIER_OF(name) TIER_JOIN(tier_##name##_, TIER_T)

TIER_INLINE TIER_NUMBER TIER_OF(sum)(TIER_NUMBER a, TIER_NUMBER b) {
  return (TIER_NUMBER)((TIER_BITS)a + (TIER_BITS)b);
}
TIER_INLINE TIER_NUMBER TIER_OF(prod)(TIER_NUMBER a, TIER_NUMBER b) {
  return (TIER_NUMBER)((TIER_BITS)a * (TIER_BITS)b);
}
TIER_INLINE TIER_NUMBER TIER_OF(min)(TIER_NUMBER a, TIER_NUMBER b) { return b < a ? b : a; }
TIER_INLINE TIER_NUMBER TIER_OF(max)(TIER_NUMBER a, TIER_NUMBER b) { return b > a ? b : a; }
/* Spelled out, since `and`, `or` and `xor` are operators in C++ and cannot be pasted. */
TIER_INLINE TIER_NUMBER TIER_JOIN(tier_and_, TIER_T)(TIER_NUMBER a, TIER_NUMBER b) { return a & b; }
TIER_INLINE TIER_NUMBER TIER_JOIN(tier_or_, TIER_T)(TIER_NUMBER a, TIER_NUMBER b) { return a | b; }
TIER_INLINE TIER_NUMBER TIER_JOIN(tier_xor_, TIER_T)(TIER_NUMBER a, TIER_NUMBER b) { return a ^ b; }
TIER_INLINE TIER_NUMBER TIER_OF(canonical)(TIER_NUMBER x) { return x; }

#undef TIER_OF
#undef TIER_T
#undef TIER_NUMBER
#undef TIER_BITS
