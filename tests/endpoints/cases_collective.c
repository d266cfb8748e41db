/* Faults that users have reported in other libraries' collectives. */
#include <limits.h>
#include <math.h>
#include <sys/mman.h>

#include "arrays/operators.h"
#include "cases.h"

/* The even ranks and the odd ones. */
static tier_ep_comm evens_and_odds(const member *me) {
  tier_ep_comm half, inter;
  OK(tier_ep_comm_split(me->comm, me->rank % 2, 0, &half));
  OK(tier_ep_intercomm_create(half, 0, me->comm, is_even(me), 0, &inter));
  OK(tier_ep_comm_free(&half));
  return inter;
}

RANK_TEST(case_unsigned_compared_as_signed, 2) {
  unsigned long own = me->rank ? ULONG_MAX : 0, least, most;
  OK(tier_ep_allreduce(&own, &least, 1, TIER_EP_UNSIGNED_LONG, TIER_EP_MIN, me->comm));
  OK(tier_ep_allreduce(&own, &most, 1, TIER_EP_UNSIGNED_LONG, TIER_EP_MAX, me->comm));
  CHECK(least == 0 && most == ULONG_MAX);
}

static void multiply(void *left, void *right, int *count, tier_ep_datatype *type) {
  (void)type;
  for (int i = 0; i < *count; i++) ((matrix *)right)[i] = multiply_matrices(((matrix *)left)[i], ((matrix *)right)[i]);
}

RANK_TEST(case_operands_out_of_rank_order, 3) {
  static const matrix abc[] = {{1, 1, 0, 1}, {1, 0, 1, 1}, {2, 3, 5, 7}}, expected = {9, 13, 7, 10};
  tier_ep_datatype type;
  tier_ep_op op;
  OK(tier_ep_type_contiguous(4, TIER_EP_UINT32_T, &type));
  OK(tier_ep_type_commit(&type));
  OK(tier_ep_op_create(multiply, 0, &op));
  for (int root = 0; root < me->size; root++) {
    matrix product;
    OK(tier_ep_reduce(&abc[me->rank], &product, 1, type, op, root, me->comm));
    if (me->rank == root) CHECK(memcmp(&product, &expected, sizeof product) == 0);
  }
  OK(tier_ep_op_free(&op));
  OK(tier_ep_type_free(&type));
}

RANK_TEST(case_in_place_at_another_root, 2) {
  for (int count = 1; count <= LONG; count += LONG - 1) {
    int *items = ints_from(1 + me->rank, count);
    OK(tier_ep_reduce(me->rank ? TIER_EP_IN_PLACE : items, me->rank ? items : NULL, count, TIER_EP_INT, TIER_EP_SUM, 1,
                      me->comm));
    for (int i = 0; i < count && me->rank; i++) EQUAL(items[i], 3 + 2 * i);
    free(items);
  }
}

RANK_TEST(case_ignored_arguments, 4) {
  int one = 1, sum = 0, all[4] = {0};
  bool is_root = me->rank == 2;
  OK(tier_ep_reduce(&one, is_root ? &sum : NULL, 1, TIER_EP_INT, TIER_EP_SUM, 2, me->comm));
  OK(tier_ep_gather(&one, 1, TIER_EP_INT, is_root ? all : NULL, is_root ? 1 : -1, is_root ? TIER_EP_INT : NULL, 2,
                    me->comm));
  CHECK(!is_root || (sum == 4 && all[3] == 1));

  tier_ep_comm inter = evens_and_odds(me);
  int root = !is_even(me) ? 1 : is_root ? TIER_EP_ROOT : TIER_EP_PROC_NULL;
  OK(tier_ep_reduce(is_even(me) ? NULL : &one, is_root ? &sum : NULL, 1, TIER_EP_INT, TIER_EP_SUM, root, inter));
  CHECK(!is_root || sum == 2);
  OK(tier_ep_comm_free(&inter));

  OK(tier_ep_bcast(NULL, 0, TIER_EP_INT, 1, me->comm));
  OK(tier_ep_allreduce(NULL, NULL, 0, TIER_EP_INT, TIER_EP_SUM, me->comm));
  OK(tier_ep_alltoall(NULL, 0, TIER_EP_INT, NULL, 0, TIER_EP_INT, me->comm));
  OK(tier_ep_sendrecv(NULL, 0, TIER_EP_INT, partner(me), 0, NULL, 0, TIER_EP_INT, partner(me), 0, me->comm, NULL));
}

