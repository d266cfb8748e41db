/* A checked call, ready for a back end. */
#ifndef TIERFOLD_CORE_PLAN_H
#define TIERFOLD_CORE_PLAN_H

#include "ops/exact.h"
#include "ops/table.h"

/* No array or stream is longer, so that positions can be added without overflow. */
#define TIER_MAX_COUNT ((int64_t)1 << 61)

/* Room for one input, item or output of any operator. */
typedef struct tier_value {
  alignas(64) unsigned char bytes[TIER_MAX_ITEM_SIZE];
} tier_value;

enum { TIER_LARGEST_BUILT_IN = 32 }; /* bytes in an item */

/* What stands for an input that a mask leaves out. */
typedef struct tier_filler {
  alignas(16) char item[TIER_LARGEST_BUILT_IN];
  char input[16], second[16]; /* which make that item, unless the operator takes places */
  bool is_nan;                /* the input is the one NaN that form.kept must leave out */
} tier_filler;

typedef struct tier_plan {
  tier_value init;  /* an item, if job.has_init; for an exact sum, an f64 */
  tier_value empty; /* the output for no items, before it is narrowed: that of `init`, or else the absent one */
  tier_operator_id id;
  int item_size;
  /* A callback's and the exact sum's have only traits, and no functions. */
  const tier_definition *definition;
  const tier_operator *custom;
  const tier_side *side; /* of a user's inlined operator, for the job's direction */
  /* A stream's state, which the back end continues, and changes only if it succeeds: one of the two, or neither. Such a
   * job is one line with no cuts. An exact state has taken in the initial value already. */
  tier_carry *carry;
  tier_exact *exact;
  struct tier_wide *wide; /* in place of either, for several lines */
  tier_filler filler;     /* if the job has a mask */
  int64_t adjoining;      /* outputs of the stream's earlier chunks that lie right before this one's */
  tier_job job;
  tier_dimension dimensions[TIER_MOST_DIMENSIONS]; /* where the job has its own */
} tier_plan;

/* Whether kernels take the elements as they lie: a user's, or complex numbers. */
static inline bool tier_is_opaque(const tier_plan *plan) { return plan->job.in.type == TIER_OPAQUE; }

static inline bool tier_is_streamed(const tier_plan *plan) { return plan->carry || plan->exact || plan->wide; }

/* A mean is a sum that only a reduce divides. */
static inline bool tier_only_reduces(const tier_plan *plan, tier_op op) {
  return plan->definition->only_reduces || op == TIER_MEAN || plan->job.form.tests;
}

/* How an array moves from an index to the one `apart` on, and for how many such steps. The index has this length, and
 * `apart` is a product of its fastest dimensions. */
static inline tier_dimension tier_dimension_from(const tier_job *job, const tier_steps *steps, int64_t length,
                                                 int64_t apart) {
  tier_dimension found = {0, steps->stride};
  for (int d = steps->first; d < steps->first + steps->count && !found.extent; d++) {
    if (apart < job->dimensions[d].extent) {
      found = job->dimensions[d];
    } else {
      apart /= job->dimensions[d].extent;
      length /= job->dimensions[d].extent;
    }
  }
  found.extent = (found.extent ? found.extent : length) / apart;
  found.stride *= apart;
  return found;
}

/* ---- plan_operator.c ---- */

/* Checks the reserved members, or replaces NULL with options that are all zero. */
tier_status tier_check_options(const tier_options **options);

/* Checks an operator against its types, and plans all but the job's verb, its shape and where its arrays lie.
 * Of `options` it reads init, init_type, custom and reverse. */
tier_status tier_plan_operator(tier_plan *plan, tier_op op, tier_type in_type, tier_type out_type,
                               const tier_options *options);

/* Adds what `where`, `inits` and `ddof` ask of an operator that is planned for these types. */
tier_status tier_plan_extras(tier_plan *plan, tier_op op, tier_type in_type, tier_type out_type,
                             const tier_options *options);

/* Checks a user's operator, and plans what depends on nothing else but the direction. */
tier_status tier_plan_custom(tier_plan *plan, const tier_operator *custom);

/* ---- plan_arrays.c ---- */

/* Checks the arrays, and sets the job's shape, views and cuts. `out` is NULL if the call only feeds a stream. */
tier_status tier_plan_arrays(tier_plan *plan, const tier_array *in, const tier_array *out, const tier_options *options);

/* The same for tier_convert(), whose job is one line. */
tier_status tier_plan_conversion(tier_plan *plan, const tier_array *in, const tier_array *out);

/* The same for tier_partition(). The job's output is the offsets. */
tier_status tier_plan_partition(tier_plan *plan, const tier_array *groups, const tier_array *offsets,
                                const tier_array *order);

/* ---- plan_cuts.c ---- */

/* The error for entry `index` of the groups or of the order, which is outside [0, limit). */
tier_status tier_refuse_index(bool is_order, int64_t index, int64_t value, int64_t limit);

/* The error for offsets[index], which is below the offset before it or outside the items. */
tier_status tier_refuse_offset(int64_t index, int64_t offset, int64_t items);

/* The error for a reduce by heads or keys that found more segments than `out` holds. */
tier_status tier_refuse_segments(int64_t found, int64_t room);

/* ---- items.c: a plan's operator on one item at a time, in host memory ---- */

/* Sets the item for an initial value of this type. */
void tier_item_of_init(const tier_plan *plan, int type, const void *value, void *item);

/* Makes an item the plan's initial value. */
void tier_plan_init(tier_plan *plan, const void *item);

/* `result` may be either operand. */
void tier_combine(const tier_plan *plan, const void *left, const void *right, void *result);

/* Sets the output for an item that covers `count` inputs, before it is narrowed. */
void tier_finish(const tier_plan *plan, const void *item, int64_t count, void *output);

/* Writes such an output as an element of `out`. */
void tier_put_output(const tier_plan *plan, const void *output, void *element);

/* Appends the total of 2^level items. The count must be a multiple of 2^level. */
void tier_push(const tier_plan *plan, tier_carry *carry, int level, const void *total);

/* Sets the output for all that a carry has seen from position 0, which is `count` inputs. */
void tier_result_of(const tier_plan *plan, const tier_carry *carry, int64_t count, void *output);

/* Writes the result for the total of `count` inputs, which it uses up, as an element of `out`. */
void tier_put_total(const tier_plan *plan, void *total, int64_t count, void *element);

/* The same for all that a carry has seen. */
void tier_put_result(const tier_plan *plan, const tier_carry *carry, void *element);

#endif
