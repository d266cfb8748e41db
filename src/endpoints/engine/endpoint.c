/* Opens and closes the endpoints of this process. */
#include "endpoints/engine/endpoint.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "endpoints/engine/mailbox.h"
#include "endpoints/error.h"

ep_endpoint *ep_endpoints[TIER_EP_MAX_ENDPOINTS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool taken[TIER_EP_MAX_ENDPOINTS];
static atomic_int cores;
atomic_int ep_runs_short_of_cores;

int ep_cores(void) {
  /* Not the affinity mask: a thread that is pinned to a core of its own would find just one. */
  if (!cores) cores = (int)sysconf(_SC_NPROCESSORS_ONLN);
  return cores;
}

void ep_run_set_company(ep_run *run, int64_t endpoints) {
  run->short_of_cores = endpoints > ep_cores();
  ep_runs_short_of_cores += run->short_of_cores;
}

/* The first of `count` free numbers in a row; -1 if there are none. */
static int find_numbers(int count) {
  for (int number = 0, found = 0; number < TIER_EP_MAX_ENDPOINTS; number++) {
    found = taken[number] ? 0 : found + 1;
    if (found == count) return number + 1 - count;
  }
  return -1;
}

static int allocate(int number) {
  if (ep_endpoints[number]) return TIER_EP_SUCCESS;
  ep_endpoint *endpoint = aligned_alloc(EP_APART, sizeof *endpoint);
  if (!endpoint) return EP_NO_MEMORY;
  memset(endpoint, 0, sizeof *endpoint);
  ep_queues_init(&endpoint->queues);
  ep_endpoints[number] = endpoint;
  return TIER_EP_SUCCESS;
}

static int reserve(ep_run *run) {
  run->first = find_numbers(run->count);
  if (run->first < 0)
    return EP_FAIL(COUNT, "no room for %d more endpoints: a process has at most %d", run->count, TIER_EP_MAX_ENDPOINTS);
  for (int i = 0; i < run->count; i++) EP_TRY(allocate(run->first + i));
  memset(taken + run->first, true, (size_t)run->count);
  return TIER_EP_SUCCESS;
}

int ep_run_open(int count, ep_run **opened) {
  ep_run *run = malloc(sizeof *run);
  if (!run) return EP_NO_MEMORY;
  *run = (ep_run){.count = count, .open = count, .active = count};
  pthread_mutex_lock(&lock);
  int code = reserve(run);
  pthread_mutex_unlock(&lock);
  if (code != TIER_EP_SUCCESS) {
    free(run);
    return code;
  }
  for (int i = 0; i < count; i++) {
    ep_endpoint *endpoint = ep_endpoints[run->first + i];
    endpoint->run = run;
    endpoint->shared = endpoint->sole_caller = endpoint->retired = false;
    ep_mailbox_set_closed(endpoint, false);
  }

  *opened = run;
  return TIER_EP_SUCCESS;
}

void ep_endpoint_retire(ep_endpoint *endpoint) {
  if (!endpoint->retired) endpoint->run->active--;
  endpoint->retired = true;
}

void ep_endpoint_close(ep_endpoint *endpoint) {
  ep_run *run = endpoint->run;
  ep_mailbox_set_closed(endpoint, true);
  ep_endpoint_retire(endpoint);
  if (--run->open > 0) return;
  ep_runs_short_of_cores -= run->short_of_cores;
  pthread_mutex_lock(&lock);
  memset(taken + run->first, false, (size_t)run->count);
  pthread_mutex_unlock(&lock);
  free(run);
}
