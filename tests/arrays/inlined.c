/* The test operators through <tierfold/operator.h>. inlined.cu compiles this same file with nvcc. */
#include "operators.h"

#define TIER_NAME interval
#define TIER_TYPE interval
#define TIER_COMBINE join_intervals
#include <tierfold/operator.h>

#define TIER_NAME shape
#define TIER_TYPE shape
#define TIER_COMBINE hash_shapes
#include <tierfold/operator.h>

#define TIER_NAME keep_last
#define TIER_TYPE int32_t
#define TIER_COMBINE keep_last
#define TIER_REGROUPS
#include <tierfold/operator.h>

#define TIER_NAME matrix
#define TIER_TYPE struct matrix
#define TIER_COMBINE multiply_matrices
#define TIER_NEUTRAL identity_matrix()
#include <tierfold/operator.h>

#define TIER_NAME shapes
#define TIER_TYPE shapes
#define TIER_COMBINE hash_all_shapes
#include <tierfold/operator.h>

#define TIER_NAME tally
#define TIER_IN_TYPE int16_t
#define TIER_LOAD tally_of
#define TIER_TYPE tally
#define TIER_COMBINE add_tallies
#define TIER_OUT_TYPE int64_t
#define TIER_FINISH sum_of_tally
#define TIER_COMMUTES
#include <tierfold/operator.h>

#ifdef __CUDACC__
tier_operator inlined_for_cuda(operator_kind kind) {
#else
tier_operator inlined_for_cpu(operator_kind kind) {
#endif
  switch (kind) {
  case INTERVAL: return tier_operator_interval();
  case SHAPE: return tier_operator_shape();
  case KEEP_LAST: return tier_operator_keep_last();
  case SHAPES: return tier_operator_shapes();
  case TALLY: return tier_operator_tally();
  default: return tier_operator_matrix();
  }
}
