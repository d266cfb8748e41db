/* The life of a communicator, and the questions that it can answer alone. */
#include "endpoints/comm.h"

#include <stdlib.h>

#include "core/splitmix.h"
#include "endpoints/collectives/internal.h"
#include "endpoints/engine/endpoint.h"
#include "endpoints/messages/buffered.h"
#include "endpoints/network/link.h"
#include "endpoints/rank.h"

__attribute__((cold, noinline)) static int find_failure(tier_ep_comm handle, const ep_comm *comm) {
  if (comm)
    return EP_FAIL(
        OTHER, "MPI provides less than MPI_THREAD_SERIALIZED, so only the thread that made this endpoint may use it");
  if (handle == TIER_EP_COMM_WORLD || handle == TIER_EP_COMM_SELF)
    return EP_FAIL(COMM, "this thread has no world communicator: the rank has not been initialised, or the thread is "
                         "not attached to it");
  return EP_FAIL(COMM, handle ? "the communicator has been freed, or is no communicator" : "the communicator is null");
}

int ep_comm_find(tier_ep_comm handle, ep_comm **found) {
  ep_comm *comm = handle == TIER_EP_COMM_WORLD  ? ep_current_rank()->world
                  : handle == TIER_EP_COMM_SELF ? ep_current_rank()->self
                                                : ep_handle_object(EP_COMM, handle);
  if (!comm || (!comm->all_here && !ep_may_drive(comm->endpoint))) return find_failure(handle, comm);
  *found = comm;
  return TIER_EP_SUCCESS;
}

uint64_t ep_mix_context(uint64_t context, uint64_t salt) {
  return tier_splitmix(context + (salt + 1) * TIER_SPLITMIX_STEP) / EP_CONTEXTS * EP_CONTEXTS;
}

uint64_t ep_fresh_context(void) {
  static _Atomic uint64_t made;
  return ep_mix_context(ep_mix_context(0, (uint64_t)ep_own_process()), made++);
}

int64_t ep_host_number(void) {
  char name[TIER_EP_MAX_PROCESSOR_NAME];
  int length = 0;
  uint64_t hash = 0;
  tier_ep_get_processor_name(name, &length);
  for (int i = 0; i < length; i++) hash = ep_mix_context(hash, (unsigned char)name[i]);
  return (int64_t)(hash >> 1);
}

/* A butterfly has every rank send in every round. Threads that share a core, or their process's way out, would take
 * turns. */
static bool suits_butterfly(ep_members *members) {
  ep_spread spread = ep_members_spread(members);
  return spread == EP_ALL_HERE ? members->size <= ep_cores() : spread == EP_NEIGHBOURS_APART;
}

static int create(ep_endpoint *endpoint, uint64_t context, ep_members *local, int rank, ep_members *peers,
                  ep_comm **made) {
  ep_comm *comm = malloc(sizeof *comm);
  tier_ep_comm handle = comm ? ep_handle_new(EP_COMM, comm) : NULL;
  if (!handle) {
    free(comm);
    return EP_NO_MEMORY;
  }
  *comm = (ep_comm){.endpoint = endpoint,
                    .context = context,
                    .rank = rank,
                    .local = ep_members_keep(local),
                    .peers = ep_members_keep(peers),
                    .all_here = ep_members_spread(local) == EP_ALL_HERE && ep_members_spread(peers) == EP_ALL_HERE,
                    .butterfly = suits_butterfly(local),
                    .references = 1,
                    .handle = handle,
                    .slot = handle};
  endpoint->communicators++;
  *made = comm;
  return TIER_EP_SUCCESS;
}

int ep_comm_first(ep_endpoint *endpoint, uint64_t context, ep_members *members, int rank, ep_comm **comm) {
  return create(endpoint, context, members, rank, members, comm);
}

int ep_comm_new(const ep_comm *parent, uint64_t context, ep_members *local, int rank, ep_members *remote,
                ep_comm **comm) {
  EP_TRY(create(parent->endpoint, context, local, rank, remote ? remote : local, comm));
  (*comm)->errhandler = ep_errhandler_of(parent);
  return TIER_EP_SUCCESS;
}

void ep_comm_drop(ep_comm *comm) {
  if (--comm->references > 0) return;
  ep_endpoint *endpoint = comm->endpoint;
  ep_members_drop(comm->local);
  ep_members_drop(comm->peers);
  ep_errhandler_drop(comm->errhandler);
  free(comm->grid);
  free(comm);
  if (--endpoint->communicators == 0) ep_endpoint_close(endpoint);
}

void ep_comm_delete(ep_comm *comm) {
  ep_handle_delete(comm->slot);
  ep_comm_drop(comm);
}

int tier_ep_comm_free(tier_ep_comm *comm) {
  EP_CHECK(NULL, EP_GIVEN(comm));
  EP_COMM(self, *comm);
  if (*comm != self->slot) EP_RETURN(self, EP_FAIL(COMM, "a predefined communicator cannot be freed"));
  EP_CHECK(self, ep_attributes_clear(self->handle, &self->attributes));
  if (self->world_of) ep_rank_free(self->world_of);
  ep_comm_delete(self);
  *comm = TIER_EP_COMM_NULL;
  return TIER_EP_SUCCESS;
}

int ep_comm_retire(ep_comm *world) {
  EP_TRY(ep_flush_buffered());
  EP_TRY(ep_barrier(world));
  ep_endpoint_retire(world->endpoint);
  return TIER_EP_SUCCESS;
}

bool ep_comm_is_shared(const ep_comm *comm) { return comm->endpoint->shared; }
void ep_comm_set_shared(ep_comm *comm, bool shared) { comm->endpoint->shared = shared; }

int tier_ep_comm_rank(tier_ep_comm comm, int *rank) {
  EP_COMM(self, comm);
  EP_CHECK(self, EP_GIVEN(rank));
  *rank = self->rank;
  return TIER_EP_SUCCESS;
}

int tier_ep_comm_size(tier_ep_comm comm, int *size) {
  EP_COMM(self, comm);
  EP_CHECK(self, EP_GIVEN(size));
  *size = self->local->size;
  return TIER_EP_SUCCESS;
}

int tier_ep_comm_test_inter(tier_ep_comm comm, int *flag) {
  EP_COMM(self, comm);
  EP_CHECK(self, EP_GIVEN(flag));
  *flag = ep_is_inter(self);
  return TIER_EP_SUCCESS;
}

int tier_ep_comm_remote_size(tier_ep_comm comm, int *size) {
  EP_COMM(self, comm);
  EP_CHECK(self, ep_check_inter(self, true));
  EP_CHECK(self, EP_GIVEN(size));
  *size = self->peers->size;
  return TIER_EP_SUCCESS;
}

int tier_ep_comm_compare(tier_ep_comm comm1, tier_ep_comm comm2, int *result) {
  EP_COMM(first, comm1);
  EP_COMM(second, comm2);
  EP_CHECK(first, EP_GIVEN(result));
  int local = TIER_EP_UNEQUAL, peers = TIER_EP_UNEQUAL;
  EP_CHECK(first, ep_members_compare(first->local, second->local, &local));
  EP_CHECK(first, ep_members_compare(first->peers, second->peers, &peers));
  int worse = local > peers ? local : peers;
  *result = worse == TIER_EP_IDENT && first->context != second->context ? TIER_EP_CONGRUENT : worse;
  return TIER_EP_SUCCESS;
}
