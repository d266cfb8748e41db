/* The one device: its properties, and its errors, streams and events. */
#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "cudacc/runtime/runtime.h"

uint64_t tier_setting(const char *variable, uint64_t otherwise) {
  const char *text = getenv(variable);
  if (!text || !*text) return otherwise;
  char *end;
  errno = 0;
  uint64_t value = strtoull(text, &end, 10);
  if (*end || errno || *text == '-') tier_fatal("%s is '%s', which is not a whole number", variable, text);
  return value;
}

__attribute__((constructor)) static void choose_wave_size(void) {
  uint64_t size = tier_setting("TIERFOLD_LOCKSTEP_WAVE", 32);
  if (size != 32 && size != 64) tier_fatal("TIERFOLD_LOCKSTEP_WAVE is %llu, not 32 or 64", (unsigned long long)size);
  tier_cuda_ids.wave_size = (int)size;
}

static _Thread_local cudaError_t last_error;

cudaError_t tier_cuda_error(cudaError_t error) { return last_error = error; }
cudaError_t cudaPeekAtLastError(void) { return last_error; }

cudaError_t cudaGetLastError(void) {
  cudaError_t error = last_error;
  last_error = cudaSuccess;
  return error;
}

const char *tier_cuda_error_text(cudaError_t error, tier_cuda_wording wording) {
#define CASE(name, number, text)                                                                                       \
  case cuda##name: return wording == TIER_CUDA_NAME ? "cuda" #name : wording == TIER_HIP_NAME ? "hip" #name : (text);
  switch (error) { TIER_CUDA_ERRORS(CASE) }
  return "unrecognized error code";
}

/* The limits are those of compute capability 9.0. There are few multiprocessors, so that programs which fill the
 * card stay quick. */
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
  if (device != 0) return tier_cuda_error(cudaErrorInvalidDevice);
  *properties =
      (struct cudaDeviceProp){.name = "tierfold lockstep executor",
                              .gcnArchName = "lockstep",
                              .major = 9,
                              .totalGlobalMem = DEVICE_BYTES,
                              .totalConstMem = 64 << 10,
                              .sharedMemPerBlock = DEFAULT_SHARED,
                              .sharedMemPerBlockOptin = TIER_LOCKSTEP_MAX_SHARED,
                              .sharedMemPerMultiprocessor = TIER_LOCKSTEP_MAX_SHARED + 1024,
                              .memPitch = INT32_MAX,
                              .textureAlignment = 512,
                              .regsPerBlock = 1 << 16,
                              .regsPerMultiprocessor = 1 << 16,
                              .warpSize = tier_cuda_ids.wave_size,
                              .maxThreadsPerBlock = TIER_LOCKSTEP_MAX_THREADS,
                              .maxThreadsDim = {TIER_LOCKSTEP_MAX_THREADS, TIER_LOCKSTEP_MAX_THREADS, MAX_BLOCK_Z},
                              .maxGridSize = {INT32_MAX, MAX_GRID_YZ, MAX_GRID_YZ},
                              .multiProcessorCount = MULTIPROCESSORS,
                              .maxThreadsPerMultiProcessor = THREADS_PER_MULTIPROCESSOR,
                              .maxBlocksPerMultiProcessor = BLOCKS_PER_MULTIPROCESSOR,
                              .clockRate = 1000000,
                              .memoryClockRate = 1000000,
                              .memoryBusWidth = 64,
                              .l2CacheSize = 1 << 20,
                              .asyncEngineCount = 1,
                              .deviceOverlap = 1,
                              .concurrentKernels = 1,
                              .canMapHostMemory = 1,
                              .unifiedAddressing = 1,
                              .managedMemory = 1,
                              .concurrentManagedAccess = 1,
                              .cooperativeLaunch = 1,
                              .memoryPoolsSupported = 1};
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
  struct cudaDeviceProp properties;
  cudaError_t error = cudaGetDeviceProperties(&properties, device);
  if (error != cudaSuccess) return error;
#define ATTRIBUTE(name, number, member)                                                                                \
  case cudaDevAttr##name: *value = (int)properties.member; return cudaSuccess;
  switch (attribute) { TIER_CUDA_ATTRIBUTES(ATTRIBUTE) }
  return tier_cuda_error(cudaErrorInvalidValue);
}

cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : tier_cuda_error(cudaErrorInvalidDevice); }

int tier_cuda_occupancy(int threads) {
  int blocks = threads < 1 || threads > TIER_LOCKSTEP_MAX_THREADS ? 0 : THREADS_PER_MULTIPROCESSOR / threads;
  return blocks < BLOCKS_PER_MULTIPROCESSOR ? blocks : BLOCKS_PER_MULTIPROCESSOR;
}

int64_t tier_cuda_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* A stream has nothing pending, ever, and so needs only an address of its own. */
cudaError_t cudaStreamCreate(cudaStream_t *stream) {
  *stream = tier_must_allocate(1);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  if ((uintptr_t)stream <= 2) return tier_cuda_error(cudaErrorInvalidResourceHandle);
  free(stream);
  return cudaSuccess;
}

struct CUevent_st {
  int64_t recorded; /* 0: not yet */
  unsigned flags;
};

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  *event = tier_must_allocate(sizeof **event);
  (*event)->flags = flags;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  if (!event) return tier_cuda_error(cudaErrorInvalidResourceHandle);
  free(event);
  return cudaSuccess;
}

cudaError_t tier_cuda_record(cudaEvent_t event) {
  if (!event) return tier_cuda_error(cudaErrorInvalidResourceHandle);
  event->recorded = tier_cuda_nanoseconds();
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  if (!start || !stop || !start->recorded || !stop->recorded || (start->flags | stop->flags) & cudaEventDisableTiming)
    return tier_cuda_error(cudaErrorInvalidResourceHandle);
  *milliseconds = (float)(stop->recorded - start->recorded) * 1e-6F;
  return cudaSuccess;
}
