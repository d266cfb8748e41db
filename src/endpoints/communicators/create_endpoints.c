/* Makes the first communicator of a set of endpoints. Its processes learn the same facts, so they all succeed or all
 * fail. */
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "endpoints/comm.h"
#include "endpoints/engine/endpoint.h"
#include "endpoints/info.h"
#include "endpoints/network/link.h"

/* What a process tells the others. */
typedef struct {
  uint64_t context; /* the first process's is used */
  int64_t host;
  uint64_t cores; /* a hash of those that it may use */
  int32_t process, first, count, thread_level;
  int32_t code;
  int32_t lacks_link;
} notice;

typedef struct {
  tier_ep_parent parent;
  tier_ep_comm of_endpoints; /* the parent under tierfold-mpicc, several of whose ranks may be in one process */
  tier_ep_mpi_facts facts;
  bool shared;
  cpu_set_t cores;
  ep_run *run; /* NULL with no endpoints here */
  notice own, *all;
  ep_members *members;
  int first_rank;
} creation;

static int open_own(creation *self, int count, tier_ep_info info, const tier_ep_comm *comms) {
  if (count < 0) return EP_FAIL(COUNT, "the number of endpoints, %d, is negative", count);
  if (count > TIER_EP_MAX_ENDPOINTS)
    return EP_FAIL(COUNT, "%d endpoints are too many: a process has at most %d", count, TIER_EP_MAX_ENDPOINTS);
  EP_TRY(ep_info_flag(info, EP_SHARED_KEY, &self->shared));
  if (count == 0) return TIER_EP_SUCCESS;
  EP_TRY(EP_GIVEN(comms));
  if (count > 1 && self->facts.thread_level < TIER_EP_THREAD_SERIALIZED)
    return EP_FAIL(OTHER,
                   "several endpoints in a process need MPI_THREAD_SERIALIZED, and MPI provides only %s: ask for it "
                   "with MPI_Init_thread",
                   self->facts.thread_level == TIER_EP_THREAD_SINGLE ? "MPI_THREAD_SINGLE" : "MPI_THREAD_FUNNELED");
  EP_TRY(ep_run_open(count, &self->run));
  self->own.first = self->run->first;
  self->own.count = count;
  return TIER_EP_SUCCESS;
}

/* Gives every process every notice, and fails if any has failed. */
static int agree(creation *self, int code) {
  self->own.code = code;
  if (self->parent.bridge)
    EP_TRY(ep_network_allgather(self->parent.comm, &self->own, sizeof self->own, self->all));
  else if (self->of_endpoints)
    EP_TRY(tier_ep_allgather(&self->own, sizeof self->own, TIER_EP_BYTE, self->all, sizeof self->own, TIER_EP_BYTE,
                             self->of_endpoints));
  else
    self->all[0] = self->own;
  for (int i = 0; code == TIER_EP_SUCCESS && i < self->facts.size; i++) {
    code = self->all[i].code;
    if (code == TIER_EP_SUCCESS) continue;
    bool threads = code == TIER_EP_ERR_OTHER && self->all[i].thread_level < TIER_EP_THREAD_SERIALIZED;
    ep_set_cause("the call failed in process %d%s", i,
                 threads ? ", whose MPI provides less than MPI_THREAD_SERIALIZED" : "");
  }
  return code;
}

static int list_members(creation *self) {
  int64_t size = 0;
  for (int i = 0; i < self->facts.size; i++) {
    if (i == self->facts.rank) self->first_rank = (int)size;
    if (self->parent.bridge && i != self->facts.rank && self->all[i].process == self->own.process)
      return EP_FAIL(COMM, "the parent's processes are not all of one MPI_COMM_WORLD");
    size += self->all[i].count;
  }
  if (size > INT_MAX) return EP_FAIL(COUNT, "%lld ranks are more than an int can count", (long long)size);
  self->members = ep_members_new((int)size);
  if (!self->members) return EP_NO_MEMORY;
  ep_address *next = self->members->at;
  for (int i = 0; i < self->facts.size; i++)
    for (int k = 0; k < self->all[i].count; k++)
      *next++ = (ep_address){self->all[i].process == self->own.process ? EP_HERE : self->all[i].process,
                             self->all[i].first + k};
  self->own.lacks_link = !ep_network_reaches(self->members);
  return TIER_EP_SUCCESS;
}

