/* What MPI keeps for each process, and this library for each rank that threads attach to. */
#ifndef TIERFOLD_ENDPOINTS_RANK_H
#define TIERFOLD_ENDPOINTS_RANK_H

#include <pthread.h>

#include "endpoints/comm.h"

/* The books of MPI_Buffer_attach. */
typedef struct {
  void *buffer;
  int size;
  bool attached;
  _Atomic int64_t used;
} ep_send_buffer;

typedef struct ep_rank {
  ep_comm *world, *self; /* NULL in the rank of threads that are not attached, until tier_ep_init() */
  ep_send_buffer send_buffer;
} ep_rank;

/* The calling thread's. NULL while it is not attached. */
extern _Thread_local ep_rank *ep_attached_rank;
extern ep_rank ep_process_rank;

static inline ep_rank *ep_current_rank(void) { return ep_attached_rank ? ep_attached_rank : &ep_process_rank; }

/* Called when a rank's world is freed, with its attributes gone: frees its `self`, and the rank. */
void ep_rank_free(ep_rank *rank);

#endif
