/* Turns a call's arrays, axes and segments into the views and segments of a job. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/convert.h"
#include "core/error.h"
#include "core/layout.h"
#include "core/method.h"
#include "core/plan.h"

/* All that a call reads and writes. An array that is not given has no items. */
typedef struct call_arrays {
  tier_layout in, out, factors, marks, out_keys, out_count;
} call_arrays;

static bool given(const tier_array *array) { return array->type != TIER_NO_TYPE || array->data; }

static tier_status read_items(const tier_plan *plan, tier_layout *layout, const char *name, const tier_array *array) {
  int size = (int)tier_type_size(array->type);
  if (!plan->custom) return tier_layout_of(layout, name, array, size, size);
  const tier_custom_kernels *kernels = plan->custom->kernels;
  return tier_layout_of(layout, name, array, plan->item_size, kernels ? kernels->item_alignment : 1);
}

/* Reads an array of the options that must be contiguous numbers. */
static tier_status read_dense(tier_layout *layout, const char *name, const tier_array *array) {
  int size = (int)tier_type_size(array->type);
  if (!size) return TIER_REFUSE("%s.type is %d, which is no type of number", name, (int)array->type);
  TIER_TRY(tier_layout_of(layout, name, array, size, size));
  tier_view view;
  tier_layout_view(layout, NULL, layout->rank, 0, &view);
  return tier_view_is_dense(&view) ? TIER_OK : TIER_REFUSE("%s must be contiguous", name);
}

static tier_status plan_offsets(tier_segments *segments, tier_layout *marks, const tier_array *offsets) {
  TIER_TRY(read_dense(marks, "options.offsets", offsets));
  if (tier_is_float(offsets->type) || marks->size < 4)
    return TIER_REFUSE("options.offsets has type %s, but needs 32- or 64-bit integers", tier_type_name(offsets->type));
  if (!marks->count) return TIER_REFUSE("options.offsets is empty, but needs one entry more than there are segments");
  segments->cut = TIER_CUT_OFFSETS;
  segments->marks_signed = tier_is_signed(offsets->type);
  segments->count = marks->count - 1;
  return TIER_OK;
}

static tier_status plan_runs(tier_job *job, call_arrays *arrays, const tier_options *options) {
  bool keyed = given(&options->keys);
  tier_layout *marks = &arrays->marks;
  TIER_TRY(read_dense(marks, keyed ? "options.keys" : "options.heads", keyed ? &options->keys : &options->heads));
  if (!keyed && tier_is_float(options->heads.type))
    return TIER_REFUSE("options.heads has type %s, but needs integers", tier_type_name(options->heads.type));
  if (marks->count != job->count)
    return TIER_REFUSE("%s has length %" PRId64 ", but in has %" PRId64, marks->name, marks->count, job->count);
  job->segments.cut = keyed ? TIER_CUT_KEYS : TIER_CUT_HEADS;
  job->segments.count = job->scan ? job->count : arrays->out.count;
  return TIER_OK;
}

static tier_status plan_run_outputs(tier_job *job, call_arrays *arrays, const tier_options *options) {
  if (given(&options->out_keys)) {
    if (job->scan || job->segments.cut != TIER_CUT_KEYS)
      return TIER_REFUSE("options.out_keys is only for a reduce with options.keys");
    if (options->out_keys.type != options->keys.type)
      return TIER_REFUSE("options.out_keys needs the type of options.keys, %s", tier_type_name(options->keys.type));
    TIER_TRY(read_dense(&arrays->out_keys, "options.out_keys", &options->out_keys));
    if (arrays->out_keys.count != arrays->out.count)
      return TIER_REFUSE("options.out_keys has length %" PRId64 ", but out has %" PRId64, arrays->out_keys.count,
                         arrays->out.count);
    job->segments.out_keys = arrays->out_keys.data;
  }
  if (given(&options->out_count)) {
    if (job->scan || job->segments.cut < TIER_CUT_HEADS)
      return TIER_REFUSE("options.out_count is only for a reduce with options.heads or options.keys");
    TIER_TRY(read_dense(&arrays->out_count, "options.out_count", &options->out_count));
    if (options->out_count.type != TIER_I64 || arrays->out_count.count != 1)
      return TIER_REFUSE("options.out_count must be one item of type i64");
    job->segments.out_count = options->out_count.data;
  }
  return TIER_OK;
}

