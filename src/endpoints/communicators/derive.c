/* Communicators that are made from another: duplicates, splits, and those of a group. */
#include <stdlib.h>
#include <string.h>

#include "endpoints/collectives/internal.h"
#include "endpoints/group.h"
#include "endpoints/info.h"
#include "endpoints/messages/request.h"

static int hand_over(ep_comm *child, tier_ep_comm *newcomm) {
  *newcomm = child ? child->handle : TIER_EP_COMM_NULL;
  return TIER_EP_SUCCESS;
}

static int copy_grid(const ep_comm *from, ep_comm *to) {
  if (!from->grid) return TIER_EP_SUCCESS;
  size_t bytes = sizeof(ep_grid) + 2 * (size_t)from->grid->ndims * sizeof(int);
  to->grid = malloc(bytes);
  if (!to->grid) return EP_NO_MEMORY;
  memcpy(to->grid, from->grid, bytes);
  return TIER_EP_SUCCESS;
}

/* It sends nothing. A message that is early for its communicator waits like any unexpected one. */
static int duplicate(ep_comm *comm, tier_ep_comm *newcomm) {
  ep_comm *child = NULL;
  EP_TRY(EP_GIVEN(newcomm));
  *newcomm = TIER_EP_COMM_NULL;
  EP_TRY(ep_comm_new(comm, ep_child_context(comm), comm->local, comm->rank, ep_is_inter(comm) ? comm->peers : NULL,
                     &child));
  int code = copy_grid(comm, child);
  if (code == TIER_EP_SUCCESS) code = ep_attributes_copy(comm->handle, &comm->attributes, &child->attributes);
  if (code == TIER_EP_SUCCESS) return hand_over(child, newcomm);
  (void)ep_attributes_clear(child->handle, &child->attributes);
  ep_comm_delete(child);
  return code;
}

int tier_ep_comm_dup(tier_ep_comm comm, tier_ep_comm *newcomm) {
  EP_COMM(self, comm);
  EP_RETURN(self, duplicate(self, newcomm));
}

int tier_ep_comm_dup_with_info(tier_ep_comm comm, tier_ep_info info, tier_ep_comm *newcomm) {
  EP_COMM(self, comm);
  EP_CHECK(self, ep_comm_take_hints(self, info));
  EP_RETURN(self, duplicate(self, newcomm));
}

int tier_ep_comm_idup(tier_ep_comm comm, tier_ep_comm *newcomm, tier_ep_request *request) {
  EP_COMM(self, comm);
  ep_request *made = NULL;
  EP_CHECK(self, EP_GIVEN(request));
  EP_CHECK(self, ep_request_new(self, EP_COLLECTIVE, (ep_side){0}, &made));
  ep_request_start_empty(made);
  int code = duplicate(self, newcomm);
  if (code == TIER_EP_SUCCESS)
    *request = made->handle;
  else
    ep_request_delete(made);
  EP_RETURN(self, code);
}

typedef struct {
  int64_t colour;
  int32_t key, rank;
} choice;

static int by_key(const void *left, const void *right) {
  const choice *a = left, *b = right;
  return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->rank - b->rank;
}

/* Those of `group` who chose `colour`, in their new order. It reorders `choices`. */
static ep_members *select_members(const ep_members *group, choice *choices, int64_t colour) {
  int count = 0;
  for (int i = 0; i < group->size; i++)
    if (choices[i].colour == colour) choices[count++] = choices[i];
  qsort(choices, (size_t)count, sizeof *choices, by_key);
  ep_members *members = ep_members_new(count);
  for (int i = 0; members && i < count; i++) members->at[i] = group->at[choices[i].rank];
  return members;
}

/* `choices` are the local group's, and then the remote group's. */
static int make_part(ep_comm *comm, uint64_t context, choice *choices, int64_t colour, ep_comm **child) {
  bool inter = ep_is_inter(comm);
  ep_members *local = select_members(comm->local, choices, colour);
  ep_members *remote = inter ? select_members(comm->peers, choices + comm->local->size, colour) : NULL;
  int code = !local || (inter && !remote) ? EP_NO_MEMORY : TIER_EP_SUCCESS;
  if (code == TIER_EP_SUCCESS && (!inter || remote->size > 0))
    code = ep_comm_new(comm, context, local, ep_members_rank(local, ep_own_address(comm)), remote, child);
  ep_members_drop(local);
  ep_members_drop(remote);
  return code;
}

