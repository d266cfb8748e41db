/* Creates and merges intercommunicators. An address names its process, so the groups may lie in any processes, shared
 * ones too, and may come from different calls of tier_ep_comm_create_endpoints(). */
#include <string.h>

#include "endpoints/collectives/internal.h"
#include "endpoints/communicators/meeting.h"
#include "endpoints/engine/endpoint.h"
#include "endpoints/messages/arguments.h"
#include "endpoints/network/link.h"

static int swap_leaders(const ep_meeting *meeting, ep_buffer out, ep_buffer in) {
  ep_transfer send, receive;
  ep_prepare_send(&send, meeting->peer, meeting->other_leader, out);
  ep_prepare_receive(&receive, meeting->peer, meeting->other_leader, in);
  return ep_exchange(&send, &receive, NULL);
}

int ep_meeting_swap(const ep_meeting *meeting, ep_buffer out, ep_buffer in) {
  if (meeting->peer) EP_TRY(swap_leaders(meeting, out, in));
  return ep_broadcast(meeting->local, in, meeting->leader);
}

/* What a leader says first. */
typedef struct {
  uint64_t context;
  int32_t size;
  int32_t process; /* the leader's, which its list of members calls EP_HERE */
  int32_t code;    /* to its own group: whether it could reach the other leader */
  int32_t unused;
} greeting;

static int greet(ep_meeting *meeting, tier_ep_comm peer_comm, int remote_leader, int tag, greeting *theirs) {
  EP_TRY(ep_comm_find(peer_comm, &meeting->peer));
  if (remote_leader == TIER_EP_PROC_NULL) return EP_FAIL(RANK, "the remote leader is PROC_NULL");
  EP_TRY(ep_check_partner(meeting->peer, remote_leader, tag, false, &meeting->other_leader));
  if (ep_members_rank(meeting->local->local, meeting->peer->peers->at[remote_leader]) != TIER_EP_UNDEFINED)
    return EP_FAIL(RANK, "the remote leader, rank %d of the peer communicator, is in the local group", remote_leader);
  meeting->other_leader.context = EP_LEADERS_CONTEXT;
  greeting ours = {.context = ep_fresh_context(), .size = meeting->local->local->size, .process = ep_own_process()};
  EP_TRY(swap_leaders(meeting, ep_bytes(&ours, sizeof ours), ep_bytes(theirs, sizeof *theirs)));
  theirs->context = ep_mix_context(ours.context ^ theirs->context, 0);
  return TIER_EP_SUCCESS;
}

static ep_buffer list_of(const ep_members *members) {
  return ep_bytes(members->at, members->size * (int64_t)sizeof(ep_address));
}

static int learn_members(const ep_meeting *meeting, const greeting *theirs, ep_members *remote) {
  const ep_comm *comm = meeting->local;
  EP_TRY(ep_meeting_swap(meeting, list_of(comm->local), list_of(remote)));
  int own_process = ep_own_process();
  for (ep_address *address = remote->at; address < remote->at + remote->size; address++) {
    if (address->process == EP_HERE) address->process = theirs->process;
    if (address->process == own_process) address->process = EP_HERE;
    if (!ep_run_has(comm->endpoint->run, *address)) comm->endpoint->run->has_outsiders = true;
  }
  return TIER_EP_SUCCESS;
}

static int create(ep_meeting *meeting, tier_ep_comm peer_comm, int remote_leader, int tag, ep_comm **inter) {
  ep_comm *comm = meeting->local;
  bool leads = comm->rank == meeting->leader;
  greeting theirs = {0};
  if (leads) theirs.code = greet(meeting, peer_comm, remote_leader, tag, &theirs);
  EP_TRY(ep_broadcast(comm, ep_bytes(&theirs, sizeof theirs), meeting->leader));
  if (theirs.code != TIER_EP_SUCCESS && !leads)
    ep_set_cause("the leader, rank %d, could not reach the remote leader", meeting->leader);
  EP_TRY(theirs.code);
  ep_members *remote = ep_members_new(theirs.size);
  int code = remote ? learn_members(meeting, &theirs, remote) : EP_NO_MEMORY;
  if (code == TIER_EP_SUCCESS) code = ep_comm_new(comm, theirs.context, comm->local, comm->rank, remote, inter);
  ep_members_drop(remote);
  EP_TRY(code);
  code = ep_connect_processes(meeting, *inter);
  if (code != TIER_EP_SUCCESS) ep_comm_delete(*inter);
  return code;
}

int tier_ep_intercomm_create(tier_ep_comm local_comm, int local_leader, tier_ep_comm peer_comm, int remote_leader,
                             int tag, tier_ep_comm *intercomm) {
  EP_COMM(self, local_comm);
  ep_comm *inter = NULL;
  EP_CHECK(self, ep_check_inter(self, false));
  EP_CHECK(self, EP_GIVEN(intercomm));
  if (local_leader < 0 || local_leader >= self->local->size)
    EP_RETURN(self, EP_FAIL(RANK, "the local leader %d is not in 0 to %d", local_leader, self->local->size - 1));
  EP_CHECK(self, create(&(ep_meeting){.local = self, .leader = local_leader}, peer_comm, remote_leader, tag, &inter));
  *intercomm = inter->handle;
  return TIER_EP_SUCCESS;
}

int tier_ep_intercomm_merge(tier_ep_comm intercomm, int high, tier_ep_comm *intracomm) {
  EP_COMM(self, intercomm);
  EP_CHECK(self, ep_check_inter(self, true));
  EP_CHECK(self, EP_GIVEN(intracomm));
  /* Rank 0 speaks for its group, so even a group that disagrees gets one order. */
  int highs[2] = {high != 0, 0};
  ep_draft draft;
  ep_plan *plan = ep_plan_begin(&draft, self);
  ep_plan_swap(plan, ep_bytes(&highs[0], sizeof(int)), ep_bytes(&highs[1], sizeof(int)));
  ep_plan_broadcast(plan, ep_bytes(&highs[0], sizeof(int)), 0);
  EP_CHECK(self, ep_plan_run(plan));
  bool ours_first = highs[0] != highs[1] ? !highs[0] : ep_compare_addresses(self->local->at, self->peers->at) < 0;
  const ep_members *first = ours_first ? self->local : self->peers, *second = ours_first ? self->peers : self->local;
  ep_members *all = ep_members_new(first->size + second->size);
  if (!all) EP_RETURN(self, EP_NO_MEMORY);
  memcpy(all->at, first->at, (size_t)list_of(first).size);
  memcpy(all->at + first->size, second->at, (size_t)list_of(second).size);
  ep_comm *merged = NULL;
  int code = ep_comm_new(self, ep_child_context(self), all, self->rank + (ours_first ? 0 : first->size), NULL, &merged);
  ep_members_drop(all);
  EP_CHECK(self, code);
  *intracomm = merged->handle;
  return TIER_EP_SUCCESS;
}
