/* The types and constants of CUDA's runtime, with CUDA's numbers. For C and C++. */
#ifndef __DRIVER_TYPES_H__
#define __DRIVER_TYPES_H__

#include <stddef.h>

#define CUDART_VERSION 12080
#define CUDA_VERSION CUDART_VERSION
#define CUDART_CB
#define CUDARTAPI

#define TIER_CUDA_ERRORS(X)                                                                                            \
  X(Success, 0, "no error")                                                                                            \
  X(ErrorInvalidValue, 1, "invalid argument")                                                                          \
  X(ErrorMemoryAllocation, 2, "out of memory")                                                                         \
  X(ErrorInitializationError, 3, "initialization error")                                                               \
  X(ErrorCudartUnloading, 4, "driver shutting down")                                                                   \
  X(ErrorInvalidConfiguration, 9, "invalid configuration argument")                                                    \
  X(ErrorInvalidPitchValue, 12, "invalid pitch argument")                                                              \
  X(ErrorInvalidSymbol, 13, "invalid device symbol")                                                                   \
  X(ErrorInvalidDevicePointer, 17, "invalid device pointer")                                                           \
  X(ErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy")                                              \
  X(ErrorInsufficientDriver, 35, "CUDA driver version is insufficient for CUDA runtime version")                       \
  X(ErrorInvalidDeviceFunction, 98, "invalid device function")                                                         \
  X(ErrorNoDevice, 100, "no CUDA-capable device is detected")                                                          \
  X(ErrorInvalidDevice, 101, "invalid device ordinal")                                                                 \
  X(ErrorInvalidResourceHandle, 400, "invalid resource handle")                                                        \
  X(ErrorNotReady, 600, "device not ready")                                                                            \
  X(ErrorIllegalAddress, 700, "an illegal memory access was encountered")                                              \
  X(ErrorLaunchOutOfResources, 701, "too many resources requested for launch")                                         \
  X(ErrorAssert, 710, "device-side assert triggered")                                                                  \
  X(ErrorLaunchFailure, 719, "unspecified launch failure")                                                             \
  X(ErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch")                                      \
  X(ErrorNotSupported, 801, "operation not supported")                                                                 \
  X(ErrorUnknown, 999, "unknown error")

#define TIER_CUDA_ERROR(name, number, text) cuda##name = (number),
typedef enum cudaError { TIER_CUDA_ERRORS(TIER_CUDA_ERROR) } cudaError_t;

/* Each with its member of cudaDeviceProp. */
#define TIER_CUDA_ATTRIBUTES(X)                                                                                        \
  X(MaxThreadsPerBlock, 1, maxThreadsPerBlock)                                                                         \
  X(MaxBlockDimX, 2, maxThreadsDim[0])                                                                                 \
  X(MaxBlockDimY, 3, maxThreadsDim[1])                                                                                 \
  X(MaxBlockDimZ, 4, maxThreadsDim[2])                                                                                 \
  X(MaxGridDimX, 5, maxGridSize[0])                                                                                    \
  X(MaxGridDimY, 6, maxGridSize[1])                                                                                    \
  X(MaxGridDimZ, 7, maxGridSize[2])                                                                                    \
  X(MaxSharedMemoryPerBlock, 8, sharedMemPerBlock)                                                                     \
  X(TotalConstantMemory, 9, totalConstMem)                                                                             \
  X(WarpSize, 10, warpSize)                                                                                            \
  X(MaxRegistersPerBlock, 12, regsPerBlock)                                                                            \
  X(ClockRate, 13, clockRate)                                                                                          \
  X(GpuOverlap, 15, deviceOverlap)                                                                                     \
  X(MultiProcessorCount, 16, multiProcessorCount)                                                                      \
  X(KernelExecTimeout, 17, kernelExecTimeoutEnabled)                                                                   \
  X(Integrated, 18, integrated)                                                                                        \
  X(CanMapHostMemory, 19, canMapHostMemory)                                                                            \
  X(ComputeMode, 20, computeMode)                                                                                      \
  X(ConcurrentKernels, 31, concurrentKernels)                                                                          \
  X(EccEnabled, 32, ECCEnabled)                                                                                        \
  X(MemoryClockRate, 36, memoryClockRate)                                                                              \
  X(GlobalMemoryBusWidth, 37, memoryBusWidth)                                                                          \
  X(L2CacheSize, 38, l2CacheSize)                                                                                      \
  X(MaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor)                                                      \
  X(AsyncEngineCount, 40, asyncEngineCount)                                                                            \
  X(UnifiedAddressing, 41, unifiedAddressing)                                                                          \
  X(ComputeCapabilityMajor, 75, major)                                                                                 \
  X(ComputeCapabilityMinor, 76, minor)                                                                                 \
  X(MaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor)                                                  \
  X(MaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor)                                                          \
  X(ManagedMemory, 83, managedMemory)                                                                                  \
  X(ConcurrentManagedAccess, 89, concurrentManagedAccess)                                                              \
  X(CooperativeLaunch, 95, cooperativeLaunch)                                                                          \
  X(MaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin)                                                          \
  X(MaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor)                                                       \
  X(MemoryPoolsSupported, 115, memoryPoolsSupported)

#define TIER_CUDA_ATTRIBUTE(name, number, member) cudaDevAttr##name = (number),
enum cudaDeviceAttr { TIER_CUDA_ATTRIBUTES(TIER_CUDA_ATTRIBUTE) };

struct cudaDeviceProp {
  char name[256], gcnArchName[256];
  size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor;
  size_t memPitch, textureAlignment;
  int major, minor, warpSize, regsPerBlock, regsPerMultiprocessor;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
  int multiProcessorCount, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor;
  int clockRate, memoryClockRate, memoryBusWidth, l2CacheSize, asyncEngineCount, deviceOverlap, concurrentKernels;
  int canMapHostMemory, unifiedAddressing, managedMemory, concurrentManagedAccess, pageableMemoryAccess;
  int cooperativeLaunch, memoryPoolsSupported, computeMode, integrated, kernelExecTimeoutEnabled, ECCEnabled;
  int pciBusID, pciDeviceID, pciDomainID;
};

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};

enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };

struct cudaPointerAttributes {
  enum cudaMemoryType type;
  int device;
  void *devicePointer, *hostPointer;
};

enum cudaComputeMode { cudaComputeModeDefault, cudaComputeModeExclusive, cudaComputeModeProhibited };
enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize };
enum cudaSharedCarveout {
  cudaSharedmemCarveoutDefault = -1,
  cudaSharedmemCarveoutMaxL1,
  cudaSharedmemCarveoutMaxShared = 100
};
enum cudaFuncCache {
  cudaFuncCachePreferNone,
  cudaFuncCachePreferShared,
  cudaFuncCachePreferL1,
  cudaFuncCachePreferEqual
};
enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout
};

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef void (*cudaHostFn_t)(void *data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void *data);

#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)
#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaMemAttachSingle 4
#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceBlockingSync 4
#define cudaDeviceMapHost 8
#define cudaCpuDeviceId (-1)

#endif
