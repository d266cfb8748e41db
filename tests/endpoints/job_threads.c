/* A job of one process, with no MPI. */
#include "suite.h"

int process = 0, processes = 1;

void job_start(when level) { (void)level; }
void job_finish(void) {}
void job_abort(void) { _Exit(EXIT_FAILURE); }
void job_barrier(void) {}
tier_ep_parent job_parent(void) { return TIER_EP_NO_MPI; }

tier_ep_parent job_split(int colour) {
  (void)colour;
  return TIER_EP_NO_MPI;
}

void job_free(tier_ep_parent parent) { (void)parent; }
