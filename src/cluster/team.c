/* Keeps a private duplicate on each communicator that the cluster calls have used. */
#include "cluster/team.h"

#include <pthread.h>

#include "core/error.h"
#include "endpoints/comm.h"
#include "endpoints/engine/endpoint.h"

static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int keyval = TIER_EP_KEYVAL_INVALID; /* set last */

tier_status cluster_outcome(int code) {
  if (code == TIER_EP_SUCCESS) return TIER_OK;
  return TIER_FAIL(code == TIER_EP_ERR_COMM     ? TIER_ERROR_ARGUMENT
                   : code == TIER_EP_ERR_NO_MEM ? TIER_ERROR_MEMORY
                                                : TIER_ERROR_MESSAGE,
                   "%s", tier_ep_last_error());
}

static int free_duplicate(tier_ep_comm comm, int key, void *value, void *state) {
  (void)comm, (void)key, (void)state;
  return tier_ep_comm_free(&(tier_ep_comm){value});
}

static tier_status start(void) {
  if (keyval != TIER_EP_KEYVAL_INVALID) return TIER_OK;
  int made;
  TIER_TRY(cluster_outcome(tier_ep_comm_create_keyval(NULL, free_duplicate, &made, NULL)));
  keyval = made;
  return TIER_OK;
}

/* The handles last as long as the process. */
static tier_status cpu_with(int threads, tier_device **device) {
  static _Atomic(tier_device *) opened[CPU_SETSIZE + 1];
  *device = opened[threads];
  if (*device) return TIER_OK;
  TIER_TRY(tier_device_open("cpu", device));
  TIER_TRY(tier_device_set_threads(*device, threads));
  if (!atomic_compare_exchange_strong(&opened[threads], &(tier_device *){NULL}, *device)) tier_device_close(*device);
  *device = opened[threads];
  return TIER_OK;
}

static tier_status duplicate(tier_ep_comm comm, tier_ep_comm *own) {
  int is_inter;
  TIER_TRY(cluster_outcome(tier_ep_comm_test_inter(comm, &is_inter)));
  if (is_inter) return TIER_REFUSE("comm is an intercommunicator, but the pieces need one order of ranks: merge it");
  TIER_TRY(cluster_outcome(tier_ep_comm_dup(comm, own)));
  tier_ep_comm_set_errhandler(*own, TIER_EP_ERRORS_RETURN);
  tier_ep_comm_set_name(*own, "cluster.h");
  tier_status status = cluster_outcome(tier_ep_comm_set_attr(comm, keyval, *own));
  if (status != TIER_OK) tier_ep_comm_free(own);
  return status;
}

tier_status cluster_team_of(tier_ep_comm comm, cluster_team *team) {
  if (keyval == TIER_EP_KEYVAL_INVALID) {
    pthread_mutex_lock(&starting);
    tier_status status = start();
    pthread_mutex_unlock(&starting);
    TIER_TRY(status);
  }
  int found;
  TIER_TRY(cluster_outcome(tier_ep_comm_get_attr(comm, keyval, &team->comm, &found)));
  if (!found) TIER_TRY(duplicate(comm, &team->comm));
  ep_comm *own = NULL;
  TIER_TRY(cluster_outcome(ep_comm_find(team->comm, &own)));
  team->rank = own->rank;
  team->size = own->local->size;
  TIER_TRY(cpu_with(1, &team->host));
  int cores = own->endpoint->run->cores_each, most = tier_private_default_threads();
  return cpu_with(cores < most ? cores : most, &team->share);
}
