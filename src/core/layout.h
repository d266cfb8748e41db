/* A caller's array after its checks: where its items lie, and what else they may not touch. */
#ifndef TIERFOLD_CORE_LAYOUT_H
#define TIERFOLD_CORE_LAYOUT_H

#include <tierfold/kernels/job.h>

typedef struct tier_layout {
  const char *name; /* of the argument, for messages */
  char *data;
  int size; /* bytes in an item */
  int rank;
  int64_t count;
  int64_t low, high;                        /* the items lie in the bytes [data + low, data + high) */
  tier_dimension dimensions[TIER_MAX_RANK]; /* in the caller's order */
} tier_layout;

/* Checks an array of a known type, whose items have `size` bytes and need `alignment`. */
tier_status tier_layout_of(tier_layout *layout, const char *name, const tier_array *array, int size, int alignment);

/* Gives `layout` the dimensions of `model`, less the axes in `dropped`, which get stride 0.
 * Fails unless it has that shape, with or without ones for those axes, or is a vector as long. */
tier_status tier_layout_conform(tier_layout *layout, const tier_layout *model, uint64_t dropped);

/* Fails if two items of an output could share a byte. */
tier_status tier_layout_check_distinct(const tier_layout *out);

/* Fails if `out` could share a byte with `other`, unless it may be, and is, the very same items. */
tier_status tier_layout_check_apart(const tier_layout *out, const tier_layout *other, bool may_coincide);

/* The steps that run through the given axes, slowest first. Dimensions that do not merge go to `dimensions`, from
 * *used on. */
tier_steps tier_layout_steps(const tier_layout *layout, const uint8_t *axes, int axis_count, tier_dimension *dimensions,
                             int *used);

/* 0, 1, 2 and so on: the axes in row-major order. */
extern __attribute__((visibility("hidden"))) const uint8_t tier_row_major[TIER_MAX_RANK];

#endif
