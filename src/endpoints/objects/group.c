/* The handles of groups, and what users ask about them. */
#include "endpoints/group.h"

#include <stdlib.h>

#include "endpoints/comm.h"
#include "endpoints/handle.h"

/* Up to this many ranks are translated by searching for each, which saves building a table of the whole group. */
enum { FEW_RANKS = 8 };

static ep_members nobody = {.references = 1};
static const ep_group empty = {.members = &nobody};

int ep_group_find(tier_ep_group handle, const ep_group **group) {
  *group = handle == TIER_EP_GROUP_EMPTY ? &empty : ep_handle_object(EP_GROUP, handle);
  if (*group) return TIER_EP_SUCCESS;
  if (!handle) return EP_FAIL(GROUP, "the group is the null handle");
  return EP_FAIL(GROUP, "%p is not a group, or has been freed", (void *)handle);
}

int ep_group_members(tier_ep_group group, ep_members **members) {
  const ep_group *found = NULL;
  EP_TRY(ep_group_find(group, &found));
  *members = found->members;
  return TIER_EP_SUCCESS;
}

int ep_group_new(ep_members *members, ep_address owner, tier_ep_group *handle) {
  if (!members->size) {
    ep_members_drop(members);
    *handle = TIER_EP_GROUP_EMPTY;
    return TIER_EP_SUCCESS;
  }
  ep_group *group = malloc(sizeof *group);
  if (group) *group = (ep_group){members, owner};
  *handle = group ? ep_handle_new(EP_GROUP, group) : NULL;
  if (*handle) return TIER_EP_SUCCESS;
  free(group);
  ep_members_drop(members);
  return EP_NO_MEMORY;
}

int tier_ep_comm_group(tier_ep_comm comm, tier_ep_group *group) {
  EP_COMM(found, comm);
  EP_CHECK(found, EP_GIVEN(group));
  EP_RETURN(found, ep_group_new(ep_members_keep(found->local), ep_own_address(found), group));
}

int tier_ep_comm_remote_group(tier_ep_comm comm, tier_ep_group *group) {
  EP_COMM(found, comm);
  EP_CHECK(found, ep_check_inter(found, true));
  EP_CHECK(found, EP_GIVEN(group));
  EP_RETURN(found, ep_group_new(ep_members_keep(found->peers), ep_own_address(found), group));
}

/* The empty group may be freed too, as the constructors give it out. */
int tier_ep_group_free(tier_ep_group *group) {
  const ep_group *found = NULL;
  EP_CHECK(NULL, EP_GIVEN(group));
  EP_CHECK(NULL, ep_group_find(*group, &found));
  if (found != &empty) {
    ep_handle_delete(*group);
    ep_members_drop(found->members);
    free((void *)found);
  }
  *group = TIER_EP_GROUP_NULL;
  return TIER_EP_SUCCESS;
}

int tier_ep_group_size(tier_ep_group group, int *size) {
  ep_members *members = NULL;
  EP_CHECK(NULL, ep_group_members(group, &members));
  EP_CHECK(NULL, EP_GIVEN(size));
  *size = members->size;
  return TIER_EP_SUCCESS;
}

int tier_ep_group_rank(tier_ep_group group, int *rank) {
  const ep_group *found = NULL;
  EP_CHECK(NULL, ep_group_find(group, &found));
  EP_CHECK(NULL, EP_GIVEN(rank));
  *rank = ep_members_rank(found->members, found->owner);
  return TIER_EP_SUCCESS;
}

int tier_ep_group_compare(tier_ep_group group1, tier_ep_group group2, int *result) {
  ep_members *first = NULL, *second = NULL;
  EP_CHECK(NULL, ep_group_members(group1, &first));
  EP_CHECK(NULL, ep_group_members(group2, &second));
  EP_CHECK(NULL, EP_GIVEN(result));
  EP_RETURN(NULL, ep_members_compare(first, second, result));
}

static int translate(const ep_members *from, int count, const int *ranks1, const ep_members *to, int *ranks2) {
  if (count < 0) return EP_FAIL(ARG, "the number of ranks is %d", count);
  if (count) EP_TRY(EP_GIVEN(ranks1));
  if (count) EP_TRY(EP_GIVEN(ranks2));
  for (int i = 0; i < count; i++)
    if (ranks1[i] != TIER_EP_PROC_NULL) EP_TRY(ep_check_group_rank(from, ranks1[i]));
  int *table = NULL;
  if (count > FEW_RANKS) EP_TRY(ep_members_translate(from, to, &table));
  for (int i = 0; i < count; i++) {
    int rank = ranks1[i];
    ranks2[i] = rank == TIER_EP_PROC_NULL ? rank : table ? table[rank] : ep_members_rank(to, from->at[rank]);
  }
  free(table);
  return TIER_EP_SUCCESS;
}

int tier_ep_group_translate_ranks(tier_ep_group group1, int count, const int ranks1[], tier_ep_group group2,
                                  int ranks2[]) {
  ep_members *from = NULL, *to = NULL;
  EP_CHECK(NULL, ep_group_members(group1, &from));
  EP_CHECK(NULL, ep_group_members(group2, &to));
  EP_RETURN(NULL, translate(from, count, ranks1, to, ranks2));
}
