/* What the module calls for arrays in one process. */
#include <string.h>

#include "core/error.h"
#include "core/float_mode.h"
#include "descriptor.h"

/* Products that are made at a time: they stay in L1, and hide the cost of a call. */
enum { TILE = 2048 };

/* Fortran's text is padded with blanks. */
void tier_fortran_message(char *text, size_t length) {
  const char *message = tier_last_error();
  memset(text, ' ', length);
  memcpy(text, message, strnlen(message, length));
}

static tier_status run(bool scan, int op, const CFI_cdesc_t *x, const CFI_cdesc_t *out, const int *dim,
                       tier_options options) {
  described in, results;
  describe(x, &in);
  describe(out, &results);
  if (dim && (*dim < 1 || *dim > x->rank)) return TIER_REFUSE("dim is %d, but x has rank %d", *dim, x->rank);
  if (dim) options.axes = TIER_AXIS(x->rank - *dim);
  return (scan ? tier_scan : tier_reduce)(NULL, (tier_op)op, in.array, results.array, &options);
}

int tier_fortran_reduce(int op, const CFI_cdesc_t *x, const CFI_cdesc_t *out, const int *dim) {
  return run(false, op, x, out, dim, (tier_options){0});
}

int tier_fortran_scan(int op, const CFI_cdesc_t *x, const CFI_cdesc_t *out, const int *dim, int exclusive,
                      int reverse) {
  return run(true, op, x, out, dim, (tier_options){.exclusive = exclusive, .reverse = reverse});
}

/* Where an element lies, and the bytes to the next of its column. */
typedef struct place {
  const char *at;
  int64_t step;
} place;

static place place_of(const CFI_cdesc_t *array, int64_t index) {
  place it = {array->base_addr, array->rank ? array->dim[0].sm : 0};
  for (int d = 0; d < array->rank; index /= array->dim[d++].extent)
    it.at += index % array->dim[d].extent * array->dim[d].sm;
  return it;
}

TIER_INLINE void multiply(void *products, place a, place b, int64_t count, int64_t size) {
  for (int64_t i = 0; i < count; i++) {
    const void *left = a.at + i * a.step, *right = b.at + i * b.step;
    if (size == sizeof(double))
      ((double *)products)[i] = *(const double *)left * *(const double *)right;
    else
      ((float *)products)[i] = *(const float *)left * *(const float *)right;
  }
}

TIER_INLINE void fill_tile(char *products, const CFI_cdesc_t *a, const CFI_cdesc_t *b, int64_t first, int64_t count,
                           int64_t size) {
  int64_t column = a->rank ? a->dim[0].extent : 1;
  for (int64_t done = 0, length = 0; done < count; done += length) {
    place left = place_of(a, first + done), right = place_of(b, first + done);
    length = column - (first + done) % column;
    if (length > count - done) length = count - done;
    if (left.step == size && right.step == size)
      multiply(products + done * size, (place){left.at, size}, (place){right.at, size}, length, size);
    else
      multiply(products + done * size, left, right, length, size);
  }
}

static tier_status feed_products(const CFI_cdesc_t *a, const CFI_cdesc_t *b, int64_t items, tier_array total,
                                 tier_stream *stream) {
  _Alignas(64) char products[TILE * sizeof(double)];
  for (int64_t first = 0; first < items; first += TILE) {
    int64_t count = items - first < TILE ? items - first : TILE;
    if (total.type == TIER_F64)
      fill_tile(products, a, b, first, count, sizeof(double));
    else
      fill_tile(products, a, b, first, count, sizeof(float));
    TIER_TRY(tier_reduce(NULL, TIER_SUM, tier_typed_vector(total.type, products, count),
                         first + count == items ? total : (tier_array){0}, &(tier_options){.stream = stream}));
  }
  return TIER_OK;
}

/* `out` starts as zero. */
int tier_fortran_dot(const CFI_cdesc_t *a, const CFI_cdesc_t *b, const CFI_cdesc_t *out) {
  int64_t items = 1;
  bool conform = a->rank == b->rank;
  for (int d = 0; d < a->rank && conform; d++) {
    conform = extent_of(a, d) == extent_of(b, d) && extent_of(a, d) >= 0;
    items *= extent_of(a, d);
  }
  if (!conform) return TIER_REFUSE("a and b differ in their shapes, or are of assumed size");
  tier_type type = type_of(out);
  tier_stream *stream = NULL;
  if (items > TILE) TIER_TRY(tier_stream_create(TIER_SUM, type, type, 0, NULL, &stream));
  tier_float_mode mode = tier_enter_float_mode();
  tier_status status = feed_products(a, b, items, tier_typed_vector(type, out->base_addr, 1), stream);
  tier_leave_float_mode(mode);
  tier_stream_destroy(stream);
  return status;
}
