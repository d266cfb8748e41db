/* Runs a job on numbers that are all in memory, or mapped. */
#include <stdlib.h>
#include <string.h>

#include "allocate.h"
#include "fold.h"

/* `count` and `columns` are borrowed as the view's shape and stride. */
static tier_array column_view(tier_type type, const void *values, const int64_t *count, const int64_t *columns,
                              int64_t column) {
  if (*columns == 1 || *count == 0) return tier_typed_vector(type, values, *count);
  return tier_typed_strided(type, (const char *)values + (size_t)column * tier_type_size(type), 1, count, columns);
}

void fold_column(const job *run, const rows *source, const void *values, int64_t count, int64_t column, void *outputs,
                 int64_t output_rows, tier_options options) {
  bool affine = run->asked->op == TIER_AFFINE;
  int64_t width = result_columns(run, source);
  if (affine) options.factors = column_view(source->type, values, &count, &source->columns, 0);
  job_call(run, column_view(source->type, values, &count, &source->columns, affine ? 1 : column),
           outputs ? column_view(run->out_type, outputs, &output_rows, &width, column) : (tier_array){0}, &options);
}

static result_shape shape_of_results(bool scan, tier_array array, int axis, const char *const *labels) {
  result_shape shape = {.line_labels = scan ? NULL : labels, .column_labels = scan ? labels : NULL};
  for (int i = 0; i < array.rank; i++)
    if (scan || (axis != NO_AXIS && i != axis)) shape.sizes[shape.rank++] = array.shape[i];
  if (scan && axis == NO_AXIS) return (result_shape){.rank = 1, .sizes = {result_items(&shape, 0)}};
  return shape;
}

void fold_array(job *run, tier_array array, int axis, const char *const *labels) {
  tier_options options = job_options(run);
  if (axis != NO_AXIS) options.axes = TIER_AXIS(axis);
  if (run->asked->op == TIER_AFFINE) {
    array.rank--;
    options.factors = array;
    if (array.data) array.data = (char *)array.data + array.strides[array.rank] * (int64_t)tier_type_size(array.type);
  }
  result_shape shape = shape_of_results(run->asked->scan, array, axis, labels);
  int64_t items = result_items(&shape, 0);
  void *outputs = allocate(items, tier_type_size(run->out_type));
  job_call(run, array, tier_typed_vector(run->out_type, outputs, items), &options);
  results_write_all(run, &shape, outputs);
  free(outputs);
}

/* A counting sort. Returns each row's place when the groups lie one after another, and sets their offsets. */
static int64_t *places_by_group(const grouping *groups, int64_t row_count, int64_t *offsets) {
  for (int64_t row = 0; row < row_count; row++) offsets[groups->of_row[row]]++;
  for (int64_t group = 0; group < groups->count; group++) offsets[group + 1] += offsets[group];
  int64_t *places = allocate(row_count, sizeof *places);
  for (int64_t row = row_count - 1; row >= 0; row--) places[row] = --offsets[groups->of_row[row]];
  return places;
}

void fold_groups(job *run, const rows *source, const void *values, const grouping *groups) {
  int64_t *offsets = allocate(groups->count + 1, sizeof *offsets);
  int64_t *places = places_by_group(groups, source->count, offsets);
  size_t in_size = row_size(source);
  char *sorted = allocate(source->count, in_size);
  for (int64_t row = 0; row < source->count; row++)
    memcpy(sorted + (size_t)places[row] * in_size, (const char *)values + (size_t)row * in_size, in_size);

  int64_t out_rows = run->asked->scan ? source->count : groups->count, width = result_columns(run, source);
  size_t out_size = (size_t)width * tier_type_size(run->out_type);
  char *outputs = allocate(out_rows, out_size);
  tier_options options = job_options(run);
  options.offsets = tier_vector(offsets, groups->count + 1);
  for (int64_t column = 0; column < width; column++)
    fold_column(run, source, sorted, source->count, column, outputs, out_rows, options);
  free(sorted);

  result_shape shape = result_table(run, source, out_rows);
  if (run->asked->scan) {
    char *in_row_order = allocate(out_rows, out_size);
    for (int64_t row = 0; row < out_rows; row++)
      memcpy(in_row_order + (size_t)row * out_size, outputs + (size_t)places[row] * out_size, out_size);
    free(outputs);
    outputs = in_row_order;
  } else {
    shape.line_labels = groups->keys;
    shape.corner_label = groups->key_label;
  }
  results_write_all(run, &shape, outputs);
  free(outputs);
  free(places);
  free(offsets);
}
