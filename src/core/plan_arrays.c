/* Turns a call's arrays, axes and segments into the views and cuts of a job. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/error.h"
#include "core/layout.h"
#include "core/plan.h"
#include "ops/convert.h"

/* All that a call reads and writes. An array that is not given has no items. */
typedef struct call_arrays {
  tier_layout in, out, factors, marks, out_keys, out_count;
} call_arrays;

static bool given(const tier_array *array) { return array->type != TIER_NO_TYPE || array->data; }

static bool is_scan(const tier_job *job) { return job->verb == TIER_VERB_SCAN; }

static tier_status read_numbers(tier_layout *layout, const char *name, const tier_array *array) {
  const int size = (int)tier_type_size(array->type);
  if (!size) return TIER_REFUSE("%s.type is %d, which is no type of number", name, (int)array->type);
  return tier_layout_of(layout, name, array, size, size);
}

/* Reads an array of the options that must be contiguous numbers. */
static tier_status read_dense(tier_layout *layout, const char *name, const tier_array *array) {
  TIER_TRY(read_numbers(layout, name, array));
  tier_dimension dimensions[TIER_MAX_RANK];
  const tier_steps steps = tier_layout_steps(layout, tier_row_major, layout->rank, dimensions, &(int){0});
  return layout->count < 2 || tier_has_stride(&steps, layout->size) ? TIER_OK
                                                                    : TIER_REFUSE("%s must be contiguous", name);
}

static tier_status plan_offsets(tier_cuts *cuts, tier_layout *marks, const tier_array *offsets) {
  TIER_TRY(read_dense(marks, "options.offsets", offsets));
  if (tier_is_float(offsets->type) || marks->size < 4)
    return TIER_REFUSE("options.offsets has type %s, but needs 32- or 64-bit integers", tier_type_name(offsets->type));
  if (!marks->count) return TIER_REFUSE("options.offsets is empty, but needs one entry more than there are segments");
  cuts->kind = TIER_CUT_OFFSETS;
  cuts->mark_type = (int16_t)offsets->type;
  cuts->count = marks->count - 1;
  return TIER_OK;
}

static tier_status plan_runs(tier_job *job, call_arrays *arrays, const tier_options *options) {
  const bool keyed = given(&options->keys);
  const tier_array *given_marks = keyed ? &options->keys : &options->heads;
  tier_layout *marks = &arrays->marks;
  TIER_TRY(read_dense(marks, keyed ? "options.keys" : "options.heads", given_marks));
  if (keyed ? given_marks->type == TIER_BOOL : tier_is_float(given_marks->type))
    return TIER_REFUSE("%s has type %s, but needs %s", marks->name, tier_type_name(given_marks->type),
                       keyed ? "numbers" : "integers");
  if (marks->count != job->items)
    return TIER_REFUSE("%s has length %" PRId64 ", but in has %" PRId64, marks->name, marks->count, job->items);
  job->cuts.kind = keyed ? TIER_CUT_KEYS : TIER_CUT_HEADS;
  job->cuts.mark_type = (int16_t)given_marks->type;
  job->cuts.count = is_scan(job) ? job->items : arrays->out.count;
  return TIER_OK;
}

static tier_status plan_run_outputs(tier_job *job, call_arrays *arrays, const tier_options *options) {
  if (given(&options->out_keys)) {
    if (is_scan(job) || job->cuts.kind != TIER_CUT_KEYS)
      return TIER_REFUSE("options.out_keys is only for a reduce with options.keys");
    if (options->out_keys.type != options->keys.type)
      return TIER_REFUSE("options.out_keys needs the type of options.keys, %s", tier_type_name(options->keys.type));
    TIER_TRY(read_dense(&arrays->out_keys, "options.out_keys", &options->out_keys));
    if (arrays->out_keys.count != arrays->out.count)
      return TIER_REFUSE("options.out_keys has length %" PRId64 ", but out has %" PRId64, arrays->out_keys.count,
                         arrays->out.count);
    job->cuts.out_keys = arrays->out_keys.data;
  }
  if (given(&options->out_count)) {
    if (is_scan(job) || job->cuts.kind < TIER_CUT_HEADS)
      return TIER_REFUSE("options.out_count is only for a reduce with options.heads or options.keys");
    TIER_TRY(read_dense(&arrays->out_count, "options.out_count", &options->out_count));
    if (options->out_count.type != TIER_I64 || arrays->out_count.count != 1)
      return TIER_REFUSE("options.out_count must be one item of type i64");
    job->cuts.out_count = options->out_count.data;
  }
  return TIER_OK;
}

