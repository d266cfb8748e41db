/* What MPI keeps for each process, and this library for each rank that threads attach to. */
#ifndef TIERFOLD_ENDPOINTS_RANK_H
#define TIERFOLD_ENDPOINTS_RANK_H

#include <pthread.h>

#include "endpoints/comm.h"
#include "endpoints/handle.h"

/* The books of MPI_Buffer_attach. */
typedef struct {
  void *buffer;
  int size;
  bool attached;
  _Atomic int64_t used;
} ep_send_buffer;

typedef enum { EP_UNINITIALIZED, EP_INITIALIZED, EP_FINALIZING, EP_FINALIZED } ep_stage;

typedef struct ep_rank {
  ep_comm *world, *self; /* NULL in the rank of threads that are not attached, until tier_ep_init() */
  ep_send_buffer send_buffer;

  _Atomic ep_stage stage;
  int thread_level;
  pthread_t main_thread;
  struct ep_added_code *added_codes; /* those after TIER_EP_ERR_LASTCODE */
  int added_code_count, last_class;
  _Atomic(struct ep_type_notes *) type_notes; /* on the predefined datatypes; NULL until one is asked for */
  struct ep_info *environment;                /* TIER_EP_INFO_ENV; likewise */
} ep_rank;

/* The handle of the calling thread's world, so that a thread is no longer attached once any has freed that. */
extern _Thread_local tier_ep_comm ep_attached_world __attribute__((tls_model("initial-exec")));
extern ep_rank ep_process_rank;

static inline ep_rank *ep_current_rank(void) {
  const ep_comm *world = ep_handle_object(EP_COMM, ep_attached_world);
  return world ? world->world_of : &ep_process_rank;
}

/* Called when a rank's world is freed, with its attributes gone: frees its `self`, and the rank. */
void ep_rank_free(ep_rank *rank);

#endif
