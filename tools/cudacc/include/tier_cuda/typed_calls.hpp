// The runtime's C++ overloads: for pointers of any type, for __device__ variables, and for kernels.
#ifndef TIER_CUDA_TYPED_CALLS_HPP
#define TIER_CUDA_TYPED_CALLS_HPP

#include <string.h>

#include "../cuda_runtime_api.h"

template <class T> cudaError_t cudaMalloc(T **pointer, size_t size TIER_CUDA_SITE) {
  return cudaMalloc((void **)pointer, size, site);
}
template <class T> cudaError_t cudaMallocAsync(T **pointer, size_t size, cudaStream_t TIER_CUDA_SITE) {
  return cudaMalloc((void **)pointer, size, site);
}
template <class T> cudaError_t cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height TIER_CUDA_SITE) {
  return cudaMallocPitch((void **)pointer, pitch, width, height, site);
}
template <class T> cudaError_t cudaMallocHost(T **pointer, size_t size, unsigned flags = 0 TIER_CUDA_SITE) {
  return cudaHostAlloc((void **)pointer, size, flags, site);
}
template <class T> cudaError_t cudaHostAlloc(T **pointer, size_t size, unsigned flags = 0 TIER_CUDA_SITE) {
  return cudaHostAlloc((void **)pointer, size, flags, site);
}
template <class T> cudaError_t cudaMallocManaged(T **pointer, size_t size, unsigned flags = 1 TIER_CUDA_SITE) {
  return cudaMallocManaged((void **)pointer, size, flags, site);
}
template <class T> cudaError_t cudaHostGetDevicePointer(T **device, void *host, unsigned flags) {
  return cudaHostGetDevicePointer((void **)device, host, flags);
}
template <class T> cudaError_t cudaStreamAttachMemAsync(cudaStream_t, T *, size_t = 0, unsigned = 0) {
  return cudaSuccess;
}
inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags) {
  return cudaEventCreateWithFlags(event, flags);
}

namespace tier_cuda {
// From here on, the variable is memory that copies and kernels may point into. What is not static is no symbol, and
// the copy then finds it in no allocation.
template <class T> char *symbol_at(const T &symbol, size_t offset, const char *site) {
  tier_cuda_register_symbol(&symbol, sizeof symbol, site);
  return (char *)&symbol + offset;
}
} // namespace tier_cuda

template <class T> cudaError_t cudaGetSymbolAddress(void **pointer, const T &symbol TIER_CUDA_SITE) {
  return *pointer = tier_cuda::symbol_at(symbol, 0, site), cudaSuccess;
}
template <class T> cudaError_t cudaGetSymbolSize(size_t *size, const T &symbol) {
  return *size = sizeof symbol, cudaSuccess;
}

template <class T>
cudaError_t cudaMemcpyToSymbol(const T &symbol, const void *from, size_t size = sizeof(T), size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice TIER_CUDA_SITE) {
  return cudaMemcpy(tier_cuda::symbol_at(symbol, offset, site), from, size, kind, site);
}
template <class T>
cudaError_t cudaMemcpyFromSymbol(void *to, const T &symbol, size_t size = sizeof(T), size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost TIER_CUDA_SITE) {
  return cudaMemcpy(to, tier_cuda::symbol_at(symbol, offset, site), size, kind, site);
}

template <class T>
cudaError_t cudaMemcpyToSymbolAsync(const T &symbol, const void *from, size_t size, size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyHostToDevice, TIER_CUDA_STREAM TIER_CUDA_SITE) {
  return cudaMemcpyToSymbol(symbol, from, size, offset, kind, site);
}
template <class T>
cudaError_t cudaMemcpyFromSymbolAsync(void *to, const T &symbol, size_t size, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost, TIER_CUDA_STREAM TIER_CUDA_SITE) {
  return cudaMemcpyFromSymbol(to, symbol, size, offset, kind, site);
}

template <class Kernel> cudaError_t cudaFuncSetAttribute(Kernel *kernel, cudaFuncAttribute attribute, int value) {
  return tier_cuda_set_attribute((const void *)kernel, attribute, value);
}
template <class Kernel> cudaError_t cudaFuncSetCacheConfig(Kernel *, cudaFuncCache) { return cudaSuccess; }

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel, int threads, size_t) {
  return *blocks = tier_cuda_occupancy(threads), cudaSuccess;
}
template <class Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *blocks, int *threads, Kernel, size_t = 0, int most_threads = 0) {
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  *threads = most_threads > 0 && most_threads < 256 ? most_threads : 256;
  *blocks = multiprocessors * tier_cuda_occupancy(*threads);
  return cudaSuccess;
}

#endif
