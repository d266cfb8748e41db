/* What users ask about a datatype: its size, its bounds, and how it was made. */
#include "endpoints/datatypes/type.h"

int tier_ep_get_address(const void *location, tier_ep_aint *address) {
  EP_CHECK(NULL, EP_GIVEN(address));
  *address = (tier_ep_aint)location;
  return TIER_EP_SUCCESS;
}

int tier_ep_type_size(tier_ep_datatype type, int *size) {
  ep_type *found = NULL;
  EP_CHECK(NULL, ep_type_look_up(type, &found));
  EP_CHECK(NULL, EP_GIVEN(size));
  *size = ep_int_or_undefined(found->size);
  return TIER_EP_SUCCESS;
}

int tier_ep_type_size_x(tier_ep_datatype type, tier_ep_count *size) {
  ep_type *found = NULL;
  EP_CHECK(NULL, ep_type_look_up(type, &found));
  EP_CHECK(NULL, EP_GIVEN(size));
  *size = found->size;
  return TIER_EP_SUCCESS;
}

/* `lb` and `extent` point to addresses or to counts, which differ in name alone. */
static int get_bounds(tier_ep_datatype handle, bool of_data, void *lb, void *extent) {
  _Static_assert(sizeof(tier_ep_aint) == sizeof(int64_t) && sizeof(tier_ep_count) == sizeof(int64_t), "LP64");
  ep_type *type = NULL;
  EP_TRY(ep_type_look_up(handle, &type));
  EP_TRY(EP_GIVEN(lb));
  EP_TRY(EP_GIVEN(extent));
  memcpy(lb, of_data ? &type->true_lb : &type->lb, sizeof(int64_t));
  memcpy(extent, of_data ? &type->true_extent : &type->extent, sizeof(int64_t));
  return TIER_EP_SUCCESS;
}

int tier_ep_type_get_extent(tier_ep_datatype type, tier_ep_aint *lb, tier_ep_aint *extent) {
  EP_RETURN(NULL, get_bounds(type, false, lb, extent));
}

int tier_ep_type_get_extent_x(tier_ep_datatype type, tier_ep_count *lb, tier_ep_count *extent) {
  EP_RETURN(NULL, get_bounds(type, false, lb, extent));
}

int tier_ep_type_get_true_extent(tier_ep_datatype type, tier_ep_aint *lb, tier_ep_aint *extent) {
  EP_RETURN(NULL, get_bounds(type, true, lb, extent));
}

int tier_ep_type_get_true_extent_x(tier_ep_datatype type, tier_ep_count *lb, tier_ep_count *extent) {
  EP_RETURN(NULL, get_bounds(type, true, lb, extent));
}

int tier_ep_type_get_envelope(tier_ep_datatype type, int *integers, int *addresses, int *types, int *combiner) {
  static const ep_derived named = {.combiner = TIER_EP_COMBINER_NAMED};
  ep_type *found = NULL;
  EP_CHECK(NULL, ep_type_look_up(type, &found));
  EP_CHECK(NULL, EP_GIVEN(integers));
  EP_CHECK(NULL, EP_GIVEN(addresses));
  EP_CHECK(NULL, EP_GIVEN(types));
  EP_CHECK(NULL, EP_GIVEN(combiner));
  const ep_derived *derived = found->predefined ? &named : ep_derived_of(found);
  *integers = ep_int_or_undefined(derived->integer_count);
  *addresses = derived->address_count;
  *types = derived->type_count;
  *combiner = derived->combiner;
  return TIER_EP_SUCCESS;
}

static int check_room(const char *what, const void *array, int room, int64_t needed) {
  if (room < needed) return EP_FAIL(ARG, "`%s` has room for %d of %lld values", what, room, (long long)needed);
  return needed && !array ? EP_FAIL(ARG, "`%s` is NULL", what) : TIER_EP_SUCCESS;
}

int tier_ep_type_get_contents(tier_ep_datatype type, int max_integers, int max_addresses, int max_types, int integers[],
                              tier_ep_aint addresses[], tier_ep_datatype types[]) {
  ep_type *found = NULL;
  EP_CHECK(NULL, ep_type_look_up(type, &found));
  if (found->predefined) EP_RETURN(NULL, EP_FAIL(TYPE, "%s is predefined, and has no contents", ep_type_name(found)));
  const ep_derived *derived = ep_derived_of(found);
  EP_CHECK(NULL, check_room("integers", integers, max_integers, derived->integer_count));
  EP_CHECK(NULL, check_room("addresses", addresses, max_addresses, derived->address_count));
  EP_CHECK(NULL, check_room("types", types, max_types, derived->type_count));
  for (int i = 0; i < derived->integer_count; i++) integers[i] = derived->integers[i];
  for (int i = 0; i < derived->address_count; i++) addresses[i] = derived->addresses[i];
  for (int i = 0; i < derived->type_count; i++) {
    types[i] = derived->types[i];
    ep_type *part = ep_type_keep(ep_type_of(types[i]));
    if (!part->predefined) ep_derived_of(part)->held++;
  }
  return TIER_EP_SUCCESS;
}
