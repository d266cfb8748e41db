/* The kernels behind the built-in operators, and their items.
 *
 * There are far fewer kernels than operators and types. Signed and unsigned integers share those
 * that wrap; `and` is `or` on inverted bits; and every kind of min and max is a signed max of keys
 * (see convert.h). instantiate.h builds one of each for a back end. */
#ifndef TIERFOLD_CORE_ITEMS_H
#define TIERFOLD_CORE_ITEMS_H

#include <tierfold/detail/arithmetic.h>
#include <tierfold/kernels/logaddexp.h>

/* Each 64-bit kernel follows its 32-bit twin. */
// clang-format off
#define TIER_KERNELS(X) \
  X(sum_u32) X(sum_u64) X(prod_u32) X(prod_u64) X(or_u32) X(or_u64) X(xor_u32) X(xor_u64) X(max_i32) X(max_i64) \
  X(sum_f32) X(sum_f64) X(prod_f32) X(prod_f64) X(logaddexp_f32) X(logaddexp_f64) X(affine_f32) X(affine_f64) \
  X(best)
// clang-format on

#define TIER_KERNEL_ID(name) TIER_KERNEL_##name,
typedef enum tier_kernel_id {
  TIER_KERNELS(TIER_KERNEL_ID) TIER_KERNEL_COUNT,
  TIER_KERNEL_EXACT, /* these two are in no back end's table */
  TIER_KERNEL_CUSTOM
} tier_kernel_id;

/* The map h -> factor * h + value. */
typedef struct tier_map_f32 {
  alignas(8) float value;
  float factor;
} tier_map_f32;

typedef struct tier_map_f64 {
  alignas(16) double value;
  double factor;
} tier_map_f64;

TIER_INLINE tier_map_f32 tier_affine_f32(tier_map_f32 a, tier_map_f32 b) {
  tier_map_f32 both = {tier_prod_sum_f32(b.factor, a.value, b.value), tier_prod_f32(b.factor, a.factor)};
  return both;
}

TIER_INLINE tier_map_f64 tier_affine_f64(tier_map_f64 a, tier_map_f64 b) {
  tier_map_f64 both = {tier_prod_sum_f64(b.factor, a.value, b.value), tier_prod_f64(b.factor, a.factor)};
  return both;
}

/* A contender for argmin or argmax. The larger key wins, and then the lower place. */
typedef struct tier_contender {
  alignas(16) int64_t key;
  int64_t place;
} tier_contender;

/* The place of the result of no items. */
#define TIER_NO_PLACE INT64_MAX

TIER_INLINE tier_contender tier_best(tier_contender a, tier_contender b) {
  bool second = (b.key > a.key) | ((b.key == a.key) & (b.place < a.place));
  tier_contender winner = {second ? b.key : a.key, second ? b.place : a.place};
  return winner;
}

#endif
