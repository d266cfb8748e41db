// What half and bfloat16 share: rounding, the operators, and the functions that have one name for both.
#ifndef TIER_CUDA_NARROW_COMMON_HPP
#define TIER_CUDA_NARROW_COMMON_HPP

#include <tierfold/detail/numbers.h>

#include "../cuda_runtime.h"
#include "bits.hpp"
#include "math.hpp"

namespace tier_cuda {

template <class T> inline constexpr bool is_narrow = false;
template <class T> inline constexpr bool is_narrow_pair = false;
template <class T> using IfNarrow = std::enable_if_t<is_narrow<T>, T>;
template <class T> using IfNarrowPair = std::enable_if_t<is_narrow_pair<T>, T>;

// An inexact result gets a last bit of 1, so that rounding it again is as rounding once.
inline float round_to_odd(double x) {
  float nearest = (float)x;
  unsigned bits = __float_as_uint(nearest);
  if (nearest == x || x != x || bits & 1) return nearest;
  return __uint_as_float(fabs(nearest) > fabs(x) ? bits - 1 : bits + 1);
}

// Upwards or downwards, as the sign of `direction` says.
template <class T> T round_toward(float x, float direction) {
  T rounded = x;
  if (direction > 0 ? rounded < x : rounded > x) rounded.bits += fabsf(rounded) > fabsf(x) ? -1 : 1;
  return rounded;
}

} // namespace tier_cuda

// As templates they take only two operands of one type, and anything mixed is done in float.
#define TIER_CUDA_NARROW_OPERATOR(sign, assign)                                                                        \
  template <class T> TIER_CUDA_INLINE tier_cuda::IfNarrow<T> operator sign(T a, T b) { return a assign b; }            \
  template <class T> TIER_CUDA_INLINE tier_cuda::IfNarrowPair<T> operator sign(T a, T b) {                             \
    return {a.x sign b.x, a.y sign b.y};                                                                               \
  }                                                                                                                    \
  template <class T> TIER_CUDA_INLINE tier_cuda::IfNarrowPair<T> &operator assign(T &a, T b) { return a = a sign b; }
TIER_CUDA_NARROW_OPERATOR(+, +=)
TIER_CUDA_NARROW_OPERATOR(-, -=)
TIER_CUDA_NARROW_OPERATOR(*, *=)
TIER_CUDA_NARROW_OPERATOR(/, /=)

template <class T> TIER_CUDA_INLINE tier_cuda::IfNarrow<T> operator-(T x) { return -(float)x; }
template <class T> TIER_CUDA_INLINE tier_cuda::IfNarrowPair<T> operator-(T x) { return {-x.x, -x.y}; }

#define TIER_CUDA_UNARY(One, Pair, name, pair_name, value)                                                             \
  inline One name(One narrow) {                                                                                        \
    return [](double x) { return value; }(narrow);                                                                     \
  }                                                                                                                    \
  inline Pair pair_name(Pair pair) { return {name(pair.x), name(pair.y)}; }

#define TIER_CUDA_BINARY(One, Pair, name, pair_name, value)                                                            \
  inline One name(One left, One right) {                                                                               \
    return [](double a, double b) { return value; }(left, right);                                                      \
  }                                                                                                                    \
  inline Pair pair_name(Pair a, Pair b) { return {name(a.x, b.x), name(a.y, b.y)}; }

#define TIER_CUDA_COMPARISON(One, Pair, name, sign)                                                                    \
  inline bool __h##name(One a, One b) { return (float)a sign(float) b; }                                               \
  inline Pair __h##name##2(Pair a, Pair b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; }                      \
  inline bool __hb##name##2(Pair a, Pair b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }

#define TIER_CUDA_NARROW_FUNCTIONS(One, Pair)                                                                          \
  TIER_CUDA_BINARY(One, Pair, __hadd, __hadd2, a + b)                                                                  \
  TIER_CUDA_BINARY(One, Pair, __hsub, __hsub2, a - b)                                                                  \
  TIER_CUDA_BINARY(One, Pair, __hmul, __hmul2, a *b)                                                                   \
  TIER_CUDA_BINARY(One, Pair, __hadd_rn, __hadd2_rn, a + b)                                                            \
  TIER_CUDA_BINARY(One, Pair, __hsub_rn, __hsub2_rn, a - b)                                                            \
  TIER_CUDA_BINARY(One, Pair, __hmul_rn, __hmul2_rn, a *b)                                                             \
  TIER_CUDA_BINARY(One, Pair, __hdiv, __h2div, a / b)                                                                  \
  TIER_CUDA_BINARY(One, Pair, __hmin, __hmin2, fmin(a, b))                                                             \
  TIER_CUDA_BINARY(One, Pair, __hmax, __hmax2, fmax(a, b))                                                             \
  TIER_CUDA_UNARY(One, Pair, __hneg, __hneg2, -x)                                                                      \
  TIER_CUDA_UNARY(One, Pair, __habs, __habs2, fabs(x))                                                                 \
  TIER_CUDA_UNARY(One, Pair, hsqrt, h2sqrt, sqrt(x))                                                                   \
  TIER_CUDA_UNARY(One, Pair, hrsqrt, h2rsqrt, rsqrt(x))                                                                \
  TIER_CUDA_UNARY(One, Pair, hrcp, h2rcp, 1 / x)                                                                       \
  TIER_CUDA_UNARY(One, Pair, hexp, h2exp, exp(x))                                                                      \
  TIER_CUDA_UNARY(One, Pair, hexp2, h2exp2, exp2(x))                                                                   \
  TIER_CUDA_UNARY(One, Pair, hlog, h2log, log(x))                                                                      \
  TIER_CUDA_UNARY(One, Pair, hlog2, h2log2, log2(x))                                                                   \
  TIER_CUDA_UNARY(One, Pair, hsin, h2sin, sin(x))                                                                      \
  TIER_CUDA_UNARY(One, Pair, hcos, h2cos, cos(x))                                                                      \
  TIER_CUDA_UNARY(One, Pair, htanh, h2tanh, tanh(x))                                                                   \
  TIER_CUDA_UNARY(One, Pair, hfloor, h2floor, floor(x))                                                                \
  TIER_CUDA_UNARY(One, Pair, hceil, h2ceil, ceil(x))                                                                   \
  TIER_CUDA_UNARY(One, Pair, htrunc, h2trunc, trunc(x))                                                                \
  TIER_CUDA_UNARY(One, Pair, hrint, h2rint, nearbyint(x))                                                              \
  TIER_CUDA_COMPARISON(One, Pair, eq, ==)                                                                              \
  TIER_CUDA_COMPARISON(One, Pair, lt, <)                                                                               \
  TIER_CUDA_COMPARISON(One, Pair, le, <=)                                                                              \
  TIER_CUDA_COMPARISON(One, Pair, gt, >)                                                                               \
  TIER_CUDA_COMPARISON(One, Pair, ge, >=)                                                                              \
  inline bool __hne(One a, One b) { return __hlt(a, b) || __hgt(a, b); }                                               \
  inline bool __hisnan(One x) { return isnan((float)x); }                                                              \
  inline int __hisinf(One x) { return !isinf((float)x) ? 0 : (float)x > 0 ? 1 : -1; }                                  \
  inline One __hfma(One a, One b, One c) { return fma((double)a, (double)b, (double)c); }                              \
  inline Pair __hfma2(Pair a, Pair b, Pair c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }

#endif
