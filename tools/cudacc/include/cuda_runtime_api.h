/* CUDA's runtime calls on the lockstep executor, for C and C++. Every call is done when it returns, so streams and
 * events only keep time, and hints change nothing. */
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__

#include "tier_cuda/runtime_calls.h"
#include "vector_types.h"

/* In C++, a call that may be at fault learns its line from a last, default argument. */
#ifdef __cplusplus
#define TIER_CUDA_OR(value) = value
#define TIER_CUDA_SITE , const char *site = tier_lockstep_site(__builtin_FILE(), __builtin_LINE())
#define TIER_CUDA_HERE site
#define TIER_CUDA_ON , site
#else
#define TIER_CUDA_OR(value)
#define TIER_CUDA_SITE
#define TIER_CUDA_HERE __BASE_FILE__
#define TIER_CUDA_ON
#endif
#define TIER_CUDA_CALL static inline cudaError_t
#define TIER_CUDA_STREAM cudaStream_t stream TIER_CUDA_OR(0)

static inline const char *cudaGetErrorString(cudaError_t error) { return tier_cuda_error_text(error, TIER_CUDA_TEXT); }
static inline const char *cudaGetErrorName(cudaError_t error) { return tier_cuda_error_text(error, TIER_CUDA_NAME); }

/* ---- The device ---- */

TIER_CUDA_CALL cudaGetDeviceCount(int *count) { return *count = 1, cudaSuccess; }
TIER_CUDA_CALL cudaGetDevice(int *device) { return *device = 0, cudaSuccess; }
TIER_CUDA_CALL cudaRuntimeGetVersion(int *version) { return *version = CUDART_VERSION, cudaSuccess; }
TIER_CUDA_CALL cudaDriverGetVersion(int *version) { return cudaRuntimeGetVersion(version); }
TIER_CUDA_CALL cudaDeviceSynchronize(void) { return cudaSuccess; }
TIER_CUDA_CALL cudaThreadSynchronize(void) { return cudaSuccess; }
TIER_CUDA_CALL cudaSetDeviceFlags(unsigned flags) { return cudaSuccess; }
TIER_CUDA_CALL cudaDeviceSetLimit(enum cudaLimit limit, size_t value) { return cudaSuccess; }
TIER_CUDA_CALL cudaDeviceSetCacheConfig(enum cudaFuncCache preference) { return cudaSuccess; }
TIER_CUDA_CALL cudaProfilerStart(void) { return cudaSuccess; }
TIER_CUDA_CALL cudaProfilerStop(void) { return cudaSuccess; }

/* ---- Memory ---- */

TIER_CUDA_CALL cudaMalloc(void **pointer, size_t size TIER_CUDA_SITE) {
  return tier_cuda_allocate(pointer, size, false, TIER_CUDA_HERE);
}
TIER_CUDA_CALL cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream TIER_CUDA_SITE) {
  return tier_cuda_allocate(pointer, size, false, TIER_CUDA_HERE);
}
TIER_CUDA_CALL cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height TIER_CUDA_SITE) {
  *pitch = (width + 511) / 512 * 512;
  return tier_cuda_allocate(pointer, *pitch * height, false, TIER_CUDA_HERE);
}
TIER_CUDA_CALL cudaMallocHost(void **pointer, size_t size TIER_CUDA_SITE) {
  return tier_cuda_allocate(pointer, size, true, TIER_CUDA_HERE);
}
TIER_CUDA_CALL cudaHostAlloc(void **pointer, size_t size, unsigned flags TIER_CUDA_OR(0) TIER_CUDA_SITE) {
  return tier_cuda_allocate(pointer, size, true, TIER_CUDA_HERE);
}
TIER_CUDA_CALL cudaMallocManaged(void **pointer, size_t size, unsigned flags TIER_CUDA_OR(1) TIER_CUDA_SITE) {
  return tier_cuda_allocate(pointer, size, true, TIER_CUDA_HERE);
}
TIER_CUDA_CALL cudaHostRegister(void *pointer, size_t size, unsigned flags TIER_CUDA_SITE) {
  return tier_cuda_register(pointer, size, TIER_CUDA_HERE);
}
TIER_CUDA_CALL cudaHostGetDevicePointer(void **device, void *host, unsigned flags) {
  return *device = host, cudaSuccess;
}
TIER_CUDA_CALL cudaHostUnregister(void *pointer) { return cudaFree(pointer); }
TIER_CUDA_CALL cudaFreeHost(void *pointer) { return cudaFree(pointer); }
TIER_CUDA_CALL cudaFreeAsync(void *pointer, cudaStream_t stream) { return cudaFree(pointer); }
TIER_CUDA_CALL cudaMemPrefetchAsync(const void *pointer, size_t size, int device, TIER_CUDA_STREAM) {
  return cudaSuccess;
}

