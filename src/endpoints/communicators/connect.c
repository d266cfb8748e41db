/* Links the processes of two groups, where the MPI communicators that their endpoints came from do not already.
 *
 * One endpoint of each process makes the link, in a blocking call of MPI that may stop its process's traffic. So its
 * neighbours must have nothing left to forward, and no process may be in two such calls' way at once. */
#include <stdlib.h>
#include <unistd.h>

#include "endpoints/collectives/folds.h"
#include "endpoints/collectives/internal.h"
#include "endpoints/communicators/meeting.h"
#include "endpoints/engine/lock.h"
#include "endpoints/network/link.h"

enum { LONGEST_BACKOFF_US = 2000 };
enum { LACKS_LINK = 1, LACKS_THREADS = 2 };

static ep_lock connecting;

/* Adds the flags of all ranks of both groups to *flags. */
static int any(const ep_meeting *meeting, int *flags) {
  int ours = 0, theirs = 0;
  ep_type *type = NULL;
  ep_draft draft;
  ep_plan *plan = ep_plan_begin(&draft, meeting->local);
  EP_TRY(ep_type_find(TIER_EP_INT, &type));
  EP_TRY(ep_combiner_bind(TIER_EP_BOR, TIER_EP_INT, type, &plan->combiner));
  ep_plan_allreduce(plan, flags, &ours, 1);
  EP_TRY(ep_plan_run(plan));
  EP_TRY(ep_meeting_swap(meeting, ep_bytes(&ours, sizeof ours), ep_bytes(&theirs, sizeof theirs)));
  *flags = ours | theirs;
  return TIER_EP_SUCCESS;
}

static int process_of(ep_address address) { return address.process == EP_HERE ? ep_own_process() : address.process; }

int ep_compare_addresses(const void *left, const void *right) {
  const ep_address *a = left, *b = right;
  return a->process != b->process ? process_of(*a) - process_of(*b) : a->endpoint - b->endpoint;
}

/* The members of both groups. */
static ep_members *sorted_members(const ep_comm *inter) {
  int local = inter->local->size;
  ep_members *all = ep_members_new(local + inter->peers->size);
  ep_must(all ? NULL : "out of memory");
  for (int i = 0; i < all->size; i++) all->at[i] = i < local ? inter->local->at[i] : inter->peers->at[i - local];
  qsort(all->at, (size_t)all->size, sizeof(ep_address), ep_compare_addresses);
  return all;
}

static ep_members *members_here(const ep_members *all) {
  ep_members *here = ep_members_new(all->size);
  ep_must(here ? NULL : "out of memory");
  here->size = 0;
  for (int i = 0; i < all->size; i++)
    if (all->at[i].process == EP_HERE) here->at[here->size++] = all->at[i];
  return here;
}

static int link_processes(const ep_members *all, uint64_t id) {
  int *processes = ep_must_allocate((size_t)all->size * sizeof *processes), count = 0;
  for (int i = 0; i < all->size; i++)
    if (i == 0 || all->at[i].process != all->at[i - 1].process) processes[count++] = process_of(all->at[i]);
  int code = ep_network_link(NULL, count, processes, id);
  free(processes);
  return code;
}

/* Returns when each process's delegate holds `connecting`. */
static int take_turn(const ep_meeting *meeting, bool delegate, uint64_t seed) {
  for (uint64_t attempt = 0;; attempt++) {
    bool holds = delegate && ep_try_lock(&connecting);
    int busy = delegate && !holds, code = any(meeting, &busy);
    if (code == TIER_EP_SUCCESS && !busy) return code;
    if (holds) ep_release(&connecting);
    EP_TRY(code);
    usleep((useconds_t)(ep_mix_context(seed, attempt) % LONGEST_BACKOFF_US));
  }
}

static int connect_as(const ep_meeting *meeting, ep_comm *neighbours, const ep_members *all) {
  bool delegate = neighbours->rank == 0;
  EP_TRY(take_turn(meeting, delegate, neighbours->context));
  int code = ep_barrier(neighbours);
  if (delegate && code == TIER_EP_SUCCESS) code = link_processes(all, neighbours->context);
  if (delegate) ep_release(&connecting);
  EP_TRY(ep_broadcast(neighbours, ep_bytes(&code, sizeof code), 0));
  return code == TIER_EP_SUCCESS || delegate ? code
                                             : EP_FAIL(OTHER, "MPI could not connect the processes of the two groups");
}

int ep_connect_processes(const ep_meeting *meeting, ep_comm *inter) {
  if (inter->all_here) return TIER_EP_SUCCESS;
  int lacking = (ep_network_reaches(inter->peers) ? 0 : LACKS_LINK) | (ep_may_call_mpi() ? 0 : LACKS_THREADS);
  EP_TRY(any(meeting, &lacking));
  if (lacking & LACKS_THREADS)
    return EP_FAIL(OTHER, "the groups lie in several processes, and one has endpoints in more threads than its MPI "
                          "allows: ask for MPI_THREAD_SERIALIZED with MPI_Init_thread");
  if (!lacking) return TIER_EP_SUCCESS;
  ep_members *all = sorted_members(inter), *here = members_here(all);
  ep_comm *neighbours = NULL;
  int code = ep_comm_new(inter, ep_child_context(inter), here, ep_members_rank(here, ep_own_address(inter)), NULL,
                         &neighbours);
  if (code == TIER_EP_SUCCESS) {
    code = connect_as(meeting, neighbours, all);
    ep_comm_delete(neighbours);
  }
  ep_members_drop(here);
  ep_members_drop(all);
  return code;
}
