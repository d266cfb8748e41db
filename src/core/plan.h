/* A checked call, ready for a back end. */
#ifndef TIERFOLD_CORE_PLAN_H
#define TIERFOLD_CORE_PLAN_H

#include <tierfold/kernels/job.h>
#include <tierfold/kernels/table.h>

#include "core/exact.h"
#include "core/items.h"

/* No array or stream is longer, so that positions can be added without overflow. */
#define TIER_MAX_COUNT ((int64_t)1 << 61)

/* Room for one item of any kernel. */
typedef struct tier_item {
  alignas(64) unsigned char bytes[TIER_MAX_ITEM_SIZE];
} tier_item;

typedef struct tier_plan {
  tier_item init;   /* if job.has_init */
  tier_item absent; /* the result of no items, without an initial value */
  tier_job job;
  tier_kernel_id kernel;
  int item_size;
  const tier_operator *custom;
  /* A stream's state, which the back end continues in place of `init`: one of the two, or neither. */
  tier_carry *carry;
  tier_exact *exact;
  int64_t adjoining; /* outputs of the stream's earlier chunks that lie right before this one's */
} tier_plan;

static inline void tier_view_vector(tier_view *view, void *data, int64_t length, int size) {
  view->data = data;
  view->size = size;
  view->rank = 1;
  view->dimensions[0] = (struct tier_dimension){length, size};
}

/* Checks the reserved members, or replaces NULL with options that are all zero. */
tier_status tier_check_options(const tier_options **options);

/* Checks an operator against its types, and sets the plan's kernel, form, init and absent value.
 * Of `options` it reads init, custom and reverse. */
tier_status tier_plan_operator(tier_plan *plan, tier_op op, tier_type in_type, tier_type out_type,
                               const tier_options *options);

/* Checks the arrays, and sets the plan's views and segments. Axes become columns, not rows, where
 * that gives at least `fewest_columns` neighbours in memory to work on at once. */
tier_status tier_plan_arrays(tier_plan *plan, const tier_array *in, const tier_array *out, const tier_options *options,
                             int64_t fewest_columns);

/* The error for offsets[index], which is below the offset before it or outside the items. */
tier_status tier_refuse_offset(int64_t index, int64_t offset, int64_t items);

/* The error for a reduce by heads or keys that found more segments than `out` holds. */
tier_status tier_refuse_segments(int64_t found, int64_t room);

#endif
