// The integer intrinsics, and those that reinterpret bits.
#ifndef TIER_CUDA_BITS_HPP
#define TIER_CUDA_BITS_HPP

#include "language.hpp"

namespace tier_cuda {
template <class To, class From> TIER_CUDA_INLINE To bit_cast(From from) { return __builtin_bit_cast(To, from); }
} // namespace tier_cuda

inline int __float_as_int(float x) { return tier_cuda::bit_cast<int>(x); }
inline unsigned __float_as_uint(float x) { return tier_cuda::bit_cast<unsigned>(x); }
inline float __int_as_float(int x) { return tier_cuda::bit_cast<float>(x); }
inline float __uint_as_float(unsigned x) { return tier_cuda::bit_cast<float>(x); }
inline long long __double_as_longlong(double x) { return tier_cuda::bit_cast<long long>(x); }
inline double __longlong_as_double(long long x) { return tier_cuda::bit_cast<double>(x); }
inline int __double2hiint(double x) { return (int)(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return (int)__double_as_longlong(x); }
inline double __hiloint2double(int high, int low) {
  return tier_cuda::bit_cast<double>((uint64_t)high << 32 | (unsigned)low);
}

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }

inline unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f));
}
inline unsigned __brev(unsigned x) { return (unsigned)(__brevll(x) >> 32); }

// The place of the `offset`th set bit from `base`, downwards if it is negative; all ones if there is none.
inline unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return mask >> base & 1 ? base : ~0U;
  for (int left = abs(offset); base<32; base += offset> 0 ? 1 : -1)
    if (mask >> base & 1 && --left == 0) return base;
  return ~0U;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned picked = 0;
  for (int i = 0; i < 4; i++)
    picked |= (unsigned)(((uint64_t)high << 32 | low) >> (selector >> 4 * i & 7) * 8 & 255) << 8 * i;
  return picked;
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return (unsigned)(((uint64_t)high << 32 | low) << (shift < 32 ? shift : 32) >> 32);
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return (unsigned)(((uint64_t)high << 32 | low) >> (shift < 32 ? shift : 32));
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}

inline int __mul24(int a, int b) {
  return (int)((int64_t)((int)((unsigned)a << 8) >> 8) * ((int)((unsigned)b << 8) >> 8));
}
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mulhi(int a, int b) { return (int)((int64_t)a * b >> 32); }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned)((uint64_t)a * b >> 32); }
inline long long __mul64hi(long long a, long long b) { return (long long)((__int128)a * b >> 64); }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned long long)((unsigned __int128)a * b >> 64);
}

inline int __hadd(int a, int b) { return (int)(((int64_t)a + b) >> 1); }
inline int __rhadd(int a, int b) { return (int)(((int64_t)a + b + 1) >> 1); }
inline unsigned __uhadd(unsigned a, unsigned b) { return (unsigned)(((uint64_t)a + b) >> 1); }
inline unsigned __urhadd(unsigned a, unsigned b) { return (unsigned)(((uint64_t)a + b + 1) >> 1); }
inline unsigned __sad(int a, int b, unsigned sum) { return sum + (unsigned)llabs((long long)a - b); }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (a > b ? a - b : b - a); }

inline int __dp4a(int a, int b, int sum) {
  for (int shift = 0; shift < 32; shift += 8) sum += (int8_t)(a >> shift) * (int8_t)(b >> shift);
  return sum;
}
inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int shift = 0; shift < 32; shift += 8) sum += (a >> shift & 255) * (b >> shift & 255);
  return sum;
}

#endif
