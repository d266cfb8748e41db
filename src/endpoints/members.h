/* Who is in a group: an immutable list of endpoints, shared by the communicators and groups that have it. */
#ifndef TIERFOLD_ENDPOINTS_MEMBERS_H
#define TIERFOLD_ENDPOINTS_MEMBERS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { EP_HERE = -1 };

typedef struct {
  int32_t process;  /* its rank in the real MPI_COMM_WORLD; EP_HERE for this one */
  int32_t endpoint; /* its number in that process */
} ep_address;

/* How a list lies in processes. Neighbours are those of successive ranks. */
typedef enum { EP_SPREAD_UNKNOWN, EP_ALL_HERE, EP_NEIGHBOURS_APART, EP_SOME_NEIGHBOURS_TOGETHER } ep_spread;

typedef struct {
  atomic_int references;
  int size;
  _Atomic ep_spread spread; /* kept by ep_members_spread() */
  ep_address at[];
} ep_members;

static inline bool ep_same_address(ep_address a, ep_address b) {
  return a.process == b.process && a.endpoint == b.endpoint;
}

/* With one reference, and `at` to be filled in. NULL when out of memory. */
ep_members *ep_members_new(int size);
/* NULL is allowed, in both. */
ep_members *ep_members_keep(ep_members *members);
void ep_members_drop(ep_members *members);

/* Of a list that has been filled in. Only the first call walks it. */
ep_spread ep_members_spread(ep_members *members);

/* TIER_EP_UNDEFINED for a stranger. */
int ep_members_rank(const ep_members *members, ep_address address);
/* Sets (*ranks)[i] to the rank in `to` of from->at[i], or to TIER_EP_UNDEFINED, in linear time. The caller frees the
 * array, unless this fails. */
int ep_members_translate(const ep_members *from, const ep_members *to, int **ranks);
/* Sets *result to TIER_EP_IDENT, TIER_EP_SIMILAR or TIER_EP_UNEQUAL. */
int ep_members_compare(const ep_members *a, const ep_members *b, int *result);

#endif
