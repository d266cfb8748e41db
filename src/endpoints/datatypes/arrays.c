/* The constructors of datatypes that are a part of an array of many dimensions. Both wrap the item in one dimension
 * after the other, from the one that varies fastest. */
#include "endpoints/datatypes/type.h"

static int check_array(int ndims, const int *sizes, int order) {
  if (ndims < 1) return EP_FAIL(DIMS, "the array has %d dimensions", ndims);
  EP_TRY(EP_GIVEN(sizes));
  for (int d = 0; d < ndims; d++)
    if (sizes[d] < 1) return EP_FAIL(ARG, "dimension %d of the array has the size %d", d, sizes[d]);
  if (order != TIER_EP_ORDER_C && order != TIER_EP_ORDER_FORTRAN)
    return EP_FAIL(ARG, "the order %d is neither C's nor Fortran's", order);
  return TIER_EP_SUCCESS;
}

static int nth_fastest(int n, int ndims, int order) { return order == TIER_EP_ORDER_C ? ndims - 1 - n : n; }

/* The indices [first, first + count) of a dimension whose items lie `step` apart. */
static ep_shape slice(ep_builder *builder, ep_shape item, int64_t step, int64_t first, int64_t count) {
  if (!count) return (ep_shape){0};
  int64_t place = ep_builder_multiply(builder, first, step);
  return ep_shape_shift(builder, ep_shape_repeat(builder, item, count, step), place);
}

static int check_subarray(int ndims, const int *sizes, const int *subsizes, const int *starts) {
  EP_TRY(EP_GIVEN(subsizes));
  EP_TRY(EP_GIVEN(starts));
  for (int d = 0; d < ndims; d++)
    if (subsizes[d] < 0 || starts[d] < 0 || starts[d] > sizes[d] - subsizes[d])
      return EP_FAIL(ARG, "%d items from index %d on do not lie within dimension %d, of size %d", subsizes[d],
                     starts[d], d, sizes[d]);
  return TIER_EP_SUCCESS;
}

int tier_ep_type_create_subarray(int ndims, const int sizes[], const int subsizes[], const int starts[], int order,
                                 tier_ep_datatype oldtype, tier_ep_datatype *newtype) {
  ep_type *old = NULL;
  EP_CHECK(NULL, check_array(ndims, sizes, order));
  EP_CHECK(NULL, check_subarray(ndims, sizes, subsizes, starts));
  EP_CHECK(NULL, ep_type_held(oldtype, &old));
  ep_builder builder = {0};
  ep_shape shape = old->shape;
  int64_t step = old->extent;
  for (int n = 0; n < ndims; n++) {
    int d = nth_fastest(n, ndims, order);
    shape = slice(&builder, shape, step, starts[d], subsizes[d]);
    step = ep_builder_multiply(&builder, step, sizes[d]);
  }
  ep_arguments arguments = {TIER_EP_COMBINER_SUBARRAY,
                            {{&ndims, 1}, {sizes, ndims}, {subsizes, ndims}, {starts, ndims}, {&order, 1}},
                            .types = &oldtype,
                            .type_count = 1};
  EP_RETURN(NULL, ep_type_new(&builder, ep_shape_resize(&builder, shape, 0, step), &arguments, newtype));
}

/* Every distribution deals out blocks in turn. This is their length. */
static int block_length(int gsize, int distrib, int darg, int psize) {
  if (distrib == TIER_EP_DISTRIBUTE_NONE) return gsize;
  if (darg != TIER_EP_DISTRIBUTE_DFLT_DARG) return darg;
  return distrib == TIER_EP_DISTRIBUTE_BLOCK ? (gsize - 1) / psize + 1 : 1;
}

