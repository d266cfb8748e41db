/* Template: the types and operators that the warp and block calls have on one type, beyond those of arithmetic.h.
 * It takes TIER_T and TIER_NUMBER, and for a float its bits as TIER_IS_FLOAT. */
#define TIER_OF(name) TIER_JOIN(tier_##name##_, TIER_T)

typedef struct {
  TIER_NUMBER inclusive, exclusive, aggregate;
} TIER_OF(scan);

typedef struct {
  TIER_NUMBER value;
  int64_t index;
} TIER_OF(indexed);

TIER_INLINE TIER_OF(indexed) TIER_OF(with_index)(TIER_NUMBER value, int64_t index) {
  TIER_OF(indexed) item = {value, index};
  return item;
}

/* A NaN wins, then the value that `b_is_better` or not, and between equals the lower index. */
TIER_INLINE TIER_OF(indexed) TIER_OF(better)(TIER_OF(indexed) a, TIER_OF(indexed) b, bool b_is_better) {
  bool equal = a.value == b.value;
#ifdef TIER_IS_FLOAT
  if (TIER_OF(is_nan)(a.value) || TIER_OF(is_nan)(b.value)) {
    b_is_better = TIER_OF(is_nan)(b.value);
    equal = b_is_better && TIER_OF(is_nan)(a.value);
  }
#endif
  return (equal ? b.index < a.index : b_is_better) ? b : a;
}

TIER_INLINE TIER_OF(indexed) TIER_OF(argmin)(TIER_OF(indexed) a, TIER_OF(indexed) b) {
  return TIER_OF(better)(a, b, b.value < a.value);
}

TIER_INLINE TIER_OF(indexed) TIER_OF(argmax)(TIER_OF(indexed) a, TIER_OF(indexed) b) {
  return TIER_OF(better)(a, b, b.value > a.value);
}

/* The raw forms may give any NaN, which lets PTX do them in one instruction. */
#if defined(TIER_IS_FLOAT) && defined(TIER_PTX) && TIER_PTX >= 800 && TIER_IS_FLOAT == 32
TIER_INLINE float tier_raw_min_f32(float a, float b) {
  __asm__("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

TIER_INLINE float tier_raw_max_f32(float a, float b) {
  __asm__("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}
#else
TIER_INLINE TIER_NUMBER TIER_OF(raw_min)(TIER_NUMBER a, TIER_NUMBER b) { return TIER_OF(min)(a, b); }
TIER_INLINE TIER_NUMBER TIER_OF(raw_max)(TIER_NUMBER a, TIER_NUMBER b) { return TIER_OF(max)(a, b); }
#endif

/* nvcc turns a sum of integers that only some lanes want into a mask and a sum. This one it predicates. */
TIER_INLINE TIER_NUMBER TIER_OF(raw_sum)(TIER_NUMBER a, TIER_NUMBER b) {
#if defined(TIER_PTX) && !defined(TIER_IS_FLOAT)
  uint32_t word = (uint32_t)a;
  __asm__("add.u32 %0, %0, %1;" : "+r"(word) : "r"((uint32_t)b));
  if (sizeof a == sizeof word) return (TIER_NUMBER)word;
#endif
  return TIER_OF(sum)(a, b);
}

#ifdef TIER_IS_FLOAT
TIER_INLINE TIER_NUMBER TIER_OF(skipping_min)(TIER_NUMBER a, TIER_NUMBER b) {
  return TIER_OF(is_nan)(a) ? b : TIER_OF(is_nan)(b) ? a : TIER_OF(raw_min)(a, b);
}

TIER_INLINE TIER_NUMBER TIER_OF(skipping_max)(TIER_NUMBER a, TIER_NUMBER b) {
  return TIER_OF(is_nan)(a) ? b : TIER_OF(is_nan)(b) ? a : TIER_OF(raw_max)(a, b);
}
#endif

#undef TIER_OF
#undef TIER_T
#undef TIER_NUMBER
#undef TIER_IS_FLOAT