/* Makes the job one line of `items`, with no cuts. */
static void plan_one_line(tier_job *job, int64_t items) {
  job->outer = job->inner = 1;
  job->items = items;
  job->cuts = (tier_cuts){.kind = TIER_CUT_NONE, .count = 1, .length = items};
}

static tier_status plan_cuts(tier_job *job, call_arrays *arrays, const tier_options *options) {
  tier_cuts *cuts = &job->cuts;
  int64_t length = options->segment_length;
  int ways = !!options->axes + !!length + given(&options->offsets) + given(&options->heads) + given(&options->keys);
  if (ways > 1) return TIER_REFUSE("options may give only one of axes, segment_length, offsets, heads and keys");
  if (ways && options->stream) return TIER_REFUSE("options.stream is one segment, so it takes no axes or segments");
  if (length < 0) return TIER_REFUSE("options.segment_length is negative, %" PRId64, length);

  if (length) {
    cuts->kind = TIER_CUT_LENGTH;
    cuts->count = job->items ? (job->items - 1) / length + 1 : 0;
    cuts->length = length < job->items ? length : job->items;
  } else if (ways && !options->axes) {
    TIER_TRY(given(&options->offsets) ? plan_offsets(cuts, &arrays->marks, &options->offsets)
                                      : plan_runs(job, arrays, options));
    cuts->marks = arrays->marks.data;
    cuts->mark_size = (int16_t)arrays->marks.size;
  }
  return plan_run_outputs(job, arrays, options);
}

/* The axes of the job's three indices, slowest first: outer's are [0, first_item), and inner's [first_inner, count). */
typedef struct axis_order {
  uint8_t axes[TIER_MAX_RANK];
  int first_item, first_inner, count;
} axis_order;

/* Lists the axes in a set, in row-major order or by falling stride. Returns how many there are. */
static int list_axes(const tier_layout *layout, uint64_t set, bool by_stride, uint8_t *axes) {
  int count = 0;
  for (int d = 0; d < layout->rank; d++) {
    if (!(set >> d & 1)) continue;
    int i = count++;
    for (; by_stride && i && llabs(layout->dimensions[axes[i - 1]].stride) < llabs(layout->dimensions[d].stride); i--)
      axes[i] = axes[i - 1];
    axes[i] = (uint8_t)d;
  }
  return count;
}

static int64_t extent_of(const tier_layout *layout, const uint8_t *axes, int count) {
  int64_t extent = 1;
  for (int i = 0; i < count; i++) extent *= layout->dimensions[axes[i]].extent;
  return extent;
}

/* The axes that are kept follow the input's memory, and are inner if they step less far than the items do. The items'
 * own axes count in row-major order, unless they may come in `any_order`. */
static void order_axes(const tier_layout *in, uint64_t along, bool any_order, axis_order *order) {
  uint8_t kept[TIER_MAX_RANK], own[TIER_MAX_RANK];
  const int kept_count = list_axes(in, ~along, true, kept), own_count = list_axes(in, along, any_order, own);
  int64_t step = INT64_MAX;
  for (int i = 0; i < own_count; i++)
    if (in->dimensions[own[i]].extent > 1) step = llabs(in->dimensions[own[i]].stride);
  int outer = kept_count;
  while (outer && llabs(in->dimensions[kept[outer - 1]].stride) < step) outer--;
  order->first_item = outer;
  order->first_inner = outer + own_count;
  order->count = in->rank;
  for (int i = 0; i < kept_count; i++) order->axes[i < outer ? i : i + own_count] = kept[i];
  for (int i = 0; i < own_count; i++) order->axes[outer + i] = own[i];
}

