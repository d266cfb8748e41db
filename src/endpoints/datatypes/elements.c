/* Turns the bytes in a status into items or basic elements of a datatype, and back. */
#include "endpoints/datatypes/type.h"

typedef enum { BYTES, ELEMENTS } unit;

static int64_t per_item(const ep_type *type, unit in) { return in == BYTES ? type->size : type->shape.elements; }

/* The start of a row of items, `amount` long in the unit `from`, measured in the other. Negative if it ends inside a
 * basic element. Every constructor but that of structs only repeats one type. */
static __int128 convert(const ep_type *type, int64_t amount, unit from) {
  unit to = from == BYTES ? ELEMENTS : BYTES;
  __int128 result = 0;
  while (type->size) {
    result += (__int128)(amount / per_item(type, from)) * per_item(type, to);
    amount %= per_item(type, from);
    if (!amount) break;
    if (type->predefined) {
      int64_t value_size = type->size - (int64_t)sizeof(int); /* if it is a pair */
      if (from == ELEMENTS) return result + value_size;
      return type->shape.elements == 2 && amount == value_size ? result + 1 : -1;
    }
    const ep_derived *derived = ep_derived_of(type);
    type = ep_type_of(derived->types[0]);
    for (int i = 1; derived->combiner == TIER_EP_COMBINER_STRUCT; i++) {
      int64_t length = derived->integers[i];
      if (amount < length * per_item(type, from)) break;
      amount -= length * per_item(type, from);
      result += (__int128)length * per_item(type, to);
      type = ep_type_of(derived->types[i]);
    }
  }
  return result;
}

static int check_query(const tier_ep_status *status, tier_ep_datatype handle, const void *count, ep_type **type) {
  EP_TRY(EP_GIVEN(status));
  EP_TRY(ep_type_look_up(handle, type));
  return EP_GIVEN(count);
}

static int64_t elements_in(const tier_ep_status *status, const ep_type *type) {
  __int128 elements = status->private_bytes < 0 ? -1 : convert(type, status->private_bytes, BYTES);
  return elements < 0 ? TIER_EP_UNDEFINED : (int64_t)elements;
}

int tier_ep_get_count(const tier_ep_status *status, tier_ep_datatype type, int *count) {
  ep_type *found = NULL;
  EP_CHECK(NULL, check_query(status, type, count, &found));
  int64_t bytes = status->private_bytes, size = found->size;
  *count = !size ? 0 : bytes % size ? TIER_EP_UNDEFINED : ep_int_or_undefined(bytes / size);
  return TIER_EP_SUCCESS;
}

int tier_ep_get_elements(const tier_ep_status *status, tier_ep_datatype type, int *count) {
  ep_type *found = NULL;
  EP_CHECK(NULL, check_query(status, type, count, &found));
  *count = ep_int_or_undefined(elements_in(status, found));
  return TIER_EP_SUCCESS;
}

int tier_ep_get_elements_x(const tier_ep_status *status, tier_ep_datatype type, tier_ep_count *count) {
  ep_type *found = NULL;
  EP_CHECK(NULL, check_query(status, type, count, &found));
  *count = elements_in(status, found);
  return TIER_EP_SUCCESS;
}

static int set_elements(tier_ep_status *status, tier_ep_datatype handle, tier_ep_count count) {
  ep_type *type = NULL;
  EP_TRY(check_query(status, handle, &count, &type));
  if (count < 0) return EP_FAIL(COUNT, "the count is %lld", count);
  __int128 bytes = convert(type, count, ELEMENTS);
  if (bytes > INT64_MAX) return EP_FAIL(COUNT, "%lld elements have more bytes than a status can count", count);
  status->private_bytes = (int64_t)bytes;
  return TIER_EP_SUCCESS;
}

int tier_ep_status_set_elements(tier_ep_status *status, tier_ep_datatype type, int count) {
  EP_RETURN(NULL, set_elements(status, type, count));
}

int tier_ep_status_set_elements_x(tier_ep_status *status, tier_ep_datatype type, tier_ep_count count) {
  EP_RETURN(NULL, set_elements(status, type, count));
}
