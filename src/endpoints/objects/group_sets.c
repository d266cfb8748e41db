/* Makes groups from groups: by the operations on sets, and by choosing ranks. */
#include <stdlib.h>

#include "endpoints/group.h"

typedef enum { UNION, INTERSECTION, DIFFERENCE } set_operation;

/* Each of the three is the members of one group that are in the other, or are not. A union has all of the first
 * group before those. */
static int combine(set_operation operation, tier_ep_group group1, tier_ep_group group2, tier_ep_group *newgroup) {
  const ep_group *first = NULL, *second = NULL;
  EP_TRY(ep_group_find(group1, &first));
  EP_TRY(ep_group_find(group2, &second));
  EP_TRY(EP_GIVEN(newgroup));
  const ep_members *sifted = (operation == UNION ? second : first)->members;
  const ep_members *sieve = (operation == UNION ? first : second)->members;
  int *ranks = NULL;
  EP_TRY(ep_members_translate(sifted, sieve, &ranks));
  int size = operation == UNION ? sieve->size : 0;
  ep_members *result = ep_members_new(size + sifted->size);
  if (result) {
    for (int i = 0; i < size; i++) result->at[i] = sieve->at[i];
    for (int i = 0; i < sifted->size; i++)
      if ((ranks[i] != TIER_EP_UNDEFINED) == (operation == INTERSECTION)) result->at[size++] = sifted->at[i];
    result->size = size;
  }
  free(ranks);
  return result ? ep_group_new(result, (first->members->size ? first : second)->owner, newgroup) : EP_NO_MEMORY;
}

int tier_ep_group_union(tier_ep_group group1, tier_ep_group group2, tier_ep_group *newgroup) {
  EP_RETURN(NULL, combine(UNION, group1, group2, newgroup));
}

int tier_ep_group_intersection(tier_ep_group group1, tier_ep_group group2, tier_ep_group *newgroup) {
  EP_RETURN(NULL, combine(INTERSECTION, group1, group2, newgroup));
}

int tier_ep_group_difference(tier_ep_group group1, tier_ep_group group2, tier_ep_group *newgroup) {
  EP_RETURN(NULL, combine(DIFFERENCE, group1, group2, newgroup));
}

typedef struct {
  const ep_members *from;
  ep_members *chosen; /* in the order of their naming */
  bool *is_chosen;    /* by rank */
} choice;

static int choose(choice *so_far, int64_t rank) {
  EP_TRY(ep_check_group_rank(so_far->from, rank));
  if (so_far->is_chosen[rank]) return EP_FAIL(RANK, "rank %d is named twice", (int)rank);
  so_far->is_chosen[rank] = true;
  so_far->chosen->at[so_far->chosen->size++] = so_far->from->at[rank];
  return TIER_EP_SUCCESS;
}

static int choose_range(choice *so_far, const int range[3]) {
  int first = range[0], last = range[1], stride = range[2];
  if (!stride || (stride > 0 ? first > last : first < last))
    return EP_FAIL(ARG, "a stride of %d does not lead from rank %d to %d", stride, first, last);
  for (int64_t rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride) EP_TRY(choose(so_far, rank));
  return TIER_EP_SUCCESS;
}

static void invert(choice *made) {
  made->chosen->size = 0;
  for (int rank = 0; rank < made->from->size; rank++)
    if (!made->is_chosen[rank]) made->chosen->at[made->chosen->size++] = made->from->at[rank];
}

/* The ranks are named by `ranges`, or else by `ranks`. */
static int subgroup(tier_ep_group handle, bool exclude, int count, const int *ranks, int ranges[][3],
                    tier_ep_group *newgroup) {
  const ep_group *group = NULL;
  EP_TRY(ep_group_find(handle, &group));
  if (count < 0) return EP_FAIL(ARG, "the number of ranks or ranges is %d", count);
  if (count && !ranks && !ranges) return EP_FAIL(ARG, "the list of ranks or ranges is NULL");
  EP_TRY(EP_GIVEN(newgroup));
  int size = group->members->size;
  choice made = {group->members, ep_members_new(size), calloc((size_t)size + 1, sizeof(bool))};
  int error = made.chosen && made.is_chosen ? TIER_EP_SUCCESS : EP_NO_MEMORY;
  if (!error) made.chosen->size = 0;
  for (int i = 0; i < count && !error; i++) error = ranges ? choose_range(&made, ranges[i]) : choose(&made, ranks[i]);
  if (!error && exclude) invert(&made);
  free(made.is_chosen);
  if (!error) return ep_group_new(made.chosen, group->owner, newgroup);
  ep_members_drop(made.chosen);
  return error;
}

int tier_ep_group_incl(tier_ep_group group, int count, const int ranks[], tier_ep_group *newgroup) {
  EP_RETURN(NULL, subgroup(group, false, count, ranks, NULL, newgroup));
}

int tier_ep_group_excl(tier_ep_group group, int count, const int ranks[], tier_ep_group *newgroup) {
  EP_RETURN(NULL, subgroup(group, true, count, ranks, NULL, newgroup));
}

int tier_ep_group_range_incl(tier_ep_group group, int count, int ranges[][3], tier_ep_group *newgroup) {
  EP_RETURN(NULL, subgroup(group, false, count, NULL, ranges, newgroup));
}

int tier_ep_group_range_excl(tier_ep_group group, int count, int ranges[][3], tier_ep_group *newgroup) {
  EP_RETURN(NULL, subgroup(group, true, count, NULL, ranges, newgroup));
}
