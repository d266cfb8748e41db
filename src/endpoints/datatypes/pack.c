/* Checks users' buffers, and packs and unpacks them. Packed data is the bytes of the elements with nothing added. */
#include "endpoints/comm.h"
#include "endpoints/datatypes/type.h"

int ep_check_odd_items(const void *base, int64_t count, const ep_type *type) {
  if (count < 0) return EP_FAIL(COUNT, "the count is %lld", (long long)count);
  if ((__int128)count * type->size > EP_MAX_BYTES)
    return EP_FAIL(COUNT, "%lld items of %lld bytes are more than 2^62 bytes", (long long)count, (long long)type->size);
  if (base == TIER_EP_IN_PLACE) return EP_FAIL(BUFFER, "this buffer cannot be IN_PLACE");
  if (!base && count && type->size && type->true_lb < EP_FIRST_ADDRESS) return EP_FAIL(BUFFER, "the buffer is NULL");
  return TIER_EP_SUCCESS;
}

/* Copies the items to the packed buffer, or from it, and moves *position past them. */
static int transfer(bool packing, const void *base, int count, tier_ep_datatype handle, const void *packed, int size,
                    int *position) {
  ep_type *type = NULL;
  EP_TRY(ep_check_items(base, count, handle, &type));
  EP_TRY(EP_GIVEN(position));
  if (size < 0) return EP_FAIL(COUNT, "the packed buffer has the size %d", size);
  if (*position < 0) return EP_FAIL(ARG, "the position is %d", *position);
  ep_buffer items = ep_items(base, count, type);
  if (!items.size) return TIER_EP_SUCCESS;
  if (!packed) return EP_FAIL(ARG, "the packed buffer is NULL");
  if (items.size > size - *position)
    return EP_FAIL(TRUNCATE, "%lld bytes from position %d on reach past the packed buffer of %d bytes",
                   (long long)items.size, *position, size);
  ep_buffer bytes = ep_bytes(ep_offset(packed, *position), items.size);
  ep_copy(packing ? bytes : items, packing ? items : bytes, 0, items.size);
  *position += (int)items.size;
  return TIER_EP_SUCCESS;
}

int tier_ep_pack(const void *inbuf, int incount, tier_ep_datatype type, void *outbuf, int outsize, int *position,
                 tier_ep_comm comm) {
  EP_COMM(found, comm);
  EP_RETURN(found, transfer(true, inbuf, incount, type, outbuf, outsize, position));
}

int tier_ep_unpack(const void *inbuf, int insize, int *position, void *outbuf, int outcount, tier_ep_datatype type,
                   tier_ep_comm comm) {
  EP_COMM(found, comm);
  EP_RETURN(found, transfer(false, outbuf, outcount, type, inbuf, insize, position));
}

int tier_ep_pack_size(int incount, tier_ep_datatype type, tier_ep_comm comm, int *size) {
  EP_COMM(found, comm);
  ep_type *item = NULL;
  if (incount < 0) EP_RETURN(found, EP_FAIL(COUNT, "the count is %d", incount));
  EP_CHECK(found, ep_type_held(type, &item));
  EP_CHECK(found, EP_GIVEN(size));
  *size = ep_int_or_undefined((__int128)incount * item->size);
  return TIER_EP_SUCCESS;
}
