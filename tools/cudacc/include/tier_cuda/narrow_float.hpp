// Template: a 16-bit float, its pair, and their functions. Each operation is done in a wider type and rounded once.
//
//   TIER_ONE, TIER_PAIR   the two structs
//   TIER_WORD             half or bfloat16, as the conversions spell it
//   TIER_FORMAT           f16 or bf16, of tierfold/detail/numbers.h
#include "narrow_common.hpp"

#define TIER_NAMED_WITH(before, after) TIER_JOIN(TIER_JOIN(before, TIER_WORD), after)
#define TIER_RAW TIER_JOIN(TIER_ONE, _raw)

struct TIER_ONE;
struct TIER_PAIR;
template <> inline constexpr bool tier_cuda::is_narrow<TIER_ONE> = true;
template <> inline constexpr bool tier_cuda::is_narrow_pair<TIER_PAIR> = true;

struct TIER_RAW {
  unsigned short x;
};

struct TIER_ONE {
  TIER_ONE() = default;
  TIER_CUDA_INLINE constexpr TIER_ONE(TIER_RAW raw) : bits(raw.x) {}
  TIER_CUDA_INLINE TIER_ONE(float x) : bits(x == x ? TIER_JOIN(tier_round_, TIER_FORMAT)(x).bits : 0x7fff) {}
  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  TIER_CUDA_INLINE TIER_ONE(T x) : TIER_ONE(tier_cuda::round_to_odd((double)x)) {}
  template <class T, std::enable_if_t<tier_cuda::is_narrow<T> && !std::is_same_v<T, TIER_ONE>, int> = 0>
  TIER_CUDA_INLINE explicit TIER_ONE(T x) : TIER_ONE((float)x) {}

  TIER_CUDA_INLINE operator float() const { return TIER_JOIN(tier_widen_, TIER_FORMAT)({bits}); }
  TIER_CUDA_INLINE operator TIER_RAW() const { return {bits}; }

  TIER_CUDA_INLINE TIER_ONE &operator+=(TIER_ONE other) { return *this = (double)*this + (double)other; }
  TIER_CUDA_INLINE TIER_ONE &operator-=(TIER_ONE other) { return *this = (double)*this - (double)other; }
  TIER_CUDA_INLINE TIER_ONE &operator*=(TIER_ONE other) { return *this = (double)*this * (double)other; }
  TIER_CUDA_INLINE TIER_ONE &operator/=(TIER_ONE other) { return *this = (double)*this / (double)other; }

  unsigned short bits;
};

struct alignas(4) TIER_PAIR {
  TIER_PAIR() = default;
  TIER_CUDA_INLINE constexpr TIER_PAIR(TIER_ONE low, TIER_ONE high) : x(low), y(high) {}

  TIER_ONE x, y;
};

TIER_CUDA_INLINE TIER_ONE TIER_NAMED_WITH(__float2, )(float x) { return x; }
TIER_CUDA_INLINE TIER_ONE TIER_NAMED_WITH(__float2, _rn)(float x) { return x; }
TIER_CUDA_INLINE TIER_ONE TIER_NAMED_WITH(__float2, _rz)(float x) { return tier_cuda::round_toward<TIER_ONE>(x, -x); }
TIER_CUDA_INLINE TIER_ONE TIER_NAMED_WITH(__float2, _rd)(float x) { return tier_cuda::round_toward<TIER_ONE>(x, -1); }
TIER_CUDA_INLINE TIER_ONE TIER_NAMED_WITH(__float2, _ru)(float x) { return tier_cuda::round_toward<TIER_ONE>(x, 1); }
TIER_CUDA_INLINE TIER_ONE TIER_NAMED_WITH(__double2, )(double x) { return x; }
TIER_CUDA_INLINE TIER_ONE TIER_NAMED_WITH(__int2, _rn)(int x) { return x; }
TIER_CUDA_INLINE TIER_ONE TIER_NAMED_WITH(__uint2, _rn)(unsigned x) { return x; }
TIER_CUDA_INLINE TIER_ONE TIER_NAMED_WITH(__short2, _rn)(short x) { return x; }
TIER_CUDA_INLINE TIER_ONE TIER_NAMED_WITH(__ushort2, _rn)(unsigned short x) { return x; }
TIER_CUDA_INLINE float TIER_NAMED_WITH(__, 2float)(TIER_ONE x) { return x; }
TIER_CUDA_INLINE int TIER_NAMED_WITH(__, 2int_rn)(TIER_ONE x) { return __float2int_rn(x); }
TIER_CUDA_INLINE int TIER_NAMED_WITH(__, 2int_rz)(TIER_ONE x) { return __float2int_rz(x); }

