/* The hints and attributes of communicators. */
#include <limits.h>

#include "endpoints/info.h"
#include "endpoints/network/link.h"
#include "endpoints/rank.h"

int ep_comm_take_hints(ep_comm *comm, tier_ep_info info) {
  bool shared = ep_comm_is_shared(comm);
  EP_TRY(ep_info_flag(info, EP_SHARED_KEY, &shared));
  ep_comm_set_shared(comm, shared);
  return TIER_EP_SUCCESS;
}

int tier_ep_comm_set_info(tier_ep_comm comm, tier_ep_info info) {
  EP_COMM(found, comm);
  EP_RETURN(found, ep_comm_take_hints(found, info));
}

int tier_ep_comm_get_info(tier_ep_comm comm, tier_ep_info *info) {
  EP_COMM(found, comm);
  EP_CHECK(found, EP_GIVEN(info));
  EP_TRY(tier_ep_info_create(info));
  int error = tier_ep_info_set(*info, EP_SHARED_KEY, ep_comm_is_shared(found) ? "true" : "false");
  if (error) tier_ep_info_free(info);
  return error;
}

/* The value of a predefined attribute is the address of an int. NULL where it is not set. */
static const int *predefined_value(int keyval) {
  static const int constants[] = {[TIER_EP_TAG_UB] = INT_MAX,
                                  [TIER_EP_HOST] = TIER_EP_PROC_NULL,
                                  [TIER_EP_IO] = TIER_EP_ANY_SOURCE,
                                  [TIER_EP_WTIME_IS_GLOBAL] = false};
  const ep_rank *rank = ep_current_rank();
  if (keyval == TIER_EP_APPNUM) return &ep_mpi_facts.application;
  if (keyval == TIER_EP_LASTUSEDCODE) return &rank->last_class;
  if (keyval == TIER_EP_UNIVERSE_SIZE) return rank->world ? &rank->world->local->size : NULL;
  return &constants[keyval];
}

int tier_ep_comm_get_attr(tier_ep_comm comm, int keyval, void *value_address, int *flag) {
  EP_COMM(found, comm);
  if (!ep_is_predefined_keyval(keyval))
    EP_RETURN(found, ep_attribute_get(EP_ON_COMM, &found->attributes, keyval, value_address, flag));
  EP_CHECK(found, EP_GIVEN(value_address));
  EP_CHECK(found, EP_GIVEN(flag));
  const int *value = predefined_value(keyval);
  *flag = value != NULL;
  if (value) *(const int **)value_address = value;
  return TIER_EP_SUCCESS;
}

int tier_ep_comm_set_attr(tier_ep_comm comm, int keyval, void *value) {
  EP_COMM(found, comm);
  EP_RETURN(found, ep_attribute_set(EP_ON_COMM, found->handle, &found->attributes, keyval, value));
}

int tier_ep_comm_delete_attr(tier_ep_comm comm, int keyval) {
  EP_COMM(found, comm);
  EP_RETURN(found, ep_attribute_delete(EP_ON_COMM, found->handle, &found->attributes, keyval));
}
