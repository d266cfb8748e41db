/* Lists of endpoints, and finding those of one list in another. */
#include "endpoints/members.h"

#include <stdlib.h>
#include <string.h>

#include "core/splitmix.h"
#include "endpoints/error.h"

ep_members *ep_members_new(int size) {
  ep_members *members = malloc(sizeof *members + (size_t)size * sizeof(ep_address));
  if (!members) return NULL;
  atomic_init(&members->references, 1);
  atomic_init(&members->spread, EP_SPREAD_UNKNOWN);
  members->size = size;
  return members;
}

ep_members *ep_members_keep(ep_members *members) {
  if (members) atomic_fetch_add_explicit(&members->references, 1, memory_order_relaxed);
  return members;
}

void ep_members_drop(ep_members *members) {
  if (members && !--members->references) free(members);
}

ep_spread ep_members_spread(ep_members *members) {
  if (members->spread != EP_SPREAD_UNKNOWN) return members->spread;
  bool all_here = true, apart = true;
  for (int rank = 0; rank < members->size; rank++) {
    all_here &= members->at[rank].process == EP_HERE;
    apart &= rank == 0 || members->at[rank].process != members->at[rank - 1].process;
  }
  members->spread = all_here ? EP_ALL_HERE : apart ? EP_NEIGHBOURS_APART : EP_SOME_NEIGHBOURS_TOGETHER;
  return members->spread;
}

int ep_members_rank(const ep_members *members, ep_address address) {
  for (int rank = 0; rank < members->size; rank++)
    if (ep_same_address(members->at[rank], address)) return rank;
  return TIER_EP_UNDEFINED;
}

/* In a hash table of 2^bits entries, each a rank in `members` plus one: the entry of `address`, or a free one. */
static int *entry_for(int *table, int bits, const ep_members *members, ep_address address) {
  uint64_t key = (uint64_t)(uint32_t)address.process << 32 | (uint32_t)address.endpoint;
  uint64_t at = key * TIER_SPLITMIX_STEP >> (64 - bits);
  while (table[at] && !ep_same_address(members->at[table[at] - 1], address)) at = (at + 1) & ((1ULL << bits) - 1);
  return &table[at];
}

int ep_members_translate(const ep_members *from, const ep_members *to, int **ranks) {
  int bits = 65 - __builtin_clzll(to->size | 1); /* at most half full */
  int *table = calloc((size_t)1 << bits, sizeof *table);
  *ranks = table ? calloc((size_t)from->size + 1, sizeof **ranks) : NULL;
  if (!*ranks) {
    free(table);
    return EP_NO_MEMORY;
  }
  for (int rank = 0; rank < to->size; rank++) *entry_for(table, bits, to, to->at[rank]) = rank + 1;
  for (int i = 0; i < from->size; i++) {
    int entry = *entry_for(table, bits, to, from->at[i]);
    (*ranks)[i] = entry ? entry - 1 : TIER_EP_UNDEFINED;
  }
  free(table);
  return TIER_EP_SUCCESS;
}

int ep_members_compare(const ep_members *a, const ep_members *b, int *result) {
  *result = a->size == b->size ? TIER_EP_IDENT : TIER_EP_UNEQUAL;
  if (a->size != b->size || !memcmp(a->at, b->at, (size_t)a->size * sizeof(ep_address))) return TIER_EP_SUCCESS;
  int *ranks = NULL;
  EP_TRY(ep_members_translate(a, b, &ranks));
  *result = TIER_EP_SIMILAR;
  for (int i = 0; i < a->size; i++)
    if (ranks[i] == TIER_EP_UNDEFINED) *result = TIER_EP_UNEQUAL;
  free(ranks);
  return TIER_EP_SUCCESS;
}