static tier_status plan_segments(tier_job *job, call_arrays *arrays, const tier_options *options) {
  tier_segments *segments = &job->segments;
  *segments = (tier_segments){.cut = TIER_CUT_NONE, .count = 1};
  int64_t length = options->segment_length;
  int ways = !!options->axes + !!length + given(&options->offsets) + given(&options->heads) + given(&options->keys);
  if (ways > 1) return TIER_REFUSE("options may give only one of axes, segment_length, offsets, heads and keys");
  if (ways && options->stream) return TIER_REFUSE("options.stream is one segment, so it takes no axes or segments");
  if (length < 0) return TIER_REFUSE("options.segment_length is negative, %" PRId64, length);

  if (length) {
    segments->cut = TIER_CUT_FIXED;
    segments->count = job->count ? (job->count - 1) / length + 1 : 0;
    segments->length = length < job->count ? length : job->count;
    if (job->reverse) segments->shortfall = segments->count * segments->length - job->count;
  } else if (ways && !options->axes) {
    TIER_TRY(given(&options->offsets) ? plan_offsets(segments, &arrays->marks, &options->offsets)
                                      : plan_runs(job, arrays, options));
    segments->marks = arrays->marks.data;
    segments->mark_size = arrays->marks.size;
  }
  return plan_run_outputs(job, arrays, options);
}

/* Orders the axes as [outer][along][columns], and describes the segments that this gives.
 * The axes that are kept follow the input's memory, whatever its layout. */
static void order_axes(tier_plan *plan, const tier_layout *in, uint64_t along, int64_t fewest_columns, uint8_t *order) {
  enum { TALL_COLUMN = 128 }; /* repays the start of a panel */
  tier_job *job = &plan->job;
  uint8_t kept[TIER_MAX_RANK];
  int kept_count = 0;
  int64_t step = INT64_MAX; /* between a segment's neighbouring items */
  tier_segments *segments = &job->segments;
  segments->count = segments->length = segments->columns = 1;
  for (int d = 0; d < in->rank; d++) {
    int64_t stride = llabs(in->dimensions[d].stride);
    if (along >> d & 1) {
      segments->length *= in->dimensions[d].extent;
      if (in->dimensions[d].extent > 1) step = stride;
      continue;
    }
    segments->count *= in->dimensions[d].extent;
    int i = kept_count++;
    for (; i && llabs(in->dimensions[kept[i - 1]].stride) < stride; i--) kept[i] = kept[i - 1];
    kept[i] = (uint8_t)d;
  }

  int outer = kept_count;
  while (outer && llabs(in->dimensions[kept[outer - 1]].stride) < step)
    segments->columns *= in->dimensions[kept[--outer]].extent;
  /* Even two columns are enough if they are tall, and their rows follow one another. */
  bool is_packed = !job->reverse && segments->length >= TALL_COLUMN && step == segments->columns * in->size;
  bool by_columns =
      job->count && segments->columns >= (tier_has_numbers(plan->kernel) && is_packed ? 2 : fewest_columns);
  segments->cut = by_columns ? TIER_CUT_COLUMNS : segments->count == 1 ? TIER_CUT_NONE : TIER_CUT_FIXED;
  if (!by_columns) outer = kept_count;

  for (int i = 0; i < outer; i++) *order++ = kept[i];
  for (int d = 0; d < in->rank; d++)
    if (along >> d & 1) *order++ = (uint8_t)d;
  for (int i = outer; i < kept_count; i++) *order++ = kept[i];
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
  if (options->axes || (job->scan && in->rank > 1)) return tier_layout_conform(out, in, job->scan ? 0 : options->axes);
  int64_t needed = job->scan ? in->count : job->segments.count;
  if (out->count == needed || !out->name) return TIER_OK;
  return TIER_REFUSE("out has length %" PRId64 ", but this call needs %" PRId64 ", one for each %s", out->count, needed,
                     job->scan ? "item of in" : "segment");
}

