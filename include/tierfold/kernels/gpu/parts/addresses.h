/* Where the elements of an array lie, however many dimensions its indices step through. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_ADDRESSES_H
#define TIERFOLD_KERNELS_GPU_PARTS_ADDRESSES_H

#include "platform.h"

TIER_DEVICE int64_t tier_quotient(int64_t index, tier_divisor by) {
  return (int64_t)(tier_high_product(2 * (uint64_t)index, by.reciprocal) >> by.level);
}

/* It stays a call, so that the usual way does not jump over it at each address. The terms may wrap, though their sum
 * does not. */
TIER_DEVICE_CALL int64_t tier_offset_among(const tier_gpu_args *args, int first, int count, int64_t index) {
  const tier_gpu_dimension *dimension = (args->many_dimensions ? args->many_dimensions : args->few_dimensions) + first;
  uint64_t offset = (uint64_t)index * (uint64_t)dimension->stride;
  TIER_NO_UNROLL
  do {
    index = tier_quotient(index, dimension->divisor);
    offset += (uint64_t)index * dimension++->jump;
  } while (--count);
  return (int64_t)offset;
}

/* The bytes from index 0 to `index`. */
TIER_DEVICE int64_t tier_offset_at(const tier_gpu_args *args, const tier_steps *steps, int64_t index) {
  return TIER_MOSTLY(!steps->count) ? index * steps->stride
                                    : tier_offset_among(args, steps->first, steps->count, index);
}

TIER_DEVICE char *tier_global_address(const tier_gpu_args *args, const tier_view *view, int64_t line, int64_t item) {
  return view->data + tier_offset_at(args, &view->outer, line) + tier_offset_at(args, &view->items, item);
}

/* The offsets, in elements, of a constant count of indices, which it uses up. */
TIER_DEVICE void tier_narrow_offsets(const tier_narrow_steps *steps, uint32_t *indices, int count, uint32_t *offsets) {
  TIER_GPU_UNROLL
  for (int k = 0; k < count; k++) offsets[k] = indices[k] * steps->stride;
  TIER_NO_UNROLL
  for (int d = 0; d < steps->count; d++) {
    TIER_GPU_UNROLL
    for (int k = 0; k < count; k++) {
      indices[k] =
          (uint32_t)((uint64_t)indices[k] * steps->dimensions[d].reciprocal >> 32) >> steps->dimensions[d].shift;
      offsets[k] += indices[k] * steps->dimensions[d].jump;
    }
  }
}

#endif
