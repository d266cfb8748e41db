/* Builds shapes. Runs that touch are merged, and runs at even distances become one strided piece, so that the speed of
 * a copy depends on where the bytes lie and not on how the user described them. */
#include "endpoints/datatypes/shape.h"

#include <stdlib.h>
#include <string.h>

#include "endpoints/error.h"

typedef struct ep_allocation {
  struct ep_allocation *next;
  int64_t data[];
} ep_allocation;

void *ep_builder_allocate(ep_builder *builder, size_t bytes) {
  if (builder->error) return NULL;
  ep_allocation *allocation = malloc(sizeof *allocation + bytes);
  if (!allocation) {
    builder->error = EP_NO_MEMORY;
    return NULL;
  }
  allocation->next = builder->memory;
  builder->memory = allocation;
  return allocation->data;
}

void *ep_builder_copy(ep_builder *builder, const void *data, size_t bytes) {
  void *copy = bytes ? ep_builder_allocate(builder, bytes) : NULL;
  return copy ? memcpy(copy, data, bytes) : NULL;
}

void ep_builder_free(ep_builder *builder) {
  while (builder->memory) {
    ep_allocation *allocation = builder->memory;
    builder->memory = allocation->next;
    free(allocation);
  }
}

static int64_t checked(ep_builder *builder, __int128 bytes) {
  if (bytes > -EP_MAX_BYTES && bytes < EP_MAX_BYTES) return (int64_t)bytes;
  builder->error = EP_FAIL(ARG, "the datatype's size or a displacement in it reaches 2^62 bytes");
  return 0;
}

int64_t ep_builder_multiply(ep_builder *builder, int64_t a, int64_t b) { return checked(builder, (__int128)a * b); }

static void move_span(ep_builder *builder, ep_span *span, int64_t low, int64_t high) {
  if (!span->any) return;
  span->low = checked(builder, (__int128)span->low + low);
  span->high = checked(builder, (__int128)span->high + high);
}

static void move_bounds(ep_builder *builder, ep_shape *shape, int64_t low, int64_t high) {
  move_span(builder, &shape->data, low, high);
  move_span(builder, &shape->lb_markers, low, high);
  move_span(builder, &shape->ub_markers, low, high);
}

static ep_span hull(ep_span a, ep_span b) {
  if (!a.any || !b.any) return a.any ? a : b;
  return (ep_span){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high, true};
}

ep_shape ep_shape_repeat(ep_builder *builder, ep_shape shape, int64_t count, int64_t stride) {
  if (!count) return (ep_shape){0};
  int64_t last = ep_builder_multiply(builder, count - 1, stride);
  move_bounds(builder, &shape, last < 0 ? last : 0, last > 0 ? last : 0);
  shape.size = ep_builder_multiply(builder, shape.size, count);
  if (builder->error) return (ep_shape){0};
  shape.elements *= count;
  if (!shape.size || ep_piece_repeat(&shape.layout, count, stride)) return shape;
  ep_piece *inner = ep_builder_allocate(builder, sizeof *inner);
  if (!inner) return (ep_shape){0};
  *inner = shape.layout;
  shape.layout = ep_piece_nest(inner, count, stride);
  return shape;
}

ep_shape ep_shape_shift(ep_builder *builder, ep_shape shape, int64_t bytes) {
  move_bounds(builder, &shape, bytes, bytes);
  if (shape.size) shape.layout.offset = checked(builder, (__int128)shape.layout.offset + bytes);
  return builder->error ? (ep_shape){0} : shape;
}

ep_shape ep_shape_resize(ep_builder *builder, ep_shape shape, int64_t lb, int64_t extent) {
  int64_t ub = checked(builder, (__int128)checked(builder, lb) + extent);
  shape.lb_markers = (ep_span){lb, lb, true};
  shape.ub_markers = (ep_span){ub, ub, true};
  return builder->error ? (ep_shape){0} : shape;
}

ep_sequence ep_sequence_open(ep_builder *builder, int capacity) {
  ep_sequence sequence = {.parts = malloc(((size_t)capacity + 1) * sizeof(ep_piece))};
  if (!sequence.parts) builder->error = EP_NO_MEMORY;
  return sequence;
}

static void add_part(ep_sequence *sequence, ep_piece part) {
  if (sequence->part_count) {
    ep_piece *last = &sequence->parts[sequence->part_count - 1];
    if (ep_is_run(last) && ep_is_run(&part) && last->offset + last->size == part.offset) {
      last->size += part.size;
      return;
    }
  }
  part.start = sequence->whole.size;
  sequence->parts[sequence->part_count++] = part;
}

void ep_sequence_add(ep_builder *builder, ep_sequence *sequence, ep_shape shape) {
  ep_shape *whole = &sequence->whole;
  int64_t size = checked(builder, whole->size + shape.size);
  if (builder->error) return;
  whole->data = hull(whole->data, shape.data);
  whole->lb_markers = hull(whole->lb_markers, shape.lb_markers);
  whole->ub_markers = hull(whole->ub_markers, shape.ub_markers);
  if (!shape.size) return;
  add_part(sequence, shape.layout);
  whole->size = size;
  whole->elements += shape.elements;
  whole->basic = !whole->basic || whole->basic == shape.basic ? shape.basic : EP_MIXED;
  if (shape.alignment > whole->alignment) whole->alignment = shape.alignment;
}

static ep_piece join(ep_builder *builder, const ep_piece *parts, int count, int64_t size) {
  if (count == 1) return parts[0];
  int64_t stride = parts[1].offset - parts[0].offset;
  bool only_runs = true, one_size = true, even = true;
  for (int i = 0; i < count; i++) {
    only_runs &= ep_is_run(&parts[i]);
    one_size &= only_runs && parts[i].size == parts[0].size;
    even &= one_size && (!i || parts[i].offset - parts[i - 1].offset == stride);
  }
  if (even) return (ep_piece){.offset = parts[0].offset, .count = count, .stride = stride, .size = parts[0].size};
  int64_t *offsets = only_runs ? ep_builder_allocate(builder, (size_t)count * sizeof *offsets) : NULL;
  int64_t *sizes = only_runs && !one_size ? ep_builder_allocate(builder, (size_t)count * sizeof *sizes) : NULL;
  for (int i = 0; offsets && i < count; i++) offsets[i] = parts[i].offset;
  for (int i = 0; sizes && i < count; i++) sizes[i] = parts[i].size;
  const ep_piece *kept = ep_builder_copy(builder, parts, (size_t)count * sizeof *parts);
  return (ep_piece){.count = 1, .size = size, .parts = kept, .part_count = count, .offsets = offsets, .sizes = sizes};
}

ep_shape ep_sequence_close(ep_builder *builder, ep_sequence *sequence) {
  ep_shape whole = sequence->whole;
  if (sequence->part_count) whole.layout = join(builder, sequence->parts, sequence->part_count, whole.size);
  free(sequence->parts);
  return builder->error ? (ep_shape){0} : whole;
}

void ep_shape_bounds(ep_builder *builder, const ep_shape *shape, int64_t *lb, int64_t *extent) {
  ep_span all = hull(shape->data, hull(shape->lb_markers, shape->ub_markers));
  *lb = shape->lb_markers.any ? shape->lb_markers.low : all.low;
  *extent = checked(builder, (shape->ub_markers.any ? shape->ub_markers.high : all.high) - *lb);
  if (!shape->ub_markers.any && shape->alignment) *extent += -*extent & (shape->alignment - 1);
}