TIER_CUDA_INLINE unsigned short TIER_NAMED_WITH(__, _as_ushort)(TIER_ONE x) { return x.bits; }
TIER_CUDA_INLINE short TIER_NAMED_WITH(__, _as_short)(TIER_ONE x) { return (short)x.bits; }
TIER_CUDA_INLINE TIER_ONE TIER_NAMED_WITH(__ushort_as_, )(unsigned short bits) { return TIER_RAW{bits}; }
TIER_CUDA_INLINE TIER_ONE TIER_NAMED_WITH(__short_as_, )(short bits) { return TIER_RAW{(unsigned short)bits}; }

TIER_CUDA_INLINE TIER_PAIR TIER_NAMED_WITH(make_, 2)(TIER_ONE low, TIER_ONE high) { return {low, high}; }
TIER_CUDA_INLINE TIER_PAIR TIER_NAMED_WITH(__halves2, 2)(TIER_ONE low, TIER_ONE high) { return {low, high}; }
TIER_CUDA_INLINE TIER_PAIR TIER_NAMED_WITH(TIER_NAMED_WITH(__, 2), 2)(TIER_ONE x) { return {x, x}; }
TIER_CUDA_INLINE TIER_PAIR TIER_NAMED_WITH(__floats2, 2_rn)(float low, float high) { return {low, high}; }
TIER_CUDA_INLINE TIER_PAIR TIER_NAMED_WITH(__float2, 2_rn)(float x) { return {x, x}; }
TIER_CUDA_INLINE TIER_PAIR TIER_NAMED_WITH(__float22, 2_rn)(float2 pair) { return {pair.x, pair.y}; }
TIER_CUDA_INLINE float2 TIER_NAMED_WITH(__, 22float2)(TIER_PAIR pair) { return {pair.x, pair.y}; }
TIER_CUDA_INLINE TIER_ONE TIER_NAMED_WITH(__low2, )(TIER_PAIR pair) { return pair.x; }
TIER_CUDA_INLINE TIER_ONE TIER_NAMED_WITH(__high2, )(TIER_PAIR pair) { return pair.y; }
TIER_CUDA_INLINE TIER_PAIR TIER_NAMED_WITH(__low2, 2)(TIER_PAIR pair) { return {pair.x, pair.x}; }
TIER_CUDA_INLINE TIER_PAIR TIER_NAMED_WITH(__high2, 2)(TIER_PAIR pair) { return {pair.y, pair.y}; }
TIER_CUDA_INLINE TIER_PAIR __lowhigh2highlow(TIER_PAIR pair) { return {pair.y, pair.x}; }
TIER_CUDA_INLINE float __low2float(TIER_PAIR pair) { return pair.x; }
TIER_CUDA_INLINE float __high2float(TIER_PAIR pair) { return pair.y; }

TIER_CUDA_NARROW_FUNCTIONS(TIER_ONE, TIER_PAIR)

#undef TIER_NAMED_WITH
#undef TIER_RAW
#undef TIER_ONE
#undef TIER_PAIR
#undef TIER_WORD
#undef TIER_FORMAT
