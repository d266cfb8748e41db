/* A type map in compressed form, and the few operations from which every constructor of datatypes is made. */
#ifndef TIERFOLD_ENDPOINTS_DATATYPES_SHAPE_H
#define TIERFOLD_ENDPOINTS_DATATYPES_SHAPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Sizes and displacements stay below this, so that the sum of two cannot overflow. */
#define EP_MAX_BYTES (INT64_C(1) << 62)

/* Where bytes lie: `count` repetitions, `stride` apart and from `offset` on, of a run of `size` bytes, or else of
 * `parts` that hold as many. */
typedef struct ep_piece {
  int64_t offset, count, stride, size;
  int64_t start; /* the packed bytes of the parts before this one */
  const struct ep_piece *parts;
  int part_count;
  /* If each part is one run, these repeat what a copy needs of them in less room. `sizes` is NULL if all are equal. */
  const int64_t *offsets, *sizes;
} ep_piece;

static inline bool ep_is_run(const ep_piece *piece) { return !piece->parts && piece->count == 1; }

typedef struct {
  int64_t low, high;
  bool any;
} ep_span;

enum { EP_MIXED = -1 };

/* All zeros is the empty type map. */
typedef struct {
  ep_piece layout;
  int64_t size, elements;
  ep_span data, lb_markers, ub_markers;
  int alignment;
  int basic; /* the number of the predefined type that all data has, or EP_MIXED; 0 without data */
} ep_shape;

/* Owns the memory of shapes. After a failure it yields empty shapes, so `error` is checked once, at the end. */
typedef struct {
  struct ep_allocation *memory;
  int error;
} ep_builder;

void *ep_builder_allocate(ep_builder *builder, size_t bytes);
void *ep_builder_copy(ep_builder *builder, const void *data, size_t bytes);
void ep_builder_free(ep_builder *builder);

/* Fails the builder where the product reaches EP_MAX_BYTES. */
int64_t ep_builder_multiply(ep_builder *builder, int64_t a, int64_t b);

/* A result borrows the parts of the shapes that it is made from. */
ep_shape ep_shape_repeat(ep_builder *builder, ep_shape shape, int64_t count, int64_t stride);
ep_shape ep_shape_shift(ep_builder *builder, ep_shape shape, int64_t bytes);
ep_shape ep_shape_resize(ep_builder *builder, ep_shape shape, int64_t lb, int64_t extent);

/* Shapes, one after the other. */
typedef struct {
  ep_shape whole;
  ep_piece *parts;
  int part_count;
} ep_sequence;

ep_sequence ep_sequence_open(ep_builder *builder, int capacity);
void ep_sequence_add(ep_builder *builder, ep_sequence *sequence, ep_shape shape);
ep_shape ep_sequence_close(ep_builder *builder, ep_sequence *sequence);

/* The bounds of MPI 3.1, section 4.1.6. */
void ep_shape_bounds(ep_builder *builder, const ep_shape *shape, int64_t *lb, int64_t *extent);

/* Changes `piece` into `count` of itself, `stride` apart, if that needs no further level. */
static inline bool ep_piece_repeat(ep_piece *piece, int64_t count, int64_t stride) {
  int64_t period = 0;
  if (count == 1) return true;
  if (ep_is_run(piece) && stride == piece->size) {
    piece->size *= count;
  } else if (piece->count == 1) {
    piece->count = count;
    piece->stride = stride;
  } else if (!__builtin_mul_overflow(piece->count, piece->stride, &period) && period == stride) {
    piece->count *= count;
  } else {
    return false;
  }
  return true;
}

/* The same with that further level. It borrows `piece`. */
static inline ep_piece ep_piece_nest(const ep_piece *piece, int64_t count, int64_t stride) {
  return (ep_piece){
      .count = count, .stride = stride, .size = piece->count * piece->size, .parts = piece, .part_count = 1};
}

#endif
