/* Makes links, and guards the calls of MPI. */
#include "endpoints/network/link.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "endpoints/comm.h"
#include "endpoints/engine/lock.h"
#include "endpoints/network/courier.h"

/* What all processes together may leave unreceived in this one, and the bounds on the share of each. */
enum { ALL_WINDOWS = 256 << 20, LARGEST_WINDOW = 4 << 20, SMALLEST_WINDOW = 64 << 10 };

/* The table of the first release. A member that is added after these may be missing from a program's. */
enum { SMALLEST_BRIDGE = offsetof(tier_ep_bridge, abort) + sizeof(void (*)(int)) };

atomic_bool ep_network_open;
const tier_ep_bridge *ep_bridge;
tier_ep_mpi_facts ep_mpi_facts;
ep_link *ep_links;

static ep_lock lock;
static atomic_int wanted; /* pollers stand back for the threads that have something to send */
static atomic_int own_process = EP_HERE;
static pthread_t first_thread;
static ep_peer **routes;
static int route_count;

static bool is_single_threaded(void) { return ep_mpi_facts.thread_level < TIER_EP_THREAD_SERIALIZED; }

bool ep_may_call_mpi(void) { return !is_single_threaded() || pthread_equal(first_thread, pthread_self()); }

bool ep_network_is_this_threads(void) { return ep_network_is_open() && is_single_threaded() && ep_may_call_mpi(); }

void ep_network_lock(void) {
  if (ep_try_lock(&lock)) return;
  wanted++;
  ep_acquire(&lock);
  wanted--;
}

bool ep_network_is_wanted(void) { return atomic_load_explicit(&wanted, memory_order_relaxed) > 0; }

bool ep_network_try_lock(void) { return ep_may_call_mpi() && !ep_network_is_wanted() && ep_try_lock(&lock); }

void ep_network_unlock(void) { ep_release(&lock); }

/* A blocking call of MPI holds up every other thread's traffic, so it takes the lock only where MPI demands that. */
static void begin_blocking(void) {
  if (ep_mpi_facts.thread_level < TIER_EP_THREAD_MULTIPLE) ep_network_lock();
}

static int end_blocking(const char *failure) {
  int code = failure ? EP_FAIL(OTHER, "MPI failed: %s", failure) : TIER_EP_SUCCESS;
  if (ep_mpi_facts.thread_level < TIER_EP_THREAD_MULTIPLE) ep_network_unlock();
  return code;
}

void ep_abort_job(int status) {
  fcloseall(); /* only flushes; fflush(NULL) would wait for a thread that is blocked in a read */
  if (ep_network_is_open()) {
    /* The lock's holder may be this thread, or may never return. */
    for (int tries = 0; tries < 1000 && !ep_try_lock(&lock); tries++) usleep(100);
    ep_bridge->abort(status);
  }
  _exit(status);
}

void ep_network_fail(const char *failure) {
  fprintf(stderr, "tierfold: process %d cannot carry messages: %s\n", ep_mpi_facts.world_rank, failure);
  ep_abort_job(EXIT_FAILURE);
}

void *ep_must_allocate(size_t bytes) {
  void *memory = malloc(bytes);
  ep_must(memory ? NULL : "out of memory");
  return memory;
}

int ep_own_process(void) { return own_process; }

ep_peer *ep_route(int process) { return ep_network_is_open() && process < route_count ? routes[process] : NULL; }

bool ep_network_reaches(const ep_members *members) {
  int rank = 0;
  ep_network_lock();
  while (rank < members->size && (members->at[rank].process == EP_HERE || ep_route(members->at[rank].process))) rank++;
  ep_network_unlock();
  return rank == members->size;
}

static int join(const tier_ep_bridge *bridge, tier_ep_mpi_handle comm, tier_ep_mpi_facts *facts) {
  if (bridge->size < SMALLEST_BRIDGE) return EP_FAIL(ARG, "the parent was not made by tier_ep_mpi()");
  const char *failure = bridge->describe(comm, facts);
  if (failure) return EP_FAIL(COMM, "%s", failure);
  if (ep_bridge) return TIER_EP_SUCCESS;
  failure = bridge->at_finalize(ep_network_close);
  if (failure) return EP_FAIL(OTHER, "MPI failed: %s", failure);
  ep_bridge = bridge;
  ep_mpi_facts = *facts;
  first_thread = pthread_self();
  own_process = facts->world_rank;
  return TIER_EP_SUCCESS;
}

int ep_network_join(const tier_ep_bridge *bridge, tier_ep_mpi_handle comm, tier_ep_mpi_facts *facts) {
  ep_network_lock();
  int code = join(bridge, comm, facts);
  ep_network_unlock();
  return code;
}

int ep_network_allgather(tier_ep_mpi_handle comm, const void *mine, int bytes, void *all) {
  begin_blocking();
  return end_blocking(ep_bridge->allgather(comm, mine, bytes, all));
}

static void add_route(int process, ep_peer *peer) {
  if (process >= route_count) {
    int count = 2 * process + 1;
    ep_peer **grown = ep_must_allocate((size_t)count * sizeof(ep_peer *));
    for (int i = 0; i < count; i++) grown[i] = i < route_count ? routes[i] : NULL;
    free(routes);
    routes = grown;
    route_count = count;
  }
  if (!routes[process]) routes[process] = peer;
}

static void install(ep_link *link, const int *processes) {
  link->window = ALL_WINDOWS / link->size;
  if (link->window > LARGEST_WINDOW) link->window = LARGEST_WINDOW;
  if (link->window < SMALLEST_WINDOW) link->window = SMALLEST_WINDOW;
  for (int rank = 0; rank < link->size; rank++) {
    link->peers[rank] = (ep_peer){.link = link, .rank = rank, .credit = link->window};
    if (processes[rank] == own_process) link->rank = rank;
    add_route(processes[rank], &link->peers[rank]);
  }
  ep_link **place = &ep_links;
  while (*place && (*place)->id < link->id) place = &(*place)->next;
  link->next = *place;
  *place = link;
  ep_network_open = true;
}

int ep_network_link(const tier_ep_mpi_handle *parent, int size, const int *processes, uint64_t id) {
  tier_ep_mpi_handle packets = 0, data = 0;
  begin_blocking();
  const char *failure =
      parent ? ep_bridge->duplicate(*parent, &packets) : ep_bridge->connect(size, processes, &packets);
  EP_TRY(end_blocking(failure ? failure : ep_bridge->duplicate(packets, &data)));
  ep_network_lock();
  ep_link *link = ep_must_allocate(sizeof *link + (size_t)size * sizeof(ep_peer));
  memset(link, 0, offsetof(ep_link, inboxes));
  link->id = id;
  link->packets = packets;
  link->data = data;
  link->size = size;
  install(link, processes);
  ep_network_unlock();
  ep_courier_start();
  return TIER_EP_SUCCESS;
}
