/* What the rest of the library needs of group handles. */
#ifndef TIERFOLD_ENDPOINTS_GROUP_H
#define TIERFOLD_ENDPOINTS_GROUP_H

#include <tierfold/endpoints.h>

#include "endpoints/error.h"
#include "endpoints/members.h"

/* The members stay the group's. The empty group has a list of size 0. */
int ep_group_members(tier_ep_group group, ep_members **members);

typedef struct {
  ep_members *members;
  ep_address owner; /* the endpoint whose rank tier_ep_group_rank() gives */
} ep_group;

int ep_group_find(tier_ep_group handle, const ep_group **group);

/* Takes over a reference to `members`, also if it fails. No members make TIER_EP_GROUP_EMPTY. */
int ep_group_new(ep_members *members, ep_address owner, tier_ep_group *handle);

static inline int ep_check_group_rank(const ep_members *members, int64_t rank) {
  if (rank >= 0 && rank < members->size) return TIER_EP_SUCCESS;
  return EP_FAIL(RANK, "rank %lld is not in the group of %d", (long long)rank, members->size);
}

#endif
