/* What nvcc puts before every .cu file, on the lockstep executor. C and plain C++ files get the host's part. */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#include "cuda_runtime_api.h"

#ifdef __cplusplus
#include "tier_cuda/typed_calls.hpp"
#endif

#ifdef TIER_CUDACC
#include "tier_cuda/language.hpp"
#include "tier_cuda/launch.hpp"
#include "tier_cuda/warp.hpp"
#include "tier_cuda/atomics.hpp"
#include "tier_cuda/bits.hpp"
#include "tier_cuda/math.hpp"
#endif

#endif