static int link_if_lacking(const creation *self) {
  bool lacking = false;
  for (int i = 0; i < self->facts.size; i++) lacking |= self->all[i].lacks_link;
  if (!lacking) return TIER_EP_SUCCESS;
  int *processes = ep_must_allocate((size_t)self->facts.size * sizeof *processes);
  for (int i = 0; i < self->facts.size; i++) processes[i] = self->all[i].process;
  int code = ep_network_link(&self->parent.comm, self->facts.size, processes, self->all[0].context);
  free(processes);
  return code;
}

static uint64_t find_cores(cpu_set_t *cores) {
  uint64_t hash = 0;
  if (sched_getaffinity(0, sizeof *cores, cores) != 0) memset(cores, 0xff, sizeof *cores);
  for (int core = 0; core < CPU_SETSIZE; core++)
    if (CPU_ISSET(core, cores)) hash = ep_mix_context(hash, (uint64_t)core);
  return hash;
}

/* Launchers bind processes to the same cores or to none in common. */
static void count_company(const creation *self) {
  int64_t on_host = 0, on_cores = 0;
  for (const notice *it = self->all; it < self->all + self->facts.size; it++) {
    on_host += it->host == self->own.host ? it->count : 0;
    on_cores += it->host == self->own.host && it->cores == self->own.cores ? it->count : 0;
  }
  ep_run_set_company(self->run, on_host);
  self->run->cores_each =
      on_cores > 0 && on_cores < CPU_COUNT(&self->cores) ? CPU_COUNT(&self->cores) / (int)on_cores : 1;
}

/* Counts in *made the handles that it makes. */
static int make_handles(const creation *self, tier_ep_comm *comms, int *made) {
  ep_run *run = self->run;
  run->has_outsiders = self->members->size > run->count;
  run->one_thread_only = run->has_outsiders && self->facts.thread_level < TIER_EP_THREAD_SERIALIZED;
  run->thread = pthread_self();
  count_company(self);
  for (; *made < run->count; ++*made) {
    ep_comm *comm = NULL;
    EP_TRY(ep_comm_first(ep_endpoints[run->first + *made], self->all[0].context, self->members,
                         self->first_rank + *made, &comm));
    ep_comm_set_shared(comm, self->shared);
    comms[*made] = comm->handle;
  }
  return TIER_EP_SUCCESS;
}

static void undo(const creation *self, tier_ep_comm *comms, int made) {
  for (int i = 0; i < self->own.count; i++) {
    if (i < made)
      tier_ep_comm_free(&comms[i]);
    else
      ep_endpoint_close(ep_endpoints[self->own.first + i]);
  }
}

static int take_up_endpoints(creation *self) {
  ep_comm *comm = NULL;
  self->of_endpoints = (tier_ep_comm)self->parent.comm; /* NOLINT(performance-no-int-to-ptr) */
  EP_TRY(ep_comm_find(self->of_endpoints, &comm));
  self->facts.rank = comm->rank;
  self->facts.size = comm->local->size;
  self->facts.world_rank = ep_mpi_facts.world_rank;
  return ep_check_inter(comm, false);
}

int tier_ep_comm_create_endpoints(tier_ep_parent parent, int count, tier_ep_info info, tier_ep_comm comms[]) {
  creation self = {.parent = parent, .facts = {.size = 1, .thread_level = TIER_EP_THREAD_MULTIPLE}};
  if (parent.bridge) EP_CHECK(NULL, ep_network_join(parent.bridge, parent.comm, &self.facts));
  if (!parent.bridge && parent.comm) EP_CHECK(NULL, take_up_endpoints(&self));
  self.own = (notice){.context = ep_fresh_context(),
                      .host = ep_host_number(),
                      .cores = find_cores(&self.cores),
                      .process = self.facts.world_rank,
                      .thread_level = self.facts.thread_level};
  self.all = malloc((size_t)self.facts.size * sizeof *self.all);
  if (!self.all) EP_RETURN(NULL, EP_NO_MEMORY);
  int made = 0, code = agree(&self, open_own(&self, count, info, comms));
  if (code == TIER_EP_SUCCESS) {
    code = list_members(&self);
    code = agree(&self, code == TIER_EP_SUCCESS && self.run ? make_handles(&self, comms, &made) : code);
  }
  if (code == TIER_EP_SUCCESS) code = link_if_lacking(&self);
  if (code != TIER_EP_SUCCESS) undo(&self, comms, made);
  ep_members_drop(self.members);
  free(self.all);
  EP_RETURN(NULL, code);
}
