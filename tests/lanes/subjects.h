/* The operators that the order is tested with. */
#ifndef TIERFOLD_TESTS_LANES_SUBJECTS_H
#define TIERFOLD_TESTS_LANES_SUBJECTS_H

#include "subject.h"

/* Neither commutative nor associative. */
TIER_INLINE uint32_t join_hashes(uint32_t a, uint32_t b) { return (a ^ a >> 15) * 0x2c1b3c6d + b * 5; }

/* Intervals: only touching ones may merge. Any other call is counted, even if its result is thrown away.
 * The item also has a shape, which comes out right only if the whole tree is the same. */
typedef struct {
  uint16_t begin, end;
  uint32_t shape;
  int *bad_calls;
} interval;

TIER_INLINE interval join_intervals(interval a, interval b) {
  if ((a.end != b.begin) | (a.begin == a.end) | (b.begin == b.end)) *a.bad_calls = 1;
  interval joined = {a.begin, b.end, join_hashes(a.shape, b.shape), a.bad_calls};
  return joined;
}

static void make_interval(void *item, int index, bool padding, uint64_t random) {
  interval made = {(uint16_t)(index + 1), (uint16_t)(index + 1 + !padding), (uint32_t)random, bad_calls};
  memcpy(item, &made, sizeof made);
}

static void finish_interval(void *result, const void *prefix) {
  memset(result, 0, sizeof(interval));
  if (prefix) memcpy(result, prefix, sizeof(interval));
}

#define TIER_NAME interval
#define TIER_TYPE interval
#define TIER_COMBINE join_intervals
#include <tierfold/collectives.h>

#define SUBJECT interval
#define ITEM interval
#define COMBINE join_intervals
#define MAKE make_interval
#define FINISH finish_interval
#include "subject_kernels.h"

/* Shapes, in an item too large for a block to rake. */
typedef struct {
  uint32_t words[5];
} shape;

TIER_INLINE shape join_shapes(shape a, shape b) {
  shape joined = {{join_hashes(a.words[0], b.words[0]), a.words[1], b.words[2], a.words[3], b.words[4]}};
  return joined;
}

TIER_INLINE shape no_shape(void) {
  shape none = {{1, 2, 3}};
  return none;
}

static void make_shape(void *item, __attribute__((unused)) int index, __attribute__((unused)) bool padding,
                       uint64_t random) {
  uint64_t words[3] = {random, scramble(random), ~random};
  memcpy(item, words, sizeof(shape));
}

static void finish_shape(void *result, const void *prefix) {
  *(shape *)result = prefix ? *(const shape *)prefix : no_shape();
}

#define TIER_NAME shape
#define TIER_TYPE shape
#define TIER_COMBINE join_shapes
#define TIER_ABSENT no_shape()
#include <tierfold/collectives.h>

#define SUBJECT shape
#define ITEM shape
#define COMBINE join_shapes
#define MAKE make_shape
#define FINISH finish_shape
#include "subject_kernels.h"

/* An operator that may be grouped freely, but does not commute: the first and last of a run, and a sum. The GPUs'
 * compilers are spared it, since tests/cudacc/classes.cu takes that way with integers. */
#ifdef TIER_PLATFORM_LOCKSTEP
typedef struct {
  uint16_t first, last;
  uint32_t sum;
} span;

TIER_INLINE span join_spans(span a, span b) {
  span joined = {a.first, b.last, a.sum + b.sum};
  return joined;
}

static void make_span(void *item, __attribute__((unused)) int index, __attribute__((unused)) bool padding,
                      uint64_t random) {
  memcpy(item, &random, sizeof(span));
}

static void finish_span(void *result, const void *prefix) {
  memset(result, 0, sizeof(span));
  if (prefix) memcpy(result, prefix, sizeof(span));
}

#define TIER_NAME spans
#define TIER_TYPE span
#define TIER_COMBINE join_spans
#define TIER_REGROUPS
#include <tierfold/collectives.h>

#define SUBJECT spans
#define ITEM span
#define COMBINE join_spans
#define MAKE make_span
#define FINISH finish_span
#include "subject_kernels.h"
#define AND_SPANS &subject_spans
#else
#define AND_SPANS
#endif

/* A built-in, whose code differs by its identity. Sizes vary widely, so that grouping shows. */
static void make_f32(void *item, __attribute__((unused)) int index, bool padding, uint64_t random) {
  uint32_t bits = ((uint32_t)random & 0x83ffffff) | 0x3c000000;
  *(float *)item = tier_from_bits_f32(padding ? 0xffffffff : bits);
}

static void finish_f32(void *result, const void *prefix) { *(float *)result = prefix ? *(const float *)prefix : 0.0F; }

#define SUBJECT sum_f32
#define ITEM float
#define COMBINE tier_sum_f32
#define MAKE make_f32
#define FINISH finish_f32
#include "subject_kernels.h"

#endif
