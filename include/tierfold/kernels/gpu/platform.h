/* What the device kernels need of a platform beyond simt.h: launching, and faster ways to memory. */
#ifndef TIERFOLD_KERNELS_GPU_PLATFORM_H
#define TIERFOLD_KERNELS_GPU_PLATFORM_H

#include "../../simt.h"
#include "args.h"

#if defined(TIER_PLATFORM_LOCKSTEP)
#include "../../lockstep.h"

#define TIER_THIS_PLATFORM TIER_ON_LOCKSTEP
#define TIER_DEVICE_CALL static __attribute__((noinline, unused))

/* The executor's queue is a config with the wave size and the seed. */
static inline const char *tier_launch_kernel(const void *kernel, uint32_t blocks, uint32_t threads, void *args,
                                             void *queue) {
  tier_lockstep_config config = *(const tier_lockstep_config *)queue;
  config.grid[0] = (int32_t)blocks;
  config.block[0] = (int32_t)threads;
  return tier_lockstep_launch(kernel, args, &config) == TIER_OK ? NULL : tier_last_error();
}
#else
#ifdef TIER_PLATFORM_HIP
#define TIER_THIS_PLATFORM TIER_ON_HIP
#define TIER_RUNTIME(name) hip##name
#else
#define TIER_THIS_PLATFORM TIER_ON_CUDA
#define TIER_RUNTIME(name) cuda##name
#endif
#define TIER_DEVICE_CALL static __device__ __noinline__ __attribute__((unused))

/* NULL, or the text of an error, which it clears so that later calls do not report it again. */
static inline const char *tier_runtime_error(TIER_RUNTIME(Error_t) error) {
  if (error == TIER_RUNTIME(Success)) return NULL;
  (void)TIER_RUNTIME(GetLastError)();
  return TIER_RUNTIME(GetErrorString)(error);
}

static inline const char *tier_launch_kernel(const void *kernel, uint32_t blocks, uint32_t threads, void *args,
                                             void *queue) {
  return tier_runtime_error(
      TIER_RUNTIME(LaunchKernel)(kernel, dim3(blocks), dim3(threads), &args, 0, (TIER_RUNTIME(Stream_t))queue));
}
#endif

/* Before a loop that should stay a loop, to keep kernels small. */
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define TIER_NO_UNROLL _Pragma("unroll 1")
#else
#define TIER_NO_UNROLL
#endif

#ifdef TIER_PLATFORM_CUDA
typedef uint4 tier_chunk; /* nvcc splits the copy of any other struct into its members */
#else
typedef uint32_t tier_chunk __attribute__((vector_size(TIER_CHUNK), may_alias));
#endif

/* Stores an output that this kernel will not read again, so that it is the first to leave the cache. */
TIER_DEVICE void tier_store_chunk(void *global, tier_chunk chunk) {
#ifdef __CUDA_ARCH__
  __stcs((tier_chunk *)global, chunk);
#else
  *(tier_chunk *)global = chunk;
#endif
}

/* Starts to copy 4, 8 or 16 aligned bytes to shared memory; from Ampere on, with no registers. */
TIER_DEVICE void tier_copy_to_shared(void *shared, const void *global, int bytes) {
#if __CUDA_ARCH__ >= 800
  uint32_t to = (uint32_t)__cvta_generic_to_shared(shared);
  if (bytes == 16) asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(to), "l"(global) : "memory");
  if (bytes == 8) asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" : : "r"(to), "l"(global) : "memory");
  if (bytes == 4) asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" : : "r"(to), "l"(global) : "memory");
#else
  if (bytes == TIER_CHUNK)
    *(tier_chunk *)shared = *(const tier_chunk *)global;
  else
    tier_write_bits(shared, bytes, tier_read_bits(global, bytes));
#endif
}

/* Waits for this thread's copies. */
TIER_DEVICE void tier_await_copies(void) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" : : : "memory");
#endif
}

/* Asks for a range of global memory to be brought to L2, from Hopper on. One thread calls it. */
TIER_DEVICE void tier_prefetch_range(const char *begin, const char *end) {
#if __CUDA_ARCH__ >= 900
  begin += -(uintptr_t)begin % TIER_CHUNK;
  if (end - begin < TIER_CHUNK) return;
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;"
               :
               : "l"(begin), "r"((uint32_t)(end - begin) & ~(TIER_CHUNK - 1U)));
#else
  (void)begin, (void)end;
#endif
}

#endif
