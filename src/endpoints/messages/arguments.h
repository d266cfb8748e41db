/* The checks that sends, receives and probes share. */
#ifndef TIERFOLD_ENDPOINTS_MESSAGES_ARGUMENTS_H
#define TIERFOLD_ENDPOINTS_MESSAGES_ARGUMENTS_H

#include "endpoints/engine/transfer.h"

/* The two sides of a call, once checked. */
typedef struct {
  ep_partner partner;
  ep_buffer buffer;
} ep_side;

static inline int ep_check_buffer(const void *base, int count, tier_ep_datatype handle, ep_buffer *buffer) {
  ep_type *type = NULL;
  EP_TRY(ep_check_items(base, count, handle, &type));
  *buffer = ep_items(base, count, type);
  return TIER_EP_SUCCESS;
}

static inline int ep_check_partner(const ep_comm *comm, int rank, int tag, bool receives, ep_partner *partner) {
  bool special = rank == TIER_EP_PROC_NULL || (receives && rank == TIER_EP_ANY_SOURCE);
  if ((rank < 0 || rank >= comm->peers->size) && !special)
    return EP_FAIL(RANK, "the %s rank %d is not in 0 to %d", receives ? "source" : "destination", rank,
                   comm->peers->size - 1);
  if (tag < 0 && !(receives && tag == TIER_EP_ANY_TAG)) return EP_FAIL(TAG, "the tag %d is negative", tag);
  *partner = (ep_partner){EP_USER_CONTEXT, rank, tag};
  return TIER_EP_SUCCESS;
}

static inline int ep_check_side(const ep_comm *comm, const void *base, int count, tier_ep_datatype type, int rank,
                                int tag, bool receives, ep_side *side) {
  EP_TRY(ep_check_partner(comm, rank, tag, receives, &side->partner));
  return ep_check_buffer(base, count, type, &side->buffer);
}

#endif
