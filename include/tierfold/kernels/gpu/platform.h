/* What the device kernels need of a platform beyond simt.h: launching, and faster ways to memory. */
#ifndef TIERFOLD_KERNELS_GPU_PLATFORM_H
#define TIERFOLD_KERNELS_GPU_PLATFORM_H

#include "../../simt.h"
#include "args.h"

/* Besides TIER_DEVICE, which is inlined:
 *
 *   TIER_DEVICE_CALL   stays a call
 *   TIER_DEVICE_STEP   a long step that many kernels take once. It is a call where that is compiled only once, but
 *                      nvcc copies a call into each kernel anyway
 *   TIER_OWN_CALL      a call that takes one kernel's shared memory. HIP inlines it, since clang would move that
 *                      address into the call, and then give every kernel room for that memory */
#if defined(TIER_PLATFORM_LOCKSTEP)
#include "../../lockstep.h"

#define TIER_THIS_PLATFORM TIER_ON_LOCKSTEP
#define TIER_DEVICE_CALL static __attribute__((noinline, unused))
#define TIER_DEVICE_STEP TIER_DEVICE_CALL
#define TIER_OWN_CALL TIER_DEVICE_CALL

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
#define TIER_DEVICE_STEP TIER_DEVICE_CALL
#define TIER_OWN_CALL TIER_DEVICE
#else
#define TIER_THIS_PLATFORM TIER_ON_CUDA
#define TIER_RUNTIME(name) cuda##name
#define TIER_DEVICE_STEP TIER_DEVICE
#define TIER_OWN_CALL TIER_DEVICE_CALL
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
#define TIER_PRAGMA(text) _Pragma(#text)
#define TIER_UNROLL_BY(count) TIER_PRAGMA(unroll count)
#else
#define TIER_UNROLL_BY(count)
#endif
#define TIER_NO_UNROLL TIER_UNROLL_BY(1)

/* Inside a call, the compiler cannot tell where a pointer leads, and would send it the slow way, through the L1 cache.
 */
#ifdef __CUDA_ARCH__
#define TIER_ASSUME_SHARED(pointer) __builtin_assume(__isShared(pointer))
#else
#define TIER_ASSUME_SHARED(pointer) ((void)0)
#endif

#ifdef TIER_PLATFORM_CUDA
typedef uint4 tier_chunk; /* nvcc splits the copy of any other struct into its members */
#else
typedef uint32_t tier_chunk __attribute__((vector_size(TIER_CHUNK), may_alias));
#endif

/* Data that a kernel is done with is marked to leave L2 first, which leaves room for what was prefetched. */
#if __CUDA_ARCH__ >= 800
TIER_DEVICE uint64_t tier_evict_first(void) {
  uint64_t policy;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  return policy;
}
#endif

TIER_DEVICE tier_chunk tier_load_last(const void *global) {
#if __CUDA_ARCH__ >= 800
  tier_chunk chunk;
  asm volatile("ld.global.L1::no_allocate.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;"
               : "=r"(chunk.x), "=r"(chunk.y), "=r"(chunk.z), "=r"(chunk.w)
               : "l"(global), "l"(tier_evict_first()));
  return chunk;
#else
  return *(const tier_chunk *)global;
#endif
}

/* Copies 4 or 16 aligned bytes to an output. */
TIER_DEVICE void tier_store_last(void *global, const void *from, int bytes) {
#ifdef __CUDA_ARCH__
  if (bytes == 16) __stcs((tier_chunk *)global, *(const tier_chunk *)from);
  if (bytes == 4) __stcs((uint32_t *)global, *(const uint32_t *)from);
#else
  if (bytes == 16) *(tier_chunk *)global = *(const tier_chunk *)from;
  if (bytes == 4) tier_write_bits(global, 4, tier_read_bits(from, 4));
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

/* The same for a chunk that will not be read again. */
TIER_DEVICE void tier_copy_last_to_shared(void *shared, const void *global) {
#if __CUDA_ARCH__ >= 800
  /* The minimum changes nothing, but keeps the address in one register. Where ptxas 13.0 splits it, a copy with a
   * cache hint becomes an illegal instruction. */
  uint32_t to = min((uint32_t)__cvta_generic_to_shared(shared), ~threadIdx.x);
  asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;"
               :
               : "r"(to), "l"(global), "l"(tier_evict_first())
               : "memory");
#else
  tier_copy_to_shared(shared, global, TIER_CHUNK);
#endif
}

/* Waits for this thread's copies. */
TIER_DEVICE void tier_await_copies(void) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" : : : "memory");
#endif
}

/* Asks for the line around an address to be brought to L2. */
TIER_DEVICE void tier_prefetch_line(const void *global) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(global));
#else
  (void)global;
#endif
}

/* Asks for a range of global memory to be brought to L2, from Hopper on. One thread calls it. A range that is `held`
 * is the last to leave again, until tier_load_last() or tier_copy_last_to_shared() has read it. */
TIER_DEVICE void tier_prefetch_range(const char *begin, const char *end, bool held) {
#if __CUDA_ARCH__ >= 900
  begin += -(uintptr_t)begin % TIER_CHUNK;
  if (end - begin < TIER_CHUNK) return;
  uint64_t last, normal;
  asm("createpolicy.fractional.L2::evict_last.b64 %0;" : "=l"(last));
  asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(normal));
  asm volatile("cp.async.bulk.prefetch.L2.global.L2::cache_hint [%0], %1, %2;"
               :
               : "l"(begin), "r"((uint32_t)(end - begin) & ~(TIER_CHUNK - 1U)), "l"(held ? last : normal));
#else
  (void)begin, (void)end, (void)held;
#endif
}

#endif
