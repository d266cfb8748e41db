/* A link joins a set of processes by two private MPI communicators. It serves all endpoints of those processes, and
 * lasts until MPI_Finalize. A process is always reached by the first link that had it, which keeps its messages in
 * order. */
#ifndef TIERFOLD_ENDPOINTS_NETWORK_LINK_H
#define TIERFOLD_ENDPOINTS_NETWORK_LINK_H

#include <tierfold/endpoints/bridge.h>

#include "endpoints/network/network.h"

typedef enum {
  EP_PACKET_COPY,       /* its payload is the data, and that of the others an ep_notice */
  EP_PACKET_OFFER,      /* `size` bytes have been sent apart, with `data_tag` */
  EP_PACKET_HELD_OFFER, /* the same, but they may wait for the next kind */
  EP_PACKET_READY,      /* that offer has been matched */
  EP_PACKET_CREDIT,     /* copies that cost `size` have been received */
  EP_PACKET_CANCEL,     /* of an offer, if `size` is 1; with 0 it only asks for an answer */
  EP_PACKET_ANSWER,     /* to that: `size` is 1 if it was withdrawn */
  EP_PACKET_FAREWELL
} ep_packet_kind;

/* The header of every message on a link's `packets`. It is short, so that with MPI's own and a few bytes of data it
 * fits one cache line. */
typedef struct {
  ep_envelope envelope;
  uint32_t from : 29; /* a rank of the link */
  uint32_t kind : 3;
  uint16_t endpoint; /* the receiver's number */
  uint16_t payload;  /* bytes */
} ep_packet;

_Static_assert(TIER_EP_MAX_ENDPOINTS - 1 <= UINT16_MAX && EP_EAGER_BYTES <= UINT16_MAX, "a packet's header holds both");

typedef struct {
  int64_t size, data_tag;
} ep_notice;

enum { EP_INBOXES = 4 }; /* receives kept posted; a packet that finds none waits in MPI, at the price of a copy */

typedef struct {
  tier_ep_mpi_handle request;
  ep_packet packet;
  union {
    char data[EP_EAGER_BYTES];
    ep_notice notice;
  };
} ep_inbox;

struct ep_peer {
  struct ep_link *link;
  int rank;
  bool contacted;
  bool is_away;              /* a send has given up waiting for its packets to leave */
  int unreaped;              /* those that MPI may still have */
  int64_t credit;            /* the cost of the copies that may yet be sent to it */
  int64_t debt;              /* credit that it never gave, and that its next returns make good */
  _Atomic int64_t unpaid;    /* the cost of its copies that have arrived, and for which it has no credit back */
  _Atomic int64_t last_paid; /* when a sign of life was last given */
  _Atomic int64_t owed;      /* the cost of its copies that have been received since it was last told */
};

typedef struct ep_link {
  struct ep_link *next; /* by rising `id` */
  uint64_t id;          /* the same in all its processes */
  tier_ep_mpi_handle packets, data;
  int rank, size;
  int64_t window; /* a peer's credit when nothing is outstanding */
  atomic_bool owes;
  unsigned posted, taken; /* inboxes, which fill in the order of their posting */
  ep_inbox inboxes[EP_INBOXES];
  ep_peer peers[];
} ep_link;

/* ---- Only under the network's lock, which is what serialises the calls of MPI ---- */

void ep_network_lock(void);
/* False if it is taken or wanted, or this thread may not call MPI. */
bool ep_network_try_lock(void);
void ep_network_unlock(void);
/* Whether another thread is waiting for it. */
bool ep_network_is_wanted(void);

extern const tier_ep_bridge *ep_bridge;
extern tier_ep_mpi_facts ep_mpi_facts;
extern ep_link *ep_links;

/* NULL if no link has that process. */
ep_peer *ep_route(int process);

_Noreturn void ep_network_fail(const char *failure);

/* Ends the job if `failure` is not NULL. */
static inline void ep_must(const char *failure) {
  if (failure) ep_network_fail(failure);
}

void *ep_must_allocate(size_t bytes);

/* ---- Without the lock ---- */

/* Takes up the bridge, the first time, and describes `comm`. */
int ep_network_join(const tier_ep_bridge *bridge, tier_ep_mpi_handle comm, tier_ep_mpi_facts *facts);

/* A blocking MPI collective. */
int ep_network_allgather(tier_ep_mpi_handle comm, const void *mine, int bytes, void *all);

/* This process's rank in MPI_COMM_WORLD, or EP_HERE while there is no MPI. */
int ep_own_process(void);

/* False where MPI lets only another thread call it. */
bool ep_may_call_mpi(void);

bool ep_network_reaches(const ep_members *members);

/* Links the `size` processes of `*parent`, or with a NULL `parent` just those listed. They all call it. */
int ep_network_link(const tier_ep_mpi_handle *parent, int size, const int *processes, uint64_t id);

/* farewell.c: closes every link, from inside MPI_Finalize. */
void ep_network_close(void);

#endif
