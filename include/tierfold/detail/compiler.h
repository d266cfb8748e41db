/* What lets one source be C, CUDA and HIP: function qualifiers, and names built by templates. */
#ifndef TIERFOLD_DETAIL_COMPILER_H
#define TIERFOLD_DETAIL_COMPILER_H

#ifdef __CUDACC_RTC__
#include "nvrtc.h"
#else
#include <assert.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#endif

/* The compiler, and whether this pass makes PTX. tierfold-cudacc defines CUDA's macros for a host compiler. */
#if defined(__HIP__)
#include <hip/hip_runtime.h>
#elif defined(__CUDACC__) && !defined(TIER_CUDACC)
#define TIER_NVCC 1
#ifdef __CUDA_ARCH__
#define TIER_PTX __CUDA_ARCH__
#endif
#endif

/* Functions for both host and device code: a small one, and one that must stay a call. */
#if defined(TIER_NVCC) || defined(__HIP__)
#define TIER_INLINE static __host__ __device__ __forceinline__ __attribute__((unused))
#define TIER_OUTLINE static __host__ __device__ __noinline__ __attribute__((unused))
#else
#define TIER_INLINE static inline __attribute__((always_inline, unused))
#define TIER_OUTLINE static __attribute__((noinline, unused))
#endif

/* Before a loop of constant length whose arrays must stay in registers. */
#if defined(TIER_PTX) || defined(__clang__)
#define TIER_UNROLL _Pragma("unroll")
#elif defined(TIER_NVCC)
#define TIER_UNROLL
#else
#define TIER_UNROLL _Pragma("GCC unroll 16")
#endif

/* Before a function that only keeps a const pointer. GCC would take it for a read, and warn of an unset output. */
#if __GNUC__ >= 11 && !defined(__clang__) && !defined(TIER_NVCC)
#define TIER_UNREAD(argument) __attribute__((access(none, argument)))
#else
#define TIER_UNREAD(argument)
#endif

#define TIER_JOIN_(a, b) a##b
#define TIER_JOIN(a, b) TIER_JOIN_(a, b)

#endif