static void plan_lines(tier_job *job, const tier_layout *in, const axis_order *order) {
  plan_one_line(job, extent_of(in, order->axes + order->first_item, order->first_inner - order->first_item));
  job->outer = extent_of(in, order->axes, order->first_item);
  job->inner = extent_of(in, order->axes + order->first_inner, order->count - order->first_inner);
}

/* With no order, the array is one line in its own row-major order. */
static void plan_view(tier_job *job, tier_view *view, const tier_layout *layout, const axis_order *order) {
  int *used = &job->dimension_count;
  view->data = layout->data;
  if (layout->name) view->size = layout->size;
  if (!order || !layout->count) {
    view->outer = view->inner = (tier_steps){0};
    view->items = tier_layout_steps(layout, tier_row_major, layout->rank, job->dimensions, used);
    return;
  }
  const uint8_t *axes = order->axes;
  view->outer = tier_layout_steps(layout, axes, order->first_item, job->dimensions, used);
  view->items = tier_layout_steps(layout, axes + order->first_item, order->first_inner - order->first_item,
                                  job->dimensions, used);
  view->inner =
      tier_layout_steps(layout, axes + order->first_inner, order->count - order->first_inner, job->dimensions, used);
}

static void plan_views(tier_job *job, const call_arrays *arrays, const axis_order *order) {
  plan_view(job, &job->in, &arrays->in, order);
  plan_view(job, &job->out, &arrays->out, order);
  plan_view(job, &job->second, &arrays->factors, order);
}

/* Segments that all have one length are rows, if strides can say where they start. */
static void cut_into_rows(tier_job *job) {
  const tier_cuts cuts = job->cuts;
  if (cuts.count * cuts.length != job->items || job->in.items.count || job->second.items.count ||
      (is_scan(job) && job->out.items.count))
    return;
  plan_one_line(job, cuts.length);
  job->outer = cuts.count;
  job->in.outer.stride = job->in.items.stride * cuts.length;
  job->second.outer.stride = job->second.items.stride * cuts.length;
  job->out.outer = job->out.items;
  if (is_scan(job))
    job->out.outer.stride *= cuts.length;
  else
    job->out.items = (tier_steps){0};
}

static tier_status check_shapes(const tier_job *job, call_arrays *arrays, const tier_options *options) {
  const tier_layout *in = &arrays->in;
  tier_layout *out = &arrays->out;
  if (options->axes >> in->rank) {
    int axis = 63 - __builtin_clzll(options->axes);
    return axis == 63 ? TIER_REFUSE("options.axes names a negative or huge axis, but in has rank %d", in->rank)
                      : TIER_REFUSE("options.axes names axis %d, but in has rank %d", axis, in->rank);
  }
  if (given(&options->factors)) TIER_TRY(tier_layout_conform(&arrays->factors, in, 0));
  if (options->axes || (is_scan(job) && in->rank > 1))
    return tier_layout_conform(out, in, is_scan(job) ? 0 : options->axes);
  int64_t needed = is_scan(job) ? in->count : job->cuts.count;
  if (out->count == needed || !out->name) return TIER_OK;
  return TIER_REFUSE("out has length %" PRId64 ", but this call needs %" PRId64 ", one for each %s", out->count, needed,
                     is_scan(job) ? "item of in" : "segment");
}

static tier_status check_overlaps(const tier_job *job, const call_arrays *arrays) {
  /* The outputs come first, and each is held against all that follow it. */
  const tier_layout *all[] = {&arrays->out,   &arrays->out_keys, &arrays->out_count,
                              &arrays->marks, &arrays->in,       &arrays->factors};
  enum { OUTPUTS = 3, FIRST_ITEMS = 4, ALL = 6 };
  for (int i = 0; i < OUTPUTS; i++)
    for (int j = i + 1; j < ALL && all[i]->count; j++)
      if (all[j]->count) TIER_TRY(tier_layout_check_apart(all[i], all[j], is_scan(job) && j >= FIRST_ITEMS));
  return TIER_OK;
}

