/* A user's program of one endpoint, built against an installed or fetched tierfold. */
#include <tierfold/cluster.h>

int main(void) {
  tier_ep_comm comm;
  int x[] = {1, 2, 3}, total = 0;
  if (tier_ep_comm_create_endpoints(TIER_EP_NO_MPI, 1, TIER_EP_INFO_NULL, &comm) != TIER_EP_SUCCESS) return 1;
  tier_status status = tier_cluster_reduce(comm, NULL, TIER_SUM, tier_vector(x, 3), tier_vector(&total, 1), NULL);
  tier_ep_comm_free(&comm);
  return status == TIER_OK && total == 6 ? 0 : 1;
}
