/* What the device kernels need of a platform beyond simt.h: launching, and faster ways to memory. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_PLATFORM_H
#define TIERFOLD_KERNELS_GPU_PARTS_PLATFORM_H

#include "../../../simt.h"
#include "../args.h"

/* For a large function that is the same for every operator. The library's kernels for the executor share one copy. */
#ifdef TIER_SHARES_PARTS
#define TIER_DEVICE_PART __attribute__((weak))
#else
#define TIER_DEVICE_PART TIER_DEVICE
#endif

/* TIER_DEVICE_CALL is TIER_DEVICE for a function that stays a call. */
#if defined(TIER_PLATFORM_LOCKSTEP)
#include "../../../lockstep.h"

#define TIER_THIS_PLATFORM TIER_ON_LOCKSTEP
#define TIER_DEVICE_CALL static __attribute__((noinline, unused))

/* The executor's queue is a config with the wave size and the seed. */
static inline const char *tier_launch_kernel(const void *kernel, uint32_t blocks, uint32_t threads, void *args,
                                             void *queue, bool follows) {
  (void)follows;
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
#include <atomic>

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

#if defined(TIER_PLATFORM_CUDA) && CUDART_VERSION >= 12000
/* Whether the current GPU runs this file's kernels from code for Hopper or later, which alone has tier_await_launch().
 * Asking takes as long as a launch, so the answers are kept. */
static inline bool tier_can_await(const void *kernel) {
  static std::atomic<int> versions[64];
  int number = 0;
  cudaFuncAttributes compiled;
  if (cudaGetDevice(&number) != cudaSuccess || number >= 64) return false;
  if (!versions[number] && cudaFuncGetAttributes(&compiled, kernel) == cudaSuccess)
    versions[number] = compiled.ptxVersion;
  return versions[number] >= 90;
}
#endif

static inline const char *tier_launch_kernel(const void *kernel, uint32_t blocks, uint32_t threads, void *args,
                                             void *queue, bool follows) {
#if defined(TIER_PLATFORM_CUDA) && CUDART_VERSION >= 12000
  if (follows && tier_can_await(kernel)) {
    cudaLaunchAttribute early;
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {dim3(blocks), dim3(threads), 0, (cudaStream_t)queue, &early, 1};
    return tier_runtime_error(cudaLaunchKernelExC(&config, kernel, &args));
  }
#endif
  (void)follows;
  return tier_runtime_error(
      TIER_RUNTIME(LaunchKernel)(kernel, dim3(blocks), dim3(threads), &args, 0, (TIER_RUNTIME(Stream_t))queue));
}
#endif

/* Before a loop that should stay a loop, to keep kernels small. */
#if defined(TIER_PTX) || defined(__clang__)
#define TIER_PRAGMA(text) _Pragma(#text)
#define TIER_UNROLL_BY(count) TIER_PRAGMA(unroll count)
#else
#define TIER_UNROLL_BY(count)
#endif
#define TIER_NO_UNROLL TIER_UNROLL_BY(1)

/* A short launch spends much of its time fetching instructions, so its usual way should be one straight line. */
#define TIER_MOSTLY(condition) __builtin_expect(!!(condition), 1)

/* After a variable that is set before it is read, where a host compiler cannot see that. */
#ifdef TIER_PLATFORM_LOCKSTEP
#ifdef __cplusplus
#define TIER_UNSET = {}
#else
#define TIER_UNSET = {0}
#endif
#else
#define TIER_UNSET
#endif

#ifdef TIER_PLATFORM_CUDA
typedef uint4 tier_chunk; /* nvcc splits the copy of any other struct into its members */
#else
typedef uint32_t tier_chunk __attribute__((vector_size(TIER_CHUNK), may_alias));
#endif

/* The first lets a launch that follows start its blocks, which hides a microsecond. The second makes those wait until
 * all of this one is done. */
TIER_DEVICE void tier_allow_launch(void) {
#if TIER_PTX >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

TIER_DEVICE void tier_await_launch(void) {
#if TIER_PTX >= 900
  asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}

/* nvcc would else lose track of the address's space, and take a load that is slower. */
TIER_DEVICE tier_chunk tier_load_chunk(const tier_chunk *global) {
#ifdef TIER_PTX
  return *(const tier_chunk *)__cvta_global_to_generic(__cvta_generic_to_global(global));
#else
  return *global;
#endif
}

TIER_DEVICE void tier_store_last(void *global, tier_chunk chunk) {
#ifdef TIER_PTX
  __stcs((tier_chunk *)global, chunk);
#else
  *(tier_chunk *)global = chunk;
#endif
}

/* Starts to copy 4, 8 or 16 aligned bytes to shared memory; from Ampere on, with no registers. Only a chunk
 * can go past L1. */
TIER_DEVICE void tier_copy_to_shared(void *shared, const void *global, int bytes, bool bypasses_l1) {
#if TIER_PTX >= 800
  uint32_t to = (uint32_t)__cvta_generic_to_shared(shared);
  if (bytes == 16 && bypasses_l1)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(to), "l"(global) : "memory");
  if (bytes == 16 && !bypasses_l1)
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" : : "r"(to), "l"(global) : "memory");
  if (bytes == 8) asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" : : "r"(to), "l"(global) : "memory");
  if (bytes == 4) asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" : : "r"(to), "l"(global) : "memory");
#else
  (void)bypasses_l1;
  if (bytes == TIER_CHUNK)
    *(tier_chunk *)shared = *(const tier_chunk *)global;
  else
    tier_write_bits(shared, bytes, tier_read_bits(global, bytes));
#endif
}

/* Waits for this thread's copies. */
TIER_DEVICE void tier_await_copies(void) {
#if TIER_PTX >= 800
  asm volatile("cp.async.wait_all;" : : : "memory");
#endif
}

/* Asks for the line around an address to be brought to L2. */
TIER_DEVICE void tier_prefetch_line(const void *global) {
#ifdef TIER_PTX
  asm volatile("prefetch.global.L2 [%0];" : : "l"(global));
#else
  (void)global;
#endif
}

/* Asks for a range of global memory to be brought to L2, from Hopper on. One thread calls it. */
TIER_DEVICE void tier_prefetch_range(const char *begin, const char *end) {
#if TIER_PTX >= 900
  begin += -(uintptr_t)begin % TIER_CHUNK;
  if (end - begin < TIER_CHUNK) return;
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;"
               :
               : "l"(begin), "r"((uint32_t)(end - begin) & ~(TIER_CHUNK - 1U)));
#else
  (void)begin, (void)end;
#endif
}