static bool is_repeated(const tier_layout *layout) {
  for (int d = 0; d < layout->rank; d++)
    if (layout->dimensions[d].stride) return false;
  return true;
}

static tier_status read_factors(tier_plan *plan, tier_layout *layout, const tier_array *factors) {
  const bool needed = plan->definition->takes_second;
  if (!given(factors)) return needed ? TIER_REFUSE("op affine needs options.factors") : TIER_OK;
  if (!needed) return TIER_REFUSE("options.factors is only for op affine");
  const tier_type in_type = plan->job.in.type, accumulator = plan->definition->in_size == 8 ? TIER_F64 : TIER_F32;
  if (factors->type == in_type || factors->type == accumulator) {
    TIER_TRY(read_numbers(layout, "options.factors", factors));
    plan->job.second.type = factors->type;
    if (factors->type == in_type || is_repeated(layout)) return TIER_OK;
  }
  return TIER_REFUSE("options.factors needs the type of in, %s", tier_type_name(in_type));
}

static void leave_all_out(call_arrays *arrays) {
  tier_layout *all[] = {&arrays->out, &arrays->factors, &arrays->marks, &arrays->out_keys, &arrays->out_count};
  for (size_t i = 0; i < sizeof all / sizeof(tier_layout *); i++) {
    all[i]->name = all[i]->data = NULL;
    all[i]->count = all[i]->size = all[i]->rank = 0;
  }
}

/* Whether the options give no axes, no cuts and no other array. */
static bool has_plain_options(const tier_options *options) {
  const tier_array *arrays[] = {&options->offsets,  &options->heads,     &options->keys,
                                &options->out_keys, &options->out_count, &options->factors};
  uint64_t any = options->axes | (uint64_t)options->segment_length;
  TIER_UNROLL
  for (int i = 0; i < 6; i++) any |= (uintptr_t)arrays[i]->data | (unsigned)arrays[i]->type;
  return !any;
}

/* The bytes in a vector that needs no further check, or else 0. */
TIER_INLINE uintptr_t plain_bytes(const tier_array *array, int size) {
  const uintptr_t address = (uintptr_t)array->data;
  const int far_from_overflow = 52;
  uintptr_t flaws = (uintptr_t)array->shape | (uintptr_t)array->strides | (uint32_t)array->rank | array->reserved |
                    (address & (uintptr_t)(size - 1)) | (address | (uintptr_t)array->length) >> far_from_overflow;
  return flaws || !address ? 0 : (uintptr_t)array->length * (uintptr_t)size;
}

TIER_INLINE void view_vector(tier_view *view, void *data) {
  view->data = data;
  view->outer = view->inner = (tier_steps){0};
  view->items = (tier_steps){.stride = data ? view->size : 0};
}

/* Two whole vectors that suit each other are seen at a glance. This says no to anything else, right or wrong, so that
 * every refusal comes from the general checks. */
static bool plan_vectors(tier_plan *plan, const tier_array *in, const tier_array *out, const tier_options *options) {
  tier_job *job = &plan->job;
  const uintptr_t in_bytes = plain_bytes(in, job->in.size);
  if (!in_bytes || plan->definition->takes_second || !has_plain_options(options)) return false;
  if (out) {
    const uintptr_t out_bytes = plain_bytes(out, job->out.size), from = (uintptr_t)in->data, to = (uintptr_t)out->data;
    const bool apart = from + in_bytes <= to || to + out_bytes <= from;
    const bool in_place = is_scan(job) && from == to && in_bytes == out_bytes;
    if (!out_bytes || out->length != (is_scan(job) ? in->length : 1) || !(apart || in_place)) return false;
  }
  plan_one_line(job, in->length);
  view_vector(&job->in, in->data);
  view_vector(&job->out, out ? out->data : NULL);
  view_vector(&job->second, NULL);
  return true;
}

