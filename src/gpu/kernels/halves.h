/* Outputs of 16-bit floats, two at a time: a GPU rounds and packs a pair in one instruction. */
#ifndef TIERFOLD_GPU_KERNELS_HALVES_H
#define TIERFOLD_GPU_KERNELS_HALVES_H

#include <tierfold/simt.h>

#include "ops/convert.h"

TIER_DEVICE bool tier_has_halves(int type) { return type == TIER_F16 || type == TIER_BF16; }

TIER_DEVICE uint32_t tier_pack_halves(int type, float low, float high) {
#if TIER_PTX >= 800
  uint32_t pair;
  if (type == TIER_F16)
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  else
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  /* Its NaN is 7fff, the one value above ours. */
  return __vmins2(pair, type == TIER_F16 ? 0x7e007e00 : 0x7fc07fc0);
#else
  return (uint32_t)(tier_narrow_f32(type, low) | tier_narrow_f32(type, high) << 16);
#endif
}

#endif
