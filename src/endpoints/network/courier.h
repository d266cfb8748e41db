/* The courier is a thread that moves messages while the program computes, sleeps or waits in its own MPI. There is one
 * where MPI allows it: at MPI_THREAD_MULTIPLE, and where nothing else calls MPI. */
#ifndef TIERFOLD_ENDPOINTS_NETWORK_COURIER_H
#define TIERFOLD_ENDPOINTS_NETWORK_COURIER_H

#include "endpoints/network/link.h"

static inline bool ep_has_courier(void) {
  return ep_mpi_facts.thread_level >= (ep_mpi_facts.is_exclusive ? TIER_EP_THREAD_SERIALIZED : TIER_EP_THREAD_MULTIPLE);
}

/* Every poll sets it. The courier stays out of the way of a program that polls by itself. */
extern atomic_bool ep_network_was_polled;

/* The first is for when the network opens, and the second for before it closes, without its lock. */
void ep_courier_start(void);
void ep_courier_stop(void);

#endif
