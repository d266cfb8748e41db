/* What lets one source be C, CUDA and HIP: function qualifiers, and names built by templates. */
#ifndef TIERFOLD_DETAIL_COMPILER_H
#define TIERFOLD_DETAIL_COMPILER_H

#include <assert.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#endif

/* Functions for both host and device code: a small one, and one that must stay a call. */
#if defined(__CUDACC__) || defined(__HIP__)
#define TIER_INLINE static __host__ __device__ __forceinline__ __attribute__((unused))
#define TIER_OUTLINE static __host__ __device__ __noinline__ __attribute__((unused))
#else
#define TIER_INLINE static inline __attribute__((always_inline, unused))
#define TIER_OUTLINE static __attribute__((noinline, unused))
#endif

/* Before a loop of constant length whose arrays must stay in registers. */
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define TIER_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define TIER_UNROLL
#else
#define TIER_UNROLL _Pragma("GCC unroll 16")
#endif

/* Before a function that only keeps a const pointer. GCC would take it for a read, and warn of an unset output. */
#if __GNUC__ >= 11 && !defined(__clang__) && !defined(__CUDACC__)
#define TIER_UNREAD(argument) __attribute__((access(none, argument)))
#else
#define TIER_UNREAD(argument)
#endif

#define TIER_JOIN_(a, b) a##b
#define TIER_JOIN(a, b) TIER_JOIN_(a, b)

#endif
