// CUDA's keywords and built-in variables, its barriers and fences, and what the translator's output uses.
#ifndef TIER_CUDA_LANGUAGE_HPP
#define TIER_CUDA_LANGUAGE_HPP

// nvcc's own headers bring these, and programs rely on that.
#include <assert.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>
#include <type_traits>
#include <utility>

#include "../cuda_runtime_api.h"

// These stay as they are, for the translator.
#define __host__ __host__
#define __device__ __device__
#define __global__ __global__
#define __shared__ __shared__

#define __constant__
#define __grid_constant__
#define __forceinline__ __inline__
#define __managed__ __attribute__((section("tier_managed")))
#define __builtin_assume(condition) ((void)0)
#define __nv_bool bool

// Inlined even where nothing else is, so that a report names the caller's line.
#define TIER_CUDA_INLINE inline __attribute__((always_inline))
#define TIER_CUDA_CALLER const char *site = tier_lockstep_site(__builtin_FILE(), __builtin_LINE())

// They are variables and not macros, since host code often names its own the same.
static const uint3 &threadIdx = *(const uint3 *)tier_cuda_ids.thread_index;
static const uint3 &blockIdx = *(const uint3 *)tier_cuda_ids.block_index;
static const dim3 &blockDim = *(const dim3 *)tier_cuda_ids.block_size;
static const dim3 &gridDim = *(const dim3 *)tier_cuda_ids.grid_size;
static const int &warpSize = tier_cuda_ids.wave_size;

inline void __syncthreads(TIER_CUDA_CALLER) { tier_lockstep_block_barrier(site, -1); }
inline int __syncthreads_count(int vote, TIER_CUDA_CALLER) { return tier_lockstep_block_vote(site, vote); }
inline int __syncthreads_or(int vote, TIER_CUDA_CALLER) { return tier_lockstep_block_vote(site, vote) != 0; }
inline int __syncthreads_and(int vote, TIER_CUDA_CALLER) { return tier_lockstep_block_vote(site, !vote) == 0; }

inline void __threadfence_block() { tier_lockstep_fence(false); }
inline void __threadfence() { tier_lockstep_fence(true); }
inline void __threadfence_system() { tier_lockstep_fence(true); }

inline void __nanosleep(unsigned, TIER_CUDA_CALLER) { tier_lockstep_pause(site); }
inline long long clock64() { return tier_cuda_nanoseconds(); }
[[noreturn]] inline void __trap(TIER_CUDA_CALLER) { tier_lockstep_fail(site, "the kernel called __trap()"); }

// The loads and stores with a hint for the caches.
#define TIER_CUDA_LOAD(name)                                                                                           \
  template <class T> TIER_CUDA_INLINE T name(const T *address) { return *address; }
#define TIER_CUDA_STORE(name)                                                                                          \
  template <class T> TIER_CUDA_INLINE void name(T *address, std::common_type_t<T> value) { *address = value; }
TIER_CUDA_LOAD(__ldg)
TIER_CUDA_LOAD(__ldca)
TIER_CUDA_LOAD(__ldcg)
TIER_CUDA_LOAD(__ldcs)
TIER_CUDA_LOAD(__ldlu)
TIER_CUDA_LOAD(__ldcv)
TIER_CUDA_STORE(__stwb)
TIER_CUDA_STORE(__stcg)
TIER_CUDA_STORE(__stcs)
TIER_CUDA_STORE(__stwt)

namespace tier_cuda {

// The bytes of a __shared__ variable, between its guards.
template <class T> struct Shared {
  alignas(TIER_CUDA_ALIGNMENT) char bytes[2 * TIER_CUDA_GUARD + sizeof(T)];
  bool declare(const char *name) { return tier_cuda_declare_shared(bytes, sizeof(T), name), true; }
};

// Marks a function, a branch, a loop or its body, so that the runtime knows which lanes are active together.
struct Scope {
  TIER_CUDA_INLINE explicit Scope(int number) { tier_cuda_enter_scope(number); }
  TIER_CUDA_INLINE ~Scope() { tier_cuda_leave_scope(); }
  TIER_CUDA_INLINE explicit operator bool() const { return false; }
};

inline void check_bounds(const char *site, long most_threads, long = 0, long = 0) {
  if (blockDim.x * blockDim.y * blockDim.z > most_threads)
    tier_lockstep_fail(site, "the block has more threads than __launch_bounds__ allows");
}

// The compiler refuses a call to this, but only in a function that is used.
__attribute__((error("tierfold-cudacc does not cover inline PTX or other device assembly"))) void inline_ptx();

} // namespace tier_cuda

#endif
