/* What makes short calls quick: each built-in operator is planned only once for a pair of types, and whole vectors
 * are recognised at a glance. */
#ifndef TIERFOLD_CORE_METHOD_H
#define TIERFOLD_CORE_METHOD_H

#include <stdatomic.h>

#include <tierfold/kernels/job.h>

#include "core/items.h"

extern __attribute__((visibility("hidden"))) const unsigned char tier_type_sizes[TIER_OPAQUE + 1];

/* tier_type_size() of a type that has been checked, without a call. */
static inline int tier_size_of(int type) { return tier_type_sizes[type]; }

/* Whether a kernel's items are single numbers. */
static inline bool tier_has_numbers(tier_kernel_id kernel) { return kernel < TIER_KERNEL_affine_f32; }

/* Whether they are the maps of `affine`. */
static inline bool tier_has_maps(tier_kernel_id kernel) {
  return kernel == TIER_KERNEL_affine_f32 || kernel == TIER_KERNEL_affine_f64;
}

/* The part of a plan that depends only on the operator and the types. */
typedef struct tier_method {
  alignas(16) uint64_t absent[2];
  tier_form form;
  uint8_t kernel, item_size;
  _Atomic uint8_t state;
} tier_method;

enum { TIER_METHOD_UNKNOWN, TIER_METHOD_BEING_WRITTEN, TIER_METHOD_KNOWN };

/* tier_plan_operator() fills these in as calls need them. */
extern __attribute__((visibility("hidden"))) tier_method tier_methods[TIER_CUSTOM][TIER_OPAQUE][TIER_OPAQUE];

/* NULL unless a call has been planned with these, which may be any values. */
static inline const tier_method *tier_known_method(tier_op op, tier_type in, tier_type out) {
  if ((unsigned)op >= TIER_CUSTOM || (unsigned)in >= TIER_OPAQUE || (unsigned)out >= TIER_OPAQUE) return NULL;
  tier_method *method = &tier_methods[op][in][out];
  return atomic_load_explicit(&method->state, memory_order_acquire) == TIER_METHOD_KNOWN ? method : NULL;
}

static inline bool tier_uses_reserved(const tier_options *options) {
  uint64_t any = 0;
  for (size_t i = 0; i < sizeof options->reserved / sizeof any; i++) any |= options->reserved[i];
  return any;
}

/* Whether the options give no axes, no segments and no other array. */
static inline bool tier_has_plain_options(const tier_options *options) {
  const tier_array *arrays[] = {&options->offsets,  &options->heads,     &options->keys,
                                &options->out_keys, &options->out_count, &options->factors};
  uint64_t any = options->axes | (uint64_t)options->segment_length;
  TIER_UNROLL
  for (int i = 0; i < 6; i++) any |= (uintptr_t)arrays[i]->data | (unsigned)arrays[i]->type;
  return !any;
}

/* The bytes in a vector that needs no further check, or else 0. */
TIER_INLINE uintptr_t tier_plain_bytes(const tier_array *array) {
  const uintptr_t address = (uintptr_t)array->data, size = (uintptr_t)tier_size_of(array->type);
  const int far_from_overflow = 56;
  uintptr_t flaws = (uintptr_t)array->shape | (uintptr_t)array->strides | (uint32_t)array->rank | array->reserved |
                    (address & (size - 1)) | (address | (uintptr_t)array->length) >> far_from_overflow;
  return flaws || !address ? 0 : (uintptr_t)array->length * size;
}

/* Whether arrays of checked types are two whole vectors that suit each other. This says no to anything else, right or
 * wrong, so that every refusal comes from the general checks. */
TIER_INLINE bool tier_are_plain_vectors(bool scan, const tier_array *in, const tier_array *out) {
  uintptr_t in_bytes = tier_plain_bytes(in), out_bytes = tier_plain_bytes(out);
  uintptr_t from = (uintptr_t)in->data, to = (uintptr_t)out->data;
  bool apart = from + in_bytes <= to || to + out_bytes <= from;
  bool in_place = scan && from == to && in_bytes == out_bytes;
  return in_bytes && out_bytes && out->length == (scan ? in->length : 1) && (apart || in_place);
}

#endif
