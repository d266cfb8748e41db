/* Checks of one array and of pairs of arrays, and views of them. */
#include "core/layout.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/error.h"
#include "core/plan.h"

const uint8_t tier_row_major[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                  16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

static tier_status refuse_size(const char *name) {
  return TIER_REFUSE("%s is too large: its length or its size in bytes overflows", name);
}

static tier_status read_dimensions(tier_layout *layout, const tier_array *array) {
  const int64_t *shape = array->shape ? array->shape : &array->length;
  layout->count = 1;
  layout->low = 0;
  layout->high = layout->size;
  bool overflow = false;
  bool empty = false;
  for (int d = layout->rank - 1; d >= 0; d--) {
    int64_t extent = shape[d];
    if (extent < 0) return TIER_REFUSE("%s has a negative length, %" PRId64, layout->name, extent);
    int64_t stride = 0;
    int64_t reach = 0;
    empty |= !extent;
    if (extent > 1) {
      overflow |= __builtin_mul_overflow(array->strides ? array->strides[d] : layout->count, layout->size, &stride);
      overflow |= __builtin_mul_overflow(stride, extent - 1, &reach);
      int64_t *end = reach < 0 ? &layout->low : &layout->high;
      overflow |= __builtin_add_overflow(*end, reach, end);
      overflow |= __builtin_mul_overflow(layout->count, extent, &layout->count);
    }
    layout->dimensions[d] = (tier_dimension){extent, stride};
  }
  if (overflow || layout->count > TIER_MAX_COUNT || layout->high > TIER_MAX_COUNT || layout->low < -TIER_MAX_COUNT)
    return refuse_size(layout->name);
  if (empty) layout->count = layout->low = layout->high = 0;
  return TIER_OK;
}

tier_status tier_layout_of(tier_layout *layout, const char *name, const tier_array *array, int size, int alignment) {
  if (array->reserved)
    return TIER_REFUSE("%s.reserved is not zero: it is uninitialised, or meant for a later release", name);
  if (array->rank < 0 || array->rank > TIER_MAX_RANK)
    return TIER_REFUSE("%s.rank is %d, but must be 0 to %d", name, array->rank, TIER_MAX_RANK);
  if (!array->shape && (array->rank || array->strides))
    return TIER_REFUSE("%s.shape is null, but %s has a rank or strides", name, name);
  layout->name = name;
  layout->data = array->data;
  layout->size = size;
  layout->rank = array->shape ? array->rank : 1;
  TIER_TRY(read_dimensions(layout, array));
  if (!layout->count) return TIER_OK;

  uintptr_t address = (uintptr_t)array->data;
  if (!address) return TIER_REFUSE("%s.data is null, but %s has %" PRId64 " items", name, name, layout->count);
  if (address & (uintptr_t)(alignment - 1))
    return TIER_REFUSE("%s.data is not aligned to the %d bytes that its items need", name, alignment);
  if (address + (uintptr_t)layout->high < address || address + (uintptr_t)layout->low > address)
    return refuse_size(name);
  return TIER_OK;
}

tier_status tier_layout_conform(tier_layout *layout, const tier_layout *model, uint64_t dropped) {
  tier_dimension dimensions[TIER_MAX_RANK];
  bool keeps_ones = layout->rank == model->rank;
  bool same_shape = keeps_ones || layout->rank == model->rank - __builtin_popcountll(dropped);
  int64_t count = 1;
  for (int d = model->rank - 1, own = layout->rank - 1; d >= 0; d--) {
    bool is_dropped = dropped >> d & 1;
    int64_t extent = is_dropped ? 1 : model->dimensions[d].extent;
    dimensions[d] = (tier_dimension){extent, 0};
    if (layout->rank == 1) {
      if (extent > 1 && count < layout->count) dimensions[d].stride = count * layout->dimensions[0].stride;
    } else if (same_shape && (keeps_ones || !is_dropped)) {
      same_shape = layout->dimensions[own].extent == extent;
      dimensions[d].stride = layout->dimensions[own--].stride;
    }
    count *= extent;
  }
  if (count != layout->count)
    return TIER_REFUSE("%s has length %" PRId64 ", but this call needs %" PRId64, layout->name, layout->count, count);
  if (!same_shape && layout->rank != 1)
    return TIER_REFUSE("the shape of %s does not match that of %s", layout->name, model->name);
  layout->rank = model->rank;
  memcpy(layout->dimensions, dimensions, (size_t)model->rank * sizeof *dimensions);
  return TIER_OK;
}

tier_status tier_layout_check_distinct(const tier_layout *out) {
  /* Each axis must step over all that the axes with smaller strides span. */
  for (int d = 0; d < out->rank && out->count; d++) {
    if (out->dimensions[d].extent == 1) continue;
    int64_t step = llabs(out->dimensions[d].stride);
    int64_t span = out->size;
    for (int other = 0; other < out->rank; other++) {
      int64_t stride = llabs(out->dimensions[other].stride);
      if (other != d && stride <= step) span += stride * (out->dimensions[other].extent - 1);
    }
    if (step < span) return TIER_REFUSE("%s overlaps itself: the stride of axis %d is too small", out->name, d);
  }
  return TIER_OK;
}

/* The bytes [*low, *high) from `data` that hold the items, once whole periods are left out. */
static void span_within_period(const tier_layout *layout, int64_t period, int64_t *low, int64_t *high) {
  *low = 0;
  *high = layout->size;
  for (int d = 0; d < layout->rank; d++) {
    tier_dimension dimension = layout->dimensions[d];
    if (dimension.stride % period) *(dimension.stride < 0 ? low : high) += dimension.stride * (dimension.extent - 1);
  }
}

/* Whether the two take turns in memory, as two columns or two halves of one matrix do. */
static bool interleave(const tier_layout *a, const tier_layout *b) {
  for (int d = 0; d < a->rank + b->rank; d++) {
    int64_t period = llabs(d < a->rank ? a->dimensions[d].stride : b->dimensions[d - a->rank].stride);
    if (!period) continue;
    int64_t a_low, a_high, b_low, b_high;
    span_within_period(a, period, &a_low, &a_high);
    span_within_period(b, period, &b_low, &b_high);
    int64_t gap = ((int64_t)((uintptr_t)b->data - (uintptr_t)a->data) % period + b_low - a_low) % period;
    if (gap < 0) gap += period;
    if (gap >= a_high - a_low && gap + (b_high - b_low) <= period) return true;
  }
  return false;
}

static bool coincide(const tier_layout *a, const tier_layout *b) {
  tier_dimension dimensions[2 * TIER_MAX_RANK];
  int used = 0;
  const tier_steps first = tier_layout_steps(a, tier_row_major, a->rank, dimensions, &used),
                   second = tier_layout_steps(b, tier_row_major, b->rank, dimensions, &used);
  return a->data == b->data && a->size == b->size && first.stride == second.stride && first.count == second.count &&
         !memcmp(dimensions, dimensions + second.first, (size_t)first.count * sizeof *dimensions);
}

tier_status tier_layout_check_apart(const tier_layout *out, const tier_layout *other, bool may_coincide) {
  uintptr_t a = (uintptr_t)out->data;
  uintptr_t b = (uintptr_t)other->data;
  if (!out->count || !other->count || a + (uintptr_t)out->high <= b + (uintptr_t)other->low ||
      b + (uintptr_t)other->high <= a + (uintptr_t)out->low)
    return TIER_OK;
  if ((may_coincide && coincide(out, other)) || interleave(out, other)) return TIER_OK;
  tier_private_set_error(TIER_REASON_OVERLAP, "%s overlaps %s%s", out->name, other->name,
                         may_coincide ? ", and is not exactly the same items" : "");
  return TIER_ERROR_ARGUMENT;
}

tier_steps tier_layout_steps(const tier_layout *layout, const uint8_t *axes, int axis_count, tier_dimension *dimensions,
                             int *used) {
  const int first = *used;
  tier_dimension slowest = {1, 0};
  for (int i = axis_count - 1; i >= 0 && layout->count; i--) {
    const tier_dimension next = layout->dimensions[axes[i]];
    if (next.extent == 1) continue;
    if (slowest.extent > 1 && next.stride == slowest.stride * slowest.extent) {
      slowest.extent *= next.extent;
      continue;
    }
    if (slowest.extent > 1) dimensions[(*used)++] = slowest;
    slowest = next;
  }
  return (tier_steps){slowest.stride, first, *used - first};
}
