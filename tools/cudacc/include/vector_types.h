/* CUDA's vector types, with its alignments, and their make_ functions. For C and C++. */
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

/* The translator reads the qualifiers and takes them out. In other files they mean nothing. */
#ifndef TIER_CUDACC
#define __host__
#define __device__
#define __global__
#define __constant__
#define __forceinline__ inline
#endif
#define __align__(bytes) __attribute__((aligned(bytes)))

#define TIER_CUDA_VECTORS(name, T)                                                                                     \
  typedef struct name##1 {                                                                                             \
    T x;                                                                                                               \
  }                                                                                                                    \
  name##1;                                                                                                             \
  typedef struct __align__(2 * sizeof(T)) name##2 {                                                                    \
    T x, y;                                                                                                            \
  }                                                                                                                    \
  name##2;                                                                                                             \
  typedef struct name##3 {                                                                                             \
    T x, y, z;                                                                                                         \
  }                                                                                                                    \
  name##3;                                                                                                             \
  typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 {                                               \
    T x, y, z, w;                                                                                                      \
  }                                                                                                                    \
  name##4;                                                                                                             \
  static inline name##1 make_##name##1(T x) { return (name##1){x}; }                                                   \
  static inline name##2 make_##name##2(T x, T y) { return (name##2){x, y}; }                                           \
  static inline name##3 make_##name##3(T x, T y, T z) { return (name##3){x, y, z}; }                                   \
  static inline name##4 make_##name##4(T x, T y, T z, T w) { return (name##4){x, y, z, w}; }

TIER_CUDA_VECTORS(char, signed char)
TIER_CUDA_VECTORS(uchar, unsigned char)
TIER_CUDA_VECTORS(short, short)
TIER_CUDA_VECTORS(ushort, unsigned short)
TIER_CUDA_VECTORS(int, int)
TIER_CUDA_VECTORS(uint, unsigned)
TIER_CUDA_VECTORS(long, long)
TIER_CUDA_VECTORS(ulong, unsigned long)
TIER_CUDA_VECTORS(longlong, long long)
TIER_CUDA_VECTORS(ulonglong, unsigned long long)
TIER_CUDA_VECTORS(float, float)
TIER_CUDA_VECTORS(double, double)

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;

#endif
