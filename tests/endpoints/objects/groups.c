/* Groups against plain lists of ranks, and the sizes of grids against trying all. */
#include <limits.h>

#include "suite.h"

enum { OWNER = 7, POOL = 6 };

typedef struct {
  tier_ep_group handle;
  int size, at[RANKS];
} list;

static int position(const list *in, int member) {
  for (int i = 0; i < in->size; i++)
    if (in->at[i] == member) return i;
  return TIER_EP_UNDEFINED;
}

static void add_sifted(list *to, const list *from, const list *sieve, bool inside) {
  for (int i = 0; i < from->size; i++)
    if ((position(sieve, from->at[i]) >= 0) == inside) to->at[to->size++] = from->at[i];
}

static list random_subgroup(rng *r, const list *from) {
  list named = {0}, chosen = {0}, rest = {0};
  int ranges[RANKS][3], range_count = 0;
  for (int tries = (int)random_below(r, from->size + 1); tries > 0; tries--) {
    int first = (int)random_below(r, from->size), stride = (1 + (int)random_below(r, 4)) * (one_in(r, 2) ? 1 : -1);
    int next = first;
    for (; next >= 0 && next < from->size && position(&named, next) < 0 && !one_in(r, 5); next += stride) {
      named.at[named.size++] = next;
      chosen.at[chosen.size++] = from->at[next];
    }
    if (next == first) continue;
    int last = one_in(r, 2) ? next - stride : next - stride / abs(stride); /* it need not be met */
    memcpy(ranges[range_count++], (int[]){first, last, stride}, sizeof *ranges);
  }
  add_sifted(&rest, from, &chosen, false);
  switch (random_below(r, 4)) {
  case 0: OK(tier_ep_group_incl(from->handle, named.size, named.at, &chosen.handle)); return chosen;
  case 1: OK(tier_ep_group_range_incl(from->handle, range_count, ranges, &chosen.handle)); return chosen;
  case 2: OK(tier_ep_group_excl(from->handle, named.size, named.at, &rest.handle)); return rest;
  default: OK(tier_ep_group_range_excl(from->handle, range_count, ranges, &rest.handle)); return rest;
  }
}

static list random_group(rng *r, const list *a, const list *b) {
  list made = {0};
  switch (random_below(r, 5)) {
  case 0:
    made = *a;
    add_sifted(&made, b, a, false);
    OK(tier_ep_group_union(a->handle, b->handle, &made.handle));
    return made;
  case 1:
    add_sifted(&made, a, b, true);
    OK(tier_ep_group_intersection(a->handle, b->handle, &made.handle));
    return made;
  case 2:
    add_sifted(&made, a, b, false);
    OK(tier_ep_group_difference(a->handle, b->handle, &made.handle));
    return made;
  default: return random_subgroup(r, a);
  }
}

static void check_beside(const list *group, const list *other) {
  int size = 0, rank = 0, result = 0, own[RANKS + 1] = {0}, translated[RANKS + 1];
  OK(tier_ep_group_size(group->handle, &size));
  assert_int_equal(size, group->size);
  assert_int_equal(group->handle == TIER_EP_GROUP_EMPTY, !size);
  OK(tier_ep_group_rank(group->handle, &rank));
  assert_int_equal(rank, position(group, OWNER));

  for (int i = 0; i < size; i++) own[i] = i;
  own[size] = TIER_EP_PROC_NULL;
  OK(tier_ep_group_translate_ranks(group->handle, size + 1, own, other->handle, translated));
  assert_int_equal(translated[size], TIER_EP_PROC_NULL);
  bool same_order = size == other->size, same_members = same_order;
  for (int i = 0; i < size; i++) {
    assert_int_equal(translated[i], position(other, group->at[i]));
    same_order &= translated[i] == i;
    same_members &= translated[i] != TIER_EP_UNDEFINED;
  }
  OK(tier_ep_group_compare(group->handle, other->handle, &result));
  assert_int_equal(result, same_order ? TIER_EP_IDENT : same_members ? TIER_EP_SIMILAR : TIER_EP_UNEQUAL);
}

static void groups_behave_as_lists(void **state) {
  (void)state;
  rng r = seeded();
  list pool[POOL] = {{.size = RANKS}}; /* the first stays the whole */
  for (int i = 0; i < RANKS; i++) pool[0].at[i] = i;
  OK(tier_ep_comm_group(ranks[OWNER], &pool[0].handle));
  for (int i = 1; i < POOL; i++) pool[i].handle = TIER_EP_GROUP_EMPTY;
  for (int round = 0; round < 2000; round++) {
    const list *first = &RANDOM_PICK(&r, pool);
    list made = random_group(&r, first, &RANDOM_PICK(&r, pool)), *replaced = &pool[1 + random_below(&r, POOL - 1)];
    for (int i = 0; i < POOL; i++) check_beside(&made, &pool[i]);
    OK(tier_ep_group_free(&replaced->handle));
    *replaced = made;
  }
  for (int i = 0; i < POOL; i++) OK(tier_ep_group_free(&pool[i].handle));
}

/* The least difference of `largest` and the last of `count` descending sizes up to `limit` that make `nodes`. */
static int least_spread(int nodes, int count, int largest, int limit) {
  if (!count) return nodes == 1 ? largest - limit : INT_MAX;
  int least = INT_MAX;
  for (int size = 1; size <= limit && size <= nodes; size++) {
    int spread = nodes % size ? INT_MAX : least_spread(nodes / size, count - 1, largest ? largest : size, size);
    if (spread < least) least = spread;
  }
  return least;
}

enum { MAX_DIMS = 40 };

static int spread_of_grid(int nodes, int ndims) {
  int dims[MAX_DIMS] = {0};
  OK(tier_ep_dims_create(nodes, ndims, dims));
  int64_t product = dims[0];
  for (int d = 1; d < ndims; d++) {
    assert_true(dims[d] <= dims[d - 1]);
    product *= dims[d];
  }
  assert_int_equal(product, nodes);
  return dims[0] - dims[ndims - 1];
}

static void grids_are_as_balanced_as_can_be(void **state) {
  (void)state;
  for (int nodes = 1; nodes <= 1000; nodes++)
    for (int ndims = 1; ndims <= 5; ndims++)
      assert_int_equal(spread_of_grid(nodes, ndims), least_spread(nodes, ndims, 0, nodes));
  assert_int_equal(spread_of_grid(INT_MAX, 3), INT_MAX - 1);
  assert_int_equal(spread_of_grid(1 << 30, 30), 0);
  assert_int_equal(spread_of_grid(2095133040, MAX_DIMS), 19 - 1); /* no int has more divisors */

  int dims[] = {0, 3, 0};
  OK(tier_ep_dims_create(72, 3, dims));
  assert_true(dims[0] == 6 && dims[1] == 3 && dims[2] == 4);
}

int run_group_and_grid_tests(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(groups_behave_as_lists),
                                     cmocka_unit_test(grids_are_as_balanced_as_can_be)};
  return cmocka_run_group_tests_name("groups and grids", tests, NULL, NULL);
}