/* ---- Warps. These kernels call 32 lanes a warp, also where a wave is two of them. ---- */

TIER_DEVICE int tier_thread(void) { return tier_thread_index(TIER_X); }
TIER_DEVICE int tier_lane_in_warp(void) { return tier_thread() & (TIER_WARP - 1); }
TIER_DEVICE int tier_first_of_warp(void) { return tier_lane() & (TIER_MAX_WAVE - TIER_WARP); }
TIER_DEVICE tier_mask tier_own_warp(void) { return tier_lanes(tier_first_of_warp(), TIER_WARP); }

#define tier_meet_warp() tier_wave_barrier(tier_own_warp())
#ifdef TIER_PLATFORM_CUDA /* which takes the lane modulo a warp by itself */
#define tier_from_lane(value, lane) tier_shuffle(tier_own_warp(), value, lane)
#else
#define tier_from_lane(value, lane)                                                                                    \
  tier_shuffle(tier_own_warp(), value, tier_first_of_warp() + ((lane) & (TIER_WARP - 1)))
#endif
#define tier_vote(vote) ((uint32_t)(tier_ballot(tier_own_warp(), vote) >> tier_first_of_warp()))

/* The shuffle shows the compiler that all lanes have one number, so that it need not provide for their going apart. */
TIER_DEVICE int tier_warp_in_block(void) { return tier_from_lane(tier_thread() >> TIER_WARP_LEVEL, 0); }

TIER_DEVICE int tier_fewer(int a, int b) { return a < b ? a : b; }
TIER_DEVICE int tier_low_bits(int value, int count) { return value & ((1 << count) - 1); }

TIER_DEVICE uint64_t tier_high_product(uint64_t a, uint64_t b) {
#ifdef TIER_PTX
  return __umul64hi(a, b);
#else
  return (uint64_t)(__extension__(unsigned __int128) a * b >> 64);
#endif
}

/* Hides how an address came about. nvcc would else work it out again for each offset that is added to it. */
TIER_DEVICE const char *tier_as_base(const char *global) {
#ifdef TIER_PTX
  asm("" : "+l"(global));
  __builtin_assume(__isGlobal(global));
#endif
  return global;
}

/* An address in global memory, so many times `scale` bytes on. Only in this form does that become one instruction, and
 * stay in its space. */
TIER_DEVICE const char *tier_scaled_address(const char *global, int32_t index, int32_t scale) {
#ifdef TIER_PTX
  size_t address;
  asm("{ .reg .u32 low, high; mov.b64 {low, high}, %3; mad.lo.cc.s32 low, %1, %2, low; madc.hi.s32 high, %1, %2, high;"
      "mov.b64 %0, {low, high}; }"
      : "=l"(address)
      : "r"(index), "r"(scale), "l"(__cvta_generic_to_global(global)));
  return (const char *)__cvta_global_to_generic(address);
#else
  return global + (int64_t)index * scale;
#endif
}

/* Keeps what is worked out from a value where it is used. nvcc would else hoist it out of every loop, and then spill
 * it. */
TIER_DEVICE int tier_unhoisted(int value) {
#ifdef TIER_PTX
  asm volatile("" : "+r"(value));
#endif
  return value;
}

/* A word with its elements of `size` bytes in the opposite order. */
TIER_DEVICE uint32_t tier_reversed_word(uint32_t word, int size) {
#ifdef TIER_PTX
  return __byte_perm(word, 0, size == 1 ? 0x0123 : size == 2 ? 0x1032 : 0x3210);
#else
  return size == 1 ? __builtin_bswap32(word) : size == 2 ? word << 16 | word >> 16 : word;
#endif
}

TIER_DEVICE int tier_count_bits(uint64_t bits) {
  return tier_count_lanes((uint32_t)bits) + tier_count_lanes((uint32_t)(bits >> 32));
}

#endif
