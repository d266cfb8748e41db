/* The commonest marks of NVTX. As on a GPU with no profiler attached, they do nothing. */
#ifndef TIER_CUDA_NVTOOLSEXT_H
#define TIER_CUDA_NVTOOLSEXT_H

#include "driver_types.h"

enum { NVTX_NO_PUSH_POP_TRACKING = -2 };

static inline int nvtxRangePushA(const char *message) { return NVTX_NO_PUSH_POP_TRACKING; }
static inline int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
static inline void nvtxMarkA(const char *message) {}
static inline void nvtxNameCudaStreamA(cudaStream_t stream, const char *name) {}
#define nvtxRangePush nvtxRangePushA
#define nvtxMark nvtxMarkA

#endif
