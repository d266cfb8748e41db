// The math functions that CUDA has beyond the C library's. The fast, approximate ones are the library's exact ones.
#ifndef TIER_CUDA_MATH_HPP
#define TIER_CUDA_MATH_HPP

#include <math.h>

#include <limits>

#include "language.hpp"

#define TIER_CUDA_EXTREMES(Result, A, B)                                                                               \
  inline Result min(A a, B b) { return (Result)b < (Result)a ? b : a; }                                                \
  inline Result max(A a, B b) { return (Result)b > (Result)a ? b : a; }
#define TIER_CUDA_INTEGER_EXTREMES(T)                                                                                  \
  TIER_CUDA_EXTREMES(T, T, T)                                                                                          \
  TIER_CUDA_EXTREMES(unsigned T, unsigned T, unsigned T)                                                               \
  TIER_CUDA_EXTREMES(unsigned T, unsigned T, T)                                                                        \
  TIER_CUDA_EXTREMES(unsigned T, T, unsigned T)
#define TIER_CUDA_FLOAT_EXTREMES(Result, A, B)                                                                         \
  inline Result min(A a, B b) { return (Result)fmin((Result)a, (Result)b); }                                           \
  inline Result max(A a, B b) { return (Result)fmax((Result)a, (Result)b); }
TIER_CUDA_INTEGER_EXTREMES(int)
TIER_CUDA_INTEGER_EXTREMES(long)
TIER_CUDA_INTEGER_EXTREMES(long long)
TIER_CUDA_FLOAT_EXTREMES(float, float, float)
TIER_CUDA_FLOAT_EXTREMES(double, double, double)
TIER_CUDA_FLOAT_EXTREMES(double, float, double)
TIER_CUDA_FLOAT_EXTREMES(double, double, float)

inline unsigned umin(unsigned a, unsigned b) { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) { return max(a, b); }
inline long long llmin(long long a, long long b) { return min(a, b); }
inline long long llmax(long long a, long long b) { return max(a, b); }
inline unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
inline unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }

inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float rsqrtf(float x) { return (float)rsqrt((double)x); }
inline float rsqrt(float x) { return rsqrtf(x); }
inline double rcbrt(double x) { return 1 / cbrt(x); }
inline float rcbrtf(float x) { return (float)rcbrt(x); }
inline double rhypot(double x, double y) { return 1 / hypot(x, y); }
inline float rhypotf(float x, float y) { return (float)rhypot(x, y); }
inline double norm3d(double x, double y, double z) { return hypot(hypot(x, y), z); }
inline float norm3df(float x, float y, float z) { return (float)norm3d(x, y, z); }
inline float rnorm3df(float x, float y, float z) { return (float)(1 / norm3d(x, y, z)); }
inline double normcdf(double x) { return erfc(-x * M_SQRT1_2) / 2; }
inline float normcdff(float x) { return (float)normcdf(x); }
inline float fdividef(float a, float b) { return a / b; }

// The argument is reduced first, so that whole and half numbers give exact results.
inline double sinpi(double x) {
  double turn = remainder(x, 2);
  return sin(M_PI * (fabs(turn) > 0.5 ? copysign(1, turn) - turn : turn));
}
inline double cospi(double x) { return sin(M_PI * (0.5 - fabs(remainder(x, 2)))); }
inline float sinpif(float x) { return (float)sinpi(x); }
inline float cospif(float x) { return (float)cospi(x); }
inline void sincospi(double x, double *sine, double *cosine) { *sine = sinpi(x), *cosine = cospi(x); }
inline void sincospif(float x, float *sine, float *cosine) { *sine = sinpif(x), *cosine = cospif(x); }

// The C library declares these names, and does not define them.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __sincosf sincosf

inline float __fdividef(float a, float b) { return a / b; }
inline float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }
inline float __frsqrt_rn(float x) { return rsqrtf(x); }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline double __fma_rn(double a, double b, double c) { return fma(a, b, c); }

#define TIER_CUDA_ARITHMETIC(letter, T)                                                                                \
  inline T __##letter##add_rn(T a, T b) { return a + b; }                                                              \
  inline T __##letter##sub_rn(T a, T b) { return a - b; }                                                              \
  inline T __##letter##mul_rn(T a, T b) { return a * b; }                                                              \
  inline T __##letter##div_rn(T a, T b) { return a / b; }                                                              \
  inline T __##letter##rcp_rn(T x) { return 1 / x; }                                                                   \
  inline T __##letter##sqrt_rn(T x) { return sqrt(x); }
TIER_CUDA_ARITHMETIC(f, float)
TIER_CUDA_ARITHMETIC(d, double)

namespace tier_cuda {
// A GPU's conversions stop at the ends of the integer's range.
template <class Integer> Integer saturate(double whole) {
  using Limits = std::numeric_limits<Integer>;
  if (whole != whole) return 0;
  return whole <= (double)Limits::min()   ? Limits::min()
         : whole >= (double)Limits::max() ? Limits::max()
                                          : (Integer)whole;
}
} // namespace tier_cuda

#define TIER_CUDA_TO_INTEGER(name, From, To)                                                                           \
  inline To name##_rn(From x) { return tier_cuda::saturate<To>(nearbyint((double)x)); }                                \
  inline To name##_rz(From x) { return tier_cuda::saturate<To>(trunc((double)x)); }                                    \
  inline To name##_rd(From x) { return tier_cuda::saturate<To>(floor((double)x)); }                                    \
  inline To name##_ru(From x) { return tier_cuda::saturate<To>(ceil((double)x)); }
#define TIER_CUDA_CONVERSIONS(name, Integer)                                                                           \
  TIER_CUDA_TO_INTEGER(__float2##name, float, Integer)                                                                 \
  TIER_CUDA_TO_INTEGER(__double2##name, double, Integer)                                                               \
  inline float __##name##2float_rn(Integer x) { return (float)x; }                                                     \
  inline double __##name##2double_rn(Integer x) { return (double)x; }
TIER_CUDA_CONVERSIONS(int, int)
TIER_CUDA_CONVERSIONS(uint, unsigned)
TIER_CUDA_CONVERSIONS(ll, long long)
TIER_CUDA_CONVERSIONS(ull, unsigned long long)
inline float __double2float_rn(double x) { return (float)x; }

#endif
