/* A communicator, as one of its endpoints holds it. */
#ifndef TIERFOLD_ENDPOINTS_COMM_H
#define TIERFOLD_ENDPOINTS_COMM_H

#include "endpoints/attribute.h"
#include "endpoints/error.h"
#include "endpoints/members.h"

typedef struct ep_endpoint ep_endpoint;

/* A Cartesian grid, in one allocation: `ndims` sizes, and then as many periods. */
typedef struct {
  int ndims;
  int values[];
} ep_grid;

/* A message matches within one context: the communicator's, plus one of these. */
enum { EP_USER_CONTEXT, EP_REMOTE_GROUP_CONTEXT, EP_LOCAL_GROUP_CONTEXT, EP_LEADERS_CONTEXT, EP_CONTEXTS };

typedef struct ep_comm {
  ep_endpoint *endpoint;
  uint64_t context; /* a multiple of EP_CONTEXTS */
  int rank;
  ep_members *local;
  ep_members *peers; /* whom a rank names: the remote group of an intercommunicator, and else `local` itself */
  bool all_here;     /* every member of both groups is in this process */
  bool butterfly;    /* more messages in fewer rounds pay off; the same at all ranks of a group */
  uint32_t collectives, children; /* nonblocking ones, and new communicators; all ranks count alike */
  atomic_int references;          /* the handle, and each request */

  tier_ep_comm handle;       /* what callbacks are given */
  tier_ep_comm slot;         /* the handle that it was made with, where `handle` has become a predefined one */
  struct ep_rank *world_of;  /* set once tier_ep_attach() has made it a TIER_EP_COMM_WORLD */
  ep_errhandler *errhandler; /* children inherit it */
  ep_attribute *attributes;
  ep_grid *grid; /* NULL without a topology; freed with the communicator */
  char name[TIER_EP_MAX_OBJECT_NAME];
} ep_comm;

static inline bool ep_is_inter(const ep_comm *comm) { return comm->peers != comm->local; }
static inline ep_address ep_own_address(const ep_comm *comm) { return comm->local->at[comm->rank]; }

static inline int ep_check_inter(const ep_comm *comm, bool wanted) {
  if (ep_is_inter(comm) == wanted) return TIER_EP_SUCCESS;
  return EP_FAIL(COMM, "the communicator is %s intercommunicator", wanted ? "not an" : "an");
}

int ep_comm_find(tier_ep_comm handle, ep_comm **comm);

/* Begins a public call on a communicator: declares `name`, and raises a bad handle. */
#define EP_COMM(name, handle)                                                                                          \
  ep_comm *name = NULL; /* NOLINT(bugprone-macro-parentheses) */                                                       \
  EP_CHECK(NULL, ep_comm_find(handle, &(name)))

/* A new communicator of the same endpoint as `parent`, with a handle. It keeps the lists; `remote` is NULL for an
 * intracommunicator. */
int ep_comm_new(const ep_comm *parent, uint64_t context, ep_members *local, int rank, ep_members *remote,
                ep_comm **comm);

/* A context that no other call of this gives, but for a chance of 2^-62 a pair. */
uint64_t ep_mix_context(uint64_t context, uint64_t salt);

/* The context of the next child that all ranks make together. It needs no message. */
static inline uint64_t ep_child_context(ep_comm *parent) { return ep_mix_context(parent->context, ++parent->children); }

/* A context for one rank to hand to others. */
uint64_t ep_fresh_context(void);

/* A hash of the host's name, never negative. Ranks with the same one share memory and cores. */
int64_t ep_host_number(void);

/* The same as ep_comm_new(), for the first communicator of an endpoint. */
int ep_comm_first(ep_endpoint *endpoint, uint64_t context, ep_members *members, int rank, ep_comm **comm);

/* MPI_Comm_split, with a wider colour. *child is NULL for a negative one. */
int ep_comm_split(ep_comm *comm, int64_t colour, int key, ep_comm **child);

static inline ep_comm *ep_comm_keep(ep_comm *comm) {
  comm->references++;
  return comm;
}

void ep_comm_drop(ep_comm *comm);

/* Deletes the handle, and drops its reference. */
void ep_comm_delete(ep_comm *comm);

/* What "tierfold_shared_endpoints" says of the communicator's endpoint. */
#define EP_SHARED_KEY "tierfold_shared_endpoints"
bool ep_comm_is_shared(const ep_comm *comm);
void ep_comm_set_shared(ep_comm *comm, bool shared);
/* Sets it if `info` has the key. */
int ep_comm_take_hints(ep_comm *comm, tier_ep_info info);

/* The communication of MPI_Finalize: a barrier, after which the endpoint counts as gone for the deadlock report. */
int ep_comm_retire(ep_comm *world);

/* Ends the whole job, other processes too. */
_Noreturn void ep_abort_job(int status);

#endif
