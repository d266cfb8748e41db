// half and half2.
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__

#define TIER_ONE __half
#define TIER_PAIR __half2
#define TIER_WORD half
#define TIER_FORMAT f16
#include "tier_cuda/narrow_float.hpp"

typedef __half half;
typedef __half2 half2;

#endif
