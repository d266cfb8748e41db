/* Where the elements of an array lie, however many dimensions its indices step through. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_ADDRESSES_H
#define TIERFOLD_KERNELS_GPU_PARTS_ADDRESSES_H

#include "platform.h"

TIER_DEVICE int64_t tier_quotient(int64_t index, tier_divisor by) {
  return (int64_t)(tier_high_product(2 * (uint64_t)index, by.reciprocal) >> by.level);
}

/* The same for an index of 31 bits. */
TIER_DEVICE uint32_t tier_narrow_quotient(uint32_t index, tier_divisor by) {
  return (uint32_t)((uint64_t)(2 * index) * ((uint32_t)(by.reciprocal >> 32) + 1) >> 32) >> by.level;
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

/* How many steps of dimension d come before an index. */
TIER_DEVICE uint32_t tier_steps_before(const tier_narrow_steps *steps, int d, uint32_t index) {
  return (uint32_t)((uint64_t)index * steps->dimensions[d].reciprocal >> 32) >> steps->shifts[d];
}

/* The offsets, in elements, of a constant count of indices. The dimensions after the first `crossed` add `rest` to all.
 */
TIER_DEVICE void tier_narrow_offsets(const tier_narrow_steps *steps, int crossed, uint32_t rest,
                                     const uint32_t *indices, int count, uint32_t *offsets) {
  TIER_GPU_UNROLL
  for (int k = 0; k < count; k++) offsets[k] = indices[k] * (uint32_t)steps->stride + rest;
  TIER_NO_UNROLL
  for (int d = 0; d < crossed; d++) {
    TIER_GPU_UNROLL
    for (int k = 0; k < count; k++) offsets[k] += tier_steps_before(steps, d, indices[k]) * steps->dimensions[d].jump;
  }
}

TIER_DEVICE int64_t tier_narrow_offset(const tier_narrow_steps *steps, int64_t index) {
  if (TIER_MOSTLY(!steps->count)) return index * steps->stride;
  uint32_t narrow = (uint32_t)index, offset;
  tier_narrow_offsets(steps, steps->count, 0, &narrow, 1, &offset);
  return (int32_t)offset;
}

#endif