/* The parts can share a context, because they share no endpoint. */
int ep_comm_split(ep_comm *comm, int64_t colour, int key, ep_comm **child) {
  uint64_t context = ep_child_context(comm);
  int64_t local = comm->local->size, remote = ep_is_inter(comm) ? comm->peers->size : 0, each = sizeof(choice);
  choice *choices = malloc((size_t)((local + remote) * each));
  if (!choices) return EP_NO_MEMORY;
  choices[comm->rank] = (choice){colour, key, comm->rank};
  ep_draft draft;
  ep_plan *plan = ep_plan_begin(&draft, comm);
  ep_plan_allgather_in_place(plan, &(ep_blocks){.base = (char *)choices, .each = each});
  ep_plan_fence(plan);
  if (remote) ep_plan_swap(plan, ep_bytes(choices, local * each), ep_bytes(choices + local, remote * each));
  int code = ep_plan_run(plan);
  *child = NULL;
  if (code == TIER_EP_SUCCESS && colour >= 0) code = make_part(comm, context, choices, colour, child);
  free(choices);
  return code;
}

static int split(ep_comm *comm, int64_t colour, int key, tier_ep_comm *newcomm) {
  ep_comm *child = NULL;
  EP_TRY(EP_GIVEN(newcomm));
  EP_TRY(ep_comm_split(comm, colour, key, &child));
  return hand_over(child, newcomm);
}

int tier_ep_comm_split(tier_ep_comm comm, int color, int key, tier_ep_comm *newcomm) {
  EP_COMM(self, comm);
  if (color < 0 && color != TIER_EP_UNDEFINED) EP_RETURN(self, EP_FAIL(ARG, "the color %d is negative", color));
  EP_RETURN(self, split(self, color, key, newcomm));
}

int tier_ep_comm_split_type(tier_ep_comm comm, int split_type, int key, tier_ep_info info, tier_ep_comm *newcomm) {
  EP_COMM(self, comm);
  EP_CHECK(self, ep_info_check(info));
  if (split_type != TIER_EP_COMM_TYPE_SHARED && split_type != TIER_EP_UNDEFINED)
    EP_RETURN(self, EP_FAIL(ARG, "%d is not a split type", split_type));
  EP_RETURN(self, split(self, split_type == TIER_EP_UNDEFINED ? -1 : ep_host_number(), key, newcomm));
}

/* Checks that a group is part of the communicator's own, and mixes its ranks there into *digest. */
static int check_subgroup(const ep_comm *comm, tier_ep_group group, ep_members **members, uint64_t *digest) {
  EP_TRY(ep_group_members(group, members));
  int *ranks = NULL, code = TIER_EP_SUCCESS;
  EP_TRY(ep_members_translate(*members, comm->local, &ranks));
  for (int i = 0; code == TIER_EP_SUCCESS && i < (*members)->size; i++) {
    if (ranks[i] == TIER_EP_UNDEFINED) code = EP_FAIL(GROUP, "rank %d of the group is not in the communicator", i);
    *digest = ep_mix_context(*digest, (uint64_t)ranks[i]);
  }
  free(ranks);
  return code;
}

int tier_ep_comm_create(tier_ep_comm comm, tier_ep_group group, tier_ep_comm *newcomm) {
  EP_COMM(self, comm);
  ep_members *members = NULL;
  ep_comm *child = NULL;
  uint64_t unused = 0;
  EP_CHECK(self, EP_GIVEN(newcomm));
  EP_CHECK(self, check_subgroup(self, group, &members, &unused));
  int rank = ep_members_rank(members, ep_own_address(self));
  if (ep_is_inter(self)) EP_RETURN(self, split(self, rank == TIER_EP_UNDEFINED ? -1 : 0, rank, newcomm));
  uint64_t context = ep_child_context(self);
  if (rank != TIER_EP_UNDEFINED) EP_CHECK(self, ep_comm_new(self, context, members, rank, NULL, &child));
  return hand_over(child, newcomm);
}

/* The ranks outside the group do not count this child, so it starts with a context that its group and tag determine,
 * and uses that to agree on one of its own. */
int tier_ep_comm_create_group(tier_ep_comm comm, tier_ep_group group, int tag, tier_ep_comm *newcomm) {
  EP_COMM(self, comm);
  ep_members *members = NULL;
  ep_comm *child = NULL;
  uint64_t meeting = ep_mix_context(~self->context, (uint64_t)tag), context = ep_fresh_context();
  EP_CHECK(self, ep_check_inter(self, false));
  EP_CHECK(self, EP_GIVEN(newcomm));
  if (tag < 0) EP_RETURN(self, EP_FAIL(TAG, "the tag %d is negative", tag));
  EP_CHECK(self, check_subgroup(self, group, &members, &meeting));
  int rank = ep_members_rank(members, ep_own_address(self));
  if (rank == TIER_EP_UNDEFINED) return hand_over(NULL, newcomm);
  EP_CHECK(self, ep_comm_new(self, meeting, members, rank, NULL, &child));
  int code = ep_broadcast(child, ep_bytes(&context, sizeof context), 0);
  child->context = context;
  if (code == TIER_EP_SUCCESS) return hand_over(child, newcomm);
  ep_comm_delete(child);
  EP_RETURN(self, code);
}
