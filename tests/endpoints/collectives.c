/* Random collectives on intracommunicators of each size, and what a model of their data cannot show. */
#include <unistd.h>

#include "suite.h"
#include "support/golden.h"

static void move_and_reduce(member *me) {
  member other = shuffled(me);
  for (int i = 0; i < trials(me->size > 16 ? 8 : 36); i++) {
    random_movement(i % 2 ? me : &other);
    random_reduction(i % 2 ? me : &other);
  }
  OK(tier_ep_comm_free(&other.comm));
}

TEST(collectives_at_each_size) {
  static const int sizes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 17, 33};
  for (int i = 0; i < COUNT_OF(sizes); i++) {
    layout places = random_layout(sizes[i], r);
    run_ranks(&places, move_and_reduce, NULL, r);
  }
}

TEST(collectives_with_one_rank_a_process) {
  layout places = {.size = processes};
  for (int i = 0; i < processes; i++) places.counts[i] = 1;
  for (int i = 0; i < 3; i++) run_ranks(&places, move_and_reduce, NULL, r);
}

/* Each item is a running sum over the ranks, of numbers that are zero from a random rank on and here and there. */
static void keep_the_promises(member *me) {
  enum { SUMS = 200 };
  float in[SUMS], before[SUMS] = {0}, upto[SUMS], all[SUMS];
  int ends[SUMS];
  rng own = own_rng(me);
  for (int i = 0; i < SUMS; i++) {
    ends[i] = 1 + (int)random_below(&me->alike, me->size);
    in[i] = me->rank >= ends[i] || one_in(&own, 4) ? 0 : (float)random_below(&own, 1000) / 999;
  }
  OK(tier_ep_exscan(in, before, SUMS, TIER_EP_FLOAT, TIER_EP_SUM, me->comm));
  OK(tier_ep_scan(in, upto, SUMS, TIER_EP_FLOAT, TIER_EP_SUM, me->comm));
  OK(tier_ep_allreduce(in, all, SUMS, TIER_EP_FLOAT, TIER_EP_SUM, me->comm));
  for (int i = 0; i < SUMS; i++) {
    CHECK(in[i] == 0 ? upto[i] == before[i] : upto[i] >= before[i]);
    CHECK(me->rank < ends[i] - 1 || upto[i] == all[i]);
  }
}

TEST(collectives_stay_put_at_zeros_and_never_step_down) {
  for (int size = 1; size <= 17; size++) {
    layout places = random_layout(size, r);
    run_ranks(&places, keep_the_promises, NULL, r);
  }
}

/* `row` is the golden input, its scan and its sum. */
static void add_one_item_each(member *me) {
  const tier_array *row = me->context;
  size_t size = tier_type_size(row->type);
  tier_ep_datatype type = row->type == TIER_F32 ? TIER_EP_FLOAT : TIER_EP_DOUBLE;
  const char *own = (char *)row->data + (size_t)me->rank * size;
  OK(tier_ep_scan(own, (char *)row[1].data + (size_t)me->rank * size, 1, type, TIER_EP_SUM, me->comm));
  OK(tier_ep_reduce(own, row[2].data, 1, type, TIER_EP_SUM, me->size / 2, me->comm));
}

/* The rows that have more items than a test has ranks are left to the array calls. */
static bool golden_by_ranks(tier_array in, tier_array scan, tier_array sum) {
  tier_ep_comm comms[MOST_RANKS];
  if (in.length > MOST_RANKS)
    return succeeded(tier_scan(NULL, TIER_SUM, in, scan, NULL)) &&
           succeeded(tier_reduce(NULL, TIER_SUM, in, sum, NULL));
  OK(tier_ep_comm_create_endpoints(TIER_EP_NO_MPI, (int)in.length, TIER_EP_INFO_NULL, comms));
  run_threads(comms, (int)in.length, add_one_item_each, (tier_array[]){in, scan, sum}, 0);
  return true;
}

TEST(collectives_give_the_golden_values) { CHECK(gives_golden_values(golden_by_ranks)); }

/* The job is on one machine, so all ranks read one clock. */
RANK_TEST(collectives_barrier_holds_all_until_the_last, 5) {
  for (int blocks = 0; blocks < 2; blocks++) {
    tier_ep_request request;
    if (me->rank == random_below(&me->alike, me->size)) usleep(3000);
    double entered = tier_ep_wtime(), last_entered;
    COLLECTIVE(blocks, &request, barrier, me->comm);
    double left = tier_ep_wtime();
    OK(tier_ep_allreduce(&entered, &last_entered, 1, TIER_EP_DOUBLE, TIER_EP_MAX, me->comm));
    CHECK(left >= last_entered);
  }
}

/* They are started in one order, and finished in another at each rank, with a blocking one in between. */
RANK_TEST(collectives_overlap, 5) {
  enum { CALLS = 12, MOST = 6000 };
  int(*values)[MOST] = allocate(CALLS * sizeof *values);
  tier_ep_request requests[CALLS];
  for (int k = 0; k < CALLS; k++) {
    int count = k % 4 ? 1 + k : MOST;
    for (int i = 0; i < count; i++) values[k][i] = me->rank + k;
    if (k % 3 == 0) OK(tier_ep_ibcast(values[k], count, TIER_EP_INT, k % me->size, me->comm, &requests[k]));
    if (k % 3 == 1)
      OK(tier_ep_iallreduce(TIER_EP_IN_PLACE, values[k], count, TIER_EP_INT, TIER_EP_MAX, me->comm, &requests[k]));
    if (k % 3 == 2)
      OK(tier_ep_iscan(TIER_EP_IN_PLACE, values[k], count, TIER_EP_INT, TIER_EP_MIN, me->comm, &requests[k]));
  }
  random_reduction(me);
  for (int i = 0; i < CALLS; i++) {
    int k = (5 * i + me->rank) % CALLS, winner = k % 3 == 0 ? k % me->size : k % 3 == 1 ? me->size - 1 : 0;
    OK(tier_ep_wait(&requests[k], TIER_EP_STATUS_IGNORE));
    EQUAL(values[k][k % 4 ? k : MOST - 1], winner + k);
  }
  free(values);
}