/* Whether the items of a segment may come in any order. */
static bool takes_any_order(const tier_plan *plan, const tier_options *options) {
  const tier_definition *definition = plan->definition;
  return definition->commutes && definition->regroups && !definition->takes_places && !is_scan(&plan->job) &&
         plan->job.cuts.kind == TIER_CUT_NONE && !options->stream;
}

TIER_OUTLINE tier_status plan_any(tier_plan *plan, const tier_array *in, const tier_array *out,
                                  const tier_options *options) {
  tier_job *job = &plan->job;
  const bool is_custom = plan->custom;
  call_arrays arrays;
  leave_all_out(&arrays);
  TIER_TRY(
      tier_layout_of(&arrays.in, "in", in, job->in.size, is_custom ? plan->definition->in_alignment : job->in.size));
  if (out)
    TIER_TRY(tier_layout_of(&arrays.out, "out", out, job->out.size,
                            is_custom ? plan->definition->out_alignment : job->out.size));
  TIER_TRY(tier_layout_check_distinct(&arrays.out));
  TIER_TRY(read_factors(plan, &arrays.factors, &options->factors));
  plan_one_line(job, arrays.in.count);
  TIER_TRY(plan_cuts(job, &arrays, options));
  TIER_TRY(check_shapes(job, &arrays, options));
  TIER_TRY(check_overlaps(job, &arrays));

  const bool any_order = takes_any_order(plan, options);
  axis_order order;
  if (options->axes || (any_order && arrays.in.rank > 1)) {
    if (!options->axes && out) {
      arrays.out.rank = 1; /* it has one item, whatever its shape */
      TIER_TRY(tier_layout_conform(&arrays.out, &arrays.in, UINT64_MAX));
    }
    order_axes(&arrays.in, options->axes ? options->axes : UINT64_MAX, any_order, &order);
    plan_lines(job, &arrays.in, &order);
    plan_views(job, &arrays, &order);
  } else {
    plan_views(job, &arrays, NULL);
    if (job->cuts.kind == TIER_CUT_LENGTH) cut_into_rows(job);
  }
  return TIER_OK;
}

tier_status tier_plan_arrays(tier_plan *plan, const tier_array *in, const tier_array *out,
                             const tier_options *options) {
  plan->job.dimensions = plan->dimensions;
  plan->job.dimension_count = 0;
  return plan_vectors(plan, in, out, options) ? TIER_OK : plan_any(plan, in, out, options);
}

tier_status tier_plan_conversion(tier_plan *plan, const tier_array *in, const tier_array *out) {
  tier_job *job = &plan->job;
  job->dimensions = plan->dimensions;
  call_arrays arrays;
  leave_all_out(&arrays);
  TIER_TRY(read_numbers(&arrays.in, "in", in));
  TIER_TRY(read_numbers(&arrays.out, "out", out));
  TIER_TRY(tier_layout_check_distinct(&arrays.out));
  TIER_TRY(tier_layout_conform(&arrays.out, &arrays.in, 0));
  TIER_TRY(tier_layout_check_apart(&arrays.out, &arrays.in, true));
  axis_order order;
  order_axes(&arrays.out, UINT64_MAX, true, &order);
  plan_lines(job, &arrays.in, &order);
  plan_views(job, &arrays, &order);
  job->in.type = in->type;
  job->out.type = out->type;
  return TIER_OK;
}

tier_status tier_refuse_offset(int64_t index, int64_t offset, int64_t items) {
  if (offset < 0) return TIER_REFUSE("options.offsets[%" PRId64 "] is negative, %" PRId64, index, offset);
  if (offset > items)
    return TIER_REFUSE("options.offsets[%" PRId64 "] is %" PRId64 ", past the end of the %" PRId64 " items of in",
                       index, offset, items);
  return TIER_REFUSE("options.offsets decrease: entry %" PRId64 " is %" PRId64 ", less than the one before it", index,
                     offset);
}

tier_status tier_refuse_segments(int64_t found, int64_t room) {
  return TIER_REFUSE("out has length %" PRId64 ", but there are %" PRId64 " segments", room, found);
}