static tier_status check_overlaps(const tier_job *job, const call_arrays *arrays) {
  /* The outputs come first, and each is held against all that follow it. */
  const tier_layout *all[] = {&arrays->out,   &arrays->out_keys, &arrays->out_count,
                              &arrays->marks, &arrays->in,       &arrays->factors};
  enum { OUTPUTS = 3, FIRST_ITEMS = 4, ALL = 6 };
  for (int i = 0; i < OUTPUTS; i++)
    for (int j = i + 1; j < ALL && all[i]->count; j++)
      if (all[j]->count) TIER_TRY(tier_layout_check_apart(all[i], all[j], job->scan && j >= FIRST_ITEMS));
  return TIER_OK;
}

static tier_status read_factors(const tier_plan *plan, tier_layout *layout, const tier_array *factors) {
  bool needed = tier_has_maps(plan->kernel);
  if (!given(factors)) return needed ? TIER_REFUSE("op affine needs options.factors") : TIER_OK;
  if (!needed) return TIER_REFUSE("options.factors is only for op affine");
  if (factors->type != plan->job.form.in_type)
    return TIER_REFUSE("options.factors needs the type of in, %s", tier_type_name(plan->job.form.in_type));
  return read_items(plan, layout, "options.factors", factors);
}

static void leave_out(tier_layout *layout) {
  layout->name = layout->data = NULL;
  layout->count = layout->size = layout->rank = 0;
}

/* Plans the commonest call, from one whole vector to another or into a stream, in a fraction of the time. */
static bool plan_vectors(tier_plan *plan, const tier_array *in, const tier_array *out, const tier_options *options) {
  tier_job *job = &plan->job;
  if (plan->custom || tier_has_maps(plan->kernel) || job->reverse || !tier_has_plain_options(options)) return false;
  if (out ? !tier_are_plain_vectors(job->scan, in, out) : !tier_plain_bytes(in)) return false;

  job->count = in->length;
  job->segments = (tier_segments){.cut = TIER_CUT_NONE, .count = 1};
  tier_view_vector(&job->in, in->data, in->length, tier_size_of(in->type));
  tier_view_vector(&job->out, NULL, 0, 0);
  if (out) tier_view_vector(&job->out, out->data, out->length, tier_size_of(out->type));
  tier_view_vector(&job->factors, NULL, 0, 0);
  return true;
}

static tier_status plan_any(tier_plan *plan, const tier_array *in, const tier_array *out, const tier_options *options,
                            int64_t fewest_columns) {
  tier_job *job = &plan->job;
  call_arrays arrays;
  leave_out(&arrays.out);
  leave_out(&arrays.factors);
  leave_out(&arrays.marks);
  leave_out(&arrays.out_keys);
  leave_out(&arrays.out_count);
  TIER_TRY(read_items(plan, &arrays.in, "in", in));
  if (out) TIER_TRY(read_items(plan, &arrays.out, "out", out));
  TIER_TRY(tier_layout_check_distinct(&arrays.out));
  TIER_TRY(read_factors(plan, &arrays.factors, &options->factors));
  job->count = arrays.in.count;
  TIER_TRY(plan_segments(job, &arrays, options));
  TIER_TRY(check_shapes(job, &arrays, options));
  TIER_TRY(check_overlaps(job, &arrays));

  uint8_t axes[TIER_MAX_RANK];
  const uint8_t *order = options->axes ? axes : NULL;
  if (order)
    order_axes(plan, &arrays.in, options->axes, plan->kernel == TIER_KERNEL_EXACT ? INT64_MAX : fewest_columns, axes);
  /* Mirroring every axis keeps rows merged in the view; mirroring only `axes` keeps columns dense. */
  uint64_t mirrored = !job->reverse ? 0 : job->segments.cut == TIER_CUT_COLUMNS ? options->axes : UINT64_MAX;
  tier_layout_view(&arrays.in, order, arrays.in.rank, mirrored, &job->in);
  tier_layout_view(&arrays.out, order, arrays.out.rank, mirrored, &job->out);
  tier_layout_view(&arrays.factors, order, arrays.factors.rank, mirrored, &job->factors);
  job->form.dense_in &= tier_view_is_dense(&job->in);
  job->form.dense_out &= tier_view_is_dense(&job->out);
  return TIER_OK;
}

tier_status tier_plan_arrays(tier_plan *plan, const tier_array *in, const tier_array *out, const tier_options *options,
                             int64_t fewest_columns) {
  return plan_vectors(plan, in, out, options) ? TIER_OK : plan_any(plan, in, out, options, fewest_columns);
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