TIER_CUDA_CALL cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind TIER_CUDA_SITE) {
  return tier_cuda_copy(to, from, size, kind, TIER_CUDA_HERE);
}
TIER_CUDA_CALL cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                               TIER_CUDA_STREAM TIER_CUDA_SITE) {
  return tier_cuda_copy(to, from, size, kind, TIER_CUDA_HERE);
}
TIER_CUDA_CALL cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                            enum cudaMemcpyKind kind TIER_CUDA_SITE) {
  cudaError_t error =
      width > to_pitch || width > from_pitch ? tier_cuda_error(cudaErrorInvalidPitchValue) : cudaSuccess;
  for (size_t row = 0; row < height && error == cudaSuccess; row++)
    error = cudaMemcpy((char *)to + row * to_pitch, (const char *)from + row * from_pitch, width, kind TIER_CUDA_ON);
  return error;
}
TIER_CUDA_CALL cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                                 size_t height, enum cudaMemcpyKind kind, TIER_CUDA_STREAM TIER_CUDA_SITE) {
  return cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind TIER_CUDA_ON);
}

TIER_CUDA_CALL cudaMemset(void *to, int byte, size_t size TIER_CUDA_SITE) {
  return tier_cuda_fill(to, byte, size, TIER_CUDA_HERE);
}
TIER_CUDA_CALL cudaMemsetAsync(void *to, int byte, size_t size, TIER_CUDA_STREAM TIER_CUDA_SITE) {
  return tier_cuda_fill(to, byte, size, TIER_CUDA_HERE);
}
TIER_CUDA_CALL cudaMemset2D(void *to, size_t pitch, int byte, size_t width, size_t height TIER_CUDA_SITE) {
  cudaError_t error = cudaSuccess;
  for (size_t row = 0; row < height && error == cudaSuccess; row++)
    error = cudaMemset((char *)to + row * pitch, byte, width TIER_CUDA_ON);
  return error;
}

/* ---- Streams and events ---- */

TIER_CUDA_CALL cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) { return cudaStreamCreate(stream); }
TIER_CUDA_CALL cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  return cudaStreamCreate(stream);
}
TIER_CUDA_CALL cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = 0;
  return cudaSuccess;
}
TIER_CUDA_CALL cudaStreamSynchronize(cudaStream_t stream) { return cudaSuccess; }
TIER_CUDA_CALL cudaStreamQuery(cudaStream_t stream) { return cudaSuccess; }
TIER_CUDA_CALL cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags TIER_CUDA_OR(0)) {
  return cudaSuccess;
}
TIER_CUDA_CALL cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
  return function(data), cudaSuccess;
}
TIER_CUDA_CALL cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void *data, unsigned flags) {
  return function(stream, cudaSuccess, data), cudaSuccess;
}

TIER_CUDA_CALL cudaEventCreate(cudaEvent_t *event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }
TIER_CUDA_CALL cudaEventRecord(cudaEvent_t event, TIER_CUDA_STREAM) { return tier_cuda_record(event); }
TIER_CUDA_CALL cudaEventSynchronize(cudaEvent_t event) { return cudaSuccess; }
TIER_CUDA_CALL cudaEventQuery(cudaEvent_t event) { return cudaSuccess; }

#endif