static int check_darray(int size, int rank, int ndims, const int *gsizes, const int *distribs, const int *dargs,
                        const int *psizes) {
  EP_TRY(EP_GIVEN(distribs));
  EP_TRY(EP_GIVEN(dargs));
  EP_TRY(EP_GIVEN(psizes));
  if (size < 1) return EP_FAIL(ARG, "the array is spread over %d processes", size);
  if (rank < 0 || rank >= size) return EP_FAIL(RANK, "rank %d is not among the %d processes", rank, size);
  int64_t processes = 1;
  for (int d = 0; d < ndims && processes <= size; d++) {
    if (distribs[d] < TIER_EP_DISTRIBUTE_BLOCK || distribs[d] > TIER_EP_DISTRIBUTE_NONE)
      return EP_FAIL(ARG, "%d, in dimension %d, is not a distribution", distribs[d], d);
    if (psizes[d] < 1) return EP_FAIL(ARG, "dimension %d is spread over %d processes", d, psizes[d]);
    int length = block_length(gsizes[d], distribs[d], dargs[d], psizes[d]);
    if (length < 1 || (distribs[d] == TIER_EP_DISTRIBUTE_BLOCK && (int64_t)length * psizes[d] < gsizes[d]))
      return EP_FAIL(ARG, "blocks of %d on %d processes do not cover dimension %d, of size %d", length, psizes[d], d,
                     gsizes[d]);
    processes *= psizes[d];
  }
  return processes == size ? TIER_EP_SUCCESS : EP_FAIL(ARG, "the grid of processes does not have %d places", size);
}

/* The share of the process at `coordinate`: whole blocks, and perhaps the start of one more. */
static ep_shape deal(ep_builder *builder, ep_shape item, int64_t step, int gsize, int64_t length, int psize,
                     int coordinate) {
  int64_t first = coordinate * length, period = psize * length;
  int64_t blocks = first + length <= gsize ? (gsize - first - length) / period + 1 : 0;
  int64_t last = first + blocks * period;
  ep_sequence share = ep_sequence_open(builder, 2);
  if (blocks) {
    int64_t stride = blocks > 1 ? ep_builder_multiply(builder, period, step) : 0;
    ep_sequence_add(builder, &share,
                    ep_shape_repeat(builder, slice(builder, item, step, first, length), blocks, stride));
  }
  if (last < gsize) ep_sequence_add(builder, &share, slice(builder, item, step, last, gsize - last));
  return ep_sequence_close(builder, &share);
}

int tier_ep_type_create_darray(int size, int rank, int ndims, const int gsizes[], const int distribs[],
                               const int dargs[], const int psizes[], int order, tier_ep_datatype oldtype,
                               tier_ep_datatype *newtype) {
  ep_type *old = NULL;
  EP_CHECK(NULL, check_array(ndims, gsizes, order));
  EP_CHECK(NULL, check_darray(size, rank, ndims, gsizes, distribs, dargs, psizes));
  EP_CHECK(NULL, ep_type_held(oldtype, &old));
  ep_builder builder = {0};
  ep_shape shape = old->shape;
  int64_t step = old->extent;
  int inner = 1; /* the processes along the dimensions done */
  for (int n = 0; n < ndims; n++) {
    int d = nth_fastest(n, ndims, order);
    /* The grid of processes is in C's order, whichever the array is in. */
    int later = order == TIER_EP_ORDER_C ? inner : size / inner / psizes[d];
    int length = block_length(gsizes[d], distribs[d], dargs[d], psizes[d]);
    shape = deal(&builder, shape, step, gsizes[d], length, psizes[d], rank / later % psizes[d]);
    step = ep_builder_multiply(&builder, step, gsizes[d]);
    inner *= psizes[d];
  }
  int head[] = {size, rank, ndims};
  ep_arguments arguments = {
      TIER_EP_COMBINER_DARRAY,
      {{head, 3}, {gsizes, ndims}, {distribs, ndims}, {dargs, ndims}, {psizes, ndims}, {&order, 1}},
      .types = &oldtype,
      .type_count = 1};
  EP_RETURN(NULL, ep_type_new(&builder, ep_shape_resize(&builder, shape, 0, step), &arguments, newtype));
}
