/* HIP on the lockstep executor: CUDA's runtime and language under HIP's names. */
#ifndef HIP_INCLUDE_HIP_HIP_RUNTIME_H
#define HIP_INCLUDE_HIP_HIP_RUNTIME_H

#include "../cuda_runtime.h"

/* The build lists the names that differ only in their prefix. */
#include <tier_cuda/hip_names.h>

#define hipDeviceProp_t cudaDeviceProp
#define hipDeviceAttribute_t cudaDeviceAttr
#define hipDeviceAttributeMultiprocessorCount cudaDevAttrMultiProcessorCount
#define hipErrorOutOfMemory cudaErrorMemoryAllocation
#define hipErrorInvalidHandle cudaErrorInvalidResourceHandle
#define hipHostMalloc cudaHostAlloc
#define hipHostFree cudaFreeHost
#define hipHostMallocDefault cudaHostAllocDefault
#define hipHostMallocMapped cudaHostAllocMapped
#define hipMemcpyHtoD(to, from, size) cudaMemcpy(to, from, size, cudaMemcpyHostToDevice)
#define hipMemcpyDtoH(to, from, size) cudaMemcpy(to, from, size, cudaMemcpyDeviceToHost)
#undef hipGetErrorName
#define hipGetErrorName(error) tier_cuda_error_text(error, TIER_HIP_NAME)

#define HIP_SYMBOL(symbol) symbol
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define hipLaunchKernelGGL(kernel, ...) TIER_HIP_LAUNCH((kernel), __VA_ARGS__)
#define TIER_HIP_LAUNCH(kernel, grid, block, shared, stream, ...) kernel<<<grid, block, shared, stream>>>(__VA_ARGS__)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#ifdef TIER_CUDACC
inline unsigned __lane_id() { return (unsigned)tier_cuda::lane(); }
#define unsafeAtomicAdd atomicAdd

/* HIP's vectors have arithmetic, member by member, with another vector or with a number. */
namespace tier_cuda {
template <class T> inline constexpr bool is_vector = false;
template <class T> using Member = decltype(T::x);
template <class T> using IfVector = std::enable_if_t<is_vector<T>, T>;
template <class T> constexpr int members_of = sizeof(T) / sizeof(Member<T>);

template <class T> TIER_CUDA_INLINE T repeat(Member<T> value) {
  T vector;
  for (int i = 0; i < members_of<T>; i++) ((Member<T> *)&vector)[i] = value;
  return vector;
}

#define TIER_HIP_VECTORS(name)                                                                                         \
  template <> inline constexpr bool is_vector<name##2> = true;                                                         \
  template <> inline constexpr bool is_vector<name##3> = true;                                                         \
  template <> inline constexpr bool is_vector<name##4> = true;
TIER_HIP_VECTORS(int)
TIER_HIP_VECTORS(uint)
TIER_HIP_VECTORS(float)
TIER_HIP_VECTORS(double)
} // namespace tier_cuda

#define TIER_HIP_OPERATOR(sign, assign)                                                                                \
  template <class T> TIER_CUDA_INLINE tier_cuda::IfVector<T> &operator assign(T &a, T b) {                             \
    for (int i = 0; i < tier_cuda::members_of<T>; i++)                                                                 \
      ((tier_cuda::Member<T> *)&a)[i] assign((tier_cuda::Member<T> *)&b)[i];                                           \
    return a;                                                                                                          \
  }                                                                                                                    \
  template <class T> TIER_CUDA_INLINE tier_cuda::IfVector<T> &operator assign(T &a, tier_cuda::Member<T> b) {          \
    return a assign tier_cuda::repeat<T>(b);                                                                           \
  }                                                                                                                    \
  template <class T> tier_cuda::IfVector<T> operator sign(T a, T b) { return a assign b; }                             \
  template <class T> tier_cuda::IfVector<T> operator sign(T a, tier_cuda::Member<T> b) { return a assign b; }          \
  template <class T> tier_cuda::IfVector<T> operator sign(tier_cuda::Member<T> a, T b) {                               \
    return tier_cuda::repeat<T>(a) sign b;                                                                             \
  }
TIER_HIP_OPERATOR(+, +=)
TIER_HIP_OPERATOR(-, -=)
TIER_HIP_OPERATOR(*, *=)
TIER_HIP_OPERATOR(/, /=)
#endif

#endif
