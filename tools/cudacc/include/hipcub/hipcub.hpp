// hipCUB, which is CUB under another name.
#ifndef TIER_CUDA_HIPCUB_HPP
#define TIER_CUDA_HIPCUB_HPP

#include "../cub/cub.cuh"
#include "../hip/hip_runtime.h"

namespace hipcub = cub;

#endif