RANK_TEST(case_scan_on_an_intercommunicator, 2) {
  tier_ep_comm inter = evens_and_odds(me);
  int one = 1, sum;
  REFUSED(tier_ep_scan(&one, &sum, 1, TIER_EP_INT, TIER_EP_SUM, inter), COMM, "intercommunicator");
  REFUSED(tier_ep_exscan(&one, &sum, 1, TIER_EP_INT, TIER_EP_SUM, inter), COMM, "intercommunicator");
  OK(tier_ep_comm_free(&inter));
}

RANK_TEST(case_merge_with_equal_high, 5) {
  tier_ep_comm inter = evens_and_odds(me), merged;
  for (int high = 0; high < 2; high++) {
    int order[5];
    OK(tier_ep_intercomm_merge(inter, high, &merged));
    int rank = member_of(merged, 0, 0, NULL).rank;
    OK(tier_ep_allgather(&rank, 1, TIER_EP_INT, order, 1, TIER_EP_INT, me->comm));
    CHECK(!memcmp(order, (int[]){0, 3, 1, 4, 2}, sizeof order) || !memcmp(order, (int[]){2, 0, 3, 1, 4}, sizeof order));
    OK(tier_ep_comm_free(&merged));
  }
  OK(tier_ep_comm_free(&inter));
}

/* NaNs with different payloads are where a + b and b + a differ. */
RANK_TEST(case_float_allreduce_is_the_same_everywhere, 7) {
  rng own = own_rng(me);
  float mine[] = {random_f32(&own) / 3, 1e7F * random_f32(&own), me->rank % 2 ? 0.0F : -0.0F, 0}, sums[4], all[7][4];
  memcpy(&mine[3], &(uint32_t){0x7fc00001 + (uint32_t)me->rank}, sizeof(float));
  static const tier_ep_op ops[] = {TIER_EP_SUM, TIER_EP_PROD, TIER_EP_MAX, TIER_EP_MIN};
  for (int i = 0; i < COUNT_OF(ops); i++) {
    OK(tier_ep_allreduce(mine, sums, 4, TIER_EP_FLOAT, ops[i], me->comm));
    OK(tier_ep_allgather(sums, 4, TIER_EP_FLOAT, all, 4, TIER_EP_FLOAT, me->comm));
    for (int rank = 0; rank < me->size; rank++) CHECK(memcmp(all[rank], sums, sizeof sums) == 0);
    CHECK(isnan(sums[3]));
  }
}

/* Page faults are most of the cost, so the pages are huge, and the root writes to only a few. */
static void broadcast_2_gib(member *me) {
  enum { COUNT = 1 << 29, MARKS_APART = 1 << 24 };
  size_t bytes = COUNT * sizeof(int);
  int *items = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(items != MAP_FAILED);
  madvise(items, bytes, MADV_HUGEPAGE);
  for (int i = 0; i < COUNT && me->rank == 1; i += MARKS_APART) items[i] = items[i + MARKS_APART - 1] = i + 1;
  OK(tier_ep_bcast(items, COUNT, TIER_EP_INT, 1, me->comm));
  for (int i = 0; i < COUNT; i += MARKS_APART) CHECK(items[i] == i + 1 && items[i + MARKS_APART - 1] == i + 1);
  munmap(items, bytes);
}

TEST_RUN(case_byte_count_overflows_int, WHEN_NAMED) {
  layout places = {.size = 2};
  places.counts[0]++;
  places.counts[processes - 1]++;
  run_ranks(&places, broadcast_2_gib, NULL, r);
}

RANK_TEST(case_exclusive_scan_at_rank_0, 3) {
  int one = 1, sum = -77;
  OK(tier_ep_exscan(&one, &sum, 1, TIER_EP_INT, TIER_EP_SUM, me->comm));
  EQUAL(sum, me->rank ? me->rank : -77);
  OK(tier_ep_exscan(&one, me->rank ? &sum : NULL, 1, TIER_EP_INT, TIER_EP_SUM, me->comm));
}
