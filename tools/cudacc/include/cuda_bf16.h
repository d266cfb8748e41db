// nv_bfloat16 and nv_bfloat162.
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__

#include "cuda_fp16.h"

#define TIER_ONE __nv_bfloat16
#define TIER_PAIR __nv_bfloat162
#define TIER_WORD bfloat16
#define TIER_FORMAT bf16
#include "tier_cuda/narrow_float.hpp"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#endif
