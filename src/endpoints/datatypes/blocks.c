/* The constructors of datatypes that are blocks of items, at even distances or at listed places. */
#include "endpoints/datatypes/type.h"

static int check_count(int count) { return count < 0 ? EP_FAIL(COUNT, "the count is %d", count) : TIER_EP_SUCCESS; }

static int check_length(int length) {
  return length < 0 ? EP_FAIL(ARG, "a block has the length %d", length) : TIER_EP_SUCCESS;
}

static ep_shape block_of(ep_builder *builder, const ep_type *type, int length) {
  return ep_shape_repeat(builder, type->shape, length, type->extent);
}

int tier_ep_type_contiguous(int count, tier_ep_datatype oldtype, tier_ep_datatype *newtype) {
  ep_type *old = NULL;
  EP_CHECK(NULL, check_count(count));
  EP_CHECK(NULL, ep_type_held(oldtype, &old));
  ep_builder builder = {0};
  ep_arguments arguments = {TIER_EP_COMBINER_CONTIGUOUS, {{&count, 1}}, .types = &oldtype, .type_count = 1};
  EP_RETURN(NULL, ep_type_new(&builder, block_of(&builder, old, count), &arguments, newtype));
}

int tier_ep_type_create_resized(tier_ep_datatype oldtype, tier_ep_aint lb, tier_ep_aint extent,
                                tier_ep_datatype *newtype) {
  ep_type *old = NULL;
  EP_CHECK(NULL, ep_type_held(oldtype, &old));
  ep_builder builder = {0};
  tier_ep_aint bounds[] = {lb, extent};
  ep_arguments arguments = {TIER_EP_COMBINER_RESIZED, .addresses = bounds, .address_count = 2, .types = &oldtype,
                            .type_count = 1};
  EP_RETURN(NULL, ep_type_new(&builder, ep_shape_resize(&builder, old->shape, lb, extent), &arguments, newtype));
}

static int vector(int combiner, int count, int length, tier_ep_aint stride, tier_ep_datatype oldtype,
                  tier_ep_datatype *newtype) {
  ep_type *old = NULL;
  EP_TRY(check_count(count));
  EP_TRY(check_length(length));
  EP_TRY(ep_type_held(oldtype, &old));
  bool in_bytes = combiner == TIER_EP_COMBINER_HVECTOR;
  ep_builder builder = {0};
  int64_t bytes = in_bytes ? stride : ep_builder_multiply(&builder, stride, old->extent);
  ep_shape shape = ep_shape_repeat(&builder, block_of(&builder, old, length), count, bytes);
  int integers[] = {count, length, (int)stride};
  ep_arguments arguments = {combiner, {{integers, in_bytes ? 2 : 3}}, &stride, &oldtype, in_bytes, 1};
  return ep_type_new(&builder, shape, &arguments, newtype);
}

int tier_ep_type_vector(int count, int blocklength, int stride, tier_ep_datatype oldtype, tier_ep_datatype *newtype) {
  EP_RETURN(NULL, vector(TIER_EP_COMBINER_VECTOR, count, blocklength, stride, oldtype, newtype));
}

int tier_ep_type_create_hvector(int count, int blocklength, tier_ep_aint stride, tier_ep_datatype oldtype,
                                tier_ep_datatype *newtype) {
  EP_RETURN(NULL, vector(TIER_EP_COMBINER_HVECTOR, count, blocklength, stride, oldtype, newtype));
}

/* The five constructors that list their blocks. The combiner says whether `blocklengths` and `types` have an entry for
 * each block or one for all. The places are in `displs` as extents, or else in `addresses` as bytes. */
static int listed(int combiner, int count, const int *blocklengths, const int *displs, const tier_ep_aint *addresses,
                  const tier_ep_datatype *types, tier_ep_datatype *newtype) {
  bool one_length = combiner == TIER_EP_COMBINER_INDEXED_BLOCK || combiner == TIER_EP_COMBINER_HINDEXED_BLOCK;
  bool one_type = combiner != TIER_EP_COMBINER_STRUCT;
  int length_count = one_length ? 1 : count, type_count = one_type ? 1 : count;
  ep_type *old = NULL;
  EP_TRY(check_count(count));
  if (length_count) EP_TRY(EP_GIVEN(blocklengths));
  if (count && !addresses) EP_TRY(EP_GIVEN(displs));
  if (type_count) EP_TRY(EP_GIVEN(types));
  for (int i = 0; i < length_count; i++) EP_TRY(check_length(blocklengths[i]));
  for (int i = 0; i < type_count; i++) EP_TRY(ep_type_held(types[i], &old));

  ep_builder builder = {0};
  ep_sequence sequence = ep_sequence_open(&builder, count);
  for (int i = 0; i < count; i++) {
    old = ep_type_of(types[one_type ? 0 : i]);
    int64_t place = addresses ? addresses[i] : ep_builder_multiply(&builder, displs[i], old->extent);
    ep_shape block = block_of(&builder, old, blocklengths[one_length ? 0 : i]);
    ep_sequence_add(&builder, &sequence, ep_shape_shift(&builder, block, place));
  }
  ep_arguments arguments = {combiner,
                            {{&count, 1}, {blocklengths, length_count}, {displs, displs ? count : 0}},
                            addresses,
                            types,
                            addresses ? count : 0,
                            type_count};
  return ep_type_new(&builder, ep_sequence_close(&builder, &sequence), &arguments, newtype);
}

int tier_ep_type_indexed(int count, const int blocklengths[], const int displs[], tier_ep_datatype oldtype,
                         tier_ep_datatype *newtype) {
  EP_RETURN(NULL, listed(TIER_EP_COMBINER_INDEXED, count, blocklengths, displs, NULL, &oldtype, newtype));
}

int tier_ep_type_create_hindexed(int count, const int blocklengths[], const tier_ep_aint displs[],
                                 tier_ep_datatype oldtype, tier_ep_datatype *newtype) {
  EP_RETURN(NULL, listed(TIER_EP_COMBINER_HINDEXED, count, blocklengths, NULL, displs, &oldtype, newtype));
}

int tier_ep_type_create_indexed_block(int count, int blocklength, const int displs[], tier_ep_datatype oldtype,
                                      tier_ep_datatype *newtype) {
  EP_RETURN(NULL, listed(TIER_EP_COMBINER_INDEXED_BLOCK, count, &blocklength, displs, NULL, &oldtype, newtype));
}

int tier_ep_type_create_hindexed_block(int count, int blocklength, const tier_ep_aint displs[],
                                       tier_ep_datatype oldtype, tier_ep_datatype *newtype) {
  EP_RETURN(NULL, listed(TIER_EP_COMBINER_HINDEXED_BLOCK, count, &blocklength, NULL, displs, &oldtype, newtype));
}

int tier_ep_type_create_struct(int count, const int blocklengths[], const tier_ep_aint displs[],
                               const tier_ep_datatype types[], tier_ep_datatype *newtype) {
  EP_RETURN(NULL, listed(TIER_EP_COMBINER_STRUCT, count, blocklengths, NULL, displs, types, newtype));
}
