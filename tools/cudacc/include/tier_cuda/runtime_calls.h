/* What libtierfold_cudacc exports: the calls of CUDA's runtime that it has under their own names, and those that the
 * other headers build on. A `site` is "file:line". */
#ifndef TIER_CUDA_RUNTIME_CALLS_H
#define TIER_CUDA_RUNTIME_CALLS_H

#include <tierfold/detail/lockstep_watch.h>

#include "../driver_types.h"

#ifdef __cplusplus
extern "C" {
#endif

TIER_API cudaError_t cudaGetLastError(void);
TIER_API cudaError_t cudaPeekAtLastError(void);
TIER_API cudaError_t cudaSetDevice(int device);
TIER_API cudaError_t cudaDeviceReset(void);
TIER_API cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device);
TIER_API cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device);
TIER_API cudaError_t cudaFree(void *pointer);
TIER_API cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes);
TIER_API cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer);
TIER_API cudaError_t cudaStreamCreate(cudaStream_t *stream);
TIER_API cudaError_t cudaStreamDestroy(cudaStream_t stream);
TIER_API cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
TIER_API cudaError_t cudaEventDestroy(cudaEvent_t event);
TIER_API cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t stop);

typedef enum { TIER_CUDA_TEXT, TIER_CUDA_NAME, TIER_HIP_NAME } tier_cuda_wording;
TIER_API const char *tier_cuda_error_text(cudaError_t error, tier_cuda_wording wording);

/* Keeps the error for cudaGetLastError(), and returns it. */
TIER_API cudaError_t tier_cuda_error(cudaError_t error);

/* Memory that is `mapped` is for the host too. */
TIER_API cudaError_t tier_cuda_allocate(void **pointer, size_t size, bool mapped, const char *site);
TIER_API cudaError_t tier_cuda_register(const volatile void *pointer, size_t size, const char *site);
TIER_API void tier_cuda_register_symbol(const volatile void *pointer, size_t size, const char *site);
TIER_API cudaError_t tier_cuda_copy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                                    const char *site);
TIER_API cudaError_t tier_cuda_fill(void *to, int byte, size_t size, const char *site);

TIER_API cudaError_t tier_cuda_record(cudaEvent_t event);
TIER_API int64_t tier_cuda_nanoseconds(void);
TIER_API int tier_cuda_occupancy(int threads);
TIER_API cudaError_t tier_cuda_set_attribute(const void *kernel, enum cudaFuncAttribute attribute, int value);

typedef struct tier_cuda_launch_request {
  const char *name, *site;
  unsigned grid[3], block[3];
  size_t shared_bytes;
  bool is_hip, is_cooperative;
  const void *kernel; /* NULL if it is not known */
  void (*run)(const void *arguments);
  const void *arguments;
  size_t arguments_size;
} tier_cuda_launch_request;

TIER_API cudaError_t tier_cuda_launch(const tier_cuda_launch_request *request);
TIER_API void tier_cuda_check_argument(const volatile void *pointer, int index, const char *kernel, const char *site);

/* ---- For kernels ---- */

/* Those of the thread that runs. Programs see threadIdx and its kin as references into this. */
typedef struct tier_cuda_indices {
  unsigned thread_index[3], block_index[3], block_size[3], grid_size[3];
  int wave_size;
} tier_cuda_indices;

TIER_API extern tier_cuda_indices tier_cuda_ids;

/* Shared memory starts after a guard, and is followed by another. They cost only address space. */
enum { TIER_CUDA_GUARD = 256 << 10, TIER_CUDA_ALIGNMENT = 1024 };
TIER_API extern char tier_cuda_dynamic_shared[];
TIER_API void tier_cuda_declare_shared(char *memory, size_t size, const char *name);

/* An update is a read and then an exchange, between which no other thread runs. Values have at most 16 bytes. */
TIER_API void tier_cuda_atomic_read(const volatile void *address, void *value, size_t size);
TIER_API void tier_cuda_atomic_exchange(volatile void *address, void *value, size_t size, bool is_guess);

TIER_API void tier_cuda_enter_scope(int scope);
TIER_API void tier_cuda_leave_scope(void);

enum { TIER_CUDA_TILE_BYTES = 32 };
TIER_API void tier_cuda_sync_tile(int size, const char *site);
TIER_API void tier_cuda_shuffle_tile(int size, void *value, size_t bytes, int source, const char *site);
TIER_API void tier_cuda_sync_grid(const char *site);

#ifdef __cplusplus
}
#endif

#endif
